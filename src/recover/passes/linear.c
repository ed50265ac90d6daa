#include "recover/passes/linear.h"

void linear_add_term(struct linear *sum, struct linear_term term)
{
    if (!term.factor && !term.atom) {
        sum->constant = wrapping_sum(sum->constant, term.coefficient);
        return;
    }
    for (uint32_t i = 0; i < sum->count; i++) {
        struct linear_term *known = &sum->terms[i];
        if (known->factor != term.factor || !expr_same(known->atom, term.atom))
            continue;
        known->coefficient = wrapping_sum(known->coefficient, term.coefficient);
        if (known->coefficient == 0) {
            for (sum->count--; i < sum->count; i++)
                sum->terms[i] = sum->terms[i + 1];
        }
        return;
    }
    if (sum->count == LINEAR_MOST_TERMS)
        sum->is_too_long = true;
    else if (term.coefficient)
        sum->terms[sum->count++] = term;
}

static bool has_factor(const struct linear *sum)
{
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->terms[i].factor)
            return true;
    return false;
}

static struct linear_term term_at(const struct linear *sum, uint32_t index)
{
    return index < sum->count ? sum->terms[index] : (struct linear_term){sum->constant, NULL, NULL};
}

/* False if the product is not linear. */
static bool add_product(struct linear *sum, struct expr *product, int64_t scale, enum linear_depth depth)
{
    g_autofree struct linear *sides = g_new0(struct linear, 3);
    linear_add(&sides[0], product->operands[0], scale, depth);
    linear_add(&sides[1], product->operands[1], 1, depth);
    if (sides[0].is_too_long || sides[1].is_too_long || (has_factor(&sides[0]) && has_factor(&sides[1])))
        return false;
    for (uint32_t i = 0; i <= sides[0].count; i++)
        for (uint32_t k = 0; k <= sides[1].count; k++) {
            struct linear_term a = term_at(&sides[0], i);
            struct linear_term b = term_at(&sides[1], k);
            if (a.atom && b.atom)
                return false;
            linear_add_term(&sides[2],
                            (struct linear_term){wrapping_product(a.coefficient, b.coefficient),
                                                 a.factor ? a.factor : b.factor, a.atom ? a.atom : b.atom});
        }
    sum->is_too_long |= sides[2].is_too_long;
    for (uint32_t i = 0; i <= sides[2].count; i++)
        linear_add_term(sum, term_at(&sides[2], i));
    return true;
}

static bool is_transparent(const struct expr *conversion, enum linear_depth depth)
{
    struct value_type from = conversion->operands[0]->type;
    if (!value_is_integral(from) || !value_is_integral(conversion->type))
        return false;
    /* A byte is a character's code, not a count that wraps. */
    if (from.bytes != conversion->type.bytes && (from.bytes == 1 || conversion->type.bytes == 1))
        return false;
    return from.bytes == conversion->type.bytes || depth == LINEAR_THROUGH_CONVERSIONS;
}

static bool add_operation(struct linear *sum, struct expr *expr, int64_t scale, enum linear_depth depth)
{
    switch (value_is_integral(expr->type) ? expr->op : OP_NONE) {
    case OP_INTEGER:
        sum->constant = wrapping_sum(
            sum->constant, wrapping_product(scale, wrapping_narrowed(expr->integer, expr->type.bytes)));
        return true;
    case OP_DECL:
        if (expr->variable->is_kept)
            linear_add_term(sum, (struct linear_term){scale, expr->variable, NULL});
        return expr->variable->is_kept;
    case OP_ADD:
    case OP_SUBTRACT:
        linear_add(sum, expr->operands[0], scale, depth);
        linear_add(sum, expr->operands[1], expr->op == OP_ADD ? scale : wrapping_product(scale, -1), depth);
        return true;
    case OP_BIT_NOT:
    case OP_NEGATE:
        linear_add(sum, expr->operands[0], wrapping_product(scale, -1), depth);
        sum->constant = wrapping_sum(sum->constant, expr->op == OP_BIT_NOT ? wrapping_product(scale, -1) : 0);
        return true;
    case OP_MULTIPLY: return add_product(sum, expr, scale, depth);
    case OP_CONVERT:
        if (is_transparent(expr, depth))
            linear_add(sum, expr->operands[0], scale, depth);
        return is_transparent(expr, depth);
    default: return false;
    }
}

