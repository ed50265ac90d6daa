/* Follows function pointers, objects of known class, stored exceptions and streams through a program.
 * A function is analysed once for each call that hands it such a value, as a frame, and once for all others.
 */
#ifndef GIMLET_ANALYSIS_POINTERS_POINTERS_H
#define GIMLET_ANALYSIS_POINTERS_POINTERS_H

#include "analysis/pointers/carriers.h"
#include "graph/calls/reach.h"
#include "library/models.h"

/* Stored exceptions wait in pools. Besides these two, each place that stores has one for each frame. */
enum { POOL_ESCAPED, POOL_NESTED, FIRST_OWN_POOL };

struct flow_target {
    symbol_id symbol;
    uint32_t frame; /* NO_ID if it has no body */
};

typedef VEC(struct flow_target) flow_target_vec;

/* A call in a frame. With the frame NO_ID, each answer holds for all callers. */
struct flow_point {
    uint32_t frame, definition;
    uint32_t position; /* among the function's statements */
};

struct points_to *flow_compute(struct reach *reach, struct model_set *models, struct carriers *carriers);
void flow_discard(struct points_to *flow);

/* The frame that stands for any call of a function, or NO_ID. */
uint32_t flow_general_frame(const struct points_to *flow, definition_id definition);
uint32_t flow_frame_definition(const struct points_to *flow, uint32_t frame);
/* Equal for frames that get the same answers, callees included. 0 if the general frame will do. */
uint64_t flow_frame_signature(const struct points_to *flow, uint32_t frame);

/* What the call runs, itself or through its model. NULL if no more is known than its type tells. */
const flow_target_vec *flow_targets(const struct points_to *flow, struct flow_point point);
/* Appends the pools that a call stores an exception in, or takes one from. */
void flow_pools(const struct points_to *flow, struct flow_point point, id_vec *pools);
/* Whether a stream among the call's arguments may have an exception mask. */
bool flow_may_be_masked(const struct points_to *flow, struct flow_point point);
/* Whether the std::function that the point's function is a member of may have no target. */
bool flow_may_be_empty(const struct points_to *flow, struct flow_point point);

#endif
