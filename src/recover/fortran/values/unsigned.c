/* An unsigned value is kept as the signed one with its bits, which is the same for sums, products and bit
 * operations. The other operations become signed ones where no top bit can be set, and else work on wider
 * integers. */
#include "recover/fortran/values/addressing.h"
#include "recover/fortran/values/raise.h"

static bool is_unsigned(const struct addressing *addressing, const struct expr *expr)
{
    return expr->type.kind == VALUE_UNSIGNED && !is_character(addressing->f, expr);
}

static bool is_small(struct addressing *addressing, struct expr *value)
{
    if (value->op == OP_INTEGER)
        return wrapping_narrowed(value->integer, value->type.bytes) >= 0;
    return evolution_is_nonnegative(&addressing->evolution, value, addressing->node);
}

static struct expr *as_signed(struct routine *routine, struct expr *value, uint32_t bytes)
{
    struct value_type type = value_type_of(VALUE_INTEGER, bytes);
    return value->op == OP_INTEGER ? expr_integer(routine, type, value->integer)
                                   : EXPR(routine, OP_CONVERT, type, value);
}

static struct expr *bitwise_comparison(struct routine *routine, unsigned op, struct value_type type,
                                       struct expr *const *sides)
{
    static const char *const names[] = {"BLT", "BLE", "BGT", "BGE"};
    struct expr *call = expr_new(routine, EXPR_INTRINSIC, type, 2, sides);
    call->text = names[op - OP_LESS];
    return call;
}

static struct expr *signed_operation(struct addressing *addressing, struct expr *original, struct expr *expr)
{
    struct routine *routine = &addressing->f->routine;
    uint32_t bytes = expr->operands[0]->type.bytes;
    bool compares = op_table[expr->op].role == ROLE_COMPARE;
    bool is_shift = expr->op == OP_SHIFT_RIGHT;
    bool are_small = is_small(addressing, original->operands[0]) &&
                     (is_shift || is_small(addressing, original->operands[1]));
    struct expr *sides[] = {as_signed(routine, expr->operands[0], bytes),
                            as_signed(routine, expr->operands[1], bytes)};
    if (is_shift) {
        bool divides = are_small && sides[1]->op == OP_INTEGER && sides[1]->integer < 31;
        return divides ? EXPR(routine, OP_CONVERT, expr->type,
                              EXPR(routine, OP_DIVIDE, sides[0]->type, sides[0],
                                   expr_integer(routine, sides[0]->type, INT64_C(1) << sides[1]->integer)))
                       : expr;
    }
    if (!are_small && compares && sides[1]->op == OP_INTEGER && is_small(addressing, original->operands[1]) &&
        bytes >= 4) {
        /* A negative value is above any such bound. */
        bool is_below = expr->op == OP_LESS || expr->op == OP_LESS_EQUAL;
        return EXPR(routine, is_below ? OP_BIT_AND : OP_BIT_OR, expr->type,
                    EXPR(routine, is_below ? OP_GREATER_EQUAL : OP_LESS, expr->type, sides[0],
                         expr_integer(routine, sides[0]->type, 0)),
                    expr_new(routine, expr->op, expr->type, 2, sides));
    }
    if (!are_small && bytes == 8) {
        if (expr->op != OP_MIN && expr->op != OP_MAX)
            return compares ? bitwise_comparison(routine, expr->op, expr->type, sides) : expr;
        return EXPR(
            routine, OP_SELECT, expr->type,
            bitwise_comparison(routine, expr->op == OP_MIN ? OP_LESS : OP_GREATER, DEFAULT_LOGICAL, sides),
            sides[0], sides[1]);
    }
    for (size_t i = 0; !are_small && i < 2; i++)
        sides[i] = as_signed(routine, expr->operands[i], MAX(2 * bytes, 4));
    struct expr *result = expr_new(routine, expr->op, compares ? expr->type : sides[0]->type, 2, sides);
    return compares ? result : EXPR(routine, OP_CONVERT, expr->type, result);
}

struct expr *addressing_signed(struct addressing *addressing, struct expr *original, struct expr *rewritten)
{
    struct routine *routine = &addressing->f->routine;
    if (!original->count || !original->operands[0] || !is_unsigned(addressing, original->operands[0]))
        return rewritten;
    struct expr *operand = rewritten->operands[0];
    switch (original->op) {
    case OP_CONVERT:
        return operand->type.bytes < original->type.bytes && is_small(addressing, original->operands[0])
                   ? EXPR(routine, OP_CONVERT, original->type,
                          as_signed(routine, operand, operand->type.bytes))
                   : rewritten;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL:
    case OP_MIN:
    case OP_MAX:
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_SHIFT_RIGHT: return signed_operation(addressing, original, rewritten);
    default: return rewritten;
    }
}
