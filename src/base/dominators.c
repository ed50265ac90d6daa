/* Lengauer and Tarjan's algorithm, with path compression and without recursion. */
#include "base/dominators.h"

#include <assert.h>

/* Its index, and each field, is a number in the preorder of a depth-first search. */
struct numbered_vertex {
    uint32_t parent, semi, dominator;
    uint32_t ancestor, best; /* the forest, with compressed paths */
    uint32_t bucket, next;   /* the vertices whose semidominator this is; 0 ends the list */
};

struct dominator_search {
    id_vec preorder;
    struct numbered_vertex *vertices;
    struct adjacency predecessors; /* between preorder numbers */
    id_vec path;
};

static void number_vertices(struct dominator_search *search, const struct adjacency *graph,
                            uint32_t vertex_count, uint32_t root)
{
    struct pending_edge {
        uint32_t source_number, target;
    };
    g_autofree uint32_t *number_of = ids_new_unset(vertex_count);
    VEC(struct pending_edge) stack = {0};
    vec_push(&stack, (struct pending_edge){0, root});
    while (stack.count) {
        struct pending_edge edge = vec_pop(&stack);
        if (number_of[edge.target] == NO_ID) {
            uint32_t number = number_of[edge.target] = search->preorder.count;
            vec_push(&search->preorder, edge.target);
            search->vertices[number] = (struct numbered_vertex){
                .parent = edge.source_number, .semi = number, .ancestor = NO_ID, .best = number};
            ADJACENCY_EACH (target, graph, edge.target)
                vec_push(&stack, (struct pending_edge){number, *target});
        }
        adjacency_add(&search->predecessors, number_of[edge.target], edge.source_number);
    }
    vec_free(&stack);
    adjacency_index(&search->predecessors, search->preorder.count);
}

static uint32_t lowest_semidominator(struct dominator_search *search, uint32_t start)
{
    struct numbered_vertex *vertices = search->vertices;
    for (uint32_t at = start; vertices[at].ancestor != NO_ID; at = vertices[at].ancestor)
        vec_push(&search->path, at);
    while (search->path.count) {
        struct numbered_vertex *vertex = &vertices[vec_pop(&search->path)];
        const struct numbered_vertex *ancestor = &vertices[vertex->ancestor];
        if (ancestor->ancestor == NO_ID)
            continue;
        if (vertices[ancestor->best].semi < vertices[vertex->best].semi)
            vertex->best = ancestor->best;
        vertex->ancestor = ancestor->ancestor;
    }
    return vertices[start].best;
}

/* Also gives each vertex its dominator, or else a vertex that has the same one. */
static void find_semidominators(struct dominator_search *search)
{
    struct numbered_vertex *vertices = search->vertices;
    for (uint32_t v = search->preorder.count; v-- > 1;) {
        struct numbered_vertex *vertex = &vertices[v], *parent = &vertices[vertex->parent];
        ADJACENCY_EACH (source, &search->predecessors, v) {
            uint32_t semi = vertices[lowest_semidominator(search, *source)].semi;
            vertex->semi = MIN(vertex->semi, semi);
        }
        vertex->next = vertices[vertex->semi].bucket;
        vertices[vertex->semi].bucket = v;
        vertex->ancestor = vertex->parent;
        for (uint32_t w = parent->bucket; w; w = vertices[w].next) {
            uint32_t best = lowest_semidominator(search, w);
            vertices[w].dominator = vertices[best].semi < vertices[w].semi ? best : vertex->parent;
        }
        parent->bucket = 0;
    }
}

void dominators_find(struct dominators *dominators, const struct adjacency *graph, uint32_t vertex_count,
                     uint32_t root)
{
    assert(graph->starts && root < vertex_count);
    struct dominator_search search = {.vertices = g_new0(struct numbered_vertex, vertex_count)};
    number_vertices(&search, graph, vertex_count, root);
    find_semidominators(&search);
    dominators->immediate = ids_new_unset(vertex_count);
    for (uint32_t v = 1; v < search.preorder.count; v++) {
        struct numbered_vertex *vertex = &search.vertices[v];
        if (vertex->dominator != vertex->semi)
            vertex->dominator = search.vertices[vertex->dominator].dominator;
        dominators->immediate[search.preorder.items[v]] = search.preorder.items[vertex->dominator];
    }
    dominators->spans = tree_spans_new(dominators->immediate, &search.preorder, vertex_count);
    vec_free(&search.preorder);
    vec_free(&search.path);
    adjacency_free(&search.predecessors);
    g_free(search.vertices);
}

void dominators_free(struct dominators *dominators)
{
    g_clear_pointer(&dominators->immediate, g_free);
    g_clear_pointer(&dominators->spans, g_free);
}

struct tree_span *tree_spans_new(const uint32_t *parents, const id_vec *order, uint32_t vertex_count)
{
    struct tree_span *spans = g_new0(struct tree_span, vertex_count);
    for (uint32_t i = 0; i < order->count; i++) {
        assert(i == 0 || spans[parents[order->items[i]]].count); /* the parent came first */
        spans[order->items[i]].count = 1;
    }
    for (uint32_t i = order->count; i-- > 1;) {
        struct tree_span *span = &spans[order->items[i]], *parent = &spans[parents[order->items[i]]];
        span->first = parent->count;
        parent->count += span->count;
    }
    for (uint32_t i = 1; i < order->count; i++)
        spans[order->items[i]].first += spans[parents[order->items[i]]].first;
    return spans;
}
