/* Finds the throws behind each outcome, by a breadth-first search back along the solver's edges. */
#include "throws/explain/lead_in.h"
#include "throws/explain/tracer.h"

/* Throws come in no order, and the net is still in memory, so few pages of their units may stay. */
enum { ABORTS_BETWEEN_RELEASES = 64 };

static bool is_reported(const struct tracer *tracer, struct colour colour)
{
    return colour.type == ANY_TYPE
               ? tracer->answers->options.unknown == UNKNOWN_THROWS && colour.cause != CAUSE_MEMORY
               : tracer->answers->options.reports[colour.cause];
}

void explain_fate(struct tracer *tracer, uint32_t id, const struct outcome *outcome, const struct edge *birth,
                  struct step last, const char *fate)
{
    struct throws_answers *answers = tracer->answers;
    const struct throw_answer *throw = &answers->throws.items[id];
    const struct explained_line *line = &answers->options.explained;
    struct explanation explanation = {.kind = EXPLAINS_FUNCTION, .location = throw->location};
    if (outcome->instance != NO_ID)
        explanation.kind = is_explained(line, &throw->location) ? EXPLAINS_THROW : EXPLAINS_CATCH;
    if (!answers->options.reports[throw->cause] ||
        (explanation.kind == EXPLAINS_CATCH &&
         (outcome->kind != OUTCOME_HANDLED || !is_explained(line, &last.location))))
        return;
    explanation.message =
        answers_text(answers, "'%s' %s at %s:%u", throw->type, fate, last.location.file, last.location.line);
    add_inside_steps(answers, &tracer->triggers.exits, birth, throw->type, true, &explanation.path);
    step_vec rest = steps_from(tracer, birth_step(tracer, id), outcome, birth, &(id_vec){0});
    VEC_EACH (step, &rest)
        vec_push(&explanation.path, *step);
    vec_free(&rest);
    vec_push(&explanation.path, last);
    if (explanation.kind == EXPLAINS_THROW)
        add_unproved_steps(answers, tracer->net, throw, &tracer->events, &explanation.unproved);
    explanations_add(&answers->explanations, explanation);
}

/* An outcome without an instance is an exit of the function that is being explained. */
static void explain_arrival(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                            const struct edge *birth)
{
    const struct exception_net *net = tracer->net;
    const struct event *event =
        outcome->instance != NO_ID
            ? event_of(tracer, outcome->instance)
            : &net->events.items[net->all.nets.items[tracer->solution->contexts.items[outcome->context].net]
                                     .subject];
    const char *fate = outcome->kind == OUTCOME_HANDLED
                           ? "is caught"
                           : answers_text(tracer->answers, "leaves '%s'",
                                          answers_function(tracer->answers, event->function));
    explain_fate(tracer, throw, outcome, birth,
                 (struct step){event_location(net, event),
                               answers_text(tracer->answers,
                                            outcome->kind == OUTCOME_HANDLED ? "it %s here" : "it %s", fate)},
                 fate);
}

static uint32_t site_of(struct tracer *tracer, uint32_t instance, uint32_t slot)
{
    uint32_t id = map_get(&tracer->sites, map_pair(instance, slot >> SLOT_COLOUR_SHIFT));
    if (id == NO_ID) {
        struct colour colour = slot_colour(slot);
        const char *type =
            colour.type == ANY_TYPE ? "(unknown)" : tracer->net->types.types.items[colour.type].name;
        id = answers_throw_at(tracer->answers, tracer->net, event_of(tracer, instance), type, colour.cause);
        tracer->answers->throws.items[id].is_reachable = true;
        map_set(&tracer->sites, map_pair(instance, slot >> SLOT_COLOUR_SHIFT), id);
    }
    return id;
}

static void record_birth(struct tracer *tracer, const struct outcome *outcome, const struct edge *birth)
{
    struct throws_answers *answers = tracer->answers;
    /* What an outside caller is assumed to be handling has no throw. */
    enum event_kind kind = event_of(tracer, birth->instance)->kind;
    if (kind == EVENT_CODE || kind == EVENT_EXPORT)
        return;
    if (outcome->kind == OUTCOME_ABORT &&
        !is_reported(tracer, slot_colour(node_slot(tracer->solution, birth->to)))) {
        record_unknown(tracer, outcome, birth);
        return;
    }
    uint32_t throw = site_of(tracer, birth->instance, node_slot(tracer->solution, birth->to));
    if (outcome->kind != OUTCOME_ABORT && answers->options.explained.file)
        explain_arrival(tracer, throw, outcome, birth);
    if (outcome->kind == OUTCOME_ABORT) {
        record_abort(tracer, throw, outcome, birth);
        if (++tracer->aborts % ABORTS_BETWEEN_RELEASES == 0)
            linkage_release_pages(answers->linkage);
    } else if (outcome->instance != NO_ID &&
               map_add(&answers->pairs,
                       map_pair(throw, 2 * tracer->subject + (outcome->kind == OUTCOME_ESCAPE)))) {
        if (outcome->kind == OUTCOME_ESCAPE)
            vec_push(&answers->exports.items[tracer->subject].throws, throw);
        else
            vec_push(&answers->throws.items[throw].handlers, tracer->subject);
    }
}

