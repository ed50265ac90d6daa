/* The flat net: every join carried out. It has the composition's places. Its transitions can outnumber
 * the composition's many times, since a call takes a copy for each callee, so they are visited, not stored.
 */
#ifndef GIMLET_NET_FLAT_H
#define GIMLET_NET_FLAT_H

#include "net/net.h"

/* One transition of one instance. */
struct net_side {
    uint32_t net;
    const struct net_instance *instance;
    const struct template_transition *transition;
};

/* One side by itself, or a "join" side and then the "accept" side that it is fused with. */
struct net_transition {
    struct net_side sides[2];
    uint32_t side_count;
};

typedef void net_visitor(void *context, const struct net_transition *transition);

/* Visits a net's own transitions, each with one side, as they are before any join. */
void net_each_transition(const struct composition *all, uint32_t net, net_visitor *visit, void *context);
/* Visits the flat net's transitions that have a side in a shown net; `shown` may be NULL for all.
 * A "join" or "accept" transition appears only fused, so one without a partner does not appear. */
void flat_each_transition(const struct composition *all, const bool *shown, net_visitor *visit,
                          void *context);

static inline bool net_is_shown(const bool *shown, uint32_t net)
{
    return !shown || shown[net];
}

/* What a "join" side is joined to; NULL for any other side, or if it is joined to nothing. */
static inline const struct net_join *side_join(const struct composition *all, const struct net_side *side)
{
    bool joins = side->transition->role == SYNC_JOIN && side->instance->join != NO_ID;
    return joins ? &all->joins.items[side->instance->join] : NULL;
}

#endif
