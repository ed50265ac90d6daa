#include "throws/checks/leaks/calls.h"

#include "graph/link/identity.h"

/* For each node, whether its exception can reach a handler or a library's user. */
static bool *find_survivors(const struct solution *solution)
{
    bool *survives = g_new0(bool, solution->last_edges.count + 1);
    id_vec pending = {0};
    VEC_EACH (outcome, &solution->outcomes)
        if (outcome->kind != OUTCOME_ABORT)
            vec_push(&pending, outcome->node);
    while (pending.count) {
        uint32_t node = vec_pop(&pending);
        if (node == NO_ID || survives[node])
            continue;
        survives[node] = true;
        for (uint32_t at = solution->last_edges.items[node]; at != NO_ID; at = solution->edges.items[at].next)
            vec_push(&pending, solution->edges.items[at].from);
    }
    vec_free(&pending);
    return survives;
}

static void index_exceptions(struct call_index *index, const struct exception_net *net,
                             const struct solution *solution, const struct throws_options *options)
{
    g_autofree bool *survives = find_survivors(solution);
    struct map seen = {0};
    VEC_EACH (edge, &solution->edges) {
        if (edge->kind == EDGE_STEP || edge->kind == EDGE_HANDLE || edge->to % 2 || edge->instance == NO_ID)
            continue;
        const struct event *event = instance_event(net, edge->instance);
        struct colour colour = slot_colour(node_slot(solution, edge->to));
        bool is_reported = colour.type == ANY_TYPE
                               ? options->unknown == UNKNOWN_THROWS && colour.cause != CAUSE_MEMORY
                               : options->reports[colour.cause];
        /* No edge leads out of a library, so there the user's call decides. */
        if (!is_reported || event->function == NO_ID || !(survives[edge->to] || colour.is_in_library))
            continue;
        struct raised raised = {colour.type, event->callee,
                                event->kind == EVENT_THROW || event->kind == EVENT_RETHROW};
        if (event->kind == EVENT_THROW && event->is_users)
            map_add(&index->users_types, colour.type);
        uint64_t site = map_pair(event->function, event->location);
        if (map_add(&seen, identity_mix(identity_mix(0, site) + raised.is_throw,
                                        map_pair(raised.type, raised.callee)))) {
            multimap_add(&index->raised_by_site, site, index->raised.count);
            vec_push(&index->raised, raised);
        }
    }
    map_free(&seen);
}

static const struct event *net_event(const struct exception_net *net, uint32_t id)
{
    return &net->events.items[net->all.nets.items[id].subject];
}

static void index_calls(struct call_index *index, const struct exception_net *net,
                        const struct solution *solution)
{
    const struct composition *all = &net->all;
    struct map seen = {0};
    for (uint32_t id = 0; id < all->instances.count; id++) {
        const struct net_instance *instance = &all->instances.items[id];
        const struct event *event = instance_event(net, id);
        if (!solution->has_fired[id] || instance->join == NO_ID || event->kind != EVENT_CALL ||
            event->function == NO_ID || (!event->is_users && event->callee != NO_ID))
            continue;
        const struct net_join *join = &all->joins.items[instance->join];
        uint64_t site = map_pair(event->function, event->location);
        for (uint32_t i = 0; i < join->target_count; i++) {
            definition_id target = net_event(net, all->join_targets.items[join->first_target + i])->function;
            if (target == NO_ID || !map_add(&seen, identity_mix(identity_mix(0, site), target)))
                continue;
            if (event->callee == NO_ID)
                multimap_add(&index->targets_by_site, site, target);
            if (event->is_users)
                multimap_add(&index->callers, target, instance->subject);
        }
    }
    map_free(&seen);
}

void call_index_build(struct call_index *index, const struct exception_net *net,
                      const struct solution *solution, const struct throws_options *options)
{
    *index = (struct call_index){.linkage = net->linkage};
    index_exceptions(index, net, solution, options);
    if (!index->raised.count)
        return;
    index_calls(index, net, solution);
    VEC_EACH (context, &solution->contexts) {
        definition_id function = context->net == NO_ID ? NO_ID : net_event(net, context->net)->function;
        if (function != NO_ID &&
            !decl_is_system(definition_unit(net->linkage, function), definition_decl(net->linkage, function)))
            vec_push(&index->entered, function);
    }
    ids_sort_unique(&index->entered);
}

void call_index_free(struct call_index *index)
{
    vec_free(&index->raised);
    multimap_free(&index->raised_by_site);
    multimap_free(&index->targets_by_site);
    multimap_free(&index->callers);
    map_free(&index->users_types);
    vec_free(&index->entered);
}

void call_index_exceptions(const struct call_index *index, definition_id definition,
                           const struct gim_node *call, id_vec *types)
{
    if (call->flags & NODE_IS_NOTHROW)
        return;
    unit_id unit_index = index->linkage->definitions.items[definition].unit;
    const struct unit *unit = &index->linkage->units[unit_index];
    decl_id callee = call_direct_callee(unit, call);
    location_id location =
        call->location ? call->location : definition_decl(index->linkage, definition)->location;
    MULTIMAP_EACH (at, &index->raised_by_site, map_pair(definition, location)) {
        const struct raised *raised = &index->raised.items[multimap_value(&index->raised_by_site, at)];
        if (raised->is_throw
                ? call_is_throw(unit, call)
                : !callee || raised->callee == linkage_symbol(index->linkage, unit_index, callee))
            ids_add(types, raised->type);
    }
}
