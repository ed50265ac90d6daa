/* What a call may change, with all that it calls in turn. */
#ifndef GIMLET_ANALYSIS_MEMORY_EFFECTS_H
#define GIMLET_ANALYSIS_MEMORY_EFFECTS_H

#include "analysis/memory/regions.h"
#include "analysis/monitor.h"
#include "analysis/pointers/pointers.h"

/* What happens through later arguments counts as `elsewhere`, and they are all kept. */
enum { TRACKED_ARGUMENTS = 8 };

struct call_effects {
    /* In the very object that an argument points into. A leaf that it points to has OWNER_ANY. For raw bytes,
     * this is all that the argument may be the address of, so it also holds if the object is not known. */
    region_set through[TRACKED_ARGUMENTS];
    /* In globals, and behind pointers that are found in memory. Not in the callees' own variables, nor in
     * what they allocate. */
    region_set elsewhere;
    /* A bit for each argument of which a copy may outlive the call, in memory or in the result, or may be
     * written through unseen by `through`. */
    uint32_t kept;
};

struct effect_table *effect_table_new(struct reach *reach, const struct points_to *points_to,
                                      struct regions *regions, struct library *library,
                                      struct monitor *monitor);
void effect_table_free(struct effect_table *table);

/* Of the call at a position among a function's statements, direct or not. Its result is not counted. */
struct call_effects effects_of_call(struct effect_table *table, definition_id caller, uint32_t position);
/* Of a body, by its parameters. */
struct call_effects effects_of_function(struct effect_table *table, definition_id function);
/* What the threads that the program starts, and its signal handlers, may write meanwhile. A call that
 * synchronises has this among its effects; in a library, or if such a thread may make it, it has REGIONS_ALL.
 */
region_set effects_of_threads(struct effect_table *table);
/* What a write of characters may change through a pointer whose object is not known. */
region_set effects_of_bytes(struct effect_table *table);

#endif
