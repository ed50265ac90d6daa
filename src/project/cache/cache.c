/* An entry is a head, the four lists that it counts, padding to a multiple of 8, and the .gim bytes. Each
 * item of a list starts with a string that ends in NUL. An entry is only ever replaced whole, by a rename, so
 * it is safe to map. */
#include "project/cache/cache.h"

#include "base/cache_names.h"
#include "base/diag.h"
#include "project/cache/trim.h"
#include "project/commands/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define ENTRY_LAYOUT "3"
#define DEFAULT_LIMIT ((uint64_t)2 << 30)

struct entry_head {
    uint64_t checksum; /* of all that follows */
    uint64_t steps, used_modules, made_modules, foreign_flags;
    uint64_t unit_offset;
};

/* Follows a step's path. Most paths lead nowhere, and have no more than this. */
struct place_state {
    uint64_t place;
    uint64_t dependence;
};

struct content_state {
    XXH128_hash_t digest;
    uint64_t signature; /* 0 if only the digest can tell */
    uint64_t stamp;
};

/* Past the end, it gives empty strings and zeros. */
struct entry_cursor {
    const char *at, *end;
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

static void add_file_digest(string_vec *parts, struct cache *cache, const char *path)
{
    const XXH128_hash_t *digest = path ? survey_digest(survey_file(&cache->survey, path)) : NULL;
    vec_push(parts, digest_text(digest ? *digest : (XXH128_hash_t){0}));
}

char *cache_entry_path(struct cache *cache, const struct rehearsal *unit)
{
    if (!unit->plan)
        return NULL;
    const struct unit_command *command = unit->command;
    g_autofree char *program = g_find_program_in_path(unit->tool->program.items[0]);
    string_vec parts = {0};
    words_add(&parts, GIMLET_VERSION "/" ENTRY_LAYOUT);
    words_add(&parts, unit->plan);
    words_add(&parts, unit->tool->version);
    add_file_digest(&parts, cache, program);
    vec_push(&parts, command_key(command));
    words_add(&parts, command->source); /* its spelling is in the unit */
    g_autoptr(GString) key = g_string_new(NULL);
    words_append_key(key, &parts);
    strings_free(&parts);
    g_autofree char *digest = digest_text(XXH3_128bits(key->str, key->len));
    return g_strconcat(cache->folder, "/", digest, CACHED_UNIT_SUFFIX, NULL);
}

static uint64_t checksum_of(const char *bytes, size_t size)
{
    return XXH3_64bits(bytes + sizeof(uint64_t), size - sizeof(uint64_t));
}

static const char *take_string(struct entry_cursor *cursor)
{
    const char *text = cursor->at;
    const char *last = memchr(text, '\0', (size_t)(cursor->end - text));
    cursor->at = last ? last + 1 : cursor->end;
    return last ? text : "";
}

static void take(struct entry_cursor *cursor, void *value, size_t size)
{
    size_t taken = MIN(size, (size_t)(cursor->end - cursor->at));
    memset(value, 0, size);
    memcpy(value, cursor->at, taken);
    cursor->at += taken;
}

static bool is_step_current(struct survey *survey, struct entry_cursor *cursor)
{
    struct surveyed_file *file = survey_file(survey, take_string(cursor));
    struct place_state state;
    take(cursor, &state, sizeof state);
    if (file->place != state.place || state.dependence == DEPENDS_ON_PLACE)
        return file->place == state.place;
    struct content_state content;
    take(cursor, &content, sizeof content);
    if (file->signature == content.signature)
        return true;
    const XXH128_hash_t *digest = survey_digest(file);
    return digest && XXH128_isEqual(*digest, content.digest) &&
           (state.dependence != DEPENDS_ON_STAMP || file->stamp == content.stamp);
}

static void take_extras(struct entry_cursor *cursor, const struct entry_head *head,
                        struct cache_extras *extras)
{
    for (uint64_t i = 0; i < head->used_modules && cursor->at < cursor->end; i++) {
        struct used_module used = {.name = g_strdup(take_string(cursor))};
        take(cursor, &used.digest, sizeof used.digest);
        vec_push(&extras->modules.used, used);
    }
    for (uint64_t i = 0; i < head->made_modules && cursor->at < cursor->end; i++) {
        char *name = g_strdup(take_string(cursor));
        size_t size;
        take(cursor, &size, sizeof size);
        size = MIN(size, (size_t)(cursor->end - cursor->at));
        vec_push(&extras->modules.made, (struct made_module){name, g_bytes_new(cursor->at, size)});
        cursor->at += size;
    }
    for (uint64_t i = 0; i < head->foreign_flags && cursor->at < cursor->end; i++)
        words_add(&extras->foreign_flags, take_string(cursor));
}

static bool is_whole(const char *bytes, size_t size)
{
    const struct entry_head *head = (const void *)bytes;
    return size > sizeof *head && head->checksum == checksum_of(bytes, size) && head->unit_offset < size &&
           head->unit_offset >= sizeof *head && head->unit_offset % 8 == 0;
}

GBytes *cache_fetch(struct cache *cache, const char *entry, struct cache_extras *extras)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(entry, FALSE, NULL);
    if (!file)
        return NULL;
    char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    const struct entry_head *head = (const void *)bytes;
    if (!is_whole(bytes, size))
        return NULL;
    struct entry_cursor cursor = {bytes + sizeof *head, bytes + head->unit_offset};
    for (uint64_t i = 0; i < head->steps; i++)
        if (!is_step_current(&cache->survey, &cursor))
            return NULL;
    take_extras(&cursor, head, extras);
    utimensat(AT_FDCWD, entry, NULL, 0); /* for cache_trim */
    g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
    GBytes *unit = g_bytes_new_from_bytes(whole, head->unit_offset, size - head->unit_offset);
    madvise(bytes, size, MADV_DONTNEED); /* all hits are found before any is loaded */
    return unit;
}

