/* Walks a function's control-flow graph, and builds its net and one for each of its handlers.
 * A block or scope gets its place when something first leads there, and its instances from a worklist. */
#include "graph/edges.h"
#include "throws/build/build.h"
#include "throws/checks/joinable.h"
#include "throws/checks/valueless.h"

#include <assert.h>

struct block_places {
    uint32_t arrival;
    uint32_t body; /* differs from `arrival` for a case that is also fallen into */
    uint32_t predecessors;
    bool is_fallen_into;
};

struct scope_places {
    uint32_t raised;
    uint32_t end; /* of a cleanup's code */
};

struct handler_net {
    uint32_t net, event;
    id_vec exits; /* the blocks outside it that it leads to; the index is the port */
};

struct function_walk {
    struct program_builder *builder;
    definition_id definition;
    unit_id unit;
    decl_id decl;
    uint32_t net, frame; /* the function's own */
    struct joinable joinable;
    struct cfg cfg;
    variant_id variant;
    struct block_places *blocks;
    struct scope_places *scopes;
    struct handler_net *handlers;
    id_vec pending_blocks, pending_scopes, pending_handlers;
    id_vec static_uses;
    bool is_static_initialiser, has_traps;

    /* Of the net being built. */
    handler_id handler;
    uint32_t end, raised;
    id_vec exit_places;
    /* Of the statement being built. */
    scope_id scope;
    decl_id variable;
    struct unjoined unjoined;
};

static struct event event_at(const struct function_walk *walk, enum event_kind kind, location_id location)
{
    const struct unit *unit = walk->cfg.unit;
    const struct gim_decl *function = &unit->decls[walk->decl];
    bool is_users =
        location ? !(unit->locations[location].flags & LOCATION_SYSTEM) : !decl_is_system(unit, function);
    return (struct event){kind,     walk->definition, location ? location : function->location, NO_ID, 0,
                          is_users, BOUNDARY_PLAIN};
}

static uint32_t new_event(const struct function_walk *walk, enum event_kind kind, location_id location,
                          uint32_t value)
{
    struct event event = event_at(walk, kind, location);
    event.value = value;
    return build_event(walk->builder, event);
}

static uint32_t closed_end(struct function_walk *walk)
{
    uint32_t place = build_place(walk->builder);
    BUILD(walk->builder, USE_STUB, new_event(walk, EVENT_CODE, 0, 0), place);
    return place;
}

/* The first block with something in it. The bound ends an empty endless loop, and costs only a place. */
static block_id skip_empty(const struct function_walk *walk, block_id id)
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

static uint32_t block_place(struct function_walk *walk, block_id id)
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

static bool has_trapping_part(const struct unit *unit, const struct gim_node *node)
{
    for (uint32_t i = 0; i < node->operand_count && node->op != OP_ADDRESS; i++)
        if (has_trapping_part(unit, node_operand(unit, node, i)))
            return true;
    return node->op == OP_MEMORY || node->op == OP_DIVIDE || node->op == OP_REMAINDER;
}

/* With -fnon-call-exceptions, a signal's handler may throw from an instruction that faults. */
static bool may_trap(const struct function_walk *walk, const struct gim_node *statement)
{
    return walk->has_traps && statement->op == OP_ASSIGN && has_trapping_part(walk->cfg.unit, statement);
}

static bool statement_matters(const struct function_walk *walk, const struct gim_node *statement)
{
    return statement->op == OP_OPAQUE_STATEMENT || may_trap(walk, statement) ||
           (statement->op == OP_CALL && call_matters(walk->builder, walk->unit, statement));
}

/* Freeing memory, or ending a handler, is nothing that an exception's fate depends on. */
static bool is_idle_cleanup(const struct function_walk *walk, const struct cfg_scope *scope)
{
    if (scope->kind != SCOPE_CLEANUP)
        return false;
    const struct cfg_block *block = &walk->cfg.blocks.items[skip_empty(walk, scope->entry)];
    for (uint32_t i = 0; i < block->count; i++)
        if (statement_matters(walk, cfg_statement(&walk->cfg, block, i)))
            return false;
    return block->end == END_RESUME;
}

