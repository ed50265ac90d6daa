/* What the export needs to know about compiler flags. */
#ifndef GIMLET_PROJECT_FLAGS_H
#define GIMLET_PROJECT_FLAGS_H

#include <stdbool.h>

/* Whether the next word is this flag's value. */
bool flag_takes_value(const char *flag);
/* Whether the flag writes a file, changes the kind of output, adds code that the user did not write,
 * or only concerns warnings or later tools. */
bool flag_is_dropped(const char *flag);

/* Whether it is dropped as Clang's own, with a value that GCC would take for a file. */
bool flag_is_clangs(const char *flag);

#endif
