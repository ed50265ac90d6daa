/* The code and data of one x86-64 ELF file as they would lie in memory, relocated. Nothing is loaded or run,
 * and every read is checked, since the file may hold anything. */
#ifndef GIMLET_LIBRARY_MACHINE_ELF_IMAGE_H
#define GIMLET_LIBRARY_MACHINE_ELF_IMAGE_H

#include "base/arena.h"
#include "base/map.h"
#include "base/names.h"

#include <gelf.h>

typedef uint64_t machine_address;
typedef VEC(machine_address) address_vec;

/* Each undefined symbol has a range of addresses here, by its index, so that it can be computed with. */
#define FIRST_IMPORT (UINT64_C(1) << 46)
enum { IMPORT_BITS = 16, POINTER_BYTES = 8, STUB_BYTES = 8 };

struct image_section {
    machine_address start;
    uint64_t size;
    const uint8_t *bytes; /* NULL for zeros */
    bool is_code;
    bool is_constant; /* once it is relocated */
    bool is_links;    /* the linker's own table of addresses, or its stubs */
};

struct image_pointer {
    machine_address at, value;
};

/* What one entry of .eh_frame covers: a function, or its cold part. */
struct image_frame {
    machine_address start, end;
    machine_address handlers; /* its table in .gcc_except_table, or 0 */
    bool is_c;                /* a call that the table leaves out lets exceptions through */
};

struct image_table {
    machine_address start; /* of slot 0 */
    machine_address type;  /* its class's type_info, or 0 without RTTI */
    uint32_t slot_count;
};

struct image {
    VEC(struct image_section) sections; /* these three are sorted by address */
    VEC(struct image_pointer) pointers;
    VEC(struct image_frame) frames;
    VEC(const char *) symbols;          /* by index; the texts belong to the ELF descriptor */
    struct map names;                   /* an address to a symbol's index */
    struct map exports;                 /* a name's hash to an index in `exported` */
    VEC(struct image_pointer) exported; /* `at` is the symbol's index */
    struct map needed_imports;          /* the set of undefined symbols that are not weak, by index */
    struct map weak_exports;            /* the set of defined symbols that are weak, by index */
    struct map resolvers;               /* the set of addresses that only choose a function at load time */
    address_vec initialisers;           /* and finalisers */
    struct image_section unwind_section;
    /* Only of an object file, whose code may hold addresses as plain numbers: a stub for each symbol. */
    machine_address stubs;
    struct arena arena;

    /* See classes.h. */
    bool has_tables;
    VEC(struct image_table) tables;
    address_vec stored; /* the functions and tables that data other than vtables points to */
};

/* NULL, or why it cannot be read. The image must be freed either way, and before the descriptor. */
const char *image_read(struct image *image, Elf *elf);
void image_free(struct image *image);

const struct image_section *image_section_at(const struct image *image, machine_address address);
/* The bytes from there to the end of the section; NULL if there are none. */
const uint8_t *image_bytes(const struct image *image, machine_address address, uint64_t *size);
/* Little-endian, and extended by its sign. 0 outside the image. */
int64_t image_integer(const struct image *image, machine_address address, unsigned bytes);
/* What a relocation puts there; else 0. */
machine_address image_pointer(const struct image *image, machine_address address);
/* NULL unless a string ends within the section. */
const char *image_text(const struct image *image, machine_address address);
/* The symbol at an address or in an import's range; else NULL. */
const char *image_name(const struct image *image, machine_address address);
/* 0 if there is no such symbol with external linkage. */
machine_address image_export(const struct image *image, const char *name);
/* The import that an object file's stub stands for; any other address as it is. */
machine_address image_behind_stub(const struct image *image, machine_address address);
const struct image_frame *image_frame_at(const struct image *image, machine_address address);

static inline bool address_is_import(machine_address address)
{
    return address >= FIRST_IMPORT;
}

static inline bool image_is_code(const struct image *image, machine_address address)
{
    const struct image_section *section = image_section_at(image, address);
    return section && section->is_code;
}

/* The index of the last record that starts at or before the address, or NO_ID. Each begins with its address.
 */
uint32_t address_search(const void *records, uint32_t count, size_t size, machine_address address);
#define ADDRESS_SEARCH(vec, address) address_search((vec)->items, (vec)->count, sizeof *(vec)->items, address)
int address_compare(const void *left, const void *right);

#endif
