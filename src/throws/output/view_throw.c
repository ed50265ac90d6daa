/* The part of the net that one throw can reach: the solver's edges are followed from the throw, and each is
 * turned back into the transition that made it. */
#include "base/adjacency.h"
#include "base/diag.h"
#include "throws/output/views.h"
#include "throws/solve/solve.h"

struct slicer {
    struct net_selection *selection;
    const struct exception_net *net;
    const struct explained_line *line;
    bool is_ordinary_only; /* leaves out exhausted memory and broken preconditions */
    VEC(struct net_side) sides;
    struct multimap by_input, by_instance; /* positions in `sides` */
    struct solution solution;
    bool *is_reached, *is_kept; /* for each node */
};

static void index_side(void *context, const struct net_transition *transition)
{
    struct slicer *slicer = context;
    const struct composition *all = &slicer->net->all;
    const struct net_side *side = &transition->sides[0];
    uint8_t input = side->transition->input;
    multimap_add(&slicer->by_input,
                 input == TEMPLATE_NO_PLACE ? entry_vertex(all, side->net)
                                            : instance_place(all, side->instance, input),
                 slicer->sides.count);
    multimap_add(&slicer->by_instance, (uint32_t)(side->instance - all->instances.items),
                 slicer->sides.count);
    vec_push(&slicer->sides, *side);
}

static bool is_on_line(const struct slicer *slicer, uint32_t instance)
{
    const struct event *event = instance_event(slicer->net, instance);
    struct location place = event_location(slicer->net, event);
    /* What an outside caller is assumed to be handling has no throw. */
    return event->kind != EVENT_CODE && event->kind != EVENT_EXPORT && is_explained(slicer->line, &place);
}

static bool is_start(const struct slicer *slicer, const struct edge *edge)
{
    return (edge->kind == EDGE_BIRTH || edge->kind == EDGE_RETHROW || edge->kind == EDGE_LOAD) &&
           (!slicer->is_ordinary_only ||
            slot_colour(node_slot(&slicer->solution, edge->to)).cause == CAUSE_ORDINARY) &&
           is_on_line(slicer, edge->instance);
}

static void visit(bool *is_seen, id_vec *pending, uint32_t node)
{
    if (!is_seen[node])
        vec_push(pending, node);
    is_seen[node] = true;
}

static void reach_forwards(struct slicer *slicer)
{
    const struct solution *solution = &slicer->solution;
    struct adjacency onwards = {0};
    id_vec pending = {0};
    VEC_EACH (edge, &solution->edges) {
        if (edge->from != NO_ID)
            adjacency_add(&onwards, edge->from, edge->to);
        if (is_start(slicer, edge))
            visit(slicer->is_reached, &pending, edge->to);
    }
    adjacency_index(&onwards, solution->last_edges.count);
    while (pending.count) {
        uint32_t node = vec_pop(&pending);
        ADJACENCY_EACH (next, &onwards, node)
            visit(slicer->is_reached, &pending, *next);
    }
    adjacency_free(&onwards);
    vec_free(&pending);
}

/* A handled exception counts only on its way to being thrown again, and a doomed one on its way to an abort.
 */
static void keep_backwards(struct slicer *slicer)
{
    const struct solution *solution = &slicer->solution;
    id_vec pending = {0};
    for (uint32_t node = 0; node < solution->last_edges.count; node += 2)
        if (slicer->is_reached[node] && !(node_slot(solution, node) & SLOT_DOOMED))
            visit(slicer->is_kept, &pending, node);
    while (pending.count)
        for (uint32_t at = solution->last_edges.items[vec_pop(&pending)]; at != NO_ID;
             at = solution->edges.items[at].next) {
            uint32_t from = solution->edges.items[at].from;
            if (from != NO_ID && slicer->is_reached[from])
                visit(slicer->is_kept, &pending, from);
        }
    vec_free(&pending);
}

static void draw(const struct slicer *slicer, const struct net_side *side)
{
    map_set(&slicer->selection->drawn, side_key(&slicer->net->all, side), 0);
    slicer->selection->shown[side->net] = true;
}

