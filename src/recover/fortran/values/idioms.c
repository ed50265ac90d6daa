/* The intrinsics that gfortran expands in line. Each match is an identity; what does not match is still
 * raised exactly, with bit operations or MERGE. */
#include "recover/fortran/values/raise.h"

#include <string.h>

static struct expr *same_width(struct expr *expr)
{
    while (expr->op == OP_CONVERT && value_is_integral(expr->operands[0]->type) &&
           value_is_integral(expr->type) && expr->operands[0]->type.bytes == expr->type.bytes)
        expr = expr->operands[0];
    return expr;
}

/* The operand of a binary operation other than `known`, or NULL. */
static struct expr *other_operand(const struct expr *expr, unsigned op, struct expr *known)
{
    if (expr->op != op)
        return NULL;
    return expr_same(expr->operands[0], known)   ? expr->operands[1]
           : expr_same(expr->operands[1], known) ? expr->operands[0]
                                                 : NULL;
}

/* ISIGN(a, b) is (a + s) ^ s, where s = (a ^ b) >> 31. */
static struct expr *raise_sign(struct fortran *f, struct expr *expr)
{
    for (uint32_t side = 0; side < 2; side++) {
        struct expr *mask = expr->operands[side];
        if (mask->op != OP_SHIFT_RIGHT || mask->type.kind != VALUE_INTEGER ||
            !expr_is_integer(mask->operands[1], 8 * (int64_t)mask->type.bytes - 1))
            continue;
        struct expr *magnitude = other_operand(same_width(expr->operands[1 - side]), OP_ADD, mask);
        struct expr *sign = magnitude ? other_operand(mask->operands[0], OP_BIT_XOR, magnitude) : NULL;
        if (!sign && magnitude && magnitude->op == OP_INTEGER && magnitude->integer >= 0)
            sign = mask->operands[0];
        if (sign)
            return INTRINSIC(f, "SIGN", expr->type, fortran_value(f, magnitude), fortran_value(f, sign));
    }
    return NULL;
}

static struct expr *power(struct fortran *f, struct value_type type, int64_t base, struct expr *exponent)
{
    return RAISED(f, EXPR_POWER, type, raised_integer(f, type, base),
                  without_promotion(f, fortran_value(f, exponent)));
}

/* (n << 1) & 2 is 1 - (-1)**n. Returns n, or NULL. */
static struct expr *doubled_parity(struct expr *expr)
{
    if (expr->op != OP_BIT_AND || !expr_is_integer(expr->operands[1], 2))
        return NULL;
    const struct expr *shift = same_width(expr->operands[0]);
    return shift->op == OP_SHIFT_LEFT && expr_is_integer(shift->operands[1], 1) ? shift->operands[0] : NULL;
}

/* MOD(n, 2**k) .EQ. 0 is tested on the low bits. */
static struct expr *raise_divisibility(struct fortran *f, struct expr *expr)
{
    struct expr *masked = same_width(expr->operands[0]);
    if (!expr_is_integer(expr->operands[1], 0) || masked->op != OP_BIT_AND ||
        masked->operands[1]->op != OP_INTEGER || !value_is_integral(masked->type) || masked->type.bytes < 4)
        return NULL;
    int64_t mask = masked->operands[1]->integer;
    if (mask <= 0 || mask >= INT32_MAX || (mask & (mask + 1)))
        return NULL;
    struct expr *value = fortran_value(f, masked->operands[0]);
    return RAISED(f, expr->op, DEFAULT_LOGICAL,
                  INTRINSIC(f, "MOD", value->type, value, raised_integer(f, value->type, mask + 1)),
                  raised_integer(f, DEFAULT_INTEGER, 0));
}

/* The compiler merges tests for zero, or for a sign, into one test of the values' bits. */
static struct expr *raise_merged_tests(struct fortran *f, struct expr *expr)
{
    const struct expr *bits = expr->operands[0];
    bool tests_sign = expr->op == OP_LESS || expr->op == OP_GREATER_EQUAL;
    if (!expr_is_integer(expr->operands[1], 0) || bits->type.kind != VALUE_INTEGER ||
        (bits->op != OP_BIT_OR && !(tests_sign && (bits->op == OP_BIT_AND || bits->op == OP_BIT_XOR))))
        return NULL;
    bool is_opposite = expr->op == OP_EQUAL || expr->op == OP_GREATER_EQUAL;
    struct expr *tests[2];
    for (uint32_t i = 0; i < 2; i++) {
        tests[i] = EXPR(&f->routine, tests_sign ? OP_LESS : OP_NOT_EQUAL, expr->type, bits->operands[i],
                        expr->operands[1]);
        tests[i]->order = bits->operands[i]->order;
    }
    struct expr *either = fortran_value(f, expr_new(&f->routine, bits->op, expr->type, 2, tests));
    return is_opposite ? expr_negate(&f->routine, either) : either;
}

