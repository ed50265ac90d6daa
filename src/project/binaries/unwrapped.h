/* Compares the symbols of an ELF file with its units, to find code that was compiled without `wrap`. */
#ifndef GIMLET_PROJECT_BINARIES_UNWRAPPED_H
#define GIMLET_PROJECT_BINARIES_UNWRAPPED_H

#include "graph/unit.h"
#include "project/cache/toolchain.h"

#include <gelf.h>

struct elf_function {
    const char *name; /* without a version, or the suffix of a clone */
    uint64_t section, address;
    bool is_local;   /* static, or made so by the linker */
    bool is_in_file; /* listed under an object's name, which speaks for it */
};

/* A copy of what the symbol tables say, since the units are read only after the file is closed. */
struct elf_symbols {
    VEC(const char *) files, imports;
    VEC(struct elf_function) functions;
    GStringChunk *texts;
};

/* Adds a section of the type SHT_SYMTAB or SHT_DYNSYM. */
void elf_symbols_add(struct elf_symbols *symbols, Elf *elf, Elf_Data *table, size_t strings);
void elf_symbols_free(struct elf_symbols *symbols);

/* Appends the sources that none of the units (ids in the set) accounts for; if there is none, the functions;
 * if there is none either, the calls that throw. */
void unwrapped_find(string_vec *found, struct elf_symbols *symbols, const struct unit_set *set,
                    const id_vec *units, const struct toolchain *toolchain);

#endif
