/* Raises arithmetic. The compiler has put commutative operands in an order of its own; they go back to the
 * likeliest one, which changes no result. */
#include "recover/fortran/values/raise.h"

#include <string.h>

static bool is_constant(const struct expr *raised)
{
    return raised->op == OP_INTEGER || raised->op == OP_REAL || raised->op == OP_COMPLEX;
}

static bool is_variable(const struct expr *raised)
{
    return raised->op == OP_DECL || (raised->op == OP_CONVERT && raised->operands[0]->op == OP_DECL);
}

static bool is_sum(const struct expr *raised)
{
    return raised->op == OP_ADD || raised->op == OP_SUBTRACT;
}

static bool is_product(const struct expr *raised)
{
    return raised->op == OP_MULTIPLY || raised->op == OP_DIVIDE;
}

/* The positive form of a value that prints with a minus in front; else NULL. */
static struct expr *negated(struct fortran *f, struct expr *raised)
{
    if (raised->op == OP_NEGATE)
        return raised->operands[0];
    if (raised->op == OP_INTEGER && raised->integer < 0 && raised->integer != INT64_MIN &&
        wrapping_narrowed(-raised->integer, raised->type.bytes) > 0)
        return raised_integer(f, raised->type, -raised->integer);
    if (raised->op != OP_REAL || raised->text[0] != '-')
        return NULL;
    struct expr *positive = expr_rebuild(&f->routine, raised, NULL);
    positive->text++;
    return positive;
}

static bool is_out_of_reach(const struct expr *raised)
{
    return is_constant(raised) || (raised->op == OP_DECL && raised->variable->storage == STORAGE_LOCAL &&
                                   !raised->variable->is_addressed);
}

bool must_keep_order(const struct expr *left, const struct expr *right)
{
    return (left->has_call && !is_out_of_reach(right)) || (right->has_call && !is_out_of_reach(left));
}

bool was_evaluated_later(const struct expr *a, const struct expr *b)
{
    return b->order && (!a->order || a->order > b->order);
}

static bool reads_better_swapped(const struct fortran *f, const struct expr *expr, struct expr *left,
                                 struct expr *right)
{
    if (must_keep_order(left, right))
        return was_evaluated_later(expr->operands[0], expr->operands[1]);
    bool (*is_chain)(const struct expr *) = expr->op == OP_ADD ? is_sum : is_product;
    if (is_chain(left) != is_chain(right))
        return is_chain(right);
    if (is_constant(left) != is_constant(right))
        return is_constant(expr->op == OP_ADD ? left : right);
    if (f->target && (expr->op == OP_ADD || left->op == OP_CONVERT || right->op == OP_CONVERT) &&
        expr_same(left, f->target) != expr_same(right, f->target))
        return expr_same(right, f->target);
    if (is_variable(left) != is_variable(right) &&
        (expr->op == OP_MULTIPLY || is_product(left) || is_product(right) || left->op == OP_PAREN))
        return is_variable(right);
    if (is_variable(left) && is_variable(right) && !expr->operands[0]->order != !expr->operands[1]->order)
        return expr->operands[0]->order != 0;
    return expr->operands[0]->order && was_evaluated_later(expr->operands[0], expr->operands[1]);
}

static struct expr *power_of(struct fortran *f, struct expr *base, int64_t exponent)
{
    return RAISED(f, EXPR_POWER, base->type, base, raised_integer(f, DEFAULT_INTEGER, exponent));
}

/* A constant power is a product of one value with itself. Only the square of a real is made so. */
static struct expr *as_power(struct fortran *f, const struct expr *product, struct expr *left,
                             struct expr *right)
{
    bool is_once = product->operands[0] == product->operands[1] && product->operands[0]->order;
    if (left->type.kind != VALUE_INTEGER)
        return is_once && !is_constant(left) ? power_of(f, left, 2) : NULL;
    struct expr *sides[] = {left, right};
    int64_t exponent = 0;
    for (size_t i = 0; i < 2; i++) {
        bool is_power = sides[i]->op == EXPR_POWER && sides[i]->operands[1]->op == OP_INTEGER &&
                        sides[i]->operands[1]->integer > 0;
        exponent += is_power ? sides[i]->operands[1]->integer : 1;
        sides[i] = is_power ? sides[i]->operands[0] : sides[i];
    }
    return sides[0] == sides[1] && (is_once || exponent > 2) ? power_of(f, sides[0], exponent) : NULL;
}

static struct expr *raised_binary(struct fortran *f, unsigned op, struct value_type type, struct expr *left,
                                  struct expr *right)
{
    struct expr *positive = negated(f, right);
    if (positive && (op == OP_ADD || op == OP_SUBTRACT))
        return raised_binary(f, op == OP_ADD ? OP_SUBTRACT : OP_ADD, type, left, positive);
    /* A sign moves out of a product exactly. */
    if ((positive = negated(f, left)) && (op == OP_MULTIPLY || op == OP_DIVIDE) && type.kind != VALUE_COMPLEX)
        return RAISED(f, OP_NEGATE, type, raised_binary(f, op, type, positive, right));
    /* Operands that are narrower than the operation were widened on the way. */
    if (type.kind == VALUE_INTEGER) {
        left = raised_conversion(f, left, type);
        right = raised_conversion(f, right, type);
    }
    mix_modes(f, &left, &right);
    return RAISED(f, op, type, left, right);
}

