#include "base/adjacency.h"

void adjacency_add(struct adjacency *graph, uint32_t source, uint32_t target)
{
    vec_push(&graph->sources, source);
    vec_push(&graph->targets, target);
}

void adjacency_index(struct adjacency *graph, uint32_t source_count)
{
    /* A counting sort. Placing the edges moves each start down by one entry, to where it belongs. */
    uint32_t *starts = g_new0(uint32_t, (size_t)source_count + 2);
    VEC_EACH (source, &graph->sources)
        starts[*source + 2]++;
    for (uint32_t i = 0; i < source_count; i++)
        starts[i + 2] += starts[i + 1];
    uint32_t *sorted = g_new(uint32_t, (size_t)graph->targets.count + 1);
    for (uint32_t i = 0; i < graph->targets.count; i++)
        sorted[starts[graph->sources.items[i] + 1]++] = graph->targets.items[i];
    g_free(graph->targets.items);
    graph->targets.items = sorted;
    graph->starts = starts;
    vec_free(&graph->sources);
}

void adjacency_free(struct adjacency *graph)
{
    vec_free(&graph->sources);
    vec_free(&graph->targets);
    g_free(graph->starts);
    graph->starts = NULL;
}

void adjacency_postorder(const struct adjacency *graph, uint32_t start, bool *is_seen, id_vec *order)
{
    struct visit {
        uint32_t vertex, next_edge;
    };
    if (is_seen[start])
        return;
    VEC(struct visit) path = {0};
    is_seen[start] = true;
    vec_push(&path, (struct visit){start, graph->starts[start]});
    while (path.count) {
        struct visit *top = &vec_last(&path);
        if (top->next_edge == graph->starts[top->vertex + 1]) {
            vec_push(order, vec_pop(&path).vertex);
            continue;
        }
        uint32_t next = graph->targets.items[top->next_edge++];
        if (!is_seen[next]) {
            is_seen[next] = true;
            vec_push(&path, (struct visit){next, graph->starts[next]});
        }
    }
    vec_free(&path);
}
