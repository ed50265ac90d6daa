/* The `primaryLocationLineHash` by which GitHub follows an alert from one commit to the next. */
#ifndef GIMLET_REPORT_LINE_HASH_H
#define GIMLET_REPORT_LINE_HASH_H

#include <glib.h>

/* A string for each line of the file; none if it cannot be read. The caller unrefs the array. */
GPtrArray *line_hashes_of(const char *path);

#endif
