/* Lists the functions that some calls may lead to, be it through pointers, callbacks or new threads. */
#ifndef GIMLET_ANALYSIS_MEMORY_CALL_WALK_H
#define GIMLET_ANALYSIS_MEMORY_CALL_WALK_H

#include "analysis/memory/callees.h"
#include "analysis/memory/effects.h"

/* Set `effects` and zero the rest. */
struct call_walk {
    struct effect_table *effects;
    uint32_t traits; /* of all the external functions that were met */
    id_vec pending;  /* a function may be added directly */
    struct map seen;
    struct callee_list scratch;
};

void call_walk_add_call(struct call_walk *walk, definition_id function, uint32_t position);
/* Adds all of a function's calls. */
void call_walk_enter(struct call_walk *walk, definition_id function);
/* One that has not come yet, or NO_ID. */
definition_id call_walk_next(struct call_walk *walk);
void call_walk_free(struct call_walk *walk);

#endif
