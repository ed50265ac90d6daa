/* The symbols of all units. Which definition a symbol means depends on the program: see program.h. */
#ifndef GIMLET_GRAPH_LINK_LINK_H
#define GIMLET_GRAPH_LINK_LINK_H

#include "base/location.h"
#include "base/names.h"
#include "graph/unit.h"

typedef uint32_t symbol_id, definition_id;

/* One for each name with external linkage, and one for each unit's own function or global. */
struct symbol {
    uint32_t unit, decl; /* its first declaration */
    uint32_t first_definition, last_definition;
};

struct definition {
    uint32_t unit, decl;
    uint32_t next; /* of the same symbol, in the order of the units */
};

struct linkage {
    const struct unit *units;
    uint32_t unit_count;
    const struct binary *binaries;
    uint32_t binary_count;
    VEC(struct symbol) symbols;
    VEC(struct definition) definitions;
    VEC(struct gim_decl) defined; /* a copy of each definition's decl: callers ask for those in no order */
    bool *is_visited;             /* by unit, since the pages were last released */
    uint64_t visited_bytes;
    uint32_t **symbol_ids; /* [unit][decl]; NO_ID for what is no function or global */
    struct names public_names;
    id_vec public_symbols; /* by id in public_names */

    char *working_directory;
    const folder_move_vec *moves;
    struct names spellings; /* absolute, but with their links */
    string_vec real_paths;  /* by id in spellings */
    struct names absolute_paths;
    string_vec shown_paths; /* by id in absolute_paths */
    struct map path_ids;    /* (unit, string) to such an id */
};

void linkage_init(struct linkage *linkage, const struct unit_set *set);
void linkage_free(struct linkage *linkage);
/* Says that a definition's code is about to be read. A pass that goes through the units in order then keeps
 * only some of them in memory. */
void linkage_visit(struct linkage *linkage, definition_id definition);
void linkage_release_pages(struct linkage *linkage);
/* The symbol with external linkage of this name, or NO_ID. */
uint32_t linkage_find(const struct linkage *linkage, const char *name);

/* One spelling for each file, however the units name it. It lasts as long as the linkage. */
const char *linkage_path(struct linkage *linkage, unit_id unit, string_id string);
struct location linkage_location(struct linkage *linkage, unit_id unit, location_id location);

static inline uint32_t linkage_symbol(const struct linkage *linkage, unit_id unit, decl_id decl)
{
    return linkage->symbol_ids[unit][decl];
}

static inline const struct gim_decl *symbol_decl(const struct linkage *linkage, symbol_id symbol)
{
    const struct symbol *entry = &linkage->symbols.items[symbol];
    return &linkage->units[entry->unit].decls[entry->decl];
}

static inline const char *symbol_name(const struct linkage *linkage, symbol_id symbol)
{
    return unit_string(&linkage->units[linkage->symbols.items[symbol].unit],
                       symbol_decl(linkage, symbol)->link_name);
}

static inline const struct unit *definition_unit(const struct linkage *linkage, definition_id definition)
{
    return &linkage->units[linkage->definitions.items[definition].unit];
}

static inline const struct gim_decl *definition_decl(const struct linkage *linkage, definition_id definition)
{
    return &linkage->defined.items[definition];
}

static inline bool function_may_trap(const struct linkage *linkage, definition_id function)
{
    return definition_unit(linkage, function)->nodes[definition_decl(linkage, function)->value].flags &
           NODE_MAY_TRAP;
}

static inline uint32_t definition_symbol(const struct linkage *linkage, definition_id definition)
{
    const struct definition *entry = &linkage->definitions.items[definition];
    return linkage_symbol(linkage, entry->unit, entry->decl);
}

struct location definition_location(struct linkage *linkage, definition_id definition);
/* A new string, demangled and short. */
char *symbol_display_name(const struct linkage *linkage, symbol_id symbol);
/* Declared in a system header, or by the compiler itself. */
bool decl_is_system(const struct unit *unit, const struct gim_decl *decl);

#define DEFINITION_EACH(definition, linkage, symbol)                                                         \
    for (definition_id definition = (linkage)->symbols.items[symbol].first_definition;                       \
         (definition) != NO_ID; (definition) = (linkage)->definitions.items[definition].next)

#endif
