/* Sees inside the analyses of one run: which budgets ran out where, and what `--dump` asks for. */
#ifndef GIMLET_ANALYSIS_MONITOR_H
#define GIMLET_ANALYSIS_MONITOR_H

#include "analysis/budgets.h"
#include "base/gap.h"
#include "graph/link/link.h"

#include <stdio.h>

/* Set `linkage` and `dumped`, and zero the rest. */
struct monitor {
    struct linkage *linkage;
    const char *dumped; /* the analysis to print, or NULL */

    struct map seen; /* by budget and function */
    VEC(uint64_t) spent;
    spent_budget_vec report;
    struct names texts;
};

/* Says that precision was lost in a function. */
void budget_spent(struct monitor *monitor, enum budget budget, definition_id function);
/* Whether one more fits after `used`. If not, the budget is spent. */
bool budget_allows(struct monitor *monitor, enum budget budget, uint32_t used, definition_id function);

/* If that analysis is dumped and the function is the user's, prints a heading and returns the stream for the
 * rest. Else NULL. */
FILE *monitor_dump(struct monitor *monitor, const char *analysis, definition_id function);
/* Reports an error unless the name is NULL or one of `known`, which NULL ends. */
bool monitor_check_dumped(const char *name, const char *const *known);

/* By location, once each. It lasts as long as the monitor. */
const spent_budget_vec *monitor_report(struct monitor *monitor);
void monitor_free(struct monitor *monitor);

#endif
