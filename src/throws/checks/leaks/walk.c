#include "throws/checks/leaks/walk.h"

#include "graph/link/identity.h"

/* Paths beyond the limit are dropped, which can hide a leak but not invent one. */
enum { MOST_ARRIVALS = 48, CROWDED = MOST_FACTS / 2 };

const struct body *search_body(struct leak_search *search, definition_id definition)
{
    if (map_get(&search->body_ids, definition) == NO_ID) {
        map_set(&search->body_ids, definition, search->bodies.count);
        vec_push(&search->bodies, body_new(search->net->linkage, definition));
    }
    return search->bodies.items[map_get(&search->body_ids, definition)];
}

const struct library_function *search_library(struct leak_search *search, symbol_id symbol)
{
    if (map_get(&search->library_ids, symbol) == NO_ID) {
        map_set(&search->library_ids, symbol, search->library.count);
        vec_push(&search->library,
                 library_function_named(symbol == NO_ID ? "" : symbol_name(search->net->linkage, symbol)));
    }
    return search->library.items[map_get(&search->library_ids, symbol)];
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
    vec_free(&search->library);
    vec_free(&search->stack);
    map_free(&search->body_ids);
    map_free(&search->summary_ids);
    map_free(&search->library_ids);
}

/* Keeps what can still be read from a statement on; with NO_ID for the block, after the function. */
static void forget_dead(const struct leak_walk *walk, struct leak_path *path, block_id block, uint32_t index)
{
    struct object_set live;
    live.count = 0;
    for (uint32_t i = 0; i < path->memory.count; i++) {
        uint32_t object = path->memory.facts[i].object;
        decl_id decl = object >> OBJECT_DECL_SHIFT;
        if ((object & OBJECT_IS_OUTSIDE) || (object & DEPTH_MASK) < walk->frame.depth ||
            (decl ? block != NO_ID && body_is_live(walk->frame.body, decl, block, index)
                  : block != NO_ID || path->in_flight == NO_ID))
            objects_add(&live, object);
    }
    if (block != NO_ID)
        memory_close(&path->memory, &live);
    memory_restrict(&path->memory, &live, NULL);
}

static bool has_ended(struct leak_walk *walk, const struct leak_path *path)
{
    if (path->memory.phase == PHASE_SETTLED && !path->mishap.statement)
        walk->result.settled_despite |= 1U << path->memory.doubt;
    return path->memory.phase > PHASE_HELD;
}

/* Normal paths run first, so a path that has recovered from its exception ends where it joins one of them. */
static bool is_new_arrival(struct leak_walk *walk, uint64_t point, const struct leak_path *path)
{
    uint64_t key = identity_mix(identity_mix(memory_hash(&path->memory), point),
                                map_pair(path->in_flight, path->handled));
    bool is_exceptional = path->mishap.statement;
    if (map_get(&walk->seen, key) != NO_ID || !map_add(&walk->seen, key + is_exceptional))
        return false;
    uint64_t counter = identity_mix(identity_mix(0, point), 2 * path->memory.phase + is_exceptional);
    uint32_t earlier = map_get(&walk->arrivals, counter);
    uint32_t count = earlier == NO_ID ? 1 : earlier + 1;
    map_set(&walk->arrivals, counter, count);
    return count <= MOST_ARRIVALS;
}

void walk_continue(struct leak_walk *walk, block_id block, uint32_t index, struct leak_path path)
{
    if (block == NO_ID || has_ended(walk, &path) ||
        (path.memory.phase == PHASE_BEFORE && walk->leads_to_source && !walk->leads_to_source[block]))
        return;
    forget_dead(walk, &path, block, index);
    if (!is_new_arrival(walk, map_pair(block, index), &path))
        return;
    if (path.mishap.statement)
        vec_push(&walk->exceptional, (struct pending_path){block, index, path});
    else
        vec_push(&walk->normal, (struct pending_path){block, index, path});
}

void walk_leave(struct leak_walk *walk, struct leak_path path)
{
    if (has_ended(walk, &path) || (walk->source != NO_ID && path.memory.phase == PHASE_BEFORE))
        return;
    forget_dead(walk, &path, NO_ID, 0);
    path.handled = NO_ID;
    if (is_new_arrival(walk, map_pair(NO_ID, 0), &path))
        vec_push(&walk->result.exits, path);
}

static enum match match_type_info(const struct leak_walk *walk, decl_id type_info, uint32_t thrown)
{
    struct exception_types *types = &walk->search->net->types;
    const struct body *body = walk->frame.body;
    return exception_match(types, exception_type_of(types, body->unit, body->unit_index, type_info), thrown);
}

