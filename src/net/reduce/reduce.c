#include "net/reduce/reduce.h"

#include "net/reduce/live.h"
#include "net/reduce/steps.h"

/* An instance that can fire is either kept whole, or dissolved into plain steps. A net is quiet if a call of
 * it can do nothing but return. */
struct reduction {
    const struct composition *all;
    const struct template *action;
    struct live_parts live;
    bool *is_loud; /* for each net, then each join */
    bool *is_kept; /* for each instance */
    struct step_graph graph;
    struct composition out;
    uint32_t *new_nets, *new_joins, *new_places;
};

static uint32_t instance_id(const struct reduction *reduction, const struct net_side *side)
{
    return (uint32_t)(side->instance - reduction->all->instances.items);
}

static bool enters(const struct template_transition *transition)
{
    return transition->role == SYNC_JOIN && transition->label == LABEL_ENTER;
}

static bool is_plain(const struct template_transition *transition)
{
    return transition->guard == GUARD_NONE && transition->effect == EFFECT_NONE &&
           transition->output_count <= 1;
}

/* Whether every token on the place waits for this instance's callee. */
static bool only_waits(const struct template *template, uint8_t place)
{
    VEC_EACH (transition, &template->transitions)
        for (uint8_t i = 0; i < transition->output_count; i++)
            if (transition->outputs[i] == place && !enters(transition))
                return false;
    return !template->places.items[place].is_access && !template->places.items[place].is_marked;
}

/* Whether it only moves the token, provided that its callees are quiet. */
static bool is_silent(const struct composition *all, const struct net_side *side)
{
    const struct template_transition *transition = side->transition;
    if (!is_plain(transition) || transition->role == SYNC_NONE)
        return is_plain(transition);
    if (transition->label != LABEL_ENTER && (transition->label != LABEL_LEAVE || side->instance->port))
        return false;
    if (transition->role == SYNC_ACCEPT)
        return true;
    if (side_join(all, side)->is_symmetric || (enters(transition) && !transition->output_count))
        return false;
    return only_waits(side->instance->template,
                      enters(transition) ? transition->outputs[0] : transition->input);
}

static void find_loud(struct reduction *reduction)
{
    const struct composition *all = reduction->all;
    struct adjacency callers = {0};
    id_vec pending = {0};
    VEC_EACH (side, &reduction->live.firing) {
        if (side->transition->role == SYNC_JOIN)
            adjacency_add(&callers, side->instance->join, side->net);
        if (!is_silent(all, side))
            vec_push(&pending, side->net);
    }
    adjacency_index(&callers, all->joins.count);
    while (pending.count) {
        uint32_t net = vec_pop(&pending);
        if (reduction->is_loud[net])
            continue;
        reduction->is_loud[net] = true;
        ADJACENCY_EACH (join, &reduction->live.joins_to, net) {
            if (reduction->is_loud[all->nets.count + *join])
                continue;
            reduction->is_loud[all->nets.count + *join] = true;
            ADJACENCY_EACH (caller, &callers, *join)
                vec_push(&pending, *caller);
        }
    }
    vec_free(&pending);
    adjacency_free(&callers);
}

static bool is_action_plain(const struct template *action)
{
    const struct template_transition *step = action->transitions.items;
    return action->places.count == 2 && action->transitions.count == 1 && is_plain(step) &&
           step->role == SYNC_NONE && step->input == 0 && step->output_count == 1 && step->outputs[0] == 1;
}

static void choose_instances(struct reduction *reduction)
{
    const struct composition *all = reduction->all;
    /* An edited `action` that does more than step cannot stand for anything else. */
    bool can_dissolve = is_action_plain(reduction->action);
    VEC_EACH (side, &reduction->live.firing) {
        enum net_role role = side->transition->role;
        if (!can_dissolve || role == SYNC_ACCEPT || !is_silent(all, side) ||
            side->instance->template->places.items[side->transition->input].is_marked ||
            (role == SYNC_JOIN && reduction->is_loud[all->nets.count + side->instance->join]))
            reduction->is_kept[instance_id(reduction, side)] = true;
    }
}

