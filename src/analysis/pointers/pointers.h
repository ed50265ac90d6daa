/* The points-to service. It follows what leads to code or to a modelled object: pointers to functions,
 * objects of known class, and the handles and streams of the library. The order of statements is ignored. A
 * function is analysed once for each call that hands it such a value, as a frame, and once for all others.
 */
#ifndef GIMLET_ANALYSIS_POINTERS_POINTERS_H
#define GIMLET_ANALYSIS_POINTERS_POINTERS_H

#include "analysis/monitor.h"
#include "analysis/pointers/carriers.h"
#include "graph/calls/reach.h"
#include "library/library.h"

typedef uint32_t frame_id;

struct call_target {
    symbol_id symbol;
    frame_id frame; /* NO_ID if it has no body */
};

typedef VEC(struct call_target) call_target_vec;

/* A call in a frame. With the frame NO_ID, each answer holds for all callers. */
struct frame_point {
    frame_id frame;
    definition_id definition;
    uint32_t position; /* among the function's statements */
};

struct points_to *points_to_solve(struct reach *reach, struct monitor *monitor, struct library *library,
                                  struct carriers *carriers);
void points_to_free(struct points_to *analysis);

/* The frame that stands for any call of a function, or NO_ID. */
frame_id points_to_general_frame(const struct points_to *analysis, definition_id definition);
definition_id points_to_frame_definition(const struct points_to *analysis, frame_id frame);
/* Equal for frames that get the same answers, callees included. 0 if the general frame will do. */
uint64_t points_to_frame_signature(const struct points_to *analysis, frame_id frame);

/* What the call runs, itself or through its model. NULL if no more is known than its type tells. */
const call_target_vec *points_to_targets(const struct points_to *analysis, struct frame_point point);

/* Stands for every object that code out of view can get at. */
enum { ESCAPED_OBJECT = 0 };

/* Appends the object to which a modelled call returns a handle, or those that its argument may be a handle
 * to. Each call that makes one has its own in each frame. */
void points_to_made_objects(const struct points_to *analysis, struct frame_point point, id_vec *objects);
/* Whether a stream among the call's arguments may have been given a mask. */
bool points_to_may_have_own_mask(const struct points_to *analysis, struct frame_point point);
/* Or be tied to one that has. */
bool points_to_may_be_masked(const struct points_to *analysis, struct frame_point point);
/* Whether a stream or buffer among the call's arguments may be such that `action` applies: a file's that
 * throws when it is used so, one of the user's own class, or one with `unitbuf`. */
bool points_to_may_use_file(const struct points_to *analysis, struct frame_point point,
                            const struct gim_node *call, enum model_action action);
/* Whether the function wrapper that the point's function is a member of may have no target. */
bool points_to_may_be_empty(const struct points_to *analysis, struct frame_point point);

#endif
