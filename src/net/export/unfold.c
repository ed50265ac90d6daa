#include "net/export/unfold.h"

#include "net/recursion.h"

enum { MOST_PLACES_WITH_SITES = 500000 };

/* A net or a join, entered at one level with one token. */
struct unfolded_call {
    uint32_t vertex, level, loader;
    bool is_symmetric;
};

/* A transition in the making, with the token that it passes on. */
struct unfolded_firing {
    struct unfolded_transition step;
    uint32_t context;
    uint32_t in_flight, handled;
    uint32_t watched; /* the site that it starts to watch, or NO_ID */
};

struct unfolder {
    struct unfolding *out;
    const struct composition *all;
    const struct net_colours *colours;
    struct recursion recursion;
    bool *uses_handled;
    uint32_t first_target, first_exit; /* vertices */
    VEC(struct unfolded_call) contexts;
    struct map exception_ids, token_ids, frame_ids, place_ids, level_ids, context_ids, group_ids, watch_ids;
    struct multimap waiters, exits; /* places, by the context that they wait for or leave */
    struct multimap watched_sites;  /* by loader and kind */
    VEC(struct unfolded_firing) watched_outcomes;
};

static uint32_t exception_id(struct unfolder *unfolder, struct exception exception, bool is_doomed)
{
    if (!exception.kind)
        return 0;
    uint32_t id =
        1 + map_intern(&unfolder->exception_ids, map_pair(2 * exception.kind + is_doomed, exception.site));
    if (id == unfolder->out->exceptions.count)
        vec_push(&unfolder->out->exceptions, (struct unfolded_exception){exception, is_doomed});
    return id;
}

static uint32_t token_id(struct unfolder *unfolder, uint32_t in_flight, uint32_t handled)
{
    return in_flight || handled ? 1 + map_intern(&unfolder->token_ids, map_pair(in_flight, handled)) : 0;
}

/* Places are explored in the order in which they are made. */
static uint32_t place_of(struct unfolder *unfolder, struct unfolded_place place)
{
    uint32_t frame = NO_ID;
    if (place.context != NO_ID) {
        if (place.vertex >= unfolder->first_target || !unfolder->uses_handled[place.vertex])
            place.handled = 0;
        uint32_t token = token_id(unfolder, place.in_flight, place.handled);
        frame = token ? 2 * map_intern(&unfolder->frame_ids, map_pair(place.context, token)) + 1
                      : 2 * place.context;
    }
    uint32_t id = FIRST_UNFOLDED_PLACE + map_intern(&unfolder->place_ids, map_pair(frame, place.vertex));
    if (id == unfolder->out->places.count)
        vec_push(&unfolder->out->places, place);
    return id;
}

static uint32_t place_reached(struct unfolder *unfolder, const struct unfolded_firing *firing,
                              uint32_t vertex)
{
    return place_of(unfolder,
                    (struct unfolded_place){firing->context, vertex, firing->in_flight, firing->handled});
}

static struct unfolded_firing firing_from(const struct unfolder *unfolder, uint32_t place, uint32_t arc)
{
    struct unfolded_place from = unfolder->out->places.items[place];
    return (struct unfolded_firing){{STEP_PLAIN, arc, 0, {place, NO_ID, NO_ID}, {NO_ID, NO_ID, NO_ID}},
                                    from.context,
                                    from.in_flight,
                                    from.handled,
                                    NO_ID};
}

static uint32_t watch_place(struct unfolder *unfolder, uint32_t site)
{
    return place_of(unfolder, (struct unfolded_place){.context = NO_ID, .vertex = site});
}

static void add_transition(struct unfolder *unfolder, struct unfolded_firing firing, uint32_t output,
                           uint32_t second)
{
    firing.step.outputs[0] = output;
    firing.step.outputs[1] = second;
    if (firing.watched != NO_ID) {
        firing.step.inputs[2] = PLACE_NOT_WATCHING;
        firing.step.outputs[2] = watch_place(unfolder, firing.watched);
        firing.step.site = firing.step.site == SITE_WATCHED ? firing.watched : firing.step.site;
    }
    if (firing.step.site == SITE_WATCHED)
        vec_push(&unfolder->watched_outcomes, firing);
    else
        vec_push(&unfolder->out->transitions, firing.step);
}

static void resume(struct unfolder *unfolder, uint32_t waiter, uint32_t exit);

