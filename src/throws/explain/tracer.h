/* What the files that trace one solution share. trace.c searches, wording.c words a path, aborts.c records
 * the aborts, exits.c where they leave their boundaries, and unknown.c those that only an unknown function
 * could cause. */
#ifndef GIMLET_THROWS_EXPLAIN_TRACER_H
#define GIMLET_THROWS_EXPLAIN_TRACER_H

#include "throws/explain/inside.h"
#include "throws/explain/route.h"
#include "throws/explain/trigger.h"

/* A birth that is part of a finding. */
struct aborted_birth {
    uint32_t abort;
    enum trigger trigger;
};

struct tracer {
    struct throws_answers *answers;
    struct exception_net *net;
    const struct solution *solution;
    uint32_t searches, aborts;
    uint32_t *visits;   /* for each node: the search that last reached it */
    uint32_t *onwards;  /* for each node: its edge towards that outcome */
    id_vec now, later;  /* edges still to follow: at no cost, and at one more step */
    struct map sites;   /* (instance, colour) to a throw answer */
    uint32_t subject;   /* the catch or export answer of the outcome being traced */
    id_vec births;      /* the edges that the search has found */
    struct route route; /* of the latest path, if paths are drawn */
    id_vec events;      /* of the latest path: see `struct abort_answer` */
    struct triggers triggers;
    struct map unknown_births;         /* the set of those that have been reported */
    VEC(struct aborted_birth) aborted; /* of the outcome being traced */
    struct map aborted_ids;            /* by edge */
    uint64_t *statement_bits;          /* for each node; all zero between outcomes */
    /* These two are found when a thread is first cancelled. */
    bool *is_in_thread;       /* by definition */
    struct map left_handlers; /* the set of the events of those that can end without a throw */
};

static inline const struct event *event_of(const struct tracer *tracer, uint32_t instance)
{
    return instance_event(tracer->net, instance);
}

/* wording.c */
void add_step(const struct tracer *tracer, step_vec *path, const struct event *event, const char *message);
void add_call_step(const struct tracer *tracer, step_vec *path, const struct event *call, const char *verb);
void note_event(struct tracer *tracer, uint32_t instance);
struct step birth_step(const struct tracer *tracer, uint32_t id);
/* The steps from `first`, at the birth, up to the outcome that the search started from: along `first_edges`,
 * then the shortest way. */
step_vec steps_from(struct tracer *tracer, struct step first, const struct outcome *outcome,
                    const struct edge *birth, const id_vec *first_edges);
/* Where an abort is, in the user's terms: inside a library, that is the user's call that leads there. */
const struct event *abort_event(const struct tracer *tracer, const struct outcome *outcome);
/* The rest of the sentence "... is thrown here and". */
const char *abort_ending(const struct tracer *tracer, const struct outcome *outcome);
/* Appends the step at which a path aborts. */
void add_abort_step(const struct tracer *tracer, const struct outcome *outcome, step_vec *path);

/* trace.c */
void explain_fate(struct tracer *tracer, uint32_t id, const struct outcome *outcome, const struct edge *birth,
                  struct step last, const char *fate);

/* aborts.c */
bool is_forced_unwinding(const struct tracer *tracer, const struct outcome *outcome);
/* Whether the handler that an outcome enters makes it an abort. */
bool handler_aborts(struct tracer *tracer, const struct outcome *outcome);
void record_abort(struct tracer *tracer, uint32_t throw, const struct outcome *outcome,
                  const struct edge *birth);
void record_abort_without_exception(struct tracer *tracer, const struct outcome *outcome);

/* exits.c */
/* For the births that record_abort has taken since the last call. */
void record_exits(struct tracer *tracer, const struct outcome *outcome);
void record_exit_without_exception(struct tracer *tracer, const struct outcome *outcome, uint32_t abort,
                                   enum trigger trigger);

/* unknown.c */
void record_unknown(struct tracer *tracer, const struct outcome *outcome, const struct edge *birth);

#endif
