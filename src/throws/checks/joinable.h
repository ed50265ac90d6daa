/* Where a function's own std::thread variables have been started and not yet joined. */
#ifndef GIMLET_THROWS_CHECKS_JOINABLE_H
#define GIMLET_THROWS_CHECKS_JOINABLE_H

#include "graph/cfg.h"

/* A bit for each of the first 32 such variables. */
struct thread_state {
    uint32_t maybe, surely;
};

struct joinable {
    const struct cfg *cfg;
    id_vec variables;             /* decls; empty in most functions, and then the rest is NULL */
    struct thread_state *entries; /* for each block */
    struct thread_state *raised;  /* for each scope: when an exception arrives */
    uint32_t *destroyed;          /* for each scope: the bits of the variables that its cleanup destroys */
};

void joinable_find(struct joinable *joinable, const struct cfg *cfg, uint32_t function);
void joinable_free(struct joinable *joinable);
/* The state in which the statement at `index` of a block throws. */
struct thread_state joinable_at(const struct joinable *joinable, uint32_t block_index, uint32_t index);
/* The variables that are destroyed from `scope` outwards, before any handler is met. */
uint32_t joinable_destroyed(const struct joinable *joinable, scope_id scope);

#endif
