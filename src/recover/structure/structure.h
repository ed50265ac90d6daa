/* From a control-flow graph to nested statements. Nothing here knows a language. */
#ifndef GIMLET_RECOVER_STRUCTURE_STRUCTURE_H
#define GIMLET_RECOVER_STRUCTURE_STRUCTURE_H

#include "recover/ir/ir.h"

enum tree_kind {
    TREE_STATEMENT, /* `statement` */
    TREE_IF,        /* `condition`, `body`, `otherwise`; an `otherwise` of one TREE_IF is an "else if" */
    TREE_WHILE,     /* `condition`, or NULL for an endless loop; `body` */
    TREE_COUNT,     /* `statement`, a STATEMENT_COUNT; `body` */
    TREE_BREAK,     /* leaves the innermost loop */
    TREE_CONTINUE,  /* starts its next iteration */
    TREE_RETURN,    /* `condition`: the value, or NULL */
    TREE_GOTO,      /* to `block` */
    TREE_LABEL,     /* `block` starts here. Only where some jump names it, or it is pinned */
    TREE_LABELS,    /* the EXIT_LABELS statement of `block`; each successor that it names has a TREE_LABEL */
};

/* Lists are linked through `next`, and live in the routine's arena. */
struct tree {
    enum tree_kind kind;
    uint32_t line;
    struct statement *statement;
    struct expr *condition;
    struct block *block;
    struct tree *body, *otherwise, *next;
};

struct structure_rules {
    /* Whether `second`, a block with nothing but a condition that only `first` leads to, may become the right
     * side of an EXPR_AND or EXPR_OR. A language that may evaluate both sides must refuse where that is
     * unsafe. */
    bool (*may_combine)(const struct block *first, const struct block *second);
    /* If the language has assignments in expressions: the condition of such a block with its statements. */
    struct expr *(*whole_condition)(struct routine *routine, const struct block *block);
    bool tests_at_bottom; /* the compiler puts a loop's test after its body */
};

/* The routine must have no EXIT_SWITCH or EXIT_JUMP. No jump enters a loop or a branch from outside, and
 * every entry is at the top level, the first one first. */
struct tree *routine_structure(struct routine *routine, const struct structure_rules *rules);

#endif
