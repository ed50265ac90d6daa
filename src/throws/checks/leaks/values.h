/* Runs expressions, assignments and tests on a path's memory. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_VALUES_H
#define GIMLET_THROWS_CHECKS_LEAKS_VALUES_H

#include "analysis/access.h"
#include "throws/checks/leaks/body.h"
#include "throws/checks/leaks/memory.h"

struct leak_frame {
    const struct linkage *linkage;
    const struct body *body;
    uint32_t depth;
};

static inline struct value frame_address(const struct leak_frame *frame, decl_id decl)
{
    return (struct value){VALUE_ADDRESS, object_of(decl, frame->depth), 0};
}

static inline struct value frame_result(const struct leak_frame *frame)
{
    return frame_address(frame, 0);
}

/* Whether a variable's constant value could decide a branch. Other constants would only multiply paths. */
bool is_flag(const struct body *body, decl_id decl);

struct value value_of(const struct leak_frame *frame, struct leak_memory *memory,
                      const struct gim_node *node);
struct value address_of(const struct leak_frame *frame, struct leak_memory *memory,
                        const struct gim_node *node);
/* Stores a scalar or an aggregate. */
void store_node(const struct leak_frame *frame, struct leak_memory *memory, struct value address,
                const struct gim_node *source);
/* The target may be absent. */
void assign_value(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *target,
                  struct value value);
void assign_from(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *target,
                 struct value address);
void assign_node(const struct leak_frame *frame, struct leak_memory *memory, const struct gim_node *target,
                 const struct gim_node *source);

enum feasibility {
    FEASIBLE,
    INFEASIBLE,
    FEASIBLE_FOR_DROPPED_PATH, /* not for this one, but perhaps for one that differed only in a spare test */
};

/* Whether the condition can have that outcome. Remembers it for a later test of the same variable. */
enum feasibility assume(const struct leak_frame *frame, struct leak_memory *memory,
                        const struct gim_node *condition, bool outcome);

#endif
