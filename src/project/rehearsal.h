/* Finds out what a unit's command would really run, whatever scripts, response files, specs and variables
 * have a say in it. */
#ifndef GIMLET_PROJECT_REHEARSAL_H
#define GIMLET_PROJECT_REHEARSAL_H

#include "project/exporter.h"
#include "project/jobs.h"

struct rehearsal {
    const struct exporter *exporter;
    const struct export_tool *tool;
    struct unit_command *command; /* loses the flags that its driver refuses, as it would in an export */
    char *plan;                   /* a digest of what would run, which the caller frees; NULL if unknown */
};

typedef VEC(struct rehearsal *) rehearsals;

/* Runs up to `most` jobs at once. No other job may be running. */
void rehearse(const rehearsals *units, struct jobs *jobs, unsigned most);

#endif
