/* Allocates through a wrapper, and gets one size wrong:
 *     gcc -fsanitize=address graph.c -o graph && ./graph */
#include <stdlib.h>

struct edge {
    int from, to;
    double weight;
};

struct graph {
    int *degrees;
    struct edge *first;
};

static void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static struct graph *new_graph(size_t nodes)
{
    struct graph *graph = xmalloc(sizeof *graph);
    graph->degrees = xmalloc(nodes * sizeof(int));
    graph->first = xmalloc(sizeof graph->first);
    return graph;
}

int main(void)
{
    struct graph *graph = new_graph(2);
    graph->first->weight = 1.5;
    free(graph->first);
    free(graph->degrees);
    free(graph);
    return 0;
}
