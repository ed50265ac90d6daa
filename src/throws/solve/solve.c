#include "throws/solve/solve.h"

/* A token on its way, with the nodes that its two exceptions come from. */
struct move {
    struct token token;
    uint32_t in_flight_from, handled_from;
    enum edge_kind in_flight_kind, handled_kind;
    uint32_t by;      /* the instance that the in-flight edge names */
    uint32_t rethrow; /* as in a state */
};

/* A state that throws whatever a pool holds. */
struct pool_load {
    uint32_t state, arc;
};

/* Besides the net's vertices, states are at exits, `first_exit + way`,
 * and at outcomes, `FIRST_OUTCOME + arc`. */
struct solver {
    struct solution *out;
    struct exception_net *net;
    const struct composition *all;
    struct arc_index arcs;
    bool *uses_handled;
    uint32_t *first_states; /* by vertex */
    uint32_t first_exit;
    struct map token_ids, frame_ids, state_ids, context_ids;
    struct multimap waiters, exits; /* states, by the context that they wait for or leave */
    VEC(struct pool_load) loads;
    struct multimap stored, loads_by_pool; /* nodes and loads, by pool */
};

static uint32_t token_id(struct solver *solver, struct token token)
{
    return map_intern(&solver->token_ids, map_pair(token.in_flight, token.handled));
}

static void add_edge(struct solution *out, uint32_t from, uint32_t to, uint32_t instance, enum edge_kind kind)
{
    vec_push(&out->edges, (struct edge){from, to, instance, out->last_edges.items[to], kind});
    out->last_edges.items[to] = out->edges.count - 1;
}

/* Most vertices have one state, without an exception, and that needs no hashing. NO_ID for any other. */
static uint32_t plain_state(struct solver *solver, uint32_t context, uint32_t place)
{
    if (place >= solver->first_exit)
        return NO_ID;
    uint32_t *first = &solver->first_states[place];
    if (*first == NO_ID)
        return *first = solver->out->states.count;
    return solver->out->states.items[*first].context == context ? *first : NO_ID;
}

/* States are explored in the order in which they are made. `is_new` may be NULL. */
static uint32_t arrive(struct solver *solver, uint32_t context, uint32_t place, struct move move,
                       uint32_t instance, bool *is_new)
{
    struct solution *out = solver->out;
    if (place >= solver->first_exit || !solver->uses_handled[place])
        move.token.handled = 0;
    bool is_plain = !move.token.in_flight && !move.token.handled;
    uint32_t frame =
        is_plain ? 2 * context
                 : 2 * map_intern(&solver->frame_ids, map_pair(context, token_id(solver, move.token))) + 1;
    uint32_t state = is_plain ? plain_state(solver, context, place) : NO_ID;
    if (state == NO_ID)
        state = map_get(&solver->state_ids, map_pair(frame, place));
    if (state == NO_ID) {
        state = out->states.count;
        map_set(&solver->state_ids, map_pair(frame, place), state);
    }
    if (is_new)
        *is_new = state == out->states.count;
    if (state == out->states.count) {
        vec_push(&out->states, (struct state){context, place, move.token, move.rethrow});
        vec_push(&out->last_edges, NO_ID);
        vec_push(&out->last_edges, NO_ID);
    }
    if (move.token.in_flight)
        add_edge(out, move.in_flight_from, 2 * state, move.by == NO_ID ? instance : move.by,
                 move.in_flight_kind);
    if (move.token.handled)
        add_edge(out, move.handled_from, 2 * state + 1, instance, move.handled_kind);
    return state;
}

static struct move move_from(const struct solver *solver, uint32_t state)
{
    const struct state *from = &solver->out->states.items[state];
    return (struct move){from->token, 2 * state, 2 * state + 1, EDGE_STEP, EDGE_STEP, NO_ID, from->rethrow};
}

