/* Follows kept invariants through one run: it assumes them at boundaries, and checks them wherever a boundary
 * needs them. Each hook does nothing unless the run has a watch. */
#ifndef GIMLET_THROWS_VALUES_WATCH_H
#define GIMLET_THROWS_VALUES_WATCH_H

#include "throws/values/kept/kept.h"
#include "throws/values/loops/loops.h"

struct instance {
    term_id base;
    history_id written_since; /* it was checked for every boundary from this one on; 0 if it is not written */
};

struct watched {
    struct kept *kept;
    VEC(struct instance) instances;
    struct map instance_ids, instance_bases, written_bases, boundaries, assumptions;
    history_id scanned;
    bool is_addressed; /* the run has taken the address of a subject */
    bool is_all_written;
    bool was_whole; /* before the last call that was not run */
    bool is_lost;   /* code that was not run may have broken it anywhere */
};

enum watch_purpose {
    WATCH_TO_USE,
    WATCH_TO_KEEP,      /* in a writer */
    WATCH_TO_ESTABLISH, /* in the initialiser of a global; nothing is assumed */
};

/* Set the purpose and each `kept`, and zero the rest. */
struct watch {
    enum watch_purpose purpose;
    VEC(struct watched) all;
    bool has_failed; /* then nothing that the run shows is true */
    uint32_t start;  /* by the terms' clock */
};

/* After the parameters are bound. */
void watch_entry(struct run *run, const struct path_state *state);
void watch_statement(struct activation *frame, struct path_state *state, const struct gim_node *statement);
void watch_inlining(const struct running_call *call, definition_id body);
void watch_before_effects(const struct running_call *call, const struct call_effects *effects);
void watch_after_effects(const struct running_call *call, history_id before);
/* After an aggregate that a call returns has become unknown. */
void watch_result(const struct running_call *call);
/* Whether what the call throws is left out of a proof. */
bool watch_overlooks_failure(const struct running_call *call);
/* Runs the last pass of a loop, which stands for all. */
void watch_last_pass(struct general_loop *loop, struct path_state (*pass)(struct general_loop *loop));

/* Has an object checked, whether or not the run writes it. */
void watch_object(struct run *run, struct watched *watched, term_id base);
/* Of all written objects, but for those within the one that `dying` points to. */
bool watched_holds(struct run *run, struct watched *watched, const struct path_state *state, term_id dying);
void watch_free(struct watch *watch);

#endif
