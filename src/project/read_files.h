/* Keeps outputs off the files that compilers read for the run, or once read for a stored unit.
 * Each function returns false, with the error reported, if a planned output is such a file. */
#ifndef GIMLET_PROJECT_READ_FILES_H
#define GIMLET_PROJECT_READ_FILES_H

#include "graph/unit.h"
#include "project/commands/inputs.h"

/* What is known before any compiler runs. */
bool read_files_protect_commands(const struct inputs *inputs);
bool read_files_protect_units(const struct unit_set *set);

#endif
