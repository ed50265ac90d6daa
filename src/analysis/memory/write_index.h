/* Where the program writes each field and global, and where it calls each function. */
#ifndef GIMLET_ANALYSIS_MEMORY_WRITE_INDEX_H
#define GIMLET_ANALYSIS_MEMORY_WRITE_INDEX_H

#include "analysis/memory/addresses.h"
#include "analysis/memory/invariants.h"

struct write_site {
    struct region_writer writer;
    symbol_id global; /* that the target lies in, or NO_ID */
    bool is_local;    /* it lies in a local variable */
    bool is_exposed;  /* of an address */
    node_id value;    /* of a store: an expression, or the call whose result it is; 0 if it is not known */
    type_id type;
};

struct caller {
    definition_id function;
    uint32_t position;
};

struct initialiser {
    definition_id function;
    struct statement_range statements;
    bool has_rival; /* another function has such statements for the same global */
};

struct write_index {
    bool is_complete; /* else the program is past the budget, and the rest is empty */
    VEC(struct write_site) sites;
    struct multimap by_owner, by_global;
    struct multimap by_record; /* whole records, by their regions */
    id_vec records;
    region_set zeroed;
    region_set opaque;                            /* what is written in ways that no site shows */
    region_set mutables;                          /* what is written in constant objects */
    struct map written_locals, addressed_globals; /* by unit and decl, other than by name; by symbol */

    VEC(struct initialiser) initialisers;
    struct map initialiser_ids; /* by symbol */
    struct map guarded_names;

    VEC(struct caller) calls;
    struct multimap by_callee, by_set, sets_of_callee;
    struct map open_functions; /* which code out of view may call */
};

void write_index_build(struct write_index *index, struct addresses *addresses);
void write_index_free(struct write_index *index);

/* Whether an OP_AGGREGATE of an array gives every item a value. */
bool aggregate_fills_array(const struct unit *unit, const struct gim_node *aggregate);

#endif
