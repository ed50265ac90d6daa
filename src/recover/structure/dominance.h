/* What the structurer knows of a control-flow graph: its order, dominators and natural loops. */
#ifndef GIMLET_RECOVER_STRUCTURE_DOMINANCE_H
#define GIMLET_RECOVER_STRUCTURE_DOMINANCE_H

#include "base/adjacency.h"
#include "recover/structure/structure.h"

enum { FLOW_ROOT = 0, FEW_MOST = 4 };

/* A set that forgets what does not fit, which keeps the passes linear. It only ever guides a choice among
 * forms that are all correct. */
struct few {
    uint32_t count;
    uint32_t items[FEW_MOST];
};

bool few_contain(const struct few *few, uint32_t item);
void few_add(struct few *few, uint32_t item);

/* The preorder numbers of a subtree. */
struct tree_span {
    uint32_t first, count;
};

struct flow_node {
    struct block *block;
    uint32_t dominator;
    bool is_header;      /* of a natural or a counted loop */
    uint32_t loop;       /* the header of the innermost loop that holds it, or the root */
    uint32_t outer;      /* for a header: the same, leaving its own loop aside */
    uint32_t ways_in;    /* edges from nodes that it does not dominate */
    uint32_t weight;     /* the statements and tests in all that it dominates */
    struct few frontier; /* where control goes on leaving what it dominates */
    struct tree_span dominated, nested;
};

/* Nodes are numbered in a reverse postorder that follows the source where it can. The root has no block, and
 * leads to every entry. A return can be written wherever it is needed, so an edge to a block that only
 * returns is left out, unless a statement names that block's label. */
struct flow {
    struct routine *routine;
    struct flow_node *nodes;
    uint32_t count;
    uint32_t *node_of; /* by block id; NO_ID for a block that is not reached */
    struct adjacency successors, predecessors;
};

void flow_build(struct flow *flow, struct routine *routine);
void flow_free(struct flow *flow);
bool flow_dominates(const struct flow *flow, uint32_t dominator, uint32_t node);
bool flow_in_loop(const struct flow *flow, uint32_t header, uint32_t node);
/* The node that a block's successor is, or NO_ID if that edge is left out. */
uint32_t flow_successor(const struct flow *flow, const struct block *block, uint32_t index);

bool block_only_returns(const struct block *block);
/* Whether the block's last statement names that successor by its label. */
bool block_names_successor(const struct block *block, uint32_t index);

#endif
