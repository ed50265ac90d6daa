/* Takes escapes through the handlers of each call, and on to the callers. */
#include "library/machine/solver.h"

#include "graph/link/identity.h"

#include <assert.h>

/* Past these, an escape forgets the handlers that it has passed, so that more may seem to leave. */
enum { LONGEST_LIST = 12, MOST_FILTERED = 20000 };

struct machine_summaries *machine_summaries_new(struct prebuilt_files *files, struct exception_types *types,
                                                struct machine_client client)
{
    struct machine_summaries *summaries = g_new0(struct machine_summaries, 1);
    *summaries = (struct machine_summaries){
        .files = files, .library = files->library, .types = types, .client = client};
    vec_push(&summaries->lists, (struct exception_list){0});
    summaries->start = add_summary(summaries, (struct prebuilt_place){0}, NULL);
    return summaries;
}

summary_id add_summary(struct machine_summaries *summaries, struct prebuilt_place place, const char *symbol)
{
    vec_push(&summaries->functions, (struct summarised){.place = place, .symbol = symbol});
    return summaries->functions.count - 1;
}

struct escape escape_of(enum escape_source source, uint32_t subject)
{
    return (struct escape){.subject = subject,
                           .file = NO_ID,
                           .only = ANY_TYPE,
                           .handled = NO_ID,
                           .source = (uint8_t)source,
                           .argument = ANY_ARGUMENT};
}

static uint32_t escape_id(struct machine_summaries *summaries, struct escape escape)
{
    static_assert(sizeof escape == 5 * sizeof(uint32_t) + 8, "padding would be hashed");
    uint32_t id = map_intern(&summaries->escape_ids, XXH3_64bits(&escape, sizeof escape));
    if (id == summaries->escapes.count)
        vec_push(&summaries->escapes, escape);
    return id;
}

static bool has_type(const struct escape *escape)
{
    return escape->source == ESCAPE_THROWN || escape->source == ESCAPE_UNKNOWN;
}

static bool is_callback(const struct escape *escape)
{
    return escape->source >= ESCAPE_POINTER;
}

static bool is_current(const struct escape *escape)
{
    return escape->source == ESCAPE_CURRENT || escape->source == ESCAPE_CAPTURED;
}

static bool list_has(const struct machine_summaries *summaries, uint32_t list, uint32_t type)
{
    for (; list; list = summaries->lists.items[list].rest)
        if (summaries->lists.items[list].type == type)
            return true;
    return false;
}

/* Lists descend, so that each set has one. */
static uint32_t list_with(struct machine_summaries *summaries, uint32_t list, uint32_t type)
{
    struct exception_list head = summaries->lists.items[list];
    if (list && head.type >= type) {
        if (head.type == type)
            return list;
        list = list_with(summaries, head.rest, type);
        type = head.type;
    }
    uint32_t id = map_intern(&summaries->list_ids, map_pair(list, type)) + 1;
    if (id == summaries->lists.count)
        vec_push(&summaries->lists,
                 (struct exception_list){type, list, summaries->lists.items[list].length + 1});
    return id;
}

static enum match match_of(struct machine_summaries *summaries, uint32_t handler, const struct escape *escape)
{
    if (has_type(escape) || handler == ANY_TYPE)
        return exception_match(summaries->types, handler,
                               escape->source == ESCAPE_THROWN ? escape->subject : ANY_TYPE);
    return handler == escape->only                        ? MATCH_ALWAYS
           : list_has(summaries, escape->except, handler) ? MATCH_NEVER
                                                          : MATCH_MAYBE;
}

/* What is left of an escape if a handler takes it, or does not. False if nothing is. */
static bool narrow(struct machine_summaries *summaries, struct escape *escape, uint32_t handler,
                   bool is_taken)
{
    enum match match = match_of(summaries, handler, escape);
    if (match != MATCH_MAYBE || has_type(escape) || summaries->escapes.count > MOST_FILTERED)
        return match != (is_taken ? MATCH_NEVER : MATCH_ALWAYS);
    if (is_taken)
        escape->only = handler;
    else if (summaries->lists.items[escape->except].length < LONGEST_LIST)
        escape->except = list_with(summaries, escape->except, handler);
    return true;
}

