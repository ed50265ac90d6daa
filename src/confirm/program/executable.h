/* Whether an executable can be searched. */
#ifndef GIMLET_CONFIRM_PROGRAM_EXECUTABLE_H
#define GIMLET_CONFIRM_PROGRAM_EXECUTABLE_H

#include <stdbool.h>

#define INSTRUMENT_REMEDY                                                                                    \
    "build the program with `gimlet wrap --instrument COMPILER`, and name its executable"

/* False, reported, unless it is instrumented, has line tables, and lets the runtime see its throws. */
bool executable_check(const char *path, const char *shown_as);

#endif
