/* Unary and binary operators, assignments among them. */
#include "exporter.h"

static enum gim_op binary_op(enum CXBinaryOperatorKind kind)
{
    switch (kind) {
    case CXBinaryOperator_Mul:
    case CXBinaryOperator_MulAssign: return OP_MULTIPLY;
    case CXBinaryOperator_Div:
    case CXBinaryOperator_DivAssign: return OP_DIVIDE;
    case CXBinaryOperator_Rem:
    case CXBinaryOperator_RemAssign: return OP_REMAINDER;
    case CXBinaryOperator_Add:
    case CXBinaryOperator_AddAssign: return OP_ADD;
    case CXBinaryOperator_Sub:
    case CXBinaryOperator_SubAssign: return OP_SUBTRACT;
    case CXBinaryOperator_Shl:
    case CXBinaryOperator_ShlAssign: return OP_SHIFT_LEFT;
    case CXBinaryOperator_Shr:
    case CXBinaryOperator_ShrAssign: return OP_SHIFT_RIGHT;
    case CXBinaryOperator_And:
    case CXBinaryOperator_AndAssign: return OP_BIT_AND;
    case CXBinaryOperator_Xor:
    case CXBinaryOperator_XorAssign: return OP_BIT_XOR;
    case CXBinaryOperator_Or:
    case CXBinaryOperator_OrAssign: return OP_BIT_OR;
    case CXBinaryOperator_LT: return OP_LESS;
    case CXBinaryOperator_GT: return OP_GREATER;
    case CXBinaryOperator_LE: return OP_LESS_EQUAL;
    case CXBinaryOperator_GE: return OP_GREATER_EQUAL;
    case CXBinaryOperator_EQ: return OP_EQUAL;
    case CXBinaryOperator_NE: return OP_NOT_EQUAL;
    default: return OP_NONE;
    }
}

static uint32_t promoted(const struct exporter *ex, uint32_t type)
{
    struct gim_type behind = type_behind(ex, type);
    bool is_integer = behind.kind == TYPE_INTEGER || behind.kind == TYPE_BOOLEAN || behind.kind == TYPE_ENUM;
    return is_integer && behind.bits < type_behind(ex, ex->int_type).bits ? ex->int_type : type;
}

/* Clang has converted the right operand to the type of the computation, except for shifts and pointers. */
static void emit_update(struct exporter *ex, CXCursor at, enum gim_op op, uint32_t target, uint32_t operand)
{
    bool keeps_type = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT || value_kind(ex, target) == TYPE_POINTER ||
                      value_kind(ex, target) == TYPE_COMPLEX;
    uint32_t type = keeps_type ? promoted(ex, value_type(ex, target)) : value_type(ex, operand);
    emit_assign(ex, at, target, value_arithmetic(ex, op, type, value_converted(ex, target, type), operand));
}

static uint32_t lower_step(struct exporter *ex, CXCursor expression, enum gim_op op, bool yields_old)
{
    uint32_t target = lower_value(ex, cursor_operands(expression).last);
    uint32_t result = yields_old ? emit_copy(ex, expression, target) : target;
    uint32_t type =
        value_kind(ex, target) == TYPE_POINTER ? ex->difference_type : promoted(ex, value_type(ex, target));
    emit_update(ex, expression, op, target, value_small(ex, type, 1));
    return result;
}

uint32_t lower_unary(struct exporter *ex, CXCursor expression, bool is_used)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(expression);
    switch (kind) {
    case CXUnaryOperator_PostInc: return lower_step(ex, expression, OP_ADD, is_used);
    case CXUnaryOperator_PostDec: return lower_step(ex, expression, OP_SUBTRACT, is_used);
    case CXUnaryOperator_PreInc: return lower_step(ex, expression, OP_ADD, false);
    case CXUnaryOperator_PreDec: return lower_step(ex, expression, OP_SUBTRACT, false);
    default: break;
    }
    uint32_t operand = lower_value(ex, cursor_operands(expression).last);
    if (kind == CXUnaryOperator_Deref)
        return value_pointee(ex, operand);
    if (kind == CXUnaryOperator_AddrOf)
        return value_address(ex, operand, type_pointer_to(ex, value_type(ex, operand)));
    uint32_t type = result_type(ex, expression);
    enum gim_op op;
    switch (kind) {
    case CXUnaryOperator_LNot:
        return value_binary(ex, OP_EQUAL, type, operand, value_small(ex, value_type(ex, operand), 0));
    case CXUnaryOperator_Minus: op = OP_NEGATE; break;
    case CXUnaryOperator_Not: op = value_kind(ex, operand) == TYPE_COMPLEX ? OP_CONJUGATE : OP_BIT_NOT; break;
    case CXUnaryOperator_Real: op = OP_REAL_PART; break;
    case CXUnaryOperator_Imag: op = OP_IMAG_PART; break;
    default: return operand;
    }
    return tables_node(&ex->out, op, type, 0, OPERANDS(operand));
}

uint32_t lower_binary(struct exporter *ex, CXCursor expression, bool is_used)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(expression);
    if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr)
        return lower_logical(ex, expression);
    struct few_children operands = cursor_operands(expression);
    if (kind == CXBinaryOperator_Comma) {
        lower_effects(ex, operands.at[0]);
        return lower_expression(ex, operands.at[1], is_used);
    }
    uint32_t left = lower_value(ex, operands.at[0]);
    uint32_t right = lower_value(ex, operands.at[1]);
    if (kind == CXBinaryOperator_Assign)
        emit_assign(ex, expression, left, right);
    else if (expression.kind == CXCursor_CompoundAssignOperator)
        emit_update(ex, expression, binary_op(kind), left, right);
    else
        return value_arithmetic(ex, binary_op(kind), result_type(ex, expression), left, right);
    return left;
}
