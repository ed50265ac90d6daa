#include "net/reduce/steps.h"

#include "base/adjacency.h"
#include "base/map.h"

/* Each round can open a few more merges; a fixed number keeps the time linear. */
enum { ROUNDS = 2 };

uint32_t step_graph_place(struct step_graph *graph, uint32_t place)
{
    uint32_t root = place;
    while (graph->merged_into[root] != NO_ID)
        root = graph->merged_into[root];
    while (place != root) {
        uint32_t next = graph->merged_into[place];
        graph->merged_into[place] = root;
        place = next;
    }
    return root;
}

static void merge(struct step_graph *graph, uint32_t place, uint32_t into)
{
    graph->merged_into[place] = into;
    graph->uses[into] |= graph->uses[place];
}

static void drop_repeats(struct step_graph *graph)
{
    struct map seen = {0};
    uint32_t count = 0;
    VEC_EACH (step, &graph->steps) {
        step->from = step_graph_place(graph, step->from);
        step->to = step_graph_place(graph, step->to);
        if (step->from != step->to && map_add(&seen, map_pair(step->from, step->to)))
            graph->steps.items[count++] = *step;
    }
    graph->steps.count = count;
    map_free(&seen);
}

/* A step at a pinned place is left out, and counts as a producer and a consumer. */
static struct adjacency index_steps(struct step_graph *graph, bool is_forward)
{
    struct adjacency next = {0};
    VEC_EACH (step, &graph->steps) {
        if ((graph->uses[step->from] | graph->uses[step->to]) & PLACE_PINNED) {
            graph->uses[step->from] |= PLACE_CONSUMED;
            graph->uses[step->to] |= PLACE_PRODUCED;
        } else {
            adjacency_add(&next, is_forward ? step->from : step->to, is_forward ? step->to : step->from);
        }
    }
    adjacency_index(&next, graph->place_count);
    return next;
}

static id_vec postorder(const struct adjacency *next, uint32_t place_count)
{
    g_autofree bool *is_seen = g_new0(bool, place_count + 1);
    id_vec order = {0};
    for (uint32_t place = 0; place < place_count; place++)
        if (next->starts[place] != next->starts[place + 1])
            adjacency_postorder(next, place, is_seen, &order);
    return order;
}

/* Kosaraju's strongly connected components. */
static void merge_loops(struct step_graph *graph)
{
    struct adjacency next = index_steps(graph, true), previous = index_steps(graph, false);
    id_vec order = postorder(&next, graph->place_count), loop = {0};
    g_autofree bool *is_seen = g_new0(bool, graph->place_count + 1);
    while (order.count) {
        uint32_t root = vec_pop(&order);
        adjacency_postorder(&previous, root, is_seen, &loop);
        VEC_EACH (place, &loop)
            if (*place != root)
                merge(graph, *place, root);
        loop.count = 0;
    }
    vec_free(&order);
    vec_free(&loop);
    adjacency_free(&next);
    adjacency_free(&previous);
    drop_repeats(graph);
}

/* Needs a graph without loops. */
static void drop_dead_ends(struct step_graph *graph)
{
    struct adjacency next = index_steps(graph, true);
    id_vec order = postorder(&next, graph->place_count);
    g_autofree bool *leads_on = g_new0(bool, graph->place_count + 1);
    for (uint32_t place = 0; place < graph->place_count; place++)
        leads_on[place] = graph->uses[place] & (PLACE_CONSUMED | PLACE_PINNED);
    VEC_EACH (place, &order) {
        ADJACENCY_EACH (target, &next, *place)
            leads_on[*place] |= leads_on[*target];
    }
    uint32_t count = 0;
    VEC_EACH (step, &graph->steps)
        if (leads_on[step->to])
            graph->steps.items[count++] = *step;
    graph->steps.count = count;
    vec_free(&order);
    adjacency_free(&next);
}

/* Forward, merges a place into the only one that its token can go to; backward, into the only one that it
 * can come from. Neighbours are settled first, so a diamond closes in one pass. Makes no loop. */
static void merge_chains(struct step_graph *graph, bool is_forward)
{
    struct adjacency next = index_steps(graph, is_forward);
    id_vec order = postorder(&next, graph->place_count);
    VEC_EACH (place, &order) {
        uint32_t only = NO_ID;
        bool has_choice = graph->uses[*place] & (is_forward ? PLACE_CONSUMED : PLACE_PRODUCED);
        ADJACENCY_EACH (target, &next, *place) {
            uint32_t neighbour = step_graph_place(graph, *target);
            has_choice |= only != NO_ID && only != neighbour;
            only = neighbour;
        }
        if (!has_choice && only != NO_ID)
            merge(graph, *place, only);
    }
    vec_free(&order);
    adjacency_free(&next);
    drop_repeats(graph);
}

void step_graph_contract(struct step_graph *graph)
{
    merge_loops(graph);
    drop_dead_ends(graph);
    for (int round = 0; round < ROUNDS; round++) {
        merge_chains(graph, true);
        merge_chains(graph, false);
    }
}
