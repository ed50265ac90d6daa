/* Finds what each function may throw before any value is looked at, so that only code that matters is run. */
#include "analysis/memory/callees.h"
#include "graph/abi.h"
#include "throws/values/state.h"

enum { MASK_BITS = 64 };

type_mask mask_of_type(struct values *values, uint32_t type)
{
    uint32_t bit = map_get(&values->mask_bits, type);
    if (bit == NO_ID) {
        bit = values->mask_types.count;
        if (bit < MASK_BITS - 1)
            vec_push(&values->mask_types, type);
        map_set(&values->mask_bits, type, bit);
    }
    return UINT64_C(1) << bit;
}

type_mask mask_of_class(struct values *values, const char *class)
{
    return mask_of_type(values, exception_class_named(&values->net->types, class));
}

bool mask_has_type(const struct values *values, type_mask mask, uint32_t type)
{
    uint32_t bit = mask ? map_get(&values->mask_bits, type) : NO_ID;
    return bit != NO_ID && (mask & ~(MASK_UNKNOWN | MASK_OTHERS)) >> bit & 1;
}

uint32_t mask_take_type(const struct values *values, type_mask *mask)
{
    *mask &= ~(MASK_UNKNOWN | MASK_OTHERS);
    if (!*mask)
        return NO_ID;
    uint32_t type = values->mask_types.items[__builtin_ctzll(*mask)];
    *mask &= *mask - 1;
    return type;
}

definition_id body_of_symbol(struct values *values, symbol_id symbol)
{
    /* A thunk moves `this`, which the body that it leads to does not show. */
    if (symbol == NO_ID || model_find(values->library, values->linkage, symbol) ||
        abi_is(symbol_name(values->linkage, symbol), ABI_SPECIAL))
        return NO_ID;
    id_vec definitions = {0};
    program_resolve(values->program, symbol, &definitions);
    definition_id body = definitions.count == 1 ? definitions.items[0] : NO_ID;
    vec_free(&definitions);
    return body != NO_ID && definition_decl(values->linkage, body)->kind == DECL_FUNCTION ? body : NO_ID;
}

static void add_clause(struct values *values, const struct model_clause *clause, struct hazards *hazards)
{
    type_mask thrown = clause->type ? mask_of_class(values, clause->type) : 0;
    bool is_ordinary = clause->cause == CAUSE_ORDINARY;
    switch (clause->action) {
    case ACTION_THROW_IF_PAST_END:
        thrown = mask_of_class(values, values->library->failures[FAILURE_POSITION]);
        break;
    case ACTION_THROW_IF_NAMED:
        thrown = mask_of_class(values, values->library->failures[FAILURE_LOCALE_NAME]);
        break;
    /* Nearly every use of a stream has these, and points-to results decide them. */
    case ACTION_THROW_IF_MASKED:
    case ACTION_THROW_IF_READS_FILE:
    case ACTION_THROW_IF_CONVERTS: is_ordinary = false; break;
    case ACTION_CALL:
    case ACTION_CALL_OBJECT:
    case ACTION_RESUME:
    case ACTION_CALL_KEPT:
    case ACTION_CALL_KEPT_OBJECTS:
    case ACTION_CALL_BUFFER:
    case ACTION_CALL_FACETS:
    case ACTION_CALL_ANY_OVERRIDE:
    case ACTION_CALL_OVERRIDES:
    case ACTION_RETHROW:
    case ACTION_RETHROW_NESTED: hazards->users |= thrown = MASK_UNKNOWN; break;
    case ACTION_THREAD:
    case ACTION_SIGNAL:
    case ACTION_THREAD_OBJECT:
    case ACTION_MAKE: hazards->ordinary |= MASK_UNKNOWN; break;
    default: break;
    }
    hazards->escaping |= thrown;
    hazards->ordinary |= is_ordinary ? thrown : 0;
}

/* It stays unknown to a run, but whether it is reached matters. */
static void add_prebuilt(struct values *values, symbol_id symbol, struct hazards *hazards)
{
    const struct machine_summaries *summaries = values->net->outside->summaries;
    summary_id id = outside_summary(values->net->outside, symbol);
    for (uint32_t i = 0; id < IN_C_LIBRARY && i < machine_escape_count(summaries, id); i++) {
        struct escape escape = machine_escape(summaries, id, i);
        if (escape.source == ESCAPE_THROWN && escape.cause == CAUSE_ORDINARY && !escape.needs_mask &&
            !escape.is_trusted)
            hazards->ordinary |= MASK_UNKNOWN;
    }
}

