/* Runs each function that may throw, callees first, so that what they settle themselves costs their callers
 * nothing. */
#include "analysis/access.h"
#include "throws/values/kept/watch.h"
#include "throws/values/tables.h"

struct general general_so_far(const struct values *values, definition_id function)
{
    uint32_t id = map_get(&values->general_ids, function);
    return id == NO_ID ? (struct general){0} : values->generals.items[id];
}

/* As the program starts, the first `argc` are there and the next is null. Later they may have been changed.
 */
term_id argument_of_main(struct run *run, term_id address, term_id loaded)
{
    struct terms *terms = &run->terms;
    struct term leaf = *term_at(terms, loaded);
    if (term_base(terms, address) != run->argv || leaf.kind != TERM_LEAF || leaf.a != address ||
        !(leaf.flags & TERM_IS_POINTER))
        return loaded;
    term_id end = term_add_scaled(terms, run->argv, run->argc, leaf.range.high > UINT32_MAX ? 8 : 4);
    /* Only an index that is seen to be unchecked, or checked too weakly, is shown to reach the null. */
    bool is_plain =
        !run->is_argc_shared && (term_is_constant(terms, term_subtract(terms, address, run->argv)) ||
                                 facts_imply_readily(&run->facts, term_at_most(terms, address, end)));
    term_id is_null = is_plain ? term_equal(terms, address, end) : TERM_ZERO;
    if (leaf.b > run->at_main)
        return term_choice(
            terms,
            term_and(terms, is_null, term_operator(terms, OP_TUPLE, loaded, end, (struct interval){0, 1})),
            TERM_ZERO, loaded);
    leaf.range.low = 1;
    leaf.c = loaded;
    return term_choice(terms, term_less(terms, address, end), term_leaf(terms, leaf),
                       term_choice(terms, is_null, TERM_ZERO, loaded));
}

struct interval range_of_possible(struct possible_values possible, struct scalar scalar)
{
    struct interval range = {possible.low, possible.high};
    bool fits = possible.is_known && scalar.kind != SCALAR_OTHER && !interval_is_empty(range) &&
                interval_within(range, scalar_range(scalar));
    return fits ? range : scalar_range(scalar);
}

void bind_unknown_parameters(struct activation *frame, struct path_state *state)
{
    struct run *run = frame->run;
    const struct plan *plan = frame->plan;
    const struct unit *unit = plan->cfg.unit;
    const struct gim_node *parameters = function_part(unit, plan->decl, FUNCTION_PARAMETERS);
    bool is_main = plan->definition == run->values->program->main && parameters->operand_count >= 2;
    bool is_method = type_resolved(unit, unit->decls[plan->decl].type)->kind == TYPE_METHOD;
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        decl_id decl = node_operand(unit, parameters, i)->ref;
        struct scalar scalar = scalar_of_type(unit, unit->decls[decl].type);
        struct possible_values possible =
            invariant_of_parameter(run->values->invariants, plan->definition, i);
        struct interval range = range_of_possible(possible, scalar);
        if (type_is_aggregate(unit, unit->decls[decl].type))
            scalar.kind = SCALAR_POINTER;
        if (type_resolved(unit, unit->decls[decl].type)->kind == TYPE_REFERENCE || (is_method && !i) ||
            (is_main && i < 2))
            range.low = MAX(range.low, MIN(range.high, 1));
        term_id value = term_unknown(
            &run->terms, range, TERM_IS_INHERITED | (scalar.kind == SCALAR_POINTER ? TERM_IS_POINTER : 0));
        run->self = is_method && !i ? value : run->self;
        if (is_main && i < 2)
            *(i ? &run->argv : &run->argc) = value;
        if (is_main && i == 0)
            run->is_argc_shared = map_get(&plan->slots, decl) % SLOT_KIND_COUNT == SLOT_OBJECT;
        if (is_main && i == 1)
            memory_note_owner(&run->memory, value, (struct region){KIND_POINTER, OWNER_ELEMENT, 0});
        bind_variable(frame, state, decl, value_as_listed(run, value, possible, scalar));
    }
    if (plan->result && unit->decls[plan->result].flags & DECL_IS_BY_REFERENCE) {
        term_id result = memory_new_object(&run->memory, OBJECT_VARIABLE);
        memory_escape(&run->memory, result);
        bind_variable(frame, state, plan->result, result);
    }
}

