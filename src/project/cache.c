/* An entry is a head, a state for each file of the footprint, the footprint's three lists as strings that end
 * in NUL, padding to a multiple of 8, and the .gim bytes. It is only ever replaced whole, by a rename, so it
 * is safe to map. */
#include "project/cache.h"

#include "base/diag.h"
#include "project/cache_trim.h"
#include "project/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define ENTRY_LAYOUT "2"
#define DEFAULT_LIMIT ((uint64_t)2 << 30)

struct entry_head {
    uint64_t checksum; /* of all that follows */
    uint64_t found;    /* see sum_of_paths */
    uint64_t files, folders, names;
    uint64_t unit_offset;
};

struct file_state {
    XXH128_hash_t digest;
    uint64_t signature; /* 0 if only the digest can tell */
};

void cache_open(struct cache *cache, const char *folder, uint64_t limit)
{
    *cache = (struct cache){.folder = folder, .limit = limit};
    survey_open(&cache->survey);
}

static char *digest_text(XXH128_hash_t hash)
{
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

char *cache_entry_path(struct cache *cache, const struct export_tool *tool,
                       const struct unit_command *command)
{
    static const char *const variables[] = {"CPATH",         "C_INCLUDE_PATH",  "CPLUS_INCLUDE_PATH",
                                            "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"};
    string_vec parts = {0};
    words_add(&parts, GIMLET_VERSION "/" ENTRY_LAYOUT);
    words_add(&parts, tool->version);
    const XXH128_hash_t *library = survey_digest(survey_file(&cache->survey, tool->library));
    vec_push(&parts, digest_text(library ? *library : (XXH128_hash_t){0}));
    vec_push(&parts, command_key(command));
    words_add(&parts, command->after ? command->after : "");
    words_add(&parts, command->source); /* its spelling is in the unit */
    g_autofree char *driver = g_find_program_in_path(tool->program.items[0]);
    words_add(&parts, driver ? driver : "");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        words_add(&parts, g_getenv(variables[i]) ? g_getenv(variables[i]) : "");
    g_autoptr(GString) key = g_string_new(NULL);
    words_append_key(key, &parts);
    strings_free(&parts);
    g_autofree char *digest = digest_text(XXH3_128bits(key->str, key->len));
    return g_strconcat(cache->folder, "/", digest, CACHE_ENTRY_SUFFIX, NULL);
}

static uint64_t checksum_of(const char *bytes, size_t size)
{
    return XXH3_64bits(bytes + sizeof(uint64_t), size - sizeof(uint64_t));
}

/* Of the files that the footprint's names lead to from its folders: a header that appears or vanishes there
 * changes it. A sum, since they come in any order. */
static uint64_t sum_of_paths(const surveyed_files *found)
{
    uint64_t sum = 0;
    VEC_EACH (file, found)
        sum += XXH3_64bits((*file)->path, strlen((*file)->path));
    return sum;
}

static bool is_unchanged(struct surveyed_file *file, const struct file_state *state)
{
    if (file->exists && file->signature == state->signature)
        return true;
    const XXH128_hash_t *digest = survey_digest(file);
    return digest && XXH128_isEqual(*digest, state->digest);
}

/* Past the end of the strings, each is empty. */
static const char *take_string(const char **at, const char *end)
{
    const char *text = *at;
    const char *last = memchr(text, '\0', (size_t)(end - text));
    *at = last ? last + 1 : end;
    return last ? text : "";
}

static bool is_current(struct survey *survey, const struct entry_head *head)
{
    const struct file_state *states = (const void *)(head + 1);
    const char *at = (const char *)(states + head->files);
    const char *end = (const char *)head + head->unit_offset;
    for (uint64_t i = 0; i < head->files; i++)
        if (!is_unchanged(survey_file(survey, take_string(&at, end)), &states[i]))
            return false;
    survey_start_search(survey);
    for (uint64_t i = 0; i < head->folders && at < end; i++)
        survey_add_folder(survey, take_string(&at, end));
    surveyed_files found = {0};
    for (uint64_t i = 0; i < head->names && at < end; i++)
        survey_find(survey, take_string(&at, end), &found);
    bool is_same = sum_of_paths(&found) == head->found;
    vec_free(&found);
    return is_same;
}

static bool is_whole(const char *bytes, size_t size)
{
    const struct entry_head *head = (const void *)bytes;
    return size > sizeof *head && head->checksum == checksum_of(bytes, size) && head->unit_offset < size &&
           head->unit_offset >= sizeof *head && head->unit_offset % 8 == 0 &&
           head->files <= (head->unit_offset - sizeof *head) / sizeof(struct file_state);
}

GBytes *cache_fetch(struct cache *cache, const char *entry)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(entry, FALSE, NULL);
    if (!file)
        return NULL;
    char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    const struct entry_head *head = (const void *)bytes;
    if (!is_whole(bytes, size) || !is_current(&cache->survey, head))
        return NULL;
    utimensat(AT_FDCWD, entry, NULL, 0); /* for cache_trim */
    g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
    GBytes *unit = g_bytes_new_from_bytes(whole, head->unit_offset, size - head->unit_offset);
    madvise(bytes, size, MADV_DONTNEED); /* all hits are found before any is loaded */
    return unit;
}

