/* Proves that a library call cannot fail its check, because the user's code has just made the same one. */
#ifndef GIMLET_THROWS_CHECKS_GUARDS_GUARDS_H
#define GIMLET_THROWS_CHECKS_GUARDS_GUARDS_H

#include "analysis/monitor.h"
#include "graph/cfg.h"
#include "graph/link/program.h"
#include "library/library.h"

struct guard {
    const char *exception; /* the class that the library cannot throw here; NULL if nothing is proved */
    const char *check; /* a static phrase for the proof, such as "has_value()"; NULL if it is the library's */
    location_id location; /* of the check, in the function's unit */
};

/* What is known of a program, and of the function that was last asked about. */
struct guard_prover;

struct guard_prover *guard_prover_new(const struct program *program, struct library *library,
                                      struct monitor *monitor);
void guard_prover_free(struct guard_prover *prover);
/* Must come before the questions about a function. The graph must outlive them. */
void guard_prover_enter(struct guard_prover *prover, definition_id definition, const struct cfg *cfg);
/* The guard of the call at `index` in a block. */
struct guard guard_of_call(struct guard_prover *prover, block_id block, uint32_t index);

#endif
