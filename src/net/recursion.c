#include "net/recursion.h"

static void add_call(struct recursion *recursion, struct adjacency *callers, uint32_t from, uint32_t to)
{
    adjacency_add(&recursion->calls, from, to);
    adjacency_add(callers, to, from);
}

static void add_calls(struct recursion *recursion, struct adjacency *callers)
{
    const struct composition *all = recursion->all;
    for (uint32_t net = 0; net < all->nets.count; net++)
        for (uint32_t i = 0; i < all->nets.items[net].instance_count; i++) {
            uint32_t join = all->instances.items[all->nets.items[net].first_instance + i].join;
            if (join != NO_ID)
                add_call(recursion, callers, net, callee_vertex(all, join) - all->place_count);
        }
    for (uint32_t join = 0; join < all->joins.count; join++)
        for (uint32_t i = 0; i < all->joins.items[join].target_count; i++)
            add_call(recursion, callers, all->nets.count + join,
                     all->join_targets.items[all->joins.items[join].first_target + i]);
}

void recursion_find(struct recursion *recursion, const struct composition *all)
{
    uint32_t count = all->nets.count + all->joins.count;
    *recursion =
        (struct recursion){.all = all, .finished = ids_new_unset(count), .component = ids_new_unset(count)};
    struct adjacency callers = {0};
    add_calls(recursion, &callers);
    adjacency_index(&recursion->calls, count);
    adjacency_index(&callers, count);

    g_autofree bool *is_seen = g_new0(bool, count + 1);
    id_vec order = {0};
    for (uint32_t net = 0; net < all->nets.count; net++)
        if (all->nets.items[net].kind == NET_LOADER)
            adjacency_postorder(&recursion->calls, net, is_seen, &order);
    for (uint32_t i = 0; i < count; i++)
        is_seen[i] = !is_seen[i];
    /* Kosaraju's second pass. */
    for (uint32_t i = order.count; i-- > 0;) {
        recursion->finished[order.items[i]] = i;
        uint32_t first = recursion->by_component.count;
        adjacency_postorder(&callers, order.items[i], is_seen, &recursion->by_component);
        for (uint32_t member = first; member < recursion->by_component.count; member++)
            recursion->component[recursion->by_component.items[member]] = first;
    }
    vec_free(&order);
    adjacency_free(&callers);
}

void recursion_free(struct recursion *recursion)
{
    adjacency_free(&recursion->calls);
    g_free(recursion->finished);
    g_free(recursion->component);
    vec_free(&recursion->by_component);
}

enum level_change recursion_change(const struct recursion *recursion, uint32_t caller, uint32_t callee)
{
    uint32_t from = caller - recursion->all->place_count;
    uint32_t to = callee - recursion->all->place_count;
    if (recursion->component[from] != recursion->component[to])
        return LEVEL_RESET;
    return recursion->finished[to] >= recursion->finished[from] ? LEVEL_RAISED : LEVEL_KEPT;
}

uint64_t recursion_deepest_stack(const struct recursion *recursion, uint32_t depth)
{
    const id_vec *members = &recursion->by_component;
    g_autofree uint64_t *above = g_new0(uint64_t, members->count + 1); /* by component */
    uint64_t deepest = 0;
    for (uint32_t first = 0, end = 0; first < members->count; first = end) {
        bool is_cycle = false;
        for (; end < members->count && recursion->component[members->items[end]] == first; end++)
            ADJACENCY_EACH(callee, &recursion->calls, members->items[end])
        is_cycle |= recursion->component[*callee] == first;
        uint64_t height = above[first] + (end - first) * (is_cycle ? depth + UINT64_C(1) : 1);
        deepest = MAX(deepest, height);
        for (uint32_t i = first; i < end; i++)
            ADJACENCY_EACH(callee, &recursion->calls, members->items[i])
        above[recursion->component[*callee]] = MAX(above[recursion->component[*callee]], height);
    }
    return deepest;
}