/* Returns true if the exception may pass all the handlers. */
static bool offer_to_handlers(struct leak_walk *walk, const struct cfg_scope *scope,
                              const struct leak_path *path)
{
    const struct body *body = walk->frame.body;
    for (uint32_t i = 0; i < scope->handler_count; i++) {
        const struct cfg_handler *handler = &body->cfg.handlers.items[scope->first_handler + i];
        const struct gim_node *clause = &body->unit->nodes[handler->node];
        enum match match = match_type_info(walk, clause->ref, path->in_flight);
        if (match == MATCH_NEVER)
            continue;
        struct leak_path caught = *path;
        caught.handled = path->in_flight;
        caught.in_flight = NO_ID;
        caught.mishap.handler_definition = body->definition;
        caught.mishap.handler_location = clause->location;
        walk_continue(walk, handler->entry, 0, caught);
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

static void unwind(struct leak_walk *walk, uint32_t id, const struct leak_path *path)
{
    const struct cfg *cfg = &walk->frame.body->cfg;
    for (; id != NO_ID; id = cfg->scopes.items[id].parent) {
        const struct cfg_scope *scope = &cfg->scopes.items[id];
        if (scope->kind == SCOPE_CLEANUP)
            walk_continue(walk, scope->entry, 0, *path);
        bool goes_on = scope->kind == SCOPE_TRY
                           ? offer_to_handlers(walk, scope, path)
                           : scope->kind == SCOPE_ALLOW && is_allowed(walk, scope, path->in_flight);
        if (!goes_on)
            return;
    }
    walk_leave(walk, *path);
}

void walk_raise(struct leak_walk *walk, block_id block, const struct gim_node *statement, uint32_t type,
                struct leak_path path)
{
    if (has_ended(walk, &path))
        return;
    if (!path.mishap.statement && path.memory.phase == PHASE_HELD)
        path.mishap = (struct mishap){statement, walk->frame.body->definition, type, NO_ID, 0};
    path.in_flight = type;
    unwind(walk, walk->frame.body->cfg.blocks.items[block].scope, &path);
}

static bool may_select(const struct unit *unit, const struct gim_node *choice, struct value value,
                       uint32_t successor)
{
    if (value.kind != VALUE_INTEGER)
        return true;
    for (uint32_t i = 2; i < choice->operand_count; i++) {
        const struct gim_node *target = node_operand(unit, choice, i);
        if (node_integer(unit, node_operand(unit, target, 0)) <= value.number &&
            value.number <= node_integer(unit, node_operand(unit, target, target->operand_count > 1)))
            return successor == i - 1;
    }
    return successor == 0;
}

static void end_block(struct leak_walk *walk, const struct cfg_block *block, struct leak_path *path)
{
    const struct leak_frame *frame = &walk->frame;
    const struct unit *unit = frame->body->unit;
    const struct gim_node *terminator = &unit->nodes[block->terminator];
    const struct gim_node *operand = node_operand(unit, terminator, 0);
    if (block->end == END_RETURN) {
        if (operand->op != OP_NONE &&
            !(operand->op == OP_DECL && unit->decls[operand->ref].kind == DECL_RETURNED))
            store_node(frame, &path->memory, frame_result(frame), operand);
        walk_leave(walk, *path);
    } else if (block->end == END_RESUME && path->in_flight != NO_ID) {
        unwind(walk, scope_after_cleanup(&frame->body->cfg, block), path);
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        struct leak_path next = *path;
        if (block->end == END_IF
                ? assume(frame, &next.memory, operand, i == 0)
                : block->end != END_SWITCH ||
                      may_select(unit, terminator, value_of(frame, &next.memory, operand), i))
            walk_continue(walk, cfg_successor(&frame->body->cfg, block, i), 0, next);
    }
}

static void run_block(struct leak_walk *walk, struct pending_path at)
{
    const struct body *body = walk->frame.body;
    const struct cfg_block *block = &body->cfg.blocks.items[at.block];
    walk->search->blocks_in_call++;
    for (uint32_t index = at.index; index < block->count; index++) {
        const struct gim_node *statement = cfg_statement(&body->cfg, block, index);
        if (at.path.memory.count > CROWDED)
            forget_dead(walk, &at.path, at.block, index);
        if (statement->op == OP_ASSIGN)
            assign_node(&walk->frame, &at.path.memory, node_operand(body->unit, statement, 0),
                        node_operand(body->unit, statement, 1));
        else if (statement->op == OP_CALL && !step_over_call(walk, at.block, index, &at.path))
            return;
        if (has_ended(walk, &at.path))
            return;
    }
    end_block(walk, block, &at.path);
}

struct walk_result walk_function(struct leak_search *search, definition_id definition, uint32_t source,
                                 const struct memory *entry)
{
    struct leak_walk walk = {
        .search = search,
        .frame = {search->net->linkage, search_body(search, definition), search->stack.count},
        .source = source};
    if (source != NO_ID)
        walk.leads_to_source = body_blocks_before(walk.frame.body, search->sources.items[source].statement);
    vec_push(&search->stack, definition);
    walk_continue(&walk, 0, 0, (struct leak_path){.memory = *entry, .in_flight = NO_ID, .handled = NO_ID});
    while (walk.normal.count || walk.exceptional.count)
        run_block(&walk, walk.normal.count ? vec_pop(&walk.normal) : vec_pop(&walk.exceptional));
    search->stack.count--;
    g_free(walk.leads_to_source);
    vec_free(&walk.normal);
    vec_free(&walk.exceptional);
    map_free(&walk.seen);
    map_free(&walk.arrivals);
    return walk.result;
}
