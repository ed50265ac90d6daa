#ifndef GIMLET_ANALYSIS_MEMORY_DUMP_H
#define GIMLET_ANALYSIS_MEMORY_DUMP_H

#include "analysis/memory/effects.h"

/* For `--dump writes` and `invariants`. It asks about all of the user's code, so it uses tables and budgets
 * of its own. */
void memory_dump(struct reach *reach, const struct points_to *points_to, struct library *library,
                 const struct monitor *monitor);

#endif
