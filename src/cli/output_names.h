/* What the name of an output says: its format, or that it is the user's source. */
#ifndef GIMLET_CLI_OUTPUT_NAMES_H
#define GIMLET_CLI_OUTPUT_NAMES_H

#include <stdbool.h>

/* The one of the NULL-terminated formats that the path's suffix names; else NULL. The path may be NULL. */
const char *format_by_suffix(const char *path, const char *const *formats);
/* Every option that names an output calls this before the work starts. The path may be NULL. */
bool plan_output(const char *path, bool is_source);

#endif
