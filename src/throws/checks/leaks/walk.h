/* Follows one resource along every path of a function, exceptions included. walk.c moves between blocks,
 * and step.c over calls, for which it walks the callee once for each memory that it is entered with. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_WALK_H
#define GIMLET_THROWS_CHECKS_LEAKS_WALK_H

#include "throws/checks/leaks/calls.h"
#include "throws/checks/leaks/library.h"
#include "throws/checks/leaks/values.h"

/* The statement by which a function gets the resource: the allocation, or a call that leads to it. */
struct leak_source {
    definition_id definition;
    const struct gim_node *statement;
    uint32_t inner; /* the callee's source, or NO_ID */
    bool is_owned;  /* the resource arrives in a smart pointer */
};

/* The first exception that a path meets while it holds the resource. */
struct mishap {
    const struct gim_node *statement; /* NULL on a normal path */
    uint32_t definition, type;
    uint32_t handler_definition, handler_location; /* of the last handler since; location 0 for none */
};

struct leak_path {
    struct memory memory;
    uint32_t in_flight, handled; /* types, or NO_ID */
    struct mishap mishap;
};

typedef VEC(struct leak_path) path_vec;

struct walk_result {
    path_vec exits;           /* with only the facts that outlive the call */
    unsigned settled_despite; /* a bit for each doubt with which a normal path releases it or hands it over */
};

/* For one program. */
struct leak_search {
    const struct program *program;
    struct exception_net *net;
    struct call_index calls;
    VEC(struct leak_source) sources;
    VEC(struct body *) bodies;
    VEC(struct walk_result *) summaries;
    VEC(const struct library_function *) library;
    struct map body_ids, summary_ids, library_ids;
    uint32_t blocks_in_call; /* run since a function with a source last made a call */
    id_vec stack;            /* the definitions being walked */
};

struct pending_path {
    uint32_t block, index;
    struct leak_path path;
};

struct leak_walk {
    struct leak_search *search;
    struct leak_frame frame;
    uint32_t source;       /* or NO_ID */
    bool *leads_to_source; /* for each block */
    struct walk_result result;
    VEC(struct pending_path) normal, exceptional;
    struct map seen, arrivals;
};

const struct body *search_body(struct leak_search *search, definition_id definition);
const struct library_function *search_library(struct leak_search *search, symbol_id symbol);
void search_free(struct leak_search *search);

/* Its depth is that of the search's stack. The caller frees the exits. */
struct walk_result walk_function(struct leak_search *search, definition_id definition, uint32_t source,
                                 const struct memory *entry);

/* For step.c. */
void walk_continue(struct leak_walk *walk, block_id block, uint32_t index, struct leak_path path);
void walk_raise(struct leak_walk *walk, block_id block, const struct gim_node *statement, uint32_t type,
                struct leak_path path);
void walk_leave(struct leak_walk *walk, struct leak_path path);
/* Returns true if `path` goes on to the next statement. Other outcomes go to the walk. */
bool step_over_call(struct leak_walk *walk, block_id block, uint32_t index, struct leak_path *path);

#endif