static bool is_in_this_net(const struct function_walk *walk, scope_id scope)
{
    return scope != NO_ID && walk->cfg.scopes.items[scope].handler == walk->handler;
}

static uint32_t raise_place(struct function_walk *walk, scope_id scope)
{
    while (is_in_this_net(walk, scope) && walk->scopes[scope].raised == NO_ID &&
           is_idle_cleanup(walk, &walk->cfg.scopes.items[scope]))
        scope = cfg_scope_beyond(&walk->cfg, scope);
    if (is_in_this_net(walk, scope)) {
        if (walk->scopes[scope].raised == NO_ID) {
            walk->scopes[scope].raised = build_place(walk->builder);
            vec_push(&walk->pending_scopes, scope);
        }
        return walk->scopes[scope].raised;
    }
    /* Callers of a function that is declared not to throw take no exit by exception. */
    if (walk->raised == NO_ID) {
        walk->raised = build_place(walk->builder);
        BUILD(walk->builder, USE_NOEXCEPT, new_event(walk, EVENT_BOUNDARY, 0, 0), walk->raised);
    }
    return walk->raised;
}

/* Where an exception goes that is raised in a scope, if its unwinding may destroy a running thread. */
static uint32_t raise_place_past_thread(struct function_walk *walk, scope_id scope, struct unjoined unjoined)
{
    uint32_t onwards = raise_place(walk, scope);
    if (!unjoined.thread)
        return onwards;
    location_id declared = walk->cfg.unit->decls[unjoined.thread].location;
    uint32_t place = build_place(walk->builder);
    BUILD(walk->builder, USE_JOINABLE, new_event(walk, EVENT_BOUNDARY, declared, 0), place, onwards);
    if (unjoined.is_sure)
        return place;
    uint32_t either = build_place(walk->builder);
    BUILD(walk->builder, USE_BRANCH, new_event(walk, EVENT_CODE, declared, 0), either, place, onwards);
    return either;
}

static uint32_t statement_raise_place(void *context)
{
    struct function_walk *walk = context;
    if (!walk->variable)
        return raise_place_past_thread(walk, walk->scope, walk->unjoined);
    struct event event = event_at(walk, EVENT_BOUNDARY, walk->cfg.unit->decls[walk->variable].location);
    event.callee = linkage_symbol(walk->builder->out->linkage, walk->unit, walk->variable);
    uint32_t place = build_place(walk->builder);
    BUILD(walk->builder, USE_STATIC_INITIALISER, build_event(walk->builder, event), place);
    if (!is_thread_initialiser(walk->cfg.unit, walk->decl))
        return place;
    /* The standard asks for an abort, but GCC lets the exception out to some variables' first use. */
    uint32_t either = build_place(walk->builder);
    uint32_t outer = raise_place(walk, walk->scope);
    BUILD(walk->builder, USE_BRANCH, new_event(walk, EVENT_CODE, event.location, 0), either, place, outer);
    return either;
}

static uint32_t caught_type(const struct function_walk *walk, decl_id type_info)
{
    return exception_type_of(&walk->builder->out->types, walk->cfg.unit, walk->unit, type_info);
}

static void build_try(struct function_walk *walk, scope_id try, uint32_t raised)
{
    struct program_builder *builder = walk->builder;
    struct composition *all = &builder->out->all;
    const struct cfg_scope *scope = &walk->cfg.scopes.items[try];
    scope_id beyond = cfg_scope_beyond(&walk->cfg, try);
    uint32_t outer = raise_place(walk, beyond);
    uint32_t declined = raise_place_past_thread(walk, beyond, joinable_past_handlers(&walk->joinable, try));
    for (uint32_t i = 0; i < scope->handler_count; i++) {
        handler_id id = cfg_unwinding(&walk->cfg, try, i).handler;
        struct handler_net *handler = &walk->handlers[id];
        const struct gim_node *clause = &walk->cfg.unit->nodes[walk->cfg.handlers.items[id].node];
        handler->event = new_event(walk, EVENT_HANDLER, clause->location, caught_type(walk, clause->ref));
        builder->out->events.items[handler->event].callee =
            handler_aborter(builder, walk->unit, &walk->cfg, id);
        handler->net = composition_declare(all, NET_CATCH, handler->event, walk->net);
        vec_push(&walk->pending_handlers, id);
        uint32_t join = composition_join(all, &handler->net, 1, true);
        uint32_t waiting = build_place(builder);
        uint32_t next = i + 1 < scope->handler_count ? build_place(builder) : declined;
        BUILD(builder, USE_TRY, handler->event, raised, waiting, next, outer)->join = join;
        for (uint32_t port = 0; port < handler->exits.count; port++) {
            uint32_t out = block_place(walk, handler->exits.items[port]);
            struct net_instance *exit = BUILD(builder, USE_TRY_EXIT, handler->event, waiting, out);
            exit->join = join;
            exit->port = port;
        }
        raised = next;
    }
}

