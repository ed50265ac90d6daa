/* Follows one resource along every path of a function, exceptions included. paths.c is the dataflow domain,
 * and step.c takes it over calls, for which it walks the callee once for each memory that it is entered with.
 */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_PATHS_H
#define GIMLET_THROWS_CHECKS_LEAKS_PATHS_H

#include "throws/checks/leaks/calls.h"
#include "throws/checks/leaks/values.h"
#include "throws/explain/trigger.h"

typedef uint32_t leak_source_id;

/* The statement by which a function gets the resource: the allocation, or a call that leads to it. */
struct leak_source {
    definition_id definition;
    const struct gim_node *statement;
    leak_source_id inner; /* the callee's source, or NO_ID */
    bool is_owned;        /* the resource arrives in a smart pointer */
};

/* The first exception that a path meets while it holds the resource. */
struct first_exception {
    const struct gim_node *statement; /* NULL on a normal path */
    definition_id definition;
    uint32_t type;
    definition_id handler_definition; /* of the last handler since, or NO_ID */
    location_id handler_location;
};

struct leak_path {
    struct leak_memory memory;
    uint32_t in_flight, handled; /* types, or NO_ID */
    struct first_exception first_exception;
};

typedef VEC(struct leak_path) path_vec;

struct walk_result {
    path_vec exits; /* with only the facts that outlive the call */
    /* A bit for each escape state in which a normal path releases the resource or hands it over. */
    unsigned settled_despite;
    uint64_t spent_budgets; /* a bit for each, callees included */
};

static_assert(BUDGET_COUNT <= 64, "each budget has a bit");

static inline uint64_t budget_bit(enum budget budget)
{
    return UINT64_C(1) << budget;
}

/* For one program. */
struct leak_search {
    const struct program *program;
    struct exception_net *net;
    struct call_index calls;
    struct triggers triggers;
    VEC(struct leak_source) sources;
    VEC(struct body *) bodies;
    VEC(struct walk_result *) summaries;
    struct map body_ids, summary_ids;
    uint32_t blocks_in_call; /* run since a function with a source last made a call */
    id_vec stack;            /* the definitions being walked */
};

struct leak_walk {
    struct dataflow flow;
    struct leak_search *search;
    struct leak_frame frame;
    leak_source_id source; /* or NO_ID */
    bool *leads_to_source; /* for each vertex */
    struct walk_result result;
    struct map seen, arrivals;
};

const struct body *search_body(struct leak_search *search, definition_id definition);
void search_free(struct leak_search *search);

static inline struct ownership search_library(const struct leak_search *search, symbol_id symbol)
{
    return library_ownership(&search->net->semantics->library, symbol);
}

/* Its depth is that of the search's stack. The caller frees the exits. */
struct walk_result walk_function(struct leak_search *search, definition_id definition, leak_source_id source,
                                 const struct leak_memory *entry);

/* For step.c. An exception leaves the statement that is being run. */
void walk_raise(struct leak_walk *walk, const struct gim_node *statement, uint32_t type,
                struct leak_path path);
void walk_leave(struct leak_walk *walk, struct leak_path path);
void walk_spend(struct leak_walk *walk, enum budget budget);
/* Returns true if `path` goes on to the next statement. Other outcomes go to the driver. */
bool step_over_call(struct leak_walk *walk, const struct gim_node *node, struct leak_path *path);

/* For a path of the outermost function. */
void path_print(const struct leak_walk *walk, const struct leak_path *path, FILE *stream);

#endif
