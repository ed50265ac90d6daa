#include "throws/checks/leaks/paths.h"

#include "analysis/terms/integers.h"
#include "graph/link/identity.h"

enum { CROWDED = LIMIT_LEAK_FACTS / 2 };

static const struct code_point after_function = {NO_ID, 0};

const struct body *search_body(struct leak_search *search, definition_id definition)
{
    if (map_get(&search->body_ids, definition) == NO_ID) {
        map_set(&search->body_ids, definition, search->bodies.count);
        vec_push(&search->bodies, body_new(search->net->linkage, definition));
    }
    return search->bodies.items[map_get(&search->body_ids, definition)];
}

void search_free(struct leak_search *search)
{
    VEC_EACH (body, &search->bodies)
        body_free(*body);
    VEC_EACH (summary, &search->summaries) {
        vec_free(&(*summary)->exits);
        g_free(*summary);
    }
    call_index_free(&search->calls);
    vec_free(&search->sources);
    vec_free(&search->bodies);
    vec_free(&search->summaries);
    vec_free(&search->stack);
    map_free(&search->body_ids);
    map_free(&search->summary_ids);
}

/* Keeps what can still be read from a point on. */
static void forget_dead(const struct leak_walk *walk, struct leak_path *path, struct code_point point)
{
    bool is_inside = point.block != NO_ID;
    struct object_set live;
    live.count = 0;
    for (uint32_t i = 0; i < path->memory.count; i++) {
        leak_object_id object = path->memory.facts[i].object;
        decl_id decl = object >> OBJECT_DECL_SHIFT;
        if ((object & OBJECT_IS_OUTSIDE) || (object & DEPTH_MASK) < walk->frame.depth ||
            (decl ? is_inside && liveness_is_live(&walk->frame.body->liveness, decl, point)
                  : is_inside || path->in_flight == NO_ID))
            objects_add(&live, object);
    }
    if (is_inside)
        cells_close(&path->memory, &live);
    cells_restrict(&path->memory, &live, NULL);
}

void walk_spend(struct leak_walk *walk, enum budget budget)
{
    walk->result.spent_budgets |= budget_bit(budget);
}

static bool has_ended(struct leak_walk *walk, const struct leak_path *path)
{
    if (path->memory.phase == PHASE_ABANDONED)
        walk_spend(walk, BUDGET_LEAK_FACTS);
    if (path->memory.phase == PHASE_SETTLED && !path->first_exception.statement)
        walk->result.settled_despite |= 1U << path->memory.escape_state;
    return path->memory.phase > PHASE_HELD;
}

/* Normal paths run first, so a path that has recovered from its exception ends where it joins one of them. */
static bool is_new_arrival(struct leak_walk *walk, struct code_point at, const struct leak_path *path)
{
    uint64_t point = map_pair(at.block, at.index);
    uint64_t key = identity_mix(identity_mix(cells_hash(&path->memory), point),
                                map_pair(path->in_flight, path->handled));
    bool is_exceptional = path->first_exception.statement;
    if (map_get(&walk->seen, key) != NO_ID || !map_add(&walk->seen, key + is_exceptional))
        return false;
    uint64_t counter = identity_mix(identity_mix(0, point), 2 * path->memory.phase + is_exceptional);
    uint32_t earlier = map_get(&walk->arrivals, counter);
    uint32_t count = earlier == NO_ID ? 1 : earlier + 1;
    map_set(&walk->arrivals, counter, count);
    if (count > LIMIT_LEAK_PATHS)
        walk_spend(walk, BUDGET_LEAK_PATHS);
    return count <= LIMIT_LEAK_PATHS;
}

