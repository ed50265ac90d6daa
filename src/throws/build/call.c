/* Instantiates the templates for one call: a throw, a join to bodies, a model, or an unknown function. */
#include "graph/abi.h"
#include "graph/link/identity.h"
#include "throws/build/build.h"

#include "analysis/memory/callees.h"

static const struct model *model_of(struct program_builder *builder, symbol_id symbol)
{
    return model_find(&builder->out->semantics->library, builder->out->linkage, symbol);
}

/* A library's promise not to throw is as good as a model. The user's own missing function is always listed.
 */
static bool is_harmless(struct program_builder *builder, symbol_id symbol)
{
    const struct linkage *linkage = builder->out->linkage;
    const struct model *model = model_of(builder, symbol);
    if (model)
        return model->clauses.count == 0;
    summary_id summary = outside_summary(builder->out->outside, symbol);
    if (summary < IN_C_LIBRARY)
        return machine_escape_count(builder->out->outside->summaries, summary) == 0;
    const struct gim_decl *decl = symbol_decl(linkage, symbol);
    return (decl->flags & DECL_IS_NOTHROW) &&
           ((decl->flags & (DECL_IS_BUILTIN | DECL_IS_ARTIFICIAL)) ||
            decl_is_system(&linkage->units[linkage->symbols.items[symbol].unit], decl));
}

bool call_matters(struct program_builder *builder, unit_id unit, const struct gim_node *call)
{
    const struct unit *source = &builder->out->linkage->units[unit];
    decl_id callee = call_direct_callee(source, call);
    if (!callee)
        return node_operand(source, call, CALL_CALLEE)->op != OP_INTERNAL;
    symbol_id symbol = linkage_symbol(builder->out->linkage, unit, callee);
    bool has_body =
        !model_of(builder, symbol) && builder->out->linkage->symbols.items[symbol].first_definition != NO_ID;
    return has_body || !is_harmless(builder, symbol);
}

uint32_t site_event(const struct call_site *site, enum event_kind kind, symbol_id callee, uint32_t value)
{
    struct event event = site->event;
    event.kind = kind;
    event.callee = callee;
    event.value = value;
    uint32_t id = build_event(site->builder, event);
    if (site->verdict.is_certain)
        map_add(&site->builder->out->certain_events, id);
    return id;
}

uint32_t boundary_event(const struct call_site *site, enum boundary_kind kind, symbol_id callee)
{
    uint32_t id = site_event(site, EVENT_BOUNDARY, callee, 0);
    site->builder->out->events.items[id].boundary = (uint8_t)kind;
    return id;
}

uint32_t closed_place(const struct call_site *site)
{
    uint32_t place = build_place(site->builder);
    BUILD(site->builder, USE_STUB, site_event(site, EVENT_CODE, NO_ID, 0), place);
    return place;
}

bool site_cannot_throw(const struct call_site *site)
{
    return site->call && site->call->flags & NODE_IS_NOTHROW &&
           site->cfg->unit->header->language == LANGUAGE_CXX;
}

/* A call that is taken not to throw has no entry in its function's table. That aborts if the function has a
 * table at all, and else lets the exception through. */
uint32_t callback_raise_place(const struct call_site *site, symbol_id symbol)
{
    uint32_t raise = site->raise(site->context);
    /* GCC judged a body that the model replaces, and that only prepares the call, as for `std::call_once`. */
    bool has_body = symbol != NO_ID && program_definition(site->builder->program, symbol) != NO_ID;
    if (!site_cannot_throw(site) || site->is_filtered || has_body)
        return raise;
    uint32_t either = build_place(site->builder), aborting = build_place(site->builder);
    BUILD(site->builder, USE_NOEXCEPT, boundary_event(site, BOUNDARY_PROMISE, symbol), aborting);
    BUILD(site->builder, USE_BRANCH, site_event(site, EVENT_CODE, NO_ID, 0), either, aborting, raise);
    return either;
}

static void note_proof(const struct call_site *site, uint32_t event, struct reason reason, const char *check)
{
    if (reason.function == NO_ID)
        reason = (struct reason){site->event.function, site->event.location, false};
    vec_push(&site->builder->out->proofs,
             (struct proof){site->builder->net, event, reason.function, reason.location, check});
}