static struct expr *raise_binary(struct fortran *f, struct expr *expr, struct value_type type)
{
    struct expr *left = fortran_value(f, expr->operands[0]);
    struct expr *right = fortran_value(f, expr->operands[1]);
    struct expr *power = expr->op == OP_MULTIPLY ? as_power(f, expr, left, right) : NULL;
    if (power)
        return power;
    if ((expr->op == OP_ADD || expr->op == OP_MULTIPLY) && reads_better_swapped(f, expr, left, right))
        return raised_binary(f, expr->op, type, right, left);
    return raised_binary(f, expr->op, type, left, right);
}

/* MAX(a, b, c) is a chain of two-operand ones. */
static struct expr *raise_extremum(struct fortran *f, struct expr *expr, struct value_type type)
{
    expr_vec later = {0};
    struct expr *first = expr;
    while (first->op == expr->op && (first == expr || !first->raised)) {
        struct expr *const *sides = first->operands;
        bool is_chained[] = {sides[0]->op == expr->op, sides[1]->op == expr->op};
        bool is_swapped = is_chained[0] != is_chained[1] && !first->has_call ? is_chained[1]
                          : sides[0]->order ? was_evaluated_later(sides[0], sides[1])
                                            : !sides[1]->order && sides[0]->op != OP_SUBTRACT;
        vec_push(&later, sides[!is_swapped]);
        first = sides[is_swapped];
    }
    expr_vec arguments = {0};
    vec_push(&later, first);
    while (later.count) {
        struct expr *argument = fortran_value(f, vec_pop(&later));
        vec_push(&arguments, type.kind == VALUE_INTEGER ? raised_conversion(f, argument, type) : argument);
    }
    struct expr *result =
        fortran_intrinsic(f, expr->op == OP_MAX ? "MAX" : "MIN", type, arguments.count, arguments.items);
    vec_free(&later);
    vec_free(&arguments);
    return result;
}

static struct expr *raise_shift(struct fortran *f, struct expr *expr, struct value_type type)
{
    struct expr *value = raised_conversion(f, fortran_value(f, expr->operands[0]), type);
    struct expr *count = without_promotion(f, fortran_value(f, expr->operands[1]));
    if (expr->op == OP_SHIFT_RIGHT && expr->type.kind == VALUE_INTEGER)
        return INTRINSIC(f, "SHIFTA", type, value, count);
    if (expr->op == OP_SHIFT_RIGHT || expr->op == OP_ROTATE_RIGHT)
        count = count->op == OP_INTEGER ? raised_integer(f, count->type, -count->integer)
                                        : RAISED(f, OP_NEGATE, count->type, count);
    if (expr->op == OP_ROTATE_LEFT || expr->op == OP_ROTATE_RIGHT)
        return INTRINSIC(f, "ISHFTC", type, value, count);
    return INTRINSIC(f, "ISHFT", type, value, count);
}

static struct expr *as_intrinsic(struct fortran *f, const char *name, struct expr *expr,
                                 struct value_type type)
{
    struct expr *arguments[2];
    for (uint32_t i = 0; i < expr->count; i++)
        arguments[i] = raised_conversion(f, fortran_value(f, expr->operands[i]), type);
    return fortran_intrinsic(f, name, type, expr->count, arguments);
}

struct expr *raise_arithmetic(struct fortran *f, struct expr *expr)
{
    struct value_type type = signed_type(expr->type);
    /* Unsigned sums and products have the bits of signed ones; nothing else does. */
    bool needs_sign =
        expr->op == OP_DIVIDE || expr->op == OP_REMAINDER || expr->op == OP_MIN || expr->op == OP_MAX;
    if (type.kind > VALUE_COMPLEX || type.kind == VALUE_VOID || is_character(f, expr) ||
        (needs_sign && expr->type.kind == VALUE_UNSIGNED))
        return routine_refuse(&f->routine, "the operation '%s' on unsigned or vector values",
                              op_table[expr->op].spelling);
    switch (expr->op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE: return raise_binary(f, expr, type);
    case OP_NEGATE:
        return RAISED(f, OP_NEGATE, type, raised_conversion(f, fortran_value(f, expr->operands[0]), type));
    case OP_PAREN: return RAISED(f, OP_PAREN, type, fortran_value(f, expr->operands[0]));
    case OP_BIT_NOT:
        return raised_binary(f, OP_SUBTRACT, type,
                             RAISED(f, OP_NEGATE, type, fortran_value(f, expr->operands[0])),
                             raised_integer(f, type, 1));
    case OP_MIN:
    case OP_MAX: return raise_extremum(f, expr, type);
    case OP_ABS: return as_intrinsic(f, "ABS", expr, type);
    case OP_CONJUGATE: return as_intrinsic(f, type.bytes == 16 ? "DCONJG" : "CONJG", expr, type);
    case OP_REMAINDER: return as_intrinsic(f, "MOD", expr, type);
    case OP_FLOOR_MODULO: return as_intrinsic(f, "MODULO", expr, type);
    case OP_BIT_AND: return as_intrinsic(f, "IAND", expr, type);
    case OP_BIT_OR: return as_intrinsic(f, "IOR", expr, type);
    case OP_BIT_XOR: return as_intrinsic(f, "IEOR", expr, type);
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_ROTATE_LEFT:
    case OP_ROTATE_RIGHT: return raise_shift(f, expr, type);
    default: return routine_refuse(&f->routine, "the operation '%s'", op_table[expr->op].spelling);
    }
}
