/* Opens shared libraries and archives, and reads their parts. */
#include "library/machine/files.h"

#include "base/diag.h"
#include "base/output/protect.h"
#include "graph/abi.h"
#include "library/library.h"

#include <ar.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { UNREADABLE = NO_ID - 1 };

struct prebuilt_file *prebuilt_file_at(struct prebuilt_files *files, const char *path)
{
    char *real = realpath(path, NULL);
    uint32_t id = names_intern(&files->paths, real ? real : path);
    free(real);
    if (id < files->files.count)
        return files->files.items[id];
    const char *kept = names_text(&files->paths, id), *slash = strrchr(kept, '/');
    struct prebuilt_file *file = g_new0(struct prebuilt_file, 1);
    *file = (struct prebuilt_file){.id = id, .path = g_strdup(path), .name = slash ? slash + 1 : kept};
    file->is_installed = name_has_role(files->library, kept, ROLE_INSTALLED_PATH);
    file->is_c_library = name_has_role(files->library, file->name, ROLE_C_LIBRARY);
    file->is_runtime = file->is_c_library || name_has_role(files->library, file->name, ROLE_RUNTIME_LIBRARY);
    file->has_modelled_callbacks = name_has_role(files->library, file->name, ROLE_MODELLED_CALLBACKS);
    vec_push(&files->files, file);
    return file;
}

struct prebuilt_file *prebuilt_file_of(struct prebuilt_files *files, const char *path, GBytes *bytes)
{
    struct prebuilt_file *file = prebuilt_file_at(files, path);
    file->bytes = g_bytes_ref(bytes);
    return file;
}

static void note_fault(struct prebuilt_file *file, const char *member, const char *fault)
{
    if (!file->fault)
        diag_note("%s%s%s%s: its functions are unknown, since %s", file->path, member ? "(" : "",
                  member ? member : "", member ? ")" : "", fault);
    file->fault = fault;
}