static struct hazards hazards_of_throw(struct values *values, unit_id unit, const struct gim_node *throw)
{
    const struct unit *source = &values->linkage->units[unit];
    bool is_users = !(source->locations[throw->location].flags & LOCATION_SYSTEM);
    decl_id type_info = throw_type_info(source, throw);
    /* The library's own `throw;` passes on what a callee threw, which is counted there. */
    type_mask thrown =
        type_info != NO_ID
            ? mask_of_type(values, exception_type_of(&values->net->types, source, unit, type_info))
        : is_users ? MASK_UNKNOWN
                   : 0;
    return (struct hazards){thrown, is_users ? thrown : 0, thrown, false, false, false, false};
}

static bool may_throw(const struct unit *unit, const struct gim_node *call)
{
    return !(call->flags & NODE_IS_NOTHROW) || unit->header->language != LANGUAGE_CXX;
}

uint32_t callee_of_statement(struct values *values, unit_id unit, const struct gim_node *statement)
{
    const struct unit *source = &values->linkage->units[unit];
    if (statement->op != OP_CALL || node_operand(source, statement, CALL_CALLEE)->op == OP_INTERNAL)
        return NO_ID;
    decl_id callee = call_direct_callee(source, statement);
    return callee
               ? linkage_symbol(values->linkage, unit, callee)
               : values->linkage->symbols.count + targets_of_call(&values->reach->targets, unit, statement);
}

static bool has_handlers(const struct unit *unit, const struct gim_node *statements)
{
    for (uint32_t i = 0; i < statements->operand_count; i++)
        if (node_operand(unit, statements, i)->op == OP_CATCH)
            return true;
    return false;
}

bool raises_without_call(const struct values *values, definition_id definition)
{
    const struct unit *unit = definition_unit(values->linkage, definition);
    const struct gim_node *statements = site_statements(values->linkage, definition);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if ((statement->op == OP_ALLOW && statement->operand_count) ||
            (statement->op == OP_OPAQUE_STATEMENT && !(statement->flags & NODE_IS_NOTHROW)))
            return statement->op != OP_ALLOW || values->net->outside->unexpected_handlers.count;
    }
    return values->net->outside->signal_handlers.count && function_may_trap(values->linkage, definition);
}

static void survey_body(struct values *values, definition_id definition, struct hazards *hazards,
                        id_vec *callees)
{
    struct definition where = values->linkage->definitions.items[definition];
    const struct unit *unit = &values->linkage->units[where.unit];
    linkage_visit(values->linkage, definition);
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    if (raises_without_call(values, definition)) {
        hazards->escaping |= MASK_UNKNOWN;
        hazards->users |= MASK_UNKNOWN;
    }
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if (call_is_throw(unit, statement)) {
            struct hazards own = hazards_of_throw(values, where.unit, statement);
            hazards->escaping |= own.escaping || has_handlers(unit, statements) ? own.escaping : MASK_UNKNOWN;
            hazards->users |= own.users;
            hazards->ordinary |= own.ordinary;
        } else if (statement->op == OP_CALL && callee_of_statement(values, where.unit, statement) != NO_ID &&
                   !call_is_dead(values->linkage, (struct code_site){definition, unit, i},
                                 call_direct_callee(unit, statement))) {
            vec_push(callees, callee_of_statement(values, where.unit, statement));
        }
    }
}

bool contract_has_step(struct values *values, symbol_id symbol, enum step_kind kind)
{
    const struct contracts *contracts = &values->library->contracts;
    for (const uint32_t *id = contracts_find(values->library, values->linkage, symbol); *id != NO_ID; id++)
        for (uint32_t i = 0; i < contracts->all.items[*id].step_count; i++)
            if (contracts->steps.items[contracts->all.items[*id].first_step + i].kind == kind)
                return true;
    return false;
}

