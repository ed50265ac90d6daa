/* Builds a program's loader, and decides which functions get a net. */
#include "analysis/memory/dump.h"
#include "graph/link/identity.h"
#include "throws/build/build.h"
#include "throws/checks/valueless.h"

enum { LARGE_WAVE = 500 };

uint64_t net_key(const struct program_builder *builder, uint64_t key)
{
    return builder->format_facts ? identity_mix(key, builder->format_facts) : key;
}

uint32_t build_event(struct program_builder *builder, struct event event)
{
    vec_push(&builder->out->events, event);
    return builder->out->events.count - 1;
}

uint32_t build_place(struct program_builder *builder)
{
    return net_new_place(&builder->out->all, builder->net);
}

struct net_instance *build_instance(struct program_builder *builder, enum template_role role,
                                    const uint32_t *access, uint32_t event)
{
    return net_add(&builder->out->all, builder->net, builder->out->semantics->templates[role], access, event);
}

static struct event function_event(const struct program_builder *builder, enum event_kind kind,
                                   definition_id definition)
{
    if (definition == NO_ID)
        return (struct event){kind, NO_ID, 0, NO_ID, 0, false, BOUNDARY_PLAIN};
    const struct gim_decl *decl = definition_decl(builder->out->linkage, definition);
    bool is_users = !decl_is_system(definition_unit(builder->out->linkage, definition), decl);
    return (struct event){kind, definition, decl->location, NO_ID, 0, is_users, BOUNDARY_PLAIN};
}

/* A C compiler's word is worth nothing here: it knows of no exceptions. */
bool cannot_throw(const struct linkage *linkage, definition_id definition)
{
    return definition_unit(linkage, definition)->header->language == LANGUAGE_CXX &&
           (definition_decl(linkage, definition)->flags & DECL_IS_NOTHROW);
}

static uint32_t variant_net(struct program_builder *builder, definition_id definition, frame_id frame,
                            variant_id variant)
{
    uint64_t signature = points_to_frame_signature(builder->points_to, frame);
    uint64_t key = net_key(builder, signature ? signature : definition);
    variant = variant ? variant_refined(builder->values, definition, variant) : variant;
    key = variant ? identity_mix(~key, variant) : key;
    uint32_t net = map_get(&builder->function_nets, key);
    if (net != NO_ID)
        return net;
    uint32_t known = map_get(&builder->net_counts, definition);
    known = known == NO_ID ? 0 : known;
    if (variant && !budget_allows(builder->out->monitor, BUDGET_VARIANTS, known, definition))
        return variant_net(builder, definition, frame, NO_VARIANT);
    map_set(&builder->net_counts, definition, known + (variant != NO_VARIANT));
    uint32_t subject = build_event(builder, function_event(builder, EVENT_CODE, definition));
    net = composition_declare(&builder->out->all, NET_FUNCTION, subject, NO_ID);
    map_set(&builder->function_nets, key, net);
    vec_push(&builder->unbuilt,
             (struct unbuilt_net){definition, net,
                                  signature ? frame : points_to_general_frame(builder->points_to, definition),
                                  variant, builder->format_facts});
    return net;
}

static uint32_t function_net(struct program_builder *builder, definition_id definition, frame_id frame)
{
    return variant_net(builder, definition, frame, NO_VARIANT);
}

static uint32_t join_definitions(struct program_builder *builder, const uint32_t *definitions, uint32_t count)
{
    id_vec nets = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(&nets, function_net(builder, definitions[i], NO_ID));
    uint32_t join = count ? composition_join(&builder->out->all, nets.items, count, false) : NO_ID;
    vec_free(&nets);
    return join;
}

static bool is_modelled(void *context, symbol_id symbol)
{
    struct exception_net *net = context;
    return model_find(&net->semantics->library, net->linkage, symbol) != NULL;
}