static void call(struct unfolder *unfolder, struct unfolded_firing firing, uint32_t waiting, uint32_t callee,
                 bool is_symmetric)
{
    struct unfolded_call caller = unfolder->contexts.items[firing.context];
    enum level_change change = recursion_change(&unfolder->recursion, caller.vertex, callee);
    uint32_t level = change == LEVEL_RESET ? 0 : caller.level + (change == LEVEL_RAISED);
    if (level > unfolder->out->depth) {
        firing.step.kind = STEP_CUT;
        firing.step.site = 0;
        add_transition(unfolder, firing, PLACE_CUT, NO_ID);
        return;
    }
    uint32_t known = unfolder->out->places.count;
    uint32_t waiter = place_reached(unfolder, &firing, waiting);
    struct unfolded_place entry = {0, callee, is_symmetric ? firing.in_flight : 0,
                                   unfolder->uses_handled[callee] ? firing.handled : 0};
    uint32_t leveled = level ? 2 * map_intern(&unfolder->level_ids, map_pair(callee, level)) + 1 : 2 * callee;
    entry.context = map_intern(&unfolder->context_ids,
                               map_pair(leveled, token_id(unfolder, entry.in_flight, entry.handled)));
    if (entry.context == unfolder->contexts.count)
        vec_push(&unfolder->contexts, (struct unfolded_call){callee, level, caller.loader, is_symmetric});
    add_transition(unfolder, firing, waiter, place_of(unfolder, entry));
    if (waiter < known)
        return;
    multimap_add(&unfolder->waiters, entry.context, waiter);
    MULTIMAP_EACH (at, &unfolder->exits, entry.context)
        resume(unfolder, waiter, multimap_value(&unfolder->exits, at));
}

/* Threads share nothing here, so a run follows one of a transition's outputs. That keeps the net safe. */
static void put_outputs(struct unfolder *unfolder, struct unfolded_firing firing)
{
    const struct composition *all = unfolder->all;
    struct arc arc = unfolder->out->arcs.all.items[firing.step.arc];
    const struct net_instance *instance = &all->instances.items[arc.instance];
    if (arc_exits(arc))
        add_transition(unfolder, firing,
                       place_reached(unfolder, &firing, unfolder->first_exit + arc_way(all, arc)), NO_ID);
    else if (arc.transition->output_count == 0)
        add_transition(unfolder, firing, NO_ID, NO_ID);
    for (uint8_t i = 0; i < arc.transition->output_count; i++) {
        uint32_t output = instance_place(all, instance, arc.transition->outputs[i]);
        if (arc_calls(arc))
            call(unfolder, firing, output, callee_vertex(all, instance->join),
                 all->joins.items[instance->join].is_symmetric);
        else
            add_transition(unfolder, firing, place_reached(unfolder, &firing, output), NO_ID);
    }
}

/* Puts an exception in flight that has just got its site, and goes on with `next`. */
static void give_birth(struct unfolder *unfolder, struct unfolded_firing firing,
                       struct unfolded_exception born,
                       void (*next)(struct unfolder *, struct unfolded_firing))
{
    uint32_t site = born.exception.site;
    bool hides_site = unfolder->out->watches && site >= FIRST_SITE;
    born.exception.site = hides_site ? SITE_UNWATCHED : site;
    firing.in_flight = exception_id(unfolder, born.exception, born.is_doomed);
    next(unfolder, firing);
    if (!hides_site || firing.watched != NO_ID ||
        !unfolder->colours->kinds.items[born.exception.kind].is_reported)
        return;
    uint64_t group = map_pair(unfolder->contexts.items[firing.context].loader, born.exception.kind);
    if (map_add(&unfolder->watch_ids, map_pair(map_intern(&unfolder->group_ids, group), site)))
        multimap_add(&unfolder->watched_sites, group, site);
    born.exception.site = SITE_WATCHED;
    firing.in_flight = exception_id(unfolder, born.exception, born.is_doomed);
    firing.watched = site;
    next(unfolder, firing);
}

static bool guard_holds(const struct unfolder *unfolder, struct arc arc, const struct unfolded_firing *firing)
{
    struct unfolded_exception flying = unfolder->out->exceptions.items[firing->in_flight];
    enum net_guard guard = arc.transition->guard;
    if (flying.is_doomed && (guard == GUARD_CATCHABLE || arc.transition->effect == EFFECT_HANDLE))
        return false;
    if (guard == GUARD_HANDLING || guard == GUARD_IDLE)
        return (firing->handled != 0) == (guard == GUARD_HANDLING);
    if (guard == GUARD_INSIDE)
        return firing->in_flight && flying.exception.site == SITE_IN_LIBRARY;
    if (guard != GUARD_MATCHES && guard != GUARD_DIFFERS)
        return true;
    unsigned match = firing->in_flight
                         ? unfolder->colours->match(unfolder->colours, arc.instance, flying.exception.kind)
                         : MAY_DIFFER;
    return match & (guard == GUARD_MATCHES ? MAY_MATCH : MAY_DIFFER);
}

