/* The search of one program. */
#ifndef GIMLET_CONFIRM_SEARCH_SEARCH_H
#define GIMLET_CONFIRM_SEARCH_SEARCH_H

#include "confirm/confirm.h"
#include "confirm/run/engine.h"
#include "project/exporters/jobs.h"

struct search_task {
    struct confirmation *confirmation;
    const struct searched_program *program;
    const char *executable;
    struct jobs *jobs;
    struct names *met;       /* the crashes that match no finding, in all programs */
    int64_t start, deadline; /* of all searches, and of this one; by g_get_monotonic_time */
};

/* How many findings in the program's files are neither confirmed nor suppressed. */
uint32_t open_targets_in(const struct confirmation *confirmation, const struct searched_program *program);
/* False, reported, if the search could not be made. */
bool search_program(const struct search_task *task);

#endif
