/* What the file system holds, asked once a run however many units want to know. */
#ifndef GIMLET_PROJECT_SURVEY_H
#define GIMLET_PROJECT_SURVEY_H

#include "base/vec.h"

#include <time.h>
#include <xxhash.h>

struct surveyed_file {
    char *path;
    bool exists;        /* and is a regular file */
    bool predates_run;  /* if not, a compiler of this run may have seen another content */
    bool is_settled;    /* if not, it is so new that an edit might leave its signature the same */
    uint64_t signature; /* of its stat data; never 0 */
    bool is_read, is_readable, is_scanned;
    XXH128_hash_t digest;
    string_vec mentions;
};

struct survey {
    struct timespec started;
    GHashTable *files;   /* by path */
    GHashTable *folders; /* by path */
    GHashTable *holders; /* from a name to the listed folders that hold it */
    uint32_t search;     /* marks the folders of the current search */
};

typedef VEC(struct surveyed_file *) surveyed_files;

void survey_open(struct survey *survey);
struct surveyed_file *survey_file(struct survey *survey, const char *path);
/* NULL if the file cannot be read, or has changed since the run first saw it. */
const XXH128_hash_t *survey_digest(struct surveyed_file *file);
/* Asks the file system again. */
bool survey_is_as_first_seen(const struct surveyed_file *file);
/* Every name that follows the word `include` in the text, as in #include, #include_next and __has_include. */
const string_vec *survey_mentions(struct surveyed_file *file);

/* A search starts with no folders. */
void survey_start_search(struct survey *survey);
void survey_add_folder(struct survey *survey, const char *path);
/* Appends each file that the name leads to from a folder of the search, in no particular order. */
void survey_find(struct survey *survey, const char *name, surveyed_files *found);
void survey_close(struct survey *survey);

#endif
