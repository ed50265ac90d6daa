/* Few functions can reach a `throw;`. All others are solved once, whatever their callers are handling. */
#include "net/arcs.h"

struct net_liveness {
    const struct composition *all;
    struct adjacency depends; /* edges run backwards */
    bool *is_live;
    id_vec pending;
};

static void mark(struct net_liveness *liveness, uint32_t vertex)
{
    if (!liveness->is_live[vertex]) {
        liveness->is_live[vertex] = true;
        vec_push(&liveness->pending, vertex);
    }
}

static void add_transition(struct net_liveness *liveness, uint32_t net, const struct net_instance *instance,
                           const struct template_transition *transition)
{
    const struct composition *all = liveness->all;
    uint32_t input = transition->input == TEMPLATE_NO_PLACE
                         ? entry_vertex(all, net)
                         : instance_place(all, instance, transition->input);
    if (transition->guard == GUARD_HANDLING || transition->guard == GUARD_IDLE ||
        transition->effect == EFFECT_RETHROW || transition->effect == EFFECT_STORE)
        mark(liveness, input);
    bool overwrites = transition->effect == EFFECT_HANDLE || transition->effect == EFFECT_DETACH;
    bool enters =
        transition->role == SYNC_JOIN && transition->label == LABEL_ENTER && instance->join != NO_ID;
    for (uint8_t i = 0; i < transition->output_count; i++) {
        uint32_t output = instance_place(all, instance, transition->outputs[i]);
        if (!overwrites)
            adjacency_add(&liveness->depends, output, input);
        /* The callee's token is made from the waiting one. */
        if (enters)
            adjacency_add(&liveness->depends, join_vertex(all, instance->join), output);
    }
}

bool *find_handled_uses(const struct composition *all)
{
    uint32_t count = join_vertex(all, all->joins.count);
    struct net_liveness liveness = {.all = all, .is_live = g_new0(bool, count + 1)};
    for (uint32_t net = 0; net < all->nets.count; net++)
        for (uint32_t i = 0; i < all->nets.items[net].instance_count; i++) {
            const struct net_instance *instance =
                &all->instances.items[all->nets.items[net].first_instance + i];
            VEC_EACH (transition, &instance->template->transitions)
                add_transition(&liveness, net, instance, transition);
        }
    for (uint32_t join = 0; join < all->joins.count; join++)
        for (uint32_t i = 0; i < all->joins.items[join].target_count; i++)
            adjacency_add(&liveness.depends,
                          entry_vertex(all, all->join_targets.items[all->joins.items[join].first_target + i]),
                          join_vertex(all, join));
    adjacency_index(&liveness.depends, count);
    while (liveness.pending.count) {
        uint32_t vertex = vec_pop(&liveness.pending);
        ADJACENCY_EACH (earlier, &liveness.depends, vertex)
            mark(&liveness, *earlier);
    }
    adjacency_free(&liveness.depends);
    vec_free(&liveness.pending);
    return liveness.is_live;
}