static bool leads_to(const struct composition *all, const struct net_side *side, const struct state *to)
{
    const struct template_transition *transition = side->transition;
    if (state_is_exit(all, to))
        return transition->role == SYNC_ACCEPT && transition->label == state_exit_label(all, to);
    for (uint8_t i = 0; i < transition->output_count; i++)
        if (instance_place(all, side->instance, transition->outputs[i]) == to->place)
            return true;
    return false;
}

/* A handler's `pass` and `unwind` can have the same arcs, but only `pass` leaves the exception as it was. */
static bool fits(const struct edge *edge, const struct template_transition *transition)
{
    return transition->role != SYNC_JOIN || edge->to % 2 ||
           (transition->label == LABEL_UNWIND) == (edge->kind != EDGE_STEP);
}

static void draw_edge(const struct slicer *slicer, const struct edge *edge)
{
    const struct composition *all = &slicer->net->all;
    const struct state *states = slicer->solution.states.items;
    bool is_from_afar = edge->kind == EDGE_BIRTH || edge->kind == EDGE_UP || edge->kind == EDGE_LOAD;
    const struct multimap *index = is_from_afar ? &slicer->by_instance : &slicer->by_input;
    MULTIMAP_EACH (at, index, is_from_afar ? edge->instance : states[edge->from / 2].place) {
        const struct net_side *side = &slicer->sides.items[multimap_value(index, at)];
        if (leads_to(all, side, &states[edge->to / 2]) && fits(edge, side->transition))
            draw(slicer, side);
    }
}

static void draw_outcome(const struct slicer *slicer, const struct outcome *outcome)
{
    MULTIMAP_EACH (at, &slicer->by_instance, outcome->instance) {
        const struct net_side *side = &slicer->sides.items[multimap_value(&slicer->by_instance, at)];
        if (outcome->kind == OUTCOME_HANDLED ? side->transition->effect == EFFECT_HANDLE
                                             : outcome->rule && side->transition->rule == outcome->rule)
            draw(slicer, side);
    }
}

static void slice_program(struct slicer *slicer)
{
    const struct solution *solution = &slicer->solution;
    g_autofree bool *is_reached = slicer->is_reached = g_new0(bool, solution->last_edges.count);
    g_autofree bool *is_kept = slicer->is_kept = g_new0(bool, solution->last_edges.count);
    reach_forwards(slicer);
    keep_backwards(slicer);
    VEC_EACH (edge, &solution->edges)
        if (is_kept[edge->to] && ((edge->from != NO_ID && is_reached[edge->from]) || is_start(slicer, edge)))
            draw_edge(slicer, edge);
    VEC_EACH (outcome, &solution->outcomes)
        if (outcome->node == NO_ID ? is_on_line(slicer, outcome->instance) : is_reached[outcome->node])
            draw_outcome(slicer, outcome);
}

static void slice_programs(struct slicer *slicer, struct exception_net *net)
{
    for (uint32_t id = 0; id < net->all.nets.count; id++) {
        if (net->all.nets.items[id].kind != NET_LOADER)
            continue;
        solve(&slicer->solution, net, id);
        slice_program(slicer);
        solution_free(&slicer->solution);
    }
}

bool select_throw(struct net_selection *selection, struct exception_net *net,
                  const struct explained_line *line)
{
    struct slicer slicer = {.selection = selection, .net = net, .line = line, .is_ordinary_only = true};
    selection->shown = g_new0(bool, net->all.nets.count);
    for (uint32_t id = 0; id < net->all.nets.count; id++)
        net_each_transition(&net->all, id, index_side, &slicer);
    slice_programs(&slicer, net);
    /* Most lines can run out of memory as well, which is meant only if they throw nothing else. */
    slicer.is_ordinary_only = false;
    if (!selection->drawn.count)
        slice_programs(&slicer, net);
    vec_free(&slicer.sides);
    multimap_free(&slicer.by_input);
    multimap_free(&slicer.by_instance);
    return selection->drawn.count || diag_error("%s:%u: nothing that the program can reach throws on this "
                                                "line; `gimlet throws --map` lists the throws",
                                                line->file, line->line);
}
