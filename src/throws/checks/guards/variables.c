/* Finds how often a function's variables are assigned, and who can get at them. */
#include "throws/checks/guards/function.h"

struct guarded_variable variable_of(const struct guarded_function *function, decl_id decl)
{
    uint32_t id = map_get(&function->variable_ids, decl);
    return id == NO_ID ? (struct guarded_variable){0} : function->variables.items[id];
}

static struct guarded_variable *entry_of(struct guarded_function *function, decl_id decl)
{
    if (map_get(&function->variable_ids, decl) == NO_ID) {
        map_set(&function->variable_ids, decl, function->variables.count);
        vec_push(&function->variables, (struct guarded_variable){0});
    }
    return &function->variables.items[map_get(&function->variable_ids, decl)];
}

/* `exposure` is what becomes of the node if it is an address. */
static void visit(struct guarded_function *function, const struct gim_node *node, uint32_t position,
                  enum exposure exposure)
{
    const struct unit *unit = function->unit;
    decl_id exposed = node->op == OP_ADDRESS ? node_addressed_decl(unit, node) : 0;
    if (node->op == OP_DECL) {
        entry_of(function, node->ref)->last_mention = position;
        exposed = unit->decls[node->ref].flags & DECL_IS_BY_REFERENCE ? node->ref : 0;
    }
    if (exposed) {
        struct guarded_variable *variable = entry_of(function, exposed);
        variable->exposure = MAX(variable->exposure, exposure);
    }
    bool is_path = node->op == OP_ADDRESS || op_table[node->op].role == ROLE_STORAGE;
    enum exposure inner = node->op == OP_ADDRESS ? exposure : EXPOSURE_NONE;
    for (uint32_t i = 0; i < node->operand_count; i++)
        visit(function, node_operand(unit, node, i), position, is_path ? inner : EXPOSURE_WRITERS);
}

static enum exposure exposure_of_argument(struct guarded_function *function, const struct gim_node *call,
                                          uint32_t index)
{
    const struct unit *unit = function->unit;
    struct library_callee callee = library_callee(function->library, unit, call);
    type_id type = call_argument_pointee(unit, call, index);
    const struct gim_node *result = node_operand(unit, call, CALL_RESULT);
    bool is_returned = callee.action == ACTION_IDENTITY || type_pointee(unit, result->type) == type;
    bool is_opaque = family_is_opaque(library_family(function->library, unit, type));
    /* The user's classes may have mutable fields, and a pointer into an array is one to the variable. */
    if (!is_opaque && (unit->types[type].kind == TYPE_STRUCT || unit->types[type].kind == TYPE_UNION))
        return EXPOSURE_WRITERS;
    bool is_object = index == 0 && family_is_opaque(callee.family);
    if (!is_returned && (is_object || (callee.is_leaf && call_may_write_through(unit, call, index))))
        return EXPOSURE_NONE;
    if (call_may_write_through(unit, call, index))
        return EXPOSURE_WRITERS;
    return callee.is_leaf && !is_returned && is_opaque ? EXPOSURE_NONE : EXPOSURE_READERS;
}

/* A by-reference parameter is a pointer in the code, but stands for the function's own object. */
static void expose_inner_addresses(struct guarded_function *function, const struct gim_node *node)
{
    const struct unit *unit = function->unit;
    if (node->op != OP_ADDRESS)
        return;
    do
        node = node_operand(unit, node, 0);
    while (op_table[node->op].role == ROLE_STORAGE);
    if (node->op == OP_DECL && unit->decls[node->ref].flags & DECL_IS_BY_REFERENCE)
        entry_of(function, node->ref)->exposure = EXPOSURE_WRITERS;
}

static void note_lent_contents(struct guarded_function *function, const struct gim_node *call)
{
    const struct unit *unit = function->unit;
    const struct gim_node *object = call_argument(unit, call, 0);
    if (library_callee(function->library, unit, call).family == FAMILY_STRING &&
        node_operand_id(unit, call, CALL_RESULT) && call_may_write_through(unit, call, 0))
        entry_of(function, object->op == OP_DECL ? object->ref : node_addressed_decl(unit, object))
            ->lends_contents = true;
}

bool variables_survey(struct guarded_function *function, const struct gim_node *statements)
{
    const struct unit *unit = function->unit;
    for (uint32_t position = 0; position < statements->operand_count; position++) {
        const struct gim_node *statement = node_operand(unit, statements, position);
        bool is_call = statement->op == OP_CALL;
        if (statement->op == OP_OPAQUE_STATEMENT ||
            (is_call && function_has_role(function->library, unit, call_direct_callee(unit, statement),
                                          ROLE_RETURNS_TWICE)))
            return false;
        if (is_call)
            note_lent_contents(function, statement);
        const struct gim_node *target = node_operand(unit, statement, 0);
        if ((is_call || statement->op == OP_ASSIGN) && target->op == OP_DECL)
            entry_of(function, target->ref)->assignments++;
        for (uint32_t i = 0; i < statement->operand_count; i++) {
            expose_inner_addresses(function, node_operand(unit, statement, i));
            visit(function, node_operand(unit, statement, i), position,
                  is_call && i >= CALL_FIRST_ARGUMENT
                      ? exposure_of_argument(function, statement, i - CALL_FIRST_ARGUMENT)
                      : EXPOSURE_WRITERS);
        }
    }
    return true;
}
