/* The constructs of Fortran 90 and 2008 that take the place of jumps and ELSE IF chains. */
#ifndef GIMLET_RECOVER_FORTRAN_CONTROL_MODERN_H
#define GIMLET_RECOVER_FORTRAN_CONTROL_MODERN_H

#include "recover/fortran/fortran.h"

/* By tree. A TREE_BREAK or TREE_CONTINUE without a target is for the innermost loop. */
struct construct_names {
    GHashTable *names;   /* of loops and blocks */
    GHashTable *targets; /* the construct that a TREE_BREAK or TREE_CONTINUE names */
};

/* modern_jumps.c. A BLOCK is a TREE_IF without a condition. Returns the new body. */
struct tree *modern_replace_jumps(struct fortran *f, struct tree *body, struct construct_names *names);

/* modern_select.c. What the arms of an ELSE IF chain compare with distinct constants; else NULL. */
struct expr *modern_selector(const struct tree *chain);
/* Swaps the arms of an ELSE IF that follows `tree` and tests for inequality with a constant. */
void modern_put_default_last(struct fortran *f, struct tree *tree);
/* Appends the values and ranges of one such arm. */
void modern_append_cases(struct fortran *f, const struct expr *condition, GString *text);

static inline const struct tree *else_if_of(const struct tree *tree)
{
    const struct tree *arm = tree->otherwise;
    return arm && arm->kind == TREE_IF && arm->condition && !arm->next ? arm : NULL;
}

static inline bool tree_is_entry(const struct tree *tree)
{
    return tree->kind == TREE_STATEMENT && tree->statement->kind == STATEMENT_KEYWORD &&
           tree->statement->keyword == KEYWORD_ENTRY;
}

#endif
