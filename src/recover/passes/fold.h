/* Turns three-address code back into expressions. Nothing here knows a language. */
#ifndef GIMLET_RECOVER_PASSES_FOLD_H
#define GIMLET_RECOVER_PASSES_FOLD_H

#include "recover/ir/ir.h"

/* The branches that the compiler made of a conditional expression become OP_SELECT again. */
void routine_join_selects(struct routine *routine);
/* A temporary that one block assigns several times becomes several that are assigned once. */
void routine_split_temporaries(struct routine *routine);

/* Moves each temporary's value to its uses, wherever nothing in between can change it.
 * Calls that end up in one statement are not "in between" for each other's operands: they were one
 * statement in the source too. The exception is a temporary for which `is_sequenced` holds, whose value the
 * source had settled before the statement began. Without that function, a call keeps its order with all
 * memory. A value that the optimiser took out of a loop is not moved back in. */
void routine_fold(struct routine *routine, bool (*is_sequenced)(const struct variable *));
/* The same for a language that leaves the order within a statement open, and whose compilers differ in it:
 * two effects meet in a statement only if one is an operand of the other. Values stay in their block. */
void routine_fold_in_order(struct routine *routine);

/* Gives a variable again to each call, and each large value, that a statement would now spell twice. */
void routine_name_shared_values(struct routine *routine);

#endif
