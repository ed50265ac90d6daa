/* How a run died, and where, as its stacks tell. */
#ifndef GIMLET_CONFIRM_MATCH_DIAGNOSIS_H
#define GIMLET_CONFIRM_MATCH_DIAGNOSIS_H

#include "confirm/match/symboliser.h"
#include "confirm/protocol.h"

enum death {
    DEATH_BY_SIGNAL,     /* or by a call of abort with no exception about */
    DEATH_IN_HANDLER,    /* it called abort or std::terminate */
    DEATH_UNHANDLED,     /* no handler was found */
    DEATH_AT_BARRIER,    /* the exception met a function that may not throw */
    DEATH_EMPTY_RETHROW, /* `throw;` with no exception */
    DEATH_JOINABLE,      /* a thread was destroyed or assigned */
};

struct diagnosis {
    enum death death;
    uint32_t signal;
    const char *rule; /* the likeliest; NULL for a signal */
    /* As in a crash, and the first of them. Both are empty if no exception has a part in it. */
    char types[LONGEST_TYPES], type[LONGEST_TYPES];
    /* The user's innermost frames. Either may be NULL. */
    const struct source_frame *thrown_at, *ended_at;
    const char *callee;           /* the symbol that `thrown_at` calls; NULL or empty if unknown */
    bool is_too_deep;             /* the stack of the throw was cut before the user's code */
    struct settlement settlement; /* the frames that this was told from */
};

void diagnose(struct diagnosis *diagnosis, struct symboliser *symboliser, const struct crash *crash);

typedef VEC(const struct source_frame *) source_frame_vec;

/* Appends all the user's frames of one of the crash's stacks. */
void users_frames(source_frame_vec *frames, struct symboliser *symboliser, const struct crash *crash,
                  const struct call_stack *stack);

#endif