static void note_uses(struct reduction *reduction, const struct net_side *side)
{
    const struct template_transition *transition = side->transition;
    uint8_t *uses = reduction->graph.uses;
    if (transition->input != TEMPLATE_NO_PLACE) {
        bool is_pinned = (transition->role == SYNC_JOIN && !enters(transition)) ||
                         side->instance->template->places.items[transition->input].is_marked;
        uses[instance_place(reduction->all, side->instance, transition->input)] |=
            is_pinned ? PLACE_PINNED : PLACE_CONSUMED;
    }
    for (uint8_t i = 0; i < transition->output_count; i++)
        uses[instance_place(reduction->all, side->instance, transition->outputs[i])] |=
            enters(transition) ? PLACE_PINNED : PLACE_PRODUCED;
}

static void collect_steps(struct reduction *reduction)
{
    VEC_EACH (side, &reduction->live.firing) {
        const struct template_transition *transition = side->transition;
        if (reduction->is_kept[instance_id(reduction, side)])
            note_uses(reduction, side);
        else if (transition->output_count)
            vec_push(
                &reduction->graph.steps,
                (struct plain_step){instance_place(reduction->all, side->instance, transition->input),
                                    instance_place(reduction->all, side->instance, transition->outputs[0]),
                                    instance_id(reduction, side)});
    }
}

/* The loud targets, and one quiet one for all the others: one that returns, if any does. */
static void choose_targets(const struct reduction *reduction, uint32_t id, id_vec *targets)
{
    const struct net_join *join = &reduction->all->joins.items[id];
    uint32_t quiet = NO_ID;
    for (uint32_t i = 0; i < join->target_count; i++) {
        uint32_t net = reduction->all->join_targets.items[join->first_target + i];
        if (reduction->is_loud[net])
            vec_push(targets, net);
        else if (quiet == NO_ID || !live_parts_returns(&reduction->live, quiet))
            quiet = net;
    }
    if (quiet != NO_ID)
        vec_push(targets, quiet);
}

/* Declares the nets and joins that the loaders reach through kept instances. */
static void choose_nets(struct reduction *reduction)
{
    const struct composition *all = reduction->all;
    struct composition *out = &reduction->out;
    g_autofree bool *is_needed = g_new0(bool, all->nets.count + 1);
    id_vec pending = {0};
    for (uint32_t net = 0; net < all->nets.count; net++)
        if (all->nets.items[net].kind == NET_LOADER)
            vec_push(&pending, net);
    while (pending.count) {
        uint32_t id = vec_pop(&pending);
        const struct net *net = &all->nets.items[id];
        for (uint32_t i = 0; !is_needed[id] && i < net->instance_count; i++) {
            uint32_t join = all->instances.items[net->first_instance + i].join, first = pending.count;
            if (!reduction->is_kept[net->first_instance + i] || join == NO_ID ||
                reduction->new_joins[join] != NO_ID)
                continue;
            choose_targets(reduction, join, &pending);
            reduction->new_joins[join] = composition_join(out, pending.items + first, pending.count - first,
                                                          all->joins.items[join].is_symmetric);
        }
        is_needed[id] = true;
    }
    vec_free(&pending);
    for (uint32_t id = 0; id < all->nets.count; id++) {
        const struct net *net = &all->nets.items[id];
        if (is_needed[id])
            reduction->new_nets[id] = composition_declare(out, net->kind, net->subject, net->parent);
    }
    VEC_EACH (net, &out->nets)
        net->parent = net->parent == NO_ID ? NO_ID : reduction->new_nets[net->parent];
    VEC_EACH (target, &out->join_targets)
        *target = reduction->new_nets[*target];
}

static void refer(struct reduction *reduction, uint32_t net, uint32_t *new_place)
{
    if (*new_place == NO_ID)
        *new_place = net_new_place(&reduction->out, net);
    vec_push(&reduction->out.place_refs, *new_place);
}

