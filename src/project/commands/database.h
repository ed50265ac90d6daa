/* Reads a compile_commands.json. */
#ifndef GIMLET_PROJECT_COMMANDS_DATABASE_H
#define GIMLET_PROJECT_COMMANDS_DATABASE_H

#include "project/commands/inputs.h"

/* Adds the units whose language has its bit set in `languages`, with `flags` after their own.
 * `location` is the file or its folder. */
void database_add(struct inputs *inputs, const char *location, const string_vec *flags, unsigned languages);

#endif
