/* Operations that only the optimiser introduces. */
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <math.h>
#include <string.h>

static const char *builtin_name(const struct expr *call)
{
    const char *name = call->op == OP_CALL && call->operands[0]->op == OP_INTERNAL ? call->operands[0]->text
                                                                                   : expr_callee(call);
    return g_str_has_prefix(name, "__builtin_") ? name + strlen("__builtin_") : name;
}

static bool is_cexpi(const struct expr *call)
{
    return g_str_has_prefix(builtin_name(call), "cexpi") && !g_str_has_suffix(builtin_name(call), "_");
}

/* One part of a call that gives two results at once. */
static struct expr *raise_part(struct fortran *f, struct expr *call, bool is_second)
{
    struct expr *first = fortran_value(f, call->operands[1]);
    return INTRINSIC(f, is_second ? "SIN" : "COS", first->type, first);
}

static struct expr *raise_fused(struct fortran *f, const struct expr *call, const char *name)
{
    struct routine *routine = &f->routine;
    struct expr *product = EXPR(routine, OP_MULTIPLY, call->type, call->operands[1], call->operands[2]);
    if (name[1] == 'N')
        product = EXPR(routine, OP_NEGATE, call->type, product);
    f->has_fused_operations = true;
    return fortran_value(f, EXPR(routine, g_str_has_suffix(name, "S") ? OP_SUBTRACT : OP_ADD, call->type,
                                 product, call->operands[3]));
}

static struct expr *raise_named(struct fortran *f, const struct expr *call, const char *name)
{
    static const char *const fused[] = {"FMA", "FMS", "FNMA", "FNMS", NULL};
    static const char *const plain[][2] = {{"SQRT", "SQRT"},  {"COPYSIGN", "SIGN"}, {"FMAX", "MAX"},
                                           {"FMIN", "MIN"},   {"TRUNC", "AINT"},    {"POPCOUNT", "POPCNT"},
                                           {"ROUND", "ANINT"}};
    if (g_strv_contains(fused, name) && call->count == 4)
        return raise_fused(f, call, name);
    if (strcmp(name, "RSQRT") == 0 && call->count == 2)
        return RAISED(f, OP_DIVIDE, call->type, fortran_value(f, expr_real(&f->routine, call->type, 1)),
                      raise_named(f, call, "SQRT"));
    if (strcmp(name, "BLANKS") == 0)
        return INTRINSIC(f, "REPEAT", TEXT_TYPE, raised_string(f, " ", 1), raise_index(f, call->operands[1]));
    for (size_t i = 0; i < G_N_ELEMENTS(plain) && call->count <= 3; i++) {
        struct expr *arguments[2];
        if (strcmp(name, plain[i][0]) != 0)
            continue;
        for (uint32_t k = 1; k < call->count; k++)
            arguments[k - 1] = fortran_value(f, call->operands[k]);
        return fortran_intrinsic(f, plain[i][1], call->type, call->count - 1, arguments);
    }
    if (strcmp(name, "XORSIGN") != 0)
        return NULL;
    struct expr *one = fortran_value(f, expr_real(&f->routine, call->type, 1));
    return RAISED(f, OP_MULTIPLY, call->type, fortran_value(f, call->operands[1]),
                  INTRINSIC(f, "SIGN", call->type, one, fortran_value(f, call->operands[2])));
}

static struct expr *raise_wide_product(struct fortran *f, const struct expr *expr)
{
    struct routine *routine = &f->routine;
    bool is_high = strcmp(expr->text, "mult_highpart_expr") == 0;
    if (expr->count < 2 || (!is_high && !g_str_has_prefix(expr->text, "widen_mult_")))
        return NULL;
    struct value_type wide = is_high ? value_type_of(expr->type.kind, 2 * expr->type.bytes) : expr->type;
    struct expr *value = EXPR(routine, OP_MULTIPLY, wide, EXPR(routine, OP_CONVERT, wide, expr->operands[0]),
                              EXPR(routine, OP_CONVERT, wide, expr->operands[1]));
    if (is_high)
        value = EXPR(routine, OP_CONVERT, expr->type,
                     EXPR(routine, OP_SHIFT_RIGHT, wide, value,
                          expr_integer(routine, DEFAULT_INTEGER, 8 * (int64_t)expr->type.bytes)));
    else if (expr->count == 3)
        value =
            EXPR(routine, strstr(expr->text, "minus") ? OP_SUBTRACT : OP_ADD, wide, expr->operands[2], value);
    return fortran_value(f, value);
}

