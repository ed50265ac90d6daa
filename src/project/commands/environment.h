/* What `env` and VAR=value before a compiler do. A list of changes has NAME=value to set and NAME to unset.
 */
#ifndef GIMLET_PROJECT_COMMANDS_ENVIRONMENT_H
#define GIMLET_PROJECT_COMMANDS_ENVIRONMENT_H

#include "base/vec.h"

/* Takes an assignment, or `env` with its options, at `at`. Returns the index after it: `at` if there is none.
 * `env -C` moves `directory`. An `env` with an option that is not understood is not taken. */
uint32_t environment_take(string_vec *changes, char **directory, const string_vec *words, uint32_t at);
/* Consumes `variables`, as g_environ_setenv does. `changes` may be NULL. */
char **environment_apply(char **variables, const string_vec *changes);
/* The path of the program if the changes give it a PATH of its own, else its name. The caller frees it. */
char *environment_find_program(const string_vec *changes, const char *directory, const char *name);

#endif
