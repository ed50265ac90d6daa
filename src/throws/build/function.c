/* Walks a function's control-flow graph, and builds its net and one for each of its handlers.
 * A block or scope gets its place when something first leads there, and its instances from a worklist. */
#include "graph/edges.h"
#include "throws/build/function_walk.h"

struct event walk_event(const struct function_walk *walk, enum event_kind kind, location_id location)
{
    const struct unit *unit = walk->cfg.unit;
    const struct gim_decl *function = &unit->decls[walk->decl];
    bool is_users =
        location ? !(unit->locations[location].flags & LOCATION_SYSTEM) : !decl_is_system(unit, function);
    return (struct event){kind,     walk->definition, location ? location : function->location, NO_ID, 0,
                          is_users, BOUNDARY_PLAIN};
}

uint32_t new_walk_event(const struct function_walk *walk, enum event_kind kind, location_id location,
                        uint32_t value)
{
    struct event event = walk_event(walk, kind, location);
    event.value = value;
    return build_event(walk->builder, event);
}

uint32_t closed_end(struct function_walk *walk)
{
    uint32_t place = build_place(walk->builder);
    BUILD(walk->builder, USE_STUB, new_walk_event(walk, EVENT_CODE, 0, 0), place);
    return place;
}

block_id skip_empty(const struct function_walk *walk, block_id id)
{
    for (unsigned hops = 0; hops < 64; hops++) {
        const struct cfg_block *block = &walk->cfg.blocks.items[id];
        if (block->count || block->end != END_GOTO || walk->blocks[id].is_fallen_into ||
            walk->cfg.blocks.items[cfg_successor(&walk->cfg, block, 0)].handler != block->handler)
            break;
        id = cfg_successor(&walk->cfg, block, 0);
    }
    return id;
}

uint32_t block_place(struct function_walk *walk, block_id id)
{
    if (walk->cfg.blocks.items[id].handler != walk->handler) {
        for (uint32_t port = 0; port < walk->exit_places.count; port++)
            if (walk->handlers[walk->handler].exits.items[port] == id)
                return walk->exit_places.items[port];
        return closed_end(walk);
    }
    id = skip_empty(walk, id);
    const struct cfg_block *block = &walk->cfg.blocks.items[id];
    struct block_places *places = &walk->blocks[id];
    if (block->end == END_RETURN && block->count == 0 && !places->is_fallen_into && walk->end != NO_ID)
        return walk->end;
    if (places->arrival == NO_ID) {
        places->arrival = build_place(walk->builder);
        places->body = places->is_fallen_into ? build_place(walk->builder) : places->arrival;
        vec_push(&walk->pending_blocks, id);
    }
    return places->arrival;
}

static void build_switch(struct function_walk *walk, const struct cfg_block *block, uint32_t in,
                         uint32_t event)
{
    uint32_t select = build_place(walk->builder);
    BUILD(walk->builder, USE_SWITCH, event, in, select);
    struct map built = {0};
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t target = cfg_successor(&walk->cfg, block, i);
        if (i > 0 && !map_add(&built, target))
            continue;
        uint32_t arrival = block_place(walk, target);
        if (i > 0 && walk->blocks[target].is_fallen_into)
            BUILD(walk->builder, USE_CASE_FALLING_THROUGH, event, select, arrival, walk->blocks[target].body);
        else
            BUILD(walk->builder, i == 0 ? USE_DEFAULT : USE_CASE_AFTER_BREAK, event, select, arrival);
    }
    map_free(&built);
}

static void build_choice(struct function_walk *walk, const struct cfg_block *block, uint32_t in)
{
    uint32_t event = new_walk_event(walk, EVENT_CODE, walk->cfg.unit->nodes[block->terminator].location, 0);
    if (block->end == END_SWITCH) {
        build_switch(walk, block, in, event);
    } else if (block->end == END_IF) {
        uint32_t then = block_place(walk, cfg_successor(&walk->cfg, block, 0));
        uint32_t otherwise = block_place(walk, cfg_successor(&walk->cfg, block, 1));
        /* GCC puts a loop's test after its body. */
        bool is_loop = walk->cfg.blocks.items[cfg_successor(&walk->cfg, block, 0)].first <= block->first;
        BUILD(walk->builder, is_loop ? USE_LOOP : USE_BRANCH, event, in, then, otherwise);
    } else {
        for (uint32_t i = 0; i < block->successor_count; i++) {
            uint32_t out = block_place(walk, cfg_successor(&walk->cfg, block, i));
            BUILD(walk->builder, USE_ACTION, event, in, out);
        }
    }
}

