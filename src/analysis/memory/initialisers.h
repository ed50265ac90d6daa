/* Tells the writes that make an object from those that change it. */
#ifndef GIMLET_ANALYSIS_MEMORY_INITIALISERS_H
#define GIMLET_ANALYSIS_MEMORY_INITIALISERS_H

#include "analysis/memory/callees.h"

struct statement_range {
    uint32_t first, last; /* empty if `first` is NO_ID */
};

/* The statements of a function that run only to initialise a global: all of a unit's static initialiser, or
 * those that a local static variable's guard encloses. */
struct statement_range initialising_statements(const struct linkage *linkage, definition_id function,
                                               decl_id global);

/* The same for a global and for the guard that says whether it is built. */
uint64_t guarded_name(const struct unit *unit, decl_id global);

/* A zeroed one is empty. */
struct initialiser_cache {
    struct map ids; /* by function and global */
    VEC(struct statement_range) ranges;
};

/* Whether the root of an lvalue is a constructor's own object, or a global in its initialiser. */
bool root_is_being_made(struct initialiser_cache *cache, const struct linkage *linkage, struct code_site site,
                        const struct gim_node *root);
void initialiser_cache_free(struct initialiser_cache *cache);

#endif
