/* A build's compiler command, changed so that its objects carry their units. */
#ifndef GIMLET_PROJECT_BINARIES_WRAP_H
#define GIMLET_PROJECT_BINARIES_WRAP_H

#include "base/vec.h"

/* Appends the command to run in place of `words`; it is the same unless it compiles a source.
 * False, reported, if it does and the compiler cannot load the plugin. */
bool wrap_command(string_vec *wrapped, const string_vec *words, bool instruments);

#endif