static enum admission admit(struct dataflow *flow, void *state, struct code_point point)
{
    struct leak_walk *walk = flow->context;
    struct leak_path *path = state;
    if (has_ended(walk, path) ||
        (path->memory.phase == PHASE_BEFORE && walk->leads_to_source && !walk->leads_to_source[point.block]))
        return PATH_ENDS;
    forget_dead(walk, path, point);
    if (!is_new_arrival(walk, point, path))
        return PATH_ENDS;
    walk->search->blocks_in_call++;
    return path->first_exception.statement ? PATH_RUNS_LAST : PATH_RUNS_NEXT;
}

void walk_leave(struct leak_walk *walk, struct leak_path path)
{
    if (has_ended(walk, &path) || (walk->source != NO_ID && path.memory.phase == PHASE_BEFORE))
        return;
    forget_dead(walk, &path, after_function);
    path.handled = NO_ID;
    if (is_new_arrival(walk, after_function, &path))
        vec_push(&walk->result.exits, path);
}

static void escape(struct dataflow *flow, void *state)
{
    walk_leave(flow->context, *(struct leak_path *)state);
}

static void leave(struct dataflow *flow, void *state, const struct cfg_block *block)
{
    struct leak_walk *walk = flow->context;
    struct leak_path *path = state;
    const struct unit *unit = flow->cfg->unit;
    const struct gim_node *value = node_operand(unit, &unit->nodes[block->terminator], 0);
    if (value->op != OP_NONE && !(value->op == OP_DECL && unit->decls[value->ref].kind == DECL_RETURNED))
        store_node(&walk->frame, &path->memory, frame_result(&walk->frame), value);
    walk_leave(walk, *path);
}

static enum match match_type_info(const struct leak_walk *walk, decl_id type_info, uint32_t thrown)
{
    struct exception_types *types = &walk->search->net->types;
    const struct body *body = walk->frame.body;
    return exception_match(types, exception_type_of(types, body->unit, body->unit_index, type_info), thrown);
}

/* Handlers are tried in source order ([except.handle]). An undecidable match keeps both ways. */
static bool passes_try(const struct leak_walk *walk, const struct cfg_scope *scope, handler_id entered,
                       struct leak_path *path)
{
    const struct body *body = walk->frame.body;
    for (handler_id id = scope->first_handler; id < scope->first_handler + scope->handler_count; id++) {
        const struct gim_node *clause = &body->unit->nodes[body->cfg.handlers.items[id].node];
        enum match match = match_type_info(walk, clause->ref, path->in_flight);
        if (id == entered) {
            path->handled = path->in_flight;
            path->in_flight = NO_ID;
            path->first_exception.handler_definition = body->definition;
            path->first_exception.handler_location = clause->location;
            return match != MATCH_NEVER;
        }
        if (match == MATCH_ALWAYS)
            return false;
    }
    return true;
}

static bool is_allowed(const struct leak_walk *walk, const struct cfg_scope *scope, uint32_t thrown)
{
    const struct unit *unit = walk->frame.body->unit;
    const struct gim_node *allowed = &unit->nodes[scope->node];
    for (uint32_t i = 0; i < allowed->operand_count; i++) {
        const struct gim_node *type_info = node_operand(unit, allowed, i);
        if (match_type_info(walk, type_info->op == OP_DECL ? type_info->ref : 0, thrown) != MATCH_NEVER)
            return true;
    }
    return false;
}

static bool unwind(struct dataflow *flow, void *state, scope_id id, struct unwinding way)
{
    struct leak_path *path = state;
    const struct cfg_scope *scope = &flow->cfg->scopes.items[id];
    const struct cfg_block *origin = &flow->cfg->blocks.items[flow->at.block];
    if (path->in_flight == NO_ID)
        return false;
    switch (scope->kind) {
    case SCOPE_TRY: return passes_try(flow->context, scope, way.handler, path);
    case SCOPE_ALLOW: return is_allowed(flow->context, scope, path->in_flight);
    /* A second exception out of a cleanup ends the program ([except.terminate]). */
    case SCOPE_UNWINDING: return origin->scope == id && flow->at.index == origin->count;
    default: return true;
    }
}

