/* The internal functions by which GCC's last passes get several answers from one instruction. Both functions
 * take SSA form. */
#ifndef GIMLET_RECOVER_PASSES_INTERNAL_CALLS_H
#define GIMLET_RECOVER_PASSES_INTERNAL_CALLS_H

#include "recover/ir/ir.h"

/* The call of that internal function of two operands which a temporary holds; else NULL. */
const struct expr *expr_held_call(const struct expr *expr, const char *name);

/* Each three-way comparison becomes plain comparisons of its operands. */
void routine_separate_comparisons(struct routine *routine);

#endif
