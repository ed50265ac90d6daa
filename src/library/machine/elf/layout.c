/* Makes an image of a shared library, whose addresses are given, or of an object file, which is linked here
 * alone. */
#include "library/machine/elf/image.h"
#include "library/machine/elf/unwind.h"

#include <string.h>
#include <xxhash.h>

#define DAMAGED "it is cut short or damaged"
#define LARGEST_IMAGE (UINT64_C(1) << 30) /* of an object file, so that 32 bits reach all of it */
enum { FIRST_ADDRESS = 1 << 24 /* above most numbers that are no address */ };
enum { HIDDEN_VERSION = 0x8000 };

struct placed_section {
    GElf_Shdr header;
    machine_address start; /* 0 if it is not in memory */
    uint8_t *copy;         /* of an object file's bytes, to be relocated */
};

struct image_layout {
    struct image *image;
    Elf *elf;
    bool is_object;
    VEC(struct placed_section) sections; /* by ELF index */
    address_vec symbols;                 /* of the table that relocations use */
    machine_address end;
    machine_address entries; /* an object file gets a table of its symbols' addresses, as from a linker */
};

static const char *place_section(struct image_layout *layout, struct placed_section *placed, const char *name)
{
    const GElf_Shdr *header = &placed->header;
    size_t file_size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(layout->elf, &file_size);
    bool has_bytes = header->sh_type != SHT_NOBITS;
    if (has_bytes && (header->sh_offset > file_size || header->sh_size > file_size - header->sh_offset))
        return DAMAGED;
    if (!(header->sh_flags & SHF_ALLOC) || header->sh_flags & SHF_TLS || !header->sh_size)
        return NULL;
    placed->start = layout->is_object ? layout->end : header->sh_addr;
    uint64_t limit = layout->is_object ? LARGEST_IMAGE : FIRST_IMPORT;
    if (placed->start >= limit || header->sh_size >= limit - placed->start)
        return DAMAGED;
    /* The gap keeps one object's end from being the next one's start. */
    layout->end = (placed->start + header->sh_size + 4 * POINTER_BYTES) & ~(uint64_t)15;
    const uint8_t *bytes = has_bytes ? file + header->sh_offset : NULL;
    if (bytes && layout->is_object)
        bytes = placed->copy = arena_copy(&layout->image->arena, bytes, header->sh_size);
    bool is_links = g_str_has_prefix(name, ".got") || g_str_has_prefix(name, ".plt");
    struct image_section section = {placed->start,
                                    header->sh_size,
                                    bytes,
                                    header->sh_flags & SHF_EXECINSTR,
                                    !(header->sh_flags & SHF_WRITE) || is_links ||
                                        g_str_has_prefix(name, ".data.rel.ro"),
                                    is_links};
    vec_push(&layout->image->sections, section);
    if (g_str_equal(name, ".eh_frame"))
        layout->image->unwind_section = section;
    return NULL;
}

static const char *place_sections(struct image_layout *layout)
{
    size_t names, count;
    if (elf_getshdrstrndx(layout->elf, &names) != 0 || elf_getshdrnum(layout->elf, &count) != 0 || !count)
        return "it is cut short, or has no table of sections";
    for (size_t i = 0; i < count; i++) {
        struct placed_section placed = {0};
        const char *name = gelf_getshdr(elf_getscn(layout->elf, i), &placed.header)
                               ? elf_strptr(layout->elf, names, placed.header.sh_name)
                               : NULL;
        const char *fault = name ? place_section(layout, &placed, name) : DAMAGED;
        if (fault)
            return fault;
        vec_push(&layout->sections, placed);
    }
    return NULL;
}

static Elf_Data *section_data(const struct image_layout *layout, const struct placed_section *section)
{
    return elf_getdata(elf_getscn(layout->elf, (size_t)(section - layout->sections.items)), NULL);
}

static const struct placed_section *section_of_type(const struct image_layout *layout, uint32_t type)
{
    VEC_EACH (section, &layout->sections)
        if (section->header.sh_type == type)
            return section;
    return NULL;
}

static Elf_Data *data_of_type(const struct image_layout *layout, uint32_t type)
{
    const struct placed_section *section = section_of_type(layout, type);
    return section ? section_data(layout, section) : NULL;
}

