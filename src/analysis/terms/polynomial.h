/* Polynomials with integer coefficients, over atoms that are numbered from 1. They are never changed once
 * made. Arithmetic wraps at 64 bits. NULL stands for one that is too large, and every operation passes it on.
 */
#ifndef GIMLET_ANALYSIS_TERMS_POLYNOMIAL_H
#define GIMLET_ANALYSIS_TERMS_POLYNOMIAL_H

#include "base/arena.h"

enum { MOST_FACTORS = 5, MOST_MONOMIALS = 40 };

struct monomial {
    int64_t coefficient;
    uint32_t atoms[MOST_FACTORS]; /* descending, then zeros */
};

/* The terms descend by their atoms, so a constant is last. */
struct polynomial {
    uint32_t count;
    struct monomial terms[];
};

typedef const struct polynomial *poly;

poly poly_term(struct arena *arena, struct monomial term);
/* a + scale * b */
poly poly_add(struct arena *arena, poly a, poly b, int64_t scale);
poly poly_multiply(struct arena *arena, poly a, poly b);
poly poly_substitute(struct arena *arena, poly p, uint32_t atom, poly value);
/* With each coefficient as a signed integer of that size. */
poly poly_wrap(struct arena *arena, poly p, uint32_t bytes);
/* The quotient. `rest` gets the terms that the divisor's first term does not divide. */
poly poly_divide(struct arena *arena, poly p, poly divisor, poly *rest);
/* NULL unless the division is exact. */
poly poly_quotient(struct arena *arena, poly p, poly divisor);
/* The greatest monomial that divides `divisor` and all terms. A zero `divisor` sets no limit. */
struct monomial poly_common_factor(poly p, struct monomial divisor);
bool poly_mentions(poly p, uint32_t atom);
bool poly_equal(poly a, poly b);
/* The coefficient of the term that has just these atoms. */
int64_t poly_coefficient(poly p, struct monomial like);

static inline poly poly_constant(struct arena *arena, int64_t value)
{
    return poly_term(arena, (struct monomial){.coefficient = value});
}

static inline poly poly_atom(struct arena *arena, uint32_t atom)
{
    return poly_term(arena, (struct monomial){1, {atom}});
}

static inline poly poly_plus(struct arena *arena, poly p, int64_t value)
{
    return poly_add(arena, p, poly_constant(arena, value), 1);
}

static inline poly poly_scale(struct arena *arena, poly p, int64_t scale)
{
    return poly_add(arena, poly_constant(arena, 0), p, scale);
}

static inline int64_t poly_constant_term(poly p)
{
    return poly_coefficient(p, (struct monomial){0});
}

static inline bool poly_is_constant(poly p)
{
    return p && (p->count == 0 || !p->terms[0].atoms[0]);
}

/* Visits a pointer to each atom of each term. */
#define POLY_EACH_ATOM(atom, p)                                                                              \
    for (uint32_t term_ = 0; (p) && term_ < (p)->count; term_++)                                             \
        for (const uint32_t *atom = (p)->terms[term_].atoms; /* NOLINT(bugprone-macro-parentheses) */        \
             (atom) < (p)->terms[term_].atoms + MOST_FACTORS && *(atom); (atom)++)

#endif
