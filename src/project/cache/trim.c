#include "project/cache/trim.h"

#include "base/cache_names.h"
#include "base/vec.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A temporary file that is younger may belong to a run that is still writing it. */
enum { ABANDONED_SECONDS = 600 };

struct kept_entry {
    char *path;
    uint64_t size;
    int64_t used; /* in microseconds */
};

static int compare_newest_first(const void *left, const void *right)
{
    const struct kept_entry *a = left, *b = right;
    if (a->used != b->used)
        return a->used > b->used ? -1 : 1;
    return strcmp(a->path, b->path);
}

void cache_trim(const char *folder, uint64_t limit)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GRegex) ours =
        g_regex_new("^[0-9a-f]{32}(\\" CACHED_UNIT_SUFFIX "|\\" CACHED_CODE_SUFFIX ")(\\.[0-9A-Za-z]{6})?$",
                    G_REGEX_RAW, 0, NULL);
    VEC(struct kept_entry) entries = {0};
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (!g_regex_match(ours, name, 0, NULL) || lstat(path, &status) != 0)
            continue;
        int64_t used = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        if (g_str_has_suffix(name, CACHED_UNIT_SUFFIX) || g_str_has_suffix(name, CACHED_CODE_SUFFIX))
            vec_push(&entries, (struct kept_entry){g_steal_pointer(&path), (uint64_t)status.st_size, used});
        else if (status.st_mtim.tv_sec + ABANDONED_SECONDS < time(NULL))
            unlink(path);
    }
    vec_sort(&entries, compare_newest_first);
    uint64_t total = 0;
    VEC_EACH (entry, &entries) {
        total += entry->size;
        if (total > limit)
            unlink(entry->path);
        g_free(entry->path);
    }
    vec_free(&entries);
}

bool cache_parse_size(const char *text, uint64_t *size)
{
    static const char units[] = "KMG";
    size_t length = strlen(text);
    const char *unit = length ? strchr(units, g_ascii_toupper(text[length - 1])) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    g_autofree char *digits = g_strndup(text, length - (unit != NULL));
    guint64 count;
    if (!g_ascii_string_to_unsigned(digits, 10, 1, UINT64_MAX >> shift, &count, NULL))
        return false;
    *size = count << shift;
    return true;
}
