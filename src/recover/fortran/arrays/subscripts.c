/* Subscripts from flat indexes. However the terms are shared out, the address stays the same. */
#include "recover/fortran/values/raise.h"

static bool is_narrow_already(struct fortran *f, const struct expr *expr)
{
    if (expr->op == OP_DECL)
        return fortran_symbol(f, expr->variable)->length_of != NULL;
    /* The library's lengths and positions are default integers in the source. */
    return g_str_has_prefix(expr_callee(expr), "_gfortran_string_");
}

/* NULL if the value really needs 64 bits. */
static struct expr *narrow(struct fortran *f, struct expr *expr, unsigned *budget)
{
    struct routine *routine = &f->routine;
    if (!value_is_integral(expr->type) || is_character(f, expr) || *budget == 0)
        return NULL;
    --*budget;
    if (expr->type.bytes <= 4 || expr->is_raised || is_narrow_already(f, expr))
        return expr->type.bytes == 4 ? expr : EXPR(routine, OP_CONVERT, DEFAULT_INTEGER, expr);
    if (expr->op == OP_INTEGER)
        return expr->integer == (int32_t)expr->integer ? expr_integer(routine, DEFAULT_INTEGER, expr->integer)
                                                       : NULL;
    if (expr->op == OP_CONVERT)
        return value_is_integral(expr->operands[0]->type) && !is_character(f, expr->operands[0])
                   ? narrow(f, expr->operands[0], budget)
                   : EXPR(routine, OP_CONVERT, DEFAULT_INTEGER, expr->operands[0]);
    if (expr->op != OP_ADD && expr->op != OP_SUBTRACT && expr->op != OP_MULTIPLY && expr->op != OP_NEGATE &&
        expr->op != OP_BIT_NOT && expr->op != OP_BIT_AND && expr->op != OP_MIN && expr->op != OP_MAX)
        return NULL;
    struct expr *operands[2];
    for (uint32_t i = 0; i < expr->count; i++)
        if (!(operands[i] = narrow(f, expr->operands[i], budget)))
            return NULL;
    return expr_new(routine, expr->op, DEFAULT_INTEGER, expr->count, operands);
}

struct expr *narrowed(struct fortran *f, struct expr *index)
{
    unsigned budget = 1000;
    struct expr *result = narrow(f, index, &budget);
    return result ? result : index;
}

struct expr *raise_index(struct fortran *f, struct expr *index)
{
    return without_promotion(f, fortran_value(f, narrowed(f, index)));
}

struct expr *raise_sum(struct fortran *f, const struct linear *sum)
{
    struct value_type wide = value_type_of(VALUE_INTEGER, 8);
    struct expr *whole = linear_expr(&f->routine, sum, wide);
    if (sum->count == 0 || (sum->count == 1 && whole == sum->terms[0].atom))
        return raise_index(f, whole);
    /* Not what the source wrote, so it may as well be simplified. */
    struct linear merged = {0};
    linear_add(&merged, whole, 1, LINEAR_THROUGH_CONVERSIONS);
    return raise_index(f, merged.is_too_long ? whole : linear_expr(&f->routine, &merged, wide));
}

/* The number nearest to `near` that is congruent to `value`; with `upwards`, the nearest that is not less. */
static int64_t residue(int64_t value, int64_t modulus, int64_t near, bool upwards)
{
    int64_t above = ((value - near) % modulus + modulus) % modulus;
    return near + (upwards || above <= modulus / 2 ? above : above - modulus);
}

/* Shares out the terms that have constant strides among the first `count` dimensions.
 * With `has_offset`, the lower bounds are already accounted for. */
