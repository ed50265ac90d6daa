/* Keeps the summaries of functions, and turns them into answers. */
#include "analysis/memory/origins.h"

#include <xxhash.h>

static uint32_t intern(struct effect_table *table, const struct write_summary *summary)
{
    for (uint64_t key = XXH3_64bits(summary, sizeof *summary);; key++) {
        uint32_t id = map_intern(&table->distinct_ids, key);
        if (id == table->distinct.count)
            vec_push(&table->distinct, arena_copy(&table->arena, summary, sizeof *summary));
        if (memcmp(table->distinct.items[id], summary, sizeof *summary) == 0)
            return id;
    }
}

const struct write_summary *write_summary_of(struct effect_table *table, uint32_t id)
{
    uint32_t distinct = *(const uint32_t *)summaries_get(&table->summaries, id);
    return table->distinct.items[distinct];
}

/* The first two distinct summaries. */
enum { SUMMARY_OF_NOTHING, SUMMARY_OF_ANYTHING };

static void list_callees(struct effect_table *table, uint32_t id, id_vec *callees)
{
    const struct linkage *linkage = table->linkage;
    if (id >= linkage->definitions.count) {
        const id_vec *bodies = id >= summary_id_of_set(table, 0)
                                   ? callees_of_target_set(&table->callees, id - summary_id_of_set(table, 0))
                                   : callees_hidden(&table->callees, id - summary_id_of_hidden(table, 0));
        VEC_EACH (body, bodies)
            vec_push(callees, *body);
        return;
    }
    struct code_site site = {id, definition_unit(linkage, id), 0};
    const struct gim_node *statements = site_statements(linkage, id);
    struct callee_list scratch = {0};
    for (; site.position < statements->operand_count; site.position++)
        if (node_operand(site.unit, statements, site.position)->op == OP_CALL)
            call_list_summaries(table, site, node_operand(site.unit, statements, site.position), &scratch,
                                callees);
    callee_list_free(&scratch);
}

static void survey(struct summaries *summaries, uint32_t id, void *state, id_vec *callees)
{
    struct effect_table *table = summaries->context;
    bool is_function = id < table->linkage->definitions.count;
    if (is_function && table->summarised_count++ == LIMIT_EFFECT_FUNCTIONS)
        budget_spent(table->monitor, BUDGET_EFFECT_FUNCTIONS, id);
    if (is_function && (table->summarised_count > LIMIT_EFFECT_FUNCTIONS ||
                        definition_unit(table->linkage, id)->header->language == LANGUAGE_FORTRAN))
        *(uint32_t *)state = SUMMARY_OF_ANYTHING;
    else
        list_callees(table, id, callees);
}

static region_set overwritten_by_type(struct effect_table *table, const struct unit *unit, type_id pointee)
{
    if (!pointee)
        return REGIONS_NONE;
    if (!pointee_is_record(table->regions, unit, pointee))
        return addresses_any(&table->addresses, pointee_kind(table->regions, unit, pointee));
    return region_set_of_object(table->regions, unit, pointee, OWNER_ANY);
}

static type_id parameter_pointee(const struct effect_table *table, definition_id function, uint32_t index)
{
    const struct unit *unit = definition_unit(table->linkage, function);
    return pointee_of(unit, node_operand(unit, site_parameters(table->linkage, function), index)->type);
}

region_set effects_on_parameters(struct effect_table *table, definition_id function, origin_set overwritten)
{
    region_set set = REGIONS_NONE;
    ORIGIN_EACH(index, overwritten)
    set = region_set_union(table->regions, set,
                           overwritten_by_type(table, definition_unit(table->linkage, function),
                                               parameter_pointee(table, function, (uint32_t)index)));
    return set;
}

/* Of what a library's function does to a summarised object, only the fact remains. Nobody reads an object
 * after its destructor. */
static void hide_details(struct effect_table *table, definition_id function, struct write_summary *summary)
{
    const struct unit *unit = definition_unit(table->linkage, function);
    const struct gim_decl *decl = definition_decl(table->linkage, function);
    for (uint32_t i = 0; i < TRACKED_ARGUMENTS && decl_is_system(unit, decl); i++) {
        region_set *written = &summary->written[ORIGIN_ARGUMENT + i];
        if (*written == REGIONS_NONE || !decl->subject ||
            !type_is_summarised(table->regions, unit, decl->subject) ||
            !type_is_summarised(table->regions, unit, parameter_pointee(table, function, i)))
            continue;
        *written = REGIONS_NONE;
        summary->overwritten |= 1U << i;
    }
    if (decl->flags & DECL_IS_DESTRUCTOR) {
        summary->written[ORIGIN_ARGUMENT] = REGIONS_NONE;
        summary->overwritten &= ~ORIGIN_BIT(ORIGIN_ARGUMENT);
    }
}