static bool is_replaced(void *context, symbol_id symbol)
{
    struct exception_net *net = context;
    return is_modelled(net, symbol) &&
           !model_uses_body(model_find(&net->semantics->library, net->linkage, symbol));
}

static void resolve_symbols(struct program_builder *builder, const uint32_t *symbols, uint32_t count,
                            id_vec *definitions, id_vec *bodiless)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t known = definitions->count;
        if (!is_modelled(builder->out, symbols[i]))
            program_resolve(builder->program, symbols[i], definitions);
        if (definitions->count == known ||
            definition_decl(builder->out->linkage, vec_last(definitions))->kind != DECL_FUNCTION) {
            definitions->count = known;
            vec_push(bodiless, symbols[i]);
        }
    }
    ids_sort_unique(definitions);
}

static struct callees *new_callees(struct program_builder *builder, const uint32_t *symbols, uint32_t count)
{
    const struct linkage *linkage = builder->out->linkage;
    struct callees *callees = g_new0(struct callees, 1);
    id_vec definitions = {0};
    resolve_symbols(builder, symbols, count, &definitions, &callees->bodiless);
    callees->cannot_throw = true;
    VEC_EACH (definition, &definitions)
        callees->cannot_throw &= cannot_throw(linkage, *definition);
    callees->join = join_definitions(builder, definitions.items, definitions.count);
    vec_free(&definitions);
    vec_push(&builder->callees, callees);
    return callees;
}

const struct callees *callees_of_symbols(struct program_builder *builder, const uint32_t *symbols,
                                         uint32_t count)
{
    return new_callees(builder, symbols, count);
}

static struct callees *remembered(struct program_builder *builder, struct map *known, uint64_t key,
                                  const uint32_t *symbols, uint32_t count)
{
    key = net_key(builder, key);
    if (map_get(known, key) != NO_ID)
        return builder->callees.items[map_get(known, key)];
    map_set(known, key, builder->callees.count);
    return new_callees(builder, symbols, count);
}

const struct callees *callees_of_list(struct program_builder *builder, id_vec *symbols)
{
    const struct callees *callees = remembered(
        builder, &builder->callees_by_class, XXH3_64bits(symbols->items, symbols->count * sizeof(symbol_id)),
        symbols->items, symbols->count);
    vec_free(symbols);
    return callees;
}

const struct callees *callees_of_symbol(struct program_builder *builder, symbol_id symbol)
{
    return remembered(builder, &builder->callees_by_symbol, symbol, &symbol, 1);
}

const struct callees *callees_of_set(struct program_builder *builder, uint32_t set)
{
    const struct target_set *targets = &builder->reach.targets.sets.items[set];
    struct callees *callees =
        remembered(builder, &builder->callees_by_set, set, targets->symbols.items, targets->symbols.count);
    callees->is_open = targets->is_open || targets->symbols.count == 0;
    return callees;
}

const struct callees *callees_of_class(struct program_builder *builder, uint64_t class)
{
    id_vec symbols = {0};
    if (map_get(&builder->callees_by_class, net_key(builder, class)) == NO_ID)
        targets_of_class(&builder->reach.targets, class, &symbols);
    const struct callees *callees =
        remembered(builder, &builder->callees_by_class, class, symbols.items, symbols.count);
    vec_free(&symbols);
    return callees;
}

const struct callees *callees_of_targets(struct program_builder *builder, const call_target_vec *targets)
{
    uint64_t key = net_key(builder, 0);
    VEC_EACH (target, targets)
        key += identity_mix(identity_mix(0, target->symbol),
                            points_to_frame_signature(builder->points_to, target->frame));
    if (map_get(&builder->callees_by_targets, key) != NO_ID)
        return builder->callees.items[map_get(&builder->callees_by_targets, key)];
    struct callees *callees = g_new0(struct callees, 1);
    callees->cannot_throw = true;
    id_vec nets = {0};
    VEC_EACH (target, targets) {
        if (target->frame == NO_ID) {
            vec_push(&callees->bodiless, target->symbol);
            continue;
        }
        definition_id definition = points_to_frame_definition(builder->points_to, target->frame);
        callees->cannot_throw &= cannot_throw(builder->out->linkage, definition);
        vec_push(&nets, function_net(builder, definition, target->frame));
    }
    ids_sort_unique(&nets);
    callees->join = nets.count ? composition_join(&builder->out->all, nets.items, nets.count, false) : NO_ID;
    vec_free(&nets);
    map_set(&builder->callees_by_targets, key, builder->callees.count);
    vec_push(&builder->callees, callees);
    return callees;
}

