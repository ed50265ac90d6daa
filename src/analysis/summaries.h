/* What functions do together with all that they call. Summaries are made on demand, callees first, and those
 * of a recursion are revised together until they settle. */
#ifndef GIMLET_ANALYSIS_SUMMARIES_H
#define GIMLET_ANALYSIS_SUMMARIES_H

#include "base/arena.h"
#include "base/map.h"

struct summaries;

/* A function is any id that the user chooses, such as a symbol or a definition. A summary starts zeroed. */
struct summary_rules {
    size_t size;
    /* Called once for each function: notes what its own body does, and lists the callees that matter. */
    void (*survey)(struct summaries *table, uint32_t function, void *summary, id_vec *callees);
    /* Takes in the callees' summaries, through summaries_get. Returns true if this one changed. */
    bool (*revise)(struct summaries *table, uint32_t function, void *summary, const id_vec *callees);
    void (*free)(void *summary); /* may be NULL */
};

/* Set `rules` and `context`, and zero the rest. */
struct summaries {
    const struct summary_rules *rules;
    void *context;

    struct map ids; /* by function */
    VEC(struct summary_entry) entries;
    struct arena arena;
    bool is_busy;
};

/* It stays where it is until the table is freed. The rules may ask only for callees that they listed. */
const void *summaries_get(struct summaries *table, uint32_t function);
void summaries_free(struct summaries *table);

#endif
