/* Works out what is known of an integer expression, back through variables, fields, arguments and returns. */
#ifndef GIMLET_ALLOCS_SIZES_EVALUATE_H
#define GIMLET_ALLOCS_SIZES_EVALUATE_H

#include "allocs/code.h"

/* A run of a function. Without a call, its parameters are whatever any caller passes. */
struct size_frame {
    struct function *function; /* NULL in a static initialiser */
    unit_id unit_index;
    const struct allocs_call *call;
    const struct size_frame *caller;
    unsigned depth;
};

/* A definition that is being evaluated, and what a loop back to it is taken to give meanwhile. */
struct assumption {
    const struct size_frame *frame;
    position_id position;
    bool is_used;
    struct size size;
};

struct evaluator {
    struct code *code;
    VEC(struct size) summaries;
    struct map summary_ids;
    VEC(struct assumption) assumptions;
    unsigned steps, nesting;
    uint64_t cuts;     /* tells apart the unknowns that budgets have left */
    bool is_exhausted; /* of steps or levels, since the last evaluate_begin */

    const struct size_frame *symbolic; /* its parameters stay atoms, for a wrapper's summary */
    decl_id fixed_decl;                /* a loop's variable, which has `fixed_value` */
    struct size fixed_value;
};

static inline struct size_frame frame_of(struct function *function)
{
    return (struct size_frame){.function = function, .unit_index = function->unit_index};
}

/* Starts a new budget of steps. */
void evaluate_begin(struct evaluator *evaluator);
/* The value of `node` just before `position`. */
struct size evaluate(struct evaluator *evaluator, const struct size_frame *frame, const struct gim_node *node,
                     position_id position);
/* The bytes that a call asks an allocator for. */
struct size evaluate_request(struct evaluator *evaluator, const struct size_frame *frame,
                             const struct allocs_call *call, const struct allocator *allocator);
/* The length of a string, as it is just before `position`. */
struct size string_length(struct evaluator *evaluator, const struct size_frame *frame,
                          const struct gim_node *string, position_id position);
/* Whether some caller passes a value that comes from the size of a type. */
bool parameter_is_sized(struct evaluator *evaluator, const struct function *function, uint32_t index);
void evaluator_free(struct evaluator *evaluator);

#endif