static void add_variant(struct program_builder *builder, const struct verdict *verdict,
                        definition_id definition, frame_id frame, struct callees *callees, id_vec *nets)
{
    vec_push(nets, variant_net(builder, definition, frame,
                               verdict_variant_of(builder->values, verdict, definition)));
    callees->cannot_throw &= cannot_throw(builder->out->linkage, definition);
}

static void add_listed_targets(struct program_builder *builder, const struct verdict *verdict,
                               const call_target_vec *frames, struct callees *callees, id_vec *nets)
{
    for (uint32_t i = 0; i < verdict->target_count; i++) {
        definition_id definition = verdict_targets(builder->values, verdict)[i].definition;
        uint32_t known = nets->count;
        for (uint32_t j = 0; frames && j < frames->count; j++)
            if (frames->items[j].frame != NO_ID &&
                points_to_frame_definition(builder->points_to, frames->items[j].frame) == definition)
                add_variant(builder, verdict, definition, frames->items[j].frame, callees, nets);
        if (nets->count == known)
            add_variant(builder, verdict, definition, NO_ID, callees, nets);
    }
}

static void add_all_targets(const struct call_site *site, const call_target_vec *frames,
                            struct callees *callees, id_vec *nets)
{
    struct program_builder *builder = site->builder;
    if (frames) {
        VEC_EACH (target, frames)
            if (target->frame == NO_ID)
                vec_push(&callees->bodiless, target->symbol);
            else
                add_variant(builder, &site->verdict,
                            points_to_frame_definition(builder->points_to, target->frame), target->frame,
                            callees, nets);
        return;
    }
    uint32_t id = targets_of_call(&builder->reach.targets, site->unit, site->call);
    const struct target_set *set = &builder->reach.targets.sets.items[id];
    id_vec definitions = {0};
    resolve_symbols(builder, set->symbols.items, set->symbols.count, &definitions, &callees->bodiless);
    VEC_EACH (definition, &definitions)
        add_variant(builder, &site->verdict, *definition, NO_ID, callees, nets);
    callees->is_open = set->is_open;
    vec_free(&definitions);
}

const struct callees *callees_of_verdict(const struct call_site *site, const call_target_vec *frames)
{
    struct program_builder *builder = site->builder;
    struct callees callees = {.cannot_throw = true};
    id_vec nets = {0};
    if (site->verdict.is_partial)
        add_all_targets(site, frames, &callees, &nets);
    else
        add_listed_targets(builder, &site->verdict, frames, &callees, &nets);
    ids_sort_unique(&nets);
    uint64_t key = XXH3_64bits_withSeed(
        nets.items, nets.count * sizeof *nets.items,
        XXH3_64bits(callees.bodiless.items, callees.bodiless.count * sizeof(symbol_id)) + callees.is_open);
    if (map_get(&builder->callees_by_targets, key) == NO_ID) {
        callees.join =
            nets.count ? composition_join(&builder->out->all, nets.items, nets.count, false) : NO_ID;
        map_set(&builder->callees_by_targets, key, builder->callees.count);
        vec_push(&builder->callees, g_memdup2(&callees, sizeof callees));
    } else {
        vec_free(&callees.bodiless);
    }
    vec_free(&nets);
    return builder->callees.items[map_get(&builder->callees_by_targets, key)];
}

