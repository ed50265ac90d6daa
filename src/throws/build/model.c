/* Instantiates the templates for one clause of a library model. */
#include "graph/abi.h"
#include "throws/build/build.h"

/* What an argument that is a function pointer may point to; NULL for a null pointer or another type. */
const struct callees *argument_callees(const struct call_site *site, uint32_t index)
{
    const struct unit *unit = site->cfg->unit;
    const struct gim_node *argument = call_argument(unit, site->call, index);
    uint32_t constant = node_addressed_decl(unit, argument);
    if (unit->decls[constant].kind == DECL_FUNCTION)
        return callees_of_symbol(site->builder,
                                 linkage_symbol(site->builder->out->linkage, site->unit, constant));
    uint32_t type = reach_function_pointee(unit, call_parameter_type(unit, site->call, index));
    if (!type || argument->op == OP_INTEGER || argument->op == OP_NONE)
        return NULL;
    return callees_of_set(site->builder, targets_of_type(&site->builder->reach.targets, site->unit, type));
}

/* A callback runs any number of times, so it returns to where the call starts. */
void add_callback(const struct call_site *site, symbol_id symbol, const struct callees *callees)
{
    build_handed_summaries(site, symbol, callees, FATE_LEAVES);
    if (!callees || callees->join == NO_ID)
        return;
    uint32_t raise = callback_raise_place(site, symbol);
    BUILD(site->builder, USE_INDIRECT_CALL, site_event(site, EVENT_CALL, symbol, 0), site->in, site->in,
          raise)
        ->join = callees->join;
}

/* The same, or else the functions that a struct may hold, as that of `sigaction` does. */
static const struct callees *handed_callees(const struct call_site *site, uint32_t index)
{
    const struct callees *callees = argument_callees(site, index);
    if (callees || index >= call_argument_count(site->call))
        return callees;
    struct exposure given = {&site->builder->reach.targets, site->builder->out->outside->library,
                             .is_shallow = false};
    id_vec symbols = {0};
    expose_call_argument(&given, site->unit, site->call, index);
    exposed_functions(&given, &symbols);
    exposure_free(&given);
    ids_sort_unique(&symbols);
    return callees_of_list(site->builder, &symbols);
}

void add_kept_callbacks(const struct call_site *site, symbol_id symbol, const struct model_clause *clause)
{
    const struct linkage *linkage = site->builder->out->linkage;
    const struct points_to *points_to = site->builder->points_to;
    if ((clause->needs_mask && !points_to_may_be_masked(points_to, site->point)) ||
        (clause_calls_buffer(clause) &&
         !points_to_may_use_file(points_to, site->point, site->call, ACTION_CALL_BUFFER)))
        return;
    id_vec symbols = {0};
    bool has_class = symbol != NO_ID && clause->action == ACTION_CALL_OVERRIDES;
    /* An object that is being made or destroyed has no overrides. */
    if (has_class && symbol_decl(linkage, symbol)->flags & (DECL_IS_CONSTRUCTOR | DECL_IS_DESTRUCTOR))
        return;
    callbacks_of_clause(site->builder->out->outside, clause,
                        has_class ? linkage->symbols.items[symbol].unit : 0,
                        has_class ? symbol_decl(linkage, symbol)->subject : 0, &symbols);
    add_callback(site, symbol, callees_of_list(site->builder, &symbols));
}

static void add_thread(const struct call_site *site, const struct callees *callees, enum boundary_kind kind)
{
    if (callees && callees->join != NO_ID)
        BUILD(site->builder, USE_THREAD_ENTRY, boundary_event(site, kind, NO_ID), site->in, site->in)->join =
            callees->join;
}

