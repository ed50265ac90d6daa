/* Recognises the functions that copy or format a string for their callers. */
#include "allocs/wrappers/wrappers.h"

#include "allocs/sizes/definitions.h"

/* Whether a value is null or the block of `call`, on every path. */
static bool is_only_block(struct code *code, const struct allocs_call *call, const struct gim_node *value,
                          position_id position, struct map *seen)
{
    const struct function *function = call->caller;
    value = without_conversions(function->unit, value);
    if (value->op != OP_DECL)
        return value->op == OP_INTEGER;
    if (function->unit->decls[value->ref].kind == DECL_GLOBAL)
        return false;
    id_vec definitions = find_definitions(code, function, value, position);
    bool is_only = true;
    for (uint32_t i = 0; i < definitions.count && is_only; i++) {
        position_id at = definitions.items[i];
        if (at == NO_ID) {
            is_only = parameter_index(function, value) == NO_ID;
        } else if (at != call->position && map_add(seen, at + 1)) {
            const struct gim_node *statement = function_statement(function, at);
            is_only = statement->op == OP_ASSIGN &&
                      is_only_block(code, call, node_operand(function->unit, statement, 1), at, seen);
        }
    }
    vec_free(&definitions);
    return is_only;
}

static bool returns_only_block(struct code *code, const struct allocs_call *call)
{
    const struct unit *unit = call->caller->unit;
    struct map seen = {0};
    bool is_only = true;
    VEC_EACH (block, &call->caller->cfg.blocks)
        if (is_only && block->end == END_RETURN)
            is_only = is_only_block(code, call, node_operand(unit, &unit->nodes[block->terminator], 0),
                                    block->first + block->count, &seen);
    map_free(&seen);
    return is_only;
}

static bool is_text_parameter(const struct function *function, const struct gim_node *node)
{
    const struct unit *unit = function->unit;
    node = without_conversions(unit, node);
    return parameter_index(function, node) != NO_ID &&
           unit->types[type_pointee(unit, node->type)].kind == TYPE_INTEGER;
}

/* The string or the format, which is the first text among the arguments, is the caller's. */
static bool passes_callers_text(const struct allocs_call *call)
{
    const struct unit *unit = call->caller->unit;
    for (uint32_t i = 0; i + CALL_FIRST_ARGUMENT < call->node->operand_count; i++) {
        const struct gim_node *argument = call_argument(unit, call->node, i);
        if (unit->types[type_pointee(unit, argument->type)].kind == TYPE_INTEGER)
            return is_text_parameter(call->caller, argument);
    }
    return false;
}

/* Whether the call asks for `strlen(parameter) + 1` bytes. */
static bool fits_callers_text(struct allocs_analysis *analysis, const struct allocs_call *call,
                              const struct allocator *inner)
{
    struct function *function = call->caller;
    const struct c_types *types = &analysis->code.types;
    struct size_frame frame = frame_of(function);
    evaluate_begin(&analysis->evaluator);
    struct size size = evaluate_request(&analysis->evaluator, &frame, call, inner);
    if (size.count != 2 || size.is_inexact || term_bytes(types, &size.terms[0]) != 1 ||
        term_bytes(types, &size.terms[1]) != 1 || (size.terms[0].atom && size.terms[1].atom))
        return false;
    const struct gim_node *parameters = function_part(function->unit, function->decl, FUNCTION_PARAMETERS);
    for (uint32_t i = 0; i < parameters->operand_count; i++) {
        const struct gim_node *parameter = node_operand(function->unit, parameters, i);
        if (is_text_parameter(function, parameter) &&
            string_length(&analysis->evaluator, &frame, parameter, call->position).terms[0].atom ==
                (size.terms[0].atom | size.terms[1].atom))
            return true;
    }
    return false;
}

bool makes_callers_string(struct allocs_analysis *analysis, const struct allocs_call *call,
                          const struct allocator *inner, const struct block_uses *uses)
{
    struct code *code = &analysis->code;
    if (!call->caller->callers.count || (!uses->is_returned && uses->out == NO_ID) ||
        uses->has_hidden_header || inner->old != NO_ID ||
        c_type_kind(&code->types, handed_type(code, call->caller, uses)) != TYPE_INTEGER)
        return false;
    return (inner->is_string ? passes_callers_text(call) : fits_callers_text(analysis, call, inner)) &&
           (!uses->is_returned || returns_only_block(code, call));
}