static int compare_unbuilt(const void *left, const void *right)
{
    const struct unbuilt_net *a = left;
    const struct unbuilt_net *b = right;
    uint64_t first = map_pair(a->definition, a->net);
    uint64_t second = map_pair(b->definition, b->net);
    return (first > second) - (first < second);
}

/* Callees come in waves. A large one is built in the order of the units, so that few are in memory at once.
 */
static void build_declared(struct program_builder *builder)
{
    while (builder->unbuilt.count) {
        __typeof__(builder->unbuilt) wave = builder->unbuilt;
        builder->unbuilt = (__typeof__(wave)){0};
        if (wave.count > LARGE_WAVE)
            vec_sort(&wave, compare_unbuilt);
        VEC_EACH (unbuilt, &wave) {
            linkage_visit(builder->out->linkage, unbuilt->definition);
            builder->net = unbuilt->net;
            builder->format_facts = unbuilt->format_facts;
            build_function(builder, unbuilt);
            builder->format_facts = 0;
        }
        vec_free(&wave);
    }
}

/* The order of static initialisers, and of exit handlers, is a free choice: each leads back to `place`. */
static void call_in_any_order(struct program_builder *builder, const id_vec *joins, uint32_t place,
                              uint32_t raised)
{
    uint32_t event = build_event(builder, function_event(builder, EVENT_CALL, NO_ID));
    VEC_EACH (join, joins)
        BUILD(builder, USE_CALL_WITH_EXCEPTIONS, event, place, place, raised)->join = *join;
}

static void call_from_outside(struct program_builder *builder, uint32_t place, struct event event,
                              uint32_t join)
{
    event.value = colour_pack((struct colour){.type = ANY_TYPE});
    BUILD(builder, USE_OUTSIDE_CALL, build_event(builder, event), place)->join = join;
}

static void join_each(struct program_builder *builder, const id_vec *definitions, id_vec *joins)
{
    VEC_EACH (definition, definitions)
        vec_push(joins, join_definitions(builder, definition, 1));
}

static uint32_t raised_place(void *place)
{
    return *(uint32_t *)place;
}

/* What the libraries run at start-up has no call in the program, so it gets a net of its own, placed at
 * `main`. */
static uint32_t build_libraries_start(struct program_builder *builder)
{
    struct exception_net *net = builder->out;
    summary_id start = machine_start(net->outside->summaries);
    if (builder->program->main == NO_ID || !machine_escape_count(net->outside->summaries, start))
        return NO_ID;
    struct event event = function_event(builder, EVENT_CODE, builder->program->main);
    uint32_t subject = build_event(builder, event);
    uint32_t id = builder->net = composition_declare(&net->all, NET_FUNCTION, subject, NO_ID);
    net_begin(&net->all, id);
    uint32_t in = build_place(builder), out = build_place(builder), raised = build_place(builder);
    BUILD(builder, USE_BODY, subject, in, out, raised);
    BUILD(builder, USE_ACTION, subject, in, out);
    build_summary(&(struct call_site){builder, .event = event, .in = in, .out = out, .raise = raised_place,
                                      .context = &raised, .guarded = NO_ID,
                                      .point = {NO_ID, event.function, 0}},
                  NO_ID, start);
    return composition_join(&net->all, &id, 1, false);
}

