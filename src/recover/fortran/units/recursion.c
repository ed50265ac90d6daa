/* The compiler keeps no trace of RECURSIVE, so it is read from the calls among a unit's procedures. */
#include "base/components.h"
#include "recover/fortran/fortran.h"

static bool has_code(const struct gim_decl *decl)
{
    return decl->kind == DECL_FUNCTION && decl->value;
}

/* A reference to an external procedure may have a decl of its own. 0 if the unit does not define it. */
static uint32_t definition_of(const struct unit *unit, GHashTable *definitions, decl_id decl)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(definitions, unit_string(unit, unit->decls[decl].link_name)));
}

/* A procedure that is passed as an argument is taken to be called by the one that receives it. */
static void add_call(const struct unit *unit, GHashTable *definitions, uint32_t caller,
                     const struct gim_node *call, struct adjacency *calls)
{
    uint32_t callee = definition_of(unit, definitions, call_direct_callee(unit, call));
    if (callee)
        adjacency_add(calls, caller, callee);
    for (uint32_t i = CALL_FIRST_ARGUMENT; i < call->operand_count; i++) {
        uint32_t passed = node_addressed_decl(unit, node_operand(unit, call, i));
        passed = unit->decls[passed].kind == DECL_FUNCTION ? definition_of(unit, definitions, passed) : 0;
        if (passed)
            adjacency_add(calls, caller, passed);
        if (passed && callee)
            adjacency_add(calls, callee, passed);
    }
}

static void find_calls(const struct unit *unit, struct adjacency *calls)
{
    uint32_t count = unit_count(unit, TABLE_DECLS);
    g_autoptr(GHashTable) definitions = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t id = 1; id < count; id++)
        if (has_code(&unit->decls[id]))
            g_hash_table_insert(definitions, (gpointer)unit_string(unit, unit->decls[id].link_name),
                                GUINT_TO_POINTER(id));
    for (uint32_t id = 1; id < count; id++) {
        if (!has_code(&unit->decls[id]))
            continue;
        const struct gim_node *statements = function_part(unit, id, FUNCTION_STATEMENTS);
        for (uint32_t i = 0; i < statements->operand_count; i++)
            if (node_operand(unit, statements, i)->op == OP_CALL)
                add_call(unit, definitions, id, node_operand(unit, statements, i), calls);
    }
    adjacency_index(calls, count);
}

bool *fortran_find_recursion(const struct unit *unit)
{
    uint32_t count = unit_count(unit, TABLE_DECLS);
    struct adjacency calls = {0};
    find_calls(unit, &calls);
    id_vec callers = {0};
    for (uint32_t id = 1; id < count; id++)
        if (has_code(&unit->decls[id]))
            vec_push(&callers, id);
    struct components components;
    components_find(&components, &calls, count, &callers);
    bool *is_recursive = g_new0(bool, count);
    VEC_EACH (caller, &callers)
        ADJACENCY_EACH (callee, &calls, *caller)
            is_recursive[*caller] |= components.first[*callee] == components.first[*caller];
    components_free(&components);
    vec_free(&callers);
    adjacency_free(&calls);
    return is_recursive;
}
