/* Which values outside data can decide: arguments, the environment, files, streams, clocks, unknown functions
 * and a library's clients. Nothing is computed until something is asked. Where it cannot tell, the answer is
 * true. A position counts among a function's statements, and an answer holds for all its callers together. */
#ifndef GIMLET_ANALYSIS_INPUT_INPUT_H
#define GIMLET_ANALYSIS_INPUT_INPUT_H

#include "analysis/monitor.h"
#include "graph/calls/reach.h"
#include "library/library.h"

/* `reach` is borrowed, and must be computed before the first question. */
struct input_analysis *input_analysis_new(struct reach *reach, struct library *library,
                                          struct monitor *monitor);
/* Moves the borrowed reach into the analysis, for the questions that come after its owner is gone. */
void input_analysis_keep_reach(struct input_analysis *analysis);
void input_analysis_free(struct input_analysis *analysis);

/* An expression of the function, just before a statement. For a pointer, that is where it points and whether
 * it is null; for a string or a container, its size and keys. */
bool input_decides_operand(struct input_analysis *analysis, definition_id function, uint32_t position,
                           const struct gim_node *operand);
/* The same for a call's argument, from 0. One that is passed by reference stands for its object too. */
bool input_decides_argument(struct input_analysis *analysis, definition_id function, uint32_t position,
                            uint32_t index);
/* Whether a call of the library fails: by its arguments, or because it touches files or the environment. */
bool input_decides_call(struct input_analysis *analysis, definition_id function, uint32_t position);

#endif
