/* Raises comparisons and logical operations. .EQV. and .NEQV. are OP_EQUAL and OP_NOT_EQUAL of logicals. */
#include "recover/fortran/values/raise.h"

#include <string.h>

unsigned mirrored_comparison(unsigned op)
{
    switch (op) {
    case OP_LESS: return OP_GREATER;
    case OP_GREATER: return OP_LESS;
    case OP_LESS_EQUAL: return OP_GREATER_EQUAL;
    case OP_GREATER_EQUAL: return OP_LESS_EQUAL;
    default: return op;
    }
}

static struct value_type wider(const struct expr *a, const struct expr *b)
{
    return value_type_of(VALUE_LOGICAL, MAX(a->type.bytes, b->type.bytes));
}

static struct expr *connect(struct fortran *f, unsigned op, struct expr *left, struct expr *right)
{
    return RAISED(f, op, wider(left, right), left, right);
}

struct expr *raise_logic(struct fortran *f, struct expr *expr)
{
    struct expr *left = fortran_value(f, expr->operands[0]);
    if (expr->op == OP_NOT || expr->op == OP_BIT_NOT)
        return expr_negate(&f->routine, left);
    if (expr->op == OP_PAREN)
        return left;
    unsigned op = expr->op == OP_BIT_AND || expr->op == OP_MIN  ? EXPR_AND
                  : expr->op == OP_BIT_OR || expr->op == OP_MAX ? EXPR_OR
                                                                : OP_NOT_EQUAL;
    if (op == OP_NOT_EQUAL && expr->op != OP_BIT_XOR)
        return routine_refuse(&f->routine, "the operation '%s' on logical values",
                              op_table[expr->op].spelling);
    struct expr *right = fortran_value(f, expr->operands[1]);
    bool is_swapped =
        must_keep_order(left, right) || (left->op == op) == (right->op == op)
            ? expr->operands[0]->order && was_evaluated_later(expr->operands[0], expr->operands[1])
            : right->op == op;
    return is_swapped ? connect(f, op, right, left) : connect(f, op, left, right);
}

/* False is less than true. */
static struct expr *compare_logicals(struct fortran *f, unsigned op, struct expr *left, struct expr *right)
{
    struct routine *routine = &f->routine;
    if (op == OP_EQUAL || op == OP_NOT_EQUAL) {
        if (right->op != OP_INTEGER)
            return connect(f, op, left, right);
        return (op == OP_EQUAL) == (right->integer != 0) ? left : expr_negate(routine, left);
    }
    bool negates_left = op == OP_LESS || op == OP_LESS_EQUAL;
    return connect(f, op == OP_LESS || op == OP_GREATER ? EXPR_AND : EXPR_OR,
                   negates_left ? expr_negate(routine, left) : left,
                   negates_left ? right : expr_negate(routine, right));
}

/* The compiler compares with the neighbouring code: C .GE. 'a' is c > 96. */
static struct expr *compare_with_character(struct fortran *f, struct expr *expr)
{
    int64_t code = expr->operands[1]->integer;
    unsigned op = expr->op;
    if ((op == OP_GREATER || op == OP_LESS_EQUAL) && !g_ascii_isalnum((char)code) &&
        g_ascii_isalnum((char)(code + 1))) {
        op = op == OP_GREATER ? OP_GREATER_EQUAL : OP_LESS;
        code++;
    }
    return RAISED(f, op, DEFAULT_LOGICAL, fortran_value(f, expr->operands[0]),
                  fortran_value(f, expr_integer(&f->routine, expr->operands[1]->type, code)));
}

static bool compares_bytes(const struct expr *call)
{
    return (strcmp(expr_callee(call), "memcmp") == 0 ||
            strcmp(expr_callee(call), "__builtin_memcmp_eq") == 0) &&
           call->count == 4;
}

bool fortran_compares_strings(const struct expr *call)
{
    return compares_bytes(call) ||
           (strcmp(expr_callee(call), "_gfortran_compare_string") == 0 && call->count == 5);
}

/* The sign of a difference of strings, compared with zero. */
static struct expr *compare_strings(struct fortran *f, struct expr *expr)
{
    struct expr *difference = expr->operands[0];
    struct expr *const *parts = difference->operands;
    if (!expr_is_integer(expr->operands[1], 0))
        return NULL;
    if (strcmp(expr_callee(difference), "_gfortran_compare_string") == 0 && difference->count == 5)
        return RAISED(f, expr->op, DEFAULT_LOGICAL, raise_text(f, parts[2], parts[1], false),
                      raise_text(f, parts[4], parts[3], false));
    if (compares_bytes(difference))
        return RAISED(f, expr->op, DEFAULT_LOGICAL, raise_text(f, parts[1], parts[3], false),
                      raise_text(f, parts[2], parts[3], false));
    if (difference->op == OP_SUBTRACT && parts[0]->op == OP_CONVERT &&
        is_character(f, parts[0]->operands[0]) && parts[1]->op == OP_CONVERT &&
        is_character(f, parts[1]->operands[0]))
        return RAISED(f, expr->op, DEFAULT_LOGICAL, fortran_value(f, parts[0]->operands[0]),
                      fortran_value(f, parts[1]->operands[0]));
    /* A character and a constant: (int)c + -65. */
    if (difference->op == OP_ADD && parts[0]->op == OP_CONVERT && is_character(f, parts[0]->operands[0]) &&
        parts[1]->op == OP_INTEGER && parts[1]->integer <= 0 && parts[1]->integer > -256)
        return compare_with_character(
            f, EXPR(&f->routine, expr->op, expr->type, parts[0]->operands[0],
                    expr_integer(&f->routine, parts[0]->operands[0]->type, -parts[1]->integer)));
    return NULL;
}

