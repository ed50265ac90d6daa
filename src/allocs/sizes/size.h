/* What is known of an integer: its tag, and beside it a sum of terms. docs/allocs.md gives the algebra. */
#ifndef GIMLET_ALLOCS_SIZES_SIZE_H
#define GIMLET_ALLOCS_SIZES_SIZE_H

#include "allocs/types.h"

enum size_tag { TAG_NONE, TAG_ONE, TAG_MANY, TAG_INVALID };

/* coefficient * atom * sizeof(unit) */
struct size_term {
    int64_t coefficient;
    uint64_t atom;         /* names a value that is not known; 0 stands for 1 */
    c_type_id unit;        /* a C type; 0 stands for one byte */
    uint32_t parameters;   /* a bit for each parameter that the atom depends on */
    int64_t offset;        /* of offsetof, which takes the place of the unit's size; else -1 */
    const char *spelling;  /* of the unit */
    bool has_other_factor; /* the atom is parameters times a value that is none */
    bool is_bytes;         /* the atom is, by its source or its name, already a number of bytes */
};

struct size {
    enum size_tag tag;
    c_type_id type; /* of TAG_ONE and TAG_MANY */
    uint32_t count;
    struct size_term terms[LIMIT_SIZE_TERMS];
    bool has_value;
    int64_t value;
    int64_t divisor;        /* that the terms are still to be divided by; 0 if none */
    bool is_unset;          /* no value arrives */
    bool is_inexact;        /* the terms give its form, not its amount */
    bool is_ambiguous;      /* paths disagree about its form */
    bool has_sized_source;  /* on some path it comes from the size of a type other than bytes */
    bool counts_characters; /* it involves a string's length */
    bool has_bare_factor;   /* a sum has a part such as `1 * sizeof(T)` */
    budget_set spent;
};

struct size size_constant(int64_t value);
struct size size_unknown(uint64_t atom);
struct size size_of_type(struct c_types *types, c_type_id type, const char *spelling, int64_t offset);
struct size size_unary(enum gim_op op, const struct size *a);
/* A sum, difference or product. */
struct size size_binary(struct c_types *types, enum gim_op op, const struct size *a, const struct size *b);
/* Any binary operation of the program, given its operands. */
struct size size_operation(struct c_types *types, const struct unit *unit, const struct gim_node *operation,
                           const struct size *a, const struct size *b);
struct size size_floating(const struct size *a);
/* Either of two. `atom` names what differs between them. */
struct size size_join(const struct size *left, const struct size *right, uint64_t atom);

int64_t term_bytes(const struct c_types *types, const struct size_term *term);
/* The name in messages of the nth atom of a size; one more is for an atom of another. */
char atom_letter(uint32_t ordinal);
bool size_is_constant(const struct size *size);
/* Whether what a budget left unknown may hold the very type or scale that a finding would miss. A count of
 * some type's size cannot. */
bool size_is_in_doubt(const struct c_types *types, const struct size *size);
/* Whether `needed` is more than `size` for all large values of their atoms. */
bool size_exceeds(const struct c_types *types, const struct size *needed, const struct size *size);

#endif
