/* From a first element, strides and extents back to the subscript triplets of an array section. */
#include "recover/fortran/arrays/descriptor.h"

#include "recover/fortran/io/io.h"
#include "recover/fortran/values/optimised_lvalues.h"

static bool is_constant(const struct linear *sum, int64_t value)
{
    return !sum->is_too_long && sum->count == 0 && sum->constant == value;
}

/* Divides a distance in elements by a dimension's stride, if that leaves nothing over. */
static bool divide(const struct linear *distance, const struct expr *stride, struct linear *step)
{
    *step = (struct linear){0};
    if (stride->op == OP_INTEGER) {
        int64_t divisor = stride->integer;
        if (divisor <= 0 || distance->constant % divisor != 0)
            return false;
        step->constant = distance->constant / divisor;
        for (uint32_t i = 0; i < distance->count; i++) {
            struct linear_term term = distance->terms[i];
            if (term.coefficient % divisor != 0)
                return false;
            term.coefficient /= divisor;
            linear_add_term(step, term);
        }
        return true;
    }
    if (stride->op != OP_DECL || distance->constant != 0)
        return false;
    for (uint32_t i = 0; i < distance->count; i++) {
        struct linear_term term = distance->terms[i];
        if (term.factor != stride->variable)
            return false;
        if (term.atom)
            linear_add_term(step, (struct linear_term){term.coefficient, NULL, term.atom});
        else
            step->constant += term.coefficient;
    }
    return true;
}

/* gfortran counts the elements of first:last:step as MAX(FLOOR((last - first)/step), -1) + 1.
 * Returns last - first from such a count, or NULL. */
static struct expr *divided_distance(const struct linear *extent, const struct linear *step)
{
    if (extent->constant != 1 || extent->count != 1 || extent->terms[0].coefficient != 1 ||
        extent->terms[0].factor)
        return NULL;
    struct expr *quotient = extent->terms[0].atom;
    if (quotient->op == OP_MAX && expr_is_integer(quotient->operands[1], -1))
        quotient = quotient->operands[0];
    if (quotient->op != OP_FLOOR_DIVIDE)
        return NULL;
    struct linear difference = *step;
    linear_add(&difference, quotient->operands[1], -1, LINEAR_THROUGH_CONVERSIONS);
    return is_constant(&difference, 0) ? quotient->operands[0] : NULL;
}

static struct expr *triplet(struct fortran *f, struct expr *first, const struct linear *step,
                            const struct linear *extent)
{
    struct routine *routine = &f->routine;
    struct linear last = {0}, steps = *extent;
    steps.constant--;
    /* Raised, like `first`, so that their terms cancel. */
    struct expr *distance = divided_distance(extent, step);
    distance = distance
                   ? raise_index(f, distance)
                   : EXPR(routine, OP_MULTIPLY, DEFAULT_INTEGER, raise_sum(f, &steps), raise_sum(f, step));
    linear_add(&last, first, 1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&last, distance, 1, LINEAR_THROUGH_CONVERSIONS);
    return fortran_raised(EXPR(routine, EXPR_RANGE, DEFAULT_INTEGER, first, raise_sum(f, &last),
                               is_constant(step, 1) ? NULL : raise_sum(f, step)));
}

static bool covers(const struct dimension *dimension, struct expr *first, const struct linear *step,
                   const struct linear *extent)
{
    int64_t skipped = 0;
    if (!dimension->high || !is_constant(step, 1) || !linear_difference(first, dimension->low, &skipped) ||
        skipped)
        return false;
    struct linear rest = *extent;
    linear_add(&rest, dimension->high, -1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&rest, dimension->low, 1, LINEAR_THROUGH_CONVERSIONS);
    return is_constant(&rest, 1);
}

struct expr *fortran_section(struct fortran *f, struct expr *first, const struct span *spans, uint32_t rank)
{
    if (first->op != EXPR_ELEMENT || first->operands[0]->op != OP_DECL)
        return NULL;
    const struct fortran_symbol *array = fortran_symbol(f, first->operands[0]->variable);
    if (first->count != array->rank + 1 || rank > array->rank)
        return NULL;