static void terminate(struct unfolder *unfolder, struct unfolded_firing firing, struct exception exception)
{
    bool is_outcome = exception.site != SITE_UNWATCHED && colours_report_abort(unfolder->colours, exception);
    firing.step.kind = is_outcome ? STEP_TERMINATE : STEP_PLAIN;
    firing.step.site = is_outcome ? exception.site : 0;
    add_transition(unfolder, firing, is_outcome ? PLACE_ABORTED : NO_ID, NO_ID);
}

static void fire(struct unfolder *unfolder, struct unfolded_firing firing)
{
    struct arc arc = unfolder->out->arcs.all.items[firing.step.arc];
    const struct instance_colours *own = &unfolder->colours->instances[arc.instance];
    struct exception flying = unfolder->out->exceptions.items[firing.in_flight].exception;
    if (!guard_holds(unfolder, arc, &firing))
        return;
    switch (arc.transition->effect) {
    case EFFECT_NONE:
    case EFFECT_STORE: break;
    case EFFECT_RAISE:
        give_birth(unfolder, firing, (struct unfolded_exception){own->raised, false}, put_outputs);
        return;
    case EFFECT_LOAD:
        for (uint32_t i = 0; i < own->loaded_count; i++)
            give_birth(
                unfolder, firing,
                (struct unfolded_exception){unfolder->colours->loaded.items[own->first_loaded + i], false},
                put_outputs);
        return;
    case EFFECT_RETHROW: firing.in_flight = firing.handled; break;
    case EFFECT_HANDLE:
        if (flying.site != SITE_UNWATCHED && colours_report_catch(unfolder->colours, arc.instance, flying)) {
            firing.step.kind = STEP_CATCH;
            firing.step.site = flying.site;
        }
        firing.handled = firing.in_flight;
        firing.in_flight = 0;
        break;
    case EFFECT_DETACH: firing.in_flight = firing.handled = 0; break;
    case EFFECT_DOOM: firing.in_flight = exception_id(unfolder, flying, true); break;
    case EFFECT_ABORT:
        terminate(unfolder, firing,
                  flying.kind ? flying : colours_idle_abort(unfolder->colours, arc.instance));
        return;
    }
    put_outputs(unfolder, firing);
}

static void resume(struct unfolder *unfolder, uint32_t waiter, uint32_t exit)
{
    const struct net_colours *colours = unfolder->colours;
    uint32_t waiting = unfolder->out->places.items[waiter].vertex;
    struct unfolded_place left = unfolder->out->places.items[exit];
    struct unfolded_firing firing = firing_from(unfolder, waiter, NO_ID);
    firing.step.inputs[1] = exit;
    if (left.in_flight || unfolder->contexts.items[left.context].is_symmetric)
        firing.in_flight = left.in_flight;
    if (waiting >= unfolder->first_target) {
        add_transition(unfolder, firing, place_reached(unfolder, &firing, left.vertex), NO_ID);
        return;
    }
    struct unfolded_exception back = unfolder->out->exceptions.items[left.in_flight];
    bool is_in_library = left.in_flight && back.exception.site == SITE_IN_LIBRARY;
    ADJACENCY_EACH (id, &unfolder->out->arcs.from, waiting) {
        struct arc arc = unfolder->out->arcs.all.items[*id];
        const struct instance_colours *own = &colours->instances[arc.instance];
        if (!arc_returns(arc) || left.vertex != unfolder->first_exit + arc_way(unfolder->all, arc) ||
            (is_in_library && arc.transition->guard == GUARD_UNGUARDED &&
             colours_is_guarded(colours, arc.instance, back.exception.kind)))
            continue;
        firing.step.arc = *id;
        if (is_in_library)
            give_birth(unfolder, firing,
                       (struct unfolded_exception){{back.exception.kind, own->site}, back.is_doomed}, fire);
        else
            fire(unfolder, firing);
    }
}

static void explore(struct unfolder *unfolder, uint32_t id)
{
    const struct composition *all = unfolder->all;
    struct unfolded_place place = unfolder->out->places.items[id];
    if (place.context == NO_ID)
        return;
    if (place.vertex < join_vertex(all, 0)) {
        ADJACENCY_EACH (at, &unfolder->out->arcs.from, place.vertex) {
            struct arc arc = unfolder->out->arcs.all.items[*at];
            if (arc.transition->role != SYNC_JOIN ||
                (arc_calls(arc) && all->instances.items[arc.instance].join != NO_ID))
                fire(unfolder, firing_from(unfolder, id, *at));
        }
    } else if (place.vertex < unfolder->first_target) {
        const struct net_join *join = &all->joins.items[place.vertex - join_vertex(all, 0)];
        for (uint32_t i = join->first_target; i < join->first_target + join->target_count; i++)
            call(unfolder, firing_from(unfolder, id, NO_ID), unfolder->first_target + i,
                 entry_vertex(all, all->join_targets.items[i]), join->is_symmetric);
    } else if (place.vertex >= unfolder->first_exit) {
        multimap_add(&unfolder->exits, place.context, id);
        MULTIMAP_EACH (at, &unfolder->waiters, place.context)
            resume(unfolder, multimap_value(&unfolder->waiters, at), id);
    }
}

