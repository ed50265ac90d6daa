/* ELSE IF chains that SELECT CASE can spell. */
#include "recover/fortran/control/modern.h"

#include <stdlib.h>
#include <string.h>

/* NULL for an open end; one node for a single value. */
struct case_range {
    const struct expr *low, *high;
};

typedef VEC(struct case_range) range_vec;

static bool is_bound(const struct expr *test, unsigned op, struct expr **selector)
{
    if (test->op != op || test->operands[0]->has_call)
        return false;
    struct expr *value = test->operands[0], *constant = test->operands[1];
    if (!*selector)
        *selector = value;
    bool is_number = value->type.kind == VALUE_INTEGER && constant->op == OP_INTEGER &&
                     constant->type.bytes <= value->type.bytes;
    return (is_number || constant->op == OP_STRING) && expr_same(*selector, value);
}

static bool add_ranges(const struct expr *test, struct expr **selector, range_vec *ranges)
{
    struct expr *const *sides = test->operands;
    if (test->op == EXPR_OR)
        return add_ranges(sides[0], selector, ranges) && add_ranges(sides[1], selector, ranges);
    if (test->op == EXPR_AND && is_bound(sides[0], OP_GREATER_EQUAL, selector) &&
        is_bound(sides[1], OP_LESS_EQUAL, selector))
        vec_push(ranges, (struct case_range){sides[0]->operands[1], sides[1]->operands[1]});
    else if (is_bound(test, OP_EQUAL, selector))
        vec_push(ranges, (struct case_range){sides[1], sides[1]});
    else if (is_bound(test, OP_GREATER_EQUAL, selector))
        vec_push(ranges, (struct case_range){sides[1], NULL});
    else if (is_bound(test, OP_LESS_EQUAL, selector))
        vec_push(ranges, (struct case_range){NULL, sides[1]});
    else
        return false;
    return true;
}

/* The shorter string counts as padded with blanks. */
static int compare_constants(const struct expr *a, const struct expr *b)
{
    if (a->op == OP_INTEGER || b->op == OP_INTEGER)
        return (a->integer > b->integer) - (a->integer < b->integer);
    for (int64_t i = 0; i < MAX(a->integer, b->integer); i++) {
        int difference = (i < a->integer ? (unsigned char)a->text[i] : ' ') -
                         (i < b->integer ? (unsigned char)b->text[i] : ' ');
        if (difference)
            return difference;
    }
    return 0;
}

static int compare_starts(const void *left, const void *right)
{
    const struct case_range *a = left, *b = right;
    return a->low && b->low ? compare_constants(a->low, b->low) : (a->low != NULL) - (b->low != NULL);
}

struct expr *modern_selector(const struct tree *chain)
{
    struct expr *selector = NULL;
    range_vec ranges = {0};
    bool fits = chain->condition && else_if_of(chain);
    for (const struct tree *arm = chain; fits && arm; arm = else_if_of(arm))
        fits = add_ranges(arm->condition, &selector, &ranges);
    vec_sort(&ranges, compare_starts);
    for (uint32_t i = 1; fits && i < ranges.count; i++)
        fits = ranges.items[i - 1].high && ranges.items[i].low &&
               compare_constants(ranges.items[i - 1].high, ranges.items[i].low) < 0;
    vec_free(&ranges);
    return fits ? selector : NULL;
}

void modern_put_default_last(struct fortran *f, struct tree *tree)
{
    struct tree *arm = else_if_of(tree) ? tree->otherwise : NULL;
    struct expr *selector = NULL;
    if (!arm || !arm->body || !arm->otherwise || !is_bound(arm->condition, OP_NOT_EQUAL, &selector))
        return;
    struct tree *unequal = arm->body;
    arm->condition = fortran_raised(
        EXPR(&f->routine, OP_EQUAL, arm->condition->type, selector, arm->condition->operands[1]));
    arm->body = arm->otherwise;
    arm->otherwise = unequal;
}

void modern_append_cases(struct fortran *f, const struct expr *condition, GString *text)
{
    struct expr *selector = NULL;
    range_vec ranges = {0};
    add_ranges(condition, &selector, &ranges);
    VEC_EACH (range, &ranges) {
        g_string_append(text, range == ranges.items ? "" : ", ");
        if (range->low)
            fortran_print_expr(f, range->low, text);
        if (range->low == range->high)
            continue;
        g_string_append_c(text, ':');
        if (range->high)
            fortran_print_expr(f, range->high, text);
    }
    vec_free(&ranges);
}
