/* A composition as a graph that a token can be run on. Its vertices are the places, then the nets' entries,
 * then the joins. */
#ifndef GIMLET_NET_ARCS_H
#define GIMLET_NET_ARCS_H

#include "base/adjacency.h"
#include "net/net.h"

/* One transition of one instance. */
struct arc {
    uint32_t id, instance;
    const struct template_transition *transition;
};

struct arc_index {
    VEC(struct arc) all;
    struct adjacency from; /* places and entries to arcs */
};

void arc_index_init(struct arc_index *index, const struct composition *all);
void arc_index_free(struct arc_index *index);
void net_marked_places(const struct composition *all, uint32_t net, id_vec *marked);

/* For each vertex, whether what happens from there on can depend on the handled exception. */
bool *find_handled_uses(const struct composition *all);

static inline uint32_t entry_vertex(const struct composition *all, uint32_t net)
{
    return all->place_count + net;
}

static inline uint32_t join_vertex(const struct composition *all, uint32_t join)
{
    return all->place_count + all->nets.count + join;
}

/* A join to several nets acts as one more net, which calls any one of them. */
static inline uint32_t callee_vertex(const struct composition *all, uint32_t join)
{
    const struct net_join *targets = &all->joins.items[join];
    return targets->target_count == 1 ? entry_vertex(all, all->join_targets.items[targets->first_target])
                                      : join_vertex(all, join);
}

/* The way out of a net that a "join" or "accept" transition stands for. */
static inline uint32_t arc_way(const struct composition *all, struct arc arc)
{
    uint32_t port = arc.transition->label == LABEL_LEAVE ? all->instances.items[arc.instance].port : 0;
    return (LABEL_PASS + 1) * port + arc.transition->label;
}

static inline bool arc_calls(struct arc arc)
{
    return arc.transition->role == SYNC_JOIN && arc.transition->label == LABEL_ENTER;
}

static inline bool arc_returns(struct arc arc)
{
    return arc.transition->role == SYNC_JOIN && arc.transition->label != LABEL_ENTER;
}

static inline bool arc_exits(struct arc arc)
{
    return arc.transition->role == SYNC_ACCEPT && arc.transition->label != LABEL_ENTER;
}

#endif
