/* An entry is a checksum, then for each function its address and its arrays, each after its count. */
#include "base/cache_names.h"
#include "library/library.h"
#include "library/machine/files.h"

#include <inttypes.h>
#include <string.h>

#include <utime.h>
#include <xxhash.h>

/* What is decoded depends on the decoder, and on which functions the models say never return. */
static uint64_t seed_of(const struct library *library)
{
    g_autoptr(GMappedFile) self = g_mapped_file_new("/proc/self/exe", FALSE, NULL);
    uint64_t seed = self ? XXH3_64bits(g_mapped_file_get_contents(self), g_mapped_file_get_length(self)) : 0;
    VEC_EACH (fact, &library->roles[SUBJECT_FUNCTION])
        if (fact->value == ROLE_NEVER_RETURNS)
            seed = XXH3_64bits_withSeed(fact->pattern.name, strlen(fact->pattern.name), seed);
    return seed;
}

struct stored_bytes {
    const char *at, *end;
};

static bool take(struct stored_bytes *bytes, void *into, size_t size)
{
    if (size > (size_t)(bytes->end - bytes->at))
        return false;
    if (size)
        memcpy(into, bytes->at, size);
    bytes->at += size;
    return true;
}

static bool take_code(struct stored_bytes *bytes, struct machine_code *code)
{
    uint32_t count;
#define X(array)                                                                                             \
    if (!take(bytes, &count, sizeof count) || count > (size_t)(bytes->end - bytes->at))                      \
        return false;                                                                                        \
    vec_reserve(&code->array, count);                                                                        \
    code->array.count = count;                                                                               \
    if (!take(bytes, code->array.items, count * sizeof *code->array.items))                                  \
        return false;
    MACHINE_CODE_ARRAYS(X)
#undef X
    return true;
}

void prebuilt_fetch(struct prebuilt_files *files, struct prebuilt_part *part)
{
    files->cache_seed = files->cache_seed ? files->cache_seed : seed_of(files->library);
    size_t size;
    const char *content = elf_rawfile(part->elf, &size);
    XXH128_hash_t digest = XXH3_128bits_withSeed(content, size, files->cache_seed);
    part->cache_entry = g_strdup_printf("%s/%016" PRIx64 "%016" PRIx64 CACHED_CODE_SUFFIX, files->cache,
                                        digest.high64, digest.low64);
    g_autofree char *entry = NULL;
    if (!g_file_get_contents(part->cache_entry, &entry, &size, NULL))
        return;
    struct stored_bytes bytes = {entry, entry + size};
    uint64_t checksum;
    if (!take(&bytes, &checksum, sizeof checksum) ||
        checksum != XXH3_64bits(bytes.at, size - sizeof checksum))
        return;
    /* The cache drops what was used longest ago. */
    utime(part->cache_entry, NULL);
    for (machine_address address; take(&bytes, &address, sizeof address);) {
        struct machine_code code = {0};
        if (!take_code(&bytes, &code) || map_intern(&part->code_ids, address) != part->codes.count) {
            machine_code_free(&code);
            break;
        }
        vec_push(&part->codes, g_memdup2(&code, sizeof code));
        vec_push(&part->addresses, address);
    }
    part->cached_count = part->codes.count;
}

static void put(GString *bytes, const void *from, size_t size)
{
    if (size)
        g_string_append_len(bytes, from, (gssize)size);
}

void prebuilt_store(const struct prebuilt_files *files, const struct prebuilt_part *part)
{
    uint64_t checksum = 0;
    g_autoptr(GString) bytes = g_string_new_len((const char *)&checksum, sizeof checksum);
    for (uint32_t i = 0; i < part->codes.count; i++) {
        const struct machine_code *code = part->codes.items[i];
        put(bytes, &part->addresses.items[i], sizeof(machine_address));
#define X(array)                                                                                             \
    put(bytes, &code->array.count, sizeof code->array.count);                                                \
    put(bytes, code->array.items, code->array.count * sizeof *code->array.items);
        MACHINE_CODE_ARRAYS(X)
#undef X
    }
    checksum = XXH3_64bits(bytes->str + sizeof checksum, bytes->len - sizeof checksum);
    memcpy(bytes->str, &checksum, sizeof checksum);
    if (g_mkdir_with_parents(files->cache, 0777) == 0)
        g_file_set_contents_full(part->cache_entry, bytes->str, (gssize)bytes->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
                                 NULL);
}
