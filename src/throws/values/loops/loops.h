/* The state at the head of a loop, made general enough to stand for all its remaining passes. */
#ifndef GIMLET_THROWS_VALUES_LOOPS_LOOPS_H
#define GIMLET_THROWS_VALUES_LOOPS_LOOPS_H

#include "throws/values/run.h"

/* What is supposed of a variable at the head. When a pass breaks one, a later one is tried. */
enum carrying {
    CARRIED_SAME,
    CARRIED_IN_STEPS, /* it moves by `stride` in each pass */
    CARRIED_WITHIN,   /* a pointer keeps its base, or a set its keys */
    CARRIED_FREELY,
};

struct carried {
    uint32_t slot; /* a register, or NO_ID for `place` */
    struct memory_place place;
    enum carrying carrying;
    wide stride;
    term_id entry, head, back; /* before the general passes, at the start of one, and at its end */
    term_id unknown;           /* the leaf in `head` that varies, if it has its own */
};

/* Memory that the passes write, other than single places. */
struct blur {
    term_id address, length;
    region_set regions;
};

struct general_loop {
    struct activation *frame;
    uint32_t position;
    struct path_state entry, head, back;
    uint32_t since;  /* what is born later may differ from pass to pass */
    uint32_t oldest; /* what is born later is a rehearsal's own */
    term_id passes;  /* how many are done */
    VEC(struct carried) carried;
    VEC(struct blur) blurs;
    region_set havoc;
    uint32_t first_test, first_size; /* of those that the last rehearsal met */
};

/* If so, the run is marked as starved. */
static inline bool loop_runs_out_of_steps(const struct general_loop *loop)
{
    struct run *run = loop->frame->run;
    bool is_out = run_steps(run) > loop->frame->last_step + run->values->call_steps;
    run->is_starved |= is_out;
    return is_out;
}

/* carried.c */
/* Makes `head` from `entry`. */
void loop_generalise(struct general_loop *loop);
/* Learns from a pass from `head` to `back`. Returns true if `head` was not general enough. */
bool loop_learn(struct general_loop *loop);
/* A head that needs no rehearsal. */
void loop_generalise_bluntly(struct general_loop *loop);

/* inductive.c. Adds to the path of `head` the guesses that hold on entry and that a pass keeps. */
void loop_assume_invariants(struct general_loop *loop);

#endif