static machine_address symbol_address(const struct image_layout *layout, const GElf_Sym *symbol,
                                      uint32_t extended_index)
{
    uint32_t section = symbol->st_shndx == SHN_XINDEX ? extended_index : symbol->st_shndx;
    if (symbol->st_shndx == SHN_UNDEF)
        return FIRST_IMPORT + ((uint64_t)layout->image->symbols.count << IMPORT_BITS);
    if ((symbol->st_shndx >= SHN_LORESERVE && symbol->st_shndx != SHN_XINDEX) ||
        section >= layout->sections.count || !layout->sections.items[section].start)
        return 0;
    return (symbol->st_value + (layout->is_object ? layout->sections.items[section].start : 0)) %
           FIRST_IMPORT;
}

static void add_export(struct image *image, const char *name, machine_address address, bool is_default)
{
    uint32_t id = map_intern(&image->exports, XXH3_64bits(name, strlen(name)));
    struct image_pointer export = {image->symbols.count, address};
    if (id == image->exported.count)
        vec_push(&image->exported, export);
    else if (is_default)
        image->exported.items[id] = export;
}

/* A library's full table, if it has kept one, only names its hidden functions. */
static const char *read_symbols(struct image_layout *layout, const struct placed_section *table,
                                bool is_linked)
{
    struct image *image = layout->image;
    Elf_Data *data = section_data(layout, table), *indexes = data_of_type(layout, SHT_SYMTAB_SHNDX);
    Elf_Data *versions = is_linked && !layout->is_object ? data_of_type(layout, SHT_GNU_versym) : NULL;
    if (!data)
        return DAMAGED;
    GElf_Sym symbol;
    Elf32_Word extended = 0;
    for (int i = 0; gelf_getsymshndx(data, indexes, i, &symbol, &extended); i++) {
        const char *name = elf_strptr(layout->elf, table->header.sh_link, symbol.st_name);
        if (!name)
            return DAMAGED;
        machine_address address = i ? symbol_address(layout, &symbol, extended) : 0;
        if (is_linked)
            vec_push(&layout->symbols, address);
        GElf_Versym version = 0;
        gelf_getversym(versions, i, &version);
        bool is_defined = *name && address && !address_is_import(address);
        bool is_public = GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
        if (is_defined && ((is_public && is_linked) || map_get(&image->names, address) == NO_ID))
            map_set(&image->names, address, image->symbols.count);
        if (is_defined && is_linked && is_public)
            add_export(image, name, address, !(version & HIDDEN_VERSION));
        if (is_defined && is_linked && GELF_ST_BIND(symbol.st_info) == STB_WEAK)
            map_add(&image->weak_exports, image->symbols.count);
        if (address_is_import(address) && GELF_ST_BIND(symbol.st_info) != STB_WEAK)
            map_add(&image->needed_imports, image->symbols.count);
        if (is_defined && GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
            map_add(&image->resolvers, address);
        vec_push(&image->symbols, name);
    }
    return NULL;
}

static void add_pointer(struct image *image, machine_address at, machine_address value)
{
    vec_push(&image->pointers, (struct image_pointer){at, value});
}

static const char *add_link_tables(struct image_layout *layout)
{
    struct image *image = layout->image;
    uint64_t size = (uint64_t)layout->symbols.count * POINTER_BYTES;
    layout->entries = layout->end;
    image->stubs = layout->entries + size;
    for (uint32_t i = 0; i < layout->symbols.count; i++)
        add_pointer(image, layout->entries + (uint64_t)i * POINTER_BYTES, layout->symbols.items[i]);
    vec_push(&image->sections, (struct image_section){layout->entries, size, NULL, false, true, true});
    return size < LARGEST_IMAGE / 4 ? NULL : DAMAGED;
}

static void relocate_object(const struct image_layout *layout, const struct placed_section *section,
                            const GElf_Rela *entry, uint32_t symbol)
{
    machine_address at = section->start + entry->r_offset, target = layout->symbols.items[symbol];
    uint64_t value = (uint64_t)entry->r_addend, size = 4;
    /* 32 bits cannot hold an import, so its stub stands for it, even if it is data. An offset is lost. */
    uint64_t near = !address_is_import(target) ? target
                                               : layout->image->stubs + (uint64_t)symbol * STUB_BYTES -
                                                     (entry->r_addend > 0 ? value : 0);
    switch (GELF_R_TYPE(entry->r_info)) {
    case R_X86_64_64:
        value += target;
        size = POINTER_BYTES;
        add_pointer(layout->image, at, value);
        break;
    case R_X86_64_PC64: size = POINTER_BYTES; /* fall through */
    case R_X86_64_PC32:
    case R_X86_64_PLT32: value += near - at; break;
    case R_X86_64_32:
    case R_X86_64_32S: value += near; break;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: value += layout->entries + (uint64_t)symbol * POINTER_BYTES - at; break;
    default: return;
    }
    if (entry->r_offset < section->header.sh_size && size <= section->header.sh_size - entry->r_offset)
        memcpy(section->copy + entry->r_offset, &value, size);
}

static void relocate_library(const struct image_layout *layout, const GElf_Rela *entry, uint32_t symbol)
{
    machine_address addend = (uint64_t)entry->r_addend;
    switch (GELF_R_TYPE(entry->r_info)) {
    case R_X86_64_IRELATIVE: map_add(&layout->image->resolvers, addend); /* fall through */
    case R_X86_64_RELATIVE: add_pointer(layout->image, entry->r_offset, addend); break;
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        add_pointer(layout->image, entry->r_offset, layout->symbols.items[symbol] + addend);
        break;
    default: break;
    }
}

static const char *read_relocations(const struct image_layout *layout, const struct placed_section *table)
{
    const struct placed_section *target = table->header.sh_info < layout->sections.count
                                              ? &layout->sections.items[table->header.sh_info]
                                              : NULL;
    if (layout->is_object ? !target || !target->copy : !table->start)
        return NULL;
    Elf_Data *data = section_data(layout, table);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(data, i, &entry); i++) {
        uint64_t symbol = GELF_R_SYM(entry.r_info);
        if (symbol >= layout->symbols.count)
            return DAMAGED;
        if (layout->is_object && target->header.sh_flags & SHF_EXECINSTR &&
            GELF_R_TYPE(entry.r_info) == R_X86_64_64)
            return "its code is of the large model";
        if (layout->is_object)
            relocate_object(layout, target, &entry, (uint32_t)symbol);
        else
            relocate_library(layout, &entry, (uint32_t)symbol);
    }
    return data ? NULL : DAMAGED;
}