history_id memory_at_main(struct run *run)
{
    struct values *values = run->values;
    region_set written = effects_of_threads(values->effects);
    VEC_EACH (initialiser, &values->reach->at_start)
        written = region_set_union(values->regions, written,
                                   effects_of_function(values->effects, *initialiser).elsewhere);
    run->memory.is_start = true;
    run->at_main = memory_havoc(&run->memory, FIRST_HISTORY, written);
    return run->at_main;
}

static struct interval range_of_place(void *context, const struct memory_place *place)
{
    struct values *values = context;
    bool is_named = place->region.owner >= FIRST_NAMED_OWNER && place->scalar.kind != SCALAR_OTHER;
    return is_named ? range_of_possible(invariant_of_region(values->invariants, place->region), place->scalar)
                    : scalar_range(place->scalar);
}

static bool is_frozen(void *context, const struct unit *unit, decl_id global)
{
    struct global_constancy constancy =
        invariant_constancy(((struct values *)context)->invariants, unit, global);
    return constancy.is_constant && constancy.initialiser == NO_ID;
}

static term_id read_named(struct memory *memory, const struct memory_place *place, term_id leaf)
{
    struct run *run = (struct run *)(void *)((char *)memory - offsetof(struct run, memory));
    note_named_leaf(run, leaf, place);
    if (place->facet || place->scalar.kind == SCALAR_OTHER)
        return leaf;
    term_id listed = value_as_listed(run, leaf, invariant_of_region(run->values->invariants, place->region),
                                     place->scalar);
    note_named_leaf(run, listed, place);
    return listed;
}

struct run *begin_run(struct values *values, definition_id root)
{
    struct run *run = values->run;
    if (!run) {
        run = values->run = g_new0(struct run, 1);
        run->values = values;
        run->facts.terms = &run->terms;
        run->memory = (struct memory){&run->terms,
                                      &run->facts,
                                      values->regions,
                                      values->program,
                                      effects_of_bytes(values->effects),
                                      range_of_place,
                                      is_frozen,
                                      .context = values,
                                      table_read,
                                      read_named};
    }
    terms_clear(&run->terms);
    facts_clear(&run->facts);
    memory_clear(&run->memory);
    run->root = root;
    run->self = NO_TERM;
    run->named_places.count = run->failed_paths.count = 0;
    map_free(&run->named_leaves);
    run->origins.count = 0;
    map_free(&run->text_sizes);
    run->argc = run->argv = NO_TERM;
    run->is_starved = run->minds_callers = run->facts.ran_out = false;
    return run;
}

struct general run_on_unknowns(struct values *values, struct plan *plan)
{
    struct run *run = begin_run(values, plan->definition);
    struct activation frame = {.run = run,
                               .plan = plan,
                               .observation = observation_new(run, plan),
                               .wanted = LEADS_TO_SITE,
                               .last_step = run_steps(run) + values->run_steps};
    struct path_state start = {
        EMPTY_PATH, plan->definition == values->program->main ? memory_at_main(run) : FIRST_HISTORY, NO_TERM,
        activation_begin(&frame), false};
    struct path_state returned, escaped;
    uint64_t first = run_steps(run);
    run->last_step = first + LIMIT_RUN_STEPS;
    run->refunded = 0;
    run->outermost = frame.observation;
    run->dump = monitor_dump(values->net->monitor, "values", plan->definition);
    bind_unknown_parameters(&frame, &start);
    watch_entry(run, &start);
    activation_run(&frame, start, &returned, &escaped);
    struct general general = observation_conclude(run, frame.observation);
    arena_free(&run->arena);
    general.is_known = true;
    general.is_self_contained =
        !run->minds_callers && !run->is_starved &&
        !function_part(plan->cfg.unit, plan->decl, FUNCTION_PARAMETERS)->operand_count;
    general.is_starved =
        values->variants.items[general.variant].live && (run->is_starved || run_wants_invariants(run));
    if (values->is_looking_closer && plan->is_users && values->variants.items[general.variant].live) {
        if (run->is_starved)
            budget_spent(values->net->monitor,
                         run_steps(run) > frame.last_step ? BUDGET_RUN_STEPS : BUDGET_CALL_STEPS,
                         plan->definition);
        if (run->facts.ran_out)
            budget_spent(values->net->monitor, BUDGET_PROOF_CASES, plan->definition);
    }
    if (run->dump) {
        fprintf(run->dump, "  %" G_GUINT64_FORMAT " steps\n", run_steps(run) - first);
        variant_print(values, plan->definition, general.variant, run->dump);
    }
    return general;
}

static bool is_worth_running(struct values *values, uint32_t function)
{
    struct hazards hazards = hazards_of_symbol(values, function);
    return hazards.ordinary || hazards.has_suspect;
}

