#include "net/recursion.h"

static void add_calls(struct recursion *recursion)
{
    const struct composition *all = recursion->all;
    for (uint32_t net = 0; net < all->nets.count; net++)
        for (uint32_t i = 0; i < all->nets.items[net].instance_count; i++) {
            uint32_t join = all->instances.items[all->nets.items[net].first_instance + i].join;
            if (join != NO_ID)
                adjacency_add(&recursion->calls, net, callee_vertex(all, join) - all->place_count);
        }
    for (uint32_t join = 0; join < all->joins.count; join++)
        for (uint32_t i = 0; i < all->joins.items[join].target_count; i++)
            adjacency_add(&recursion->calls, all->nets.count + join,
                          all->join_targets.items[all->joins.items[join].first_target + i]);
}

void recursion_find(struct recursion *recursion, const struct composition *all)
{
    uint32_t count = all->nets.count + all->joins.count;
    *recursion = (struct recursion){.all = all};
    add_calls(recursion);
    adjacency_index(&recursion->calls, count);
    id_vec loaders = {0};
    for (uint32_t net = 0; net < all->nets.count; net++)
        if (all->nets.items[net].kind == NET_LOADER)
            vec_push(&loaders, net);
    components_find(&recursion->components, &recursion->calls, count, &loaders);
    vec_free(&loaders);
}

void recursion_free(struct recursion *recursion)
{
    adjacency_free(&recursion->calls);
    components_free(&recursion->components);
}

enum level_change recursion_change(const struct recursion *recursion, uint32_t caller, uint32_t callee)
{
    uint32_t from = caller - recursion->all->place_count;
    uint32_t to = callee - recursion->all->place_count;
    if (recursion->components.first[from] != recursion->components.first[to])
        return LEVEL_RESET;
    return recursion->components.finished[to] >= recursion->components.finished[from] ? LEVEL_RAISED
                                                                                      : LEVEL_KEPT;
}

uint64_t recursion_deepest_stack(const struct recursion *recursion, uint32_t depth)
{
    const id_vec *members = &recursion->components.members;
    g_autofree uint64_t *above = g_new0(uint64_t, members->count + 1); /* by component */
    uint64_t deepest = 0;
    for (uint32_t first = 0, end = 0; first < members->count; first = end) {
        bool is_cycle = false;
        for (; end < members->count && recursion->components.first[members->items[end]] == first; end++)
            ADJACENCY_EACH (callee, &recursion->calls, members->items[end])
                is_cycle |= recursion->components.first[*callee] == first;
        uint64_t height = above[first] + (end - first) * (is_cycle ? depth + UINT64_C(1) : 1);
        deepest = MAX(deepest, height);
        for (uint32_t i = first; i < end; i++)
            ADJACENCY_EACH (callee, &recursion->calls, members->items[i])
                above[recursion->components.first[*callee]] =
                    MAX(above[recursion->components.first[*callee]], height);
    }
    return deepest;
}
