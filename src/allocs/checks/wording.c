/* Expressions in the source's own names, for messages. */
#include "allocs/checks/exact_sum.h"

#define TEXT(reader, ...) arena_printf(&(reader)->code->arena, __VA_ARGS__)

static const char *operand_text(struct exact_reader *reader, const struct gim_node *parent, uint32_t index,
                                position_id position)
{
    const struct gim_node *node =
        without_conversions(reader->unit, node_operand(reader->unit, parent, index));
    const char *text = expression_text(reader, node, position);
    bool is_in_sum = parent->op == OP_ADD || (parent->op == OP_SUBTRACT && index == 0);
    bool binds = node->op == OP_MULTIPLY ? is_in_sum || parent->op == OP_MULTIPLY
                                         : is_in_sum && (node->op == OP_ADD || node->op == OP_SUBTRACT);
    return binds || node->operand_count < 2 || node->op == OP_SIZEOF ||
                   op_table[node->op].role == ROLE_STORAGE
               ? text
               : TEXT(reader, "(%s)", text);
}

/* A temporary stands for the call or value that it was given. */
static const char *temporary_text(struct exact_reader *reader, const struct gim_node *node,
                                  position_id position)
{
    const struct unit *unit = reader->unit;
    position_id definition = sole_definition(reader, node, position);
    if (definition == NO_ID)
        return "(...)";
    const struct gim_node *statement = function_statement(reader->function, definition);
    if (statement->op != OP_CALL)
        return operand_text(reader, statement, 1, definition);
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (uint32_t i = 0; i < call_argument_count(statement); i++)
        g_string_append_printf(arguments, "%s%s", i ? ", " : "",
                               expression_text(reader, call_argument(unit, statement, i), definition));
    return TEXT(reader, "%s(%s)",
                expression_text(reader, node_operand(unit, statement, CALL_CALLEE), definition),
                arguments->str);
}

/* The offset of pointer arithmetic is in bytes, and the source's is in elements. */
static const char *index_text(struct exact_reader *reader, const struct gim_node *sum, position_id position)
{
    const struct gim_node *bytes = without_conversions(reader->unit, node_operand(reader->unit, sum, 1));
    return expression_text(reader, bytes->op == OP_MULTIPLY ? node_operand(reader->unit, bytes, 0) : bytes,
                           position);
}

const char *expression_text(struct exact_reader *reader, const struct gim_node *node, position_id position)
{
    const struct unit *unit = reader->unit;
    node = without_conversions(unit, node);
    const struct gim_node *first = without_conversions(unit, node_operand(unit, node, 0));
    const struct gim_node *inner = without_conversions(unit, node_operand(unit, first, 0));
    switch (node->op) {
    case OP_INTEGER: return TEXT(reader, "%" G_GINT64_FORMAT, node_integer(unit, node));
    case OP_DECL:
        return *storage_name(unit, node) ? storage_name(unit, node) : temporary_text(reader, node, position);
    case OP_STRING: {
        g_autofree char *escaped = g_strescape(unit_string(unit, node->ref), NULL);
        return TEXT(reader, "\"%s\"", escaped);
    }
    case OP_SIZEOF:
        return TEXT(reader, "sizeof(%s)",
                    node->operand_count > 1 ? expression_text(reader, node_operand(unit, node, 1), position)
                                            : c_type_spelling(&reader->code->types, unit, node->ref));
    case OP_OFFSETOF:
        return TEXT(reader, "offsetof(%s, ...)", c_type_spelling(&reader->code->types, unit, node->ref));
    case OP_ADDRESS: {
        enum gim_type_kind kind = type_resolved(unit, first->type)->kind;
        return TEXT(reader, "%s%s", kind == TYPE_ARRAY || kind == TYPE_FUNCTION ? "" : "&",
                    expression_text(reader, first, position));
    }
    case OP_FIELD:
        if (first->op == OP_MEMORY && inner->op != OP_POINTER_ADD)
            return TEXT(reader, "%s->%s", expression_text(reader, inner, position), storage_name(unit, node));
        return TEXT(reader, "%s.%s", expression_text(reader, first, position), storage_name(unit, node));
    case OP_MEMORY:
        if (first->op == OP_POINTER_ADD)
            return TEXT(reader, "%s[%s]", operand_text(reader, first, 0, position),
                        index_text(reader, first, position));
        return TEXT(reader, "*%s", operand_text(reader, node, 0, position));
    case OP_INDEX:
        return TEXT(reader, "%s[%s]", expression_text(reader, first, position),
                    expression_text(reader, node_operand(unit, node, 1), position));
    case OP_POINTER_ADD:
        return TEXT(reader, "%s + %s", expression_text(reader, first, position),
                    index_text(reader, node, position));
    default:
        if (op_table[node->op].role == ROLE_UNARY)
            return TEXT(reader, "%s%s", op_table[node->op].spelling, operand_text(reader, node, 0, position));
        if (node->operand_count != 2)
            return "(...)";
        return TEXT(reader, "%s %s %s", operand_text(reader, node, 0, position),
                    node->op == OP_POINTER_DIFF ? "-" : op_table[node->op].spelling,
                    operand_text(reader, node, 1, position));
    }
}

const char *addends_text(struct exact_reader *reader, const struct exact_sum *sum)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < sum->count; i++) {
        const struct exact_term *term = &sum->terms[i];
        const char *name = term->node->op == OP_CALL
                               ? expression_text(reader, node_operand(reader->unit, term->node, CALL_RESULT),
                                                 term->position + 1)
                               : expression_text(reader, term->node, term->position);
        g_string_append(text, " + ");
        if (term->coefficient != 1)
            g_string_append_printf(text, "%" G_GINT64_FORMAT " * ", term->coefficient);
        g_string_append_printf(text, term->is_length ? "strlen(%s)" : "%s", name);
    }
    if (sum->constant)
        g_string_append_printf(text, " + %" G_GINT64_FORMAT, sum->constant);
    return arena_string(&reader->code->arena, text->str);
}
