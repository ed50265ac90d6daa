/* Symbolic values. A term is an exact integer: an address is one too, and a condition is 0 or 1. Equal terms
 * have equal ids, and nothing that is said of a term here depends on the path that made it. */
#ifndef GIMLET_ANALYSIS_TERMS_TERMS_H
#define GIMLET_ANALYSIS_TERMS_TERMS_H

#include "analysis/terms/intervals.h"

#include <stdio.h>

typedef uint32_t term_id;

enum { NO_TERM, TERM_ZERO, TERM_ONE, MOST_ADDENDS = 8 };

/* Every term is a constant, a core, or a scaled core. All cores but sums are atoms. */
enum term_kind {
    TERM_CONSTANT,
    TERM_SCALED,   /* scale * a + number */
    TERM_SUM,      /* b addends from a: at least two, the first positive, with no common divisor */
    TERM_LEAF,     /* nothing is known but its range; a, b and c tell it from others */
    TERM_CHOICE,   /* a ? b : c */
    TERM_AT_LEAST, /* the core a >= number */
    TERM_EQUALS,   /* the core a == number */
    TERM_WRAPPED,  /* a, as `width` holds it */
    TERM_OPERATOR, /* op of a and b */
};

/* Operators besides GIMPLE's. A set of keys is a term too, and the empty one is 0. */
enum {
    OP_HAS_KEY = GIM_OP_COUNT,
    OP_WITH_KEY,
    OP_WITHOUT_KEY,
    OP_KEYS_OF_BOTH,
    OP_TUPLE,        /* some function of its operands */
    OP_PLACE_OF_KEY, /* how far from its container's elements a key's value or node lies */
};

enum term_flag {
    TERM_IS_POINTER = 1 << 0,
    TERM_IS_OBJECT = 1 << 1,   /* the address of the object a; a leaf that equals no other object */
    TERM_IS_ELEMENTS = 1 << 2, /* points to a container's elements */
    TERM_IS_EVEN = 1 << 3,
    TERM_IS_MEASURED =
        1 << 6, /* a size, or a result of the library: it can really be anywhere in its range */
    /* These pass to the terms that are built on it. */
    TERM_HOLDS_OBJECT = 1 << 4,
    TERM_IS_INHERITED = 1 << 7, /* an argument or something in memory, which a caller may know more of */
    TERM_HOLDS_CHOICE = 1 << 5, /* or a wrapping */
};

struct term {
    uint8_t kind, flags;
    union {
        uint16_t op;
        struct width width;
        uint16_t entries; /* of a choice between nothing but constants and known addresses; else 0 */
    };
    uint32_t a, b, c;
    int64_t scale;
    uint32_t birth; /* by the clock: its value was fixed by then */
    uint32_t mark;  /* for whoever walks the terms */
    wide number;
    struct interval range;
    uint64_t leaves; /* a bit for each leaf in it, modulo 64 */
};

/* Start with terms_clear. */
struct terms {
    VEC(struct term) all;
    VEC(struct addend) addends;
    struct map ids;
    uint32_t clock, mark;
};

/* `scale * core + offset`; the core of a constant is NO_TERM. */
struct affine {
    term_id core;
    int64_t scale;
    wide offset;
};

/* A term as a sum of atoms, in the order of their ids. */
struct linear_form {
    uint32_t count;
    struct addend addends[2 * MOST_ADDENDS];
    wide constant;
};

void terms_clear(struct terms *terms);
void terms_free(struct terms *terms);

/* Good until the next term is made. */
static inline struct term *term_at(const struct terms *terms, term_id id)
{
    return &terms->all.items[id];
}

static inline bool term_is_constant(const struct terms *terms, term_id id)
{
    return id && term_at(terms, id)->kind == TERM_CONSTANT;
}

static inline struct affine term_affine(const struct terms *terms, term_id id)
{
    const struct term *term = term_at(terms, id);
    return term->kind <= TERM_SCALED ? (struct affine){term->a, term->scale, term->number}
                                     : (struct affine){id, 1, 0};
}

void term_spread(const struct terms *terms, term_id id, struct linear_form *form);
/* The terms that one is built on; returns how many. */
uint32_t term_parts(const struct terms *terms, term_id id, term_id parts[static MOST_ADDENDS]);
/* The one pointer that an address is counted from, or NO_TERM. */
term_id term_base(const struct terms *terms, term_id address);
/* The range of a branch of a choice, given the range that it has apart from the condition. */
struct interval term_branch_range(const struct terms *terms, term_id condition, bool holds, term_id branch,
                                  struct interval range);

term_id term_constant(struct terms *terms, wide value);
/* Unlike any other. */
term_id term_unknown(struct terms *terms, struct interval range, unsigned flags);
/* Set a, b, c, number, birth, range and flags. All but the birth and the flags identify it. */
term_id term_leaf(struct terms *terms, struct term leaf);

/* `a + scale * b` */
term_id term_add_scaled(struct terms *terms, term_id a, term_id b, wide scale);
term_id term_offset(struct terms *terms, term_id a, wide offset);
term_id term_wrapped(struct terms *terms, term_id value, struct width width);
/* The value, or a simpler one that differs from it by a multiple of 2^bits. */
term_id term_congruent(struct terms *terms, term_id value, unsigned bits);
/* An operation that is not linear. The result must lie in `range`. */
term_id term_operator(struct terms *terms, unsigned op, term_id a, term_id b, struct interval range);

term_id term_choice(struct terms *terms, term_id condition, term_id then, term_id otherwise);
term_id term_at_most(struct terms *terms, term_id a, term_id b);
term_id term_equal(struct terms *terms, term_id a, term_id b);
term_id term_not(struct terms *terms, term_id condition);
term_id term_has_key(struct terms *terms, term_id keys, term_id key);

static inline term_id term_add(struct terms *terms, term_id a, term_id b)
{
    return term_add_scaled(terms, a, b, 1);
}

static inline term_id term_subtract(struct terms *terms, term_id a, term_id b)
{
    return term_add_scaled(terms, a, b, -1);
}

static inline term_id term_less(struct terms *terms, term_id a, term_id b)
{
    return term_not(terms, term_at_most(terms, b, a));
}

/* The condition that a value is not 0. */
static inline term_id term_truth(struct terms *terms, term_id value)
{
    return term_not(terms, term_equal(terms, value, TERM_ZERO));
}

static inline term_id term_and(struct terms *terms, term_id a, term_id b)
{
    return term_choice(terms, a, b, TERM_ZERO);
}

static inline term_id term_or(struct terms *terms, term_id a, term_id b)
{
    return term_choice(terms, a, TERM_ONE, b);
}

/* With leaves replaced as the map says. Only terms born after `since` are entered, and the map remembers
 * them. */
term_id term_substitute(struct terms *terms, term_id id, struct map *replacements, uint32_t since);
/* A term of another table, with what `leaf` gives for each leaf. NO_TERM if that does, or if it has more
 * parts than `left`. */
typedef term_id import_leaf(void *context, term_id leaf);
term_id term_import(struct terms *to, const struct terms *from, term_id id, import_leaf *leaf, void *context,
                    unsigned *left);
void term_print(const struct terms *terms, term_id id, FILE *stream);

#endif
