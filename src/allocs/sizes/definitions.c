/* Reaching definitions, on demand: only the few values that feed an allocation are ever asked about. */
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

static bool defines(const struct function *function, uint32_t position, const struct gim_node *storage,
                    uint64_t fingerprint)
{
    const struct unit *unit = function->unit;
    const struct gim_node *statement = function_statement(function, position);
    const struct gim_node *target = node_operand(unit, statement, 0);
    if (function->targets[position] == fingerprint ||
        (storage->op != OP_DECL && target->op == OP_DECL && node_mentions(unit, storage, target->ref)))
        return true;
    for (uint32_t i = CALL_FIRST_ARGUMENT; statement->op == OP_CALL && i < statement->operand_count; i++) {
        const struct gim_node *argument = without_conversions(unit, node_operand(unit, statement, i));
        const struct gim_node *passed = node_operand(unit, argument, 0);
        if (argument->op == OP_ADDRESS &&
            (passed->op == OP_DECL ? node_mentions(unit, storage, passed->ref)
                                   : node_fingerprint(unit, passed) == fingerprint))
            return true;
    }
    return false;
}

void find_definitions(struct function *function, const struct gim_node *storage, uint32_t position,
                      id_vec *found)
{
    uint64_t fingerprint = node_fingerprint(function->unit, storage);
    id_vec pending = {0};
    function->visit++;
    for (uint32_t block = function->blocks[position], end = position; block != NO_ID;) {
        uint32_t first = function->cfg.blocks.items[block].first;
        while (end > first && !defines(function, end - 1, storage, fingerprint))
            end--;
        if (end > first) {
            vec_push(found, end - 1);
        } else {
            if (block == 0)
                vec_push(found, NO_ID);
            ADJACENCY_EACH (predecessor, &function->predecessors, block)
                if (function->visits[*predecessor] != function->visit) {
                    function->visits[*predecessor] = function->visit;
                    vec_push(&pending, *predecessor);
                }
        }
        block = pending.count ? vec_pop(&pending) : NO_ID;
        if (block != NO_ID)
            end = function->cfg.blocks.items[block].first + function->cfg.blocks.items[block].count;
    }
    vec_free(&pending);
    ids_sort_unique(found);
}
