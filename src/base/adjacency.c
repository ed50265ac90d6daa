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
