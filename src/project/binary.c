#include "project/binary.h"

#include "base/diag.h"
#include "base/protect.h"
#include "project/words.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#define THIN_MAGIC "!<thin>\n"
#define HOW_TO_BUILD "with `gimlet wrap`, as in `make CXX='gimlet wrap g++'`"

enum { MOST_UNIT_BYTES = 1 << 30 };

struct reading {
    GPtrArray *units;        /* GBytes, one for each unit */
    string_vec bare_members; /* of an archive: those that hold no unit */
    bool is_linked;
    struct binary binary;
};

static bool starts_with(const char *path, const char *magic)
{
    char start[SARMAG];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool matches = fread(start, strlen(magic), 1, file) == 1 && memcmp(start, magic, strlen(magic)) == 0;
    fclose(file);
    return matches;
}

bool binary_is_one(const char *path)
{
    return starts_with(path, ELFMAG) || starts_with(path, ARMAG) || starts_with(path, THIN_MAGIC);
}

static bool report_damage(const char *name, const char *cause)
{
    return diag_error("%s: damaged: %s; build it again " HOW_TO_BUILD, name, cause);
}

/* The section is one Zstandard frame for each unit, and whatever zeros a linker put between them. */
static bool read_frames(struct reading *reading, const Elf_Data *data, const char *name)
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

static void read_dynamic(struct binary *binary, Elf *elf, Elf_Data *data, size_t strings)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
            binary->is_executable = true;
        bool is_name = entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME;
        const char *name = is_name ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
        if (name)
            vec_push(entry.d_tag == DT_NEEDED ? &binary->needed : &binary->names, g_path_get_basename(name));
    }
}

static bool read_elf(struct reading *reading, Elf *elf, const char *name, bool is_member)
{
    GElf_Ehdr header;
    size_t names, count;
    if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names) != 0 ||
        elf_getshdrnum(elf, &count) != 0)
        return report_damage(name, "its ELF header is invalid");
    if (header.e_shoff && count == 0)
        return report_damage(name, "it is cut short");
    reading->is_linked = !is_member && header.e_type != ET_REL;
    reading->binary.is_executable = header.e_type == ET_EXEC;
    uint32_t known = reading->units->len;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr entry;
        const char *title = gelf_getshdr(section, &entry) ? elf_strptr(elf, names, entry.sh_name) : NULL;
        if (!title)
            return report_damage(name, "its table of sections is invalid");
        bool is_ours = g_str_equal(title, GIM_SECTION);
        reading->binary.is_executable |= g_str_equal(title, ".interp");
        if (!is_ours && entry.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data)
            return report_damage(name, "a section lies outside the file");
        if (!is_ours)
            read_dynamic(&reading->binary, elf, data, entry.sh_link);
        else if (!read_frames(reading, data, name))
            return false;
    }
    if (is_member && reading->units->len == known)
        words_add(&reading->bare_members, name);
    return true;
}

static bool read_archive(struct reading *reading, Elf *archive, int descriptor, const char *path)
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

static bool read_file(struct reading *reading, const char *path, const char *name, bool is_member)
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

static bool read_thin_archive(struct reading *reading, const char *path)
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

bool binary_load(struct unit_set *set, const char *path, const char *after)
{
    if (after && !g_str_equal(after, GIM_FIRST_STAGE))
        return diag_error(
            "%s: `gimlet wrap` stores the code before optimisation only; for other passes, give the sources",
            path);
    struct reading reading = {.units = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    bool ok = starts_with(path, THIN_MAGIC) ? read_thin_archive(&reading, path)
                                            : read_file(&reading, path, path, false);
    if (ok && reading.units->len == 0)
        ok = diag_error("%s: has no section " GIM_SECTION "; build it from clean " HOW_TO_BUILD, path);
    reading.binary.path = g_strdup(path);
    vec_push(&reading.binary.names, g_path_get_basename(path));
    ok = ok && unit_set_add_embedded(set, reading.units, path, reading.is_linked ? &reading.binary : NULL);
    if (ok && reading.bare_members.count)
        diag_warning(
            "%s: was not compiled with `gimlet wrap`, so its code is not analysed (members like it: %u)",
            reading.bare_members.items[0], reading.bare_members.count);
    binary_free(&reading.binary);
    strings_free(&reading.bare_members);
    g_ptr_array_unref(reading.units);
    return ok;
}
