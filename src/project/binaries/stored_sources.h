/* Finds the sources of the units in binaries and .gim files, which may have moved or changed since. */
#ifndef GIMLET_PROJECT_BINARIES_STORED_SOURCES_H
#define GIMLET_PROJECT_BINARIES_STORED_SOURCES_H

#include "graph/unit.h"

/* Sets the set's moves. `root` is what the user gave as --source-root, or NULL. */
bool stored_sources_locate(struct unit_set *set, const char *root);
/* Sets its stored files, and adds a gap for those that have changed. */
void stored_sources_compare(struct unit_set *set);

#endif
