/* Writes a compositional net, or the flat net that carrying out its joins gives. */
#ifndef GIMLET_NET_EXPORT_H
#define GIMLET_NET_EXPORT_H

#include "net/net.h"

#include <stdio.h>

/* What a net or an instance stands for. The strings last until the export returns. */
struct net_caption {
    const char *text; /* a function's name, a callee, a thrown or caught type; or NULL */
    const char *file; /* or NULL */
    uint32_t line, column;
};

struct net_view {
    const struct composition *all;
    const bool *shown; /* for each net; NULL shows all */
    bool is_flat;
    void *context;
    struct net_caption (*describe_net)(void *context, const struct net *net);
    struct net_caption (*describe_instance)(void *context, const struct net_instance *instance);
};

void net_write_json(const struct net_view *view, FILE *stream);
void net_write_dot(const struct net_view *view, FILE *stream);

#endif