/* A virtual function of the objects that the calling function constructs. */
static const struct callees *constructed_callees(const struct call_site *site, uint32_t slot)
{
    const struct unit *unit = site->cfg->unit;
    id_vec symbols = {0};
    for (uint32_t i = 0; i < site->cfg->statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, site->cfg->statements, i);
        const struct gim_decl *callee =
            &unit->decls[statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0];
        symbol_id symbol =
            callee->flags & DECL_IS_CONSTRUCTOR
                ? targets_class_slot(&site->builder->reach.targets, site->unit, callee->subject, slot)
                : NO_ID;
        if (symbol != NO_ID)
            ids_add(&symbols, symbol);
    }
    const struct callees *callees = callees_of_symbols(site->builder, symbols.items, symbols.count);
    vec_free(&symbols);
    return callees;
}

static bool is_zero(const struct call_site *site, uint32_t index)
{
    const struct gim_node *argument = call_argument(site->cfg->unit, site->call, index);
    return argument->op == OP_INTEGER && !node_integer(site->cfg->unit, argument);
}

static bool names_classic_locale(const struct call_site *site, uint32_t index)
{
    const struct unit *unit = site->cfg->unit;
    const struct gim_node *argument = call_argument(unit, site->call, index);
    const struct gim_node *literal = node_operand(unit, argument, 0);
    if (literal->op == OP_INDEX && node_integer(unit, node_operand(unit, literal, 1)) == 0)
        literal = node_operand(unit, literal, 0);
    return argument->op == OP_ADDRESS && literal->op == OP_STRING &&
           name_has_role(&site->builder->out->semantics->library, unit_string(unit, literal->ref),
                         ROLE_CLASSIC_LOCALE);
}

static void add_library_throw(const struct call_site *site, symbol_id symbol, const char *class,
                              enum exception_cause cause)
{
    add_raise(
        site, EVENT_LIBRARY_THROW, symbol,
        (struct colour){.type = exception_class_named(&site->builder->out->types, class), .cause = cause});
}

struct sentry_exit {
    const struct call_site *site;
    symbol_id symbol;
};

static uint32_t sentry_place(void *context)
{
    const struct sentry_exit *exit = context;
    uint32_t place = build_place(exit->site->builder);
    BUILD(exit->site->builder, USE_NOEXCEPT, boundary_event(exit->site, BOUNDARY_UNBUFFERED, exit->symbol),
          place);
    return place;
}

/* With `unitbuf`, output is flushed by a destructor, which nothing may leave. */
static void add_failed_flush(const struct call_site *site, symbol_id symbol,
                             const struct model_clause *clause)
{
    const struct points_to *points_to = site->builder->points_to;
    if (!points_to_may_use_file(points_to, site->point, site->call, clause->action))
        return;
    struct sentry_exit exit = {site, symbol};
    struct call_site inner = *site;
    inner.raise = sentry_place;
    inner.context = &exit;
    inner.is_filtered = true;
    if (points_to_may_have_own_mask(points_to, site->point) ||
        points_to_may_use_file(points_to, site->point, site->call, ACTION_THROW_IF_CONVERTS))
        add_library_throw(&inner, symbol, site->builder->out->outside->library->failures[FAILURE_STREAM],
                          clause->cause);
    add_kept_callbacks(&inner, symbol, clause);
}

static void add_pooled(const struct call_site *site, enum template_role role, uint32_t event, uint32_t pool,
                       uint32_t out)
{
    BUILD(site->builder, role, event, site->in, out)->port = pool;
}

/* The class is in the body that the model replaces. One that the library makes reports a misuse. */
static uint32_t made_colour(const struct call_site *site, symbol_id symbol)
{
    struct exception_net *net = site->builder->out;
    struct colour colour = {ANY_TYPE, site->event.is_users ? CAUSE_ORDINARY : CAUSE_PRECONDITION,
                            !site->event.is_users};
    definition_id definition = program_definition(site->builder->program, symbol);
    if (definition == NO_ID)
        return colour_pack(colour);
    struct definition where = net->linkage->definitions.items[definition];
    const struct unit *unit = &net->linkage->units[where.unit];
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        decl_id type_info =
            statement->op == OP_CALL ? node_addressed_decl(unit, call_argument(unit, statement, 1)) : 0;
        if (abi_symbol_is(unit, type_info, ABI_TYPE_INFO))
            colour.type = exception_type_of(&net->types, unit, where.unit, type_info);
    }
    return colour_pack(colour);
}

