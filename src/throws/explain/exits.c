/* Finds every statement through which the exceptions of an abort leave its boundary: on each of their paths,
 * the last one that a handler of the user's could enclose. */
#include "throws/explain/tracer.h"
#include "throws/remedies.h"

enum { STATEMENTS_AT_ONCE = 64 };

struct exit_search {
    struct tracer *tracer;
    const struct outcome *outcome;
    const char *handler;         /* NULL if the exception must not be caught */
    bool is_entry;               /* the outcome's own net only starts the function that is left */
    finding_exit_vec statements; /* without their triggers */
    struct map statement_ids;
    struct multimap edges; /* by statement */
};

static const struct edge *edge_at(const struct exit_search *search, uint32_t id)
{
    return &search->tracer->solution->edges.items[id];
}

static struct finding_exit exit_at(struct tracer *tracer, const struct outcome *outcome,
                                   const struct event *statement)
{
    struct throws_answers *answers = tracer->answers;
    const struct event *end = event_of(tracer, outcome->instance);
    struct finding_exit exit = {.boundary = definition_location(answers->linkage, statement->function),
                                .location = event_location(tracer->net, statement),
                                .function = answers_function(answers, statement->function)};
    if (statement->kind != EVENT_THROW && statement->kind != EVENT_RETHROW && statement->callee != NO_ID)
        exit.callee = answers_symbol(answers, statement->callee);
    /* The compiler puts all of a unit's initialisers in one function. */
    if (g_str_equal(outcome->rule, "terminate-static") && end->boundary == BOUNDARY_PLAIN &&
        end->callee != NO_ID && end->function == statement->function) {
        exit.boundary = event_location(tracer->net, end);
        exit.function = answers_text(answers, INITIALISER_OF "%s)", answers_symbol(answers, end->callee));
    }
    return exit;
}

static void add_statement(struct exit_search *search, const struct event *event, bool can_catch,
                          uint32_t edge)
{
    uint32_t id = map_intern(&search->statement_ids, map_pair(event->function, event->location));
    if (id == search->statements.count) {
        vec_push(&search->statements, exit_at(search->tracer, search->outcome, event));
        vec_last(&search->statements).handler = can_catch ? search->handler : NULL;
    }
    multimap_add(&search->edges, id, edge);
}

/* The edge of a rethrow stands for a whole handler or callee, so the statements are looked up inside. */
static void add_rethrows(struct exit_search *search, uint32_t outer)
{
    const struct solution *solution = search->tracer->solution;
    struct map seen = {0};
    id_vec pending = {0};
    vec_push(&pending, outer);
    while (pending.count) {
        uint32_t id = vec_pop(&pending), node = edge_at(search, id)->from;
        if (edge_at(search, id)->kind == EDGE_RETHROW) {
            const struct crossing *crossing = solution_crossing(solution, id);
            const struct event *event =
                event_of(search->tracer, crossing ? crossing->instance : edge_at(search, id)->instance);
            node = crossing && event->kind == EVENT_HANDLER ? 2 * crossing->exit : NO_ID;
            if (node == NO_ID)
                add_statement(search, event, true, outer);
        }
        if (node != NO_ID && map_add(&seen, node))
            for (uint32_t at = solution->last_edges.items[node]; at != NO_ID; at = edge_at(search, at)->next)
                vec_push(&pending, at);
    }
    vec_free(&pending);
    map_free(&seen);
}

/* False if the search must go on behind the edge. */
static bool ends_at(struct exit_search *search, uint32_t id)
{
    const struct solution *solution = search->tracer->solution;
    const struct edge *edge = edge_at(search, id);
    if (edge->kind == EDGE_STEP || edge->kind == EDGE_HANDLE)
        return edge->from == NO_ID;
    const struct crossing *crossing = solution_crossing(solution, id);
    const struct event *event = event_of(search->tracer, crossing ? crossing->instance : edge->instance);
    bool is_inside =
        event->is_users && event->function != NO_ID &&
        !(search->is_entry && solution->states.items[edge->to / 2].context == search->outcome->context);
    if (edge->from == NO_ID && event->function != NO_ID)
        add_statement(search, event, is_inside && edge->instance != search->outcome->instance, id);
    else if (is_inside && edge->kind == EDGE_RETHROW)
        add_rethrows(search, id);
    else if (is_inside && event->kind != EVENT_HANDLER)
        add_statement(search, event, true, id);
    else
        return edge->from == NO_ID;
    return true;
}

