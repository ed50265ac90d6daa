#include "project/cache/survey.h"

#include "project/cache/trace_protocol.h"
#include "project/commands/words.h"

#include <errno.h>

/* The coarsest clock of a common file system, FAT's, ticks every two seconds. */
enum { SETTLED_SECONDS = 3 };

static void file_free(void *pointer)
{
    struct surveyed_file *file = pointer;
    g_free(file->path);
    g_free(file);
}

void survey_open(struct survey *survey)
{
    *survey = (struct survey){.files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free)};
    clock_gettime(CLOCK_REALTIME, &survey->started);
}

struct surveyed_file *survey_file(struct survey *survey, const char *path)
{
    struct surveyed_file *file = g_hash_table_lookup(survey->files, path);
    if (file)
        return file;
    file = g_new0(struct surveyed_file, 1);
    file->path = g_strdup(path);
    g_hash_table_insert(survey->files, file->path, file);
    struct stat status;
    if (stat(path, &status) != 0) {
        file->place = (uint64_t)errno;
        return file;
    }
    struct timespec changed = status.st_ctim, started = survey->started;
    file->type = status.st_mode & S_IFMT;
    file->predates_run = changed.tv_sec != started.tv_sec ? changed.tv_sec < started.tv_sec
                                                          : changed.tv_nsec < started.tv_nsec;
    file->is_settled = changed.tv_sec + SETTLED_SECONDS <= started.tv_sec;
    file->signature = trace_signature(&status);
    g_autofree char *resolved = path_resolved("/", path);
    file->place = XXH3_64bits_withSeed(resolved, strlen(resolved), file->type);
    file->stamp = XXH3_64bits_withSeed(&status.st_ino, sizeof status.st_ino, (uint64_t)status.st_mtim.tv_sec);
    return file;
}

uint64_t survey_signature_now(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? trace_signature(&status) : 0;
}

static bool digest_folder(struct surveyed_file *file)
{
    g_autoptr(GDir) listing = g_dir_open(file->path, 0, NULL);
    /* A sum, since names come in any order. */
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        file->digest.low64 += XXH3_64bits(name, strlen(name));
    return listing != NULL;
}

static bool digest_bytes(struct surveyed_file *file)
{
    g_autofree char *bytes = NULL;
    gsize size;
    if (file->type != S_IFREG || !g_file_get_contents(file->path, &bytes, &size, NULL))
        return false;
    file->digest = XXH3_128bits(bytes, size);
    return true;
}

const XXH128_hash_t *survey_digest(struct surveyed_file *file)
{
    if (!file->is_read) {
        file->is_read = true;
        file->is_readable = (file->type == S_IFDIR ? digest_folder(file) : digest_bytes(file)) &&
                            survey_signature_now(file->path) == file->signature;
    }
    return file->is_readable ? &file->digest : NULL;
}

void survey_close(struct survey *survey)
{
    g_hash_table_unref(survey->files);
}