static void build_program(struct program_builder *builder, uint32_t loader)
{
    const struct reach *reach = &builder->reach;
    uint32_t main = builder->program->main;
    uint32_t main_join = join_definitions(builder, &main, main != NO_ID);
    uint32_t callback_join =
        callees_of_symbols(builder, reach->called_back.items, reach->called_back.count)->join;
    id_vec start_joins = {0};
    id_vec export_joins = {0};
    join_each(builder, &reach->at_start, &start_joins);
    join_each(builder, &reach->at_exit, &builder->exit_joins);
    join_each(builder, &reach->exported, &export_joins);
    uint32_t libraries_join = build_libraries_start(builder);
    if (libraries_join != NO_ID)
        vec_push(&start_joins, libraries_join);
    /* The functions go first, since they register the exit handlers. */
    build_declared(builder);
    ids_sort_unique(&builder->exit_joins);

    enum {
        INITIALISE,
        INITIALISED,
        MAIN,
        RETURNED,
        FINALISE,
        FINALISED,
        MAIN_RAISED,
        STATIC_RAISED,
        ACCESS_COUNT
    };
    uint32_t places[ACCESS_COUNT];
    builder->net = loader;
    net_begin(&builder->out->all, loader);
    for (size_t i = 0; i < ACCESS_COUNT; i++)
        places[i] = build_place(builder);
    uint32_t subject = builder->out->all.nets.items[loader].subject;
    uint32_t plain = build_event(builder, function_event(builder, EVENT_CODE, NO_ID));
    build_instance(builder, USE_LOADER, places, subject);
    call_in_any_order(builder, &start_joins, places[INITIALISE], places[STATIC_RAISED]);
    BUILD(builder, USE_ACTION, plain, places[INITIALISE], places[INITIALISED]);
    if (main == NO_ID)
        BUILD(builder, USE_ACTION, plain, places[MAIN], places[RETURNED]);
    else
        BUILD(builder, USE_CALL_WITH_EXCEPTIONS, plain, places[MAIN], places[RETURNED], places[MAIN_RAISED])
            ->join = main_join;
    for (uint32_t i = 0; i < export_joins.count; i++)
        call_from_outside(builder, places[MAIN],
                          function_event(builder, EVENT_EXPORT, reach->exported.items[i]),
                          export_joins.items[i]);
    if (callback_join != NO_ID)
        call_from_outside(builder, places[MAIN], function_event(builder, EVENT_CODE, NO_ID), callback_join);
    call_in_any_order(builder, &builder->exit_joins, places[FINALISE], places[STATIC_RAISED]);
    BUILD(builder, USE_ACTION, plain, places[FINALISE], places[FINALISED]);
    vec_free(&start_joins);
    vec_free(&export_joins);
}

static void build_the_rest(struct program_builder *builder, bool *is_built)
{
    id_vec definitions = {0};
    program_functions(builder->program, &definitions);
    VEC_EACH (definition, &definitions)
        if (!is_built[*definition] && map_get(&builder->net_counts, *definition) == NO_ID)
            function_net(builder, *definition, NO_ID);
    build_declared(builder);
    VEC_EACH (definition, &definitions)
        is_built[*definition] = true;
    vec_free(&definitions);
}

static uint32_t build_loader(struct program_builder *builder)
{
    uint32_t subject = build_event(builder, function_event(builder, EVENT_BOUNDARY, builder->program->main));
    uint32_t loader = composition_declare(&builder->out->all, NET_LOADER, subject, NO_ID);
    build_program(builder, loader);
    return loader;
}

static void forget_nets(struct program_builder *builder)
{
    VEC_EACH (callees, &builder->callees) {
        vec_free(&(*callees)->bodiless);
        g_free(*callees);
    }
    struct map *maps[] = {&builder->function_nets,  &builder->net_counts,       &builder->callees_by_symbol,
                          &builder->callees_by_set, &builder->callees_by_class, &builder->callees_by_targets};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    vec_free(&builder->callees);
    vec_free(&builder->unbuilt);
    vec_free(&builder->exit_joins);
    builder->coroutines = NULL;
}

