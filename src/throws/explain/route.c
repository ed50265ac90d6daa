#include "throws/explain/route.h"

static uint32_t first_output(const struct composition *all, const struct hop *hop)
{
    return hop->transition->output_count
               ? instance_place(all, &all->instances.items[hop->instance], hop->transition->outputs[0])
               : NO_ID;
}

static bool can_arrive(const struct composition *all, const struct hop *hop, const struct state *to)
{
    const struct template_transition *transition = hop->transition;
    if (to->place >= FIRST_OUTCOME)
        return transition->effect == EFFECT_ABORT || transition->effect == EFFECT_HANDLE;
    if (state_is_exit(all, to))
        return transition->role == SYNC_ACCEPT && transition->label != LABEL_ENTER;
    for (uint8_t i = 0; i < transition->output_count; i++)
        if (instance_place(all, &all->instances.items[hop->instance], transition->outputs[i]) == to->place)
            return true;
    return false;
}

/* An edge names an instance but no transition. 0 for one that cannot have made it; higher is a closer fit. */
static int fit(const struct composition *all, const struct solution *solution, const struct edge *edge,
               const struct hop *hop)
{
    const struct template_transition *transition = hop->transition;
    const struct state *to = &solution->states.items[edge->to / 2];
    if (!can_arrive(all, hop, to))
        return 0;
    bool unwinds = transition->role == SYNC_JOIN && transition->label == LABEL_UNWIND;
    if (edge->kind == EDGE_BIRTH || edge->kind == EDGE_LOAD)
        return 1 + (unwinds || transition->effect == EFFECT_RAISE || transition->effect == EFFECT_LOAD);
    if (edge->kind == EDGE_UP)
        return 1 + unwinds;
    uint32_t input = transition->input == TEMPLATE_NO_PLACE
                         ? entry_vertex(all, hop->net)
                         : instance_place(all, &all->instances.items[hop->instance], transition->input);
    if (input != solution->states.items[edge->from / 2].place)
        return 0;
    return 1 + (unwinds == (edge->kind == EDGE_RETHROW));
}

void route_follow(struct route *route, const struct exception_net *net, const struct solution *solution,
                  const struct edge *edge)
{
    const struct composition *all = &net->all;
    const struct state *to = &solution->states.items[edge->to / 2];
    uint32_t id = solution->contexts.items[to->context].net;
    if (id == NO_ID || to->place == entry_vertex(all, id))
        return;
    /* The edge over a callee that rethrows names the `throw;`, and not the instance that waits. */
    const uint32_t instances[] = {edge->instance,
                                  route->hops.count ? vec_last(&route->hops).instance : NO_ID};
    const struct net *inside = &all->nets.items[id];
    struct hop best = {0};
    int best_fit = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(instances); i++) {
        if (instances[i] - inside->first_instance >= inside->instance_count)
            continue;
        VEC_EACH (transition, &all->instances.items[instances[i]].template->transitions) {
            struct hop hop = {id, instances[i], transition, to->place};
            if (fit(all, solution, edge, &hop) > best_fit) {
                best_fit = fit(all, solution, edge, &hop);
                best = hop;
            }
        }
    }
    if (!best.transition)
        return;
    if (best.place >= all->place_count)
        best.place = first_output(all, &best);
    vec_push(&route->hops, best);
}

/* The instance's transition that aborts by the rule, or with NULL, the one that calls. */
static void add_hop(struct route *route, const struct composition *all, struct hop hop, const char *rule)
{
    VEC_EACH (transition, &all->instances.items[hop.instance].template->transitions)
        if (rule ? transition->rule == rule
                 : transition->role == SYNC_JOIN && transition->label == LABEL_ENTER) {
            hop.transition = transition;
            hop.place = first_output(all, &hop);
            vec_push(&route->hops, hop);
            return;
        }
}

void route_descend(struct route *route, const struct exception_net *net, const struct solution *solution,
                   const struct outcome *outcome)
{
    const struct context *contexts = solution->contexts.items;
    id_vec entered = {0};
    for (uint32_t at = outcome->context; at != NO_ID; at = contexts[at].caller)
        if (contexts[at].call != NO_ID)
            vec_push(&entered, at);
    while (entered.count) {
        const struct context *callee = &contexts[vec_pop(&entered)];
        add_hop(route, &net->all, (struct hop){.net = contexts[callee->caller].net, .instance = callee->call},
                NULL);
    }
    vec_free(&entered);
    add_hop(route, &net->all,
            (struct hop){.net = contexts[outcome->context].net, .instance = outcome->instance},
            outcome->rule);
}

void route_stop(struct route *route, const step_vec *path)
{
    while (route->hops.count && route->stops.count < path->count)
        vec_push(&route->stops, route->hops.count - 1);
}

void route_stop_at(struct route *route, const step_vec *path, uint32_t instance)
{
    for (uint32_t hop = 0; hop < route->hops.count; hop++)
        while (route->hops.items[hop].instance == instance && route->stops.count < path->count)
            vec_push(&route->stops, hop);
}

void route_free(struct route *route)
{
    vec_free(&route->hops);
    vec_free(&route->stops);
}
