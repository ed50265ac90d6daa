#include "net/flat.h"

struct flattening {
    const struct composition *all;
    const bool *shown;
    net_visitor *visit;
    void *context;
    VEC(struct net_side) accepting;
    struct multimap by_label; /* (net, label) to positions in `accepting` */
};

void net_each_transition(const struct composition *all, uint32_t net, net_visitor *visit, void *context)
{
    const struct net *owner = &all->nets.items[net];
    for (uint32_t i = 0; i < owner->instance_count; i++) {
        const struct net_instance *instance = &all->instances.items[owner->first_instance + i];
        for (uint32_t own = 0; own < instance->template->transitions.count; own++) {
            struct net_transition single = {.side_count = 1};
            single.sides[0] = (struct net_side){net, instance, &instance->template->transitions.items[own]};
            visit(context, &single);
        }
    }
}

static void index_accepting(void *context, const struct net_transition *transition)
{
    struct flattening *flat = context;
    const struct net_side *side = &transition->sides[0];
    if (side->transition->role != SYNC_ACCEPT)
        return;
    multimap_add(&flat->by_label, map_pair(side->net, side->transition->label), flat->accepting.count);
    vec_push(&flat->accepting, *side);
}

static void fuse_with(const struct flattening *flat, const struct net_side *joining, uint32_t target)
{
    enum net_label label = joining->transition->label;
    MULTIMAP_EACH (at, &flat->by_label, map_pair(target, label)) {
        const struct net_side *accepting = &flat->accepting.items[multimap_value(&flat->by_label, at)];
        if (label != LABEL_LEAVE || accepting->instance->port == joining->instance->port)
            flat->visit(flat->context,
                        &(struct net_transition){.sides = {*joining, *accepting}, .side_count = 2});
    }
}

static void flatten(void *context, const struct net_transition *transition)
{
    const struct flattening *flat = context;
    const struct net_side *side = &transition->sides[0];
    bool is_shown = net_is_shown(flat->shown, side->net);
    if (side->transition->role == SYNC_NONE && is_shown)
        flat->visit(flat->context, transition);
    const struct net_join *join = side_join(flat->all, side);
    for (uint32_t i = 0; join && i < join->target_count; i++) {
        uint32_t target = flat->all->join_targets.items[join->first_target + i];
        if (is_shown || net_is_shown(flat->shown, target))
            fuse_with(flat, side, target);
    }
}

void flat_each_transition(const struct composition *all, const bool *shown, net_visitor *visit, void *context)
{
    struct flattening flat = {.all = all, .shown = shown, .visit = visit, .context = context};
    for (uint32_t net = 0; net < all->nets.count; net++)
        net_each_transition(all, net, index_accepting, &flat);
    for (uint32_t net = 0; net < all->nets.count; net++)
        net_each_transition(all, net, flatten, &flat);
    vec_free(&flat.accepting);
    multimap_free(&flat.by_label);
}
