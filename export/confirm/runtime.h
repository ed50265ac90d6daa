/* The runtime of `gimlet throws --confirm`. It is preloaded into the user's program, inside the sandbox. */
#ifndef GIMLET_EXPORT_CONFIRM_RUNTIME_H
#define GIMLET_EXPORT_CONFIRM_RUNTIME_H

#include "confirm/protocol.h"

#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

enum { COVERAGE_BITS = 16, COVERAGE_SIZE = 1 << COVERAGE_BITS };

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* start.c */
extern uint8_t *coverage;
extern bool is_in_main;

/* server.c: forks once for each input, and returns only in the forks. */
void serve(void);

/* surroundings.c */
extern char *run_arguments[MOST_ARGUMENTS + 2];
extern int run_argument_count;
void surroundings_open(void);
/* In the server, before and after each run. */
void surroundings_prepare(const uint8_t *bytes, uint32_t size);
void surroundings_clean(void);
/* In the fork. */
void surroundings_enter(void);

/* comparisons.c: it logs while this is set. */
extern EXPORTED struct comparison_log *gimlet_comparisons;
void comparisons_open(void);

/* crashes.c */
void crashes_open(struct crash *shared);
void crashes_enter(void);

#endif
