/* Which statements may change places, or share a loop over lanes, without changing what they read. */
#ifndef GIMLET_RECOVER_VECTORS_OVERLAP_H
#define GIMLET_RECOVER_VECTORS_OVERLAP_H

#include "recover/vectors/work.h"

enum { ADDRESS_MOST_TERMS = 6 };

/* An address as a constant plus multiples of registers and of variables' addresses. */
struct memory_reference {
    bool is_known;
    uint32_t count;
    uint64_t constant;
    struct address_term {
        const struct variable *variable;
        uint64_t scale;
    } terms[ADDRESS_MOST_TERMS];
};

struct lane_access {
    bool is_write, is_backwards, is_register;
    const struct variable *object; /* or the parameter that points into it; NULL if not known */
    struct memory_reference address;
    uint32_t bytes, lane_bytes;
};

typedef VEC(struct lane_access) access_vec;

struct overlaps {
    struct lowering *lowering;
    uint32_t *objects; /* by variable: see overlap.c */
    bool has_complex;
};

/* The routine must be in SSA form, and counted. */
void overlaps_init(struct overlaps *overlaps, struct lowering *lowering);
void overlaps_free(struct overlaps *overlaps);
/* Appends what the step reads and writes, but for scalar registers. `reverses` is from lanes_are_regular. */
void overlaps_list(const struct overlaps *overlaps, const struct lane_step *step, bool reverses,
                   access_vec *accesses);
/* Whether order matters between the two lists, if they take turns in a loop of that width, or at width 1, at
 * all. */
bool overlaps_conflict(const struct overlaps *overlaps, const access_vec *earlier, const access_vec *later,
                       uint32_t width);
/* Whether an access may be to several members of a record or parts of a complex number, which no
 * subscript runs through. */
bool overlaps_spans_members(const struct overlaps *overlaps, const struct lane_access *access);

#endif
