/* Expressions over the present contents of memory. Equal ones have equal ids, and 0 is "unknown". */
#ifndef GIMLET_ANALYSIS_TERMS_TERMS_H
#define GIMLET_ANALYSIS_TERMS_TERMS_H

#include "analysis/budgets.h"
#include "base/map.h"
#include "graph/unit.h"

typedef uint32_t term_id;

enum term_kind {
    TERM_UNKNOWN,
    TERM_CONSTANT, /* number; with a type, an unsigned one too large for it, such as npos */
    TERM_LITERAL,  /* number: a string of the unit; also a std::string with that text */
    TERM_VARIABLE, /* the address of decl `number` */
    TERM_FIELD,    /* the address of member `number` of the `type` at a */
    TERM_ITEM,     /* the address of item b of the array at a */
    TERM_ADD,      /* a + number, in `type` */
    TERM_CONVERT,  /* a as `type` */
    TERM_OPERATOR, /* number: the operation on a and b */
    TERM_PAIR,     /* a pair of a and b, where b may be unknown */
    /* These read the object of `type` at a. */
    TERM_LOAD,
    TERM_TEXT, /* a std::string made from the C string there */
    TERM_SIZE,
    TERM_ENGAGED,
    TERM_ALTERNATIVE,
    TERM_GET_IF,  /* of alternative `number` */
    TERM_COUNT,   /* of key b */
    TERM_FIND,    /* of key b */
    TERM_END,     /* of a map */
    TERM_ELEMENT, /* the address of what it holds, at index or key b if it has those */
};

struct term {
    enum term_kind kind;
    type_id type;
    term_id a, b;
    int64_t number;
};

struct terms {
    const struct unit *unit;
    VEC(struct term) all;
    VEC(uint8_t) depths;
    struct multimap by_hash;
    term_id zero;
    bool is_spent[BUDGET_COUNT]; /* by work on these terms; their user knows whether that cost anything */
};

void terms_init(struct terms *terms, const struct unit *unit);
void terms_free(struct terms *terms);
/* Unknown if an operand that it needs is unknown, or if it is too deep. */
term_id term_make(struct terms *terms, struct term term);
term_id term_constant(struct terms *terms, int64_t value);
term_id term_operator(struct terms *terms, enum gim_op op, term_id a, term_id b);
term_id term_replace(struct terms *terms, term_id id, term_id old, term_id new);
bool term_contains(const struct terms *terms, term_id whole, term_id part);
void term_print(const struct terms *terms, term_id id, GString *text);

static inline struct term term_at(const struct terms *terms, term_id id)
{
    return terms->all.items[id];
}

static inline bool term_reads(struct term term)
{
    return term.kind >= TERM_LOAD;
}

#endif