static bool is_never_negative(const struct expr *expr)
{
    while (expr->op == OP_CONVERT && value_is_integral(expr->operands[0]->type) &&
           expr->operands[0]->type.bytes <= expr->type.bytes)
        expr = expr->operands[0];
    return expr->op == OP_ABS;
}

/* Of a value that is not negative, the low bits are a remainder and the high ones a quotient. */
static struct expr *raise_division(struct fortran *f, struct expr *expr, struct value_type type)
{
    int64_t bits = expr->operands[1]->integer;
    if (type.kind != VALUE_INTEGER || expr->operands[1]->op != OP_INTEGER || bits <= 0 ||
        !is_never_negative(expr->operands[0]))
        return NULL;
    bool is_mask = expr->op == OP_BIT_AND;
    if (is_mask ? bits >= INT32_MAX || (bits & (bits + 1)) : bits > 30)
        return NULL;
    struct expr *value = without_promotion(f, fortran_value(f, expr->operands[0]));
    struct expr *divisor = raised_integer(f, value->type, is_mask ? bits + 1 : (int64_t)1 << bits);
    return raised_conversion(f,
                             is_mask ? INTRINSIC(f, "MOD", value->type, value, divisor)
                                     : RAISED(f, OP_DIVIDE, value->type, value, divisor),
                             type);
}

static bool is_number(const struct expr *expr, long double value)
{
    return expr->op == OP_REAL ? expr_real_value(expr) == value
                               : expr->op == OP_INTEGER && (long double)expr->integer == value;
}

/* DIM(a, b) is d <= 0 ? 0 : d, where d = a - b. */
static struct expr *raise_positive_difference(struct fortran *f, struct expr *select)
{
    const struct expr *test = select->operands[0];
    struct expr *value = select->operands[2];
    struct expr *difference = value->op == OP_CONVERT ? value->operands[0] : value;
    if (test->op != OP_LESS_EQUAL || !is_number(test->operands[1], 0) || !is_number(select->operands[1], 0) ||
        !expr_same(test->operands[0], difference))
        return NULL;
    struct expr *raised = fortran_value(f, difference);
    struct expr *zero = fortran_value(f, test->operands[1]);
    bool is_split = raised->op == OP_SUBTRACT;
    struct expr *result = INTRINSIC(
        f, "DIM", raised->type, raised_conversion(f, is_split ? raised->operands[0] : raised, raised->type),
        raised_conversion(f, is_split ? raised->operands[1] : zero, raised->type));
    return raised_conversion(f, result, signed_type(select->type));
}

/* The k for which a shift by `count` multiplies by (2**k)**exponent; else 0. */
static int64_t bits_per_step(struct expr *count, struct expr *exponent, struct value_type type)
{
    if (expr_same(same_width(count), exponent))
        return 1;
    for (int64_t bits = 1; bits < 8 * (int64_t)MIN(type.bytes, 8) - 1; bits++) {
        struct linear rest = {0};
        linear_add(&rest, count, 1, LINEAR_THROUGH_CONVERSIONS);
        linear_add(&rest, exponent, -bits, LINEAR_THROUGH_CONVERSIONS);
        if (!rest.is_too_long && rest.count == 0 && rest.constant == 0)
            return bits;
    }
    return 0;
}

/* 2**n is n <= 31 && n >= 0 ? 1 << n : 0, and the compiler moves operations with constants into both arms.
 * Rewrites such an arm around the power, and gives its value for a power of 0. NULL if it is none. */
