/* Draws a route for Graphviz. Nodes have classes instead of colours, which the page's theme gives them. */
#include "net/export/dot_text.h"
#include "throws/explain/route.h"

/* In characters, and in transitions: a longer stretch without a step, such as a row of destructors, is cut.
 */
enum { LONGEST_LABEL = 36, LONGEST_STRETCH = 3 };

/* Graphviz takes minutes over a longer path, and nobody could follow it. */
enum { MOST_DRAWN_STEPS = 100 };

struct sketch {
    struct exception_net *net;
    struct plain_names *names;
    FILE *stream;
    struct map nodes, arcs;
    uint32_t last_bar, last_node; /* of the hop before, or NO_ID */
};

/* The page tells the second line from the first by its colour. */
static void write_caption(const struct sketch *sketch, const char *text, struct net_caption caption)
{
    FILE *stream = sketch->stream;
    g_autofree char *plain = plain_text(sketch->names, text, WRAPPERS_DROPPED);
    dot_write_text(stream, plain, LONGEST_LABEL);
    fputs("<br align=\"left\"/>", stream);
    if (!caption.file)
        return;
    g_autofree char *file = g_path_get_basename(caption.file);
    fputs("<font color=\"gray\">", stream);
    dot_write_text(stream, file, LONGEST_LABEL);
    fprintf(stream, ":%u</font><br align=\"left\"/>", caption.line);
}

/* Nodes are numbered as they are met. True if this one is new. */
static bool find_node(struct sketch *sketch, uint64_t key, uint32_t *node)
{
    *node = map_get(&sketch->nodes, key);
    if (*node != NO_ID)
        return false;
    *node = sketch->nodes.count;
    map_set(&sketch->nodes, key, *node);
    return true;
}

static uint32_t draw_place(struct sketch *sketch, const struct hop *hop, uint32_t place)
{
    uint32_t node;
    if (find_node(sketch, map_pair(NO_ID, place), &node))
        fprintf(sketch->stream, "subgraph cluster_%u { n%u [id=n%u, class=place] }\n", hop->net, node, node);
    return node;
}

static uint32_t draw_bar(struct sketch *sketch, const struct hop *hop)
{
    const struct net_instance *instance = &sketch->net->all.instances.items[hop->instance];
    const struct template_transition *transition = hop->transition;
    uint32_t node;
    if (!find_node(sketch,
                   map_pair(hop->instance, (uint32_t)(transition - instance->template->transitions.items)),
                   &node))
        return node;
    struct net_caption caption = exception_net_describe_instance(sketch->net, instance);
    g_autofree char *text =
        transition->rule ? g_strdup(transition->rule) : g_strjoin(" ", transition->name, caption.text, NULL);
    fprintf(sketch->stream,
            "subgraph cluster_%u { n%u [id=n%u, class=\"bar%s\", shape=plain, label=<<table border=\"0\" "
            "cellspacing=\"0\" cellpadding=\"0\"><tr><td port=\"bar\" fixedsize=\"true\" width=\"32\" "
            "height=\"6\" "
            "bgcolor=\"black\"></td><td cellpadding=\"2\"> </td><td>",
            hop->net, node, node, transition->rule ? " abort" : "");
    /* A net's border is at its cluster's line. */
    write_caption(sketch, text, transition->role == SYNC_ACCEPT ? (struct net_caption){0} : caption);
    fputs("</td></tr></table>>] }\n", sketch->stream);
    return node;
}

static void draw_cluster(struct sketch *sketch, uint32_t id)
{
    struct net_caption caption = exception_net_describe(sketch->net, &sketch->net->all.nets.items[id]);
    fprintf(sketch->stream, "subgraph cluster_%u { label=<", id);
    write_caption(sketch, caption.text, caption);
    fputs("> }\n", sketch->stream);
}

/* The format takes the two nodes. */
#define DRAW_ARC(sketch, format, from, to)                                                                   \
    (map_add(&(sketch)->arcs, map_pair(from, to)) ? (void)fprintf((sketch)->stream, format, from, to)        \
                                                  : (void)0)