static void append_strings(GString *bytes, const string_vec *texts)
{
    VEC_EACH (text, texts)
        g_string_append_len(bytes, *text, (gssize)strlen(*text) + 1);
}

static bool append_file_states(GString *bytes, struct survey *survey, const string_vec *paths)
{
    VEC_EACH (path, paths) {
        struct surveyed_file *file = survey_file(survey, *path);
        const XXH128_hash_t *digest = survey_digest(file);
        if (!digest || !file->predates_run || !survey_is_as_first_seen(file))
            return false;
        struct file_state state = {*digest, file->is_settled ? file->signature : 0};
        g_string_append_len(bytes, (const char *)&state, sizeof state);
    }
    return true;
}

/* False if a file has appeared during the run, since the compiler may have looked before that. */
static bool search_footprint(struct survey *survey, const struct footprint *footprint, uint64_t *sum)
{
    survey_start_search(survey);
    VEC_EACH (folder, &footprint->folders)
        survey_add_folder(survey, *folder);
    surveyed_files found = {0};
    VEC_EACH (name, &footprint->names)
        survey_find(survey, *name, &found);
    bool is_steady = true;
    VEC_EACH (file, &found)
        is_steady &= (*file)->predates_run;
    *sum = sum_of_paths(&found);
    vec_free(&found);
    return is_steady;
}

void cache_store(struct cache *cache, const char *entry, const struct footprint *footprint,
                 const char *output)
{
    struct entry_head head = {.files = footprint->files.count,
                              .folders = footprint->folders.count,
                              .names = footprint->names.count};
    g_autoptr(GString) bytes = g_string_new_len((const char *)&head, sizeof head);
    g_autofree char *unit = NULL;
    gsize size;
    if (!append_file_states(bytes, &cache->survey, &footprint->files) ||
        !search_footprint(&cache->survey, footprint, &head.found) ||
        !g_file_get_contents(output, &unit, &size, NULL))
        return;
    append_strings(bytes, &footprint->files);
    append_strings(bytes, &footprint->folders);
    append_strings(bytes, &footprint->names);
    while (bytes->len % 8)
        g_string_append_c(bytes, '\0');
    head.unit_offset = bytes->len;
    g_string_append_len(bytes, unit, (gssize)size);
    memcpy(bytes->str, &head, sizeof head);
    head.checksum = checksum_of(bytes->str, bytes->len);
    memcpy(bytes->str, &head, sizeof head);

    /* CONSISTENT writes a temporary file and renames it, so a reader sees a whole entry or none. */
    GFileSetContentsFlags how = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    g_autoptr(GError) error = NULL;
    cache->has_stored = true;
    bool is_stored = g_mkdir_with_parents(cache->folder, 0777) == 0 &&
                     g_file_set_contents_full(entry, bytes->str, (gssize)bytes->len, how, 0666, &error);
    if (!is_stored && !cache->write_error)
        cache->write_error = g_strdup(error ? error->message : strerror(errno));
}

void cache_close(struct cache *cache)
{
    if (cache->has_stored || cache->limit)
        cache_trim(cache->folder, cache->limit ? cache->limit : DEFAULT_LIMIT);
    if (cache->write_error)
        diag_warning("%s: cannot write the cache: %s; give --cache a writable folder", cache->folder,
                     cache->write_error);
    g_free(cache->write_error);
    survey_close(&cache->survey);
}
