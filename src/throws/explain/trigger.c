#include "throws/explain/trigger.h"

#include "graph/link/identity.h"

#define NO_DEMAND NO_ID     /* only a call that is certain to throw can matter now */
#define UNASKED (NO_ID - 1) /* no followed function has seen the exception yet */

/* An exception at a node, with one thing that `function` needs of its caller in order to throw it. */
struct lead {
    uint32_t node;
    definition_id function;
    input_demand demand;
    uint32_t previous, edge; /* how it got here; NO_ID at the birth */
};

typedef VEC(struct lead) lead_vec;

struct pursuit {
    struct triggers *triggers;
    struct paths_to *paths;
    lead_vec leads;
    struct map seen;
    struct input_origin origin;
    bool needs_certainty; /* outside data has not entered yet, so nothing else counts */
    lead_vec *arrivals;   /* for the leads that get to the end; NULL if all callers are to answer them */
};

/* What the throws in a library leave open at one of its exits. */
struct library_exit {
    bool is_input;
    struct input_origin origin;
    lead_vec leads;
};

static void aim(struct paths_to *paths, uint32_t end, uint32_t last_edge)
{
    if (paths->end == end && paths->last_edge == last_edge)
        return;
    multimap_free(&paths->onwards);
    map_free(&paths->fruitless);
    vec_free(&paths->births);
    *paths = (struct paths_to){.end = end, .last_edge = last_edge, .skips_setup = paths->skips_setup};
}

/* Whether an exception is born in, or leaves, a statement that runs before any outside data has entered. */
static bool is_in_setup(struct triggers *triggers, const struct edge *edge)
{
    struct exception_net *net = triggers->net;
    const struct event *event =
        edge->kind == EDGE_UP || edge->kind == EDGE_BIRTH ? instance_event(net, edge->instance) : NULL;
    if (!event || event->function == NO_ID || !input_may_come_later(net->input, event->function))
        return false;
    id_vec positions = {0};
    event_positions(&triggers->positions, net->linkage, event, &positions);
    bool is_early = positions.count;
    VEC_EACH (position, &positions)
        is_early = is_early && input_comes_later(net->input, event->function, *position);
    vec_free(&positions);
    return is_early;
}

static void find_paths(struct paths_to *paths, struct triggers *triggers)
{
    const struct solution *solution = triggers->solution;
    if (paths->are_found)
        return;
    paths->are_found = true;
    id_vec pending = {0};
    vec_push(&pending, paths->end);
    for (uint32_t i = 0; i < pending.count; i++)
        for (uint32_t at = solution->last_edges.items[pending.items[i]]; at != NO_ID;
             at = solution->edges.items[at].next) {
            uint32_t from = solution->edges.items[at].from;
            if (solution->edges.items[at].to == paths->end && paths->last_edge != NO_ID &&
                at != paths->last_edge)
                continue;
            if (paths->skips_setup && is_in_setup(triggers, &solution->edges.items[at])) {
                paths->has_skipped = true;
                continue;
            }
            if (from == NO_ID) {
                vec_push(&paths->births, at);
                continue;
            }
            if (from != paths->end && multimap_first(&paths->onwards, from) == NO_ID)
                vec_push(&pending, from);
            multimap_add(&paths->onwards, from, at);
        }
    vec_free(&pending);
}

static uint64_t lead_key(struct lead lead)
{
    return identity_mix(identity_mix(0, lead.function), map_pair(lead.node, lead.demand));
}

static void add_lead(struct pursuit *pursuit, struct lead lead)
{
    if (map_get(&pursuit->paths->fruitless, lead_key(lead)) == NO_ID &&
        map_add(&pursuit->seen, lead_key(lead)))
        vec_push(&pursuit->leads, lead);
}

static bool counts(const struct pursuit *pursuit)
{
    return !pursuit->needs_certainty || pursuit->origin.kind == ORIGIN_CERTAIN;
}

static bool settle(struct pursuit *pursuit, enum origin_kind kind, const struct event *event)
{
    pursuit->origin = (struct input_origin){kind, event->function, event->location, NO_ID};
    return counts(pursuit);
}

/* Asks at the statement of an edge: a throw, or a call of `lead.function`. Like those below, it returns true
 * if the input decides. Else it adds what is left as leads at the edge's end. */
