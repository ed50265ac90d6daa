/* Expressions to trees without side effects: the dispatch, and names, members, subscripts and casts. */
#include "exporter.h"

/* Leaves room for the few nodes that one construct puts on top of its operands. */
enum { DEEPEST_VALUE = GIM_MAX_DEPTH / 2 };

uint32_t result_type(struct exporter *ex, CXCursor expression)
{
    return type_export_decayed(ex, clang_getCursorType(expression));
}

static uint32_t lower_name(struct exporter *ex, CXCursor use)
{
    CXCursor declaration = clang_getCursorReferenced(use);
    if (declaration.kind == CXCursor_EnumConstantDecl)
        return lower_enumerator(ex, use, declaration);
    return decl_node(ex, decl_export(ex, declaration));
}

static uint32_t lower_member(struct exporter *ex, CXCursor access)
{
    uint32_t record = lower_value(ex, cursor_operands(access).last);
    if (value_kind(ex, record) == TYPE_POINTER)
        record = value_pointee(ex, record);
    return value_field(ex, record, field_export(ex, clang_getCursorReferenced(access)));
}

static bool is_indexable(const struct exporter *ex, uint32_t value)
{
    enum gim_type_kind kind = value_kind(ex, value);
    return kind == TYPE_ARRAY || kind == TYPE_VECTOR || kind == TYPE_POINTER;
}

static uint32_t lower_subscript(struct exporter *ex, CXCursor subscript)
{
    struct few_children operands = cursor_operands(subscript);
    uint32_t first = lower_undecayed(ex, operands.at[0]);
    uint32_t second = lower_undecayed(ex, operands.at[1]);
    uint32_t base = is_indexable(ex, first) ? first : second;
    uint32_t index = is_indexable(ex, first) ? second : first;
    struct gim_type type = type_behind(ex, value_type(ex, base));
    if (type.kind == TYPE_POINTER)
        return value_pointee(ex, value_arithmetic(ex, OP_ADD, value_type(ex, base), base, index));
    return value_binary(ex, OP_INDEX, type.target, base, index);
}

static uint32_t lower_cast(struct exporter *ex, CXCursor cast, CXCursor operand, bool is_used)
{
    uint32_t type = result_type(ex, cast);
    if (!is_used || type_behind(ex, type).kind == TYPE_VOID) {
        lower_effects(ex, operand);
        return 0;
    }
    uint32_t value = lower_value(ex, operand);
    return cast.kind == CXCursor_CStyleCastExpr ? value_cast(ex, value, type)
                                                : value_converted(ex, value, type);
}

static uint32_t lower_label_address(struct exporter *ex, CXCursor expression)
{
    uint32_t label = decl_label(ex, cursor_child_of_kind(expression, CXCursor_LabelRef));
    return value_address(ex, decl_node(ex, label), result_type(ex, expression));
}

static uint32_t lower_imaginary(struct exporter *ex, CXCursor literal)
{
    uint32_t part = lower_value(ex, cursor_operands(literal).last);
    uint32_t zero = value_small(ex, value_type(ex, part), 0);
    return value_binary(ex, OP_COMPLEX, result_type(ex, literal), zero, part);
}

static uint32_t lower_unexposed(struct exporter *ex, CXCursor expression, bool is_used)
{
    CXCursor operand;
    if (cursor_is_implicit_cast(expression, &operand)) {
        /* __func__ wraps its string in the same way, and stays an array. */
        if (operand.kind == CXCursor_StringLiteral &&
            clang_getCursorType(expression).kind == CXType_ConstantArray)
            return lower_string(ex, operand);
        return lower_cast(ex, expression, operand, is_used);
    }
    /* `a ?: b` lists `a` three times. */
    struct few_children operands = cursor_operands(expression);
    if (operands.count == 4 && clang_equalLocations(clang_getCursorLocation(operands.at[0]),
                                                    clang_getCursorLocation(operands.at[1])))
        return lower_conditional(ex, expression, is_used);
    g_autofree char *keyword = cursor_first_token(expression);
    if (g_str_equal(keyword, "__builtin_offsetof"))
        return lower_offsetof(ex, expression);
    int64_t choice;
    if (g_str_equal(keyword, "__builtin_choose_expr") && cursor_integer(operands.at[0], &choice))
        return lower_expression(ex, operands.at[choice ? 1 : 2], is_used);
    if (g_str_equal(keyword, "__builtin_types_compatible_p") || operands.count == 0 || ex->is_static)
        return lower_folded(ex, expression);
    return lower_builtin_syntax(ex, expression, is_used);
}