    /* Any dimension whose stride divides the span's reaches the same elements; the highest stays in bounds.
     */
    struct linear steps[MOST_DIMENSIONS];
    uint32_t along[MOST_DIMENSIONS], dimension = array->rank;
    bool is_whole = rank == array->rank;
    for (uint32_t i = rank; i-- > 0;) {
        if (spans[i].stride.is_too_long || spans[i].extent.is_too_long)
            return NULL;
        do {
            if (dimension-- == i)
                return NULL;
        } while (!divide(&spans[i].stride, array->dimensions[dimension].stride, &steps[i]));
        along[i] = dimension;
        is_whole = is_whole && covers(&array->dimensions[dimension], first->operands[dimension + 1],
                                      &steps[i], &spans[i].extent);
    }
    if (is_whole)
        return first->operands[0];

    struct expr *operands[MOST_DIMENSIONS + 1] = {0};
    for (uint32_t i = 0; i < first->count; i++)
        operands[i] = first->operands[i];
    for (uint32_t i = 0; i < rank; i++)
        operands[along[i] + 1] = triplet(f, operands[along[i] + 1], &steps[i], &spans[i].extent);
    return fortran_raised(expr_rebuild(&f->routine, first, operands));
}

/* After inlining, the section may not follow the dimensions of the array that it is in. */
static struct expr *lvalue_section(struct fortran *f, struct expr *data, struct expr *length,
                                   const struct span *spans, uint32_t rank)
{
    struct routine *routine = &f->routine;
    struct lvalue lvalue;
    if (!lvalue_at(f, data, &lvalue))
        return NULL;
    lvalue_settle(f, &lvalue, length ? TEXT_TYPE : VOID_TYPE);
    struct value_type type = lvalue_type(f, &lvalue);
    struct expr *size = length ? length : expr_integer(routine, OFFSET_TYPE, type.bytes);
    struct expr *first =
        length ? raise_text(f, data, length, false) : raise_lvalue(f, lvalue_access(f, &lvalue, type));
    struct expr *section = fortran_section(f, first, spans, rank), *counters[MOST_DIMENSIONS];
    if (section)
        return section;
    for (uint32_t i = 0; i < rank; i++) {
        counters[i] = expr_variable(routine, routine_new_temporary(routine, DEFAULT_INTEGER));
        struct expr *steps =
            EXPR(routine, OP_SUBTRACT, OFFSET_TYPE, counters[i], expr_integer(routine, OFFSET_TYPE, 1));
        steps = EXPR(routine, OP_MULTIPLY, OFFSET_TYPE, steps,
                     linear_expr(routine, &spans[i].stride, OFFSET_TYPE));
        linear_add(&lvalue.offset, EXPR(routine, OP_MULTIPLY, OFFSET_TYPE, steps, size), 1,
                   LINEAR_SAME_WIDTH);
    }
    section = length ? raise_text(f, lvalue_address(f, &lvalue), length, false)
                     : raise_lvalue(f, lvalue_access(f, &lvalue, type));
    for (uint32_t i = 0; i < rank; i++)
        section = io_implied_do(f, &(expr_vec){&section, 1, 1}, fortran_value(f, counters[i]),
                                raised_integer(f, DEFAULT_INTEGER, 1), raise_sum(f, &spans[i].extent), NULL);
    return section;
}

struct expr *descriptor_section(struct bindings *bindings, const struct variable *descriptor,
                                struct expr *length)
{
    struct expr *data = bindings_get(bindings, descriptor, "data", 0);
    if (!data || !fortran_is_temporary(descriptor, "parm"))
        return NULL;
    struct span spans[MOST_DIMENSIONS];
    uint32_t rank = 0;
    for (; rank < MOST_DIMENSIONS; rank++) {
        struct expr *low = bindings_get(bindings, descriptor, "lbound", rank);
        struct expr *high = bindings_get(bindings, descriptor, "ubound", rank);
        struct expr *stride = bindings_get(bindings, descriptor, "stride", rank);
        if (!low || !high || !stride)
            break;
        spans[rank] = (struct span){.extent.constant = 1};
        linear_add(&spans[rank].stride, stride, 1, LINEAR_THROUGH_CONVERSIONS);
        linear_add(&spans[rank].extent, high, 1, LINEAR_THROUGH_CONVERSIONS);
        linear_add(&spans[rank].extent, low, -1, LINEAR_THROUGH_CONVERSIONS);
    }
    struct fortran *f = bindings->f;
    if (rank && f->routine.is_ssa)
        return lvalue_section(f, data, length, spans, rank);
    return rank ? fortran_section(f, fortran_referent(f, fortran_bare_address(data), length), spans, rank)
                : NULL;
}
