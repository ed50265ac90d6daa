#include "analysis/input/network.h"

#include <xxhash.h>

/* Bodies are built again when they are needed, so a large program's are never all in memory. */
enum { MOST_KEPT_BODIES = 4096 };

static bool is_decided(const struct input_analysis *analysis, input_question question)
{
    return analysis->answers.items[question].evidence.strength == EVIDENCE_SURE;
}

static void make_due(struct input_analysis *analysis, input_question question)
{
    struct answer *answer = &analysis->answers.items[question];
    if (answer->is_due || answer->is_expanded)
        return;
    answer->is_due = true;
    vec_push(&analysis->due, question);
}

input_question network_ask(struct input_analysis *analysis, struct question question)
{
    input_question id = map_intern(&analysis->answer_ids, XXH3_64bits(&question, sizeof question));
    if (id == analysis->answers.count)
        vec_push(&analysis->answers,
                 (struct answer){question, .reason = NO_ID, .first_link = NO_ID, .first_open = NO_ID});
    return id;
}

input_demand network_demand_id(struct input_analysis *analysis, struct demand demand)
{
    input_demand id = map_intern(&analysis->demand_ids, XXH3_64bits(&demand, sizeof demand));
    if (id == analysis->demands.count)
        vec_push(&analysis->demands, demand);
    return id;
}

/* Nobody supplies the time. Were it followed like other data, one date would make all of a program's state
 * input. */
static bool passes_clock(struct question question)
{
    return question.kind != ASK_GUARDS && question.kind != ASK_ANYWHERE &&
           (question.kind != ASK_CELL || question.b == NO_ID);
}

static void mark(struct input_analysis *analysis, input_question user, input_question reason,
                 struct input_evidence evidence)
{
    struct answer *answer = &analysis->answers.items[user];
    if (answer->evidence.strength >= evidence.strength ||
        (evidence.strength == EVIDENCE_CLOCK && !passes_clock(answer->question)))
        return;
    answer->evidence = evidence;
    answer->reason = reason;
    vec_push(&analysis->marked, user);
}

static void spread(struct input_analysis *analysis, input_question first, input_question reason,
                   struct input_evidence evidence)
{
    mark(analysis, first, reason, evidence);
    for (uint32_t i = 0; i < analysis->marked.count; i++) {
        input_question source = analysis->marked.items[i];
        for (uint32_t at = analysis->answers.items[source].first_link; at != NO_ID;
             at = analysis->links.items[at].next)
            mark(analysis, analysis->links.items[at].user, source, evidence);
    }
    analysis->marked.count = 0;
}

void network_decide(struct input_analysis *analysis, input_question user, struct input_origin origin,
                    enum evidence_strength strength)
{
    vec_push(&analysis->origins, origin);
    spread(analysis, user, NO_ID, (struct input_evidence){strength, analysis->origins.count - 1});
}

void network_link(struct input_analysis *analysis, input_question source, struct link link)
{
    struct answer *answer = &analysis->answers.items[source];
    spread(analysis, link.user, source, answer->evidence);
    if (is_decided(analysis, link.user))
        return;
    link.next = answer->first_link;
    answer->first_link = analysis->links.count;
    vec_push(&analysis->links, link);
    for (uint32_t at = answer->first_open; at != NO_ID; at = analysis->open_demands.items[at].next)
        vec_push(&analysis->deliveries,
                 (struct delivery){source, answer->first_link, analysis->open_demands.items[at].demand});
    make_due(analysis, source);
}

static void ask_callers(struct input_analysis *analysis, input_question user, definition_id function,
                        input_demand demand)
{
    network_depend(analysis, user, (struct question){ASK_CALLERS, .function = function, .a = demand},
                   BIND_SAME);
}

static bool is_about_throwing(const struct input_analysis *analysis, input_demand demand)
{
    return analysis->demands.items[demand].slot == SLOT_NEAREST ||
           analysis->demands.items[demand].slot == SLOT_SETTING;
}

/* A value does not depend on anything because an exception that skips its store is certain. */
static bool takes_demand(const struct input_analysis *analysis, struct question user, input_demand demand)
{
    return !is_about_throwing(analysis, demand) || user.kind == ASK_THROW || user.kind == ASK_RAISES ||
           (user.kind == ASK_AT_CALL && is_about_throwing(analysis, user.b));
}

static void leave_open(struct input_analysis *analysis, input_question user, input_demand demand)
{
    if (!takes_demand(analysis, analysis->answers.items[user].question, demand))
        return;
    if (is_decided(analysis, user) || !map_add(&analysis->known_open, map_pair(user, demand)))
        return;
    struct answer *answer = &analysis->answers.items[user];
    if (!budget_allows(analysis->monitor, BUDGET_INPUT_DEMANDS, answer->open_count,
                       answer->question.function)) {
        ask_callers(analysis, user, answer->question.function, demand);
        return;
    }
    vec_push(&analysis->open_demands, (struct open_demand){demand, answer->first_open});
    answer->first_open = analysis->open_demands.count - 1;
    answer->open_count++;
    for (uint32_t at = answer->first_link; at != NO_ID; at = analysis->links.items[at].next)
        vec_push(&analysis->deliveries, (struct delivery){user, at, demand});
}

