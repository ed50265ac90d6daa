/* What the parts of routine_lower_vectors share.
 *
 * A statement is lowered at some width. Its vectors are cut into pieces of that many lanes, and it becomes
 * one scalar statement for each piece, in a loop over the width. At width 1 there is no loop. */
#ifndef GIMLET_RECOVER_VECTORS_WORK_H
#define GIMLET_RECOVER_VECTORS_WORK_H

#include "recover/vectors/lanes.h"

enum { MOST_LANES = 64 };

/* One piece of a vector. */
struct lane {
    uint32_t first;
    bool is_backwards; /* the loop meets its last lane first */
};

/* A register of a vector type. */
struct vector {
    struct expr *constructor;  /* stands for it wherever it is used, or NULL */
    bool is_array;             /* else its pieces are `scalars` */
    struct variable **scalars; /* by first lane */
};

/* A statement, in the order in which it will run. */
struct lane_step {
    struct statement *statement;
    uint32_t block;
    uint32_t width;
    uint32_t loop; /* neighbours with the same number share a loop; 0 at width 1 */
    bool is_backwards;
};

typedef VEC(struct lane_step) step_vec;

struct lowering {
    struct routine *routine;
    struct vector *vectors; /* by variable, for those that were lifted */
    step_vec steps;
    struct variable *named_counter;

    /* Where code is being added. */
    struct block *block;
    uint32_t width;
    struct expr *counter; /* NULL at width 1 */
};

static inline uint32_t lanes_of(const struct lowering *lowering, const struct expr *expr)
{
    return expr ? lanes_in(lowering->routine->unit, expr->type) : 0;
}

/* lanes.c */
/* NULL unless the expression is a register of a vector type. */
struct vector *lanes_register(const struct lowering *lowering, const struct expr *expr);
bool lanes_are_involved(const struct lowering *lowering, const struct expr *expr);
/* A piece of a register or of memory, to read or to assign. */
struct expr *lanes_storage(struct lowering *lowering, struct expr *vector, struct lane lane);
/* The address of the first lane of a vector in memory, less `*offset` bytes. NULL for any other value. */
struct expr *lanes_address(struct lowering *lowering, struct expr *vector, int64_t *offset);
struct expr *lanes_memory(struct lowering *lowering, struct value_type type, struct expr *address,
                          int64_t offset, struct lane lane);
/* `start` + `step` times the lane's place in its piece. */
struct expr *lanes_series(struct lowering *lowering, struct value_type type, int64_t start, int64_t step,
                          struct lane lane);
/* Adds a branch, so that `load` is evaluated only if the condition holds. */
struct expr *lanes_load_if(struct lowering *lowering, struct expr *condition, struct expr *load,
                           struct expr *otherwise);

/* values.c */
/* The name of an opaque operation, an internal function or a callee; else "". */
const char *lanes_operation(const struct expr *expr);
/* A piece of a vector. A scalar stands for itself in every lane. */
struct expr *lanes_value(struct lowering *lowering, struct expr *vector, struct lane lane);
/* A scalar that is computed from vectors. */
struct expr *lanes_scalar(struct lowering *lowering, struct expr *expr);
/* Whether lanes_value can give pieces of that width. It sets `reverses` if they run against the operands'. */
bool lanes_are_regular(const struct lowering *lowering, struct expr *vector, uint32_t width, bool *reverses);

/* bits.c */
/* The value of that type which starts `offset` bytes into a vector or a scalar. */
struct expr *lanes_bits(struct lowering *lowering, struct expr *source, uint32_t offset,
                        struct value_type type, uint32_t bytes, bool is_backwards);
struct expr *lanes_convert(struct lowering *lowering, struct expr *value, struct value_type type);

/* plan.c: fills `steps`, and decides how each register is kept. */
void lanes_plan(struct lowering *lowering);

#endif