/* False for one that can make no finding, and keep no handler alive. */
static bool seal(const struct machine_summaries *summaries, summary_id function, struct escape *escape,
                 enum escape_fate fate)
{
    escape->fate = (uint8_t)fate;
    if (fate == FATE_CAUGHT) {
        escape->only = ANY_TYPE;
        escape->except = 0;
        return escape->source == ESCAPE_CURRENT || (is_callback(escape) && summaries->client.may_rethrow);
    }
    if (fate == FATE_LEAVES || fate == FATE_STORED || !has_type(escape))
        return true;
    const struct prebuilt_part *part = summaries->functions.items[function].place.part;
    escape->is_trusted = escape->doubts && part && file_of_part(summaries, part)->is_installed;
    return escape->cause == CAUSE_ORDINARY && !escape->needs_mask;
}

static void keep(struct machine_summaries *summaries, summary_id id, struct escape escape,
                 struct held_escape held)
{
    held.escape = escape_id(summaries, escape);
    if (!map_add(&summaries->held, map_pair(id, held.escape)))
        return;
    vec_push(&summaries->unsent, (struct machine_site){id, summaries->functions.items[id].escapes.count});
    vec_push(&summaries->functions.items[id].escapes, held);
}

static void end_with(struct machine_summaries *summaries, summary_id id, struct escape escape,
                     struct held_escape held, enum escape_fate fate)
{
    if (seal(summaries, id, &escape, fate))
        keep(summaries, id, escape, held);
}

static void make_live(struct machine_summaries *summaries, summary_id id, uint32_t part)
{
    bool *is_live = summaries->functions.items[id].is_live;
    if (part != NO_ID && !is_live[part]) {
        is_live[part] = true;
        vec_push(&summaries->unread, (struct machine_site){id, part});
    }
}

static uint32_t handler_at(struct machine_summaries *summaries, summary_id function, uint32_t number)
{
    uint32_t id = map_intern(&summaries->handler_ids, map_pair(function, number));
    if (id == summaries->handlers.count)
        vec_push(&summaries->handlers, (struct machine_handler){0});
    return id;
}

static void route(struct machine_summaries *summaries, struct machine_site site, struct escape escape,
                  struct held_escape held, uint32_t way);

/* What a callback is told of the exception that is being handled. A callback's own exception may be one that
 * it was told of in turn, and such a chain has to end. */
static uint32_t handled_for(struct machine_summaries *summaries, struct escape caught)
{
    if (has_type(&caught) || summaries->escapes.count > MOST_FILTERED)
        return caught.source == ESCAPE_THROWN ? caught.subject : ANY_TYPE;
    caught.argument = ANY_ARGUMENT;
    caught.handled = handles_escape(&caught) ? ANY_TYPE : caught.handled;
    return FIRST_HANDLED_ESCAPE + escape_id(summaries, caught);
}

/* Puts what a handler has caught in the place of "the current exception". */
static void substitute(struct machine_summaries *summaries, summary_id function,
                       struct waiting_escape waiting, struct held_escape held)
{
    struct machine_site site = {function, waiting.call};
    struct escape pattern = summaries->escapes.items[waiting.held.escape];
    struct escape caught = summaries->escapes.items[held.escape];
    if (is_callback(&pattern)) {
        struct escape callback = pattern;
        callback.handled = handled_for(summaries, caught);
        route(summaries, site, callback, waiting.held, 0);
        /* What the callback cannot be told in full goes on as if it rethrew that. */
        if (callback.handled != ANY_TYPE && !handles_escape(&caught) && caught.handled != ANY_TYPE)
            return;
    }
    bool is_left = narrow(summaries, &caught, pattern.only, true);
    for (uint32_t list = pattern.except; list && is_left; list = summaries->lists.items[list].rest)
        is_left = narrow(summaries, &caught, summaries->lists.items[list].type, false);
    if (is_left && seal(summaries, function, &caught, pattern.fate))
        route(summaries, site, caught, held, 0);
}

