/* Records each abort with the best of its paths. */
#include "throws/explain/tracer.h"
#include "throws/remedies.h"

#include <string.h>

static void add_termination(struct throw_answer *throw, struct termination termination)
{
    VEC_EACH (known, &throw->terminations)
        if (location_compare(&known->location, &termination.location) == 0 &&
            strcmp(known->rule, termination.rule) == 0)
            return;
    vec_push(&throw->terminations, termination);
}

/* Takes the path, and keeps it if it is the best so far; else returns NULL. */
static struct abort_answer *offer_path(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                                       step_vec path, const struct trigger_verdict *verdict)
{
    struct abort_answer *abort = answers_abort_at(tracer->answers, throw, outcome->rule);
    if (abort->path.count &&
        (abort->trigger == verdict->trigger ? abort->path.count - abort->lead_in <= path.count
                                            : abort->trigger == TRIGGER_INPUT)) {
        vec_free(&path);
        return NULL;
    }
    vec_free(&abort->path);
    abort->path = path;
    abort->throw = throw;
    abort->trigger = verdict->trigger;
    abort->origin = verdict->origin;
    abort->has_lead_in = false;
    abort->lead_in = abort->events.count = abort->inside.count = 0;
    VEC_EACH (event, &tracer->events)
        vec_push(&abort->events, *event);
    route_stop(&tracer->route, &path);
    route_draw(&tracer->route, tracer->net, &tracer->answers->plain_names, &abort->picture);
    return abort;
}

bool is_forced_unwinding(const struct tracer *tracer, const struct outcome *outcome)
{
    uint32_t type = slot_colour(node_slot(tracer->solution, outcome->node)).type;
    return name_has_role(&tracer->net->semantics->library, tracer->net->types.types.items[type].name,
                         ROLE_FORCED_UNWIND);
}

static void add_join_targets(const struct composition *all, uint32_t id, struct map *seen, id_vec *nets)
{
    const struct net_join *join = id == NO_ID ? NULL : &all->joins.items[id];
    for (uint32_t i = 0; join && i < join->target_count; i++)
        if (map_add(seen, all->join_targets.items[join->first_target + i]))
            vec_push(nets, all->join_targets.items[join->first_target + i]);
}

static void survey_threads(struct tracer *tracer)
{
    if (tracer->is_in_thread)
        return;
    const struct exception_net *net = tracer->net;
    const struct template *const *templates = net->semantics->templates;
    struct map seen = {0};
    id_vec nets = {0};
    tracer->is_in_thread = g_new0(bool, net->linkage->definitions.count + 1);
    VEC_EACH (instance, &net->all.instances) {
        if (instance->template == templates[USE_THREAD_ENTRY])
            add_join_targets(&net->all, instance->join, &seen, &nets);
        if (instance->template == templates[USE_TRY_EXIT] &&
            tracer->solution->has_fired[instance - net->all.instances.items])
            map_add(&tracer->left_handlers, instance->subject);
    }
    while (nets.count) {
        const struct net *inside = &net->all.nets.items[vec_pop(&nets)];
        tracer->is_in_thread[net->events.items[inside->subject].function] = true;
        for (uint32_t i = inside->first_instance; i < inside->first_instance + inside->instance_count; i++)
            add_join_targets(&net->all, net->all.instances.items[i].join, &seen, &nets);
    }
    vec_free(&nets);
    map_free(&seen);
}

bool handler_aborts(struct tracer *tracer, const struct outcome *outcome)
{
    const struct event *event = event_of(tracer, outcome->instance);
    if (event->kind != EVENT_HANDLER || event->callee != NO_ID || !event->is_users ||
        !is_forced_unwinding(tracer, outcome))
        return event->kind == EVENT_HANDLER && event->callee != NO_ID;
    survey_threads(tracer);
    return map_get(&tracer->left_handlers, tracer->net->all.instances.items[outcome->instance].subject) !=
           NO_ID;
}

/* A thread is meant to unwind to its end. Any thread may exit, but the first is taken not to be cancelled. */
static bool ends_thread_cleanly(struct tracer *tracer, const struct outcome *outcome,
                                const struct edge *birth)
{
    const struct event *end = event_of(tracer, outcome->instance), *start = event_of(tracer, birth->instance);
    if (outcome->context == 0 || tracer->net->all.instances.items[outcome->instance].join != NO_ID)
        return true;
    survey_threads(tracer);
    bool exits =
        start->callee != NO_ID && symbol_decl(tracer->net->linkage, start->callee)->flags & DECL_IS_NORETURN;
    return !exits && !(tracer->is_in_thread[end->function] && tracer->is_in_thread[start->function]);
}