static bool guard_holds(struct solver *solver, struct arc arc, struct token token)
{
    enum net_guard guard = arc.transition->guard;
    if ((token.in_flight & SLOT_DOOMED) &&
        (guard == GUARD_CATCHABLE || arc.transition->effect == EFFECT_HANDLE))
        return false;
    if (guard == GUARD_NONE || guard == GUARD_CATCHABLE || guard == GUARD_UNGUARDED)
        return true;
    if (guard == GUARD_INSIDE)
        return token.in_flight && slot_colour(token.in_flight).is_in_library;
    if (guard == GUARD_HANDLING || guard == GUARD_IDLE)
        return (token.handled != 0) == (guard == GUARD_HANDLING);
    const struct event *event = instance_event(solver->net, arc.instance);
    if (!token.in_flight || (event->kind != EVENT_HANDLER && event->kind != EVENT_BOUNDARY))
        return guard == GUARD_DIFFERS;
    enum match match = exception_match(&solver->net->types, event->value, slot_colour(token.in_flight).type);
    return match != (guard == GUARD_MATCHES ? MATCH_NEVER : MATCH_ALWAYS);
}

/* The exception gets a state of its own here, so that each edge into it is on record. */
static void add_outcome(struct solver *solver, enum outcome_kind kind, uint32_t context, struct arc arc,
                        struct move move)
{
    uint32_t node = NO_ID;
    bool is_new = true;
    if (move.token.in_flight) {
        uint32_t place = FIRST_OUTCOME + arc.id;
        /* Doomed or not, it is one outcome, and is traced once. */
        move.token.in_flight &= ~(uint32_t)SLOT_DOOMED;
        node = 2 * arrive(solver, context, place, move, arc.instance, &is_new);
    }
    if (is_new)
        vec_push(&solver->out->outcomes,
                 (struct outcome){kind, node, arc.instance, context, arc.transition->rule});
}

static void store(struct solver *solver, struct arc arc, struct move move);

/* Tests the guard and applies the effect. False if the token does not go on. */
static bool pass(struct solver *solver, uint32_t context, struct arc arc, struct move *move)
{
    if (!guard_holds(solver, arc, move->token))
        return false;
    solver->out->has_fired[arc.instance] = true;
    const struct event *event = instance_event(solver->net, arc.instance);
    struct token *token = &move->token;
    switch (arc.transition->effect) {
    case EFFECT_NONE:
    case EFFECT_LOAD: break;
    case EFFECT_STORE: store(solver, arc, *move); break;
    case EFFECT_RAISE:
        token->in_flight = event_raises(event) ? event->value << SLOT_COLOUR_SHIFT | OWN : 0;
        move->in_flight_from = move->rethrow = NO_ID;
        move->in_flight_kind = EDGE_BIRTH;
        move->by = arc.instance;
        break;
    case EFFECT_RETHROW:
        token->in_flight = token->handled;
        move->in_flight_from = move->handled_from;
        move->in_flight_kind = EDGE_RETHROW;
        move->by = move->rethrow = arc.instance;
        break;
    case EFFECT_HANDLE:
        if (token->in_flight)
            add_outcome(solver, OUTCOME_HANDLED, context, arc, *move);
        *token = (struct token){0, token->in_flight};
        move->handled_from = move->in_flight_from;
        move->handled_kind = move->in_flight_kind == EDGE_BIRTH ? EDGE_BIRTH : EDGE_HANDLE;
        break;
    case EFFECT_DETACH: *token = (struct token){0}; break;
    case EFFECT_DOOM: token->in_flight |= token->in_flight ? SLOT_DOOMED : 0; break;
    case EFFECT_ABORT:
        /* An abort in a template that raises, as where `throw` aborts at once, is that exception's. */
        if (!token->in_flight && event_raises(event))
            *move = (struct move){{event->value << SLOT_COLOUR_SHIFT, 0},
                                  NO_ID,
                                  NO_ID,
                                  EDGE_BIRTH,
                                  EDGE_STEP,
                                  arc.instance,
                                  NO_ID};
        add_outcome(solver, OUTCOME_ABORT, context, arc, *move);
        return false;
    }
    return true;
}

