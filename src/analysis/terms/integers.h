/* The one evaluator of GIMPLE's operations on known integers. A value is extended to 64 bits by its type's
 * sign, as in an OP_INTEGER. */
#ifndef GIMLET_ANALYSIS_TERMS_INTEGERS_H
#define GIMLET_ANALYSIS_TERMS_INTEGERS_H

#include "graph/cfg.h"

/* An integer, enum or boolean of up to 64 bits. */
bool type_is_machine_integer(const struct gim_type *type);
/* The value as the type holds it. False for a type that is neither such an integer nor a pointer. */
bool integer_as_type(const struct unit *unit, type_id type, uint64_t value, int64_t *result);
/* What a unary or binary operation or a comparison gives. An operand is NULL if it is unknown or absent.
 * False if those that are known do not settle it, or if it is undefined. Overflow wraps. */
bool integer_fold(const struct unit *unit, const struct gim_node *operation, const int64_t *a,
                  const int64_t *b, int64_t *result);
/* The index of the successor that an END_IF or END_SWITCH takes when it tests this value. */
uint32_t integer_successor(const struct unit *unit, const struct cfg_block *block, int64_t tested);

#endif