static void find_statements(struct exit_search *search)
{
    struct tracer *tracer = search->tracer;
    uint32_t id = tracer->searches++;
    id_vec pending = {0};
    vec_push(&pending, search->outcome->node);
    while (pending.count)
        for (uint32_t at = tracer->solution->last_edges.items[vec_pop(&pending)]; at != NO_ID;
             at = edge_at(search, at)->next)
            if (!ends_at(search, at) && tracer->visits[edge_at(search, at)->from] != id) {
                tracer->visits[edge_at(search, at)->from] = id;
                vec_push(&pending, edge_at(search, at)->from);
            }
    vec_free(&pending);
}

static void add_exit(struct exit_search *search, const struct aborted_birth *birth, uint32_t statement)
{
    struct finding_exit exit = search->statements.items[statement];
    exit.trigger = birth->trigger;
    abort_add_exit(search->tracer->answers, birth->abort, exit);
}

/* Gives each node a bit for each of the statements, from `first` on, that its exception gets to. */
static void spread(struct exit_search *search, uint32_t first, uint32_t end, id_vec *marked)
{
    uint64_t *bits = search->tracer->statement_bits;
    const struct solution *solution = search->tracer->solution;
    for (uint32_t statement = first; statement < end; statement++)
        MULTIMAP_EACH (at, &search->edges, statement) {
            uint32_t from = edge_at(search, multimap_value(&search->edges, at))->from;
            if (from != NO_ID && !bits[from])
                vec_push(marked, from);
            if (from != NO_ID)
                bits[from] |= UINT64_C(1) << (statement - first);
        }
    for (uint32_t i = 0; i < marked->count; i++) {
        uint32_t node = marked->items[i];
        for (uint32_t at = solution->last_edges.items[node]; at != NO_ID; at = edge_at(search, at)->next) {
            uint32_t from = edge_at(search, at)->from;
            if (from != NO_ID && bits[node] & ~bits[from]) {
                bits[from] |= bits[node];
                vec_push(marked, from);
            }
        }
    }
}

static void pair_with_births(struct exit_search *search, uint32_t first, uint32_t end)
{
    struct tracer *tracer = search->tracer;
    id_vec marked = {0};
    spread(search, first, end, &marked);
    for (uint32_t i = 0; i < marked.count; i++) {
        uint64_t bits = tracer->statement_bits[marked.items[i]];
        tracer->statement_bits[marked.items[i]] = 0;
        for (uint32_t at = bits ? tracer->solution->last_edges.items[marked.items[i]] : NO_ID; at != NO_ID;
             at = edge_at(search, at)->next) {
            uint32_t id = edge_at(search, at)->from == NO_ID ? map_get(&tracer->aborted_ids, at) : NO_ID;
            for (uint64_t left = id == NO_ID ? 0 : bits; left; left &= left - 1)
                add_exit(search, &tracer->aborted.items[id], first + (uint32_t)__builtin_ctzll(left));
        }
    }
    for (uint32_t statement = first; statement < end; statement++)
        MULTIMAP_EACH (at, &search->edges, statement) {
            uint32_t id = map_get(&tracer->aborted_ids, multimap_value(&search->edges, at));
            if (id != NO_ID)
                add_exit(search, &tracer->aborted.items[id], statement);
        }
    vec_free(&marked);
}

void record_exits(struct tracer *tracer, const struct outcome *outcome)
{
    if (!tracer->aborted.count)
        return;
    const struct event *end = event_of(tracer, outcome->instance);
    struct exit_search search = {.tracer = tracer, .outcome = outcome};
    search.is_entry = outcome->context == 0 || g_str_equal(outcome->rule, "terminate-unwinding") ||
                      g_str_equal(outcome->rule, "terminate-thread") ||
                      (end->boundary != BOUNDARY_PLAIN && end->boundary != BOUNDARY_PARALLEL);
    if (!is_forced_unwinding(tracer, outcome))
        search.handler = handler_for(tracer->answers, &tracer->net->types,
                                     slot_colour(node_slot(tracer->solution, outcome->node)).type);
    if (!tracer->statement_bits)
        tracer->statement_bits = g_new0(uint64_t, tracer->solution->last_edges.count);
    find_statements(&search);
    for (uint32_t first = 0; first < search.statements.count; first += STATEMENTS_AT_ONCE)
        pair_with_births(&search, first, MIN(first + STATEMENTS_AT_ONCE, search.statements.count));
    vec_free(&search.statements);
    map_free(&search.statement_ids);
    multimap_free(&search.edges);
    tracer->aborted.count = 0;
    map_free(&tracer->aborted_ids);
}

void record_exit_without_exception(struct tracer *tracer, const struct outcome *outcome, uint32_t abort,
                                   enum trigger trigger)
{
    struct finding_exit exit = exit_at(tracer, outcome, abort_event(tracer, outcome));
    exit.trigger = trigger;
    abort_add_exit(tracer->answers, abort, exit);
}
