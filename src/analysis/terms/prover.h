/* Proves linear inequalities between integers, by Fourier-Motzkin elimination with rounding. Nothing wraps
 * here: a user states a machine's sum only where it is exact. What is proved is true; the rest may be too. */
#ifndef GIMLET_ANALYSIS_TERMS_PROVER_H
#define GIMLET_ANALYSIS_TERMS_PROVER_H

#include "base/map.h"

/* Holds any signed or unsigned machine integer, and sums of them. */
__extension__ typedef __int128 wide;

#define WIDE_UNBOUNDED ((wide)1 << 100)

struct interval {
    wide low, high;
};

#define INTERVAL_ALL ((struct interval){-WIDE_UNBOUNDED, WIDE_UNBOUNDED})

/* An unknown is any number that the user chooses for it. It may appear twice in a sum. */
struct addend {
    uint32_t unknown;
    int64_t coefficient;
};

/* The addends plus the constant are at least 0. */
struct inequality {
    const struct addend *addends;
    uint32_t count;
    wide constant;
};

/* Zeroed, it assumes nothing. */
struct prover {
    struct interval (*range)(void *context, uint32_t unknown); /* or NULL */
    void *context;
    bool ran_out;   /* the last proof failed, and was cut short by BUDGET_PROOF_SIZE */
    id_vec support; /* the tags of the premises that the last proof used, in the order of assuming */

    VEC(struct premise) premises;
    VEC(struct addend) addends;
};

void prover_assume(struct prover *prover, struct inequality premise, uint32_t tag);
/* Keeps the first `count` premises. */
void prover_retract(struct prover *prover, uint32_t count);
/* Looks only at the premises that shared unknowns connect with the goal. */
bool prover_shows(struct prover *prover, struct inequality goal);
/* Whether the premises contradict each other. The first ones count most. */
bool prover_refutes(struct prover *prover);
void prover_free(struct prover *prover);

int64_t common_divisor(int64_t a, int64_t b);

struct premise {
    uint32_t first, count, tag;
    wide constant;
};

#endif
