/* What the file system holds, asked once a run however many units want to know. */
#ifndef GIMLET_PROJECT_CACHE_SURVEY_H
#define GIMLET_PROJECT_CACHE_SURVEY_H

#include "base/vec.h"

#include <sys/types.h>
#include <time.h>
#include <xxhash.h>

struct surveyed_file {
    char *path;
    mode_t type;        /* as in S_IFMT; 0 if the path leads nowhere */
    bool predates_run;  /* if not, a compiler of this run may have seen another content */
    bool is_settled;    /* if not, it is so new that an edit might leave its signature the same */
    uint64_t signature; /* see trace_signature; 0 if the path leads nowhere */
    uint64_t place;     /* a hash of the type and the path with links followed; or why it leads nowhere */
    uint64_t stamp;     /* a hash of its inode and the second of its last edit */
    bool is_read, is_readable;
    XXH128_hash_t digest;
};

struct survey {
    struct timespec started;
    GHashTable *files; /* by path */
};

void survey_open(struct survey *survey);
struct surveyed_file *survey_file(struct survey *survey, const char *path);
/* Of a file's bytes or a folder's names. NULL if it cannot be read, or has changed since the run first saw
 * it. */
const XXH128_hash_t *survey_digest(struct surveyed_file *file);
/* Asks the file system again. */
uint64_t survey_signature_now(const char *path);
void survey_close(struct survey *survey);

#endif
