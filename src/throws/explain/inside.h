/* The part of an exception's way that lies inside a library. The solver takes it as born at the user's call.
 */
#ifndef GIMLET_THROWS_EXPLAIN_INSIDE_H
#define GIMLET_THROWS_EXPLAIN_INSIDE_H

#include "throws/answers.h"
#include "throws/solve/solve.h"

/* Set the first two, and zero the rest. */
struct library_exits {
    const struct exception_net *net;
    const struct solution *solution;
    bool is_indexed;
    struct multimap nodes; /* by net and colour */
};

/* Appends the nodes at which the exception of a birth leaves the bodies that the user's call runs. There are
 * none if the call's own model or summary throws it. */
void library_exits_of(struct library_exits *exits, const struct edge *birth, id_vec *nodes);
void library_exits_free(struct library_exits *exits);

/* A true throw behind a birth. */
struct inner_throw {
    uint32_t event;
    id_vec calls; /* the events of the calls in system headers that it leaves, innermost first */
};

typedef VEC(struct inner_throw) inner_throw_vec;

/* The nearest `most` of them; if there is none, the birth itself. */
void inner_throws_find(struct library_exits *exits, const struct edge *birth, uint32_t most,
                       inner_throw_vec *throws);
void inner_throws_free(inner_throw_vec *throws);

/* Appends the functions of prebuilt libraries below an event, if it raises from their summary. */
void prebuilt_trail_of(const struct exception_net *net, uint32_t event, machine_step_vec *trail);
/* "'f' of libx.so" */
const char *machine_step_text(struct throws_answers *answers, const struct machine_step *step);

/* Appends the steps from the true throw up to the user's call: all of them, or folded into the first. */
void add_inside_steps(struct throws_answers *answers, struct library_exits *exits, const struct edge *birth,
                      const char *type, bool is_whole, step_vec *path);

#endif