static void catch_in(struct machine_summaries *summaries, summary_id function, uint32_t number,
                     struct escape escape, struct held_escape held)
{
    end_with(summaries, function, escape, held, FATE_CAUGHT);
    uint32_t id = handler_at(summaries, function, number);
    held.escape = escape_id(summaries, escape);
    if (!map_add(&summaries->caught, map_pair(id, held.escape)))
        return;
    vec_push(&summaries->handlers.items[id].caught, held);
    for (uint32_t i = 0; i < summaries->handlers.items[id].waiting.count; i++)
        substitute(summaries, function, summaries->handlers.items[id].waiting.items[i], held);
}

static void take_way(struct machine_summaries *summaries, summary_id function, const struct code_way *way,
                     struct escape escape, struct held_escape held)
{
    const struct machine_code *code = summaries->functions.items[function].code;
    make_live(summaries, function, way->part);
    if (!way->ends.count)
        end_with(summaries, function, escape, held, FATE_TERMINATES);
    for (uint32_t i = way->ends.first; i < way->ends.first + way->ends.count; i++)
        if (code->numbers.items[i] == END_LEAVES)
            keep(summaries, function, escape, held);
        else
            catch_in(summaries, function, code->numbers.items[i], escape, held);
}

/* Tries the call's ways from that one on. */
static void route(struct machine_summaries *summaries, struct machine_site site, struct escape escape,
                  struct held_escape held, uint32_t way)
{
    const struct code_call *call = call_at(summaries, site);
    for (; call && escape.fate == FATE_LEAVES && way < call->ways.count; way++) {
        const struct summarised *function = &summaries->functions.items[site.function];
        const struct code_way *ways = function->code->ways.items + call->ways.first;
        uint32_t type =
            ways[way].type
                ? machine_type(summaries, (struct prebuilt_place){function->place.part, ways[way].type})
                : ANY_TYPE;
        struct escape taken = escape;
        bool is_taken = narrow(summaries, &taken, type, true);
        uint32_t next = way;
        while (next < call->ways.count && ways[next].kind == WAY_ALLOWS)
            next++;
        if (is_taken && next != way)
            route(summaries, site, taken, held, next + 1);
        else if (is_taken)
            take_way(summaries, site.function, &ways[way], taken, held);
        /* A handler whose type cannot be read may take anything, or nothing. */
        if ((type != ANY_TYPE || !ways[way].type) && !narrow(summaries, &escape, type, false))
            return;
    }
    keep(summaries, site.function, escape, held);
}

static void arrive_at(struct machine_summaries *summaries, struct machine_site site, struct escape escape,
                      struct held_escape held)
{
    const struct code_call *call = call_at(summaries, site);
    bool sees_handler = is_current(&escape) || (is_callback(&escape) && summaries->client.may_rethrow &&
                                                escape.handled == NO_ID && escape.fate != FATE_THREAD);
    if (!call || call->handler == NO_ID || !sees_handler) {
        route(summaries, site, escape, held, 0);
        return;
    }
    uint32_t id = handler_at(summaries, site.function, call->handler);
    held.escape = escape_id(summaries, escape);
    if (!map_add(&summaries->caught, identity_mix(map_pair(id, held.escape), site.call)))
        return;
    struct waiting_escape waiting = {site.call, held};
    vec_push(&summaries->handlers.items[id].waiting, waiting);
    for (uint32_t i = 0; i < summaries->handlers.items[id].caught.count; i++)
        substitute(summaries, site.function, waiting, summaries->handlers.items[id].caught.items[i]);
}

void raise_escape(struct machine_summaries *summaries, struct machine_site site, struct escape escape)
{
    arrive_at(summaries, site, escape, (struct held_escape){.callee = NO_ID});
}

