/* A directed graph over dense ids, collected edge by edge and then indexed by source. */
#ifndef GIMLET_BASE_ADJACENCY_H
#define GIMLET_BASE_ADJACENCY_H

#include "base/vec.h"

struct adjacency {
    id_vec sources, targets;
    uint32_t
        *starts; /* after indexing: a source's targets are targets[starts[s]] up to targets[starts[s + 1]] */
};

void adjacency_add(struct adjacency *graph, uint32_t source, uint32_t target);
/* Keeps each source's edges in the order in which they were added. Add none afterwards. */
void adjacency_index(struct adjacency *graph, uint32_t source_count);
void adjacency_free(struct adjacency *graph);
/* Appends what a depth-first search from `start` reaches, as it leaves each. It skips and sets `is_seen`. */
void adjacency_postorder(const struct adjacency *graph, uint32_t start, bool *is_seen, id_vec *order);

#define ADJACENCY_EACH(target, graph, source)                                                                \
    for (const uint32_t *target = (graph)->targets.items + (graph)->starts[source]; /* NOLINT */             \
         (target) < (graph)->targets.items + (graph)->starts[(source) + 1]; (target)++)

#endif
