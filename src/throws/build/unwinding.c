/* Where an exception goes within its function: cleanups, handlers and specifications. */
#include "graph/edges.h"
#include "throws/build/function_walk.h"

#include <assert.h>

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

uint32_t raise_place(struct function_walk *walk, scope_id scope)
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
        BUILD(walk->builder, USE_NOEXCEPT, new_walk_event(walk, EVENT_BOUNDARY, 0, 0), walk->raised);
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
    BUILD(walk->builder, USE_JOINABLE, new_walk_event(walk, EVENT_BOUNDARY, declared, 0), place, onwards);
    if (unjoined.is_sure)
        return place;
    uint32_t either = build_place(walk->builder);
    BUILD(walk->builder, USE_BRANCH, new_walk_event(walk, EVENT_CODE, declared, 0), either, place, onwards);
    return either;
}

uint32_t statement_raise_place(void *context)
{
    struct function_walk *walk = context;
    if (!walk->variable)
        return raise_place_past_thread(walk, walk->scope, walk->unjoined);
    struct event event = walk_event(walk, EVENT_BOUNDARY, walk->cfg.unit->decls[walk->variable].location);
    event.callee = linkage_symbol(walk->builder->out->linkage, walk->unit, walk->variable);
    uint32_t place = build_place(walk->builder);
    BUILD(walk->builder, USE_STATIC_INITIALISER, build_event(walk->builder, event), place);
    if (!is_thread_initialiser(walk->cfg.unit, walk->decl))
        return place;
    /* The standard asks for an abort, but GCC lets the exception out to some variables' first use. */
    uint32_t either = build_place(walk->builder);
    uint32_t outer = raise_place(walk, walk->scope);
    BUILD(walk->builder, USE_BRANCH, new_walk_event(walk, EVENT_CODE, event.location, 0), either, place,
          outer);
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
        handler->event =
            new_walk_event(walk, EVENT_HANDLER, clause->location, caught_type(walk, clause->ref));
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
        BUILD(walk->builder, USE_EXCEPTION_SPECIFICATION, new_walk_event(walk, EVENT_BOUNDARY, 0, type),
              raised, next, outer);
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
    BUILD(builder, USE_HANDLING_CALL, new_walk_event(walk, EVENT_CALL, 0, 0), violating, closed_end(walk),
          thrown)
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
                                    .is_in_library = !walk_event(walk, EVENT_CODE, 0).is_users};
            uint32_t outer = raise_place(walk, cfg_scope_beyond(&walk->cfg, scope));
            BUILD(builder, USE_LIBRARY_THROW,
                  new_walk_event(walk, EVENT_LIBRARY_THROW, 0, colour_pack(colour)), refused, outer);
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
        walk_event(walk, EVENT_BOUNDARY, allowed->flags & NODE_IS_PARALLEL ? allowed->location : 0);
    event.boundary = allowed->flags & NODE_IS_PARALLEL ? BOUNDARY_PARALLEL : BOUNDARY_PLAIN;
    BUILD(walk->builder, USE_NOEXCEPT, build_event(walk->builder, event), raised);
}

void build_scope(struct function_walk *walk, scope_id id)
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
        uint32_t event = new_walk_event(walk, EVENT_BOUNDARY, walk->cfg.unit->nodes[scope->node].location, 0);
        BUILD(walk->builder, USE_CLEANUP, event, raised, start, walk->scopes[id].end, failed, outer);
    }
}
