#include "confirm/program/executable.h"

#include "base/diag.h"
#include "confirm/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

struct executable_traits {
    bool is_dynamic, is_instrumented, has_lines, has_own_throw;
};

static void read_symbols(struct executable_traits *traits, Elf *elf, Elf_Scn *section,
                         const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        traits->is_instrumented |= g_strcmp0(name, COVERAGE_SYMBOL) == 0;
        traits->has_own_throw |= g_strcmp0(name, "__cxa_throw") == 0 && symbol.st_shndx != SHN_UNDEF;
    }
}

static struct executable_traits read_traits(Elf *elf)
{
    struct executable_traits traits = {0};
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return traits;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        traits.is_dynamic |= g_strcmp0(name, ".interp") == 0;
        traits.has_lines |= g_strcmp0(name, ".debug_line") == 0;
        if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
            read_symbols(&traits, elf, section, &header);
    }
    return traits;
}

bool executable_check(const char *path, const char *shown_as)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return diag_error("%s: %s", shown_as, g_strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    struct executable_traits traits = read_traits(elf);
    elf_end(elf);
    close(file);
    if (!traits.is_dynamic || traits.has_own_throw)
        return diag_error("%s: has the C++ library linked in, so --confirm cannot see its throws; link it "
                          "without -static and -static-libstdc++",
                          shown_as);
    if (!traits.is_instrumented)
        return diag_error("%s: is not instrumented, which --confirm needs; " INSTRUMENT_REMEDY, shown_as);
    return traits.has_lines ||
           diag_error("%s: has no line tables, by which --confirm places an abort; do not strip it",
                      shown_as);
}