void linear_add(struct linear *sum, struct expr *expr, int64_t scale, enum linear_depth depth)
{
    /* Before folding, an atom stays the temporary that holds it, so that it is not evaluated again. */
    bool is_held = expr->op == OP_DECL && expr->variable->is_intermediate;
    if (!add_operation(sum, is_held ? expr_peek(expr) : expr, scale, depth))
        linear_add_term(sum, (struct linear_term){scale, NULL, expr});
}

static struct expr *term_expr(struct routine *routine, struct linear_term term, int64_t coefficient,
                              struct value_type type)
{
    struct expr *product = term.atom;
    if (term.factor) {
        struct expr *factor = expr_variable(routine, term.factor);
        product = product ? EXPR(routine, OP_MULTIPLY, type, factor, product) : factor;
    }
    if (!product)
        return expr_integer(routine, type, coefficient);
    if (coefficient == -1)
        return EXPR(routine, OP_NEGATE, type, product);
    return coefficient == 1
               ? product
               : EXPR(routine, OP_MULTIPLY, type, expr_integer(routine, type, coefficient), product);
}

struct expr *linear_expr(struct routine *routine, const struct linear *sum, struct value_type type)
{
    if (sum->is_too_long)
        return routine_refuse(routine, "a subscript or length of more than %d terms", LINEAR_MOST_TERMS);
    /* A positive term leads, as a person would have it. */
    uint32_t lead = 0;
    while (lead <= sum->count && wrapping_narrowed(term_at(sum, lead).coefficient, type.bytes) <= 0)
        lead++;
    lead = lead > sum->count ? 0 : lead;
    struct expr *result = term_expr(routine, term_at(sum, lead),
                                    wrapping_narrowed(term_at(sum, lead).coefficient, type.bytes), type);
    for (uint32_t i = 0; i <= sum->count; i++) {
        int64_t coefficient = wrapping_narrowed(term_at(sum, i).coefficient, type.bytes);
        if (i != lead && coefficient)
            result = EXPR(routine, coefficient < 0 ? OP_SUBTRACT : OP_ADD, type, result,
                          term_expr(routine, term_at(sum, i),
                                    wrapping_product(coefficient, coefficient < 0 ? -1 : 1), type));
    }
    return result;
}

bool linear_difference(struct expr *a, struct expr *b, int64_t *difference)
{
    struct linear sum = {0};
    linear_add(&sum, a, 1, LINEAR_THROUGH_CONVERSIONS);
    linear_add(&sum, b, -1, LINEAR_THROUGH_CONVERSIONS);
    *difference = sum.constant;
    return sum.count == 0 && !sum.is_too_long;
}

/* Of the sum at the top of the tree. */
static uint32_t count_constants(const struct expr *expr, uint32_t bytes)
{
    if (!value_is_integral(expr->type) || expr->type.bytes != bytes || expr->is_raised)
        return 0;
    if (expr->op == OP_ADD || expr->op == OP_SUBTRACT)
        return count_constants(expr->operands[0], bytes) + count_constants(expr->operands[1], bytes);
    return expr->op == OP_CONVERT ? count_constants(expr->operands[0], bytes) : expr->op == OP_INTEGER;
}

struct expr *linear_merge_constants(void *routine, struct expr *expr)
{
    if (expr->has_call || expr->type.bytes < 4 || count_constants(expr, expr->type.bytes) < 2)
        return expr;
    struct linear sum = {0};
    linear_add(&sum, expr, 1, LINEAR_SAME_WIDTH);
    sum.constant = wrapping_narrowed(sum.constant, expr->type.bytes);
    struct expr *merged = sum.is_too_long ? expr : linear_expr(routine, &sum, expr->type);
    return merged->type.kind == expr->type.kind ? merged : EXPR(routine, OP_CONVERT, expr->type, merged);
}
