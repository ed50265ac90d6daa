#include "graph/link/link.h"

#include "base/demangle.h"

enum { MOST_VISITED_BYTES = 192 << 20 };

static uint32_t declare(struct linkage *linkage, unit_id unit, decl_id decl)
{
    const struct gim_decl *entry = &linkage->units[unit].decls[decl];
    if (entry->flags & DECL_IS_PUBLIC) {
        uint32_t name =
            names_intern(&linkage->public_names, unit_string(&linkage->units[unit], entry->link_name));
        if (name < linkage->public_symbols.count)
            return linkage->public_symbols.items[name];
        vec_push(&linkage->public_symbols, linkage->symbols.count);
    }
    vec_push(&linkage->symbols, (struct symbol){unit, decl, NO_ID, NO_ID});
    return linkage->symbols.count - 1;
}

static void define(struct linkage *linkage, symbol_id symbol, unit_id unit, decl_id decl)
{
    struct symbol *entry = &linkage->symbols.items[symbol];
    if (entry->first_definition == NO_ID)
        entry->first_definition = linkage->definitions.count;
    else
        linkage->definitions.items[entry->last_definition].next = linkage->definitions.count;
    entry->last_definition = linkage->definitions.count;
    vec_push(&linkage->definitions, (struct definition){unit, decl, NO_ID});
    vec_push(&linkage->defined, linkage->units[unit].decls[decl]);
}

/* The C library's headers put inline functions in front of its own, under the same symbol. Taken for the
 * definition, one would call itself and never return. */
static bool wraps_own_symbol(const struct unit *unit, decl_id id)
{
    const struct gim_decl *decl = &unit->decls[id];
    if (decl->kind != DECL_FUNCTION || !(decl->flags & DECL_IS_SHARED))
        return false;
    const char *symbol = unit_string(unit, decl->link_name);
    if (g_str_has_prefix(symbol, "_Z") || !decl_is_system(unit, decl))
        return false;
    const struct gim_node *statements = function_part(unit, id, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
        if (callee && callee != id && g_str_equal(unit_string(unit, unit->decls[callee].link_name), symbol))
            return true;
    }
    return false;
}

void linkage_init(struct linkage *linkage, const struct unit_set *set)
{
    *linkage = (struct linkage){.units = set->units.items,
                                .unit_count = set->units.count,
                                .binaries = set->binaries.items,
                                .binary_count = set->binaries.count,
                                .moves = &set->moves};
    linkage->working_directory = g_get_current_dir();
    linkage->is_visited = g_new0(bool, linkage->unit_count + 1);
    linkage->symbol_ids = g_new(uint32_t *, linkage->unit_count);
    for (uint32_t u = 0; u < linkage->unit_count; u++) {
        const struct unit *unit = &linkage->units[u];
        linkage->symbol_ids[u] = ids_new_unset(unit_count(unit, TABLE_DECLS));
        for (uint32_t d = 1; d < unit_count(unit, TABLE_DECLS); d++) {
            if (unit->decls[d].kind != DECL_FUNCTION && unit->decls[d].kind != DECL_GLOBAL)
                continue;
            linkage->symbol_ids[u][d] = declare(linkage, u, d);
            if (unit->decls[d].flags & DECL_IS_DEFINED && !wraps_own_symbol(unit, d))
                define(linkage, linkage->symbol_ids[u][d], u, d);
        }
        /* The spelling that the user gave a source wins over any other. */
        linkage_path(linkage, u, unit->header->source);
        unit_release_pages(unit);
    }
}

void linkage_free(struct linkage *linkage)
{
    for (uint32_t u = 0; u < linkage->unit_count; u++)
        g_free(linkage->symbol_ids[u]);
    g_free((void *)linkage->symbol_ids);
    vec_free(&linkage->symbols);
    vec_free(&linkage->definitions);
    vec_free(&linkage->defined);
    g_free(linkage->is_visited);
    names_free(&linkage->public_names);
    vec_free(&linkage->public_symbols);
    g_free(linkage->working_directory);
    names_free(&linkage->spellings);
    strings_free(&linkage->real_paths);
    names_free(&linkage->absolute_paths);
    strings_free(&linkage->shown_paths);
    map_free(&linkage->path_ids);
}