void note_spared(const struct call_site *site)
{
    struct program_builder *builder = site->builder;
    type_mask spared = site->event.is_users ? site->verdict.spared : 0;
    for (uint32_t type; (type = mask_take_type(builder->values, &spared)) != NO_ID;) {
        struct reason reason = verdict_reason(builder->values, site->event.function, &site->verdict);
        note_proof(site, site_event(site, EVENT_CALL, NO_ID, colour_pack((struct colour){.type = type})),
                   reason,
                   reason.is_check            ? "the check here"
                   : reason.function != NO_ID ? "the values at this call"
                                              : "the values that reach it");
    }
}

/* The formatting library keeps the positions in its own buffers in range. */
static bool is_ruled_out_by_format(const struct call_site *site, struct colour colour)
{
    struct exception_net *net = site->builder->out;
    struct library *library = &net->semantics->library;
    if (strcmp(net->types.types.items[colour.type].name, library->failures[FAILURE_POSITION]) == 0)
        return is_format_code(library, net->linkage, site->event.function);
    return (site->builder->format_facts & FORMAT_IS_SAFE) && colour.cause == CAUSE_ORDINARY &&
           is_format_error(library, &net->types, colour.type);
}

uint32_t add_raise(const struct call_site *site, enum event_kind kind, symbol_id callee, struct colour colour)
{
    if (colour.type == site->guarded ||
        mask_has_type(site->builder->values, site->verdict.cleared, colour.type) ||
        is_ruled_out_by_format(site, colour))
        return NO_ID;
    struct exception_net *net = site->builder->out;
    if (colour.cause == CAUSE_PRECONDITION &&
        symbol_has_role(&net->semantics->library, net->linkage,
                        definition_symbol(net->linkage, site->event.function), ROLE_WRITES_FILE))
        colour.cause = CAUSE_ORDINARY;
    colour.is_in_library = !site->event.is_users;
    uint32_t raise = site->raise(site->context), event = site_event(site, kind, callee, colour_pack(colour));
    BUILD(site->builder, kind == EVENT_THROW ? USE_THROW : USE_LIBRARY_THROW, event, site->in, raise);
    return event;
}

/* Runs the callees on a token of their own, and follows no exception out of them. */
static void add_outside_call(const struct call_site *site, symbol_id symbol, const struct callees *callees)
{
    if (!callees || callees->join == NO_ID)
        return;
    uint32_t event = site_event(site, EVENT_CODE, symbol, colour_pack((struct colour){.type = ANY_TYPE}));
    BUILD(site->builder, USE_OUTSIDE_CALL, event, site->in)->join = callees->join;
}

/* No function of its type is in view, and no other code could supply one. */
static bool is_idle_hook(const struct call_site *site)
{
    struct call_targets *targets = &site->builder->reach.targets;
    uint32_t set = targets_of_call(targets, site->unit, site->call);
    return !targets->sets.items[set].is_open &&
           !(site->builder->out->outside->has_unknown_code && site->event.is_users);
}

/* Whether nobody asked about it: it is in a unit that was left out, is a library's client's, or cannot run.
 */
static bool is_excused(const struct call_site *site, symbol_id symbol)
{
    const struct outside *outside = site->builder->out->outside;
    const struct linkage *linkage = site->builder->out->linkage;
    const struct unit *unit = site->cfg->unit;
    const struct gim_node *pointer = node_operand(unit, site->call, CALL_CALLEE);
    decl_id direct = call_direct_callee(unit, site->call);
    if (symbol == NO_ID)
        return site->builder->program->main == NO_ID || is_idle_hook(site) ||
               (pointer->op == OP_VIRTUAL && outside_is_excluded(outside, unit, 0, pointer->ref));
    struct symbol entry = linkage->symbols.items[symbol];
    return outside_is_excluded(outside, &linkage->units[entry.unit], entry.decl, 0) ||
           (direct &&
            call_is_dead(linkage, (struct code_site){site->event.function, unit, site->point.position},
                         direct));
}

/* An unknown function may throw anything, and call the functions and objects that it is given. */
static void add_unknown(const struct call_site *site, symbol_id symbol, bool is_nothrow)
{
    const struct unit *unit = site->cfg->unit;
    if (!is_nothrow)
        add_raise(site, EVENT_UNKNOWN_CALL, symbol,
                  (struct colour){.type = ANY_TYPE,
                                  .cause = is_excused(site, symbol) ? CAUSE_PRECONDITION : CAUSE_ORDINARY});
    else if (symbol != NO_ID)
        BUILD(site->builder, USE_ACTION, site_event(site, EVENT_UNKNOWN_CALL, symbol, 0), site->in,
              site->out);
    for (uint32_t i = 0; symbol != NO_ID && CALL_FIRST_ARGUMENT + i < site->call->operand_count; i++) {
        const struct callees *callees = argument_callees(site, i);
        uint32_t class = type_pointee(unit, call_parameter_type(unit, site->call, i));
        if (!callees && !is_nothrow && unit->types[class].kind == TYPE_STRUCT)
            callees = callees_of_class(site->builder,
                                       class_identity(site->builder->out->linkage, site->unit, class));
        if (is_nothrow)
            add_outside_call(site, symbol, callees);
        else
            add_callback(site, symbol, callees);
    }
}

