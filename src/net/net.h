/* A compositional net: nets made of template instances, glued by place inside each net and joined by
 * transition between them. Places and instances are numbered across all nets. A zeroed one is empty. */
#ifndef GIMLET_NET_NET_H
#define GIMLET_NET_NET_H

#include "net/template.h"

enum net_kind { NET_LOADER, NET_FUNCTION, NET_CATCH };

struct net_instance {
    const struct template *template;
    uint32_t first_place; /* in `place_refs`: one entry for each of the template's places */
    uint32_t subject;     /* the builder's own id for what this stands for, or NO_ID */
    uint32_t join;        /* what its "join" transitions fire with, or NO_ID: then they never fire */
    uint32_t port;        /* tells a handler's normal exits apart, or names a pool of stored exceptions */
};

/* The nets that an instance is joined to. Instances with the same targets share one. */
struct net_join {
    uint32_t first_target, target_count; /* in `join_targets` */
    /* A symmetric join fuses the two sides, and e crosses it. A directed one is a call: it takes a copy of
     * the accepting transitions, and e stays with the waiting token. */
    bool is_symmetric;
};

/* Its places and instances are contiguous. */
struct net {
    enum net_kind kind;
    uint32_t subject;
    uint32_t parent; /* of a handler: the function's net; else NO_ID */
    uint32_t first_place, place_count;
    uint32_t first_instance, instance_count;
};

struct composition {
    VEC(struct net) nets;
    VEC(struct net_instance) instances;
    VEC(struct net_join) joins;
    id_vec place_refs, join_targets;
    uint32_t place_count;
};

/* Declares a net, so that joins can name it before it is built. */
uint32_t composition_declare(struct composition *all, enum net_kind kind, uint32_t subject, uint32_t parent);
uint32_t composition_join(struct composition *all, const uint32_t *nets, uint32_t count, bool is_symmetric);
void composition_free(struct composition *all);

/* Building: one net at a time, each once, from `net_begin` on. */
void net_begin(struct composition *all, uint32_t net);
uint32_t net_new_place(struct composition *all, uint32_t net);
/* Instantiates a template. `access` has one place of this net for each of its access places; the others
 * are made here. The result lasts until the next call, for the caller to set `join` and `port`. */
struct net_instance *net_add(struct composition *all, uint32_t net, const struct template *template,
                             const uint32_t *access, uint32_t subject);

static inline uint32_t instance_place(const struct composition *all, const struct net_instance *instance,
                                      uint8_t place)
{
    return all->place_refs.items[instance->first_place + place];
}

#endif