void linkage_visit(struct linkage *linkage, definition_id definition)
{
    unit_id unit = linkage->definitions.items[definition].unit;
    if (linkage->is_visited[unit])
        return;
    if (linkage->visited_bytes > MOST_VISITED_BYTES)
        linkage_release_pages(linkage);
    linkage->is_visited[unit] = true;
    linkage->visited_bytes += linkage->units[unit].header->size;
}

void linkage_release_pages(struct linkage *linkage)
{
    for (unit_id unit = 0; unit < linkage->unit_count; unit++) {
        linkage->is_visited[unit] = false;
        unit_release_pages(&linkage->units[unit]);
    }
    linkage->visited_bytes = 0;
}

uint32_t linkage_find(const struct linkage *linkage, const char *name)
{
    uint32_t id = names_find(&linkage->public_names, name);
    return id == NO_ID ? NO_ID : linkage->public_symbols.items[id];
}

/* Links are followed, so that a file that is reached in two ways has each finding once. */
static const char *real_path(struct linkage *linkage, const char *folder, const char *path)
{
    g_autofree char *spelling = g_build_filename(g_path_is_absolute(path) ? "/" : folder, path, NULL);
    uint32_t id = names_intern(&linkage->spellings, spelling);
    if (id == linkage->real_paths.count) {
        char *real = realpath(spelling, NULL);
        vec_push(&linkage->real_paths, real ? real : g_canonicalize_filename(spelling, NULL));
    }
    return linkage->real_paths.items[id];
}

/* A stored unit may have been made in another checkout. */
static char *path_now(struct linkage *linkage, const struct unit *unit, const char *real)
{
    return unit->is_stored ? moves_apply(linkage->moves, real) : g_strdup(real);
}

const char *linkage_path(struct linkage *linkage, unit_id unit, string_id string)
{
    uint32_t id = map_get(&linkage->path_ids, map_pair(unit, string));
    if (id != NO_ID)
        return linkage->shown_paths.items[id];
    const struct unit *source = &linkage->units[unit];
    const char *path = unit_string(source, string);
    g_autofree char *folder =
        g_canonicalize_filename(unit_string(source, source->header->directory), linkage->working_directory);
    g_autofree char *absolute =
        *path ? path_now(linkage, source, real_path(linkage, folder, path)) : g_strdup("");
    id = names_intern(&linkage->absolute_paths, absolute);
    if (id == linkage->shown_paths.count) {
        g_autofree char *folder_now = path_now(linkage, source, folder);
        bool is_usable_here = !g_path_is_absolute(path) &&
                              g_str_equal(folder_now, linkage->working_directory) &&
                              g_str_equal(real_path(linkage, folder_now, path), absolute);
        while (g_str_has_prefix(path, "./"))
            path += 2;
        vec_push(&linkage->shown_paths, g_strdup(is_usable_here ? path : absolute));
    }
    map_set(&linkage->path_ids, map_pair(unit, string), id);
    return linkage->shown_paths.items[id];
}

struct location linkage_location(struct linkage *linkage, unit_id unit, location_id location)
{
    const struct gim_location *entry = &linkage->units[unit].locations[location];
    return (struct location){linkage_path(linkage, unit, entry->file), entry->line, entry->column};
}

struct location definition_location(struct linkage *linkage, definition_id definition)
{
    return linkage_location(linkage, linkage->definitions.items[definition].unit,
                            definition_decl(linkage, definition)->location);
}

bool decl_is_system(const struct unit *unit, const struct gim_decl *decl)
{
    if (decl->location)
        return unit->locations[decl->location].flags & LOCATION_SYSTEM;
    return decl->flags & (DECL_IS_BUILTIN | DECL_IS_ARTIFICIAL);
}

char *symbol_display_name(const struct linkage *linkage, symbol_id symbol)
{
    const char *name = symbol_name(linkage, symbol);
    if (strstr(name, "__static_initialization_and_destruction") || g_str_has_prefix(name, "_GLOBAL__sub_I"))
        return g_strdup("(static initialisers)");
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    if (decl_is_system(unit, symbol_decl(linkage, symbol)))
        return demangle_bare(name);
    /* GCC numbers a C function's static variables and nested functions. */
    return g_str_has_prefix(name, "_Z") ? demangle_short(name) : g_strndup(name, strcspn(name, "."));
}