static void list_callees(struct summaries *table, uint32_t function, G_GNUC_UNUSED void *summary,
                         id_vec *callees)
{
    struct values *values = table->context;
    definition_id body = function < values->linkage->symbols.count ? body_of_symbol(values, function) : NO_ID;
    if (function >= values->linkage->symbols.count)
        VEC_EACH (symbol,
                  &values->reach->targets.sets.items[function - values->linkage->symbols.count].symbols)
            vec_push(callees, *symbol);
    if (body != NO_ID) {
        struct definition where = values->linkage->definitions.items[body];
        const struct unit *unit = &values->linkage->units[where.unit];
        const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
        linkage_visit(values->linkage, body);
        for (uint32_t i = 0; i < statements->operand_count; i++)
            vec_push(callees, callee_of_statement(values, where.unit, node_operand(unit, statements, i)));
    }
    uint32_t kept = 0;
    VEC_EACH (callee, callees)
        if (*callee != NO_ID && is_worth_running(values, *callee))
            callees->items[kept++] = *callee;
    callees->count = kept;
}

static void run_once(struct values *values, definition_id body)
{
    if (body == NO_ID || map_get(&values->general_ids, body) != NO_ID)
        return;
    plans_trim(values, KEPT_PLANS);
    struct plan *plan = plan_of(values, body);
    struct general general = plan->is_runnable ? run_on_unknowns(values, plan) : (struct general){0};
    map_set(&values->general_ids, body, values->generals.count);
    vec_push(&values->generals, general);
    vec_push(&values->run_functions, body);
}

static bool run_in_turn(struct summaries *table, uint32_t function, G_GNUC_UNUSED void *summary,
                        G_GNUC_UNUSED const id_vec *callees)
{
    struct values *values = table->context;
    if (function < values->linkage->symbols.count)
        run_once(values, body_of_symbol(values, function));
    return false;
}

static const struct summary_rules run_rules = {0, list_callees, run_in_turn, NULL};

variant_id values_general(struct values *values, definition_id function)
{
    symbol_id symbol = definition_symbol(values->linkage, function);
    if (map_get(&values->general_ids, function) == NO_ID && is_worth_running(values, symbol)) {
        summaries_get(&values->runs, symbol);
        run_once(values, function);
    }
    return general_so_far(values, function).variant;
}

struct values *values_new(struct exception_net *net, struct reach *reach, const struct points_to *points_to)
{
    struct values *values = g_new(struct values, 1);
    *values = (struct values){.net = net,
                              .linkage = net->linkage,
                              .library = &net->semantics->library,
                              .reach = reach,
                              .program = reach->targets.program,
                              .regions = regions_new(net->linkage, &net->semantics->library),
                              .hazards = {&hazard_rules, values},
                              .runs = {&run_rules, values}};
    values->effects = effect_table_new(reach, points_to, values->regions, values->library, net->monitor);
    values->invariants = invariants_new(values->effects);
    values->call_steps = LIMIT_FIRST_STEPS;
    values->run_steps = FIRST_RUN_CALLS * LIMIT_FIRST_STEPS;
    mask_of_type(values, ANY_TYPE);
    vec_push(&values->variants, (struct variant){0});
    return values;
}

void run_free(struct run *run)
{
    memory_free(&run->memory);
    facts_free(&run->facts);
    terms_free(&run->terms);
    vec_free(&run->tests);
    vec_free(&run->sizes);
    vec_free(&run->origins);
    vec_free(&run->regions);
    map_free(&run->region_ids);
    map_free(&run->text_sizes);
    map_free(&run->named_leaves);
    vec_free(&run->named_places);
    vec_free(&run->failed_paths);
    g_free(run);
}

void values_free(struct values *values)
{
    if (values->run)
        run_free(values->run);
    tables_free(values->tables);
    kept_table_free(values->kept);
    map_free(&values->early_functions);
    plans_trim(values, 0);
    summaries_free(&values->hazards);
    summaries_free(&values->runs);
    invariants_free(values->invariants);
    effect_table_free(values->effects);
    regions_free(values->regions);
    void *arrays[] = {values->mask_types.items,    values->generals.items, values->run_functions.items,
                      (void *)values->plans.items, values->variants.items, values->verdicts.items,
                      values->targets.items,       values->reasons.items};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    struct map *maps[] = {&values->mask_bits, &values->general_ids, &values->variant_ids,
                          &values->meets,     &values->reason_ids,  &values->waste,
                          &values->delegates, &values->focus,       &values->library_focus};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    g_free(values);
}