static bool ask_at(struct pursuit *pursuit, const struct edge *edge, struct lead lead)
{
    struct exception_net *net = pursuit->triggers->net;
    const struct event *event = instance_event(net, edge->instance);
    if (map_get(&net->certain_events, net->all.instances.items[edge->instance].subject) != NO_ID)
        return settle(pursuit, ORIGIN_CERTAIN, event);
    lead.node = edge->to;
    if (!input_follows(net->input, event->function)) {
        add_lead(pursuit, lead);
        return false;
    }
    id_vec positions = {0};
    id_vec demands = {0};
    if (lead.demand != NO_DEMAND)
        event_positions(&pursuit->triggers->positions, net->linkage, event, &positions);
    bool is_decided =
        lead.demand != NO_DEMAND && positions.count == 0 && settle(pursuit, ORIGIN_UNKNOWN, event);
    for (uint32_t i = 0; i < positions.count && !is_decided; i++) {
        uint32_t position = positions.items[i];
        input_question question =
            lead.demand == UNASKED
                ? input_ask_throw(net->input, event->function, position)
                : input_ask_caller(net->input, lead.demand, lead.function, event->function, position);
        is_decided = input_answer(net->input, question, &pursuit->origin, &demands) && counts(pursuit);
    }
    if (demands.count == 0 && net->certain_events.count)
        vec_push(&demands, NO_DEMAND);
    VEC_EACH (demand, &demands)
        add_lead(pursuit, (struct lead){edge->to, event->function, *demand, lead.previous, lead.edge});
    vec_free(&positions);
    vec_free(&demands);
    return is_decided;
}

/* Where the path says no more about the calls that led here, any of them may have. */
static bool ask_all_callers(struct pursuit *pursuit, struct lead lead)
{
    struct input_analysis *input = pursuit->triggers->net->input;
    if (lead.demand == UNASKED) {
        pursuit->origin = (struct input_origin){ORIGIN_UNKNOWN, lead.function, 0, NO_ID};
        return counts(pursuit);
    }
    return lead.demand != NO_DEMAND &&
           input_answer(input, input_ask_all_callers(input, lead.demand, lead.function), &pursuit->origin,
                        &(id_vec){0}) &&
           counts(pursuit);
}

static bool cross(struct pursuit *pursuit, struct lead lead)
{
    const struct exception_net *net = pursuit->triggers->net;
    const struct edge *edge = &pursuit->triggers->solution->edges.items[lead.edge];
    const struct event *event = edge->kind == EDGE_UP ? instance_event(net, edge->instance) : NULL;
    if (edge->kind == EDGE_LOAD ||
        (event && (event->function == NO_ID || event->kind == EVENT_EXPORT || event->kind == EVENT_CODE)))
        return ask_all_callers(pursuit, lead);
    if (event && event->kind != EVENT_HANDLER)
        return ask_at(pursuit, edge, lead);
    lead.node = edge->to;
    add_lead(pursuit, lead);
    return false;
}

/* Breadth first. On success, `last` is the lead whose edge, if it has one, brought the answer. */
static bool pursue(struct pursuit *pursuit, struct lead *last)
{
    struct paths_to *paths = pursuit->paths;
    find_paths(paths, pursuit->triggers);
    for (uint32_t id = 0; id < pursuit->leads.count; id++) {
        *last = pursuit->leads.items[id];
        if (last->node == paths->end && pursuit->arrivals)
            vec_push(pursuit->arrivals, *last);
        else if (last->node == paths->end && ask_all_callers(pursuit, *last))
            return true;
        MULTIMAP_EACH (at, &paths->onwards, last->node) {
            last->previous = id;
            last->edge = multimap_value(&paths->onwards, at);
            if (cross(pursuit, *last))
                return true;
        }
    }
    for (uint32_t id = 0; id < pursuit->leads.count && !pursuit->needs_certainty; id++)
        map_add(&paths->fruitless, lead_key(pursuit->leads.items[id]));
    return false;
}

static bool ask_at_birth(struct pursuit *pursuit, const struct edge *birth)
{
    definition_id function = instance_event(pursuit->triggers->net, birth->instance)->function;
    return ask_at(pursuit, birth, (struct lead){NO_ID, function, UNASKED, NO_ID, NO_ID});
}