/* Leads on what a `throw(...)` allows, and returns the place of the rest. */
static uint32_t build_specification(struct function_walk *walk, scope_id scope, uint32_t raised)
{
    const struct gim_node *allowed = &walk->cfg.unit->nodes[walk->cfg.scopes.items[scope].node];
    for (uint32_t i = 0; i < allowed->operand_count; i++) {
        uint32_t outer = raise_place(walk, cfg_scope_beyond(&walk->cfg, scope));
        uint32_t next = build_place(walk->builder);
        const struct gim_node *type_info = node_operand(walk->cfg.unit, allowed, i);
        uint32_t type = caught_type(walk, type_info->op == OP_DECL ? type_info->ref : 0);
        BUILD(walk->builder, USE_EXCEPTION_SPECIFICATION, new_event(walk, EVENT_BOUNDARY, 0, type), raised,
              next, outer);
        raised = next;
    }
    return raised;
}

/* The unexpected-handler may throw something that the list allows. What else it throws is replaced by
 * `bad_exception`, if that is allowed ([except.unexpected]). Returns the place of what aborts. */
static uint32_t build_unexpected(struct function_walk *walk, scope_id scope, uint32_t violating)
{
    struct program_builder *builder = walk->builder;
    const id_vec *handlers = &builder->out->outside->unexpected_handlers;
    uint32_t thrown = build_place(builder);
    BUILD(builder, USE_HANDLING_CALL, new_event(walk, EVENT_CALL, 0, 0), violating, closed_end(walk), thrown)
        ->join = callees_of_symbols(builder, handlers->items, handlers->count)->join;
    uint32_t refused = build_specification(walk, scope, thrown);
    uint32_t replacement = exception_class_named(
        &builder->out->types, builder->out->semantics->library.failures[FAILURE_UNEXPECTED]);
    const struct gim_node *allowed = &walk->cfg.unit->nodes[walk->cfg.scopes.items[scope].node];
    for (uint32_t i = 0; i < allowed->operand_count; i++)
        if (exception_match(&builder->out->types,
                            caught_type(walk, node_operand(walk->cfg.unit, allowed, i)->ref),
                            replacement) == MATCH_ALWAYS) {
            struct colour colour = {.type = replacement,
                                    .is_in_library = !event_at(walk, EVENT_CODE, 0).is_users};
            uint32_t outer = raise_place(walk, cfg_scope_beyond(&walk->cfg, scope));
            BUILD(builder, USE_LIBRARY_THROW, new_event(walk, EVENT_LIBRARY_THROW, 0, colour_pack(colour)),
                  refused, outer);
            return build_place(builder);
        }
    return refused;
}

static void build_allow(struct function_walk *walk, scope_id scope, uint32_t raised)
{
    const struct gim_node *allowed = &walk->cfg.unit->nodes[walk->cfg.scopes.items[scope].node];
    raised = build_specification(walk, scope, raised);
    if (allowed->operand_count && walk->builder->out->outside->unexpected_handlers.count)
        raised = build_unexpected(walk, scope, raised);
    struct event event =
        event_at(walk, EVENT_BOUNDARY, allowed->flags & NODE_IS_PARALLEL ? allowed->location : 0);
    event.boundary = allowed->flags & NODE_IS_PARALLEL ? BOUNDARY_PARALLEL : BOUNDARY_PLAIN;
    BUILD(walk->builder, USE_NOEXCEPT, build_event(walk->builder, event), raised);
}

