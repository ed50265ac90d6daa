/* Expressions as the source wrote them. */
#include "allocs/code.h"
#include "graph/link/identity.h"

const struct gim_node *without_conversions(const struct unit *unit, const struct gim_node *node)
{
    while (node->op == OP_CONVERT)
        node = node_operand(unit, node, 0);
    return node;
}

uint64_t node_fingerprint(const struct unit *unit, const struct gim_node *node)
{
    node = without_conversions(unit, node);
    uint64_t hash =
        identity_mix(node->op, node->op == OP_INTEGER ? (uint64_t)node_integer(unit, node) : node->ref);
    for (uint32_t i = 0; i < node->operand_count; i++)
        hash = identity_mix(hash, node_fingerprint(unit, node_operand(unit, node, i)));
    return hash | 1;
}

bool node_mentions(const struct unit *unit, const struct gim_node *node, decl_id decl)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (node_mentions(unit, node_operand(unit, node, i), decl))
            return true;
    return node->op == OP_DECL && node->ref == decl;
}

const char *storage_name(const struct unit *unit, const struct gim_node *storage)
{
    while (storage->op == OP_CONVERT || storage->op == OP_MEMORY || storage->op == OP_INDEX ||
           storage->op == OP_POINTER_ADD)
        storage = node_operand(unit, storage, 0);
    if (storage->op == OP_FIELD)
        return unit_string(unit, unit->members[storage->ref].name);
    return storage->op == OP_DECL ? unit_string(unit, unit->decls[storage->ref].name) : "";
}