static const struct library_exit *pursue_to_exit(struct triggers *triggers, uint32_t node)
{
    uint32_t id = map_intern(&triggers->pursued_exit_ids, node);
    if (id < triggers->pursued_exits.count)
        return triggers->pursued_exits.items[id];
    struct library_exit *exit = g_new0(struct library_exit, 1);
    vec_push(&triggers->pursued_exits, exit);
    struct paths_to paths = {.end = node, .last_edge = NO_ID};
    struct pursuit pursuit = {.triggers = triggers, .paths = &paths, .arrivals = &exit->leads};
    find_paths(&paths, triggers);
    VEC_EACH (birth, &paths.births)
        exit->is_input = exit->is_input || ask_at_birth(&pursuit, &triggers->solution->edges.items[*birth]);
    exit->is_input = exit->is_input || pursue(&pursuit, &(struct lead){0});
    exit->origin = pursuit.origin;
    aim(&paths, NO_ID, NO_ID);
    vec_free(&pursuit.leads);
    map_free(&pursuit.seen);
    return exit;
}

/* The solver takes a library's exception as born at the user's call. Its true throws lie behind the exits of
 * what that calls. */
static bool ask_within_library(struct pursuit *pursuit, const struct edge *birth)
{
    struct triggers *triggers = pursuit->triggers;
    id_vec nodes = {0};
    library_exits_of(&triggers->exits, birth, &nodes);
    bool has_exit = nodes.count, is_input = false;
    for (uint32_t i = 0; i < nodes.count && !is_input; i++) {
        const struct library_exit *exit = pursue_to_exit(triggers, nodes.items[i]);
        pursuit->origin = exit->origin;
        is_input = exit->is_input && counts(pursuit);
        VEC_EACH (lead, &exit->leads)
            is_input = is_input || ask_at(pursuit, birth,
                                          (struct lead){NO_ID, lead->function, lead->demand, NO_ID, NO_ID});
    }
    vec_free(&nodes);
    if (is_input)
        return true;
    const struct lead idle = {NO_ID, NO_ID, NO_DEMAND, NO_ID, NO_ID};
    return has_exit ? ask_at(pursuit, birth, idle) : ask_at_birth(pursuit, birth);
}

/* A path names only the user's code. */
static struct input_origin shown_origin(const struct exception_net *net, struct input_origin origin,
                                        const struct event *birth)
{
    if (origin.kind == ORIGIN_CERTAIN || !decl_is_system(definition_unit(net->linkage, origin.function),
                                                         definition_decl(net->linkage, origin.function)))
        return origin;
    bool is_known = origin.kind != ORIGIN_UNKNOWN && birth->callee != NO_ID;
    return (struct input_origin){is_known ? ORIGIN_CALL : ORIGIN_UNKNOWN, birth->function, birth->location,
                                 birth->callee};
}

static struct trigger_verdict judge_along(struct triggers *triggers, const struct edge *birth,
                                          struct paths_to *paths, bool needs_certainty)
{
    struct pursuit pursuit = {.triggers = triggers, .paths = paths, .needs_certainty = needs_certainty};
    struct lead last = {NO_ID, NO_ID, NO_DEMAND, NO_ID, NO_ID};
    bool is_joined = triggers->net->all.instances.items[birth->instance].join != NO_ID;
    bool is_input = (is_joined ? ask_within_library : ask_at_birth)(&pursuit, birth) ||
                    (pursuit.leads.count && pursue(&pursuit, &last));
    struct trigger_verdict verdict = {.trigger = is_input ? TRIGGER_INPUT : TRIGGER_INTERNAL};
    if (is_input)
        verdict.origin =
            shown_origin(triggers->net, pursuit.origin, instance_event(triggers->net, birth->instance));
    uint32_t node =
        is_input && last.edge != NO_ID ? triggers->solution->edges.items[last.edge].to : birth->to;
    id_vec backwards = {0};
    for (; is_input && last.edge != NO_ID; last = pursuit.leads.items[last.previous])
        vec_push(&backwards, last.edge);
    while (backwards.count)
        vec_push(&verdict.edges, vec_pop(&backwards));
    while (is_input && paths->skips_setup && node != paths->end) {
        vec_push(&verdict.edges, multimap_value(&paths->onwards, multimap_first(&paths->onwards, node)));
        node = triggers->solution->edges.items[vec_last(&verdict.edges)].to;
    }
    vec_free(&backwards);
    vec_free(&pursuit.leads);
    map_free(&pursuit.seen);
    return verdict;
}

