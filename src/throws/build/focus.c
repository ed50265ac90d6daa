/* Finds the calls that an aborting exception comes through. Values are followed further there. */
#include "throws/build/build.h"
#include "throws/solve/solve.h"

/* A boundary's callers decide what it is given. */
enum { CALLER_LEVELS = 4 };

static bool is_finding(const struct exception_net *net, const struct solution *solution,
                       const struct outcome *outcome)
{
    if (outcome->node == NO_ID || outcome->kind == OUTCOME_ESCAPE ||
        (outcome->kind == OUTCOME_HANDLED && instance_event(net, outcome->instance)->callee == NO_ID))
        return false;
    struct colour colour = slot_colour(node_slot(solution, outcome->node));
    return colour.cause == CAUSE_ORDINARY && colour.type != ANY_TYPE;
}

static void focus_on_paths(struct program_builder *builder, const struct solution *solution, id_vec *nodes)
{
    g_autofree bool *is_seen = g_new0(bool, solution->last_edges.count + 1);
    while (nodes->count) {
        uint32_t node = vec_pop(nodes);
        if (is_seen[node])
            continue;
        is_seen[node] = true;
        for (uint32_t at = solution->last_edges.items[node]; at != NO_ID;
             at = solution->edges.items[at].next) {
            const struct edge *edge = &solution->edges.items[at];
            const struct event *event =
                edge->kind == EDGE_STEP ? NULL : instance_event(builder->out, edge->instance);
            if (event && event->function != NO_ID)
                values_focus(builder->values, event->function, event->callee, edge->kind == EDGE_BIRTH);
            if (edge->kind == EDGE_BIRTH && event->callee != NO_ID)
                values_focus_inside(builder->values, event->callee,
                                    slot_colour(node_slot(solution, node)).type);
            if (edge->kind != EDGE_BIRTH)
                vec_push(nodes, edge->from);
        }
    }
}

static bool leads_to_one_of(const struct exception_net *net, const struct net_instance *instance,
                            const struct map *functions, uint32_t level)
{
    const struct composition *all = &net->all;
    const struct net_join *join = instance->join == NO_ID ? NULL : &all->joins.items[instance->join];
    for (uint32_t i = 0; join && !join->is_symmetric && i < join->target_count; i++) {
        const struct net *target = &all->nets.items[all->join_targets.items[join->first_target + i]];
        if (map_get(functions, net->events.items[target->subject].function) == level)
            return true;
    }
    return false;
}

static void focus_on_callers(struct program_builder *builder, const struct solution *solution,
                             struct map *levels)
{
    const struct exception_net *net = builder->out;
    for (uint32_t level = 0, known = 0; level < CALLER_LEVELS && known < levels->count; level++) {
        known = levels->count;
        for (uint32_t id = 0; id < net->all.instances.count; id++) {
            const struct event *event = instance_event(net, id);
            if (!solution->has_fired[id] || event->function == NO_ID ||
                !leads_to_one_of(net, &net->all.instances.items[id], levels, level))
                continue;
            values_focus(builder->values, event->function, event->callee, false);
            if (map_get(levels, event->function) == NO_ID)
                map_set(levels, event->function, level + 1);
        }
    }
}

void focus_on_aborts(struct program_builder *builder, uint32_t loader)
{
    struct solution solution;
    id_vec nodes = {0};
    struct map boundaries = {0};
    solve(&solution, builder->out, loader);
    VEC_EACH (outcome, &solution.outcomes) {
        if (!is_finding(builder->out, &solution, outcome))
            continue;
        vec_push(&nodes, outcome->node);
        definition_id boundary = instance_event(builder->out, outcome->instance)->function;
        if (boundary != NO_ID && boundary != builder->program->main)
            map_set(&boundaries, boundary, 0);
    }
    focus_on_paths(builder, &solution, &nodes);
    focus_on_callers(builder, &solution, &boundaries);
    vec_free(&nodes);
    map_free(&boundaries);
    solution_free(&solution);
}