static struct write_summary summarise_body(struct effect_table *table, definition_id function)
{
    struct effect_frame frame = {table, table->regions,
                                 .site = {function, definition_unit(table->linkage, function), 0}};
    frame_bind_parameters(&frame);
    frame_run_body(&frame);
    struct write_summary summary = frame_finish(&frame);
    hide_details(table, function, &summary);
    return summary;
}

static void join(struct regions *regions, struct write_summary *into, const struct write_summary *summary)
{
    for (enum origin origin = 0; origin < ORIGIN_OWN; origin++)
        into->written[origin] = region_set_union(regions, into->written[origin], summary->written[origin]);
    for (enum origin origin = 0; origin <= ORIGIN_OWN; origin++)
        into->stored[origin] |= summary->stored[origin];
    traced_value_join(regions, &into->result, summary->result);
    into->overwritten |= summary->overwritten;
    into->synchronises |= summary->synchronises;
}

/* Any one of several functions. If code out of view calls them, all that they write is elsewhere. */
static struct write_summary summarise_choice(struct effect_table *table, const id_vec *bodies, bool is_hidden)
{
    struct effect_frame frame = {table, .regions = table->regions};
    struct write_summary all = {0};
    VEC_EACH (body, bodies) {
        struct write_summary summary = *write_summary_of(table, *body);
        for (enum origin origin = 0; origin < ORIGIN_OWN; origin++) {
            frame_write(&frame, is_hidden ? ELSEWHERE : ORIGIN_BIT(origin), summary.written[origin]);
            summary.written[origin] = REGIONS_NONE;
        }
        if (is_hidden) {
            frame_write(&frame, ELSEWHERE, effects_on_parameters(table, *body, summary.overwritten));
            summary = (struct write_summary){.synchronises = summary.synchronises};
        }
        join(table->regions, &all, &summary);
    }
    struct write_summary written = frame_finish(&frame);
    join(table->regions, &all, &written);
    return all;
}

static bool revise(struct summaries *summaries, uint32_t id, void *state, const id_vec *callees)
{
    struct effect_table *table = summaries->context;
    uint32_t *distinct = state, before = *distinct;
    if (before == SUMMARY_OF_ANYTHING)
        return false;
    struct write_summary summary = id < table->linkage->definitions.count
                                       ? summarise_body(table, id)
                                       : summarise_choice(table, callees, id < summary_id_of_set(table, 0));
    join(table->regions, &summary, table->distinct.items[before]);
    *distinct =
        summary.written[ORIGIN_ELSEWHERE] == REGIONS_ALL ? SUMMARY_OF_ANYTHING : intern(table, &summary);
    return *distinct != before;
}

struct effect_table *effect_table_new(struct reach *reach, const struct points_to *points_to,
                                      struct regions *regions, struct library *library,
                                      struct monitor *monitor)
{
    static const struct summary_rules rules = {sizeof(uint32_t), survey, revise, NULL};
    struct effect_table *table = g_new(struct effect_table, 1);
    *table = (struct effect_table){reach->targets.program->linkage,
                                   regions,
                                   library,
                                   monitor,
                                   .callees = {reach, points_to, regions, .library = library},
                                   .addresses = {&table->callees, .monitor = monitor},
                                   .summaries = {.rules = &rules, .context = table}};
    struct write_summary summary = {0};
    intern(table, &summary);
    for (enum origin origin = 0; origin < ORIGIN_OWN; origin++)
        summary.written[origin] = REGIONS_ALL;
    summary.stored[ORIGIN_ELSEWHERE] = ELSEWHERE - 1;
    summary.result.origins = ELSEWHERE;
    intern(table, &summary);
    return table;
}

void effect_table_free(struct effect_table *table)
{
    if (!table)
        return;
    callee_table_free(&table->callees);
    addresses_free(&table->addresses);
    summaries_free(&table->summaries);
    vec_free(&table->distinct);
    map_free(&table->distinct_ids);
    map_free(&table->library_parts);
    map_free(&table->in_threads);
    map_free(&table->answer_ids);
    vec_free(&table->answers);
    arena_free(&table->arena);
    g_free(table);
}

region_set effects_of_threads(struct effect_table *table)
{
    return write_summary_of(table, summary_id_of_hidden(table, HIDDEN_CONCURRENT))->written[ORIGIN_ELSEWHERE];
}

region_set effects_of_bytes(struct effect_table *table)
{
    return addresses_any(&table->addresses, KIND_CHARACTER);
}

