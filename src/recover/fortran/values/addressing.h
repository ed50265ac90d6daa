/* What optimised_dummies.c, optimised_addresses.c, optimised_subscripts.c and unsigned.c share while they
 * rewrite optimised code. */
#ifndef GIMLET_RECOVER_FORTRAN_VALUES_ADDRESSING_H
#define GIMLET_RECOVER_FORTRAN_VALUES_ADDRESSING_H

#include "recover/fortran/optimised.h"
#include "recover/loops/evolution.h"

struct addressing {
    struct fortran *f;
    struct evolution evolution;
    struct map
        entry_values; /* dummies that bounds depend on, to the temporaries that hold them from the start */
    struct map base_numbers;
    uint32_t node; /* being rewritten */
};

/* optimised_dummies.c: marks the scalar dummies that never change, and fills `entry_values`. */
void addressing_share_dummies(struct addressing *addressing);

/* optimised_subscripts.c */
struct subscripts {
    struct fortran_symbol *array;
    poly values[MOST_DIMENSIONS];
    unsigned part; /* OP_REAL_PART or OP_IMAG_PART of the element; else OP_NONE */
};

/* False unless the address is that of an array's element of this type; VALUE_VOID takes any. */
bool addressing_subscripts(struct addressing *addressing, poly address, struct value_type type,
                           struct subscripts *found);
struct expr *addressing_element(struct addressing *addressing, const struct subscripts *found);

/* unsigned.c: `rewritten` is `original` with new operands. The result needs no unsigned type for its meaning.
 */
struct expr *addressing_signed(struct addressing *addressing, struct expr *original, struct expr *rewritten);

#endif
