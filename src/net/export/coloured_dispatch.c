#include "net/export/coloured_dispatch.h"

enum { IN, WAITING, LEFT, UNWOUND, PASSED };

static struct template_place places[] = {
    {.name = "in"}, {.name = "waiting"}, {.name = "left"}, {.name = "unwound"}, {.name = "passed"}};

static struct template_transition transitions[] = {
    {"enter", TEMPLATE_NO_PLACE, {IN}, 1, .role = SYNC_ACCEPT, .label = LABEL_ENTER},
    {"dispatch", IN, {WAITING}, 1, .role = SYNC_JOIN, .label = LABEL_ENTER},
    {"return", WAITING, {LEFT}, 1, .role = SYNC_JOIN, .label = LABEL_LEAVE},
    {"unwind", WAITING, {UNWOUND}, 1, .role = SYNC_JOIN, .label = LABEL_UNWIND},
    {"pass", WAITING, {PASSED}, 1, .role = SYNC_JOIN, .label = LABEL_PASS},
    {"leave", LEFT, .role = SYNC_ACCEPT, .label = LABEL_LEAVE},
    {"raise", UNWOUND, .role = SYNC_ACCEPT, .label = LABEL_UNWIND},
    {"decline", PASSED, .role = SYNC_ACCEPT, .label = LABEL_PASS},
};

static const struct template dispatcher = {
    .name = "dispatcher",
    .places = {.items = places, .count = G_N_ELEMENTS(places)},
    .transitions = {.items = transitions, .count = G_N_ELEMENTS(transitions)},
};

#define COPY_VEC(to, from)                                                                                   \
    ((to)->items = g_memdup2((from)->items, (from)->count * sizeof *(from)->items),                          \
     (to)->count = (to)->capacity = (from)->count)

/* The dispatcher hands on only the normal exits of port 0. */
static bool can_dispatch(const struct composition *all, const struct net_instance *instance)
{
    return instance->join != NO_ID && !instance->port && !all->joins.items[instance->join].is_symmetric;
}

struct composition composition_with_dispatchers(const struct composition *all)
{
    struct composition copy = {.place_count = all->place_count};
    COPY_VEC(&copy.nets, &all->nets);
    COPY_VEC(&copy.instances, &all->instances);
    COPY_VEC(&copy.joins, &all->joins);
    COPY_VEC(&copy.place_refs, &all->place_refs);
    COPY_VEC(&copy.join_targets, &all->join_targets);

    g_autofree uint64_t *call_counts = g_new0(uint64_t, all->joins.count + 1);
    VEC_EACH (instance, &all->instances)
        if (can_dispatch(all, instance))
            call_counts[instance->join]++;
    g_autofree uint32_t *shared = ids_new_unset(all->joins.count);
    for (uint32_t join = 0; join < all->joins.count; join++) {
        uint64_t calls = call_counts[join], targets = all->joins.items[join].target_count;
        if (calls * targets <= calls + targets)
            continue;
        uint32_t net = composition_declare(&copy, NET_FUNCTION, NO_ID, NO_ID);
        net_begin(&copy, net);
        net_add(&copy, net, &dispatcher, NULL, NO_ID)->join = join;
        shared[join] = composition_join(&copy, &net, 1, false);
    }
    for (uint32_t id = 0; id < all->instances.count; id++) {
        const struct net_instance *instance = &all->instances.items[id];
        if (can_dispatch(all, instance) && shared[instance->join] != NO_ID)
            copy.instances.items[id].join = shared[instance->join];
    }
    return copy;
}
