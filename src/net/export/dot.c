/* Nets for Graphviz: places are circles, transitions are bars, and each net is a frame.
 * Nodes are p<place>, t<instance>_<transition>, and f<number> if fused. A dashed box stands for what is not
 * shown: n<net> for a caller, and nc<instance> for the callees of one call, which keeps its arrows short. */
#include "net/export/dot_text.h"
#include "net/export/export.h"
#include "net/export/inscription.h"
#include "net/export/words.h"

#define ABORT_COLOUR "#c01c28"
#define JOIN_COLOUR "#1a5fb4"
#define FRAME_COLOUR "#f6f8fa"
#define FAINT_COLOUR "#5e5c64"

/* In characters. A template instance's name can run to thousands; the JSON has it whole. */
enum { LONGEST_CAPTION = 40, LONGEST_TITLE = 72, NODE_NAME_SIZE = 32 };
enum { MOST_PLACE_NAMES = 2 };

/* Where in its net's frame a node is. Access points are on the border. */
enum zone { ZONE_INSIDE, ZONE_TOP, ZONE_BOTTOM };

struct drawing {
    const struct net_view *view;
    FILE *stream;
    bool *has_stub;           /* for each net */
    bool *has_arc;            /* for each place */
    struct map callee_arrows; /* the `side_key`s that have their arrow to a box of callees */
    enum zone zone;           /* being written */
    uint64_t fused_count;
};

struct node_name {
    char text[NODE_NAME_SIZE];
};

/* Nothing for empty text, which Graphviz rejects. */
static void write_line(FILE *stream, const char *text, const char *colour, uint32_t longest)
{
    if (!text || !*text)
        return;
    fprintf(stream, "<font color=\"%s\">", colour);
    dot_write_text(stream, text, longest);
    fputs("</font><br align=\"left\"/>", stream);
}

static void write_source_line(FILE *stream, struct net_caption caption)
{
    if (!caption.file || !caption.line)
        return;
    g_autofree char *file = g_path_get_basename(caption.file);
    g_autofree char *place = g_strdup_printf("%s:%u", file, caption.line);
    write_line(stream, place, FAINT_COLOUR, LONGEST_TITLE);
}

static void write_title(const struct drawing *drawing, uint32_t id)
{
    const struct net *net = &drawing->view->all->nets.items[id];
    struct net_caption caption = drawing->view->describe_net(drawing->view->context, net);
    const char *name = caption.text && *caption.text ? caption.text : net_kind_words[net->kind];
    write_line(drawing->stream, name, "black", LONGEST_TITLE);
    write_source_line(drawing->stream, caption);
}

static bool is_drawn(const struct net_view *view, const struct net_side *side)
{
    return net_is_shown(view->shown, side->net) &&
           (!view->drawn || map_get(view->drawn, side_key(view->all, side)) != NO_ID);
}

/* One arrow, at the entry, stands for a whole join: the exits pair up by their labels, and an arrow for each
 * would bury the nets. A part of the net has the arrows that its token takes. */
static bool is_join_drawn(const struct net_view *view, const struct net_transition *join)
{
    if (view->drawn)
        return is_drawn(view, &join->sides[0]) && is_drawn(view, &join->sides[1]);
    return view->is_flat || join->sides[0].transition->label == LABEL_ENTER;
}

static struct node_name stub_node(struct drawing *drawing, uint32_t net)
{
    struct node_name node;
    g_snprintf(node.text, sizeof node.text, "n%u", net);
    drawing->has_stub[net] = true;
    return node;
}

static struct node_name callees_node(const struct drawing *drawing, const struct net_instance *call)
{
    struct node_name node;
    g_snprintf(node.text, sizeof node.text, "nc%td", call - drawing->view->all->instances.items);
    return node;
}

static struct node_name place_node(struct drawing *drawing, const struct net_side *side, uint8_t place)
{
    if (!net_is_shown(drawing->view->shown, side->net))
        return stub_node(drawing, side->net);
    struct node_name node;
    g_snprintf(node.text, sizeof node.text, "p%u", instance_place(drawing->view->all, side->instance, place));
    return node;
}

static struct node_name side_node(struct drawing *drawing, const struct net_side *side)
{
    if (!net_is_shown(drawing->view->shown, side->net))
        return stub_node(drawing, side->net);
    struct node_name node;
    g_snprintf(node.text, sizeof node.text, "t%td_%td", side->instance - drawing->view->all->instances.items,
               side->transition - side->instance->template->transitions.items);
    return node;
}

