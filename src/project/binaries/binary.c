#include "project/binaries/binary.h"

#include "base/diag.h"
#include "base/magic.h"
#include "base/output/protect.h"
#include "project/binaries/library_search.h"
#include "project/binaries/unwrapped.h"
#include "project/commands/words.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#define HOW_TO_BUILD "with `gimlet wrap`, as in `make CXX='gimlet wrap g++'`"

enum { MOST_UNIT_BYTES = 1 << 30 };

/* An ELF file that has units, or such a member of an archive. */
struct binary_part {
    char *name;
    uint32_t first_unit, end_unit;
    struct elf_symbols symbols;
};

struct binary_reading {
    GPtrArray *units;        /* GBytes, one for each unit */
    string_vec bare_members; /* of an archive: those that hold no unit */
    VEC(struct binary_part) parts;
};

static bool elf_has_units(Elf *elf)
{
    size_t names;
    bool is_found = false, has_names = elf_getshdrstrndx(elf, &names) == 0;
    for (Elf_Scn *section = NULL; has_names && !is_found && (section = elf_nextscn(elf, section));) {
        GElf_Shdr entry;
        is_found = gelf_getshdr(section, &entry) &&
                   g_strcmp0(elf_strptr(elf, names, entry.sh_name), GIM_SECTION) == 0;
    }
    return is_found;
}

bool binary_has_units(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool is_found = elf_has_units(elf);
    Elf_Cmd command = elf_kind(elf) == ELF_K_AR ? ELF_C_READ_MMAP : ELF_C_NULL;
    for (Elf *member; !is_found && (member = elf_begin(descriptor, command, elf));) {
        is_found = elf_has_units(member);
        command = elf_next(member);
        elf_end(member);
    }
    elf_end(elf);
    close(descriptor);
    return is_found;
}

bool binary_is_plain_library(const char *path)
{
    struct dynamic_info info;
    bool is_library =
        (dynamic_info_read(&info, path) && !info.is_executable) || file_starts_with(path, ARMAG);
    dynamic_info_free(&info);
    return is_library && !binary_has_units(path);
}

static bool report_damage(const char *name, const char *cause)
{
    return diag_error("%s: damaged: %s; build it again " HOW_TO_BUILD, name, cause);
}

/* The section is one Zstandard frame for each unit, and whatever zeros a linker put between them. */
static bool read_frames(struct binary_reading *reading, const Elf_Data *data, const char *name)
{
    const char *bytes = data->d_buf;
    for (size_t at = 0; bytes && at < data->d_size;) {
        if (!bytes[at]) {
            at++;
            continue;
        }
        size_t packed = ZSTD_findFrameCompressedSize(bytes + at, data->d_size - at);
        unsigned long long size = ZSTD_getFrameContentSize(bytes + at, data->d_size - at);
        if (ZSTD_isError(packed) || size > MOST_UNIT_BYTES)
            return report_damage(name, "its section " GIM_SECTION " has bytes that are no unit");
        void *unit = g_malloc(size);
        g_ptr_array_add(reading->units, g_bytes_new_take(unit, size));
        if (ZSTD_decompress(unit, size, bytes + at, packed) != size)
            return report_damage(name, "a unit in its section " GIM_SECTION " does not decompress");
        at += packed;
    }
    return true;
}

static void add_part(struct binary_reading *reading, Elf *elf, const char *name, uint32_t first_unit)
{
    struct binary_part part = {
        .name = g_strdup(name), .first_unit = first_unit, .end_unit = reading->units->len};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr entry;
        if (gelf_getshdr(section, &entry) && (entry.sh_type == SHT_SYMTAB || entry.sh_type == SHT_DYNSYM))
            elf_symbols_add(&part.symbols, elf, elf_getdata(section, NULL), entry.sh_link);
    }
    vec_push(&reading->parts, part);
}

static bool read_elf(struct binary_reading *reading, Elf *elf, const char *name, bool is_member)
{
    GElf_Ehdr header;
    size_t names, count;
    if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names) != 0 ||
        elf_getshdrnum(elf, &count) != 0)
        return report_damage(name, "its ELF header is invalid");
    if (header.e_shoff && count == 0)
        return report_damage(name, "it is cut short");
    uint32_t known = reading->units->len;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr entry;
        const char *title = gelf_getshdr(section, &entry) ? elf_strptr(elf, names, entry.sh_name) : NULL;
        if (!title)
            return report_damage(name, "its table of sections is invalid");
        if (!g_str_equal(title, GIM_SECTION))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data)
            return report_damage(name, "a section lies outside the file");
        if (!read_frames(reading, data, name))
            return false;
    }
    if (reading->units->len > known)
        add_part(reading, elf, name, known);
    else if (is_member)
        words_add(&reading->bare_members, name);
    return true;
}

static bool read_archive(struct binary_reading *reading, Elf *archive, int descriptor, const char *path)
{
    size_t size, end = SARMAG;
    elf_rawfile(archive, &size);
    bool ok = true;
    for (Elf *member; ok && end < size && (member = elf_begin(descriptor, ELF_C_READ_MMAP, archive));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        if (header && header->ar_name[0] != '/') {
            g_autofree char *name = g_strdup_printf("%s(%s)", path, header->ar_name);
            if (elf_kind(member) == ELF_K_ELF)
                ok = read_elf(reading, member, name, true);
            else
                words_add(&reading->bare_members, name);
        }
        if (header)
            end = (size_t)(elf_getbase(member) + header->ar_size + header->ar_size % 2);
        elf_next(member);
        elf_end(member);
    }
    return ok &&
           (end == size || report_damage(path, "the archive is cut short, or a member's header is invalid"));
}

