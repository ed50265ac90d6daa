/* Finds the throws behind each outcome, by a breadth-first search back along the solver's edges,
 * and words the shortest path of each abort. */
#include "throws/answers.h"
#include "throws/explain/lead_in.h"
#include "throws/explain/route.h"
#include "throws/explain/trigger.h"

/* Throws come in no order, and the net is still in memory, so few pages of their units may stay. */
enum { ABORTS_BETWEEN_RELEASES = 64 };

struct tracer {
    struct throws_answers *answers;
    struct exception_net *net;
    const struct solution *solution;
    uint32_t searches, aborts;
    uint32_t *visits;   /* for each node: the search that last reached it */
    uint32_t *onwards;  /* for each node: its edge towards that outcome */
    id_vec now, later;  /* edges still to follow: at no cost, and at one more step */
    struct map sites;   /* (instance, colour) to a throw answer */
    uint32_t subject;   /* the catch or export answer of the outcome being traced */
    id_vec births;      /* the edges that the search has found */
    struct route route; /* of the latest path, if paths are drawn */
    id_vec events;      /* of the latest path: see `struct abort_answer` */
    struct triggers triggers;
};

static const struct event *event_of(const struct tracer *tracer, uint32_t instance)
{
    return instance_event(tracer->net, instance);
}

static bool is_reported(const struct tracer *tracer, struct colour colour)
{
    return colour.type == ANY_TYPE ? tracer->answers->options.unknown_throws
                                   : tracer->answers->options.reports[colour.cause];
}

static void add_step(const struct tracer *tracer, step_vec *path, const struct event *event,
                     const char *message)
{
    if (event->is_users)
        vec_push(path, (struct step){event_location(tracer->net, event), message});
}

static void add_call_step(const struct tracer *tracer, step_vec *path, const struct event *call,
                          const char *verb)
{
    struct throws_answers *answers = tracer->answers;
    if (call->kind != EVENT_CALL || !call->is_users)
        return;
    const char *caller = answers_function(answers, call->function);
    if (call->callee == NO_ID)
        add_step(tracer, path, call, answers_text(answers, "%s an indirect call in '%s'", verb, caller));
    else if (answers_symbol(answers, call->callee) != caller || *caller != '(')
        add_step(tracer, path, call,
                 answers_text(answers, "%s the call to '%s' in '%s'", verb,
                              answers_symbol(answers, call->callee), caller));
}

/* Where an abort is, in the user's terms: inside a library, that is the user's call that leads there. */
static const struct event *abort_event(const struct tracer *tracer, const struct outcome *outcome)
{
    const struct event *event = event_of(tracer, outcome->instance);
    for (uint32_t id = outcome->context; id != NO_ID && !event->is_users;) {
        const struct context *context = &tracer->solution->contexts.items[id];
        if (context->call != NO_ID && event_of(tracer, context->call)->is_users)
            return event_of(tracer, context->call);
        id = context->caller;
    }
    return event;
}

/* The rest of the sentence "... is thrown here and". */
static const char *abort_ending(const struct tracer *tracer, const struct outcome *outcome)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *event = event_of(tracer, outcome->instance);
    const char *function = event->function == NO_ID ? "" : answers_function(answers, event->function);
    if (strcmp(outcome->rule, "terminate-uncaught") == 0)
        return "no handler catches it";
    if (strcmp(outcome->rule, "terminate-noexcept") == 0)
        return answers_text(answers, "it reaches '%s', which may not throw", function);
    if (strcmp(outcome->rule, "terminate-unwinding") == 0)
        return answers_text(answers, "it leaves a destructor while another exception unwinds '%s'", function);
    if (strcmp(outcome->rule, "abort-in-handler") == 0)
        return answers_text(answers, "its handler in '%s' always aborts, by calling '%s'", function,
                            answers_symbol(answers, event->callee));
    if (strcmp(outcome->rule, "terminate-joinable") == 0)
        return answers_text(answers, "it unwinds past a thread of '%s' that is not joined", function);
    if (strcmp(outcome->rule, "terminate-thread") == 0)
        return "it leaves a thread's entry function";
    if (strcmp(outcome->rule, "terminate-static") != 0)
        return "the program aborts";
    if (event->callee == NO_ID)
        return "it leaves a function that runs before or after 'main'";
    return answers_text(answers, "it leaves the initialiser of '%s'", answers_symbol(answers, event->callee));
}