static void put_outputs(struct solver *solver, uint32_t context, struct arc arc, struct move move)
{
    const struct net_instance *instance = &solver->all->instances.items[arc.instance];
    for (uint8_t i = 0; i < arc.transition->output_count; i++)
        arrive(solver, context, instance_place(solver->all, instance, arc.transition->outputs[i]), move,
               arc.instance, NULL);
}

/* The token that goes on from a waiting state when the callee leaves by an exit. */
static struct move move_back(const struct solver *solver, uint32_t waiter, uint32_t exit)
{
    const struct state *left = &solver->out->states.items[exit];
    struct move move = move_from(solver, waiter);
    uint32_t slot = left->token.in_flight;
    if (!slot) {
        if (solver->out->contexts.items[left->context].is_symmetric)
            move.token.in_flight = 0;
    } else if ((slot & 3) == OWN) {
        move.token.in_flight = slot;
        move.in_flight_from = 2 * exit;
        move.in_flight_kind = EDGE_UP;
        move.rethrow = NO_ID;
    } else {
        if ((slot & 3) == INHERITED_HANDLED) {
            move.token.in_flight = move.token.handled;
            move.in_flight_from = move.handled_from;
        }
        move.token.in_flight |= move.token.in_flight ? slot & SLOT_DOOMED : 0;
        if (left->rethrow != NO_ID) {
            move.in_flight_kind = EDGE_RETHROW;
            move.by = move.rethrow = left->rethrow;
        }
    }
    return move;
}

/* An exception born in a library counts as thrown by the user's call that it comes out of. */
static void surface(const struct solver *solver, uint32_t call, struct move *move)
{
    move->by = call;
    struct colour colour = slot_colour(move->token.in_flight);
    if (!colour.is_in_library || !instance_event(solver->net, call)->is_users)
        return;
    colour.is_in_library = false;
    move->token.in_flight =
        colour_pack(colour) << SLOT_COLOUR_SHIFT | (move->token.in_flight & SLOT_DOOMED) | OWN;
    move->in_flight_from = NO_ID;
    move->in_flight_kind = EDGE_BIRTH;
}

static void throw_stored(struct solver *solver, struct pool_load load, uint32_t node)
{
    struct arc arc = solver->arcs.all.items[load.arc];
    struct move move = move_from(solver, load.state);
    move.token.in_flight = node_slot(solver->out, node) >> SLOT_COLOUR_SHIFT << SLOT_COLOUR_SHIFT | OWN;
    move.in_flight_from = node;
    move.in_flight_kind = EDGE_LOAD;
    move.rethrow = NO_ID;
    surface(solver, arc.instance, &move);
    put_outputs(solver, solver->out->states.items[load.state].context, arc, move);
}

/* Pools have no order in time: what is stored reaches every load, also one that was explored earlier. */
static void store(struct solver *solver, struct arc arc, struct move move)
{
    uint32_t pool = solver->all->instances.items[arc.instance].port;
    if (!move.token.handled)
        return;
    multimap_add(&solver->stored, pool, move.handled_from);
    MULTIMAP_EACH (at, &solver->loads_by_pool, pool)
        throw_stored(solver, solver->loads.items[multimap_value(&solver->loads_by_pool, at)],
                     move.handled_from);
}

static void load(struct solver *solver, uint32_t state, struct arc arc)
{
    uint32_t pool = solver->all->instances.items[arc.instance].port;
    multimap_add(&solver->loads_by_pool, pool, solver->loads.count);
    vec_push(&solver->loads, (struct pool_load){state, arc.id});
    MULTIMAP_EACH (at, &solver->stored, pool)
        throw_stored(solver, vec_last(&solver->loads), multimap_value(&solver->stored, at));
}

