/* Words the steps of a path, and the abort that it ends in. */
#include "throws/explain/tracer.h"

#include <string.h>

void add_step(const struct tracer *tracer, step_vec *path, const struct event *event, const char *message)
{
    if (event->is_users)
        vec_push(path, (struct step){event_location(tracer->net, event), message});
}

void add_call_step(const struct tracer *tracer, step_vec *path, const struct event *call, const char *verb)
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

const struct event *abort_event(const struct tracer *tracer, const struct outcome *outcome)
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

static const char *boundary_ending(struct throws_answers *answers, const struct event *event)
{
    const char *callee = event->callee == NO_ID
                             ? "a prebuilt library"
                             : answers_text(answers, "'%s'", answers_symbol(answers, event->callee));
    switch ((enum boundary_kind)event->boundary) {
    case BOUNDARY_PREBUILT:
        return answers_text(answers, "it reaches a function of %s that may not throw",
                            event->callee == NO_ID ? callee
                                                   : answers_text(answers, "the library behind %s", callee));
    case BOUNDARY_PREBUILT_STATIC:
        return answers_text(answers, "it leaves code that %s runs at start-up or at exit", callee);
    case BOUNDARY_PREBUILT_THREAD: return answers_text(answers, "it leaves a thread that %s starts", callee);
    case BOUNDARY_PROMISE:
        return answers_text(answers, "it reaches %s, which is declared not to throw", callee);
    case BOUNDARY_UNBUFFERED: return "it leaves the destructor that flushes a stream with unitbuf";
    case BOUNDARY_PARALLEL:
        return answers_text(answers, "it leaves an OpenMP region in '%s'",
                            answers_function(answers, event->function));
    default: return "it leaves a signal handler";
    }
}

const char *abort_ending(const struct tracer *tracer, const struct outcome *outcome)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *event = event_of(tracer, outcome->instance);
    const char *function = event->function == NO_ID ? "" : answers_function(answers, event->function);
    if (event->boundary == BOUNDARY_PREBUILT && strcmp(outcome->rule, "terminate-static") == 0)
        return "it leaves a static initialiser of a prebuilt library";
    if (event->boundary != BOUNDARY_PLAIN)
        return boundary_ending(answers, event);
    if (event->kind == EVENT_HANDLER && is_forced_unwinding(tracer, outcome) && event->callee == NO_ID)
        return answers_text(
            answers, "its handler in '%s' does not rethrow it, as the end of a thread requires", function);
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

struct step birth_step(const struct tracer *tracer, uint32_t id)
{
    const struct throw_answer *throw = &tracer->answers->throws.items[id];
    const char *message =
        throw->callee ? answers_text(tracer->answers, "'%s' comes out of this call in '%s'", throw->type,
                                     throw->function)
                      : answers_text(tracer->answers, "'%s' is thrown in '%s'", throw->type, throw->function);
    return (struct step){throw->location, message};
}

static void follow(struct tracer *tracer, const struct edge *edge)
{
    if (tracer->answers->options.draws_paths)
        route_follow(&tracer->route, tracer->net, tracer->solution, edge);
}

void note_event(struct tracer *tracer, uint32_t instance)
{
    const struct event *event = event_of(tracer, instance);
    if (event->is_users && event->kind != EVENT_HANDLER)
        vec_push(&tracer->events, tracer->net->all.instances.items[instance].subject);
}

step_vec steps_from(struct tracer *tracer, struct step first, const struct outcome *outcome,
                    const struct edge *birth, const id_vec *first_edges)
{
    struct throws_answers *answers = tracer->answers;
    step_vec path = {0};
    route_free(&tracer->route);
    follow(tracer, birth);
    vec_push(&path, first);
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

void add_abort_step(const struct tracer *tracer, const struct outcome *outcome, step_vec *path)
{
    /* The loader's location is main's, which has no part in what runs before or after it. */
    const struct event *event = abort_event(tracer, outcome);
    bool is_outside_main = outcome->context == 0 && strcmp(outcome->rule, "terminate-uncaught") != 0;
    struct location location =
        event->is_users && !is_outside_main ? event_location(tracer->net, event) : vec_last(path).location;
    const char *ending = abort_ending(tracer, outcome);
    vec_push(path, (struct step){location, event_of(tracer, outcome->instance)->kind == EVENT_HANDLER
                                               ? ending
                                               : answers_text(tracer->answers,
                                                              "%s, so std::terminate is called", ending)});
}
