/* Finds out what a unit's command would really run, whatever scripts, response files, specs and variables
 * have a say in it. */
#ifndef GIMLET_PROJECT_CACHE_REHEARSAL_H
#define GIMLET_PROJECT_CACHE_REHEARSAL_H

#include "project/cache/trace.h"

struct rehearsal {
    const struct exporter *exporter;
    const struct export_tool *tool;
    struct unit_command *command; /* loses the flags that its driver refuses, as it would in an export */
    char *plan;                   /* a digest of what would run, NULL if unknown */
    GHashTable *consulted; /* from each path that scripts and the driver tried to its signature; or NULL */
};

typedef VEC(struct rehearsal *) rehearsals;

/* Runs up to `most` jobs at once. No other job may be running. */
void rehearse(const rehearsals *units, struct jobs *jobs, unsigned most);
/* False if the export with this trace may have run something else, because a script, a response file or the
 * like has changed since the rehearsal. */
bool rehearsal_holds(const struct rehearsal *unit, const struct trace *trace);
void rehearsal_free(struct rehearsal *unit);

#endif