static void add_bodiless(const struct call_site *site, symbol_id symbol)
{
    const struct model *model = model_of(site->builder, symbol);
    summary_id summary = outside_summary(site->builder->out->outside, symbol);
    if (model) {
        VEC_EACH (clause, &model->clauses)
            build_clause(site, symbol, clause);
    } else if (summary == IN_C_LIBRARY) {
        for (uint32_t i = 0; i < call_argument_count(site->call); i++)
            add_callback(site, symbol, argument_callees(site, i));
    } else if (summary != NO_ID) {
        build_summary(site, symbol, summary);
    } else if (!is_harmless(site->builder, symbol)) {
        add_unknown(site, symbol, site->call->flags & NODE_IS_NOTHROW);
    }
}

/* An indirect call's targets that are not in view: those in prebuilt libraries, or else unknown ones. */
static void add_open(const struct call_site *site)
{
    const struct outside *outside = site->builder->out->outside;
    uint32_t set = targets_of_call(&site->builder->reach.targets, site->unit, site->call);
    MULTIMAP_EACH (at, &outside->by_set, set)
        build_summary(site, NO_ID, multimap_value(&outside->by_set, at));
    if (site->builder->program->main == NO_ID || map_get(&outside->accounted, set) != true)
        add_unknown(site, NO_ID, site->call->flags & NODE_IS_NOTHROW);
}

bool call_is_throw(const struct unit *unit, const struct gim_node *statement)
{
    decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
    return abi_symbol_is(unit, callee, ABI_THROW) || abi_symbol_is(unit, callee, ABI_RETHROW);
}

uint32_t throw_type_info(const struct unit *unit, const struct gim_node *call)
{
    return call->operand_count > CALL_FIRST_ARGUMENT ? node_addressed_decl(unit, call_argument(unit, call, 1))
                                                     : NO_ID;
}

static void build_throw(const struct call_site *site)
{
    const struct unit *unit = site->cfg->unit;
    decl_id type_info = throw_type_info(unit, site->call);
    if (type_info != NO_ID) {
        /* The runtime calls the exception's destructor, when the last handler ends. */
        add_outside_call(site, NO_ID, argument_callees(site, 2));
        add_raise(site, EVENT_THROW, NO_ID,
                  (struct colour){
                      .type = exception_type_of(&site->builder->out->types, unit, site->unit, type_info)});
        return;
    }
    uint32_t raise = site->raise(site->context);
    BUILD(site->builder, USE_RETHROW, site_event(site, EVENT_RETHROW, NO_ID, 0), site->in, raise);
}

/* Whether a coroutine's body first runs at a resume(), and not when it is called. */
static bool starts_suspended(const struct call_site *site, symbol_id symbol)
{
    const struct linkage *linkage = site->builder->out->linkage;
    const struct unit *unit = site->cfg->unit;
    if (!abi_is(symbol_name(linkage, symbol), ABI_COROUTINE_BODY))
        return false;
    const struct gim_type *frame = &unit->types[type_pointee(unit, call_argument(unit, site->call, 0)->type)];
    for (uint32_t m = frame->first_member; m < frame->first_member + frame->member_count; m++)
        if (abi_is(unit_string(unit, unit->members[m].name), ABI_INITIAL_AWAITER))
            return class_has_role(&site->builder->out->semantics->library, unit, unit->members[m].type,
                                  ROLE_ALWAYS_SUSPENDS);
    return false;
}

/* All that such a coroutine runs when it is called. What that throws goes to the caller. */
static const struct callees *initial_suspend_of(struct program_builder *builder, symbol_id coroutine)
{
    const struct linkage *linkage = builder->out->linkage;
    definition_id definition = program_definition(builder->program, coroutine);
    id_vec symbols = {0};
    if (definition != NO_ID) {
        struct definition where = linkage->definitions.items[definition];
        const struct unit *unit = &linkage->units[where.unit];
        const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
        for (uint32_t i = 0; i < statements->operand_count && !symbols.count; i++) {
            const struct gim_node *statement = node_operand(unit, statements, i);
            decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
            if (abi_is(unit_string(unit, unit->decls[callee].name), ABI_INITIAL_SUSPEND))
                vec_push(&symbols, linkage_symbol(linkage, where.unit, callee));
        }
    }
    return callees_of_list(builder, &symbols);
}

