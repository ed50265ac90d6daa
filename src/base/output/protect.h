/* The files that this run reads, which no output may replace. They are compared by device and inode, so it
 * does not matter how either side is named. */
#ifndef GIMLET_BASE_OUTPUT_PROTECT_H
#define GIMLET_BASE_OUTPUT_PROTECT_H

#include <stdbool.h>
#include <sys/stat.h>

/* Whatever reads a user's file calls this. It costs no system call until an output is compared. */
void protect_file(const char *path);
/* The name under which the file was protected; else NULL. */
const char *protected_name(const struct stat *file);
/* Whether a protected file, or a link by which it was named, is in this folder. */
bool protected_file_is_in(const char *folder);

#endif
