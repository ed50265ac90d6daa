/* Code after the pass "ssa". Each version of a scalar is a temporary that is assigned once. A PHI is a
 * carrier: a temporary that each edge assigns, and that one statement at the head of the block reads. Nothing
 * here knows a language. */
#ifndef GIMLET_RECOVER_PASSES_SSA_H
#define GIMLET_RECOVER_PASSES_SSA_H

#include "recover/ir/ir.h"

/* Merges the temporaries that PHIs connect, and the versions of one variable, wherever their values are not
 * needed at the same time. A variable's versions become that variable again. What is left stays a temporary,
 * with `origin` as a hint for its name. */
void routine_leave_ssa(struct routine *routine, bool may_assign_parameters);
/* The same for some temporaries only; the others stay in SSA form. */
void routine_leave_ssa_for(struct routine *routine,
                           bool (*is_chosen)(const struct routine *, const struct variable *));

/* A version of a scalar, or a carrier. */
static inline bool variable_is_register(const struct variable *variable)
{
    return variable->is_temporary && !variable->is_addressed && variable->storage == STORAGE_LOCAL &&
           (variable->is_intermediate || variable->is_carrier);
}

/* The variable that a statement assigns as a whole; else NULL. */
static inline struct variable *statement_defines(const struct statement *statement)
{
    bool assigns = statement->kind == STATEMENT_ASSIGN || statement->kind == STATEMENT_COUNT;
    return assigns && statement->target->op == OP_DECL ? statement->target->variable : NULL;
}

static inline struct variable *variable_users_origin(const struct variable *variable)
{
    return variable->origin && !variable->origin->is_temporary ? variable->origin : NULL;
}

#endif