static void build_scope(struct function_walk *walk, scope_id id)
{
    const struct cfg_scope *scope = &walk->cfg.scopes.items[id];
    uint32_t raised = walk->scopes[id].raised;
    if (scope->kind == SCOPE_TRY) {
        build_try(walk, id, raised);
    } else if (scope->kind == SCOPE_ALLOW) {
        build_allow(walk, id, raised);
    } else if (scope->kind == SCOPE_CLEANUP) {
        assert(scope[1].kind == SCOPE_UNWINDING);
        walk->scopes[id].end = build_place(walk->builder);
        uint32_t failed = raise_place(walk, id + 1);
        uint32_t start = block_place(walk, cfg_unwinding(&walk->cfg, id, 0).target);
        uint32_t outer = raise_place(walk, cfg_scope_beyond(&walk->cfg, id));
        uint32_t event = new_event(walk, EVENT_BOUNDARY, walk->cfg.unit->nodes[scope->node].location, 0);
        BUILD(walk->builder, USE_CLEANUP, event, raised, start, walk->scopes[id].end, failed, outer);
    }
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
    uint32_t event = new_event(walk, EVENT_CODE, walk->cfg.unit->nodes[block->terminator].location, 0);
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

static uint32_t guarded_type(const struct function_walk *walk, const struct gim_node *call, type_mask cleared)
{
    struct exception_net *net = walk->builder->out;
    struct library *library = &net->semantics->library;
    const struct unit *unit = walk->cfg.unit;
    if (decl_is_system(unit, &unit->decls[walk->decl]) &&
        gets_own_alternative(library, unit, walk->decl, call))
        return exception_class_named(&net->types, library->failures[FAILURE_ALTERNATIVE]);
    return mask_take_type(walk->builder->values, &cleared);
}

static const struct verdict *verdict_at(const struct function_walk *walk, const struct cfg_block *block,
                                        uint32_t index)
{
    return verdict_of_call(walk->builder->values, walk->variant, (block_id)(block - walk->cfg.blocks.items),
                           index);
}

static struct call_site site_at(struct function_walk *walk, const struct cfg_block *block, uint32_t index,
                                location_id location)
{
    const struct gim_node *call = cfg_statement(&walk->cfg, block, index);
    const struct verdict *verdict = verdict_at(walk, block, index);
    return (struct call_site){.builder = walk->builder,
                              .cfg = &walk->cfg,
                              .unit = walk->unit,
                              .call = call,
                              .event = event_at(walk, EVENT_CALL, location),
                              .raise = statement_raise_place,
                              .context = walk,
                              .verdict = *verdict,
                              .guarded = guarded_type(walk, call, verdict->cleared),
                              .point = {walk->frame, walk->definition, block->first + index}};
}

static bool is_in_dead_try(const struct function_walk *walk, scope_id scope)
{
    for (; walk->variant && walk->cfg.handlers.count && scope != NO_ID;
         scope = cfg_scope_beyond(&walk->cfg, scope))
        if (walk->cfg.scopes.items[scope].kind == SCOPE_TRY)
            return verdict_of_try(walk->builder->values, walk->variant, scope)->is_dead;
    return false;
}

static void build_opaque(struct function_walk *walk, const struct gim_node *statement, uint32_t in,
                         uint32_t out)
{
    bool may_throw = !(statement->flags & NODE_IS_NOTHROW);
    uint32_t raise = may_throw ? statement_raise_place(walk) : NO_ID;
    BUILD(walk->builder, USE_ACTION, new_event(walk, EVENT_OPAQUE, statement->location, statement->ref), in,
          out);
    /* A library is trusted with its own instructions. */
    struct event event = event_at(walk, EVENT_OPAQUE_THROW, statement->location);
    event.value = colour_pack(
        (struct colour){ANY_TYPE, event.is_users ? CAUSE_ORDINARY : CAUSE_PRECONDITION, !event.is_users});
    if (may_throw)
        BUILD(walk->builder, USE_LIBRARY_THROW, build_event(walk->builder, event), in, raise);
}

static void build_trap(struct function_walk *walk, const struct gim_node *statement, uint32_t in,
                       uint32_t out)
{
    id_vec handlers = {0};
    VEC_EACH (handler, &walk->builder->out->outside->signal_handlers)
        vec_push(&handlers, *handler);
    uint32_t join = callees_of_list(walk->builder, &handlers)->join, raise = statement_raise_place(walk);
    uint32_t event = new_event(walk, EVENT_CALL, statement->location, 0);
    BUILD(walk->builder, USE_INDIRECT_CALL, event, in, in, raise)->join = join;
    BUILD(walk->builder, USE_ACTION, event, in, out);
}

/* A destructor is placed at the end of its scope, so the statement that leaves the scope says more. */
static location_id leaving_location(const struct function_walk *walk, const struct cfg_block *block,
                                    uint32_t index)
{
    const struct cfg *cfg = &walk->cfg;
    location_id own = cfg_statement(cfg, block, index)->location;
    for (const struct cfg_block *source = block, *only;
         walk->blocks[source - cfg->blocks.items].predecessors == 1; source = only) {
        only = cfg->blocks.items;
        while (only < source &&
               !(only->end == END_GOTO && cfg_successor(cfg, only, 0) == source - cfg->blocks.items))
            only++;
        const struct gim_node *last = &cfg->unit->nodes[only->terminator];
        if (only == source)
            break;
        if ((last->op == OP_RETURN || last->op == OP_GOTO) && last->location)
            return last->location;
    }
    return own;
}

/* The abort is only possible, so the call goes on beside it. */
static void build_lost_thread(struct function_walk *walk, const struct cfg_block *block, uint32_t index, uint32_t in)
{
    struct unjoined lost = joinable_lost_at(&walk->joinable, (block_id)(block - walk->cfg.blocks.items), index);
    if (!lost.loss)
        return;
    location_id location = lost.loss == LOSS_AT_SCOPE_END ? leaving_location(walk, block, index)
                                                          : cfg_statement(&walk->cfg, block, index)->location;
    struct event event = event_at(walk, EVENT_BOUNDARY, location);
    event.value = lost.thread;
    event.boundary = lost.loss == LOSS_BY_ASSIGNMENT ? BOUNDARY_THREAD_REPLACED : BOUNDARY_PLAIN;
    uint32_t end = closed_end(walk);
    BUILD(walk->builder, USE_JOINABLE, build_event(walk->builder, event), in, end);
}

static void build_statement(struct function_walk *walk, const struct cfg_block *block, uint32_t index,
                            uint32_t in, uint32_t out)
{
    const struct unit *unit = walk->cfg.unit;
    const struct gim_node *statement = cfg_statement(&walk->cfg, block, index);
    walk->scope = block->scope;
    walk->unjoined = joinable_at_call(&walk->joinable, (block_id)(block - walk->cfg.blocks.items), index);
    walk->variable = 0;
    if (statement->op != OP_CALL) {
        (statement->op == OP_OPAQUE_STATEMENT ? build_opaque : build_trap)(walk, statement, in, out);
        return;
    }
    build_lost_thread(walk, block, index, in);
    walk->variable = walk->is_static_initialiser
                         ? static_variable_at(unit, walk->decl, &walk->static_uses, block->first + index)
                         : 0;
    location_id location = walk->variable && !call_is_throw(unit, statement)
                               ? unit->decls[walk->variable].location
                               : statement->location;
    struct call_site site = site_at(walk, block, index, location);
    site.in = in;
    site.out = out;
    build_call(&site);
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
            BUILD(walk->builder, USE_STUB, new_event(walk, EVENT_CODE, statement->location, 0), here);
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
        BUILD(walk->builder, USE_ACTION, new_event(walk, EVENT_CODE, location, 0), here, next);
    else if (goes_on && next == NO_ID && block->successor_count)
        build_choice(walk, block, here);
    else if (goes_on && next == NO_ID)
        BUILD(walk->builder, USE_STUB, new_event(walk, EVENT_CODE, location, 0), here);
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
                    site_at(walk, block, i, cfg_statement(&walk->cfg, block, i)->location);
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
