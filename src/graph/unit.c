#include "graph/unit.h"

const struct op_info op_table[GIM_OP_COUNT] = {
#define X(name, spelling, role, ref, fewest, most) {#name, spelling, ROLE_##role, REF_##ref, fewest, most},
    GIM_OPS(X)
#undef X
};

uint32_t type_resolved_id(const struct unit *unit, type_id type)
{
    while (unit->types[type].kind == TYPE_ALIAS)
        type = unit->types[type].target;
    return type;
}

unsigned type_qualifiers(const struct unit *unit, type_id type)
{
    unsigned flags = 0;
    for (; unit->types[type].kind == TYPE_ALIAS; type = unit->types[type].target)
        flags |= unit->types[type].flags;
    return flags & (TYPE_IS_CONST | TYPE_IS_VOLATILE | TYPE_IS_RESTRICT | TYPE_IS_ATOMIC);
}

uint32_t type_pointee(const struct unit *unit, type_id type)
{
    const struct gim_type *pointer = type_resolved(unit, type);
    bool points = pointer->kind == TYPE_POINTER || pointer->kind == TYPE_REFERENCE;
    return points ? type_resolved_id(unit, pointer->target) : 0;
}

uint32_t node_addressed_decl(const struct unit *unit, const struct gim_node *node)
{
    while (node->op == OP_CONVERT || node->op == OP_POINTER_ADD)
        node = node_operand(unit, node, 0);
    if (node->op != OP_ADDRESS)
        return 0;
    node = node_operand(unit, node, 0);
    while (node->op == OP_FIELD || node->op == OP_INDEX)
        node = node_operand(unit, node, 0);
    if (node->op == OP_MEMORY)
        return node_addressed_decl(unit, node_operand(unit, node, 0));
    return node->op == OP_DECL ? node->ref : 0;
}

uint32_t call_direct_callee(const struct unit *unit, const struct gim_node *call)
{
    uint32_t callee = node_addressed_decl(unit, node_operand(unit, call, CALL_CALLEE));
    return unit->decls[callee].kind == DECL_FUNCTION ? callee : 0;
}
