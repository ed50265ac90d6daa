#include "project/binaries/unwrapped.h"

#include "base/demangle.h"
#include "base/names.h"
#include "project/commands/language.h"
#include "project/commands/words.h"

#define INITIALISER_PREFIX "_GLOBAL__sub_I_"

struct comparison {
    const struct toolchain *toolchain;
    struct names defined, declared; /* by the units */
    bool has_libc, has_libstdcxx;
};

static size_t stem_length(const char *symbol)
{
    return strcspn(symbol, ".@");
}

void elf_symbols_add(struct elf_symbols *symbols, Elf *elf, Elf_Data *table, size_t strings)
{
    if (!symbols->texts)
        symbols->texts = g_string_chunk_new(1024);
    bool is_in_file = false;
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(table, i, &entry); i++) {
        const char *name = elf_strptr(elf, strings, entry.st_name);
        int type = GELF_ST_TYPE(entry.st_info);
        if (name && type == STT_FILE) {
            /* The link-time optimiser's output has no name, and nor have the symbols that ld made local. */
            is_in_file = *name && !g_str_equal(name, "<artificial>");
            vec_push(&symbols->files, g_string_chunk_insert(symbols->texts, name));
        } else if (name && stem_length(name) && (type == STT_FUNC || entry.st_shndx == SHN_UNDEF)) {
            const char *stem = g_string_chunk_insert_len(symbols->texts, name, (gssize)stem_length(name));
            bool is_local =
                GELF_ST_BIND(entry.st_info) == STB_LOCAL && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
            if (entry.st_shndx == SHN_UNDEF)
                vec_push(&symbols->imports, stem);
            else
                vec_push(&symbols->functions, (struct elf_function){stem, entry.st_shndx, entry.st_value,
                                                                    is_local, is_local && is_in_file});
        }
    }
}

void elf_symbols_free(struct elf_symbols *symbols)
{
    vec_free(&symbols->files);
    vec_free(&symbols->imports);
    vec_free(&symbols->functions);
    g_clear_pointer(&symbols->texts, g_string_chunk_free);
}

/* A symbol has only the last part of a source's path, so each unit accounts for one symbol of its name. */
static void find_files(string_vec *found, const struct elf_symbols *symbols, const struct unit_set *set,
                       const id_vec *units, const struct toolchain *toolchain)
{
    struct names sources = {0};
    g_autofree uint32_t *counts = g_new0(uint32_t, units->count + 1);
    VEC_EACH (id, units) {
        const struct unit *unit = &set->units.items[*id];
        g_autofree char *name = g_path_get_basename(unit_string(unit, unit->header->source));
        counts[names_intern(&sources, name)]++;
    }
    VEC_EACH (file, &symbols->files) {
        g_autofree char *name = g_path_get_basename(*file);
        uint32_t id = names_find(&sources, name);
        if (id != NO_ID && counts[id])
            counts[id]--;
        else if (language_of(name, NULL) && !toolchain_has(toolchain, TOOLCHAIN_FILE, name))
            words_add(found, *file);
    }
    names_free(&sources);
}

static void add_unit(struct comparison *comparison, const struct unit *unit)
{
    for (uint32_t d = 1; d < unit_count(unit, TABLE_DECLS); d++) {
        if (unit->decls[d].kind != DECL_FUNCTION)
            continue;
        const char *name = unit_string(unit, unit->decls[d].link_name);
        g_autofree char *stem = g_strndup(name, stem_length(name));
        names_intern(unit->decls[d].flags & DECL_IS_DEFINED ? &comparison->defined : &comparison->declared,
                     stem);
    }
}

static bool has_bare_name(const struct comparison *comparison, enum toolchain_kind kind, const char *symbol)
{
    g_autofree char *name = demangle_bare(symbol);
    return toolchain_has(comparison->toolchain, kind, name);
}

static bool is_users(const struct comparison *comparison, const struct elf_function *function)
{
    const char *name = function->name;
    if (function->is_local && comparison->has_libstdcxx)
        return false;
    if (g_str_has_prefix(name, INITIALISER_PREFIX))
        return true;
    if (function->is_in_file)
        return false;
    /* Thunks and the like are made late, for a function that has a symbol of its own. */
    if (g_str_has_prefix(name, "_ZT") || g_str_has_prefix(name, "_ZG"))
        return false;
    /* The C library and the start files have plain names too. */
    if (!g_str_has_prefix(name, "_Z") && (comparison->has_libc || function->is_local))
        return false;
    return !has_bare_name(comparison, TOOLCHAIN_FUNCTION, name);
}

static int compare_addresses(const void *left, const void *right)
{
    const struct elf_function *a = left, *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

/* GCC names an initialiser after its unit's source, or after the first symbol there. */
static char *shown_name(const char *symbol)
{
    if (!g_str_has_prefix(symbol, INITIALISER_PREFIX))
        return demangle_short(symbol);
    g_autofree char *unit = demangle_short(symbol + strlen(INITIALISER_PREFIX));
    return g_strconcat("the initialisers in the unit of ", unit, NULL);
}

/* Code that has several names is accounted for by any of them. */
static void find_functions(struct names *missing, struct elf_symbols *symbols,
                           const struct comparison *comparison)
{
    vec_sort(&symbols->functions, compare_addresses);
    const struct elf_function *functions = symbols->functions.items;
    for (uint32_t first = 0, end = 0; first < symbols->functions.count; first = end) {
        bool is_known = false;
        for (; end < symbols->functions.count && !compare_addresses(&functions[first], &functions[end]);
             end++)
            is_known |= names_find(&comparison->defined, functions[end].name) != NO_ID;
        for (uint32_t i = first; !is_known && i < end; i++) {
            if (is_users(comparison, &functions[i])) {
                g_autofree char *name = shown_name(functions[i].name);
                names_intern(missing, name);
            }
        }
    }
}

static void find_throws(struct names *missing, const struct elf_symbols *symbols,
                        const struct comparison *comparison)
{
    VEC_EACH (import, &symbols->imports) {
        if (names_find(&comparison->declared, *import) == NO_ID &&
            has_bare_name(comparison, TOOLCHAIN_THROWER, *import)) {
            g_autofree char *name = demangle_bare(*import);
            g_autofree char *caller = g_strconcat("a caller of ", name, NULL);
            names_intern(missing, caller);
        }
    }
}

void unwrapped_find(string_vec *found, struct elf_symbols *symbols, const struct unit_set *set,
                    const id_vec *units, const struct toolchain *toolchain)
{
    uint32_t known = found->count;
    find_files(found, symbols, set, units, toolchain);
    if (found->count > known)
        return;
    struct comparison comparison = {.toolchain = toolchain};
    VEC_EACH (id, units)
        add_unit(&comparison, &set->units.items[*id]);
    VEC_EACH (function, &symbols->functions) {
        comparison.has_libc |= toolchain_has(toolchain, TOOLCHAIN_LIBC, function->name);
        comparison.has_libstdcxx |= toolchain_has(toolchain, TOOLCHAIN_LIBSTDCXX, function->name);
    }
    struct names missing = {0};
    find_functions(&missing, symbols, &comparison);
    if (missing.texts.count == 0)
        find_throws(&missing, symbols, &comparison);
    VEC_EACH (name, &missing.texts)
        words_add(found, *name);
    names_free(&missing);
    names_free(&comparison.defined);
    names_free(&comparison.declared);
}