static void append_item(GString *bytes, const char *text, const void *value, size_t size)
{
    g_string_append_len(bytes, text, (gssize)strlen(text) + 1);
    g_string_append_len(bytes, value, (gssize)size);
}

static void append_step(GString *bytes, const struct footstep *step)
{
    const struct surveyed_file *file = step->file;
    struct place_state state = {file->place, step->dependence};
    append_item(bytes, file->path, &state, sizeof state);
    struct content_state content = {
        file->digest, file->is_settled && file->type == S_IFREG ? file->signature : 0, file->stamp};
    if (step->dependence != DEPENDS_ON_PLACE)
        g_string_append_len(bytes, (const char *)&content, sizeof content);
}

static void append_extras(GString *bytes, const struct cache_extras *extras)
{
    VEC_EACH (used, &extras->modules.used)
        append_item(bytes, used->name, &used->digest, sizeof used->digest);
    VEC_EACH (made, &extras->modules.made) {
        size_t size = g_bytes_get_size(made->bytes);
        append_item(bytes, made->name, &size, sizeof size);
        g_string_append_len(bytes, g_bytes_get_data(made->bytes, NULL), (gssize)size);
    }
    VEC_EACH (flag, &extras->foreign_flags)
        append_item(bytes, *flag, "", 0);
}

void cache_store(struct cache *cache, const char *entry, const footprint *steps,
                 const struct cache_extras *extras, const char *output)
{
    g_autofree char *unit = NULL;
    gsize size;
    if (!g_file_get_contents(output, &unit, &size, NULL))
        return;
    struct entry_head head = {.steps = steps->count,
                              .used_modules = extras->modules.used.count,
                              .made_modules = extras->modules.made.count,
                              .foreign_flags = extras->foreign_flags.count};
    g_autoptr(GString) bytes = g_string_new_len((const char *)&head, sizeof head);
    VEC_EACH (step, steps)
        append_step(bytes, step);
    append_extras(bytes, extras);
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

void cache_extras_free(struct cache_extras *extras)
{
    module_traffic_free(&extras->modules);
    strings_free(&extras->foreign_flags);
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