/* Where the input seems to decide, the paths through the program's setup are taken apart from the rest. */
static struct trigger_verdict judge(struct triggers *triggers, uint32_t id)
{
    const struct edge *birth = &triggers->solution->edges.items[id];
    struct trigger_verdict verdict = judge_along(triggers, birth, &triggers->paths, false);
    if (verdict.trigger != TRIGGER_INPUT || verdict.origin.kind == ORIGIN_CERTAIN)
        return verdict;
    struct paths_to *later = &triggers->later_paths;
    later->skips_setup = true;
    aim(later, triggers->paths.end, triggers->paths.last_edge);
    find_paths(later, triggers);
    if (!later->has_skipped)
        return verdict;
    vec_free(&verdict.edges);
    verdict.trigger = TRIGGER_INTERNAL;
    if (!is_in_setup(triggers, birth) &&
        (birth->to == later->end || multimap_first(&later->onwards, birth->to) != NO_ID))
        verdict = judge_along(triggers, birth, later, false);
    return verdict.trigger == TRIGGER_INPUT ? verdict : judge_along(triggers, birth, &triggers->paths, true);
}

struct trigger_verdict trigger_of_birth(struct triggers *triggers, uint32_t birth, uint32_t end)
{
    aim(&triggers->paths, end, NO_ID);
    return judge(triggers, birth);
}

static void find_raising_edges(struct triggers *triggers)
{
    for (uint32_t id = 0; id < triggers->solution->edges.count; id++) {
        const struct edge *edge = &triggers->solution->edges.items[id];
        if (edge->kind == EDGE_STEP || edge->kind == EDGE_HANDLE || edge->instance == NO_ID)
            continue;
        const struct event *event = instance_event(triggers->net, edge->instance);
        if (event->is_users)
            multimap_add(&triggers->raising_edges, map_pair(event->function, event->location), id);
    }
}

struct trigger_verdict trigger_of_statement(struct triggers *triggers, definition_id function,
                                            location_id location, uint32_t type)
{
    const struct solution *solution = triggers->solution;
    if (triggers->raising_edges.entries.count == 0)
        find_raising_edges(triggers);
    struct trigger_verdict verdict = {TRIGGER_INPUT, {ORIGIN_UNKNOWN, function, location, NO_ID}, {0}};
    MULTIMAP_EACH (at, &triggers->raising_edges, map_pair(function, location)) {
        uint32_t end = solution->edges.items[multimap_value(&triggers->raising_edges, at)].to;
        if (slot_colour(node_slot(solution, end)).type != type)
            continue;
        aim(&triggers->paths, end, multimap_value(&triggers->raising_edges, at));
        find_paths(&triggers->paths, triggers);
        VEC_EACH (birth, &triggers->paths.births) {
            verdict = judge(triggers, *birth);
            vec_free(&verdict.edges);
            if (verdict.trigger == TRIGGER_INPUT)
                return verdict;
        }
    }
    return verdict;
}

struct trigger_verdict trigger_of_empty_rethrow(struct triggers *triggers, const struct event *event)
{
    struct exception_net *net = triggers->net;
    struct trigger_verdict verdict = {
        TRIGGER_INPUT, {ORIGIN_UNKNOWN, event->function, event->location, NO_ID}, {0}};
    id_vec positions = {0};
    if (event->kind == EVENT_RETHROW && input_follows(net->input, event->function))
        event_positions(&triggers->positions, net->linkage, event, &positions);
    bool is_input = positions.count == 0;
    VEC_EACH (position, &positions) {
        input_question question = input_ask_throw(net->input, event->function, *position);
        is_input = is_input || input_answer(net->input, input_ask_anywhere(net->input, question),
                                            &verdict.origin, &(id_vec){0});
    }
    vec_free(&positions);
    verdict.trigger = is_input ? TRIGGER_INPUT : TRIGGER_INTERNAL;
    return verdict;
}

void triggers_free(struct triggers *triggers)
{
    aim(&triggers->paths, NO_ID, NO_ID);
    aim(&triggers->later_paths, NO_ID, NO_ID);
    VEC_EACH (exit, &triggers->pursued_exits) {
        vec_free(&(*exit)->leads);
        g_free(*exit);
    }
    vec_free(&triggers->pursued_exits);
    map_free(&triggers->pursued_exit_ids);
    library_exits_free(&triggers->exits);
    call_positions_free(&triggers->positions);
    multimap_free(&triggers->raising_edges);
}
