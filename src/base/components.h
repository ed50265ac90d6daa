/* The strongly connected components of what some roots reach. */
#ifndef GIMLET_BASE_COMPONENTS_H
#define GIMLET_BASE_COMPONENTS_H

#include "base/adjacency.h"

struct components {
    id_vec members;     /* component by component; an edge never leads to an earlier component */
    uint32_t *first;    /* by vertex: where its component starts in `members`; NO_ID if it is not reached */
    uint32_t *finished; /* by vertex: when a depth-first search from the roots left it, or NO_ID */
};

/* The graph must be indexed. */
void components_find(struct components *components, const struct adjacency *graph, uint32_t vertex_count,
                     const id_vec *roots);
void components_free(struct components *components);

#endif