/* Those that a call stores an exception in, or takes one from. */
static void find_pools(const struct call_site *site, id_vec *pools)
{
    points_to_made_objects(site->builder->points_to, site->point, pools);
    VEC_EACH (pool, pools)
        *pool = *pool == ESCAPED_OBJECT ? POOL_ESCAPED : FIRST_OWN_POOL + *pool;
}

static void add_store(const struct call_site *site, symbol_id symbol, enum model_action action)
{
    id_vec pools = {0};
    find_pools(site, &pools);
    uint32_t pool = action == ACTION_CAPTURE_NESTED ? POOL_NESTED : pools.items[0];
    if (action == ACTION_MAKE)
        add_pooled(site, USE_STORE_NEW,
                   site_event(site, EVENT_LIBRARY_THROW, symbol, made_colour(site, symbol)), pool, NO_ID);
    else
        add_pooled(site, USE_STORE, site_event(site, EVENT_STORE, symbol, 0), pool, site->out);
    vec_free(&pools);
}

static void add_load(const struct call_site *site, symbol_id symbol, enum model_action action)
{
    id_vec pools = {0};
    if (action == ACTION_RETHROW)
        find_pools(site, &pools);
    bool is_lost = ids_contain(&pools, POOL_ESCAPED);
    if (is_lost || action == ACTION_RETHROW_NESTED)
        vec_push(&pools, POOL_NESTED);
    VEC_EACH (pool, &pools)
        add_pooled(site, USE_LOAD, site_event(site, EVENT_RETHROW, symbol, 0), *pool,
                   site->raise(site->context));
    /* A library's client may have stored anything. */
    if (site->builder->program->main == NO_ID && ids_contain(&pools, POOL_NESTED))
        add_raise(site, EVENT_LIBRARY_THROW, symbol, (struct colour){.type = ANY_TYPE});
    vec_free(&pools);
}

static const struct callees *coroutine_bodies(struct program_builder *builder)
{
    id_vec symbols = {0};
    for (symbol_id symbol = 0; symbol < builder->out->linkage->symbols.count && !builder->coroutines;
         symbol++)
        if (builder->reach.is_reached[symbol] &&
            abi_is(symbol_name(builder->out->linkage, symbol), ABI_COROUTINE_BODY))
            vec_push(&symbols, symbol);
    unsigned format_facts = builder->format_facts;
    builder->format_facts = 0;
    if (!builder->coroutines)
        builder->coroutines = callees_of_symbols(builder, symbols.items, symbols.count);
    builder->format_facts = format_facts;
    vec_free(&symbols);
    return builder->coroutines;
}

/* libstdc++ 15 gives the reason for a bad access to a variant as a number: 0 is the wrong alternative. */
static bool may_report_wrong_index(const struct call_site *site)
{
    const struct unit *unit = site->cfg->unit;
    const struct gim_node *reason = call_argument(unit, site->call, 0);
    return type_resolved(unit, reason->type)->kind == TYPE_INTEGER && !node_integer(unit, reason);
}

/* What a clause runs: what the points-to analysis found, or else whatever fits. */
static const struct callees *clause_callees(const struct call_site *site, const struct model_clause *clause)
{
    const call_target_vec *targets = points_to_targets(site->builder->points_to, site->point);
    if (targets)
        return callees_of_targets(site->builder, targets);
    if (clause->action == ACTION_THREAD_OBJECT)
        return constructed_callees(site, clause->number);
    if (clause->action == ACTION_AT_EXIT)
        return argument_callees(site, clause->number);
    if (clause->action == ACTION_RESUME)
        return coroutine_bodies(site->builder);
    const struct unit *unit = site->cfg->unit;
    symbol_id symbol =
        targets_call_operator(&site->builder->reach.targets, site->unit,
                              type_pointee(unit, call_argument(unit, site->call, clause->number)->type));
    return symbol == NO_ID ? NULL : callees_of_symbol(site->builder, symbol);
}

