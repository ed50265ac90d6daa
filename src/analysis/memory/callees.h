/* What a call runs: bodies, and external functions, of which only traits are known. */
#ifndef GIMLET_ANALYSIS_MEMORY_CALLEES_H
#define GIMLET_ANALYSIS_MEMORY_CALLEES_H

#include "analysis/memory/regions.h"
#include "analysis/pointers/pointers.h"

/* With none of these, a function writes what its arguments point to unless that is const, and `errno`. It
 * calls the functions that it is given, and keeps nothing. Most are roles: docs/models.md. */
enum external_trait {
    EXTERNAL_UNKNOWN = 1 << 0, /* not of the C or C++ library */
    EXTERNAL_ANYTHING = 1 << 1,
    EXTERNAL_STANDARD = 1 << 2, /* of the C++ library */
    EXTERNAL_WRITES_NOTHING = 1 << 3,
    EXTERNAL_READS_EXTRAS = 1 << 4,
    EXTERNAL_WRITES_BEHIND = 1 << 5,
    EXTERNAL_SETS_GLOBALS = 1 << 6,
    EXTERNAL_HANDS_ON = 1 << 7,
    EXTERNAL_FRESH = 1 << 8,
    EXTERNAL_COPIES = 1 << 9,
    EXTERNAL_FILLS = 1 << 10,
    EXTERNAL_RETURNS_FIRST = 1 << 11,
    EXTERNAL_SYNCHRONISES = 1 << 12,
    EXTERNAL_ATOMIC = 1 << 13,
    EXTERNAL_DEFERS = 1 << 14, /* the functions that it is given run at some other time */
    EXTERNAL_RUNS_CONCURRENTLY = 1 << 15,
    EXTERNAL_DESTRUCTOR = 1 << 16,
    EXTERNAL_THROWS = 1 << 17,
    EXTERNAL_ENDS_CATCH = 1 << 18,
    EXTERNAL_KEEPS_ERRNO = 1 << 19,
    EXTERNAL_RUNTIME = 1 << 20,
    EXTERNAL_HANDLES_EXTRAS = 1 << 21,
    EXTERNAL_LENDS_FUNCTION = 1 << 22,
};

struct external {
    symbol_id symbol; /* NO_ID for an operation of GCC, or a target out of view */
    uint32_t traits;
};

typedef VEC(struct external) external_vec;

struct callee_list {
    id_vec bodies;
    external_vec externals;
    uint32_t set; /* a set of targets whose bodies run too, or NO_ID; callees_of_target_set lists them */
};

/* Bodies that code out of view runs. */
enum hidden_callers {
    HIDDEN_UNKNOWN,    /* those whose address got out */
    HIDDEN_OVERRIDES,  /* the virtual functions and callbacks that the library's streams call */
    HIDDEN_EXCEPTIONS, /* the destructors of what is thrown */
    HIDDEN_THREADS,
    HIDDEN_CONCURRENT, /* those, and the signal handlers */
    HIDDEN_CALLBACKS,  /* any that an external function is given */
    HIDDEN_COUNT,
};

/* Set the first four, and zero the rest. `points_to` may be NULL. */
struct callee_table {
    struct reach *reach;
    const struct points_to *points_to;
    struct regions *regions;
    struct library *library;

    struct map by_symbol, by_set, identities;
    VEC(struct callee_list *) sets;
    id_vec reached, hidden[HIDDEN_COUNT];
    bool has_hidden, calls_unknown, calls_missing, lends_buffers, lends_functions;
};

/* A statement or an initialiser's place in the program. */
struct code_site {
    definition_id definition;
    const struct unit *unit;
    uint32_t position;
};

void callee_table_free(struct callee_table *table);
void callee_list_free(struct callee_list *list);

/* Whether a direct call is to an inline function that was left out, since the call cannot run. */
bool call_is_dead(const struct linkage *linkage, struct code_site site, decl_id callee);
/* Replaces the list. */
void callees_of_call(struct callee_table *table, struct code_site site, const struct gim_node *call,
                     struct callee_list *list);
const id_vec *callees_of_target_set(struct callee_table *table, uint32_t set);
/* Appends the bodies that an external function is given to call. */
void callees_of_callbacks(struct callee_table *table, const struct unit *unit, const struct gim_node *call,
                          struct external external, id_vec *bodies);
/* The first call reads the whole program, and sets `lends_buffers`, `calls_unknown`, and `calls_missing` if
 * one of those functions is the user's own. */
const id_vec *callees_hidden(struct callee_table *table, enum hidden_callers callers);
/* The functions and globals that the program can reach, ascending. */
const id_vec *callees_reached(struct callee_table *table);
bool callees_reach(struct callee_table *table, definition_id definition);
/* What a budget of the whole program is reported for. */
definition_id callees_first_function(struct callee_table *table);
/* The parameter that a function does nothing but return, as `std::move` does; else NO_ID. */
uint32_t callees_returned_parameter(struct callee_table *table, definition_id function);

/* The type that an external function takes an argument to point to, with its qualifiers; else 0. */
type_id external_pointee(const struct unit *unit, const struct gim_node *call, uint32_t index);
bool external_writes_argument(struct external external, const struct unit *unit, const struct gim_node *call,
                              uint32_t index);
/* Whether it may run HIDDEN_OVERRIDES. */
bool external_calls_overrides(struct callee_table *table, struct external external, const struct unit *unit,
                              const struct gim_node *call);
/* A method that may hand out the elements of a summarised object, but does not change the object. */
bool method_is_accessor(struct library *library, const struct unit *unit, decl_id function);

static inline const struct gim_node *site_statements(const struct linkage *linkage, definition_id function)
{
    return function_part(definition_unit(linkage, function), linkage->definitions.items[function].decl,
                         FUNCTION_STATEMENTS);
}

static inline const struct gim_node *site_parameters(const struct linkage *linkage, definition_id function)
{
    return function_part(definition_unit(linkage, function), linkage->definitions.items[function].decl,
                         FUNCTION_PARAMETERS);
}

#endif
