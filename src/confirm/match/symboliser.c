#include "confirm/match/symboliser.h"

#include "project/commands/words.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

enum { DEEPEST_SCOPE = 256 };

struct opened_module {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it cannot be read */
};

typedef VEC(Dwarf_Die) die_vec;

/* The user's code has its own line tables, and the standard search may ask a server for others. */
static int find_no_debug_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                              G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                              G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                              G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

static void close_module(void *data)
{
    struct opened_module *opened = data;
    dwfl_end(opened->session);
    g_free(opened);
}

static void free_address(void *data)
{
    struct resolved_address *resolved = data;
    vec_free(&resolved->frames);
    g_free(resolved);
}

static Dwfl_Module *open_module(struct symboliser *symboliser, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    struct opened_module *opened = g_hash_table_lookup(symboliser->modules, path);
    if (opened)
        return opened->module;
    opened = g_new0(struct opened_module, 1);
    g_hash_table_insert(symboliser->modules, g_strdup(path), opened);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && (opened->session = dwfl_begin(&callbacks))) {
        opened->module = dwfl_report_elf(opened->session, path, path, -1, 0, true);
        dwfl_report_end(opened->session, NULL, NULL);
    }
    return opened->module;
}

/* How many whole components end both paths. */
static uint32_t common_ending(const char *a, const char *b)
{
    uint32_t components = 0;
    for (size_t i = strlen(a), j = strlen(b); i && j && a[i - 1] == b[j - 1]; i--, j--)
        components += a[i - 1] == '/';
    return components;
}

/* A path that leads nowhere was remapped by the build, or has moved: it is the file that ends most like it.
 */
static const char *find_users_file(struct symboliser *symboliser, const char *path)
{
    g_autofree char *real = path_resolved(".", path);
    bool is_lost = !g_file_test(real, G_FILE_TEST_EXISTS);
    const char *found = NULL;
    uint32_t best = 0;
    for (uint32_t id = 0; id < symboliser->real_paths.count; id++) {
        if (g_str_equal(real, symboliser->real_paths.items[id]))
            return names_text(symboliser->users_files, id);
        uint32_t common = is_lost ? common_ending(real, symboliser->real_paths.items[id]) : 0;
        if (common && common >= best)
            found = common > best ? names_text(symboliser->users_files, id) : NULL;
        best = MAX(best, common);
    }
    return found;
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

static void add_frame(struct symboliser *symboliser, struct resolved_address *resolved, Dwarf_Die *unit,
                      Dwarf_Die *function, struct location location)
{
    if (!location.file)
        return;
    const char *directory = string_attribute(unit, DW_AT_comp_dir);
    g_autofree char *path = path_from(directory ? directory : ".", location.file);
    void *spelling;
    if (!g_hash_table_lookup_extended(symboliser->spellings, path, NULL, &spelling)) {
        spelling = (void *)find_users_file(symboliser, path);
        g_hash_table_insert(symboliser->spellings, g_strdup(path), spelling);
    }
    location.file = spelling ? spelling : arena_string(&symboliser->arena, path);
    const char *name = function ? string_attribute(function, DW_AT_linkage_name) : NULL;
    name = name || !function ? name : string_attribute(function, DW_AT_name);
    vec_push(&resolved->frames, (struct source_frame){location, name ? name : "", spelling != NULL});
}

/* Appends the functions that hold the address, innermost first. dwarf_getscopes would miss a lambda, whose
 * entry is inside that of a function which does not hold its code. */
static bool find_functions(Dwarf_Die *parent, Dwarf_Addr address, die_vec *functions, unsigned depth)
{
    Dwarf_Die child;
    if (depth == DEEPEST_SCOPE || dwarf_child(parent, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool holds = is_function && dwarf_haspc(&child, address) > 0;
        bool is_inside = (holds || tag != DW_TAG_inlined_subroutine) &&
                         find_functions(&child, address, functions, depth + 1);
        if (holds)
            vec_push(functions, child);
        if (holds || is_inside)
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static void add_frames(struct symboliser *symboliser, struct resolved_address *resolved, Dwarf_Die *unit,
                       Dwarf_Addr address)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    Dwarf_Files *files;
    int line, column;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    struct location location = {dwarf_linesrc(row, NULL, NULL), (uint32_t)line, (uint32_t)column};
    die_vec functions = {0};
    if (!find_functions(unit, address, &functions, 0))
        add_frame(symboliser, resolved, unit, NULL, location);
    VEC_EACH (function, &functions) {
        add_frame(symboliser, resolved, unit, function, location);
        if (dwarf_tag(function) != DW_TAG_inlined_subroutine)
            break;
        location = (struct location){
            dwarf_filesrc(files, number_attribute(function, DW_AT_call_file), NULL, NULL),
            number_attribute(function, DW_AT_call_line), number_attribute(function, DW_AT_call_column)};
    }
    vec_free(&functions);
}

static void open_symboliser(struct symboliser *symboliser)
{
    symboliser->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_module);
    symboliser->addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_address);
    symboliser->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_EACH (file, &symboliser->users_files->texts)
        vec_push(&symboliser->real_paths, path_resolved(".", *file));
}

const struct resolved_address *symbolise(struct symboliser *symboliser, const char *module, uint64_t address)
{
    if (!symboliser->modules)
        open_symboliser(symboliser);
    g_autofree char *key = g_strdup_printf("%" G_GINT64_MODIFIER "x %s", address, module);
    struct resolved_address *resolved = g_hash_table_lookup(symboliser->addresses, key);
    if (resolved)
        return resolved;
    resolved = g_new0(struct resolved_address, 1);
    g_hash_table_insert(symboliser->addresses, g_steal_pointer(&key), resolved);
    Dwfl_Module *opened = open_module(symboliser, *module ? module : symboliser->executable);
    const char *symbol = opened ? dwfl_module_addrname(opened, address) : NULL;
    resolved->symbol = symbol ? symbol : "";
    Dwarf_Addr bias;
    Dwarf_Die *unit = opened ? dwfl_module_addrdie(opened, address, &bias) : NULL;
    if (unit && dwarf_haspc(unit, address - bias) > 0)
        add_frames(symboliser, resolved, unit, address - bias);
    return resolved;
}

void symboliser_free(struct symboliser *symboliser)
{
    if (!symboliser->modules)
        return;
    g_hash_table_unref(symboliser->addresses);
    g_hash_table_unref(symboliser->spellings);
    g_hash_table_unref(symboliser->modules);
    strings_free(&symboliser->real_paths);
    arena_free(&symboliser->arena);
}