static bool may_run_in_thread(struct effect_table *table, definition_id function)
{
    id_vec pending = {0};
    if (!table->in_threads.count)
        vec_push(&pending, summary_id_of_hidden(table, HIDDEN_THREADS));
    while (pending.count) {
        uint32_t id = vec_pop(&pending);
        if (map_add(&table->in_threads, id))
            list_callees(table, id, &pending);
    }
    vec_free(&pending);
    return map_get(&table->in_threads, function) != NO_ID;
}

/* A library that synchronises expects its clients to have threads. */
static region_set seen_by_synchronising(struct effect_table *table, definition_id function, uint32_t how)
{
    bool has_clients = table->callees.reach->targets.program->main == NO_ID && how & SYNCHRONISES_SURELY;
    return has_clients || may_run_in_thread(table, function) ? REGIONS_ALL : effects_of_threads(table);
}

static uint32_t kept_arguments(struct effect_table *table, const struct write_summary *summary,
                               const struct unit *unit, const type_id *pointees)
{
    origin_set held = summary->result.origins;
    for (enum origin origin = 0; origin <= ORIGIN_OWN; origin++)
        held |= summary->stored[origin];
    uint32_t kept = ~UINT32_C(0) << TRACKED_ARGUMENTS | (uint32_t)(held & (ORIGIN_BIT(ORIGIN_BEHIND) - 1));
    /* A container's elements are as good as a part of it. */
    for (uint32_t i = 0; i < TRACKED_ARGUMENTS; i++)
        if (held & ORIGIN_BIT(ORIGIN_BEHIND + i) &&
            region_set_has_summarised(table->regions,
                                      region_set_of_object(table->regions, unit, pointees[i], OWNER_ANY)))
            kept |= 1U << i;
    return kept;
}

static struct call_effects answer(struct effect_table *table, const struct write_summary *summary,
                                  definition_id function, const type_id *pointees)
{
    const struct unit *unit = definition_unit(table->linkage, function);
    struct call_effects effects = {.kept = kept_arguments(table, summary, unit, pointees)};
    id_vec elsewhere = {0};
    for (enum origin origin = 0; origin < ORIGIN_OWN; origin++) {
        if (origin < ORIGIN_BEHIND && pointees[origin])
            effects.through[origin] = summary->written[origin];
        else
            vec_push(&elsewhere, summary->written[origin]);
    }
    ORIGIN_EACH(index, summary->overwritten)
    effects.through[index] = region_set_union(table->regions, effects.through[index],
                                              overwritten_by_type(table, unit, pointees[index]));
    if (summary->synchronises)
        vec_push(&elsewhere, seen_by_synchronising(table, function, summary->synchronises));
    effects.elsewhere = region_set_union_all(table->regions, &elsewhere);
    vec_free(&elsewhere);
    return effects;
}

struct call_effects effects_of_function(struct effect_table *table, definition_id function)
{
    type_id pointees[TRACKED_ARGUMENTS];
    for (uint32_t i = 0; i < TRACKED_ARGUMENTS; i++)
        pointees[i] = parameter_pointee(table, function, i);
    return answer(table, write_summary_of(table, function), function, pointees);
}

/* The call is summarised as if it were the whole of a function, whose parameters are its arguments. */
static struct call_effects find_effects_of_call(struct effect_table *table, definition_id caller,
                                                uint32_t position)
{
    const struct unit *unit = definition_unit(table->linkage, caller);
    const struct gim_node *call = node_operand(unit, site_statements(table->linkage, caller), position);
    struct effect_frame frame = {table, table->regions, .site = {caller, unit, position}};
    uint32_t count = call->operand_count - CALL_FIRST_ARGUMENT;
    g_autofree struct traced_argument *arguments = g_new(struct traced_argument, count + 1);
    type_id pointees[TRACKED_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        type_id type = call_argument(unit, call, i)->type, pointee = external_pointee(unit, call, i);
        arguments[i] = (struct traced_argument){
            frame_convert(&frame, frame_parameter(&frame, i, type), pointee_of(unit, type), pointee),
            pointee};
        if (i < TRACKED_ARGUMENTS)
            pointees[i] = pointee_of(unit, type);
    }
    do {
        frame.is_stale = false;
        frame.result = frame_call(&frame, call, arguments);
    } while (frame.is_stale);
    if (node_operand(unit, call, CALL_RESULT)->op == OP_NONE)
        frame.result = (struct traced_value){0};
    struct write_summary summary = frame_finish(&frame);
    return answer(table, &summary, caller, pointees);
}

struct call_effects effects_of_call(struct effect_table *table, definition_id caller, uint32_t position)
{
    uint32_t id = map_intern(&table->answer_ids, map_pair(caller, position));
    if (id == table->answers.count)
        vec_push(&table->answers, find_effects_of_call(table, caller, position));
    return table->answers.items[id];
}
