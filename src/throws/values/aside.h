/* Runs that only answer a question, and may be made in the middle of another. */
#ifndef GIMLET_THROWS_VALUES_ASIDE_H
#define GIMLET_THROWS_VALUES_ASIDE_H

#include "throws/values/run.h"

/* A plan records what is known of its callees, so one that is made out of turn must not be kept. */
struct aside {
    struct values *values;
    struct values interrupted;
};

void aside_enter(struct aside *aside, struct values *values);
/* Starts a run of a function on unknown values. False if it cannot be run. Set `frame->wanted` afterwards. */
bool aside_start(struct aside *aside, definition_id function, uint32_t steps, struct activation *frame,
                 struct path_state *start);
/* Returns the last run, which is the caller's to free, or NULL. */
struct run *aside_leave(struct aside *aside);

bool initialises_unit(const struct values *values, definition_id function);
/* Whether it may run before the globals of all units are built. */
bool may_run_at_start(struct values *values, definition_id function);

#endif
