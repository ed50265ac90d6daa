/* Where the name of an output leads. */
#ifndef GIMLET_BASE_OUTPUT_DESTINATION_H
#define GIMLET_BASE_OUTPUT_DESTINATION_H

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

enum destination_kind {
    DESTINATION_NEW,
    DESTINATION_FILE,       /* a regular file, which the output replaces */
    DESTINATION_DESCRIPTOR, /* one of ours, as /dev/stdout is */
    DESTINATION_OTHER,      /* a device, a pipe, a folder, or another process's descriptor */
};

struct destination {
    enum destination_kind kind;
    char *path, *folder; /* past all symbolic links; NULL for "-" */
    int descriptor;
    struct stat status; /* of the folder, if the file is new */
};

/* A path of NULL or "-" means standard output. False, with errno set, if the path leads nowhere. */
bool destination_find(struct destination *destination, const char *path);
void destination_clear(struct destination *destination);
/* Declares a destination that is cleared at the end of its scope. */
#define AUTO_DESTINATION __attribute__((cleanup(destination_clear))) struct destination

#endif
