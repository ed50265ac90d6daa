/* What a token can reach if every guard holds. Where no guard is met, this is exact. */
#ifndef GIMLET_NET_REDUCE_LIVE_H
#define GIMLET_NET_REDUCE_LIVE_H

#include "base/adjacency.h"
#include "net/flat.h"

struct live_parts {
    bool *is_reached;            /* for each place, then each net's entry, then each join */
    VEC(struct net_side) firing; /* the transitions that can fire, each once */
    struct adjacency joins_to;   /* from a net to the joins that have it as a target */
    struct map net_exits;        /* the exits that each net can take */
};

void live_parts_find(struct live_parts *live, const struct composition *all);
/* Whether the net can take the normal exit of port 0. */
bool live_parts_returns(const struct live_parts *live, uint32_t net);
void live_parts_free(struct live_parts *live);

#endif
