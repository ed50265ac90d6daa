/* Expressions over the present contents of memory. Equal ones have equal ids, and 0 is "unknown". */
#ifndef GIMLET_THROWS_CHECKS_GUARDS_TERMS_H
#define GIMLET_THROWS_CHECKS_GUARDS_TERMS_H

#include "base/map.h"
#include "graph/unit.h"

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
    uint32_t type, a, b;
    int64_t number;
};

struct terms {
    const struct unit *unit;
    VEC(struct term) all;
    VEC(uint8_t) depths;
    struct multimap by_hash;
    uint32_t zero;
};

void terms_init(struct terms *terms, const struct unit *unit);
void terms_free(struct terms *terms);
/* Unknown if an operand that it needs is unknown, or if it is too deep. */
uint32_t term_make(struct terms *terms, struct term term);
uint32_t term_constant(struct terms *terms, int64_t value);
uint32_t term_operator(struct terms *terms, enum gim_op op, uint32_t a, uint32_t b);
uint32_t term_replace(struct terms *terms, uint32_t id, uint32_t old, uint32_t new);

static inline struct term term_at(const struct terms *terms, uint32_t id)
{
    return terms->all.items[id];
}

static inline bool term_reads(struct term term)
{
    return term.kind >= TERM_LOAD;
}

#endif
