/* Integer expressions as sums of multiples, for taking subscripts, lengths and trip counts apart.
 * Arithmetic wraps, as the machine's does.
 *
 * These are not polynomials, which sort their terms. Terms here keep the order in which the source has them,
 * so that A(J + I) comes back as it was written. And an atom is a tree: two like calls stay two terms. */
#ifndef GIMLET_RECOVER_PASSES_LINEAR_H
#define GIMLET_RECOVER_PASSES_LINEAR_H

#include "base/wrapping.h"
#include "recover/ir/ir.h"

enum { LINEAR_MOST_TERMS = 24 };

/* coefficient * factor * atom; either of the last two may be NULL. */
struct linear_term {
    int64_t coefficient;
    struct variable *factor; /* a kept temporary, such as an array's stride */
    struct expr *atom;
};

struct linear {
    int64_t constant;
    uint32_t count;
    bool is_too_long;
    struct linear_term terms[LINEAR_MOST_TERMS];
};

enum linear_depth {
    LINEAR_SAME_WIDTH, /* a widened value is one atom, so the arithmetic that the source wrote stays whole */
    LINEAR_THROUGH_CONVERSIONS,
};

/* Adds `scale` times the expression. Like terms are merged, unless they call a function. */
void linear_add(struct linear *sum, struct expr *expr, int64_t scale, enum linear_depth depth);
void linear_add_term(struct linear *sum, struct linear_term term);
/* The sum as an expression; its atoms keep their own widths. */
struct expr *linear_expr(struct routine *routine, const struct linear *sum, struct value_type type);
/* For expr_map, with the routine as its context: J + 1 - 1 becomes J. */
struct expr *linear_merge_constants(void *routine, struct expr *expr);
/* True if a - b is a constant. */
bool linear_difference(struct expr *a, struct expr *b, int64_t *difference);

#endif