static void start(struct unfolder *unfolder, uint32_t loader)
{
    uint32_t vertex = entry_vertex(unfolder->all, loader);
    struct unfolded_firing firing = firing_from(unfolder, PLACE_START, NO_ID);
    firing.context = map_intern(&unfolder->context_ids, map_pair(2 * vertex, 0));
    vec_push(&unfolder->contexts, (struct unfolded_call){vertex, 0, loader, false});
    id_vec marked = {0};
    net_marked_places(unfolder->all, loader, &marked);
    VEC_EACH (place, &marked)
        add_transition(unfolder, firing, place_reached(unfolder, &firing, *place), NO_ID);
    vec_free(&marked);
}

/* An outcome of the watched exception becomes one transition for each site that may be watched. */
static void add_watched_outcomes(struct unfolder *unfolder)
{
    VEC_EACH (outcome, &unfolder->watched_outcomes) {
        uint32_t exception = outcome->step.kind == STEP_CATCH ? outcome->handled : outcome->in_flight;
        uint64_t group = map_pair(unfolder->contexts.items[outcome->context].loader,
                                  unfolder->out->exceptions.items[exception].exception.kind);
        struct unfolded_transition step = outcome->step;
        MULTIMAP_EACH (at, &unfolder->watched_sites, group) {
            step.site = multimap_value(&unfolder->watched_sites, at);
            step.inputs[2] = step.outputs[2] = watch_place(unfolder, step.site);
            vec_push(&unfolder->out->transitions, step);
        }
    }
}

static void unfolder_free(struct unfolder *unfolder)
{
    struct map *maps[] = {&unfolder->exception_ids, &unfolder->token_ids, &unfolder->frame_ids,
                          &unfolder->place_ids,     &unfolder->level_ids, &unfolder->context_ids,
                          &unfolder->group_ids,     &unfolder->watch_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    multimap_free(&unfolder->waiters);
    multimap_free(&unfolder->exits);
    multimap_free(&unfolder->watched_sites);
    vec_free(&unfolder->watched_outcomes);
    vec_free(&unfolder->contexts);
    recursion_free(&unfolder->recursion);
    g_free(unfolder->uses_handled);
}

/* False if it has grown too large without watching. */
static bool unfold(struct unfolding *out, const struct composition *all, const struct net_colours *colours)
{
    struct unfolder unfolder = {
        .out = out, .all = all, .colours = colours, .uses_handled = find_handled_uses(all)};
    unfolder.first_target = join_vertex(all, all->joins.count);
    unfolder.first_exit = unfolder.first_target + all->join_targets.count;
    recursion_find(&unfolder.recursion, all);
    out->exceptions.count = out->places.count = out->transitions.count = 0;
    vec_push(&out->exceptions, (struct unfolded_exception){0});
    while (out->places.count < FIRST_UNFOLDED_PLACE)
        vec_push(&out->places, (struct unfolded_place){.context = NO_ID});
    for (uint32_t net = 0; net < all->nets.count; net++)
        if (all->nets.items[net].kind == NET_LOADER)
            start(&unfolder, net);
    uint32_t explored = 0;
    while (explored < out->places.count && (out->watches || out->places.count < MOST_PLACES_WITH_SITES))
        explore(&unfolder, explored++);
    bool is_whole = explored == out->places.count;
    add_watched_outcomes(&unfolder);
    unfolder_free(&unfolder);
    return is_whole;
}

void net_unfold(struct unfolding *unfolding, const struct composition *all, const struct net_colours *colours,
                uint32_t depth, bool must_watch)
{
    *unfolding = (struct unfolding){.depth = depth, .watches = must_watch};
    arc_index_init(&unfolding->arcs, all);
    while (!unfold(unfolding, all, colours))
        unfolding->watches = true;
}

void unfolding_free(struct unfolding *unfolding)
{
    arc_index_free(&unfolding->arcs);
    vec_free(&unfolding->exceptions);
    vec_free(&unfolding->places);
    vec_free(&unfolding->transitions);
}
