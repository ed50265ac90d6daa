/* The C and C++ files that findings point into, each read once. */
#ifndef GIMLET_REPORT_SOURCE_H
#define GIMLET_REPORT_SOURCE_H

#include "base/checkout.h"

struct comment {
    char *text;
    uint32_t line, column, last_line;
};

struct source {
    char *relative; /* to the root; NULL if it lies outside */
    char *absolute;
    const struct stored_file *stored; /* NULL unless a binary or a .gim file names it */
    bool is_read;
    uint32_t line_count;
    char **lines;
    char **code; /* the same lines without comments and white space */
    VEC(struct comment) comments;
};

struct sources {
    char *root;
    GHashTable *by_path;
    GHashTable *stored_files; /* borrowed, or NULL; see checkout.h */
};

/* Without a `root`, it is the Git checkout around the working directory, or else that directory. */
bool sources_open(struct sources *sources, const char *root);
/* A new string with the path from the root; NULL if it lies outside. */
char *sources_relative(const struct sources *sources, const char *path);
/* Never NULL: a file that cannot be read has no lines. */
const struct source *sources_get(struct sources *sources, const char *path);
/* The file whose lines the locations in `path` count: as a rule `path` itself, but NULL if that has changed
 * since the export and the old text is gone. */
const char *sources_text_path(const struct sources *sources, const char *path);
/* That file, as source_read gives it. */
char *sources_text(const struct sources *sources, const char *path);
void sources_close(struct sources *sources);

/* The file as the compiler sees it: no byte order mark, no NUL, and lines that end in \n. NULL if unreadable.
 */
char *source_read(const char *path);

#endif
