/* The budgets that ran out on the way to a result. They travel with it, so that each site whose verdict they
 * weaken reports them, however the result was shared. */
#ifndef GIMLET_ALLOCS_SPENT_H
#define GIMLET_ALLOCS_SPENT_H

#include "analysis/monitor.h"

#include <assert.h>

/* A bit for each budget of `allocs`. */
typedef uint16_t budget_set;

enum {
    FIRST_ALLOCS_BUDGET = BUDGET_SIZE_STEPS,
    ALLOCS_BUDGET_COUNT = BUDGET_MEMBER_DEPTH - BUDGET_SIZE_STEPS + 1
};
static_assert(ALLOCS_BUDGET_COUNT <= 16, "a budget_set holds them all");

static inline budget_set budget_set_of(enum budget budget)
{
    unsigned bit = (unsigned)budget - FIRST_ALLOCS_BUDGET;
    assert(bit < ALLOCS_BUDGET_COUNT);
    return (budget_set)(1U << bit);
}

static inline void budget_set_report(budget_set spent, struct monitor *monitor, definition_id function)
{
    for (unsigned bit = 0; bit < ALLOCS_BUDGET_COUNT; bit++)
        if (spent & 1U << bit)
            budget_spent(monitor, (enum budget)(FIRST_ALLOCS_BUDGET + bit), function);
}

#endif
