/* Where the threads of a function's own variables have been started and not yet joined. */
#ifndef GIMLET_THROWS_CHECKS_JOINABLE_H
#define GIMLET_THROWS_CHECKS_JOINABLE_H

#include "analysis/monitor.h"
#include "graph/cfg.h"
#include "throws/checks/thread_uses.h"

enum thread_loss {
    LOSS_NONE,
    LOSS_BY_UNWINDING, /* before the next handler is met */
    LOSS_AT_SCOPE_END,
    LOSS_BY_ASSIGNMENT,
    LOSS_NEVER_JOINED, /* a member or a global, which is reported where it starts */
};

/* What would be destroyed while it runs. */
struct unjoined {
    enum thread_loss loss;
    decl_id thread; /* the first such variable, if there is one */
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
/* For the statement itself, without an exception. */
struct unjoined joinable_lost_at(const struct joinable *joinable, block_id block, uint32_t index);
/* For one that no handler of a `try` takes. */
struct unjoined joinable_past_handlers(const struct joinable *joinable, scope_id try);

#endif
