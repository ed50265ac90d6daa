#include "net/net.h"

#include <assert.h>

uint32_t composition_declare(struct composition *all, enum net_kind kind, uint32_t subject, uint32_t parent)
{
    vec_push(&all->nets, (struct net){.kind = kind, .subject = subject, .parent = parent});
    return all->nets.count - 1;
}

uint32_t composition_join(struct composition *all, const uint32_t *nets, uint32_t count, bool is_symmetric)
{
    vec_push(&all->joins, (struct net_join){all->join_targets.count, count, is_symmetric});
    for (uint32_t i = 0; i < count; i++)
        vec_push(&all->join_targets, nets[i]);
    return all->joins.count - 1;
}

void composition_free(struct composition *all)
{
    vec_free(&all->nets);
    vec_free(&all->instances);
    vec_free(&all->joins);
    vec_free(&all->place_refs);
    vec_free(&all->join_targets);
    all->place_count = 0;
}

void net_begin(struct composition *all, uint32_t net)
{
    struct net *begun = &all->nets.items[net];
    assert(begun->place_count == 0 && begun->instance_count == 0);
    begun->first_place = all->place_count;
    begun->first_instance = all->instances.count;
}

uint32_t net_new_place(struct composition *all, uint32_t net)
{
    struct net *open = &all->nets.items[net];
    assert(open->first_place + open->place_count == all->place_count);
    open->place_count++;
    return all->place_count++;
}

struct net_instance *net_add(struct composition *all, uint32_t net, const struct template *template,
                             const uint32_t *access, uint32_t subject)
{
    struct net *open = &all->nets.items[net];
    assert(open->first_instance + open->instance_count == all->instances.count);
    open->instance_count++;
    vec_push(&all->instances, (struct net_instance){.template = template,
                                                    .first_place = all->place_refs.count,
                                                    .subject = subject,
                                                    .join = NO_ID});
    for (uint32_t i = 0; i < template->places.count; i++) {
        uint32_t id = template->places.items[i].is_access ? *access++ : net_new_place(all, net);
        assert(id - open->first_place < open->place_count);
        vec_push(&all->place_refs, id);
    }
    return &vec_last(&all->instances);
}