/* Only steps that a path shows count towards its length. */
static void search(struct tracer *tracer, const struct outcome *outcome)
{
    const struct solution *solution = tracer->solution;
    uint32_t id = tracer->searches++;
    tracer->visits[outcome->node] = id;
    for (uint32_t node = outcome->node, taken = 0; node != NO_ID;) {
        for (uint32_t at = solution->last_edges.items[node]; at != NO_ID;
             at = solution->edges.items[at].next) {
            const struct edge *edge = &solution->edges.items[at];
            if (edge->from == NO_ID)
                vec_push(&tracer->births, at);
            else if (tracer->visits[edge->from] != id)
                vec_push(edge->kind != EDGE_STEP && event_of(tracer, edge->instance)->is_users
                             ? &tracer->later
                             : &tracer->now,
                         at);
        }
        for (node = NO_ID; node == NO_ID && (tracer->now.count || taken < tracer->later.count);) {
            uint32_t at = tracer->now.count ? vec_pop(&tracer->now) : tracer->later.items[taken++];
            uint32_t from = solution->edges.items[at].from;
            if (tracer->visits[from] != id) {
                tracer->visits[from] = id;
                tracer->onwards[from] = at;
                node = from;
            }
        }
    }
    /* A path may leave the shortest way, so each node needs its way on by now. */
    VEC_EACH (birth, &tracer->births)
        record_birth(tracer, outcome, &solution->edges.items[*birth]);
    tracer->later.count = tracer->births.count = 0;
    record_exits(tracer, outcome);
}

/* Notes the outcome, and tells whether its throws are wanted. */
static bool prepare(struct tracer *tracer, const struct outcome *outcome)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *event = event_of(tracer, outcome->instance);
    struct colour colour = slot_colour(node_slot(tracer->solution, outcome->node));
    /* A library is trusted with its own exceptions. */
    if (colour.is_in_library && !(outcome->kind == OUTCOME_HANDLED && event->is_users))
        return false;
    if (outcome->kind == OUTCOME_ESCAPE) {
        tracer->subject = answers_export_at(answers, tracer->net, event);
        answers->exports.items[tracer->subject].may_throw_unknown |= colour.type == ANY_TYPE;
    } else if (outcome->kind == OUTCOME_HANDLED) {
        if (event->kind != EVENT_HANDLER || (!event->is_users && !is_reported(tracer, colour)))
            return false;
        tracer->subject = answers_catch_at(answers, tracer->net, event);
        answers->catches.items[tracer->subject].is_entered = true;
        answers->catches.items[tracer->subject].is_reachable = true;
        return colour.type != ANY_TYPE || is_reported(tracer, colour);
    } else if (colour.type == ANY_TYPE && colour.cause == CAUSE_ORDINARY && event->kind != EVENT_HANDLER) {
        return answers->options.unknown != UNKNOWN_QUIET;
    }
    return is_reported(tracer, colour);
}

static void trace_aborting_handler(struct tracer *tracer, struct outcome outcome)
{
    outcome.kind = OUTCOME_ABORT;
    outcome.rule = "abort-in-handler";
    if (handler_aborts(tracer, &outcome) && prepare(tracer, &outcome))
        search(tracer, &outcome);
}

static void trace_explained_exits(struct tracer *tracer)
{
    const struct composition *all = &tracer->net->all;
    const struct solution *solution = tracer->solution;
    g_autofree bool *is_wanted = g_new0(bool, all->nets.count);
    for (uint32_t id = 0; id < all->nets.count; id++)
        is_wanted[id] =
            all->nets.items[id].kind == NET_FUNCTION &&
            is_explained_function(&tracer->answers->options.explained, tracer->net->linkage,
                                  tracer->net->events.items[all->nets.items[id].subject].function);
    for (uint32_t id = 0; id < solution->states.count; id++) {
        const struct state *state = &solution->states.items[id];
        uint32_t net = solution->contexts.items[state->context].net;
        if (net != NO_ID && is_wanted[net] && state->token.in_flight && state_is_exit(all, state) &&
            is_reported(tracer, slot_colour(state->token.in_flight)))
            search(tracer,
                   &(struct outcome){
                       .kind = OUTCOME_ESCAPE, .node = 2 * id, .instance = NO_ID, .context = state->context});
    }
}

void trace_outcomes(struct throws_answers *answers, struct exception_net *net,
                    const struct solution *solution)
{
    struct tracer tracer = {
        .answers = answers, .net = net, .solution = solution, .triggers = triggers_of(net, solution)};
    tracer.visits = ids_new_unset(solution->last_edges.count);
    tracer.onwards = g_new(uint32_t, (size_t)solution->last_edges.count + 1);
    for (uint32_t id = 0; id < solution->outcomes.count; id++) {
        const struct outcome *outcome = &solution->outcomes.items[id];
        if (outcome->node == NO_ID)
            record_abort_without_exception(&tracer, outcome);
        else if (prepare(&tracer, outcome))
            search(&tracer, outcome);
        if (outcome->kind == OUTCOME_HANDLED)
            trace_aborting_handler(&tracer, *outcome);
    }
    if (answers->options.explained.file)
        trace_explained_exits(&tracer);
    /* A library's exception is listed even if it then meets nothing that is in view. */
    VEC_EACH (edge, &solution->edges) {
        struct colour colour = slot_colour(node_slot(solution, edge->to));
        if (edge->from == NO_ID && !colour.is_in_library && colour.type != ANY_TYPE &&
            is_reported(&tracer, colour))
            site_of(&tracer, edge->instance, node_slot(solution, edge->to));
    }
    g_free(tracer.visits);
    g_free(tracer.onwards);
    vec_free(&tracer.now);
    vec_free(&tracer.later);
    map_free(&tracer.sites);
    map_free(&tracer.unknown_births);
    map_free(&tracer.left_handlers);
    g_free(tracer.is_in_thread);
    route_free(&tracer.route);
    vec_free(&tracer.births);
    vec_free(&tracer.aborted);
    g_free(tracer.statement_bits);
    vec_free(&tracer.events);
    triggers_free(&tracer.triggers);
    add_lead_ins(answers, net);
}
