/* Nets for Graphviz: places are circles, transitions are bars, and each net is a cluster.
 * Nodes are p<place>, t<instance>_<transition>, f<number> if fused, and n<net> for a net that is not shown.
 */
#include "net/export.h"
#include "net/inscription.h"
#include "net/words.h"

#include <string.h>

#define ABORT_COLOUR "#c01c28"
#define JOIN_COLOUR "#1a5fb4"
#define FAINT_COLOUR "#5e5c64"

/* In characters. A template instance's name can run to thousands; the JSON has it whole. */
enum { LONGEST_CAPTION = 48, LONGEST_TITLE = 120, NODE_NAME_SIZE = 32 };

struct drawing {
    const struct net_view *view;
    FILE *stream;
    bool *has_stub; /* for each net */
    uint64_t fused_count;
};

struct node_name {
    char text[NODE_NAME_SIZE];
};

/* Labels are HTML-like, where Graphviz still reads backslashes as escapes. */
static void write_text(FILE *stream, const char *bytes, uint32_t longest)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    const char *at = text;
    for (uint32_t length = 0; *at && length < longest; at = g_utf8_next_char(at), length++) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\\')
            fputs("\\\\", stream);
        else if (!g_unichar_isprint(character))
            fputs("&#xfffd;", stream);
        else if (character > 0x7f || strchr("<>&\"[]", *at))
            fprintf(stream, "&#%u;", character);
        else
            fputc(*at, stream);
    }
    fputs(*at ? "&#x2026;" : "", stream);
}

/* Nothing for empty text, which Graphviz rejects. */
static void write_line(FILE *stream, const char *text, const char *colour, uint32_t longest)
{
    if (!text || !*text)
        return;
    fprintf(stream, "<font color=\"%s\">", colour);
    write_text(stream, text, longest);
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

static struct node_name stub_node(struct drawing *drawing, uint32_t net)
{
    struct node_name node;
    g_snprintf(node.text, sizeof node.text, "n%u", net);
    drawing->has_stub[net] = true;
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

static void write_places(const struct drawing *drawing, const struct net *net)
{
    struct place_inscription *places = place_inscriptions_new(drawing->view->all, net);
    for (uint32_t i = 0; i < net->place_count; i++) {
        g_auto(GStrv) names = g_strsplit(places[i].name, "/", 0);
        g_autofree char *lines = g_strjoinv("<br/>", names);
        const char *token = places[i].is_marked ? "<font point-size=\"18\">&#9679;</font><br/>" : "";
        fprintf(drawing->stream, "    p%u [label=<%s%s>];\n", net->first_place + i, token, lines);
    }
    place_inscriptions_free(places, net);
}

static void write_inscription(const struct drawing *drawing, const struct net_transition *transition,
                              const struct transition_inscription *inscription)
{
    FILE *stream = drawing->stream;
    const struct net_side *side = &transition->sides[0];
    struct net_caption caption = drawing->view->describe_instance(drawing->view->context, side->instance);
    g_autofree char *heading = g_strjoin(" ", side->transition->name, caption.text, NULL);
    write_line(stream, heading, "black", LONGEST_CAPTION);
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
    fprintf(drawing->stream,
            "    %s [shape=plain, label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\"><tr>"
            "<td port=\"bar\" fixedsize=\"true\" width=\"36\" height=\"6\" bgcolor=\"%s\"></td><td "
            "cellpadding=\"3\">",
            node.text, inscription.rule ? ABORT_COLOUR : colour);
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

static void write_own_transition(void *context, const struct net_transition *transition)
{
    struct drawing *drawing = context;
    const struct net_side *side = &transition->sides[0];
    if (drawing->view->is_flat && side->transition->role != SYNC_NONE)
        return;
    write_bar(drawing, transition, side_node(drawing, side));
    write_arcs(drawing, side, side_node(drawing, side));
}

static void write_cluster(struct drawing *drawing, uint32_t id)
{
    fprintf(drawing->stream, "  subgraph cluster_%u {\n    label=<", id);
    write_title(drawing, id);
    fputs(">;\n", drawing->stream);
    write_places(drawing, &drawing->view->all->nets.items[id]);
    net_each_transition(drawing->view->all, id, write_own_transition, drawing);
    fputs("  }\n", drawing->stream);
}

/* The arrow follows the running token: into the joined net on entry, and out of it otherwise. */
static void write_join_edge(struct drawing *drawing, const struct net_transition *transition)
{
    bool is_entry = transition->sides[0].transition->label == LABEL_ENTER;
    const struct net_side *from = &transition->sides[is_entry ? 0 : 1];
    const struct net_side *to = &transition->sides[is_entry ? 1 : 0];
    const bool *shown = drawing->view->shown;
    fprintf(drawing->stream, "  %s%s -> %s%s [style=dashed, color=\"" JOIN_COLOUR "\", arrowhead=empty];\n",
            side_node(drawing, from).text, net_is_shown(shown, from->net) ? ":bar:s" : "",
            side_node(drawing, to).text, net_is_shown(shown, to->net) ? ":bar:n" : "");
}

static void write_join(void *context, const struct net_transition *transition)
{
    struct drawing *drawing = context;
    if (transition->side_count == 1)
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

static void write_stub(struct drawing *drawing, uint32_t id)
{
    fprintf(drawing->stream, "  %s [shape=box, style=\"dashed,rounded\", margin=0.08, label=<",
            stub_node(drawing, id).text);
    write_title(drawing, id);
    fputs(">];\n", drawing->stream);
}

void net_write_dot(const struct net_view *view, FILE *stream)
{
    g_autofree bool *has_stub = g_new0(bool, view->all->nets.count);
    struct drawing drawing = {.view = view, .stream = stream, .has_stub = has_stub};
    fputs("digraph net {\n"
          "  graph [newrank=true, ranksep=0.25, nodesep=0.25, fontname=Helvetica, fontsize=13, labeljust=l, "
          "style=rounded, color=gray];\n"
          "  node [shape=circle, width=0.4, margin=0, fontname=Helvetica, fontsize=9];\n"
          "  edge [arrowsize=0.6];\n",
          stream);
    for (uint32_t id = 0; id < view->all->nets.count; id++)
        if (net_is_shown(view->shown, id))
            write_cluster(&drawing, id);
    flat_each_transition(view->all, view->shown, write_join, &drawing);
    for (uint32_t id = 0; id < view->all->nets.count; id++)
        if (has_stub[id])
            write_stub(&drawing, id);
    fputs("}\n", stream);
}