static GBytes *map_file(const char *path)
{
    /* The mapping is private, and libelf may write to what it is given. */
    g_autoptr(GMappedFile) mapped = NULL;
    FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (stream) {
        mapped = g_mapped_file_new_from_fd(fileno(stream), TRUE, NULL);
        fclose(stream);
    }
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static Elf *begin_elf(GBytes *bytes)
{
    elf_version(EV_CURRENT);
    return bytes ? elf_memory((char *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

/* libelf takes the index's count of names on trust, and would look for them beyond the file's end. */
static bool has_whole_index(GBytes *bytes)
{
    size_t size, start = SARMAG + sizeof(struct ar_hdr);
    const uint8_t *file = g_bytes_get_data(bytes, &size);
    if (size < start + sizeof(uint64_t))
        return false;
    const struct ar_hdr *header = (const struct ar_hdr *)(file + SARMAG);
    g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
    uint64_t length = g_ascii_strtoull(digits, NULL, 10), count = 0;
    size_t width = header->ar_name[1] == 'S' ? sizeof(uint64_t) : sizeof(uint32_t);
    for (size_t i = 0; i < width; i++)
        count = count << 8 | file[start + i];
    if (length > size - start || count >= length / width)
        return false;
    for (size_t at = width * (count + 1); at < length && count; at++)
        count -= !file[start + at];
    return !count;
}

/* NULL unless it is an archive with an index. */
static const Elf_Arsym *archive_index(Elf *elf, GBytes *bytes, size_t *count)
{
    return elf_kind(elf) == ELF_K_AR && has_whole_index(bytes) ? elf_getarsym(elf, count) : NULL;
}

static void open_file(struct prebuilt_file *file)
{
    if (file->is_open)
        return;
    file->is_open = true;
    protect_file(file->path);
    file->bytes = file->bytes ? file->bytes : map_file(file->path);
    file->elf = begin_elf(file->bytes);
    GElf_Ehdr header;
    file->is_shared = gelf_getehdr(file->elf, &header) && header.e_type == ET_DYN;
    size_t count = 0;
    const Elf_Arsym *index = archive_index(file->elf, file->bytes, &count);
    if (!file->bytes)
        note_fault(file, NULL, "it cannot be read");
    else if (elf_kind(file->elf) == ELF_K_AR && !index)
        note_fault(file, NULL, "it is cut short, or has no index; `ranlib` adds one");
    /* A linker takes the first member that defines a name. */
    for (size_t i = count; index && i-- > 0;)
        if (index[i].as_name && index[i].as_off / 2 < UNREADABLE)
            map_set(&file->members, XXH3_64bits(index[i].as_name, strlen(index[i].as_name)),
                    (uint32_t)(index[i].as_off / 2));
}

bool prebuilt_file_is_archive(struct prebuilt_file *file)
{
    open_file(file);
    return elf_kind(file->elf) == ELF_K_AR;
}

static bool is_plain(const struct image *image)
{
    VEC_EACH (frame, &image->frames)
        if (frame->handlers && !frame->is_c)
            return false;
    VEC_EACH (name, &image->symbols)
        if (abi_is(*name, ABI_MANGLED) || abi_is(*name, ABI_THROW) || abi_is(*name, ABI_RETHROW))
            return false;
    return true;
}

static void part_free(struct prebuilt_part *part)
{
    VEC_EACH (code, &part->codes) {
        machine_code_free(*code);
        g_free(*code);
    }
    vec_free(&part->codes);
    vec_free(&part->addresses);
    map_free(&part->code_ids);
    code_reader_free(&part->reader);
    image_free(&part->image);
    elf_end(part->elf);
    g_free(part->cache_entry);
    g_free(part);
}

static uint32_t read_part(struct prebuilt_files *files, struct prebuilt_file *file, uint32_t position)
{
    bool is_member = elf_kind(file->elf) == ELF_K_AR;
    struct prebuilt_part *part = g_new0(struct prebuilt_part, 1);
    if (!is_member)
        part->elf = begin_elf(file->bytes);
    else if (elf_rand(file->elf, 2 * (size_t)position))
        part->elf = elf_begin(-1, ELF_C_READ_MMAP, file->elf);
    const Elf_Arhdr *header = is_member ? elf_getarhdr(part->elf) : NULL;
    const char *fault = image_read(&part->image, part->elf);
    if (fault) {
        note_fault(file, header ? header->ar_name : NULL, fault);
        part_free(part);
        return UNREADABLE;
    }
    part->id = files->parts.count;
    part->file = file->id;
    part->is_plain = is_plain(&part->image);
    part->reader = (struct code_reader){.image = &part->image, .library = files->library};
    vec_push(&files->parts, part);
    return part->id;
}

static struct prebuilt_part *part_at(struct prebuilt_files *files, struct prebuilt_file *file,
                                     uint32_t position)
{
    if (position != NO_ID && map_get(&file->part_ids, position) == NO_ID)
        map_set(&file->part_ids, position, read_part(files, file, position));
    uint32_t id = map_get(&file->part_ids, position);
    return id < UNREADABLE ? files->parts.items[id] : NULL;
}

struct prebuilt_place prebuilt_file_export(struct prebuilt_files *files, struct prebuilt_file *file,
                                           const char *symbol)
{
    open_file(file);
    struct prebuilt_part *part = part_at(
        files, file,
        elf_kind(file->elf) == ELF_K_AR ? map_get(&file->members, XXH3_64bits(symbol, strlen(symbol))) : 0);
    machine_address address = part ? image_export(&part->image, symbol) : 0;
    return (struct prebuilt_place){address ? part : NULL, address};
}

void prebuilt_file_parts(struct prebuilt_files *files, struct prebuilt_file *file, id_vec *parts)
{
    open_file(file);
    id_vec positions = {0};
    size_t count = 0;
    const Elf_Arsym *index = archive_index(file->elf, file->bytes, &count);
    if (elf_kind(file->elf) != ELF_K_AR)
        vec_push(&positions, 0);
    for (size_t i = 0; index && i < count; i++)
        if (index[i].as_name && index[i].as_off / 2 < UNREADABLE)
            vec_push(&positions, (uint32_t)(index[i].as_off / 2));
    ids_sort_unique(&positions);
    VEC_EACH (position, &positions) {
        const struct prebuilt_part *part = part_at(files, file, *position);
        if (part)
            vec_push(parts, part->id);
    }
    vec_free(&positions);
}

static void note_export(const struct names *symbols, const char *name, id_vec *found)
{
    uint32_t id = name ? names_find(symbols, name) : NO_ID;
    if (id != NO_ID)
        vec_push(found, id);
}

uint32_t prebuilt_file_count_exports(const struct prebuilt_file *file, const struct names *symbols,
                                     id_vec *found)
{
    g_autoptr(GBytes) bytes = map_file(file->path);
    Elf *elf = begin_elf(bytes);
    size_t count = 0;
    const Elf_Arsym *index = archive_index(elf, bytes, &count);
    for (size_t i = 0; index && i < count; i++)
        note_export(symbols, index[i].as_name, found);
    GElf_Ehdr header;
    bool is_ours = gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64;
    for (Elf_Scn *section = NULL; is_ours && (section = elf_nextscn(elf, section));) {
        GElf_Shdr table;
        Elf_Data *data =
            gelf_getshdr(section, &table) && table.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(data, i, &symbol); i++)
            if (symbol.st_shndx != SHN_UNDEF)
                note_export(symbols, elf_strptr(elf, table.sh_link, symbol.st_name), found);
    }
    elf_end(elf);
    ids_sort_unique(found);
    return found->count;
}

const struct machine_code *prebuilt_code(struct prebuilt_files *files, struct prebuilt_place function)
{
    struct prebuilt_part *part = function.part;
    if (files->cache && !part->cache_entry)
        prebuilt_fetch(files, part);
    uint32_t id = map_intern(&part->code_ids, function.address);
    if (id == part->codes.count) {
        vec_push(&part->codes, g_new0(struct machine_code, 1));
        vec_push(&part->addresses, function.address);
        code_decode(&part->reader, function.address, vec_last(&part->codes));
    }
    return part->codes.items[id];
}

void prebuilt_files_free(struct prebuilt_files *files)
{
    VEC_EACH (part, &files->parts) {
        if ((*part)->cache_entry && (*part)->codes.count > (*part)->cached_count)
            prebuilt_store(files, *part);
        part_free(*part);
    }
    VEC_EACH (entry, &files->files) {
        struct prebuilt_file *file = *entry;
        elf_end(file->elf);
        if (file->bytes)
            g_bytes_unref(file->bytes);
        map_free(&file->members);
        map_free(&file->part_ids);
        map_free(&file->used);
        vec_free(&file->needed);
        g_free(file->path);
        g_free(file);
    }
    for (size_t i = 0; i < LIBRARY_SOURCE_COUNT; i++)
        vec_free(&files->listed[i]);
    vec_free(&files->files);
    vec_free(&files->parts);
    names_free(&files->paths);
    names_free(&files->searched);
}