/* Asked before the exception surfaces, while it can still be told from one that the user's code threw. */
static bool is_guarded(const struct solver *solver, struct arc arc, uint32_t slot)
{
    const struct event *event = instance_event(solver->net, arc.instance);
    return arc.transition->guard == GUARD_UNGUARDED && slot && event_raises(event) &&
           slot_colour(slot).is_in_library && slot_colour(slot).type == colour_unpack(event->value).type;
}

static void note_crossing(struct solution *out, uint32_t first_edge, struct crossing crossing)
{
    for (uint32_t id = first_edge; id < out->edges.count; id++)
        if (out->edges.items[id].kind == EDGE_RETHROW)
            map_set(&out->crossing_ids, id, out->crossings.count);
    vec_push(&out->crossings, crossing);
}

static void resume(struct solver *solver, uint32_t waiter, uint32_t exit)
{
    struct state waiting = solver->out->states.items[waiter];
    uint32_t way = solver->out->states.items[exit].place;
    if (waiting.place >= solver->all->place_count) {
        /* A join to several nets hands their exits on. */
        struct move move = move_from(solver, exit);
        if ((move.token.in_flight & 3) != OWN)
            move.in_flight_from = 2 * waiter + ((move.token.in_flight & 3) == INHERITED_HANDLED);
        arrive(solver, waiting.context, way, move, NO_ID, NULL);
        return;
    }
    ADJACENCY_EACH (id, &solver->arcs.from, waiting.place) {
        struct arc arc = solver->arcs.all.items[*id];
        if (arc.transition->role != SYNC_JOIN || way != solver->first_exit + arc_way(solver->all, arc))
            continue;
        struct move move = move_back(solver, waiter, exit);
        if (is_guarded(solver, arc, move.token.in_flight))
            continue;
        if (move.in_flight_kind == EDGE_UP)
            surface(solver, arc.instance, &move);
        bool is_crossed = move.in_flight_kind == EDGE_RETHROW;
        uint32_t first_edge = solver->out->edges.count;
        if (pass(solver, waiting.context, arc, &move)) {
            if (move.token.in_flight && instance_event(solver->net, arc.instance)->kind == EVENT_EXPORT)
                add_outcome(solver, OUTCOME_ESCAPE, waiting.context, arc, move);
            put_outputs(solver, waiting.context, arc, move);
        }
        if (is_crossed)
            note_crossing(solver->out, first_edge, (struct crossing){arc.instance, exit});
    }
}

static uint32_t inherited(uint32_t slot, enum provenance provenance)
{
    return slot ? (slot & ~3U) | provenance : 0;
}

/* `vertex` is a net's entry or a join. */
static void enter(struct solver *solver, uint32_t waiter, uint32_t vertex, bool is_symmetric, uint32_t call)
{
    struct solution *out = solver->out;
    struct move move = move_from(solver, waiter);
    move.token.in_flight = is_symmetric ? inherited(move.token.in_flight, INHERITED_IN_FLIGHT) : 0;
    move.token.handled = solver->uses_handled[vertex] ? inherited(move.token.handled, INHERITED_HANDLED) : 0;
    move.rethrow = NO_ID;
    uint32_t context = map_intern(&solver->context_ids, map_pair(vertex, token_id(solver, move.token))) + 1;
    arrive(solver, context, vertex, move, call, NULL);
    if (context == out->contexts.count) {
        uint32_t net = vertex < join_vertex(solver->all, 0) ? vertex - entry_vertex(solver->all, 0) : NO_ID;
        vec_push(&out->contexts,
                 (struct context){net, is_symmetric, out->states.items[waiter].context, call});
    }
    multimap_add(&solver->waiters, context, waiter);
    MULTIMAP_EACH (at, &solver->exits, context)
        resume(solver, waiter, multimap_value(&solver->exits, at));
}

static void call(struct solver *solver, uint32_t context, struct arc arc, struct move move)
{
    const struct composition *all = solver->all;
    const struct net_instance *instance = &all->instances.items[arc.instance];
    const struct net_join *join = &all->joins.items[instance->join];
    uint32_t vertex = callee_vertex(all, instance->join);
    for (uint8_t i = 0; i < arc.transition->output_count; i++) {
        bool is_new;
        uint32_t waiter = arrive(solver, context, instance_place(all, instance, arc.transition->outputs[i]),
                                 move, arc.instance, &is_new);
        if (is_new)
            enter(solver, waiter, vertex, join->is_symmetric, arc.instance);
    }
}