static void split_constant_strides(const struct fortran_symbol *array, uint32_t count,
                                   const struct linear *flat, bool has_offset, struct linear *subscripts)
{
    const struct dimension *dimensions = array->dimensions;
    for (uint32_t i = 0; i < flat->count; i++) {
        struct linear_term term = flat->terms[i];
        for (uint32_t k = count; k-- > 0;) {
            int64_t stride = dimensions[k].stride->integer;
            int64_t share = stride ? term.coefficient / stride : 0;
            /* Dimensions of extent 1 have equal strides; each then takes one term. */
            if (k > 0 && stride == dimensions[k - 1].stride->integer && subscripts[k].count)
                continue;
            linear_add_term(&subscripts[k], (struct linear_term){share, term.factor, term.atom});
            term.coefficient -= share * stride;
        }
    }
    int64_t rest = flat->constant;
    for (uint32_t k = 0; k < count; k++) {
        int64_t low = dimensions[k].low->op == OP_INTEGER ? dimensions[k].low->integer : 0;
        int64_t stride = MAX(dimensions[k].stride->integer, 1);
        rest += has_offset ? 0 : low;
        if (k + 1 == count) {
            subscripts[k].constant += rest;
            break;
        }
        int64_t extent = MAX(dimensions[k + 1].stride->integer / stride, 1);
        bool is_fixed = subscripts[k].count == 0;
        subscripts[k].constant = residue(rest, extent, is_fixed ? low : 0, is_fixed);
        rest = (rest - subscripts[k].constant) / extent;
    }
}

static uint32_t dimension_with_stride(const struct fortran_symbol *array, const struct variable *stride)
{
    for (uint32_t k = 0; stride && k < array->rank; k++)
        if (array->dimensions[k].stride->variable == stride)
            return k;
    return NO_ID;
}

/* Without an offset variable, the index is counted from the lower bounds. */
static void add_lower_bounds(const struct fortran_symbol *array, uint32_t constant_strides,
                             struct linear *subscripts)
{
    for (uint32_t k = 0; k < array->rank; k++)
        if (k >= constant_strides || array->dimensions[k].low->op != OP_INTEGER)
            linear_add(&subscripts[k], array->dimensions[k].low, 1, LINEAR_SAME_WIDTH);
}

struct expr *fortran_element(struct fortran *f, struct fortran_symbol *array, struct expr *index)
{
    for (uint32_t k = 0; k < array->rank; k++)
        if (!array->dimensions[k].stride)
            return routine_refuse(&f->routine, "the array %s, whose shape is not known on entry",
                                  array->name);
    g_autofree struct linear *subscripts = g_new0(struct linear, array->rank + 2);
    struct linear *flat = &subscripts[array->rank];
    struct linear *rest = &subscripts[array->rank + 1];
    linear_add(flat, index, 1, LINEAR_SAME_WIDTH);
    rest->constant = flat->constant;
    bool has_offset = false;
    for (uint32_t i = 0; i < flat->count; i++) {
        struct linear_term term = flat->terms[i];
        uint32_t k = dimension_with_stride(array, term.factor);
        if (k != NO_ID)
            linear_add_term(&subscripts[k], (struct linear_term){term.coefficient, NULL, term.atom});
        else if (!has_offset && !f->routine.is_ssa && term.factor && !term.atom && term.coefficient == 1 &&
                 g_str_has_prefix(term.factor->name, "offset."))
            has_offset = true;
        else
            linear_add_term(rest, term);
    }
    uint32_t constant_strides = 0;
    while (constant_strides < array->rank && array->dimensions[constant_strides].stride->op == OP_INTEGER)
        constant_strides++;
    if (flat->is_too_long)
        return routine_refuse(&f->routine, "an index into %s that does not split into subscripts",
                              array->name);
    if (!has_offset)
        add_lower_bounds(array, constant_strides, subscripts);
    split_constant_strides(array, constant_strides, rest, has_offset, subscripts);

    struct expr *operands[MOST_DIMENSIONS + 1] = {raise_variable(f, array->variable)};
    for (uint32_t k = 0; k < array->rank; k++)
        operands[k + 1] = raise_sum(f, &subscripts[k]);
    return fortran_raised(expr_new(&f->routine, EXPR_ELEMENT, array->element, array->rank + 1, operands));
}
