/* Control dependence: which branches decide whether a statement runs. A branch whose other side throws or
 * ends the program decides nothing on the side that goes on. Code that only unwinding runs has no block. */
#ifndef GIMLET_ANALYSIS_CONTROL_H
#define GIMLET_ANALYSIS_CONTROL_H

#include "base/dominators.h"
#include "graph/cfg.h"

/* One way out of a branch: an index into the graph's `successors`. */
typedef uint32_t side_id;

struct control {
    struct cfg cfg;
    struct dominators dominators; /* a handler hangs under the start of its `try` */
    struct adjacency deciders;    /* blocks to the sides that lead to them and not always past them */
    block_id *branches;           /* by side */
    /* By block: the nearest dominator whose own blocks are left only by returning. It dominates all that runs
     * after the block. */
    block_id *final_dominators;
    block_id *blocks; /* by position; for a `finally`, what dominates all its copies; may be NO_ID */
    uint32_t *times;  /* by position: only statements before this one can run before it */
    bool *recovers;   /* by scope: it is a `try` with a handler that goes on */
    bool returns;
    bool is_static_initialiser;
};

void control_build(struct control *control, const struct unit *unit, decl_id function);
void control_free(struct control *control);

/* Either may be NO_ID, which gives the other. */
block_id control_common_dominator(const struct control *control, block_id a, block_id b);
bool control_decides(const struct control *control, block_id branch, block_id block);
/* A branch that the compiler added, to run an initialiser once. */
bool control_is_implicit(const struct control *control, block_id branch);
/* The innermost `try` around a block that `recovers`, or NO_ID. */
scope_id control_try(const struct control *control, block_id block);
/* Whether a side leads to what is written last of all that its branch leads to. */
bool control_is_last_resort(const struct control *control, side_id side);
/* Appends the branches nearest to a block: the whole of a condition with `&&` or `||`, and, for a block that
 * is reached when all else fails, each test that failed. */
void control_nearest(const struct control *control, block_id block, id_vec *branches);

/* The position of the statement that ends a block. */
static inline uint32_t control_end(const struct control *control, block_id block)
{
    return control->cfg.blocks.items[block].first + control->cfg.blocks.items[block].count;
}

#endif
