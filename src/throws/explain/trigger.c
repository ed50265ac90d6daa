#include "throws/explain/trigger.h"

#include "analysis/input/callees.h"
#include "graph/link/identity.h"

/* An exception at a node, with one thing that `function` needs of its caller in order to throw it. */
struct lead {
    uint32_t node;
    definition_id function;
    input_demand demand;     /* NO_ID for none: only a call that is certain to throw can matter then */
    uint32_t previous, edge; /* how it got here; NO_ID at the birth */
};

struct pursuit {
    struct triggers *triggers;
    VEC(struct lead) leads;
    struct map seen;
    struct input_origin origin;
};

static void forget_paths(struct triggers *triggers)
{
    multimap_free(&triggers->onwards);
    map_free(&triggers->fruitless);
    vec_free(&triggers->births);
    triggers->has_paths = false;
}

static void aim(struct triggers *triggers, uint32_t end, uint32_t last_edge)
{
    if (triggers->end != end || triggers->last_edge != last_edge)
        forget_paths(triggers);
    triggers->end = end;
    triggers->last_edge = last_edge;
}

static void find_paths(struct triggers *triggers)
{
    const struct solution *solution = triggers->solution;
    uint32_t end = triggers->end;
    if (triggers->has_paths)
        return;
    triggers->has_paths = true;
    id_vec pending = {0};
    vec_push(&pending, end);
    while (pending.count)
        for (uint32_t at = solution->last_edges.items[vec_pop(&pending)]; at != NO_ID;
             at = solution->edges.items[at].next) {
            uint32_t from = solution->edges.items[at].from;
            if (solution->edges.items[at].to == end && triggers->last_edge != NO_ID &&
                at != triggers->last_edge)
                continue;
            if (from == NO_ID) {
                vec_push(&triggers->births, at);
                continue;
            }
            if (from != end && multimap_first(&triggers->onwards, from) == NO_ID)
                vec_push(&pending, from);
            multimap_add(&triggers->onwards, from, at);
        }
    vec_free(&pending);
}

static uint64_t lead_key(struct lead lead)
{
    return identity_mix(identity_mix(0, lead.function), map_pair(lead.node, lead.demand));
}

static void add_lead(struct pursuit *pursuit, struct lead lead)
{
    if (map_get(&pursuit->triggers->fruitless, lead_key(lead)) == NO_ID &&
        map_add(&pursuit->seen, lead_key(lead)))
        vec_push(&pursuit->leads, lead);
}

static bool settle(struct pursuit *pursuit, enum origin_kind kind, const struct event *event)
{
    pursuit->origin = (struct input_origin){kind, event->function, event->location, NO_ID};
    return true;
}

/* Asks at the statement of an edge: a throw, or else a call of `lead.function`. True if the input decides;
 * else it adds what is left as leads at the edge's end. */
static bool ask_at(struct pursuit *pursuit, const struct edge *edge, struct lead lead)
{
    struct exception_net *net = pursuit->triggers->net;
    const struct event *event = instance_event(net, edge->instance);
    if (map_get(&net->certain_events, net->all.instances.items[edge->instance].subject) != NO_ID)
        return settle(pursuit, ORIGIN_CERTAIN, event);
    bool is_birth = edge->from == NO_ID;
    id_vec positions = {0};
    id_vec demands = {0};
    bool is_decided = false;
    if (is_birth || lead.demand != NO_ID) {
        if (is_users_function(net->linkage, event->function))
            event_positions(&pursuit->triggers->positions, net->linkage, event, &positions);
        is_decided = positions.count == 0 && settle(pursuit, ORIGIN_UNKNOWN, event);
    }
    for (uint32_t i = 0; i < positions.count && !is_decided; i++) {
        uint32_t position = positions.items[i];
        input_question question =
            is_birth ? input_ask_throw(net->input, event->function, position)
                     : input_ask_caller(net->input, lead.demand, lead.function, event->function, position);
        is_decided = input_answer(net->input, question, &pursuit->origin, &demands);
    }
    if (demands.count == 0 && net->certain_events.count)
        vec_push(&demands, NO_ID);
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
    return lead.demand != NO_ID &&
           input_answer(input, input_ask_all_callers(input, lead.demand, lead.function), &pursuit->origin,
                        &(id_vec){0});
}

static bool cross(struct pursuit *pursuit, struct lead lead)
{
    const struct exception_net *net = pursuit->triggers->net;
    const struct edge *edge = &pursuit->triggers->solution->edges.items[lead.edge];
    const struct event *event = edge->kind == EDGE_UP ? instance_event(net, edge->instance) : NULL;
    if (edge->kind == EDGE_LOAD ||
        (event && (event->function == NO_ID || event->kind == EVENT_EXPORT || event->kind == EVENT_CODE)))
        return ask_all_callers(pursuit, lead);
    if (event && event->kind != EVENT_HANDLER && is_users_function(net->linkage, event->function))
        return ask_at(pursuit, edge, lead);
    lead.node = edge->to;
    add_lead(pursuit, lead);
    return false;
}

/* Breadth first. On success, `last` is the lead whose edge, if it has one, brought the answer. */
static bool pursue(struct pursuit *pursuit, struct lead *last)
{
    struct triggers *triggers = pursuit->triggers;
    for (uint32_t id = 0; id < pursuit->leads.count; id++) {
        *last = pursuit->leads.items[id];
        if (last->node == triggers->end && ask_all_callers(pursuit, *last))
            return true;
        MULTIMAP_EACH (at, &triggers->onwards, last->node) {
            last->previous = id;
            last->edge = multimap_value(&triggers->onwards, at);
            if (cross(pursuit, *last))
                return true;
        }
    }
    VEC_EACH (lead, &pursuit->leads)
        map_add(&triggers->fruitless, lead_key(*lead));
    return false;
}

static struct trigger_verdict judge(struct triggers *triggers, uint32_t birth)
{
    struct pursuit pursuit = {.triggers = triggers};
    struct lead last = {NO_ID, NO_ID, NO_ID, NO_ID, NO_ID};
    bool is_input = ask_at(&pursuit, &triggers->solution->edges.items[birth], last);
    if (!is_input && pursuit.leads.count) {
        find_paths(triggers);
        is_input = pursue(&pursuit, &last);
    }
    struct trigger_verdict verdict = {is_input ? TRIGGER_INPUT : TRIGGER_INTERNAL, pursuit.origin, {0}};
    id_vec backwards = {0};
    for (; is_input && last.edge != NO_ID; last = pursuit.leads.items[last.previous])
        vec_push(&backwards, last.edge);
    while (backwards.count)
        vec_push(&verdict.edges, vec_pop(&backwards));
    vec_free(&backwards);
    vec_free(&pursuit.leads);
    map_free(&pursuit.seen);
    return verdict;
}

struct trigger_verdict trigger_of_birth(struct triggers *triggers, uint32_t birth, uint32_t end)
{
    aim(triggers, end, NO_ID);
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
        aim(triggers, end, multimap_value(&triggers->raising_edges, at));
        find_paths(triggers);
        VEC_EACH (birth, &triggers->births) {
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
    if (event->kind == EVENT_RETHROW && is_users_function(net->linkage, event->function))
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
    forget_paths(triggers);
    call_positions_free(&triggers->positions);
    multimap_free(&triggers->raising_edges);
}
