/* The dominator tree of what a root reaches. Over the reversed edges, it is that of the postdominators. */
#ifndef GIMLET_BASE_DOMINATORS_H
#define GIMLET_BASE_DOMINATORS_H

#include "base/adjacency.h"

/* The preorder numbers of a subtree; none for a vertex outside the tree. */
struct tree_span {
    uint32_t first, count;
};

struct dominators {
    uint32_t *immediate;     /* by vertex; NO_ID for the root, and for what it does not reach */
    struct tree_span *spans; /* by vertex */
};

/* The graph must be indexed. */
void dominators_find(struct dominators *dominators, const struct adjacency *graph, uint32_t vertex_count,
                     uint32_t root);
void dominators_free(struct dominators *dominators);

/* By vertex. `order` lists the tree's vertices, each after its parent. Free the result with g_free. */
struct tree_span *tree_spans_new(const uint32_t *parents, const id_vec *order, uint32_t vertex_count);

static inline bool tree_span_holds(struct tree_span outer, struct tree_span inner)
{
    return inner.count && inner.first >= outer.first && inner.first < outer.first + outer.count;
}

/* A vertex dominates itself. False if either is not reached. */
static inline bool dominates(const struct dominators *dominators, uint32_t dominator, uint32_t vertex)
{
    return tree_span_holds(dominators->spans[dominator], dominators->spans[vertex]);
}

#endif