/* An even word is an address to relocate, and an odd one has a bit for each of the next 63. */
static void read_packed_relocations(struct image *image, const struct placed_section *table)
{
    machine_address next = 0;
    for (uint64_t at = 0; table->start && at < table->header.sh_size; at += POINTER_BYTES) {
        uint64_t word = (uint64_t)image_integer(image, table->start + at, POINTER_BYTES);
        next = word & 1 ? next : word;
        for (uint64_t bits = word & 1 ? word >> 1 : 1, i = 0; i < (word & 1 ? 63U : 1U);
             i++, next += POINTER_BYTES)
            if (bits >> i & 1)
                add_pointer(image, next, (uint64_t)image_integer(image, next, POINTER_BYTES));
    }
}

static const char *link_sections(struct image_layout *layout)
{
    struct image *image = layout->image;
    const struct placed_section *full = section_of_type(layout, SHT_SYMTAB);
    const struct placed_section *linked = layout->is_object ? full : section_of_type(layout, SHT_DYNSYM);
    const char *fault = linked ? read_symbols(layout, linked, true) : "it has no table of symbols";
    if (!fault && full && full != linked)
        fault = read_symbols(layout, full, false);
    if (!fault && layout->is_object)
        fault = add_link_tables(layout);
    vec_sort(&image->sections, address_compare);
    VEC_EACH (section, &layout->sections) {
        if (!fault && section->header.sh_type == SHT_RELA)
            fault = read_relocations(layout, section);
        else if (section->header.sh_type == SHT_RELR)
            read_packed_relocations(image, section);
    }
    vec_sort(&image->pointers, address_compare);
    VEC_EACH (section, &layout->sections) {
        bool is_run = section->header.sh_type == SHT_INIT_ARRAY || section->header.sh_type == SHT_FINI_ARRAY;
        for (uint64_t at = 0; is_run && at < section->header.sh_size; at += POINTER_BYTES)
            vec_push(&image->initialisers, image_pointer(image, section->start + at));
    }
    return fault;
}

const char *image_read(struct image *image, Elf *elf)
{
    *image = (struct image){0};
    GElf_Ehdr header;
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
        return "it is no ELF file, or is cut short";
    if (header.e_machine != EM_X86_64 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return "its code is not for x86-64";
    if (header.e_type != ET_DYN && header.e_type != ET_REL)
        return "it is neither a shared library nor an object file";
    struct image_layout layout = {image, elf, header.e_type == ET_REL, .end = FIRST_ADDRESS};
    const char *fault = place_sections(&layout);
    fault = fault ? fault : link_sections(&layout);
    vec_free(&layout.sections);
    vec_free(&layout.symbols);
    return fault ? fault : frames_read(image, header.e_ident);
}