static void add_instance(struct reduction *reduction, uint32_t net, struct net_instance instance)
{
    instance.first_place = reduction->out.place_refs.count;
    vec_push(&reduction->out.instances, instance);
    reduction->out.nets.items[net].instance_count++;
}

/* The places that a kept instance has but no token reaches become one, `unreached`. */
static void copy_instance(struct reduction *reduction, uint32_t net, uint32_t id, uint32_t *unreached)
{
    const struct net_instance *instance = &reduction->all->instances.items[id];
    struct net_instance copy = *instance;
    copy.join = copy.join == NO_ID ? NO_ID : reduction->new_joins[copy.join];
    add_instance(reduction, net, copy);
    for (uint32_t own = 0; own < instance->template->places.count; own++) {
        uint32_t place = instance_place(reduction->all, instance, (uint8_t)own);
        bool is_own = reduction->live.is_reached[place] || instance->template->places.items[own].is_marked;
        refer(reduction, net,
              is_own ? &reduction->new_places[step_graph_place(&reduction->graph, place)] : unreached);
    }
}

static void copy_net(struct reduction *reduction, uint32_t old, const struct adjacency *steps_of)
{
    const struct net *source = &reduction->all->nets.items[old];
    uint32_t net = reduction->new_nets[old], unreached = NO_ID;
    net_begin(&reduction->out, net);
    for (uint32_t id = source->first_instance; id < source->first_instance + source->instance_count; id++) {
        if (reduction->is_kept[id])
            copy_instance(reduction, net, id, &unreached);
        ADJACENCY_EACH (at, steps_of, id) {
            const struct plain_step *step = &reduction->graph.steps.items[*at];
            add_instance(reduction, net,
                         (struct net_instance){.template = reduction->action,
                                               .subject = reduction->all->instances.items[id].subject,
                                               .join = NO_ID});
            refer(reduction, net, &reduction->new_places[step->from]);
            refer(reduction, net, &reduction->new_places[step->to]);
        }
    }
}

static void copy_nets(struct reduction *reduction)
{
    struct adjacency steps_of = {0};
    for (uint32_t i = 0; i < reduction->graph.steps.count; i++)
        adjacency_add(&steps_of, reduction->graph.steps.items[i].instance, i);
    adjacency_index(&steps_of, reduction->all->instances.count);
    for (uint32_t net = 0; net < reduction->all->nets.count; net++)
        if (reduction->new_nets[net] != NO_ID)
            copy_net(reduction, net, &steps_of);
    adjacency_free(&steps_of);
}

void composition_reduce(struct composition *all, const struct template *action)
{
    struct reduction reduction = {
        .all = all,
        .action = action,
        .is_loud = g_new0(bool, all->nets.count + all->joins.count + 1),
        .is_kept = g_new0(bool, all->instances.count + 1),
        .graph = {.place_count = all->place_count,
                  .uses = g_new0(uint8_t, all->place_count + 1),
                  .merged_into = ids_new_unset(all->place_count)},
        .new_nets = ids_new_unset(all->nets.count),
        .new_joins = ids_new_unset(all->joins.count),
        .new_places = ids_new_unset(all->place_count),
    };
    live_parts_find(&reduction.live, all);
    find_loud(&reduction);
    choose_instances(&reduction);
    collect_steps(&reduction);
    step_graph_contract(&reduction.graph);
    choose_nets(&reduction);
    copy_nets(&reduction);
    composition_free(all);
    *all = reduction.out;

    live_parts_free(&reduction.live);
    g_free(reduction.is_loud);
    g_free(reduction.is_kept);
    vec_free(&reduction.graph.steps);
    g_free(reduction.graph.uses);
    g_free(reduction.graph.merged_into);
    g_free(reduction.new_nets);
    g_free(reduction.new_joins);
    g_free(reduction.new_places);
}