static bool never_throws(const struct values *values, uint32_t function)
{
    const struct linkage *linkage = values->linkage;
    return function < linkage->symbols.count && symbol_decl(linkage, function)->flags & DECL_IS_NOTHROW &&
           linkage->units[linkage->symbols.items[function].unit].header->language == LANGUAGE_CXX;
}

static void survey(struct summaries *table, uint32_t function, void *summary, id_vec *callees)
{
    struct values *values = table->context;
    struct hazards *hazards = summary;
    if (function >= values->linkage->symbols.count) {
        const struct target_set *set =
            &values->reach->targets.sets.items[function - values->linkage->symbols.count];
        VEC_EACH (symbol, &set->symbols)
            vec_push(callees, *symbol);
        hazards->escaping = hazards->users = set->is_open || !set->symbols.count ? MASK_UNKNOWN : 0;
        hazards->has_users_code = hazards->changes_environment = hazards->users;
        return;
    }
    const struct model *model = model_find(values->library, values->linkage, function);
    id_vec definitions = {0};
    if (model) {
        VEC_EACH (clause, &model->clauses)
            add_clause(values, clause, hazards);
    } else {
        program_resolve(values->program, function, &definitions);
        hazards->escaping = hazards->users = definitions.count ? 0 : MASK_UNKNOWN;
        add_prebuilt(values, function, hazards);
    }
    VEC_EACH (definition, &definitions)
        survey_body(values, *definition, hazards, callees);
    bool has_body = definitions.count;
    vec_free(&definitions);
    ids_sort_unique(callees);
    if (never_throws(values, function))
        hazards->escaping = hazards->users = 0;
    hazards->has_suspect = contract_has_step(values, function, STEP_EXPECTS);
    const struct gim_decl *decl = symbol_decl(values->linkage, function);
    bool is_system =
        decl_is_system(&values->linkage->units[values->linkage->symbols.items[function].unit], decl);
    hazards->changes_environment =
        !has_body &&
        (!is_system || symbol_has_role(values->library, values->linkage, function, ROLE_CHANGES_ENVIRONMENT));
    hazards->may_stop = !has_body && decl->flags & DECL_IS_NORETURN;
    hazards->has_users_code = model ? hazards->users : !is_system && !(decl->flags & DECL_IS_ARTIFICIAL);
}

static bool revise(struct summaries *table, uint32_t function, void *summary, const id_vec *callees)
{
    struct values *values = table->context;
    struct hazards *hazards = summary, before = *hazards;
    type_mask passing = never_throws(values, function) ? 0 : UINT64_MAX;
    /* The library checks its own calls. */
    bool minds_suspects =
        function >= values->linkage->symbols.count || symbol_is_users(values->linkage, function);
    VEC_EACH (id, callees) {
        const struct hazards *callee = summaries_get(table, *id);
        hazards->escaping |= callee->escaping & passing;
        hazards->users |= callee->users & passing;
        hazards->ordinary |= callee->ordinary;
        hazards->changes_environment |= callee->changes_environment;
        hazards->may_stop |= callee->may_stop;
        hazards->has_users_code |= callee->has_users_code;
        hazards->has_suspect |= callee->has_suspect && minds_suspects;
    }
    return before.escaping != hazards->escaping || before.users != hazards->users ||
           before.ordinary != hazards->ordinary || before.has_users_code != hazards->has_users_code ||
           before.changes_environment != hazards->changes_environment ||
           before.may_stop != hazards->may_stop || before.has_suspect != hazards->has_suspect;
}

const struct summary_rules hazard_rules = {sizeof(struct hazards), survey, revise, NULL};

struct hazards hazards_of_symbol(struct values *values, symbol_id symbol)
{
    return *(const struct hazards *)summaries_get(&values->hazards, symbol);
}

struct hazards hazards_of_statement(struct values *values, unit_id unit, const struct gim_node *statement)
{
    const struct unit *source = &values->linkage->units[unit];
    if (call_is_throw(source, statement))
        return hazards_of_throw(values, unit, statement);
    uint32_t callee = callee_of_statement(values, unit, statement);
    struct hazards hazards = callee == NO_ID ? (struct hazards){0} : hazards_of_symbol(values, callee);
    if (!may_throw(source, statement))
        hazards.escaping = hazards.users = 0;
    return hazards;
}
