/* The C that a unit's own compiler reads: its target, predefined macros and system headers, as flags that
 * make libclang read the same. */
#ifndef GIMLET_PROJECT_EXPORTERS_DIALECT_H
#define GIMLET_PROJECT_EXPORTERS_DIALECT_H

#include "project/commands/command.h"

/* Appends what the dialect depends on besides the compiler and its environment. */
void dialect_append_key(GString *key, const struct unit_command *command);
/* The flags go before the unit's own, and end with its sanitizers if its compiler is Clang. Reports why, if
 * the dialect cannot be known. */
bool dialect_find(string_vec *flags, const struct unit_command *command, const char *name,
                  GHashTable *probes);

#endif
