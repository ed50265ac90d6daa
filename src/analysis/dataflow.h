/* Carries a domain's states forwards through a function, along its exception edges too, until they settle. */
#ifndef GIMLET_ANALYSIS_DATAFLOW_H
#define GIMLET_ANALYSIS_DATAFLOW_H

#include "graph/edges.h"

#include <stdio.h>

struct dataflow;

struct code_point {
    block_id block;
    uint32_t index; /* of a statement in it */
};

enum admission {
    PATH_RUNS_NEXT,
    PATH_RUNS_LAST, /* when no path of the other kind is left */
    PATH_ENDS,
};

/* A state is `size` bytes that can be moved. `step` is required, and `join` or else `admit` and `escape`. */
struct domain {
    size_t size;
    bool always_raises; /* an exception leaves every block that is reached, in its state on entry */
    /* Returns true if `into` changed. The domain must make that stop, for example by dropping facts once
     * `revisions`, the number of earlier changes at this vertex, is high. */
    bool (*join)(struct dataflow *flow, void *into, const void *state, uint32_t revisions);
    /* For dataflow_explore: sees a path arrive, and must end all but finitely many. */
    enum admission (*admit)(struct dataflow *flow, void *state, struct code_point point);
    /* For dataflow_explore: sees an exception take a path out of the function. */
    void (*escape)(struct dataflow *flow, void *state);
    /* Runs a statement, and calls dataflow_raise if it may throw. False if it does not complete. */
    bool (*step)(struct dataflow *flow, void *state, const struct gim_node *statement);
    /* Narrows a state to a block's successor. False if it cannot be taken. */
    bool (*branch)(struct dataflow *flow, void *state, const struct cfg_block *block, uint32_t successor);
    /* The same for a way on from a scope. */
    bool (*unwind)(struct dataflow *flow, void *state, scope_id scope, struct unwinding way);
    /* Sees the state at a return. It may be called again with a weaker one. */
    void (*leave)(struct dataflow *flow, void *state, const struct cfg_block *block);
    /* For a state that owns memory: gives a bytewise copy its own, and frees it. */
    void (*detach)(void *state);
    void (*free)(void *state);
    /* On one line, without its end. */
    void (*print)(const struct dataflow *flow, const void *state, FILE *stream);
};

struct dataflow {
    const struct domain *domain;
    void *context; /* the domain's */
    const struct cfg *cfg;
    struct code_point at; /* what is being run */
    bool is_settled;      /* statements are now run only to be looked at */
    bool is_stale;        /* set by a domain whose facts outside the states changed: everything runs again */

    char *states; /* some for scratch, then one on entry to each vertex */
    struct vertex_progress *progress;
    id_vec order;
    struct exploration *exploration; /* NULL where states are joined */
};

void dataflow_solve(struct dataflow *flow, const struct domain *domain, void *context, const struct cfg *cfg,
                    const void *entry_state);
void dataflow_free(struct dataflow *flow);

/* For a domain that keeps paths apart, whose states own no memory. Runs each path that it admits, depth
 * first. An exception passes its scopes at once, with `flow->at` still where it arose. No state is kept, so
 * there is nothing to free. `trace`, unless NULL, gets a line for each path that enters a block. */
void dataflow_explore(struct dataflow *flow, const struct domain *domain, void *context,
                      const struct cfg *cfg, const void *entry_state, FILE *trace);
/* For `step`, while exploring: one more outcome of the statement. */
void dataflow_fork(struct dataflow *flow, const void *state);

/* For `step`: an exception leaves the statement in this state. Does nothing once the states are settled. */
void dataflow_raise(struct dataflow *flow, const void *state);

/* On entry to a block or scope, or where exceptions escape. NULL if nothing arrives. */
const void *dataflow_state(const struct dataflow *flow, vertex_id vertex);
/* Shows each statement that can run the state before it, with `flow->at` set. */
void dataflow_visit(struct dataflow *flow, void (*visit)(struct dataflow *flow, const void *state,
                                                         const struct gim_node *statement));
/* A line for each vertex that is reached. */
void dataflow_print(const struct dataflow *flow, FILE *stream);

#endif
