/* Reads the Make rule that a compiler writes for -MD. */
#ifndef GIMLET_PROJECT_CACHE_DEPFILE_H
#define GIMLET_PROJECT_CACHE_DEPFILE_H

#include "base/vec.h"

/* Appends the rule's targets and prerequisites, unquoted. False if the file is absent or holds no rule. */
bool depfile_read(const char *path, string_vec *targets, string_vec *prerequisites);

#endif