static struct expr *around_power(struct fortran *f, struct expr *arm, struct expr *exponent,
                                 long double *at_zero)
{
    struct routine *routine = &f->routine;
    bool is_shift = arm->op == OP_SHIFT_LEFT && arm->operands[0]->op == OP_INTEGER;
    int64_t bits = is_shift ? bits_per_step(arm->operands[1], exponent, arm->type) : 0;
    if (bits) {
        *at_zero = 0;
        struct expr *result = power(f, signed_type(arm->type), (int64_t)1 << bits, exponent);
        return arm->operands[0]->integer == 1
                   ? result
                   : EXPR(routine, OP_MULTIPLY, arm->type, arm->operands[0], result);
    }
    /* Zero divided by a constant stays zero. */
    if (arm->op == OP_DIVIDE && (arm->operands[1]->op == OP_INTEGER || arm->operands[1]->op == OP_REAL)) {
        struct expr *dividend = around_power(f, arm->operands[0], exponent, at_zero);
        return dividend && *at_zero == 0 ? EXPR(routine, OP_DIVIDE, arm->type, dividend, arm->operands[1])
                                         : NULL;
    }
    bool is_binary = arm->op == OP_ADD || arm->op == OP_SUBTRACT || arm->op == OP_MULTIPLY;
    if (arm->op != OP_CONVERT && arm->op != OP_NEGATE && !is_binary)
        return NULL;
    uint32_t side = is_binary && (arm->operands[0]->op == OP_INTEGER || arm->operands[0]->op == OP_REAL);
    struct expr *operands[2] = {arm->operands[0], is_binary ? arm->operands[1] : NULL};
    const struct expr *other = operands[1 - side];
    if ((is_binary && other->op != OP_INTEGER && other->op != OP_REAL) ||
        !(operands[side] = around_power(f, operands[side], exponent, at_zero)))
        return NULL;
    long double constant = !is_binary             ? 0
                           : other->op == OP_REAL ? expr_real_value(other)
                                                  : (long double)other->integer;
    if (arm->op == OP_NEGATE || (arm->op == OP_SUBTRACT && side))
        *at_zero = -*at_zero;
    if (arm->op == OP_MULTIPLY)
        *at_zero *= constant;
    else
        *at_zero += arm->op == OP_SUBTRACT && !side ? -constant : constant;
    return expr_rebuild(routine, arm, operands);
}

/* For a test of an integer against a constant, the sum that is not negative exactly when it holds. */
static bool margin_of(const struct expr *test, struct linear *margin)
{
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL || test->operands[0]->type.kind != VALUE_INTEGER ||
        test->operands[1]->op != OP_INTEGER)
        return false;
    int64_t sign = test->op == OP_GREATER || test->op == OP_GREATER_EQUAL ? 1 : -1;
    *margin = (struct linear){.constant = test->op == OP_GREATER || test->op == OP_LESS ? -1 : 0};
    linear_add(margin, test->operands[0], sign, LINEAR_SAME_WIDTH);
    linear_add(margin, test->operands[1], -sign, LINEAR_SAME_WIDTH);
    return !margin->is_too_long;
}

/* The n of two tests that say n <= 31 (or 63) and n >= 0; else NULL. The compiler moves the constants of an
 * exponent such as N - 1 to the other side. */
static struct expr *guarded_exponent(struct fortran *f, const struct expr *upper, const struct expr *lower)
{
    struct linear room, exponent;
    if (!margin_of(upper, &room) || !margin_of(lower, &exponent) ||
        !expr_same(upper->operands[0], lower->operands[0]) ||
        (upper->op == OP_LESS || upper->op == OP_LESS_EQUAL) ==
            (lower->op == OP_LESS || lower->op == OP_LESS_EQUAL))
        return NULL;
    uint64_t most = (uint64_t)room.constant + (uint64_t)exponent.constant;
    if (most != 31 && most != 63)
        return NULL;
    return lower->op == OP_GREATER_EQUAL && expr_is_integer(lower->operands[1], 0)
               ? lower->operands[0]
               : linear_expr(&f->routine, &exponent, lower->operands[0]->type);
}

static struct expr *raise_power_of_two(struct fortran *f, struct expr *outer)
{
    const struct expr *fits = outer->operands[0], *inner = outer->operands[1];
    struct expr *exponent = inner->op == OP_SELECT ? guarded_exponent(f, fits, inner->operands[0]) : NULL;
    /* The inner test is gone where the exponent is known not to be negative. */
    if (fits->op == OP_LESS_EQUAL && is_never_negative(fits->operands[0]) &&
        (expr_is_integer(fits->operands[1], 31) || expr_is_integer(fits->operands[1], 63))) {
        inner = outer;
        exponent = fits->operands[0];
    }
    long double at_zero;
    struct expr *value = exponent ? around_power(f, inner->operands[1], exponent, &at_zero) : NULL;
    return value && is_number(inner->operands[2], at_zero) && is_number(outer->operands[2], at_zero)
               ? fortran_value(f, value)
               : NULL;
}

/* The value that `shift` moves by `count` bits in the direction `op`, filling with zeros; else NULL. */
static struct expr *shifted_value(struct expr *shift, unsigned op, struct expr *count)
{
    shift = same_width(shift);
    bool fills_with_zeros = op == OP_SHIFT_LEFT || shift->type.kind == VALUE_UNSIGNED;
    return shift->op == op && fills_with_zeros && expr_same(same_width(shift->operands[1]), count)
               ? same_width(shift->operands[0])
               : NULL;
}