static uint32_t lower_by_kind(struct exporter *ex, CXCursor expression, bool is_used)
{
    switch (expression.kind) {
    case CXCursor_DeclRefExpr: return lower_name(ex, expression);
    case CXCursor_MemberRefExpr: return lower_member(ex, expression);
    case CXCursor_ArraySubscriptExpr: return lower_subscript(ex, expression);
    case CXCursor_StringLiteral: return lower_string(ex, expression);
    case CXCursor_ImaginaryLiteral: return lower_imaginary(ex, expression);
    case CXCursor_CXXNullPtrLiteralExpr: return value_small(ex, result_type(ex, expression), 0);
    case CXCursor_CompoundLiteralExpr: return lower_compound_literal(ex, expression);
    case CXCursor_InitListExpr:
        return lower_initialiser(ex, expression, type_export(ex, clang_getCursorType(expression)));
    case CXCursor_AddrLabelExpr: return lower_label_address(ex, expression);
    case CXCursor_UnaryExpr: return lower_sizeof(ex, expression);
    case CXCursor_CStyleCastExpr:
        return lower_cast(ex, expression, cursor_operands(expression).last, is_used);
    case CXCursor_UnaryOperator: return lower_unary(ex, expression, is_used);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator: return lower_binary(ex, expression, is_used);
    case CXCursor_ConditionalOperator: return lower_conditional(ex, expression, is_used);
    case CXCursor_GenericSelectionExpr: return lower_generic(ex, expression, is_used);
    case CXCursor_CallExpr:
        return ex->is_static ? lower_folded(ex, expression) : lower_call(ex, expression, is_used);
    case CXCursor_StmtExpr:
        return ex->is_static ? lower_folded(ex, expression)
                             : lower_statement_expression(ex, expression, is_used);
    case CXCursor_UnexposedExpr: return lower_unexposed(ex, expression, is_used);
    default: return lower_folded(ex, expression);
    }
}

/* The format bounds a tree's depth, which a long chain of operators would exceed. */
static uint32_t kept_shallow(struct exporter *ex, CXCursor expression, uint32_t value)
{
    if (ex->out.facts.items[value].depth < DEEPEST_VALUE)
        return value;
    if (ex->is_static)
        return lower_folded(ex, expression);
    enum gim_op op = tables_node_at(&ex->out, value).op;
    if (op != OP_MEMORY && op != OP_FIELD && op != OP_INDEX)
        return emit_copy(ex, expression, value);
    /* Storage may yet be assigned to, so it is its address that is set aside. */
    uint32_t address = value_address(ex, value, type_pointer_to(ex, value_type(ex, value)));
    return value_pointee(ex, emit_copy(ex, expression, address));
}

uint32_t lower_expression(struct exporter *ex, CXCursor expression, bool is_used)
{
    nesting_enter(ex, expression);
    uint32_t value = lower_by_kind(ex, cursor_unwrapped(expression), is_used);
    nesting_leave(ex);
    return kept_shallow(ex, expression, value);
}

uint32_t lower_value(struct exporter *ex, CXCursor expression)
{
    uint32_t value = lower_expression(ex, expression, true);
    return value ? value : value_opaque(ex, result_type(ex, expression), "no value");
}

uint32_t lower_undecayed(struct exporter *ex, CXCursor expression)
{
    CXCursor operand;
    if (!cursor_is_implicit_cast(expression, &operand))
        return lower_value(ex, expression);
    uint32_t value = lower_value(ex, operand);
    enum gim_type_kind kind = value_kind(ex, value);
    return kind == TYPE_ARRAY || kind == TYPE_FUNCTION
               ? value
               : value_converted(ex, value, result_type(ex, expression));
}

void lower_effects(struct exporter *ex, CXCursor expression)
{
    lower_expression(ex, expression, false);
}
