/* All in the file system that one export depends on. */
#ifndef GIMLET_PROJECT_FOOTPRINT_H
#define GIMLET_PROJECT_FOOTPRINT_H

#include "project/exporter.h"
#include "project/survey.h"

/* Paths are absolute. Each list is sorted and has no repeats. */
struct footprint {
    string_vec files;   /* read by the compiler, or part of it */
    string_vec folders; /* where it may have looked for a file, whether they exist or not */
    string_vec names;   /* what it may have looked for there */
};

/* For an export that has just ended and printed `messages`. `more_read` holds files that the compiler read
 * and does not list. False if the footprint cannot be known. It must be freed either way. */
bool footprint_take(struct footprint *footprint, struct survey *survey, const struct export_tool *tool,
                    const struct unit_command *command, const struct export_paths *paths,
                    const char *messages, const string_vec *more_read);
void footprint_free(struct footprint *footprint);

/* Removes the list of include folders that GCC prints for -v from its messages. */
void messages_drop_search_list(char *messages);

#endif