static void fire(struct solver *solver, uint32_t state, struct arc arc)
{
    const struct template_transition *transition = arc.transition;
    const struct net_instance *instance = &solver->all->instances.items[arc.instance];
    uint32_t context = solver->out->states.items[state].context;
    struct move move = move_from(solver, state);
    if (transition->role == SYNC_JOIN && (transition->label != LABEL_ENTER || instance->join == NO_ID))
        return;
    if (!pass(solver, context, arc, &move))
        return;
    if (transition->effect == EFFECT_LOAD) {
        load(solver, state, arc);
    } else if (transition->role == SYNC_JOIN) {
        call(solver, context, arc, move);
    } else if (transition->role == SYNC_ACCEPT && transition->label != LABEL_ENTER) {
        arrive(solver, context, solver->first_exit + arc_way(solver->all, arc), move, arc.instance, NULL);
    } else {
        put_outputs(solver, context, arc, move);
    }
}

static void explore(struct solver *solver, uint32_t id)
{
    const struct composition *all = solver->all;
    struct state state = solver->out->states.items[id];
    if (state.place < join_vertex(all, 0)) {
        ADJACENCY_EACH (arc, &solver->arcs.from, state.place)
            fire(solver, id, solver->arcs.all.items[*arc]);
    } else if (state.place < solver->first_exit) {
        const struct net_join *join = &all->joins.items[state.place - join_vertex(all, 0)];
        for (uint32_t i = 0; i < join->target_count; i++)
            enter(solver, id, entry_vertex(all, all->join_targets.items[join->first_target + i]),
                  join->is_symmetric, NO_ID);
    } else if (state.place < FIRST_OUTCOME) {
        multimap_add(&solver->exits, state.context, id);
        MULTIMAP_EACH (at, &solver->waiters, state.context)
            resume(solver, multimap_value(&solver->waiters, at), id);
    }
}

void solve(struct solution *solution, struct exception_net *net, uint32_t loader)
{
    const struct composition *all = &net->all;
    *solution = (struct solution){.has_fired = g_new0(bool, all->instances.count + 1)};
    struct solver solver = {
        .out = solution, .net = net, .all = all, .first_exit = join_vertex(all, all->joins.count)};
    solver.uses_handled = find_handled_uses(all);
    solver.first_states = ids_new_unset(solver.first_exit);
    arc_index_init(&solver.arcs, all);
    id_vec marked = {0};
    net_marked_places(all, loader, &marked);

    vec_push(&solution->contexts, (struct context){loader, false, NO_ID, NO_ID});
    VEC_EACH (place, &marked)
        arrive(&solver, 0, *place, (struct move){.rethrow = NO_ID}, NO_ID, NULL);
    for (uint32_t state = 0; state < solution->states.count; state++)
        explore(&solver, state);

    vec_free(&marked);
    arc_index_free(&solver.arcs);
    g_free(solver.uses_handled);
    g_free(solver.first_states);
    map_free(&solver.token_ids);
    map_free(&solver.frame_ids);
    map_free(&solver.state_ids);
    map_free(&solver.context_ids);
    multimap_free(&solver.waiters);
    multimap_free(&solver.exits);
    multimap_free(&solver.stored);
    multimap_free(&solver.loads_by_pool);
    vec_free(&solver.loads);
}

void solution_free(struct solution *solution)
{
    vec_free(&solution->contexts);
    vec_free(&solution->states);
    vec_free(&solution->edges);
    vec_free(&solution->last_edges);
    vec_free(&solution->outcomes);
    vec_free(&solution->crossings);
    map_free(&solution->crossing_ids);
    g_free(solution->has_fired);
}