/* (unsigned)(x - low) <= span is how the compiler tests low <= x <= low + span. */
static struct expr *compare_unsigned(struct fortran *f, struct expr *expr)
{
    struct expr *value = expr->operands[0];
    int64_t span = expr->operands[1]->integer;
    if (expr->operands[1]->op != OP_INTEGER || wrapping_narrowed(span, value->type.bytes) < 0 ||
        (expr->op != OP_LESS_EQUAL && expr->op != OP_GREATER))
        return routine_refuse(&f->routine, "a comparison of unsigned values");
    int64_t low = 0;
    if (value->op == OP_ADD && value->operands[1]->op == OP_INTEGER) {
        low = -wrapping_narrowed(value->operands[1]->integer, value->type.bytes);
        value = value->operands[0];
    }
    struct expr *tested = fortran_value(f, value);
    struct expr *ends[2];
    for (int i = 0; i < 2; i++) {
        int64_t end = low + i * span;
        if (tested->type.kind == VALUE_TEXT ? (uint64_t)end > 255
                                            : end != wrapping_narrowed(end, value->type.bytes))
            return routine_refuse(&f->routine, "a comparison of unsigned values");
        ends[i] = tested->type.kind == VALUE_TEXT
                      ? fortran_value(f, expr_integer(&f->routine, value->type, end))
                      : without_promotion(f, raised_integer(f, tested->type, end));
    }
    struct expr *inside = connect(f, EXPR_AND, RAISED(f, OP_GREATER_EQUAL, DEFAULT_LOGICAL, tested, ends[0]),
                                  RAISED(f, OP_LESS_EQUAL, DEFAULT_LOGICAL, tested, ends[1]));
    return expr->op == OP_GREATER ? expr_negate(&f->routine, inside) : inside;
}

/* Comparisons that also hold for a NaN are the opposites of ordinary ones. */
static struct expr *compare_unordered(struct fortran *f, unsigned op, struct expr *left, struct expr *right)
{
    static const unsigned opposites[] = {OP_GREATER_EQUAL, OP_GREATER, OP_LESS_EQUAL, OP_LESS};
    struct expr *ordered;
    if (op <= OP_U_GREATER_EQUAL) {
        ordered = RAISED(f, opposites[op - OP_U_LESS], DEFAULT_LOGICAL, left, right);
    } else if (op == OP_U_EQUAL || op == OP_LESS_GREATER) {
        ordered = connect(f, EXPR_OR, RAISED(f, OP_LESS, DEFAULT_LOGICAL, left, right),
                          RAISED(f, OP_GREATER, DEFAULT_LOGICAL, left, right));
    } else {
        ordered = RAISED(f, OP_EQUAL, DEFAULT_LOGICAL, left, left);
        if (!expr_same(left, right))
            ordered = connect(f, EXPR_AND, ordered, RAISED(f, OP_EQUAL, DEFAULT_LOGICAL, right, right));
    }
    return op == OP_LESS_GREATER || op == OP_ORDERED ? ordered : expr_negate(&f->routine, ordered);
}

/* The compiler moves a plain variable to the right. */
static bool reads_better_mirrored(const struct expr *expr, const struct expr *left, const struct expr *right)
{
    if (must_keep_order(left, right))
        return was_evaluated_later(expr->operands[0], expr->operands[1]);
    if (right->op != OP_DECL)
        return left->op == OP_INTEGER || left->op == OP_REAL;
    if (left->op == OP_DECL)
        return expr->operands[0]->order &&
               was_evaluated_later(expr->operands[0], expr->operands[1]) != !expr->operands[1]->order;
    return left->type.kind == VALUE_INTEGER && left->op != EXPR_ELEMENT && left->op != OP_CALL &&
           (expr->operands[0]->op == OP_MAX || expr->operands[0]->op == OP_MIN || !expr->operands[1]->order);
}

struct expr *raise_comparison(struct fortran *f, struct expr *expr)
{
    struct expr *const *sides = expr->operands;
    bool is_equality = expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL;
    struct expr *result = compare_strings(f, expr);
    if (result)
        return result;
    bool is_plain_character = is_character(f, sides[0]) && sides[0]->op != OP_ADD;
    if (is_plain_character && sides[1]->op == OP_INTEGER)
        return compare_with_character(f, expr);
    if (sides[0]->type.kind == VALUE_UNSIGNED && !is_equality && !is_plain_character)
        return compare_unsigned(f, expr);
    struct expr *left = fortran_value(f, sides[0]);
    struct expr *right = fortran_value(f, sides[1]);
    if (left->type.kind == VALUE_LOGICAL)
        return compare_logicals(f, expr->op, left, right);
    if (left->type.kind == VALUE_INTEGER && right->type.kind == VALUE_INTEGER) {
        left = without_promotion(f, left);
        right = without_promotion(f, right);
    } else if (left->type.kind == VALUE_TEXT && right->type.kind != VALUE_TEXT) {
        left = INTRINSIC(f, "ICHAR", DEFAULT_INTEGER, left);
    } else {
        mix_modes(f, &left, &right);
    }
    if (expr->op >= OP_U_LESS)
        return compare_unordered(f, expr->op, left, right);
    if (reads_better_mirrored(expr, left, right))
        return RAISED(f, mirrored_comparison(expr->op), DEFAULT_LOGICAL, right, left);
    return RAISED(f, expr->op, DEFAULT_LOGICAL, left, right);
}
