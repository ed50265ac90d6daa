/* Bounds a net's recursion. Each activation has a level: a call that closes a cycle adds one, and a call out
 * of the cycle starts again from 0. No net is then active twice at one level. */
#ifndef GIMLET_NET_RECURSION_H
#define GIMLET_NET_RECURSION_H

#include "base/components.h"
#include "net/arcs.h"

/* The vertices are the nets and then the joins: those of arcs.h, less the places. */
struct recursion {
    const struct composition *all;
    struct adjacency calls;
    struct components components; /* of what the loaders reach */
};

enum level_change { LEVEL_RESET, LEVEL_KEPT, LEVEL_RAISED };

void recursion_find(struct recursion *recursion, const struct composition *all);
void recursion_free(struct recursion *recursion);
/* Of a call between two vertices, each an entry or a join. */
enum level_change recursion_change(const struct recursion *recursion, uint32_t caller, uint32_t callee);
/* The most calls that can be waiting at once, with levels up to `depth`. */
uint64_t recursion_deepest_stack(const struct recursion *recursion, uint32_t depth);

static inline bool recursion_reaches(const struct recursion *recursion, uint32_t vertex)
{
    return recursion->components.finished[vertex - recursion->all->place_count] != NO_ID;
}

#endif
