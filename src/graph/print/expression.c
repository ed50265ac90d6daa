/* Expressions as C-like text. An operation with no notation of its own is written as a call of its spelling.
 */
#include "graph/print/parts.h"

#include <inttypes.h>
#include <string.h>

/* Spellings are words ("rotate-left") or symbols ("<<", "p+"). */
static bool is_operator(const struct gim_node *node)
{
    const char *spelling = op_table[node->op].spelling;
    return !g_ascii_isalpha(spelling[strlen(spelling) - 1]);
}

/* Parentheses take the location of precedence; GIMPLE rarely nests operators. */
static void subexpression_print(const struct unit *unit, const struct gim_node *node, uint32_t index,
                                GString *text)
{
    const struct gim_node *operand = node_operand(unit, node, index);
    bool is_infix = is_operator(operand) && operand->operand_count == 2;
    bool is_prefix = operand->op == OP_CONVERT || (is_operator(operand) && !is_infix);
    bool is_enclosed = is_infix || (is_prefix && op_table[node->op].role == ROLE_STORAGE);
    g_string_append(text, is_enclosed ? "(" : "");
    expression_print(unit, operand, text);
    g_string_append(text, is_enclosed ? ")" : "");
}

void operands_print(const struct unit *unit, const struct gim_node *node, uint32_t first, GString *text)
{
    for (uint32_t i = first; i < node->operand_count; i++) {
        g_string_append(text, i > first ? ", " : "");
        expression_print(unit, node_operand(unit, node, i), text);
    }
}

static void field_print(const struct unit *unit, uint32_t field, GString *text)
{
    g_string_append_c(text, '.');
    if (unit->members[field].name)
        string_print(unit, unit->members[field].name, text);
    else
        g_string_append_printf(text, "@%" PRId64, unit->members[field].offset / 8);
}

static void range_print(const struct unit *unit, const struct gim_node *node, uint32_t first, GString *text)
{
    expression_print(unit, node_operand(unit, node, first), text);
    if (node_operand_id(unit, node, first + 1)) {
        g_string_append(text, " ... ");
        expression_print(unit, node_operand(unit, node, first + 1), text);
    }
}

static void element_print(const struct unit *unit, const struct gim_node *element, GString *text)
{
    if (element->ref) {
        field_print(unit, element->ref, text);
        g_string_append(text, " = ");
    } else if (node_operand_id(unit, element, 1)) {
        g_string_append_c(text, '[');
        range_print(unit, element, 1, text);
        g_string_append(text, "] = ");
    }
    expression_print(unit, node_operand(unit, element, 0), text);
}

static void target_print(const struct unit *unit, const struct gim_node *target, GString *text)
{
    if (node_operand_id(unit, target, 0)) {
        g_string_append(text, "case ");
        range_print(unit, target, 0, text);
        g_string_append(text, ": ");
    }
    decl_print(unit, target->ref, text);
}

static void string_constant_print(const struct unit *unit, const struct gim_node *node, GString *text)
{
    const char *bytes = unit_string(unit, node->ref);
    size_t size = (size_t)node_integer(unit, node_operand(unit, node, 0));
    g_string_append_c(text, '"');
    /* The final NUL goes without saying, as in C. */
    bytes_print(bytes, size && bytes[size - 1] == '\0' ? size - 1 : size, text);
    g_string_append_c(text, '"');
}

static void operation_print(const struct unit *unit, const struct gim_node *node, GString *text)
{
    const struct op_info *info = &op_table[node->op];
    if (is_operator(node)) {
        if (node->operand_count == 2) {
            subexpression_print(unit, node, 0, text);
            g_string_append_printf(text, " %s ", info->spelling);
        } else {
            g_string_append(text, info->spelling);
        }
        subexpression_print(unit, node, node->operand_count - 1, text);
        return;
    }
    g_string_append(text, info->spelling);
    if (info->ref == REF_STRING || info->ref == REF_TYPE || info->role == ROLE_STORAGE) {
        g_string_append_c(text, '<');
        if (info->ref == REF_STRING)
            string_print(unit, node->ref, text);
        else
            type_print(unit, info->ref == REF_TYPE ? node->ref : node->type, text);
        g_string_append_c(text, '>');
    }
    if (node->operand_count) {
        g_string_append_c(text, '(');
        operands_print(unit, node, 0, text);
        g_string_append_c(text, ')');
    }
}

/* GCC counts bits and array elements in a 128-bit type, so most wide integers are small. */
static void wide_integer_print(const struct unit *unit, const struct gim_node *node, GString *text)
{
    if (node_integer(unit, node_operand(unit, node, 1)) == 0)
        g_string_append_printf(text, "%" PRIu64, (uint64_t)node_integer(unit, node_operand(unit, node, 0)));
    else
        operation_print(unit, node, text);
}

void expression_print(const struct unit *unit, const struct gim_node *node, GString *text)
{
    switch (node->op) {
    case OP_DECL: decl_print(unit, node->ref, text); break;
    case OP_WIDE_INTEGER: wide_integer_print(unit, node, text); break;
    case OP_REAL: string_print(unit, node->ref, text); break;
    case OP_STRING: string_constant_print(unit, node, text); break;
    case OP_ELEMENT: element_print(unit, node, text); break;
    case OP_TARGET: target_print(unit, node, text); break;
    case OP_INTEGER:
        if (type_resolved(unit, node->type)->flags & TYPE_IS_UNSIGNED)
            g_string_append_printf(text, "%" PRIu64, (uint64_t)node_integer(unit, node));
        else
            g_string_append_printf(text, "%" PRId64, node_integer(unit, node));
        break;
    case OP_AGGREGATE:
        g_string_append_c(text, '{');
        operands_print(unit, node, 0, text);
        g_string_append_c(text, '}');
        break;
    case OP_FIELD:
        subexpression_print(unit, node, 0, text);
        field_print(unit, node->ref, text);
        break;
    case OP_INDEX:
        subexpression_print(unit, node, 0, text);
        g_string_append_c(text, '[');
        expression_print(unit, node_operand(unit, node, 1), text);
        g_string_append_c(text, ']');
        break;
    case OP_CONVERT:
        g_string_append_c(text, '(');
        type_print(unit, node->type, text);
        g_string_append_c(text, ')');
        subexpression_print(unit, node, 0, text);
        break;
    default: operation_print(unit, node, text);
    }
}
