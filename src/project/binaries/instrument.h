/* The flags that make a program fit for `gimlet throws --confirm`. */
#ifndef GIMLET_PROJECT_BINARIES_INSTRUMENT_H
#define GIMLET_PROJECT_BINARIES_INSTRUMENT_H

#include "base/vec.h"

/* Changes a GCC command that compiles a source. Its object links as it did before. */
void instrument_command(string_vec *words);

#endif
