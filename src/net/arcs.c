#include "net/arcs.h"

void arc_index_init(struct arc_index *index, const struct composition *all)
{
    *index = (struct arc_index){0};
    for (uint32_t net = 0; net < all->nets.count; net++)
        for (uint32_t i = 0; i < all->nets.items[net].instance_count; i++) {
            uint32_t id = all->nets.items[net].first_instance + i;
            const struct net_instance *instance = &all->instances.items[id];
            VEC_EACH (transition, &instance->template->transitions) {
                bool is_entry = transition->input == TEMPLATE_NO_PLACE;
                adjacency_add(&index->from,
                              is_entry ? entry_vertex(all, net)
                                       : instance_place(all, instance, transition->input),
                              index->all.count);
                vec_push(&index->all, (struct arc){index->all.count, id, transition});
            }
        }
    adjacency_index(&index->from, join_vertex(all, 0));
}

void arc_index_free(struct arc_index *index)
{
    vec_free(&index->all);
    adjacency_free(&index->from);
}

void net_marked_places(const struct composition *all, uint32_t net, id_vec *marked)
{
    for (uint32_t i = 0; i < all->nets.items[net].instance_count; i++) {
        const struct net_instance *instance = &all->instances.items[all->nets.items[net].first_instance + i];
        for (uint32_t place = 0; place < instance->template->places.count; place++)
            if (instance->template->places.items[place].is_marked)
                vec_push(marked, instance_place(all, instance, (uint8_t)place));
    }
}