/* `symbol` is NO_ID for an indirect call. */
static const struct callees *site_callees(const struct call_site *site, symbol_id symbol)
{
    struct program_builder *builder = site->builder;
    if (symbol != NO_ID && model_of(builder, symbol))
        return callees_of_symbol(builder, symbol);
    if (symbol != NO_ID && starts_suspended(site, symbol))
        return initial_suspend_of(builder, symbol);
    if (symbol != NO_ID &&
        symbol_has_role(&builder->out->semantics->library, builder->out->linkage, symbol, ROLE_RUNS_OWN_WORK))
        return callees_of_targets(builder, &(call_target_vec){0});
    const call_target_vec *targets = points_to_targets(builder->points_to, site->point);
    if (site->verdict.target_count)
        return callees_of_verdict(site, targets);
    if (targets)
        return callees_of_targets(builder, targets);
    return symbol != NO_ID
               ? callees_of_symbol(builder, symbol)
               : callees_of_set(builder, targets_of_call(&builder->reach.targets, site->unit, site->call));
}

static const struct callees *callees_for_format(const struct call_site *site, symbol_id symbol)
{
    struct program_builder *builder = site->builder;
    unsigned outer = builder->format_facts;
    if ((outer & FORMAT_HAS_NO_CUSTOM) &&
        symbol_has_role(&builder->out->semantics->library, builder->out->linkage,
                        definition_symbol(builder->out->linkage, site->event.function), ROLE_FORMATS_CUSTOM))
        return callees_of_targets(builder, &(call_target_vec){0});
    struct format_verdict verdict = format_check_call(builder->formats, site->event.function, site->call);
    struct colour colour = {verdict.error, CAUSE_PRECONDITION, false};
    if ((verdict.facts & FORMAT_IS_SAFE) && site->event.is_users)
        note_proof(site, site_event(site, EVENT_CALL, symbol, colour_pack(colour)),
                   (struct reason){NO_ID, 0, false}, "a valid format string");
    if ((verdict.facts & FORMAT_IS_SAFE) && verdict.may_be_null)
        add_raise(site, EVENT_LIBRARY_THROW, symbol, colour);
    builder->format_facts |= verdict.facts;
    const struct callees *callees = site_callees(site, symbol);
    builder->format_facts = outer;
    return callees;
}

void build_call(const struct call_site *site)
{
    struct program_builder *builder = site->builder;
    const struct unit *unit = site->cfg->unit;
    decl_id callee = call_direct_callee(unit, site->call);
    if (call_is_throw(unit, site->call)) {
        build_throw(site);
        return;
    }
    symbol_id symbol = linkage_symbol(builder->out->linkage, site->unit, callee);
    const struct callees *callees = callees_for_format(site, symbol);
    uint32_t event =
        site_event(site, EVENT_CALL, symbol,
                   site->guarded == NO_ID ? 0 : colour_pack((struct colour){.type = site->guarded}));
    if (callees->join != NO_ID && callee && callees->cannot_throw) {
        BUILD(builder, USE_CALL, event, site->in, site->out)->join = callees->join;
    } else if (callees->join != NO_ID && site->guarded != NO_ID) {
        uint32_t raise = site->raise(site->context);
        BUILD(builder, USE_GUARDED_CALL, event, site->in, site->out, raise)->join = callees->join;
    } else if (callees->join != NO_ID) {
        uint32_t raise = site->raise(site->context);
        BUILD(builder, callee ? USE_CALL_WITH_EXCEPTIONS : USE_INDIRECT_CALL, event, site->in, site->out,
              raise)
            ->join = callees->join;
    }
    VEC_EACH (bodiless, &callees->bodiless)
        add_bodiless(site, *bodiless);
    type_mask promoted = site->verdict.promoted;
    for (uint32_t type; (type = mask_take_type(builder->values, &promoted)) != NO_ID;)
        add_raise(site, EVENT_LIBRARY_THROW, symbol, (struct colour){.type = type});
    if (callees->is_open)
        add_open(site);
    if (callees->bodiless.count || callees->is_open || callees->join == NO_ID)
        BUILD(builder, USE_ACTION, event, site->in, site->out);
}