static void add_termination(struct throw_answer *throw, struct termination termination)
{
    VEC_EACH (known, &throw->terminations)
        if (location_compare(&known->location, &termination.location) == 0 &&
            strcmp(known->rule, termination.rule) == 0)
            return;
    vec_push(&throw->terminations, termination);
}

/* Takes the path, and keeps it if it is the best so far. */
static void offer_path(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                       const char *ending, step_vec path, const struct trigger_verdict *verdict)
{
    struct abort_answer *abort = answers_abort_at(tracer->answers, throw, outcome->rule);
    ids_add(&abort->types, throw);
    if (abort->path.count &&
        (abort->trigger == verdict->trigger ? abort->path.count - abort->lead_in <= path.count
                                            : abort->trigger == TRIGGER_INPUT)) {
        vec_free(&path);
        return;
    }
    vec_free(&abort->path);
    abort->path = path;
    abort->throw = throw;
    abort->ending = ending;
    abort->trigger = verdict->trigger;
    abort->origin = verdict->origin;
    abort->has_lead_in = false;
    abort->lead_in = abort->events.count = 0;
    VEC_EACH (event, &tracer->events)
        vec_push(&abort->events, *event);
    route_stop(&tracer->route, &path);
    route_draw(&tracer->route, tracer->net, &abort->picture);
}

static void add_birth_step(const struct tracer *tracer, step_vec *path, uint32_t id)
{
    const struct throw_answer *throw = &tracer->answers->throws.items[id];
    const char *message =
        throw->callee ? answers_text(tracer->answers, "'%s' comes out of this call in '%s'", throw->type,
                                     throw->function)
                      : answers_text(tracer->answers, "'%s' is thrown in '%s'", throw->type, throw->function);
    vec_push(path, (struct step){throw->location, message});
}

static void follow(struct tracer *tracer, const struct edge *edge)
{
    if (tracer->answers->options.draws_paths)
        route_follow(&tracer->route, tracer->net, tracer->solution, edge);
}

static void note_event(struct tracer *tracer, uint32_t instance)
{
    const struct event *event = event_of(tracer, instance);
    if (event->is_users && event->kind != EVENT_HANDLER)
        vec_push(&tracer->events, tracer->net->all.instances.items[instance].subject);
}

/* The steps from a throw up to the outcome that the search started from: along `first_edges`, then the
 * shortest way. */
static step_vec path_from(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                          const struct edge *birth, const id_vec *first_edges)
{
    struct throws_answers *answers = tracer->answers;
    step_vec path = {0};
    route_free(&tracer->route);
    follow(tracer, birth);
    add_birth_step(tracer, &path, throw);
    tracer->events.count = 0;
    note_event(tracer, birth->instance);
    for (uint32_t node = birth->to, previous = birth->instance, taken = 0; node != outcome->node; taken++) {
        const struct edge *edge =
            &tracer->solution->edges
                 .items[taken < first_edges->count ? first_edges->items[taken] : tracer->onwards[node]];
        const struct event *event = edge->kind == EDGE_STEP ? NULL : event_of(tracer, edge->instance);
        /* A handler that rethrows is crossed in one edge, from the state that waits for it. */
        if (edge->kind == EDGE_RETHROW && previous != NO_ID && node % 2 == 0 &&
            event_of(tracer, previous)->kind == EVENT_HANDLER)
            add_step(tracer, &path, event_of(tracer, previous), "it is caught here");
        previous = edge->instance;
        route_stop(&tracer->route, &path);
        follow(tracer, edge);
        if (edge->kind == EDGE_UP)
            note_event(tracer, edge->instance);
        if (edge->kind == EDGE_UP)
            add_call_step(tracer, &path, event, "it leaves");
        else if (edge->kind == EDGE_HANDLE && event->kind == EVENT_HANDLER)
            add_step(tracer, &path, event, "it is caught here");
        else if (edge->kind == EDGE_LOAD && event->is_users)
            add_step(tracer, &path, event,
                     answers_text(answers, "it was stored, and is thrown again in '%s'",
                                  answers_function(answers, event->function)));
        else if (edge->kind == EDGE_RETHROW && event->is_users)
            add_step(
                tracer, &path, event,
                answers_text(answers, "it is rethrown in '%s'", answers_function(answers, event->function)));
        route_stop(&tracer->route, &path);
        node = edge->to;
    }
    return path;
}

