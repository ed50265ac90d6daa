/* The line-oriented files that users edit: templates, models. A line is words; `#` starts a comment. */
#ifndef GIMLET_BASE_DATAFILE_H
#define GIMLET_BASE_DATAFILE_H

#include "base/vec.h"

struct data_line {
    const char *path;
    uint32_t number;
    char **words; /* split as a shell would, so quotes keep spaces; NULL-terminated */
    uint32_t count;
};

/* Calls `read` for each line that has words, until it returns false. The line lasts for that call. */
bool datafile_read(const char *path, bool (*read)(void *context, const struct data_line *line),
                   void *context);
/* Reports "path:line: cause". Always false. */
bool datafile_error(const struct data_line *line, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends the paths of a folder's files that end in `suffix`, sorted. */
bool datafile_list(const char *folder, const char *suffix, string_vec *paths);

#endif
