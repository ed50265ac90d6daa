/* An entry is the digest of the rest of the file, a line "DIGEST PATH" for each file read, an empty line, and
 * the .gim bytes. */
#include "project/cache.h"

#include "base/diag.h"
#include "project/depfile.h"
#include "project/words.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { DIGEST_LENGTH = 32, DIGEST_FIELD = DIGEST_LENGTH + 1 };

static char *digest_of(const char *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static const char *file_digest(struct cache *cache, const char *path)
{
    if (!g_hash_table_contains(cache->digests, path)) {
        g_autofree char *bytes = NULL;
        gsize size;
        bool is_read = g_file_get_contents(path, &bytes, &size, NULL);
        g_hash_table_insert(cache->digests, g_strdup(path), is_read ? digest_of(bytes, size) : NULL);
    }
    return g_hash_table_lookup(cache->digests, path);
}

void cache_open(struct cache *cache, const char *folder)
{
    *cache = (struct cache){.folder = folder,
                            .digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    clock_gettime(CLOCK_REALTIME, &cache->opened);
}

char *cache_entry_path(struct cache *cache, const struct export_tool *tool,
                       const struct unit_command *command)
{
    static const char *const variables[] = {"CPATH",         "C_INCLUDE_PATH",  "CPLUS_INCLUDE_PATH",
                                            "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"};
    string_vec parts = {0};
    words_add(&parts, GIMLET_VERSION);
    words_add(&parts, tool->version);
    const char *library = file_digest(cache, tool->library);
    words_add(&parts, library ? library : "");
    vec_push(&parts, command_key(command));
    words_add(&parts, command->after ? command->after : "");
    words_add(&parts, command->source); /* its spelling is in the unit */
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        words_add(&parts, g_getenv(variables[i]) ? g_getenv(variables[i]) : "");
    g_autoptr(GString) key = g_string_new(NULL);
    words_append_key(key, &parts);
    strings_free(&parts);
    g_autofree char *digest = digest_of(key->str, key->len);
    return g_strconcat(cache->folder, "/", digest, ".unit", NULL);
}

/* The start of the unit, if every file listed from `line` on is unchanged; else NULL. */
static const char *skip_unchanged_files(struct cache *cache, const char *line)
{
    while (*line != '\n') {
        const char *end = strchr(line, '\n');
        if (!end || end - line <= DIGEST_FIELD)
            return NULL;
        g_autofree char *path = g_strndup(line + DIGEST_FIELD, (size_t)(end - line) - DIGEST_FIELD);
        const char *digest = file_digest(cache, path);
        if (!digest || memcmp(digest, line, DIGEST_LENGTH) != 0)
            return NULL;
        line = end + 1;
    }
    return line + 1;
}

bool cache_fetch(struct cache *cache, const char *entry, const char *output)
{
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(entry, &bytes, &size, NULL) || size <= DIGEST_FIELD)
        return false;
    g_autofree char *digest = digest_of(bytes + DIGEST_FIELD, size - DIGEST_FIELD);
    if (memcmp(digest, bytes, DIGEST_LENGTH) != 0)
        return false;
    const char *unit = skip_unchanged_files(cache, bytes + DIGEST_FIELD);
    return unit &&
           g_file_set_contents_full(output, unit, bytes + size - unit, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* If not, its digest may not describe what the compiler saw. */
static bool predates_run(const struct cache *cache, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return status.st_ctim.tv_sec != cache->opened.tv_sec ? status.st_ctim.tv_sec < cache->opened.tv_sec
                                                         : status.st_ctim.tv_nsec < cache->opened.tv_nsec;
}

/* A hit would not write the unit's Fortran modules, and the modules that it reads may be gone with the run.
 */
static bool names_module(const string_vec *paths)
{
    for (uint32_t i = 0; i < paths->count; i++)
        if (g_str_has_suffix(paths->items[i], ".mod") || g_str_has_suffix(paths->items[i], ".smod"))
            return true;
    return false;
}

static bool append_files_read(struct cache *cache, GString *text, const char *directory, const char *depfile)
{
    string_vec written = {0}, read = {0};
    bool ok = depfile_read(depfile, &written, &read) && !names_module(&written) && !names_module(&read);
    for (uint32_t i = 0; ok && i < read.count; i++) {
        g_autofree char *path = path_from(directory, read.items[i]);
        const char *digest = file_digest(cache, path);
        ok = digest && predates_run(cache, path);
        if (ok)
            g_string_append_printf(text, "%s %s\n", digest, path);
    }
    strings_free(&written);
    strings_free(&read);
    return ok;
}

void cache_store(struct cache *cache, const char *entry, const char *directory,
                 const struct export_paths *paths)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%*s\n", DIGEST_LENGTH, "");
    g_autofree char *unit = NULL;
    gsize size;
    if (!append_files_read(cache, text, directory, paths->dependencies) ||
        !g_file_get_contents(paths->output, &unit, &size, NULL))
        return;
    g_string_append_c(text, '\n');
    g_string_append_len(text, unit, (gssize)size);
    g_autofree char *digest = digest_of(text->str + DIGEST_FIELD, text->len - DIGEST_FIELD);
    g_string_overwrite(text, 0, digest);

    /* CONSISTENT writes a temporary file and renames it, so a reader sees a whole entry or none. */
    GFileSetContentsFlags how = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    g_autoptr(GError) error = NULL;
    bool is_stored = g_mkdir_with_parents(cache->folder, 0777) == 0 &&
                     g_file_set_contents_full(entry, text->str, (gssize)text->len, how, 0666, &error);
    if (!is_stored && !cache->write_error)
        cache->write_error = g_strdup(error ? error->message : strerror(errno));
}

void cache_close(struct cache *cache)
{
    if (cache->write_error)
        diag_warning("%s: cannot write the cache: %s; give --cache a writable folder", cache->folder,
                     cache->write_error);
    g_free(cache->write_error);
    g_hash_table_unref(cache->digests);
}
