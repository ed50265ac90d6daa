/* What the structurer knows of a control-flow graph: its order, dominators and natural loops. */
#ifndef GIMLET_RECOVER_STRUCTURE_BLOCK_GRAPH_H
#define GIMLET_RECOVER_STRUCTURE_BLOCK_GRAPH_H

#include "base/dominators.h"
#include "recover/structure/structure.h"

enum { ROOT_NODE = 0, BOUNDED_SET_SIZE = 4 };

/* A set that forgets what does not fit, which keeps the passes linear. It only ever guides a choice among
 * forms that are all correct. */
struct bounded_set {
    uint32_t count;
    uint32_t items[BOUNDED_SET_SIZE];
};

bool bounded_set_contains(const struct bounded_set *set, uint32_t item);
void bounded_set_add(struct bounded_set *set, uint32_t item);

struct block_node {
    struct block *block;
    uint32_t dominator;
    bool is_header;              /* of a natural or a counted loop */
    uint32_t loop;               /* the header of the innermost loop that holds it, or the root */
    uint32_t outer;              /* for a header: the same, leaving its own loop aside */
    uint32_t ways_in;            /* edges from nodes that it does not dominate */
    uint32_t weight;             /* the statements and tests in all that it dominates */
    struct bounded_set frontier; /* where control goes on leaving what it dominates */
};

/* Nodes are numbered in a reverse postorder that follows the source where it can. The root has no block, and
 * leads to every entry. A return can be written wherever it is needed, so an edge to a block that only
 * returns is left out, unless a statement names that block's label. */
struct block_graph {
    struct routine *routine;
    struct block_node *nodes;
    uint32_t count;
    uint32_t *node_of; /* by block id; NO_ID for a block that is not reached */
    struct adjacency successors, predecessors;
    struct dominators dominators;
    struct tree_span *loop_spans; /* by node, in the tree of loops */
};

void block_graph_build(struct block_graph *graph, struct routine *routine);
void block_graph_free(struct block_graph *graph);
bool block_graph_dominates(const struct block_graph *graph, uint32_t dominator, uint32_t node);
bool block_graph_in_loop(const struct block_graph *graph, uint32_t header, uint32_t node);
/* The node that a block's successor is, or NO_ID if that edge is left out. */
uint32_t block_graph_successor(const struct block_graph *graph, const struct block *block, uint32_t index);

bool block_only_returns(const struct block *block);
/* Whether the block's last statement names that successor by its label. */
bool block_names_successor(const struct block *block, uint32_t index);

#endif