/* Tokens come in at the top. A lone instance's places are numbered as its template's are. */
static enum zone place_zone(const struct net_view *view, uint32_t place)
{
    const struct template *template = view->all->instances.items[0].template;
    if (!view->is_template || !template->places.items[place].is_access)
        return ZONE_INSIDE;
    VEC_EACH (transition, &template->transitions)
        if (transition->input == place)
            return ZONE_TOP;
    return ZONE_BOTTOM;
}

static enum zone bar_zone(const struct net_transition *transition)
{
    const struct template_transition *own = transition->sides[0].transition;
    if (own->role != SYNC_ACCEPT)
        return ZONE_INSIDE;
    return own->label == LABEL_ENTER ? ZONE_TOP : ZONE_BOTTOM;
}

/* A place that many instances share has many names; the first few say what it is for. */
static void write_place(const struct drawing *drawing, uint32_t id, const struct place_inscription *place)
{
    g_auto(GStrv) names = g_strsplit(place->name, "/", 0);
    fprintf(drawing->stream, "    p%u [%slabel=<%s", id,
            drawing->zone == ZONE_INSIDE ? "" : "color=\"" JOIN_COLOUR "\", penwidth=2, ",
            place->is_marked ? "<font point-size=\"18\">&#9679;</font><br/>" : "");
    for (uint32_t i = 0; names[i] && i < MOST_PLACE_NAMES; i++)
        fprintf(drawing->stream, "%s%s", i ? "<br/>" : "", names[i]);
    fputs(">];\n", drawing->stream);
}

static void write_inscription(const struct drawing *drawing, const struct net_transition *transition,
                              const struct transition_inscription *inscription)
{
    FILE *stream = drawing->stream;
    const struct net_side *side = &transition->sides[0];
    struct net_caption caption = drawing->view->describe_instance(drawing->view->context, side->instance);
    g_autofree char *heading = g_strjoin(" ", side->transition->name, caption.text, NULL);
    write_line(stream, heading, "black", LONGEST_CAPTION);
    if (drawing->view->is_template && side->transition->role != SYNC_NONE) {
        g_autofree char *access = g_strjoin(" ", net_role_words[side->transition->role],
                                            net_label_words[side->transition->label], NULL);
        write_line(stream, access, JOIN_COLOUR, LONGEST_CAPTION);
    }
    g_autofree char *guard = *inscription->guard ? g_strdup_printf("[%s]", inscription->guard) : NULL;
    write_line(stream, guard, JOIN_COLOUR, INSCRIPTION_SIZE);
    write_line(stream, inscription->effect, JOIN_COLOUR, INSCRIPTION_SIZE);
    write_line(stream, inscription->rule, ABORT_COLOUR, LONGEST_CAPTION);
    write_source_line(stream, caption);
}

/* The inscription is part of the node, so that the layout leaves room for it; arcs end at the bar. */
static void write_bar(const struct drawing *drawing, const struct net_transition *transition,
                      struct node_name node)
{
    struct transition_inscription inscription = transition_inscribe(drawing->view->all, transition);
    bool is_access = transition->sides[0].transition->role != SYNC_NONE;
    const char *colour = is_access ? JOIN_COLOUR : "black";
    enum zone zone = bar_zone(transition);
    /* Graphviz stretches a cell that is aligned at the top, so there the bar has a row of its own. */
    fprintf(
        drawing->stream,
        "    %s [shape=plain, style=solid, label=<<table border=\"0\" cellspacing=\"0\" "
        "cellpadding=\"0\"><tr>"
        "<td width=\"8\"></td><td port=\"bar\" valign=\"%s\" fixedsize=\"true\" width=\"36\" height=\"6\" "
        "bgcolor=\"%s\"></td>%s<td cellpadding=\"3\">",
        node.text, zone == ZONE_BOTTOM ? "bottom" : "middle", inscription.rule ? ABORT_COLOUR : colour,
        zone == ZONE_TOP ? "</tr><tr><td></td><td></td>" : "");
    write_inscription(drawing, transition, &inscription);
    fputs("</td></tr></table>>];\n", drawing->stream);
}

static void write_arcs(struct drawing *drawing, const struct net_side *side, struct node_name bar)
{
    const struct template_transition *transition = side->transition;
    if (transition->input != TEMPLATE_NO_PLACE)
        fprintf(drawing->stream, "    %s -> %s:bar:n;\n", place_node(drawing, side, transition->input).text,
                bar.text);
    for (uint8_t arc = 0; arc < transition->output_count; arc++)
        fprintf(drawing->stream, "    %s:bar:s -> %s;\n", bar.text,
                place_node(drawing, side, transition->outputs[arc]).text);
}

