/* The headers of ISO C++, which the standard lets a unit include in any order ([using.headers]). */
#ifndef GIMLET_PROJECT_PRECOMPILED_STANDARD_HEADERS_H
#define GIMLET_PROJECT_PRECOMPILED_STANDARD_HEADERS_H

#include <stdbool.h>

bool header_is_standard(const char *name);
/* How long it takes to parse, on a rough scale; 0 if it is not worth precompiling for its own sake. */
unsigned header_weight(const char *name);

#endif
