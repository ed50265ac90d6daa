/* The lines of a file that is plain, or compressed with gzip or Zstandard, a buffer at a time. */
#ifndef GIMLET_ALLOCS_PROFILE_LINES_H
#define GIMLET_ALLOCS_PROFILE_LINES_H

#include <stdbool.h>

/* Gets a line without its newline. Returns false after it has reported an error. */
typedef bool line_taker(void *context, const char *line);

/* False with the error reported. */
bool compressed_lines_read(const char *path, line_taker *take, void *context);

#endif