static void send(struct machine_summaries *summaries, summary_id callee, uint32_t index,
                 struct machine_caller caller)
{
    struct escape escape =
        summaries->escapes.items[summaries->functions.items[callee].escapes.items[index].escape];
    const struct code_call *call = call_at(summaries, caller.site);
    if (escape.argument != ANY_ARGUMENT && (call || !caller.passes_arguments)) {
        uint8_t passed = caller.passes_arguments ? call->passed[escape.argument] : PASSED_OTHER;
        /* The library's own functions and objects are among the call's other targets. */
        if (passed == PASSED_ZERO || passed == PASSED_OWN)
            return;
        escape.argument = MIN(passed, ANY_ARGUMENT);
    }
    if (!call && has_type(&escape) && escape.fate == FATE_LEAVES && caller.fate == FATE_LEAVES)
        escape.doubts |= DOUBT_INDIRECT;
    if (caller.fate != FATE_LEAVES && escape.fate == FATE_LEAVES &&
        !seal(summaries, caller.site.function, &escape, caller.fate))
        return;
    arrive_at(summaries, caller.site, escape, (struct held_escape){0, callee, index});
}

void add_caller(struct machine_summaries *summaries, summary_id callee, struct machine_caller caller)
{
    uint64_t key = identity_mix(map_pair(caller.site.function, caller.site.call),
                                map_pair(callee, 2U * caller.fate + caller.passes_arguments));
    if (!map_add(&summaries->links, key))
        return;
    vec_push(&summaries->functions.items[callee].callers, caller);
    for (uint32_t i = 0, count = summaries->functions.items[callee].escapes.count; i < count; i++)
        send(summaries, callee, i, caller);
}

summary_id machine_function(struct machine_summaries *summaries, struct prebuilt_place place)
{
    uint32_t id = map_get(&summaries->function_ids, place_key(place));
    if (id != NO_ID)
        return id;
    id = add_summary(summaries, place, image_name(&place.part->image, place.address));
    map_set(&summaries->function_ids, place_key(place), id);
    map_add(&file_of_part(summaries, place.part)->used, place_key(place));
    vec_push(&summaries->unread, (struct machine_site){id, NO_ID});
    return id;
}

static void begin_function(struct machine_summaries *summaries, summary_id id)
{
    struct prebuilt_place place = summaries->functions.items[id].place;
    if (is_surely_harmless(summaries, place.part))
        return;
    machine_use_part(summaries, place.part);
    const struct machine_code *code = prebuilt_code(summaries->files, place);
    summaries->functions.items[id].code = code;
    summaries->functions.items[id].is_live = g_new0(bool, code->parts.count);
    make_live(summaries, id, 0);
    VEC_EACH (way, &code->ways)
        if (way->type)
            note_caught_class(summaries,
                              machine_type(summaries, (struct prebuilt_place){place.part, way->type}));
    take_addresses(summaries, place.part, &code->taken);
    VEC_EACH (address, &code->taken) {
        struct prebuilt_place taken = {place.part, *address};
        if (map_get(&place.part->image.resolvers, place.address) != NO_ID &&
            image_is_code(&place.part->image, *address))
            call_address(summaries, (struct machine_caller){{id, NO_ID}, FATE_LEAVES, true}, taken);
    }
}

static void read_part(struct machine_summaries *summaries, summary_id id, uint32_t number)
{
    const struct machine_code *code = summaries->functions.items[id].code;
    struct code_part part = code->parts.items[number];
    for (uint32_t i = part.calls.first; i < part.calls.first + part.calls.count; i++)
        read_machine_call(summaries, (struct machine_site){id, i});
    for (uint32_t i = part.next.first; i < part.next.first + part.next.count; i++)
        make_live(summaries, id, code->numbers.items[i]);
}

/* All code goes first, and escapes in the order in which they arise, so that their trails are short. */
void machine_solve(struct machine_summaries *summaries)
{
    while (summaries->unread.count || summaries->sent < summaries->unsent.count) {
        if (!summaries->unread.count) {
            struct machine_site next = summaries->unsent.items[summaries->sent++];
            for (uint32_t i = 0; i < summaries->functions.items[next.function].callers.count; i++)
                send(summaries, next.function, next.call,
                     summaries->functions.items[next.function].callers.items[i]);
            continue;
        }
        struct machine_site next = vec_pop(&summaries->unread);
        if (next.call == NO_ID)
            begin_function(summaries, next.function);
        else
            read_part(summaries, next.function, next.call);
    }
}
