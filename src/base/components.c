/* Kosaraju's algorithm: one search along the edges, and one against them. */
#include "base/components.h"

void components_find(struct components *components, const struct adjacency *graph, uint32_t vertex_count,
                     const id_vec *roots)
{
    *components =
        (struct components){.first = ids_new_unset(vertex_count), .finished = ids_new_unset(vertex_count)};
    g_autofree bool *is_seen = g_new0(bool, (size_t)vertex_count + 1);
    id_vec order = {0};
    VEC_EACH (root, roots)
        adjacency_postorder(graph, *root, is_seen, &order);

    struct adjacency reverse = {0};
    for (uint32_t source = 0; source < vertex_count; source++) {
        is_seen[source] = !is_seen[source];
        ADJACENCY_EACH (target, graph, source)
            adjacency_add(&reverse, *target, source);
    }
    adjacency_index(&reverse, vertex_count);

    id_vec *members = &components->members;
    for (uint32_t i = order.count; i-- > 0;) {
        components->finished[order.items[i]] = i;
        uint32_t first = members->count;
        adjacency_postorder(&reverse, order.items[i], is_seen, members);
        for (uint32_t member = first; member < members->count; member++)
            components->first[members->items[member]] = first;
    }
    vec_free(&order);
    adjacency_free(&reverse);
}

void components_free(struct components *components)
{
    vec_free(&components->members);
    g_free(components->first);
    g_free(components->finished);
}