static void note_birth(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                       const struct edge *birth, enum trigger trigger)
{
    struct throws_answers *answers = tracer->answers;
    struct abort_answer *abort = answers_abort_at(answers, throw, outcome->rule);
    if (ids_add(&abort->types, throw))
        abort_add_prevention(abort, tracer->net, event_of(tracer, birth->instance)->callee,
                             answers->throws.items[throw].type);
    map_set(&tracer->aborted_ids, (uint32_t)(birth - tracer->solution->edges.items), tracer->aborted.count);
    vec_push(&tracer->aborted, (struct aborted_birth){(uint32_t)(abort - answers->aborts.items), trigger});
}

void record_abort(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                  const struct edge *birth)
{
    struct throws_answers *answers = tracer->answers;
    bool is_forced = is_forced_unwinding(tracer, outcome);
    if (is_forced && ends_thread_cleanly(tracer, outcome, birth))
        return;
    struct trigger_verdict verdict =
        trigger_of_birth(&tracer->triggers, (uint32_t)(birth - tracer->solution->edges.items), outcome->node);
    bool is_handled = event_of(tracer, outcome->instance)->kind == EVENT_HANDLER && !is_forced;
    if (is_handled && verdict.trigger != TRIGGER_INPUT && !answers->options.reports_aborting_handlers)
        return;
    step_vec path = steps_from(tracer, birth_step(tracer, throw), outcome, birth, &verdict.edges);
    vec_free(&verdict.edges);
    add_abort_step(tracer, outcome, &path);
    struct step last = vec_last(&path);
    add_termination(&answers->throws.items[throw], (struct termination){last.location, outcome->rule});
    note_birth(tracer, throw, outcome, birth, verdict.trigger);
    struct abort_answer *abort = offer_path(tracer, throw, outcome, path, &verdict);
    if (abort) {
        abort->ending = abort_ending(tracer, outcome);
        add_inside_steps(answers, &tracer->triggers.exits, birth, answers->throws.items[throw].type, false,
                         &abort->inside);
    }
    if (answers->options.explained.file)
        explain_fate(tracer, throw, outcome, birth, last,
                     answers_text(answers, "aborts (%s)", outcome->rule));
}

/* The claim of a finding that needs no exception, and its first step. */
static const char *claim_without_exception(const struct tracer *tracer, const struct outcome *outcome,
                                           const char *function, const char **step)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *event = event_of(tracer, outcome->instance);
    if (strcmp(outcome->rule, "terminate-joinable") != 0) {
        *step = answers_text(answers, "'throw;' in '%s' calls std::terminate", function);
        return "'throw;' can run when no exception is being handled";
    }
    const struct unit *unit = definition_unit(answers->linkage, event->function);
    const char *variable = unit_string(unit, unit->decls[event->value].name);
    if (!event->value) {
        *step = "its destructor will call std::terminate";
        return "a thread is started here that nothing joins or detaches";
    }
    if (!*variable) {
        *step = answers_text(answers, "it is destroyed in '%s', so std::terminate is called", function);
        return "a temporary thread is neither joined nor detached";
    }
    if (event->boundary == BOUNDARY_THREAD_REPLACED) {
        *step = answers_text(answers, "the assignment in '%s' calls std::terminate", function);
        return answers_text(answers, "'%s' is assigned here while its thread is not joined", variable);
    }
    *step =
        answers_text(answers, "'%s' is destroyed in '%s', so std::terminate is called", variable, function);
    return answers_text(answers, "the scope of '%s' is left here while its thread is not joined", variable);
}

void record_abort_without_exception(struct tracer *tracer, const struct outcome *outcome)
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
    const char *first, *claim = claim_without_exception(tracer, outcome, throw->function, &first);
    add_step(tracer, &path, event, first);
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
    struct abort_answer *abort = answers_abort_at(answers, id, outcome->rule);
    ids_add(&abort->types, id);
    record_exit_without_exception(tracer, outcome, (uint32_t)(abort - answers->aborts.items),
                                  verdict.trigger);
    abort = offer_path(tracer, id, outcome, path, &verdict);
    if (abort)
        abort->claim = claim;
}
