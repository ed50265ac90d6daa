#include "allocs/wrappers/containers.h"

#include "allocs/sizes/definitions.h"

uint32_t owning_parameter(const struct function *function, const struct gim_node *storage)
{
    const struct unit *unit = function->unit;
    if (storage->op != OP_FIELD)
        return NO_ID;
    while (storage->op == OP_FIELD)
        storage = node_operand(unit, storage, 0);
    return storage->op == OP_MEMORY
               ? parameter_index(function, without_conversions(unit, node_operand(unit, storage, 0)))
               : NO_ID;
}

struct element_search {
    struct code *code;
    const struct function *function;
    uint32_t parameter;
    uint64_t field;
    struct map seen; /* positions */
};

/* Whether a value may be an address in the field's block. What is loaded from there is not. */
static bool is_element(struct element_search *search, const struct gim_node *value, position_id position)
{
    const struct function *function = search->function;
    value = without_conversions(function->unit, value);
    if (value->op == OP_POINTER_ADD)
        return is_element(search, node_operand(function->unit, value, 0), position);
    if (value->op != OP_DECL)
        return owning_parameter(function, value) == search->parameter &&
               storage_key(search->code, function->unit_index, value, false) == search->field;
    id_vec definitions = find_definitions(search->code, function, value, position);
    bool found = false;
    VEC_EACH (at, &definitions) {
        if (found || *at == NO_ID || !map_add(&search->seen, *at + 1))
            continue;
        const struct gim_node *statement = function_statement(function, *at);
        found =
            statement->op == OP_ASSIGN && is_element(search, node_operand(function->unit, statement, 1), *at);
    }
    vec_free(&definitions);
    return found;
}

static bool returns_element(struct element_search search)
{
    const struct unit *unit = search.function->unit;
    bool found = false;
    VEC_EACH (block, &search.function->cfg.blocks)
        if (!found && block->end == END_RETURN)
            found = is_element(&search, node_operand(unit, &unit->nodes[block->terminator], 0),
                               block->first + block->count);
    map_free(&search.seen);
    return found;
}

/* Whether some statement after `position` changes a variable that names the container. */
static bool is_renamed(const struct function *function, const struct gim_node *container,
                       position_id position)
{
    for (position_id at = position + 1; at < function->cfg.statements->operand_count; at++) {
        const struct gim_node *target = node_operand(function->unit, function_statement(function, at), 0);
        if (function->targets[at] &&
            (function->targets[at] == node_fingerprint(function->unit, container) ||
             (target->op == OP_DECL && node_mentions(function->unit, container, target->ref))))
            return true;
    }
    return false;
}

id_vec container_accessors(struct code *code, const struct allocs_call *call,
                           const struct allocator *allocator)
{
    const struct function *function = call->caller;
    const struct unit *unit = function->unit;
    const struct gim_node *container = call_argument(unit, call->node, allocator->container);
    uint64_t fingerprint = node_fingerprint(unit, container);
    id_vec accessors = {0};
    bool is_reused = is_renamed(function, container, call->position);
    for (uint32_t id = function->first_call; id < function->first_call + function->call_count && !is_reused;
         id++) {
        const struct allocs_call *other = &code->calls.items[id];
        const struct function *callee = call_body(code, other);
        for (uint32_t i = 0; callee && other != call && i + CALL_FIRST_ARGUMENT < other->node->operand_count;
             i++) {
            if (node_fingerprint(unit, call_argument(unit, other->node, i)) != fingerprint)
                continue;
            /* Set up twice, it may hold another type each time. */
            is_reused |= callee->wrapper && callee->wrapper->field == allocator->field;
            if (other->position > call->position &&
                returns_element((struct element_search){code, callee, i, allocator->field, {0}}))
                vec_push(&accessors, id);
        }
    }
    accessors.count = is_reused ? 0 : accessors.count;
    return accessors;
}
