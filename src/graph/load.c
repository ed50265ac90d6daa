/* Finds the units in a .gim file. */
#include "base/diag.h"
#include "graph/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const char MISFIT[] = "its tables do not fit its size";
static const char TOO_NEW[] = "a later gimlet wrote it";

/* The next `size` bytes of a unit, or NULL if it ends before them. */
static const void *take(const struct unit *unit, uint64_t *at, uint64_t size)
{
    uint64_t left = unit->header->size - *at;
    if (size > left || (-size % 8) > left - size)
        return NULL;
    const char *bytes = (const char *)unit->header + *at;
    *at += size + -size % 8;
    return bytes;
}

static bool adopt_optional_table(struct unit *unit, const struct gim_table_header *table, const void *records)
{
    switch (table->table) {
#define X(name, field, type)                                                                                 \
    case TABLE_##name:                                                                                       \
        unit->field = records;                                                                               \
        unit->optional_counts[TABLE_##name - GIM_CORE_TABLE_COUNT] = table->count;                           \
        return table->count && table->size == table->count * sizeof(type);
        GIM_OPTIONAL_TABLES(X)
#undef X
    default: return true;
    }
}

static const char *locate_optional_tables(struct unit *unit, uint64_t at)
{
    const struct gim_contents *contents = take(unit, &at, sizeof *contents);
    if (!contents)
        return MISFIT;
    if (contents->needs & ~(uint64_t)GIM_KNOWN_HOLDINGS)
        return TOO_NEW;
    unit->holds = contents->holds;
    for (uint32_t previous = GIM_CORE_TABLE_COUNT - 1; at < unit->header->size;) {
        const struct gim_table_header *table = take(unit, &at, sizeof *table);
        const void *records = table ? take(unit, &at, table->size) : NULL;
        if (!records || table->table <= previous || !adopt_optional_table(unit, table, records))
            return MISFIT;
        previous = table->table;
    }
    return NULL;
}

/* Version 1 has no flags, and tells libclang's units by their producer. */
static uint64_t first_version_holdings(const struct unit *unit)
{
    return g_str_has_prefix(unit_string(unit, unit->header->producer), "Clang") ? HOLDS_SIZEOF : 0;
}

static const char *locate_tables(struct unit *unit)
{
    const struct gim_header *header = unit->header;
    uint64_t at = sizeof *header;
#define X(name, field, type)                                                                                 \
    unit->field = take(unit, &at, header->counts[TABLE_##name] * sizeof(type));                              \
    if (!unit->field || header->counts[TABLE_##name] == 0)                                                   \
        return MISFIT;
    GIM_CORE_TABLES(X)
#undef X
    if (header->version > 1)
        return locate_optional_tables(unit, at);
    return at == header->size ? NULL : MISFIT;
}

static const char *find_damage(struct unit *unit, size_t available)
{
    const struct gim_header *header = unit->header;
    if (available < sizeof *header || header->size > available)
        return "it is cut short";
    if (header->version > GIM_VERSION)
        return TOO_NEW;
    if (header->size < sizeof *header || header->reserved || header->version < GIM_OLDEST_VERSION)
        return "its header is invalid";
    size_t summed = offsetof(struct gim_header, language);
    if (XXH3_64bits((const char *)header + summed, header->size - summed) != header->checksum)
        return "its checksum does not match";
    const char *damage = locate_tables(unit);
    damage = damage ? damage : unit_verify(unit);
    if (!damage && header->version == 1)
        unit->holds = first_version_holdings(unit);
    return damage;
}

static bool read_unit(struct unit *unit, size_t available, bool is_first, const char *name)
{
    const struct gim_header *header = unit->header;
    bool has_magic =
        available >= sizeof header->magic && memcmp(header, GIM_MAGIC, sizeof header->magic) == 0;
    if (!has_magic && is_first)
        return diag_error("%s: not a .gim file, or a damaged one; make it again with `gimlet extract`", name);
    const char *damage = has_magic ? find_damage(unit, available) : "stray bytes follow a unit";
    if (damage == TOO_NEW)
        return diag_error("%s: %s, in format version %u; upgrade gimlet, or make the file again with `gimlet "
                          "extract`",
                          name, damage, header->version);
    return !damage ||
           diag_error("%s: damaged .gim file: %s; make it again with `gimlet extract`", name, damage);
}

/* The id of an earlier unit with the same bytes, or NO_ID. */
static uint32_t find_equal(const struct unit_set *set, const struct gim_header *header)
{
    uint32_t id = map_get(&set->by_checksum, header->checksum);
    /* The id is stale if units were dropped since. */
    return id < set->units.count && memcmp(set->units.items[id].header, header, sizeof *header) == 0 ? id
                                                                                                     : NO_ID;
}

/* A unit of a binary counts once, whichever other input has it too. Returns its id. */
static uint32_t keep_unit(struct unit_set *set, struct unit unit)
{
    uint32_t id = find_equal(set, unit.header);
    if (id != NO_ID && (unit.is_embedded || set->units.items[id].is_embedded)) {
        set->units.items[id].is_sealed &= unit.is_sealed;
        return id;
    }
    map_set(&set->by_checksum, unit.header->checksum, set->units.count);
    unit_release_pages(&unit);
    vec_push(&set->units, unit);
    return set->units.count - 1;
}

static bool add_units(struct unit_set *set, GBytes *bytes, const char *name, bool is_mapped)
{
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size == 0)
        return diag_error("%s: the file is empty; make it again with `gimlet extract`", name);
    uint32_t known = set->units.count;
    for (size_t at = 0; at < size;) {
        struct unit unit = {.header = (const void *)(data + at), .is_mapped = is_mapped};
        if (!read_unit(&unit, size - at, at == 0, name)) {
            set->units.count = known;
            return false;
        }
        at += unit.header->size;
        keep_unit(set, unit);
    }
    vec_push(&set->files, g_bytes_ref(bytes));
    return true;
}

bool unit_set_add(struct unit_set *set, GBytes *bytes, const char *shown_as)
{
    return add_units(set, bytes, shown_as, false);
}

static const char *find_embedded_damage(struct unit *unit, size_t size)
{
    if (size < sizeof *unit->header || memcmp(unit->header, GIM_MAGIC, sizeof unit->header->magic) != 0)
        return "its header is invalid";
    return unit->header->size < size ? "stray bytes follow it" : find_damage(unit, size);
}

bool unit_set_add_embedded(struct unit_set *set, GPtrArray *units, const char *shown_as,
                           struct binary *linked)
{
    g_autofree struct unit *sound = g_new(struct unit, units->len);
    for (uint32_t i = 0; i < units->len; i++) {
        gsize size;
        sound[i] = (struct unit){.header = g_bytes_get_data(units->pdata[i], &size),
                                 .is_stored = true,
                                 .is_embedded = true,
                                 .is_sealed = linked && linked->is_executable};
        const char *damage = find_embedded_damage(&sound[i], size);
        if (damage == TOO_NEW)
            return diag_error("%s: %s; upgrade gimlet, or build it again with this `gimlet wrap`", shown_as,
                              damage);
        if (damage)
            return diag_error("%s: damaged unit in its section " GIM_SECTION
                              ": %s; build it again with `gimlet wrap`",
                              shown_as, damage);
    }
    for (uint32_t i = 0; i < units->len; i++) {
        uint32_t id = keep_unit(set, sound[i]);
        if (set->units.items[id].header == sound[i].header)
            vec_push(&set->files, g_bytes_ref(units->pdata[i]));
        if (linked)
            vec_push(&linked->units, id);
    }
    if (linked) {
        vec_push(&set->binaries, *linked);
        *linked = (struct binary){0};
    }
    return true;
}

void unit_set_select(struct unit_set *set, const bool *is_kept)
{
    g_autofree uint32_t *new_ids = ids_new_unset(set->units.count);
    uint32_t count = 0;
    for (uint32_t u = 0; u < set->units.count; u++)
        if (is_kept[u]) {
            new_ids[u] = count;
            set->units.items[count++] = set->units.items[u];
        }
    set->units.count = count;
    VEC_EACH (binary, &set->binaries) {
        count = 0;
        VEC_EACH (unit, &binary->units)
            if (is_kept[*unit])
                binary->units.items[count++] = new_ids[*unit];
        binary->units.count = count;
    }
}

void binary_free(struct binary *binary)
{
    g_free(binary->path);
    vec_free(&binary->loads);
    vec_free(&binary->units);
}

bool unit_set_add_mapped(struct unit_set *set, GBytes *bytes, const char *shown_as)
{
    return add_units(set, bytes, shown_as, true);
}

bool unit_set_load(struct unit_set *set, const char *path, const char *shown_as)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return diag_error("%s: cannot read: %s; check the path", shown_as, strerror(errno));
    struct stat status;
    bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = is_regular ? g_mapped_file_new_from_fd(descriptor, FALSE, &error) : NULL;
    close(descriptor);
    if (!file)
        return diag_error("%s: cannot read: %s", shown_as, error ? error->message : "not a regular file");
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return add_units(set, bytes, shown_as, true);
}

void unit_release_pages(const struct unit *unit)
{
    if (!unit->is_mapped)
        return;
    size_t slack = (uintptr_t)unit->header % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)unit->header - slack, unit->header->size + slack, MADV_DONTNEED);
}

void unit_set_free(struct unit_set *set)
{
    VEC_EACH (file, &set->files)
        g_bytes_unref(*file);
    VEC_EACH (binary, &set->binaries)
        binary_free(binary);
    vec_free(&set->binaries);
    map_free(&set->by_checksum);
    gaps_free(&set->gaps);
    g_clear_pointer(&set->root, g_free);
    moves_free(&set->moves);
    g_clear_pointer(&set->stored_files, g_hash_table_unref);
    vec_free(&set->files);
    vec_free(&set->units);
}