static bool has_own_bar(const struct net_view *view, const struct net_side *side)
{
    return is_drawn(view, side) && (!view->is_flat || side->transition->role == SYNC_NONE);
}

static void write_own_bar(void *context, const struct net_transition *transition)
{
    struct drawing *drawing = context;
    if (has_own_bar(drawing->view, &transition->sides[0]) && bar_zone(transition) == drawing->zone)
        write_bar(drawing, transition, side_node(drawing, &transition->sides[0]));
}

static void write_own_arcs(void *context, const struct net_transition *transition)
{
    struct drawing *drawing = context;
    const struct net_side *side = &transition->sides[0];
    if (has_own_bar(drawing->view, side))
        write_arcs(drawing, side, side_node(drawing, side));
}

static void note_arcs(void *context, const struct net_transition *transition)
{
    struct drawing *drawing = context;
    const struct net_side *side = &transition->sides[0];
    const struct composition *all = drawing->view->all;
    if (!is_drawn(drawing->view, side))
        return;
    if (side->transition->input != TEMPLATE_NO_PLACE)
        drawing->has_arc[instance_place(all, side->instance, side->transition->input)] = true;
    for (uint8_t arc = 0; arc < side->transition->output_count; arc++)
        drawing->has_arc[instance_place(all, side->instance, side->transition->outputs[arc])] = true;
}

static void write_box(const struct drawing *drawing, struct node_name node, uint32_t net, uint32_t others)
{
    fprintf(drawing->stream, "    %s [shape=box, style=\"dashed,rounded\", margin=0.08, label=<", node.text);
    write_title(drawing, net);
    if (others)
        fprintf(drawing->stream, "and %u more", others);
    fputs(">];\n", drawing->stream);
}

static void write_callee_boxes(const struct drawing *drawing, const struct net *net)
{
    const struct composition *all = drawing->view->all;
    for (uint32_t i = 0; i < net->instance_count; i++) {
        const struct net_instance *call = &all->instances.items[net->first_instance + i];
        if (call->join == NO_ID)
            continue;
        const struct net_join *join = &all->joins.items[call->join];
        uint32_t hidden = 0;
        uint32_t first = NO_ID;
        for (uint32_t at = join->first_target; at < join->first_target + join->target_count; at++)
            if (!net_is_shown(drawing->view->shown, all->join_targets.items[at]) && hidden++ == 0)
                first = all->join_targets.items[at];
        if (hidden)
            write_box(drawing, callees_node(drawing, call), first, hidden - 1);
    }
}

static void write_zone(struct drawing *drawing, uint32_t id, enum zone zone,
                       const struct place_inscription *places)
{
    const struct net_view *view = drawing->view;
    const struct net *net = &view->all->nets.items[id];
    drawing->zone = zone;
    for (uint32_t i = 0; i < net->place_count; i++)
        if (place_zone(view, i) == zone && (!view->drawn || drawing->has_arc[net->first_place + i]))
            write_place(drawing, net->first_place + i, &places[i]);
    net_each_transition(view->all, id, write_own_bar, drawing);
}

/* Graphviz cannot put a node on a border. So the frame has no margin, and its first and last ranks hold the
 * access points alone; an unseen cluster around it carries the title, and one within it keeps the rest clear.
 */
static void write_frame(struct drawing *drawing, uint32_t id)
{
    const struct net_view *view = drawing->view;
    const struct net *net = &view->all->nets.items[id];
    FILE *stream = drawing->stream;
    struct place_inscription *places = place_inscriptions_new(view->all, net);
    net_each_transition(view->all, id, note_arcs, drawing);
    fprintf(stream, "  subgraph cluster_title_%u { peripheries=0; margin=6; label=<", id);
    write_title(drawing, id);
    fprintf(stream,
            ">;\n  subgraph cluster_%u { peripheries=1; margin=0; label=\"\"; bgcolor=\"" FRAME_COLOUR "\";\n"
            "  { rank=source;\n",
            id);
    write_zone(drawing, id, ZONE_TOP, places);
    fputs("  }\n  { rank=sink;\n", stream);
    write_zone(drawing, id, ZONE_BOTTOM, places);
    fprintf(stream, "  }\n  subgraph cluster_inside_%u { peripheries=0; margin=10; bgcolor=\"\";\n", id);
    write_zone(drawing, id, ZONE_INSIDE, places);
    if (!view->is_flat && !view->drawn)
        write_callee_boxes(drawing, net);
    fputs("  }\n", stream);
    net_each_transition(view->all, id, write_own_arcs, drawing);
    fputs("  }}\n", stream);
    place_inscriptions_free(places, net);
}

