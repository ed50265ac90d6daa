/* Finds the statements behind an event, which has only their location. */
#ifndef GIMLET_THROWS_EXPLAIN_POSITIONS_H
#define GIMLET_THROWS_EXPLAIN_POSITIONS_H

#include "throws/build/exception_net.h"

/* A zeroed one is empty. */
struct call_positions {
    struct map indexed;        /* functions */
    struct multimap positions; /* by function and location */
};

/* Appends them: one as a rule, several in a macro. */
void event_positions(struct call_positions *index, struct linkage *linkage, const struct event *event,
                     id_vec *positions);
void call_positions_free(struct call_positions *index);

#endif