void network_demand(struct input_analysis *analysis, input_question user, struct demand demand)
{
    leave_open(analysis, user, network_demand_id(analysis, demand));
}

static struct asking asking_of(struct input_analysis *analysis, input_question user)
{
    return (struct asking){analysis, user,
                           data_body_get(&analysis->bodies, analysis->answers.items[user].question.function)};
}

static void deliver(struct input_analysis *analysis, struct delivery delivery)
{
    struct link link = analysis->links.items[delivery.link];
    if (is_decided(analysis, link.user))
        return;
    definition_id function = analysis->answers.items[delivery.source].question.function;
    struct demand demand = analysis->demands.items[delivery.demand];
    bool is_control = demand.slot == SLOT_CONTROL || demand.slot == SLOT_OWN_CONTROL;
    if (link.binding == BIND_CALLERS)
        ask_callers(analysis, link.user, function, delivery.demand);
    else if (link.binding == BIND_CALL || link.binding == BIND_CALLBACK)
        bind_demand(asking_of(analysis, link.user), link, function, demand);
    else if (link.binding == BIND_ALIAS && is_control)
        depend_on_control(asking_of(analysis, link.user), link.position, link.store, true);
    else
        leave_open(analysis, link.user, delivery.demand);
}

static void expand(struct input_analysis *analysis, input_question user)
{
    struct question question = analysis->answers.items[user].question;
    struct asking asking = question.kind < ASK_CALLERS ? asking_of(analysis, user) : (struct asking){0};
    switch ((enum question_kind)question.kind) {
    case ASK_CELL: expand_cell(asking, question); break;
    case ASK_GUARDS: expand_guards(asking, question); break;
    case ASK_CONDITION: expand_condition(asking, question.a); break;
    case ASK_GIVEN: expand_given(asking, question); break;
    case ASK_OPERAND:
        depend_on_value(asking, &asking.body->unit->nodes[question.b], question.depth,
                        asking.body->control.times[question.a]);
        break;
    case ASK_THROW: expand_throw(asking, question.a); break;
    case ASK_RAISES: expand_raises(asking, question.a, question.b); break;
    case ASK_AT_CALL: expand_at_call(asking, question); break;
    case ASK_CALLERS: expand_callers(analysis, user, question); break;
    case ASK_ANYWHERE: expand_anywhere(analysis, user, question); break;
    case ASK_CLOSED:
        network_link(analysis, question.a, (struct link){user, BIND_CALLERS, .store = NO_ID});
        break;
    }
}

static bool is_wanted(const struct input_analysis *analysis, input_question question)
{
    for (uint32_t at = analysis->answers.items[question].first_link; at != NO_ID;
         at = analysis->links.items[at].next)
        if (!is_decided(analysis, analysis->links.items[at].user))
            return true;
    return false;
}

/* Breadth first, so that the nearest source is found, and little else is looked at. */
static bool step(struct input_analysis *analysis)
{
    if (analysis->deliveries.count) {
        deliver(analysis, vec_pop(&analysis->deliveries));
    } else if (analysis->first_due < analysis->due.count) {
        input_question next = analysis->due.items[analysis->first_due++];
        struct answer *answer = &analysis->answers.items[next];
        answer->is_due = false;
        if (!answer->is_expanded && is_wanted(analysis, next)) {
            answer->is_expanded = true;
            expand(analysis, next);
        }
    } else {
        analysis->due.count = analysis->first_due = 0;
        return false;
    }
    return true;
}

uint32_t network_solve(struct input_analysis *analysis, input_question question)
{
    if (!analysis->answers.items[question].is_expanded) {
        analysis->answers.items[question].is_expanded = true;
        expand(analysis, question);
    }
    definition_id function = analysis->answers.items[question].question.function;
    do {
        if (analysis->bodies.all.count > MOST_KEPT_BODIES)
            bodies_forget(&analysis->bodies);
        if (!is_decided(analysis, question) &&
            !budget_allows(analysis->monitor, BUDGET_INPUT_STEPS,
                           analysis->links.count + analysis->known_open.count, function))
            network_decide(analysis, question, (struct input_origin){ORIGIN_UNKNOWN, function, 0, NO_ID},
                           EVIDENCE_SURE);
    } while (!is_decided(analysis, question) && step(analysis));
    const struct answer *answer = &analysis->answers.items[question];
    uint32_t origin = answer->evidence.strength == EVIDENCE_NONE ? NO_ID : answer->evidence.origin;
    if (origin != NO_ID)
        network_dump(analysis, question);
    return origin;
}

void network_free(struct input_analysis *analysis)
{
    vec_free(&analysis->answers);
    vec_free(&analysis->links);
    vec_free(&analysis->open_demands);
    vec_free(&analysis->demands);
    vec_free(&analysis->origins);
    map_free(&analysis->answer_ids);
    map_free(&analysis->demand_ids);
    map_free(&analysis->known_open);
    map_free(&analysis->filled_wrappers);
    vec_free(&analysis->due);
    vec_free(&analysis->deliveries);
    vec_free(&analysis->marked);
}
