#include "project/survey.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* The coarsest clock of a common file system, FAT's, ticks every two seconds. */
enum { SETTLED_SECONDS = 3 };

struct folder {
    uint32_t search;
    char path[];
};

static void file_free(void *pointer)
{
    struct surveyed_file *file = pointer;
    strings_free(&file->mentions);
    g_free(file->path);
    g_free(file);
}

void survey_open(struct survey *survey)
{
    *survey = (struct survey){
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free),
        .folders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .holders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
    };
    clock_gettime(CLOCK_REALTIME, &survey->started);
}

static uint64_t signature_of(const struct stat *status)
{
    const int64_t fields[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
                              status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
                              status->st_ctim.tv_nsec};
    return XXH3_64bits(fields, sizeof fields) | 1;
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
    file->exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (!file->exists)
        return file;
    struct timespec changed = status.st_ctim, started = survey->started;
    file->predates_run = changed.tv_sec != started.tv_sec ? changed.tv_sec < started.tv_sec
                                                          : changed.tv_nsec < started.tv_nsec;
    file->is_settled = changed.tv_sec + SETTLED_SECONDS <= started.tv_sec;
    file->signature = signature_of(&status);
    return file;
}

bool survey_is_as_first_seen(const struct surveyed_file *file)
{
    struct stat status;
    return stat(file->path, &status) == 0 && signature_of(&status) == file->signature;
}

const XXH128_hash_t *survey_digest(struct surveyed_file *file)
{
    if (!file->is_read && file->exists) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        file->is_read = true;
        file->is_readable =
            g_file_get_contents(file->path, &bytes, &size, NULL) && survey_is_as_first_seen(file);
        file->digest = XXH3_128bits(bytes, size);
    }
    return file->is_readable ? &file->digest : NULL;
}

const string_vec *survey_mentions(struct surveyed_file *file)
{
    g_autofree char *text = NULL;
    gsize size;
    if (file->is_scanned || !g_file_get_contents(file->path, &text, &size, NULL))
        return &file->mentions;
    file->is_scanned = true;
    static const char word[] = "include";
    for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), word, strlen(word)));) {
        at += strlen(word);
        at += strspn(at, "_next");
        at += strspn(at, " \t(\\\r\n");
        if (*at != '<' && *at != '"')
            continue;
        size_t length = strcspn(at + 1, *at == '<' ? ">\n" : "\"\n");
        if (length)
            vec_push(&file->mentions, g_strndup(at + 1, length));
    }
    return &file->mentions;
}

void survey_start_search(struct survey *survey)
{
    survey->search++;
}

static void list_folder(struct survey *survey, struct folder *folder)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        GPtrArray *holders = g_hash_table_lookup(survey->holders, item->d_name);
        if (!holders) {
            holders = g_ptr_array_new();
            g_hash_table_insert(survey->holders, g_strdup(item->d_name), holders);
        }
        g_ptr_array_add(holders, folder);
    }
    closedir(listing);
}

void survey_add_folder(struct survey *survey, const char *path)
{
    struct folder *folder = g_hash_table_lookup(survey->folders, path);
    if (!folder) {
        size_t size = strlen(path) + 1;
        folder = g_malloc(sizeof *folder + size);
        memcpy(folder->path, path, size);
        g_hash_table_insert(survey->folders, folder->path, folder);
        list_folder(survey, folder);
    }
    folder->search = survey->search;
}

static void add_if_exists(struct survey *survey, const char *path, surveyed_files *found)
{
    struct surveyed_file *file = survey_file(survey, path);
    if (file->exists)
        vec_push(found, file);
}

void survey_find(struct survey *survey, const char *name, surveyed_files *found)
{
    char first[NAME_MAX + 1];
    size_t length = strcspn(name, "/");
    if (length == 0)
        add_if_exists(survey, name, found);
    if (length == 0 || length >= sizeof first)
        return;
    memcpy(first, name, length);
    first[length] = '\0';
    const GPtrArray *holders = g_hash_table_lookup(survey->holders, first);
    for (unsigned i = 0; holders && i < holders->len; i++) {
        const struct folder *folder = holders->pdata[i];
        if (folder->search != survey->search)
            continue;
        g_autofree char *path = g_strconcat(folder->path, "/", name, NULL);
        add_if_exists(survey, path, found);
    }
}

void survey_close(struct survey *survey)
{
    g_hash_table_unref(survey->files);
    g_hash_table_unref(survey->holders);
    g_hash_table_unref(survey->folders);
}
