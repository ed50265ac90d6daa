/* GCC's long options are other spellings of its short ones, so the rest of gimlet need know only those. */
#ifndef GIMLET_PROJECT_COMMANDS_LONG_FLAGS_H
#define GIMLET_PROJECT_COMMANDS_LONG_FLAGS_H

#include "base/vec.h"

/* Whether this is a long option, or an abbreviation of one, whose value is the next word. */
bool long_flag_takes_value(const char *flag);
/* Appends the flag's short spelling. `value` is the next word if the flag takes it, else NULL. */
void long_flag_shorten(string_vec *words, const char *flag, const char *value);

#endif