/* A draft shows which exceptions abort. It is kept if a closer look at those changes nothing. */
static uint32_t build_with_draft(struct program_builder *builder)
{
    struct exception_net *net = builder->out;
    struct composition earlier = net->all;
    uint32_t events = net->events.count, proofs = net->proofs.count;
    net->all = (struct composition){0};
    uint32_t loader = build_loader(builder);
    if (values_were_starved(builder->values))
        focus_on_aborts(builder, loader);
    if (!values_look_closer(builder->values) && !earlier.nets.count)
        return loader;
    forget_nets(builder);
    composition_free(&net->all);
    net->all = earlier;
    net->events.count = events;
    map_free(&net->certain_events);
    map_free(&net->prebuilt_events);
    net->proofs.count = proofs;
    return build_loader(builder);
}

static bool starts_threads(struct exception_net *net, const struct reach *reach)
{
    VEC_EACH (call, &reach->outside_calls) {
        const struct model *model = model_find(&net->semantics->library, net->linkage, call->callee);
        for (uint32_t i = 0; model && i < model->clauses.count; i++)
            if (model->clauses.items[i].action == ACTION_THREAD_OBJECT)
                return true;
    }
    return false;
}

uint32_t exception_net_add(struct exception_net *net, const struct program *program, bool *is_built)
{
    struct program_builder builder = {.out = net, .program = program};
    reach_compute(&builder.reach, program, LIMIT_CONSTRUCTION_DEPTH, is_replaced, net);
    outside_free(net->outside);
    net->outside = outside_new(&net->semantics->surroundings, &builder.reach, &net->types);
    input_analysis_free(net->input);
    net->input = input_analysis_new(&builder.reach, &net->semantics->library, net->monitor);
    builder.formats = format_checker_new(net->outside, &net->types);
    builder.may_be_valueless = program_may_leave_valueless(&net->semantics->library, program, &builder.reach);
    builder.starts_threads = starts_threads(net, &builder.reach);
    thread_uses_init(&builder.thread_uses, program, &net->semantics->library);
    if (builder.starts_threads)
        thread_uses_find_forgotten(&builder.thread_uses, &builder.reach);
    builder.points_to =
        points_to_solve(&builder.reach, net->monitor, &net->semantics->library, &net->semantics->carriers);
    builder.values = values_new(net, &builder.reach, builder.points_to);
    memory_dump(&builder.reach, builder.points_to, &net->semantics->library, net->monitor);
    VEC_EACH (definition, &builder.reach.construction.exceeded)
        budget_spent(net->monitor, BUDGET_CONSTRUCTION_DEPTH, *definition);
    linkage_release_pages(net->linkage);
    uint32_t loader = build_with_draft(&builder);
    if (is_built)
        build_the_rest(&builder, is_built);

    thread_uses_free(&builder.thread_uses);
    values_free(builder.values);
    format_checker_free(builder.formats);
    points_to_free(builder.points_to);
    input_analysis_keep_reach(net->input);
    forget_nets(&builder);
    linkage_release_pages(net->linkage);
    return loader;
}

void exception_net_init(struct exception_net *net, struct monitor *monitor, struct semantics *semantics)
{
    *net = (struct exception_net){.linkage = monitor->linkage, .monitor = monitor, .semantics = semantics};
    semantics->library.linkage = net->linkage;
    semantics->carriers.library = &semantics->library;
    exception_types_init(&net->types);
    VEC_EACH (class, &semantics->library.classes) {
        uint32_t type = exception_class_named(&net->types, class->name);
        net->types.types.items[type].has_known_bases = true;
        net->types.types.items[type].bases.count = 0;
        VEC_EACH (name, &class->bases) {
            struct exception_base base = {exception_class_named(&net->types, *name), true, false};
            vec_push(&net->types.types.items[type].bases, base);
        }
    }
}

void exception_net_free(struct exception_net *net)
{
    composition_free(&net->all);
    vec_free(&net->events);
    vec_free(&net->proofs);
    input_analysis_free(net->input);
    map_free(&net->certain_events);
    outside_free(net->outside);
    vec_free(&net->prebuilt_throws);
    map_free(&net->prebuilt_events);
    exception_types_free(&net->types);
    arena_free(&net->captions);
}
