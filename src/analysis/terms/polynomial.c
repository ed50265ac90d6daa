#include "analysis/terms/polynomial.h"

#include "base/wrapping.h"

#include <assert.h>
#include <string.h>

static int compare_atoms(const struct monomial *a, const struct monomial *b)
{
    for (size_t i = 0; i < MOST_FACTORS; i++)
        if (a->atoms[i] != b->atoms[i])
            return a->atoms[i] > b->atoms[i] ? -1 : 1;
    return 0;
}

static poly poly_new(struct arena *arena, const struct monomial *terms, uint32_t count)
{
    if (count > MOST_MONOMIALS)
        return NULL;
    struct polynomial *p = arena_alloc(arena, sizeof *p + count * sizeof *terms);
    for (uint32_t i = 0; i < count; i++) {
        assert(i == 0 || compare_atoms(&terms[i - 1], &terms[i]) < 0);
        if (terms[i].coefficient)
            p->terms[p->count++] = terms[i];
    }
    return p;
}

poly poly_term(struct arena *arena, struct monomial term)
{
    return poly_new(arena, &term, 1);
}

poly poly_add(struct arena *arena, poly a, poly b, int64_t scale)
{
    if (!a || !b)
        return NULL;
    struct monomial terms[2 * MOST_MONOMIALS];
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count ? 1 : j == b->count ? -1 : compare_atoms(&a->terms[i], &b->terms[j]);
        terms[count] = order <= 0 ? a->terms[i] : b->terms[j];
        uint64_t sum = order <= 0 ? (uint64_t)a->terms[i++].coefficient : 0;
        sum += order >= 0 ? (uint64_t)wrapping_product(b->terms[j++].coefficient, scale) : 0;
        terms[count].coefficient = (int64_t)sum;
        count += sum != 0;
    }
    return poly_new(arena, terms, count);
}

static poly term_product(struct arena *arena, const struct monomial *a, const struct monomial *b)
{
    struct monomial product = {.coefficient = wrapping_product(a->coefficient, b->coefficient)};
    size_t i = 0;
    size_t j = 0;
    for (size_t k = 0; k < MOST_FACTORS; k++)
        product.atoms[k] = a->atoms[i] >= b->atoms[j] && a->atoms[i] ? a->atoms[i++]
                           : b->atoms[j]                             ? b->atoms[j++]
                                                                     : 0;
    bool is_whole = (i == MOST_FACTORS || !a->atoms[i]) && (j == MOST_FACTORS || !b->atoms[j]);
    return is_whole ? poly_term(arena, product) : NULL;
}

poly poly_multiply(struct arena *arena, poly a, poly b)
{
    if (!a || !b)
        return NULL;
    if (poly_is_constant(a) || poly_is_constant(b))
        return poly_is_constant(b) ? poly_scale(arena, a, poly_constant_term(b))
                                   : poly_scale(arena, b, poly_constant_term(a));
    poly product = poly_constant(arena, 0);
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; product && j < b->count; j++)
            product = poly_add(arena, product, term_product(arena, &a->terms[i], &b->terms[j]), 1);
    return product;
}

/* Takes one factor out of a term; false if it has none such. */
static bool take_factor(struct monomial *term, uint32_t atom)
{
    for (size_t i = 0; i < MOST_FACTORS; i++)
        if (term->atoms[i] == atom) {
            memmove(&term->atoms[i], &term->atoms[i + 1], (MOST_FACTORS - 1 - i) * sizeof atom);
            term->atoms[MOST_FACTORS - 1] = 0;
            return true;
        }
    return false;
}

poly poly_substitute(struct arena *arena, poly p, uint32_t atom, poly value)
{
    if (!poly_mentions(p, atom))
        return p;
    poly sum = poly_constant(arena, 0);
    for (uint32_t i = 0; i < p->count; i++) {
        struct monomial term = p->terms[i];
        poly power = poly_constant(arena, 1);
        while (take_factor(&term, atom))
            power = poly_multiply(arena, power, value);
        sum = poly_add(arena, sum, poly_multiply(arena, poly_term(arena, term), power), 1);
    }
    return sum;
}

poly poly_wrap(struct arena *arena, poly p, uint32_t bytes)
{
    if (!p || bytes >= 8)
        return p;
    struct monomial terms[MOST_MONOMIALS];
    for (uint32_t i = 0; i < p->count; i++) {
        terms[i] = p->terms[i];
        terms[i].coefficient = wrapping_narrowed(terms[i].coefficient, bytes);
    }
    return poly_new(arena, terms, p->count);
}

static bool divide_term(struct monomial *term, const struct monomial *divisor)
{
    if (term->coefficient == INT64_MIN || term->coefficient % divisor->coefficient)
        return false;
    term->coefficient /= divisor->coefficient;
    for (size_t i = 0; i < MOST_FACTORS && divisor->atoms[i]; i++)
        if (!take_factor(term, divisor->atoms[i]))
            return false;
    return true;
}

poly poly_divide(struct arena *arena, poly p, poly divisor, poly *rest)
{
    poly quotient = poly_constant(arena, 0);
    /* Each step removes a term and adds only lower ones, so the scan never goes back. */
    for (uint32_t i = 0; p && divisor && divisor->count && i < p->count;) {
        struct monomial term = p->terms[i];
        if (!divide_term(&term, &divisor->terms[0])) {
            i++;
            continue;
        }
        poly share = poly_term(arena, term);
        quotient = poly_add(arena, quotient, share, 1);
        p = poly_add(arena, p, poly_multiply(arena, share, divisor), -1);
    }
    *rest = p;
    return p && divisor ? quotient : NULL;
}

poly poly_quotient(struct arena *arena, poly p, poly divisor)
{
    poly rest;
    poly quotient = poly_divide(arena, p, divisor, &rest);
    return rest && rest->count == 0 ? quotient : NULL;
}

struct monomial poly_common_factor(poly p, struct monomial divisor)
{
    for (uint32_t i = 0; p && i < p->count; i++) {
        struct monomial term = p->terms[i];
        struct monomial common = divisor.coefficient ? (struct monomial){0} : term;
        for (size_t k = 0, kept = 0; k < MOST_FACTORS && divisor.atoms[k]; k++)
            if (take_factor(&term, divisor.atoms[k]))
                common.atoms[kept++] = divisor.atoms[k];
        uint64_t a = (uint64_t)divisor.coefficient;
        for (uint64_t b = term.coefficient < 0 ? -(uint64_t)term.coefficient : (uint64_t)term.coefficient;
             b;) {
            uint64_t remainder = a % b;
            a = b;
            b = remainder;
        }
        common.coefficient = a > INT64_MAX ? 1 : (int64_t)a;
        divisor = common;
    }
    return divisor;
}

bool poly_mentions(poly p, uint32_t atom)
{
    POLY_EACH_ATOM (factor, p)
        if (*factor == atom)
            return true;
    return false;
}

bool poly_equal(poly a, poly b)
{
    if (!a || !b || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->terms[i].coefficient != b->terms[i].coefficient || compare_atoms(&a->terms[i], &b->terms[i]))
            return false;
    return true;
}

int64_t poly_coefficient(poly p, struct monomial like)
{
    for (uint32_t i = 0; p && i < p->count; i++)
        if (compare_atoms(&p->terms[i], &like) == 0)
            return p->terms[i].coefficient;
    return 0;
}