static bool read_file(struct binary_reading *reading, const char *path, const char *name, bool is_member)
{
    protect_file(path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return diag_error("%s: cannot read: %s; check the path", name, strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool ok = elf_kind(elf) == ELF_K_AR ? read_archive(reading, elf, descriptor, name)
                                        : read_elf(reading, elf, name, is_member);
    elf_end(elf);
    close(descriptor);
    return ok;
}

/* libelf does not read thin archives. They hold headers, the index and a table of the members' paths. */
static bool list_thin_members(string_vec *members, const char *bytes, size_t size)
{
    const char *paths = NULL;
    size_t paths_size = 0, at = SARMAG;
    while (at + sizeof(struct ar_hdr) <= size) {
        const struct ar_hdr *header = (const void *)(bytes + at);
        at += sizeof *header;
        if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 || header->ar_name[0] != '/')
            return false;
        /* ARFMAG ends both numbers at the latest. */
        if (g_ascii_isdigit(header->ar_name[1])) {
            size_t start = g_ascii_strtoull(header->ar_name + 1, NULL, 10);
            const char *end = start < paths_size ? memmem(paths + start, paths_size - start, "/\n", 2) : NULL;
            if (!end)
                return false;
            vec_push(members, g_strndup(paths + start, (size_t)(end - paths) - start));
            continue;
        }
        size_t length = g_ascii_strtoull(header->ar_size, NULL, 10);
        if (length > size - at)
            return false;
        if (header->ar_name[1] == '/') {
            paths = bytes + at;
            paths_size = length;
        }
        at += length + length % 2;
    }
    return at == size;
}

static bool read_thin_archive(struct binary_reading *reading, const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &bytes, &size, &error))
        return diag_error("%s: cannot read: %s", path, error->message);
    string_vec members = {0};
    bool ok = list_thin_members(&members, bytes, size) ||
              report_damage(path, "the archive is cut short, or a member's header is invalid");
    g_autofree char *folder = g_path_get_dirname(path);
    for (uint32_t i = 0; ok && i < members.count; i++) {
        /* A nested archive is listed once for each of its members. */
        if (i && g_str_equal(members.items[i], members.items[i - 1]))
            continue;
        g_autofree char *member = path_from(folder, members.items[i]);
        g_autofree char *name = g_strdup_printf("%s(%s)", path, members.items[i]);
        ok = read_file(reading, member, name, true);
    }
    strings_free(&members);
    return ok;
}

static void check_part(string_vec *found, struct binary_part *part, const struct binary_reading *reading,
                       const struct unit_set *set, const struct toolchain *toolchain)
{
    id_vec units = {0};
    for (uint32_t i = part->first_unit; i < part->end_unit; i++) {
        const struct gim_header *header = g_bytes_get_data(reading->units->pdata[i], NULL);
        vec_push(&units, map_get(&set->by_checksum, header->checksum));
    }
    unwrapped_find(found, &part->symbols, set, &units, toolchain);
    vec_free(&units);
}

static void add_gaps(struct unit_set *set, struct binary_reading *reading, const struct toolchain *toolchain,
                     const char *path)
{
    string_vec *found = &reading->bare_members, stripped = {0};
    VEC_EACH (part, &reading->parts) {
        check_part(found, part, reading, set, toolchain);
        if (part->symbols.files.count == 0)
            words_add(&stripped, part->name);
    }
    gaps_add(&set->gaps, GAP_UNWRAPPED, path, "has code that was not compiled with `gimlet wrap`:", found,
             "it is not analysed, so findings may be missing; build from clean " HOW_TO_BUILD);
    gaps_add(&set->gaps, GAP_STRIPPED, NULL, "stripped of the names of its objects:", &stripped,
             "gimlet cannot tell whether all were compiled with `gimlet wrap`; give it the file before "
             "stripping, or use `strip --keep-file-symbols`");
}

static bool add_units(struct unit_set *set, const struct binary_reading *reading, const char *path)
{
    if (reading->units->len == 0)
        return diag_error("%s: has no section " GIM_SECTION "; build it from clean " HOW_TO_BUILD
                          "; if it was, then stripping removed the section: give gimlet the file before "
                          "stripping, or use `llvm-strip --keep-section=" GIM_SECTION "` or GNU strip",
                          path);
    struct dynamic_info info;
    bool is_linked = dynamic_info_read(&info, path);
    struct binary binary = {.path = g_strdup(path), .is_executable = info.is_executable};
    bool ok = unit_set_add_embedded(set, reading->units, path, is_linked ? &binary : NULL);
    binary_free(&binary);
    dynamic_info_free(&info);
    return ok;
}

bool binary_load(struct unit_set *set, const char *path, const char *after)
{
    if (after && !g_str_equal(after, GIM_FIRST_STAGE))
        return diag_error(
            "%s: `gimlet wrap` stores the code before optimisation only; for other passes, give the sources",
            path);
    struct binary_reading reading = {.units = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    bool ok = file_starts_with(path, THIN_MAGIC) ? read_thin_archive(&reading, path)
                                                 : read_file(&reading, path, path, false);
    struct toolchain toolchain = {0};
    ok = ok && toolchain_load(&toolchain) && add_units(set, &reading, path);
    if (ok)
        add_gaps(set, &reading, &toolchain, path);
    toolchain_free(&toolchain);
    VEC_EACH (part, &reading.parts) {
        g_free(part->name);
        elf_symbols_free(&part->symbols);
    }
    vec_free(&reading.parts);
    strings_free(&reading.bare_members);
    g_ptr_array_unref(reading.units);
    return ok;
}
