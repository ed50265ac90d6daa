/* What the export needs to know about compiler flags. */
#ifndef GIMLET_PROJECT_COMMANDS_FLAGS_H
#define GIMLET_PROJECT_COMMANDS_FLAGS_H

#include "base/vec.h"

/* Whether the next word is this flag's value. */
bool flag_takes_value(const char *flag);
/* Appends the words from `first` on, with each long option in its short spelling. */
void flags_shorten(string_vec *shortened, const string_vec *words, uint32_t first);
/* Whether the flag, in its short spelling, writes a file, changes the kind of output, adds code that the user
 * did not write, or only concerns warnings or later tools. */
bool flag_is_dropped(const char *flag);

/* Whether it is dropped as Clang's own, with a value that GCC would take for a file. */
bool flag_is_clangs(const char *flag);

/* Moves the flags that a compiler's messages refuse to `refused`, and returns whether there were any.
 * That spares us a list of what each compiler knows. */
bool flags_drop_refused(string_vec *flags, string_vec *refused, const char *messages);

#endif