/* The arrow follows the running token: into the joined net on entry, and out of it otherwise. A handler's way
 * back does not order the frames, as it would make a cycle. */
static void write_join_edge(struct drawing *drawing, const struct net_transition *transition)
{
    const struct net_view *view = drawing->view;
    const struct net_side *sides = transition->sides;
    bool is_entry = sides[0].transition->label == LABEL_ENTER;
    bool is_shown[] = {net_is_shown(view->shown, sides[0].net), net_is_shown(view->shown, sides[1].net)};
    if (!is_shown[1] && !map_add(&drawing->callee_arrows, side_key(view->all, &sides[0])))
        return;
    struct node_name ends[] = {side_node(drawing, &sides[0]), is_shown[1]
                                                                  ? side_node(drawing, &sides[1])
                                                                  : callees_node(drawing, sides[0].instance)};
    bool is_ordering = is_entry || !side_join(view->all, &sides[0])->is_symmetric;
    fprintf(drawing->stream, "  %s%s -> %s%s [style=dashed, color=\"" JOIN_COLOUR "\", arrowhead=empty%s];\n",
            ends[!is_entry].text, is_shown[!is_entry] ? ":bar:s" : "", ends[is_entry].text,
            is_shown[is_entry] ? ":bar:n" : "", is_ordering ? "" : ", constraint=false");
}

static void write_join(void *context, const struct net_transition *transition)
{
    struct drawing *drawing = context;
    if (transition->side_count == 1 || !is_join_drawn(drawing->view, transition))
        return;
    if (!drawing->view->is_flat) {
        write_join_edge(drawing, transition);
        return;
    }
    struct node_name node;
    g_snprintf(node.text, sizeof node.text, "f%" G_GUINT64_FORMAT, drawing->fused_count++);
    write_bar(drawing, transition, node);
    write_arcs(drawing, &transition->sides[0], node);
    write_arcs(drawing, &transition->sides[1], node);
}

void net_write_dot(const struct net_view *view, FILE *stream)
{
    g_autofree bool *has_stub = g_new0(bool, view->all->nets.count);
    g_autofree bool *has_arc = g_new0(bool, view->all->place_count);
    struct drawing drawing = {.view = view, .stream = stream, .has_stub = has_stub, .has_arc = has_arc};
    fputs("digraph net {\n"
          "  graph [ranksep=0.22, nodesep=0.2, fontname=Helvetica, fontsize=12, labeljust=r, color=gray];\n"
          "  node [shape=circle, style=filled, fillcolor=white, width=0.4, margin=0, fontname=Helvetica, "
          "fontsize=9];\n"
          "  edge [arrowsize=0.6];\n",
          stream);
    for (uint32_t id = 0; id < view->all->nets.count; id++)
        if (net_is_shown(view->shown, id))
            write_frame(&drawing, id);
    flat_each_transition(view->all, view->shown, write_join, &drawing);
    for (uint32_t id = 0; id < view->all->nets.count; id++)
        if (has_stub[id])
            write_box(&drawing, stub_node(&drawing, id), id, 0);
    fputs("}\n", stream);
    map_free(&drawing.callee_arrows);
}

/* An arrow between two frames spans many ranks, each of which costs the layout as much as a node. */
enum { CROSSING_SIZE = 8 };

struct census {
    const struct net_view *view;
    uint64_t count;
};

static void count_bar(void *context, const struct net_transition *transition)
{
    struct census *census = context;
    census->count += has_own_bar(census->view, &transition->sides[0]);
}

static void count_join(void *context, const struct net_transition *transition)
{
    struct census *census = context;
    const struct net_view *view = census->view;
    if (transition->side_count == 1 || !is_join_drawn(view, transition))
        return;
    if (view->is_flat || (is_drawn(view, &transition->sides[0]) && is_drawn(view, &transition->sides[1])))
        census->count += CROSSING_SIZE;
    else
        census->count += is_drawn(view, &transition->sides[0]);
}

uint64_t net_picture_size(const struct net_view *view)
{
    struct census census = {view, 0};
    for (uint32_t id = 0; id < view->all->nets.count; id++)
        net_each_transition(view->all, id, count_bar, &census);
    flat_each_transition(view->all, view->shown, count_join, &census);
    return census.count;
}
