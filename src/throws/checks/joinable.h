/* Where the threads of a function's own variables have been started and not yet joined. */
#ifndef GIMLET_THROWS_CHECKS_JOINABLE_H
#define GIMLET_THROWS_CHECKS_JOINABLE_H

#include "analysis/monitor.h"
#include "graph/cfg.h"
#include "throws/checks/thread_uses.h"

/* What unwinding would destroy while it runs, before the next handler is met. */
struct unjoined {
    decl_id thread; /* the first such variable; 0 if there is none */
    bool is_sure;   /* one runs on every path */
};

/* Zeroed, it has no threads. */
struct joinable {
    struct map ids; /* by block and index, or by NO_ID and scope */
    VEC(struct unjoined) all;
};

void joinable_find(struct joinable *joinable, struct monitor *monitor, struct thread_uses *uses,
                   definition_id function, const struct cfg *cfg);
void joinable_free(struct joinable *joinable);
/* For an exception from the statement at `index` of a block. */
struct unjoined joinable_at_call(const struct joinable *joinable, block_id block, uint32_t index);
/* For a destructor that runs without an exception. */
struct unjoined joinable_destroyed_at(const struct joinable *joinable, block_id block, uint32_t index);
/* For one that no handler of a `try` takes. */
struct unjoined joinable_past_handlers(const struct joinable *joinable, scope_id try);

#endif
