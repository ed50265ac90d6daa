/* The structurer's passes, and the draft that they share.
 *
 * A draft nests as deeply as the dominator tree allows, and spells out every edge as a jump. A block that
 * one branch leads to is that branch's arm. Any other comes after its dominator, in the same sequence, so
 * every jump to it comes from that sequence or from deeper in. Drafts can be as deep as the routine is long,
 * so no pass recurses: each runs over `sequences`, forwards to go down or backwards to go up. */
#ifndef GIMLET_RECOVER_STRUCTURE_DRAFT_H
#define GIMLET_RECOVER_STRUCTURE_DRAFT_H

#include "recover/structure/block_graph.h"

enum draft_step_kind {
    STEP_BLOCK, /* the label of `block`, and its statements */
    STEP_LOOP,  /* `block` is the header; arms[0] is the body. A jump to what follows the loop comes next */
    STEP_IF,    /* the test of `block`; arms: then, else */
    STEP_NAMES, /* the EXIT_LABELS statement of `block` */
    STEP_JUMP,  /* from `block` to `target` */
};

enum jump_form { JUMP_FALLS, JUMP_RETURNS, JUMP_BREAKS, JUMP_CONTINUES, JUMP_GOES };

struct draft_step {
    enum draft_step_kind kind;
    struct block *block;
    struct block *target; /* for an IF, where its arms fall to */
    enum jump_form form;
    uint32_t written_at; /* of a return: the id of the block that holds it */
    struct sequence *arms[2];
    struct sequence *guard; /* the arm of an IF that ends in a jump, so that the other is not nested */
    struct draft_step *next;
};

struct tree_list {
    struct tree *first, *last;
};

struct sequence {
    struct draft_step *first, *last;
    uint32_t start; /* the node that it starts with; NO_ID if it is only a jump */
    uint32_t loop;  /* the header of the innermost loop that it is written in, or the root */

    /* jumps.c */
    struct bounded_set endings; /* the block ids that it can best fall to */
    bool needs_label;           /* to reach those in any other way */
    struct block *falls_to;     /* what runs after it */

    /* tidy.c */
    uint32_t weight;
    uint32_t falls_at; /* the highest `written_at` of the jumps that fall from it */
    bool falls;        /* control can reach its end */
    bool is_else;      /* it will be written after an "else" */
    struct tree_list trees;
};

struct placement {
    uint32_t after;       /* the header of the loop that the node is written after, or the root */
    struct block *follow; /* for a header: where leaving its loop leads, or NULL */
};

struct draft {
    const struct structure_rules *rules;
    struct block_graph graph;
    struct arena arena;
    struct placement *placements;     /* by node */
    VEC(struct sequence *) sequences; /* each before those inside it; the routine's own is first */
    struct block *end;                /* stands for every block that only returns, without a value */
    bool *is_goto_target;             /* by block id */
    uint32_t gotos;
};

/* conditions.c. Joins tests into compound conditions, and returns whether there were any: those on
 * one line, and with `is_goto_target`, those that stand in the way of removing a jump. Outdates the graph. */
bool structure_combine(const struct block_graph *graph, const struct structure_rules *rules,
                       const bool *is_goto_target);
/* exits.c. Sets the placements. */
void structure_place_exits(struct draft *draft);
/* draft.c. Makes the sequences. */
void structure_draft(struct draft *draft);
struct draft_step *draft_new_jump(struct draft *draft, struct block *source, struct block *target);
/* The block itself, or `end`. */
struct block *draft_destination(const struct draft *draft, struct block *block);
/* jumps.c. Gives every jump its form. */
void structure_resolve_jumps(struct draft *draft);
/* tidy.c */
struct tree *structure_tidy(struct draft *draft);

#endif
