/* `unknown-call`: what cannot be read may throw, and nothing would catch that. */
#include "throws/explain/tracer.h"

#define GIVE_IT "give its source, its library with `-- -lNAME`, or a model"
enum { MOST_BEHIND_ONE_CALL = 16 };

/* The function that a finding is made for, once; and what is known of it. */
struct unknown_subject {
    const char *name, *claim, *remedy;
};

static struct unknown_subject prebuilt_subject(struct throws_answers *answers, const char *name,
                                               const struct machine_step *last)
{
    const char *place = machine_step_text(answers, last);
    if (last->library)
        return (struct unknown_subject){
            name, answers_text(answers, "%s may throw anything, since %s cannot be followed", name, place),
            "give its source, or a model"};
    return (struct unknown_subject){
        name,
        answers_text(answers, "%s may throw anything, since it calls %s, which is unknown", name, place),
        "give that function's library with `-- -lNAME`, or a model"};
}

static struct unknown_subject subject_of(const struct tracer *tracer, uint32_t id, const struct event *call)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *event = &tracer->net->events.items[id];
    if (event->kind == EVENT_OPAQUE_THROW) {
        const char *name = answers_text(answers, "%s in '%s'", opaque_reason(tracer->net, event),
                                        answers_function(answers, event->function));
        return (struct unknown_subject){
            name, answers_text(answers, "%s cannot be read, so it may throw anything", name),
            "move it into a function that has a model"};
    }
    const char *name =
        event->callee != NO_ID
            ? answers_text(answers, "'%s'", answers_symbol(answers, event->callee))
            : answers_text(answers, "an indirect call in '%s'", answers_function(answers, call->function));
    machine_step_vec trail = {0};
    prebuilt_trail_of(tracer->net, id, &trail);
    struct unknown_subject subject =
        trail.count ? prebuilt_subject(answers, name, &vec_last(&trail))
        : event->callee != NO_ID
            ? (struct unknown_subject){name,
                                       answers_text(answers, "%s is unknown, so it may throw anything", name),
                                       GIVE_IT}
            : (struct unknown_subject){
                  name,
                  answers_text(answers, "%s reaches code that is unknown, so it may throw anything", name),
                  "give the source or the library of what it calls, or catch what it throws"};
    vec_free(&trail);
    return subject;
}

/* Of a function's findings the first in the source stays, so that it does not move with the callers. */
static void offer(struct tracer *tracer, struct unknown_subject subject, const struct outcome *outcome,
                  const struct edge *birth, const struct trigger_verdict *verdict)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *call = event_of(tracer, birth->instance);
    struct finding finding = {.location = event_location(tracer->net, call),
                              .rule = RULE_UNKNOWN_CALL,
                              .message = answers_text(answers, "%s, which would abort the program; %s",
                                                      subject.claim, subject.remedy),
                              .trigger = verdict->trigger};
    uint32_t id = map_intern(&answers->unknown_call_ids, (uintptr_t)subject.name);
    if (id == answers->unknown_calls.count) {
        vec_push(&answers->unknown_calls, (struct finding){0});
    } else {
        struct finding *known = &answers->unknown_calls.items[id];
        if (known->trigger == finding.trigger ? location_compare(&known->location, &finding.location) <= 0
                                              : known->trigger == TRIGGER_INPUT)
            return;
        vec_free(&known->path);
    }
    struct step first = {finding.location, answers_text(answers, "an exception may come out here in '%s'",
                                                        answers_function(answers, call->function))};
    finding.path = steps_from(tracer, first, outcome, birth, &verdict->edges);
    add_abort_step(tracer, outcome, &finding.path);
    answers->unknown_calls.items[id] = finding;
}

void record_unknown(struct tracer *tracer, const struct outcome *outcome, const struct edge *birth)
{
    uint32_t id = (uint32_t)(birth - tracer->solution->edges.items);
    if (!map_add(&tracer->unknown_births, birth->instance))
        return;
    struct trigger_verdict verdict = trigger_of_birth(&tracer->triggers, id, outcome->node);
    inner_throw_vec throws = {0};
    inner_throws_find(&tracer->triggers.exits, birth, MOST_BEHIND_ONE_CALL, &throws);
    VEC_EACH (throw, &throws)
        offer(tracer, subject_of(tracer, throw->event, event_of(tracer, birth->instance)), outcome, birth,
              &verdict);
    inner_throws_free(&throws);
    vec_free(&verdict.edges);
}
