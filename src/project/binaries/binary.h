/* The units that `gimlet wrap` stored in objects, archives, shared libraries and executables. */
#ifndef GIMLET_PROJECT_BINARIES_BINARY_H
#define GIMLET_PROJECT_BINARIES_BINARY_H

#include "graph/unit.h"

/* Whether the file, or a member of it, has the section that holds units. */
bool binary_has_units(const char *path);
/* Whether it is a shared library or an archive, and has no units. */
bool binary_is_plain_library(const char *path);
/* Appends the units that the set lacks, or reports what is wrong with the file and appends none.
 * Code in it that has no unit becomes a gap of the set.
 * `after` is the pass that the user asked for, or NULL. */
bool binary_load(struct unit_set *set, const char *path, const char *after);

#endif
