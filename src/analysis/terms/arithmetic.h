/* GIMPLE's operations on terms. Signed sums and products do not overflow, except with -fwrapv; all else wraps
 * as it does on the machine. A result holds on the path in focus only. */
#ifndef GIMLET_ANALYSIS_TERMS_ARITHMETIC_H
#define GIMLET_ANALYSIS_TERMS_ARITHMETIC_H

#include "analysis/terms/facts.h"
#include "graph/unit.h"

enum scalar_kind {
    SCALAR_OTHER /* known only by its bits, if at all */,
    SCALAR_INTEGER,
    SCALAR_BOOLEAN,
    SCALAR_POINTER
};

struct scalar {
    uint8_t kind;
    struct width width;
    bool wraps; /* although it is signed */
};

struct scalar scalar_of_type(const struct unit *unit, type_id id);
struct interval scalar_range(struct scalar scalar);
term_id scalar_unknown(struct terms *terms, struct scalar scalar);

/* The value as the width holds it. */
term_id arithmetic_fit(struct facts *facts, term_id value, struct width width);
/* `b` is NO_TERM for a unary operation. NO_TERM if nothing can be said. */
term_id arithmetic_apply(struct facts *facts, enum gim_op op, struct scalar result, struct scalar operand,
                         term_id a, term_id b);
/* `count` bits from bit `first` of a value, as a number that is not negative. */
term_id arithmetic_bits(struct facts *facts, term_id value, unsigned first, unsigned count);

#endif