/* ISHFT(i, n) is |n| <= 31 ? (n >= 0 ? i << |n| : i >> |n|) : 0. */
static struct expr *raise_two_way_shift(struct fortran *f, struct expr *outer)
{
    const struct expr *fits = outer->operands[0], *inner = outer->operands[1];
    if (fits->op != OP_LESS_EQUAL || fits->operands[0]->op != OP_ABS || inner->op != OP_SELECT ||
        !expr_is_integer(fits->operands[1], 8 * (int64_t)outer->type.bytes - 1) ||
        !expr_is_integer(outer->operands[2], 0))
        return NULL;
    struct expr *distance = fits->operands[0], *count = distance->operands[0];
    const struct expr *direction = inner->operands[0];
    struct expr *left = shifted_value(inner->operands[1], OP_SHIFT_LEFT, distance);
    struct expr *right = shifted_value(inner->operands[2], OP_SHIFT_RIGHT, distance);
    if (!left || !right || !expr_same(left, right) || direction->op != OP_GREATER_EQUAL ||
        !expr_same(direction->operands[0], count) || !expr_is_integer(direction->operands[1], 0))
        return NULL;
    return INTRINSIC(f, "ISHFT", signed_type(outer->type), fortran_value(f, left), fortran_value(f, count));
}

/* CEILING(x) is x <= INT(x) ? INT(x) : INT(x) + 1, and FLOOR its mirror image. */
static struct expr *raise_rounding(struct fortran *f, struct expr *select)
{
    const struct expr *test = select->operands[0];
    struct expr *whole = select->operands[1];
    int64_t step;
    if ((test->op != OP_LESS_EQUAL && test->op != OP_GREATER_EQUAL) || whole->op != OP_CONVERT ||
        whole->type.kind != VALUE_INTEGER || whole->type.bytes != 4 || test->operands[1]->op != OP_CONVERT ||
        !expr_same(test->operands[1]->operands[0], whole) ||
        !expr_same(test->operands[0], whole->operands[0]) ||
        !linear_difference(select->operands[2], whole, &step) || step != (test->op == OP_LESS_EQUAL ? 1 : -1))
        return NULL;
    return INTRINSIC(f, step > 0 ? "CEILING" : "FLOOR", whole->type, fortran_value(f, whole->operands[0]));
}

/* EXPONENT(x) is isfinite(x) ? (frexp(x, &e), e) : HUGE(0). The call becomes a value here, so that the
 * branches can be joined. */
void fortran_expose_exponents(struct fortran *f)
{
    VEC_EACH (block, &f->routine.blocks)
        VEC_EACH (entry, &(*block)->statements) {
            struct statement *statement = *entry;
            const struct expr *call = statement->kind == STATEMENT_CALL ? statement->value : NULL;
            struct variable *exponent = g_str_has_prefix(expr_callee(call), "frexp") &&
                                                !strchr(expr_callee(call), '_') && call->count == 3
                                            ? expr_root(call->operands[2])
                                            : NULL;
            if (!exponent || !exponent->is_temporary)
                continue;
            exponent->is_addressed = false;
            statement->kind = STATEMENT_ASSIGN;
            statement->target = expr_variable(&f->routine, exponent);
            statement->value = expr_text(&f->routine, EXPR_INTRINSIC, "EXPONENT", call->operands[1]);
            statement->value->type = exponent->type;
        }
}

static struct expr *raise_select(struct fortran *f, struct expr *select)
{
    struct expr *then = select->operands[1];
    if (then->op == EXPR_INTRINSIC && strcmp(then->text, "EXPONENT") == 0 &&
        expr_is_integer(select->operands[2], INT32_MAX))
        return fortran_value(f, then);
    struct expr *found = raise_positive_difference(f, select);
    if (!found)
        found = raise_rounding(f, select);
    if (!found)
        found = raise_two_way_shift(f, select);
    return found ? found : raise_power_of_two(f, select);
}

struct expr *raise_idiom(struct fortran *f, struct expr *expr)
{
    struct value_type type = signed_type(expr->type);
    struct expr *found = NULL;
    switch (expr->op) {
    case OP_BIT_XOR: return type.kind == VALUE_INTEGER ? raise_sign(f, expr) : NULL;
    case OP_SUBTRACT:
        found = expr_is_integer(expr->operands[0], 1) ? doubled_parity(expr->operands[1]) : NULL;
        return found ? power(f, type, -1, found) : NULL;
    case OP_BIT_AND:
        found = doubled_parity(expr);
        if (!found)
            return raise_division(f, expr, type);
        return RAISED(f, OP_SUBTRACT, type, raised_integer(f, type, 1), power(f, type, -1, found));
    case OP_SHIFT_RIGHT: return raise_division(f, expr, type);
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        found = raise_divisibility(f, expr);
        return found ? found : raise_merged_tests(f, expr);
    case OP_LESS:
    case OP_GREATER_EQUAL: return raise_merged_tests(f, expr);
    case OP_SELECT: return raise_select(f, expr);
    default: return NULL;
    }
}