void build_clause(const struct call_site *site, symbol_id symbol, const struct model_clause *clause)
{
    const struct library *library = &site->builder->out->semantics->library;
    switch (clause->action) {
    case ACTION_THROW: add_library_throw(site, symbol, clause->type, clause->cause); break;
    case ACTION_THROW_IF_PAST_END:
        if (!is_zero(site, clause->number))
            add_library_throw(site, symbol, library->failures[FAILURE_POSITION], clause->cause);
        break;
    case ACTION_THROW_IF_NAMED:
        if (!names_classic_locale(site, clause->number))
            add_library_throw(site, symbol, library->failures[FAILURE_LOCALE_NAME], clause->cause);
        break;
    case ACTION_THROW_IF_MASKED:
        if (points_to_may_be_masked(site->builder->points_to, site->point))
            add_library_throw(site, symbol, clause->type, clause->cause);
        break;
    case ACTION_THROW_IF_EMPTY:
        if (points_to_may_be_empty(site->builder->points_to, site->point))
            add_library_throw(site, symbol, clause->type, clause->cause);
        break;
    case ACTION_THROW_IF_VALUELESS:
        add_library_throw(site, symbol, clause->type,
                          site->builder->may_be_valueless || may_report_wrong_index(site)
                              ? CAUSE_ORDINARY
                              : CAUSE_PRECONDITION);
        break;
    case ACTION_THROW_IF_READS_FILE:
    case ACTION_THROW_IF_CONVERTS:
        add_library_throw(
            site, symbol, clause->type,
            points_to_may_use_file(site->builder->points_to, site->point, site->call, clause->action)
                ? CAUSE_ORDINARY
                : CAUSE_PRECONDITION);
        break;
    case ACTION_OPEN_INPUT:
    case ACTION_OPEN_OUTPUT:
    case ACTION_OPEN_STANDARD:
    case ACTION_SET_BUFFER:
    case ACTION_TAKE_MASK:
    case ACTION_GIVE_MASK:
    case ACTION_TIE:
    case ACTION_UNBUFFER:
    case ACTION_SET_MASK: break;
    case ACTION_CAPTURE:
    case ACTION_CAPTURE_NESTED:
    case ACTION_MAKE: add_store(site, symbol, clause->action); break;
    case ACTION_RETHROW:
    case ACTION_RETHROW_NESTED: add_load(site, symbol, clause->action); break;
    case ACTION_CALL_OBJECT:
    case ACTION_RESUME: add_callback(site, symbol, clause_callees(site, clause)); break;
    case ACTION_CALL: add_callback(site, symbol, handed_callees(site, clause->number)); break;
    case ACTION_THREAD:
        build_handed_summaries(site, symbol, handed_callees(site, clause->number), FATE_THREAD);
        add_thread(site, handed_callees(site, clause->number), BOUNDARY_PLAIN);
        break;
    case ACTION_THREAD_OBJECT: add_thread(site, clause_callees(site, clause), BOUNDARY_PLAIN); break;
    case ACTION_SIGNAL:
        /* Without that flag, only a call can be left by an exception, and a signal comes anywhere. */
        if (!function_may_trap(site->builder->out->linkage, site->event.function))
            add_thread(site, handed_callees(site, clause->number), BOUNDARY_SIGNAL);
        break;
    case ACTION_CALL_KEPT:
    case ACTION_CALL_KEPT_OBJECTS:
    case ACTION_CALL_BUFFER:
    case ACTION_CALL_FACETS:
    case ACTION_CALL_ANY_OVERRIDE:
    case ACTION_CALL_OVERRIDES: add_kept_callbacks(site, symbol, clause); break;
    case ACTION_ABORT_IF_UNBUFFERED: add_failed_flush(site, symbol, clause); break;
    case ACTION_AT_EXIT: {
        const struct callees *callees = clause_callees(site, clause);
        build_handed_summaries(site, symbol, callees, FATE_STATIC);
        if (callees && callees->join != NO_ID)
            vec_push(&site->builder->exit_joins, callees->join);
        break;
    }
    }
}