/* Where a block's straight-line code leads; NO_ID if the block ends in a choice or does not end. */
static uint32_t continuation(struct function_walk *walk, const struct cfg_block *block)
{
    if (block->end == END_GOTO)
        return block_place(walk, cfg_successor(&walk->cfg, block, 0));
    if (block->end == END_RETURN)
        return walk->end;
    return block->end == END_RESUME ? walk->scopes[walk->cfg.scopes.items[block->scope].parent].end : NO_ID;
}

static bool is_in_dead_try(const struct function_walk *walk, scope_id scope)
{
    for (; walk->variant && walk->cfg.handlers.count && scope != NO_ID;
         scope = cfg_scope_beyond(&walk->cfg, scope))
        if (walk->cfg.scopes.items[scope].kind == SCOPE_TRY)
            return verdict_of_try(walk->builder->values, walk->variant, scope)->is_dead;
    return false;
}

static void build_block(struct function_walk *walk, block_id id)
{
    const struct cfg_block *block = &walk->cfg.blocks.items[id];
    uint32_t here = walk->blocks[id].body;
    uint32_t next = continuation(walk, block);
    id_vec mattering = {0};
    for (uint32_t i = 0; i < block->count; i++)
        if (statement_matters(walk, cfg_statement(&walk->cfg, block, i)))
            vec_push(&mattering, i);
    bool goes_on = true;
    VEC_EACH (index, &mattering) {
        const struct gim_node *statement = cfg_statement(&walk->cfg, block, *index);
        if (verdict_at(walk, block, *index)->is_dead || is_in_dead_try(walk, block->scope)) {
            BUILD(walk->builder, USE_STUB, new_walk_event(walk, EVENT_CODE, statement->location, 0), here);
            goes_on = false;
            break;
        }
        goes_on = !call_is_throw(walk->cfg.unit, statement);
        bool ends_block = index == &vec_last(&mattering) && next != NO_ID;
        uint32_t out = ends_block || !goes_on ? next : build_place(walk->builder);
        build_statement(walk, block, *index, here, out);
        if (!goes_on)
            break;
        here = out;
    }
    location_id location = block->count ? cfg_statement(&walk->cfg, block, block->count - 1)->location : 0;
    if (next != NO_ID && mattering.count == 0)
        BUILD(walk->builder, USE_ACTION, new_walk_event(walk, EVENT_CODE, location, 0), here, next);
    else if (goes_on && next == NO_ID && block->successor_count)
        build_choice(walk, block, here);
    else if (goes_on && next == NO_ID)
        BUILD(walk->builder, USE_STUB, new_walk_event(walk, EVENT_CODE, location, 0), here);
    vec_free(&mattering);
}

static void build_pending(struct function_walk *walk, const struct multimap *tries)
{
    /* Every handler gets its net, even one that nothing leads to. */
    MULTIMAP_EACH (at, tries, walk->handler)
        raise_place(walk, multimap_value(tries, at));
    for (uint32_t blocks = 0; blocks < walk->pending_blocks.count || walk->pending_scopes.count;) {
        if (walk->pending_scopes.count)
            build_scope(walk, vec_pop(&walk->pending_scopes));
        else
            build_block(walk, walk->pending_blocks.items[blocks++]);
    }
    walk->pending_blocks.count = 0;
}

static void begin_function_net(struct function_walk *walk)
{
    struct program_builder *builder = walk->builder;
    net_begin(&builder->out->all, builder->net);
    walk->handler = NO_ID;
    walk->end = build_place(builder);
    uint32_t raised = build_place(builder);

    walk->raised = cannot_throw(builder->out->linkage, walk->definition) ? NO_ID : raised;
    uint32_t start = block_place(walk, 0);
    BUILD(builder, USE_BODY, builder->out->all.nets.items[builder->net].subject, start, walk->end, raised);
}

static void begin_handler_net(struct function_walk *walk, handler_id id)
{
    struct program_builder *builder = walk->builder;
    const struct handler_net *handler = &walk->handlers[id];
    builder->net = handler->net;
    net_begin(&builder->out->all, builder->net);
    walk->handler = id;
    walk->end = NO_ID;
    walk->raised = build_place(builder);
    walk->exit_places.count = 0;
    for (uint32_t port = 0; port < handler->exits.count; port++) {
        vec_push(&walk->exit_places, build_place(builder));
        BUILD(builder, USE_CATCH_EXIT, handler->event, vec_last(&walk->exit_places))->port = port;
    }
    uint32_t start = block_place(walk, walk->cfg.handlers.items[id].entry);
    BUILD(builder, USE_CATCH, handler->event, start, walk->raised);
}

