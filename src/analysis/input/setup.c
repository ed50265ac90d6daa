/* Finds the start of a program that runs before any outside data has entered. No value there depends on any,
 * whatever is stored later in the same fields and globals. */
#include "analysis/input/network.h"
#include "analysis/memory/callees.h"
#include "graph/abi.h"

struct setup_search {
    struct input_analysis *analysis;
    struct map seen; /* functions */
    id_vec pending;
};

static bool mentions_outside(const struct input_analysis *analysis, definition_id function,
                             const struct gim_node *node)
{
    const struct program *program = analysis->reach->targets.program;
    unit_id unit = program->linkage->definitions.items[function].unit;
    const struct unit *source = &program->linkage->units[unit];
    unsigned kind = node->op == OP_DECL ? source->decls[node->ref].kind : DECL_NONE;
    if (kind == DECL_PARAMETER ? function == program->main
                               : kind == DECL_GLOBAL && is_outside_global(analysis, unit, node->ref))
        return true;
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (mentions_outside(analysis, function, node_operand(source, node, i)))
            return true;
    return false;
}

static void add_functions(struct setup_search *search, const id_vec *functions)
{
    VEC_EACH (function, functions)
        if (map_add(&search->seen, *function))
            vec_push(&search->pending, *function);
}

/* Adds what the statement calls to the search. */
static bool lets_data_in(struct setup_search *search, definition_id function,
                         const struct gim_node *statement)
{
    struct data_callees *callees = &search->analysis->bodies.callees;
    const struct linkage *linkage = search->analysis->bodies.linkage;
    if (mentions_outside(search->analysis, function, statement))
        return true;
    if (statement->op != OP_CALL)
        return statement->op == OP_OPAQUE_STATEMENT;
    const struct data_callee *callee =
        data_callee_of(callees, linkage->definitions.items[function].unit, statement);
    add_functions(search, &callee->bodies);
    add_functions(search, &callee->callbacks);
    bool is_ignored_write = callee->flow == FLOW_READS &&
                            !node_operand_id(definition_unit(linkage, function), statement, CALL_RESULT);
    return callee->is_open || callee->clock != NO_ID ||
           (callee->source != NO_ID && !is_ignored_write &&
            !symbol_has_role(callees->library, linkage, callee->source, ROLE_REPORTS_STATUS));
}

static bool callees_let_data_in(struct setup_search *search)
{
    struct linkage *linkage = search->analysis->bodies.linkage;
    while (search->pending.count) {
        definition_id function = vec_pop(&search->pending);
        linkage_visit(linkage, function);
        const struct gim_node *statements = site_statements(linkage, function);
        for (uint32_t i = 0; i < statements->operand_count; i++)
            if (lets_data_in(search, function,
                             node_operand(definition_unit(linkage, function), statements, i)))
                return true;
    }
    return false;
}

static struct setup find_setup(struct input_analysis *analysis)
{
    const struct linkage *linkage = analysis->bodies.linkage;
    definition_id main = analysis->reach->targets.program->main;
    struct setup_search search = {.analysis = analysis};
    add_functions(&search, &analysis->reach->at_start);
    struct setup setup = {.is_known = true, .has_initialisers = !callees_let_data_in(&search)};
    const struct gim_node *statements =
        main == NO_ID || !setup.has_initialisers ? NULL : site_statements(linkage, main);
    while (
        statements && setup.end < statements->operand_count &&
        !lets_data_in(&search, main, node_operand(definition_unit(linkage, main), statements, setup.end)) &&
        !callees_let_data_in(&search))
        setup.end++;
    map_free(&search.seen);
    vec_free(&search.pending);
    return setup;
}

bool input_may_come_later(const struct input_analysis *analysis, definition_id function)
{
    const struct linkage *linkage = analysis->bodies.linkage;
    return function == analysis->reach->targets.program->main ||
           abi_is(unit_string(definition_unit(linkage, function), definition_decl(linkage, function)->name),
                  ABI_STATIC_INITIALISER);
}

bool input_comes_later(struct input_analysis *analysis, definition_id function, uint32_t position)
{
    if (!input_may_come_later(analysis, function))
        return false;
    if (!analysis->setup.is_known)
        analysis->setup = find_setup(analysis);
    if (function != analysis->reach->targets.program->main)
        return analysis->setup.has_initialisers;
    return position < analysis->setup.end &&
           data_body_get(&analysis->bodies, function)->control.times[position] <= analysis->setup.end;
}