/* Adds the nodes that the token passes to the trail. `follows` if the hop before was drawn. */
static void draw_hop(struct sketch *sketch, const struct hop *hop, bool follows, id_vec *trail)
{
    const struct composition *all = &sketch->net->all;
    const struct template_transition *transition = hop->transition;
    uint32_t input = NO_ID;
    if (transition->input != TEMPLATE_NO_PLACE)
        input = draw_place(sketch, hop,
                           instance_place(all, &all->instances.items[hop->instance], transition->input));
    uint32_t bar = draw_bar(sketch, hop);
    if (input != NO_ID)
        DRAW_ARC(sketch, "n%u -> n%u:bar:n [weight=4]\n", input, bar);
    bool is_joined = input == NO_ID || (transition->role == SYNC_JOIN && transition->label != LABEL_ENTER);
    if (sketch->last_node != NO_ID && sketch->last_node != input) {
        if (follows && is_joined && input != NO_ID) {
            /* The unseen arc puts the waiting place, and so its whole net, below the net that is left. */
            DRAW_ARC(sketch, "n%u:bar:s -> n%u [style=invis, weight=4]\n", sketch->last_bar, input);
            DRAW_ARC(sketch,
                     "n%u:bar:s -> n%u:bar:ne [class=join, style=dashed, arrowhead=empty, weight=0]\n",
                     sketch->last_bar, bar);
        } else if (follows && is_joined) {
            DRAW_ARC(sketch, "n%u:bar:s -> n%u:bar:n [class=join, style=dashed, arrowhead=empty]\n",
                     sketch->last_bar, bar);
        } else if (input == NO_ID) {
            DRAW_ARC(sketch, "n%u -> n%u:bar:n [style=dotted, minlen=2]\n", sketch->last_node, bar);
        } else {
            DRAW_ARC(sketch, "n%u -> n%u [style=dotted, minlen=2, weight=4]\n", sketch->last_node, input);
            vec_push(trail, input);
        }
    }
    vec_push(trail, bar);
    sketch->last_bar = sketch->last_node = bar;
    if (hop->place == NO_ID)
        return;
    sketch->last_node = draw_place(sketch, hop, hop->place);
    DRAW_ARC(sketch, "n%u:bar:s -> n%u [weight=4]\n", bar, sketch->last_node);
    vec_push(trail, sketch->last_node);
}

static bool unwinds_net(const struct hop *hop)
{
    return hop->transition->role == SYNC_ACCEPT && hop->transition->label == LABEL_UNWIND;
}

/* The hops that a step describes, the first and the last, the short stretches between those, and both sides
 * of each exit by exception. */
static bool *choose_hops(const struct route *route)
{
    bool *is_drawn = g_new0(bool, route->hops.count);
    VEC_EACH (stop, &route->stops)
        is_drawn[*stop] = true;
    is_drawn[0] = is_drawn[route->hops.count - 1] = true;
    for (uint32_t before = 0, after = 1; after < route->hops.count; after++) {
        if (!is_drawn[after])
            continue;
        for (uint32_t hop = before + 1; hop < after; hop++)
            is_drawn[hop] = after - before - 1 <= LONGEST_STRETCH || unwinds_net(&route->hops.items[hop]) ||
                            unwinds_net(&route->hops.items[hop - 1]);
        before = after;
    }
    return is_drawn;
}

void route_draw(const struct route *route, struct exception_net *net, struct plain_names *names,
                struct picture *picture)
{
    picture_free(picture);
    if (route->hops.count == 0 || route->stops.count > MOST_DRAWN_STEPS)
        return;
    size_t size = 0;
    struct sketch sketch = {.net = net,
                            .names = names,
                            .stream = open_memstream(&picture->dot, &size),
                            .last_bar = NO_ID,
                            .last_node = NO_ID};
    if (!sketch.stream)
        g_error("out of memory");
    fputs("digraph net {\n"
          "graph [bgcolor=transparent, newrank=true, ranksep=0.2, nodesep=0.25, fontname=Helvetica, "
          "fontsize=11, "
          "labeljust=l, style=rounded]\n"
          "node [shape=circle, width=0.28, label=\"\", fontname=Helvetica, fontsize=10]\n"
          "edge [arrowsize=0.6]\n",
          sketch.stream);
    g_autofree bool *is_drawn = choose_hops(route);
    g_autofree uint32_t *positions = ids_new_unset(route->hops.count);
    id_vec clusters = {0};
    for (uint32_t i = 0; i < route->hops.count; i++) {
        if (!is_drawn[i])
            continue;
        if (ids_add(&clusters, route->hops.items[i].net))
            draw_cluster(&sketch, route->hops.items[i].net);
        draw_hop(&sketch, &route->hops.items[i], i > 0 && is_drawn[i - 1], &picture->trail);
        positions[i] = picture->trail.count - 1;
    }
    VEC_EACH (stop, &route->stops)
        vec_push(&picture->stops, positions[*stop]);
    fputs("}\n", sketch.stream);
    fclose(sketch.stream);
    vec_free(&clusters);
    map_free(&sketch.nodes);
    map_free(&sketch.arcs);
}