/* Finds each handler's exits, and the cases that are fallen into. */
static void survey(struct function_walk *walk)
{
    const struct cfg *cfg = &walk->cfg;
    for (uint32_t id = 0; id < cfg->blocks.count; id++)
        walk->blocks[id].arrival = NO_ID;
    for (uint32_t id = 0; id < cfg->scopes.count; id++)
        walk->scopes[id] = (struct scope_places){NO_ID, NO_ID};
    VEC_EACH (block, &cfg->blocks)
        for (uint32_t i = 0; i < block->successor_count; i++) {
            uint32_t target = cfg_successor(cfg, block, i);
            walk->blocks[target].predecessors += block->end != END_SWITCH;
            for (uint32_t left = block->handler; left != NO_ID && left != cfg->blocks.items[target].handler;
                 left = cfg->scopes.items[cfg->handlers.items[left].scope].handler)
                ids_add(&walk->handlers[left].exits, target);
        }
    VEC_EACH (block, &cfg->blocks)
        for (uint32_t i = 1; block->end == END_SWITCH && i < block->successor_count; i++) {
            uint32_t target = cfg_successor(cfg, block, i);
            walk->blocks[target].is_fallen_into |=
                walk->blocks[target].predecessors > 0 && cfg->blocks.items[target].handler == block->handler;
        }
}

static void analyse(struct function_walk *walk)
{
    struct monitor *monitor = walk->builder->out->monitor;
    VEC_EACH (block, &walk->cfg.blocks)
        for (uint32_t i = 0; walk->variant && i < block->count; i++)
            if (verdict_at(walk, block, i)->spared) {
                struct call_site site =
                    call_site_at(walk, block, i, cfg_statement(&walk->cfg, block, i)->location);
                note_spared(&site);
            }
    if (walk->builder->starts_threads)
        joinable_find(&walk->joinable, monitor, &walk->builder->thread_uses, walk->definition, &walk->cfg);
}

void build_function(struct program_builder *builder, const struct unbuilt_net *unbuilt)
{
    definition_id definition = unbuilt->definition;
    struct definition where = builder->out->linkage->definitions.items[definition];
    const struct unit *unit = &builder->out->linkage->units[where.unit];
    struct function_walk walk = {
        .builder = builder, .definition = definition, .unit = where.unit, .decl = where.decl};
    walk.net = unbuilt->net;
    walk.frame = unbuilt->frame;
    walk.variant = unbuilt->variant ? unbuilt->variant : values_general(builder->values, definition);
    cfg_build(&walk.cfg, unit, where.decl);
    if (!decl_is_system(unit, &unit->decls[where.decl]))
        analyse(&walk);
    walk.blocks = g_new0(struct block_places, walk.cfg.blocks.count);
    walk.scopes = g_new0(struct scope_places, walk.cfg.scopes.count + 1);
    walk.handlers = g_new0(struct handler_net, walk.cfg.handlers.count + 1);
    walk.is_static_initialiser = is_static_initialiser(unit, where.decl);
    if (walk.is_static_initialiser)
        static_variables_find(unit, where.decl, &walk.static_uses);
    walk.has_traps =
        builder->out->outside->signal_handlers.count && function_may_trap(builder->out->linkage, definition);
    survey(&walk);
    find_coroutine_start(&walk);
    struct multimap tries = {0};
    for (uint32_t id = 0; id < walk.cfg.scopes.count; id++)
        if (walk.cfg.scopes.items[id].kind == SCOPE_TRY && !is_in_dead_try(&walk, id))
            multimap_add(&tries, walk.cfg.scopes.items[id].handler, id);

    begin_function_net(&walk);
    build_pending(&walk, &tries);
    for (uint32_t i = 0; i < walk.pending_handlers.count; i++) {
        begin_handler_net(&walk, walk.pending_handlers.items[i]);
        build_pending(&walk, &tries);
    }

    multimap_free(&tries);
    for (uint32_t id = 0; id < walk.cfg.handlers.count; id++)
        vec_free(&walk.handlers[id].exits);
    g_free(walk.blocks);
    g_free(walk.scopes);
    g_free(walk.handlers);
    vec_free(&walk.pending_blocks);
    vec_free(&walk.pending_scopes);
    vec_free(&walk.pending_handlers);
    vec_free(&walk.static_uses);
    vec_free(&walk.exit_places);
    joinable_free(&walk.joinable);
    cfg_free(&walk.cfg);
}
