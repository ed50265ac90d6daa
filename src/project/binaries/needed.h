/* Loads the units of the shared libraries that the binaries among the inputs need. */
#ifndef GIMLET_PROJECT_BINARIES_NEEDED_H
#define GIMLET_PROJECT_BINARIES_NEEDED_H

#include "graph/unit.h"

/* Sets what each binary loads, and adds gaps for libraries that are missing. Those without units are appended
 * to `prebuilt`, or are gaps too if that is NULL.
 * A library that is damaged is reported, and added to `failed`. */
bool needed_libraries_load(struct unit_set *set, string_vec *failed, string_vec *prebuilt);

#endif