static void explain(struct tracer *tracer, uint32_t id, const struct outcome *outcome,
                    const struct edge *birth, struct step last, const char *fate)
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
    explanation.path = path_from(tracer, id, outcome, birth, &(id_vec){0});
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
    explain(tracer, throw, outcome, birth,
            (struct step){event_location(net, event),
                          answers_text(tracer->answers,
                                       outcome->kind == OUTCOME_HANDLED ? "it %s here" : "it %s", fate)},
            fate);
}

static void record_abort(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                         const struct edge *birth)
{
    struct throws_answers *answers = tracer->answers;
    struct trigger_verdict verdict =
        trigger_of_birth(&tracer->triggers, (uint32_t)(birth - tracer->solution->edges.items), outcome->node);
    bool is_handled = event_of(tracer, outcome->instance)->kind == EVENT_HANDLER;
    if (is_handled && verdict.trigger != TRIGGER_INPUT && !answers->options.reports_aborting_handlers)
        return;
    step_vec path = path_from(tracer, throw, outcome, birth, &verdict.edges);
    vec_free(&verdict.edges);
    /* The loader's location is main's, which has no part in what runs before or after it. */
    const struct event *event = abort_event(tracer, outcome);
    bool is_outside_main = outcome->context == 0 && strcmp(outcome->rule, "terminate-uncaught") != 0;
    struct location location =
        event->is_users && !is_outside_main ? event_location(tracer->net, event) : vec_last(&path).location;
    const char *ending = abort_ending(tracer, outcome);
    vec_push(&path,
             (struct step){location, is_handled
                                         ? ending
                                         : answers_text(answers, "%s, so std::terminate is called", ending)});
    struct step last = vec_last(&path);
    add_termination(&answers->throws.items[throw], (struct termination){location, outcome->rule});
    offer_path(tracer, throw, outcome, ending, path, &verdict);
    if (answers->options.explained.file)
        explain(tracer, throw, outcome, birth, last, answers_text(answers, "aborts (%s)", outcome->rule));
}

static void record_empty_rethrow(struct tracer *tracer, const struct outcome *outcome)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *event = abort_event(tracer, outcome);
    if (!event->is_users)
        return;
    struct event site = *event;
    site.kind = EVENT_RETHROW;
    uint32_t id = answers_throw_at(answers, tracer->net, &site, "(nothing)", CAUSE_ORDINARY);
    struct throw_answer *throw = &answers->throws.items[id];
    throw->is_reachable = true;
    add_termination(throw, (struct termination){throw->location, outcome->rule});
    step_vec path = {0};
    add_step(tracer, &path, event,
             answers_text(answers, "'throw;' in '%s' calls std::terminate", throw->function));
    route_free(&tracer->route);
    if (answers->options.draws_paths)
        route_descend(&tracer->route, tracer->net, tracer->solution, outcome);
    route_stop(&tracer->route, &path);
    for (uint32_t at = outcome->context; at != NO_ID; at = tracer->solution->contexts.items[at].caller) {
        uint32_t call = tracer->solution->contexts.items[at].call;
        if (call != NO_ID && event_of(tracer, call) != event)
            add_call_step(tracer, &path, event_of(tracer, call), "it is reached through");
        route_stop_at(&tracer->route, &path, call);
    }
    tracer->events.count = 0;
    note_event(tracer, outcome->instance);
    struct trigger_verdict verdict = trigger_of_empty_rethrow(&tracer->triggers, event);
    offer_path(tracer, id, outcome, NULL, path, &verdict);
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
    }
    return is_reported(tracer, colour);
}

static void trace_aborting_handler(struct tracer *tracer, struct outcome outcome)
{
    const struct event *event = event_of(tracer, outcome.instance);
    outcome.kind = OUTCOME_ABORT;
    outcome.rule = "abort-in-handler";
    if (event->kind == EVENT_HANDLER && event->callee != NO_ID && prepare(tracer, &outcome))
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
        .answers = answers, .net = net, .solution = solution, .triggers = {.net = net, .solution = solution}};
    tracer.visits = ids_new_unset(solution->last_edges.count);
    tracer.onwards = g_new(uint32_t, (size_t)solution->last_edges.count + 1);
    for (uint32_t id = 0; id < solution->outcomes.count; id++) {
        const struct outcome *outcome = &solution->outcomes.items[id];
        if (outcome->node == NO_ID)
            record_empty_rethrow(&tracer, outcome);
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
    route_free(&tracer.route);
    vec_free(&tracer.births);
    vec_free(&tracer.events);
    triggers_free(&tracer.triggers);
    add_lead_ins(answers, net);
}