/* An infinity or a NaN, which has no literal. */
static struct expr *raise_special(struct fortran *f, const struct expr *constant)
{
    double wide = (double)expr_real_value(constant);
    float narrow = (float)wide;
    if (constant->type.bytes > sizeof wide)
        return NULL;
    return fortran_constant_from(f, constant->type.bytes == sizeof wide ? (char *)&wide : (char *)&narrow,
                                 constant->type);
}

/* The characters that an integer was loaded from, or that a constant spells; else NULL. */
static struct expr *as_characters(struct fortran *f, struct expr *number)
{
    struct lvalue lvalue;
    if (number->op == OP_INTEGER)
        return raised_string(f, (const char *)&number->integer,
                             MIN(number->type.bytes, sizeof number->integer));
    if (number->op != OP_MEMORY || !lvalue_of(f, number, &lvalue) ||
        lvalue_type(f, &lvalue).kind != VALUE_TEXT ||
        (lvalue.variable && fortran_symbol(f, lvalue.variable)->rank))
        return NULL;
    return raise_text(f, lvalue_address(f, &lvalue),
                      expr_integer(&f->routine, OFFSET_TYPE, number->type.bytes), false);
}

static struct expr *compare_characters(struct fortran *f, struct expr *comparison)
{
    struct expr *const *sides = comparison->operands;
    if (!value_is_integral(sides[0]->type) || sides[0]->op != OP_MEMORY || sides[0]->type.bytes > 8)
        return NULL;
    struct expr *left = as_characters(f, sides[0]), *right = left ? as_characters(f, sides[1]) : NULL;
    return right ? RAISED(f, comparison->op, DEFAULT_LOGICAL, left, right) : NULL;
}

/* The sign of a comparison of strings, where it is not tested at once. */
static struct expr *raise_difference(struct fortran *f, struct expr *call)
{
    struct routine *routine = &f->routine;
    struct expr *zero = expr_integer(routine, DEFAULT_INTEGER, 0), *signs[2];
    for (unsigned i = 0; i < 2; i++)
        signs[i] = EXPR(routine, OP_CONVERT, DEFAULT_INTEGER,
                        EXPR(routine, i ? OP_LESS : OP_GREATER, DEFAULT_LOGICAL, call, zero));
    return RAISED(f, OP_SUBTRACT, DEFAULT_INTEGER, fortran_value(f, signs[0]), fortran_value(f, signs[1]));
}

static struct expr *raise_builtin_call(struct fortran *f, struct expr *call)
{
    if (call->operands[0]->op == OP_INTERNAL)
        return raise_named(f, call, builtin_name(call));
    if (strcmp(expr_callee(call), "_gfortran_select_string") == 0)
        return switches_case_number(f, call);
    if (is_cexpi(call))
        return fortran_value(f, EXPR(&f->routine, OP_COMPLEX, call->type, raise_part(f, call, false),
                                     raise_part(f, call, true)));
    return fortran_compares_strings(call) ? raise_difference(f, call) : NULL;
}

struct expr *raise_builtin(struct fortran *f, struct expr *expr)
{
    struct expr *operand = expr->count ? expr->operands[0] : NULL;
    switch (expr->op) {
    case OP_CALL: return raise_builtin_call(f, expr);
    case OP_REAL: return isfinite(expr_real_value(expr)) ? NULL : raise_special(f, expr);
    case OP_OPAQUE: return raise_wide_product(f, expr);
    case OP_EQUAL:
    case OP_NOT_EQUAL: return compare_characters(f, expr);
    case OP_VIEW:
        if (operand->type.kind == VALUE_LOGICAL && expr->type.kind == VALUE_LOGICAL)
            return fortran_value(f, operand);
        return raise_lvalue(f, expr);
    case OP_BITS: return raise_lvalue(f, expr);
    case OP_REAL_PART:
    case OP_IMAG_PART:
        if (operand->op == OP_COMPLEX && !operand->has_call)
            return fortran_value(f, operand->operands[expr->op == OP_IMAG_PART]);
        return is_cexpi(operand) ? raise_part(f, operand, expr->op == OP_IMAG_PART) : NULL;
    default: return NULL;
    }
}
