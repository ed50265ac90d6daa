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

static const char *locate_tables(struct unit *unit)
{
    const struct gim_header *header = unit->header;
    uint64_t at = sizeof *header;
#define X(name, field, type)                                                                                 \
    if (at > header->size || header->counts[TABLE_##name] == 0)                                              \
        return "its tables do not fit its size";                                                             \
    unit->field = (const void *)((const char *)header + at);                                                 \
    at += (header->counts[TABLE_##name] * sizeof(type) + 7) & ~(uint64_t)7;
    GIM_TABLES(X)
#undef X
    return at == header->size ? NULL : "its tables do not fit its size";
}

static const char *find_damage(struct unit *unit, size_t available)
{
    const struct gim_header *header = unit->header;
    if (available < sizeof *header || header->size > available)
        return "it is cut short";
    if (header->size < sizeof *header || header->reserved)
        return "its header is invalid";
    size_t summed = offsetof(struct gim_header, language);
    if (XXH3_64bits((const char *)header + summed, header->size - summed) != header->checksum)
        return "its checksum does not match";
    const char *damage = locate_tables(unit);
    return damage ? damage : unit_verify(unit);
}

static bool read_unit(struct unit *unit, size_t available, bool is_first, const char *name)
{
    const struct gim_header *header = unit->header;
    bool has_magic =
        available >= sizeof header->magic && memcmp(header, GIM_MAGIC, sizeof header->magic) == 0;
    if (!has_magic && is_first)
        return diag_error("%s: not a .gim file, or a damaged one; make it again with `gimlet extract`", name);
    if (has_magic && available >= sizeof *header && header->version != GIM_VERSION)
        return diag_error(
            "%s: format version %u is not the version %d that this gimlet reads; upgrade gimlet, or "
            "make the file again with `gimlet extract`",
            name, header->version, GIM_VERSION);
    const char *damage = has_magic ? find_damage(unit, available) : "stray bytes follow a unit";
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
    if (unit->header->version != GIM_VERSION)
        return "another version of gimlet wrote it";
    return unit->header->size < size ? "stray bytes follow it" : find_damage(unit, size);
}

bool unit_set_add_embedded(struct unit_set *set, GPtrArray *units, const char *shown_as,
                           struct binary *linked)
{
    g_autofree struct unit *sound = g_new(struct unit, units->len);
    for (uint32_t i = 0; i < units->len; i++) {
        gsize size;
        sound[i] = (struct unit){.header = g_bytes_get_data(units->pdata[i], &size),
                                 .is_embedded = true,
                                 .is_sealed = linked && linked->is_executable};
        const char *damage = find_embedded_damage(&sound[i], size);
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
    strings_free(&binary->names);
    strings_free(&binary->needed);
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
    vec_free(&set->files);
    vec_free(&set->units);
}