void walk_raise(struct leak_walk *walk, const struct gim_node *statement, uint32_t type,
                struct leak_path path)
{
    if (has_ended(walk, &path))
        return;
    if (!path.first_exception.statement && path.memory.phase == PHASE_HELD)
        path.first_exception =
            (struct first_exception){statement, walk->frame.body->definition, type, NO_ID, 0};
    path.in_flight = type;
    dataflow_raise(&walk->flow, &path);
}

static bool branch(struct dataflow *flow, void *state, const struct cfg_block *block, uint32_t successor)
{
    struct leak_walk *walk = flow->context;
    struct leak_path *path = state;
    const struct unit *unit = flow->cfg->unit;
    const struct gim_node *tested = node_operand(unit, &unit->nodes[block->terminator], 0);
    if (block->end == END_SWITCH) {
        struct value value = value_of(&walk->frame, &path->memory, tested);
        return value.kind != VALUE_INTEGER || integer_successor(unit, block, value.number) == successor;
    }
    enum feasibility feasibility =
        block->end == END_IF ? assume(&walk->frame, &path->memory, tested, successor == 0) : FEASIBLE;
    if (feasibility == FEASIBLE_FOR_DROPPED_PATH)
        walk_spend(walk, BUDGET_LEAK_TESTS);
    return feasibility == FEASIBLE;
}

static bool step(struct dataflow *flow, void *state, const struct gim_node *statement)
{
    struct leak_walk *walk = flow->context;
    struct leak_path *path = state;
    const struct unit *unit = flow->cfg->unit;
    if (path->memory.count > CROWDED)
        forget_dead(walk, path, flow->at);
    if (statement->op == OP_ASSIGN)
        assign_node(&walk->frame, &path->memory, node_operand(unit, statement, 0),
                    node_operand(unit, statement, 1));
    else if (statement->op == OP_CALL && !step_over_call(walk, statement, path))
        return false;
    return !has_ended(walk, path);
}

static void print(const struct dataflow *flow, const void *state, FILE *stream)
{
    path_print(flow->context, state, stream);
}

static const struct domain paths = {.size = sizeof(struct leak_path),
                                    .admit = admit,
                                    .escape = escape,
                                    .step = step,
                                    .branch = branch,
                                    .unwind = unwind,
                                    .leave = leave,
                                    .print = print};

static void print_exits(const struct leak_walk *walk, FILE *stream)
{
    VEC_EACH (exit, &walk->result.exits) {
        fputs("  exit: ", stream);
        path_print(walk, exit, stream);
        fputc('\n', stream);
    }
}

struct walk_result walk_function(struct leak_search *search, definition_id definition, leak_source_id source,
                                 const struct leak_memory *entry)
{
    assert(search->stack.count < LIMIT_LEAK_CALL_DEPTH && !ids_contain(&search->stack, definition));
    const struct body *body = search_body(search, definition);
    struct leak_walk walk = {
        .search = search, .frame = {search->net->linkage, body, search->stack.count}, .source = source};
    const struct gim_node *acquisition = source == NO_ID ? NULL : search->sources.items[source].statement;
    g_autofree bool *leads_to_source = acquisition ? body_vertices_before(body, acquisition) : NULL;
    walk.leads_to_source = leads_to_source;
    FILE *dump =
        acquisition && !walk.frame.depth ? monitor_dump(search->net->monitor, "leaks", definition) : NULL;
    if (dump)
        fprintf(dump, "  the resource from line %u\n", body->unit->locations[acquisition->location].line);
    vec_push(&search->stack, definition);
    dataflow_explore(&walk.flow, &paths, &walk, &body->cfg,
                     &(struct leak_path){.memory = *entry, .in_flight = NO_ID, .handled = NO_ID}, dump);
    search->stack.count--;
    if (dump)
        print_exits(&walk, dump);
    map_free(&walk.seen);
    map_free(&walk.arrivals);
    return walk.result;
}
