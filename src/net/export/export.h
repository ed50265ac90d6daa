/* Writes a compositional net, or the flat net that carrying out its joins gives. */
#ifndef GIMLET_NET_EXPORT_EXPORT_H
#define GIMLET_NET_EXPORT_EXPORT_H

#include "base/map.h"
#include "net/flat.h"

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
    const struct map *drawn; /* the `side_key`s of the only transitions that a picture has; NULL for all */
    bool is_template;        /* one instance alone, whose access places are then the net's */
};

static inline uint64_t side_key(const struct composition *all, const struct net_side *side)
{
    return map_pair((uint32_t)(side->instance - all->instances.items),
                    (uint32_t)(side->transition - side->instance->template->transitions.items));
}

void net_write_json(const struct net_view *view, FILE *stream);
void net_write_dot(const struct net_view *view, FILE *stream);
/* The caller frees it. NULL, with the error reported, if the net is too large to draw or Graphviz fails. */
char *net_draw_svg(const struct net_view *view);
/* What the picture costs to lay out, in bars. */
uint64_t net_picture_size(const struct net_view *view);

/* Makes `all`, which is empty, one instance of the template. */
struct net_view template_view(struct composition *all, const struct template *template);

#endif
