/* What a function, with all that it calls, does to the threads that are members of objects, or globals. */
#ifndef GIMLET_THROWS_CHECKS_THREAD_USES_H
#define GIMLET_THROWS_CHECKS_THREAD_USES_H

#include "analysis/summaries.h"
#include "graph/calls/reach.h"
#include "library/library.h"

/* A bit for each field that is a thread or holds some, whichever object it is in. Past 64 they share bits. */
typedef uint64_t thread_fields;

struct thread_use {
    thread_fields starts, destroys;
    thread_fields ends; /* it may join them, detach them or hand them on */
    bool may_end_any;   /* likewise one that it is given by address */
};

struct thread_uses {
    const struct program *program;
    struct library *library;
    struct summaries summaries;
    struct map field_ids;
    thread_fields forgotten; /* the program starts and destroys them, and nowhere ends them */
};

void thread_uses_init(struct thread_uses *uses, const struct program *program, struct library *library);
void thread_uses_find_forgotten(struct thread_uses *uses, const struct reach *reach);
void thread_uses_free(struct thread_uses *uses);
/* By the statement's callee. */
struct thread_use thread_use_of_callee(struct thread_uses *uses, unit_id unit,
                                       const struct gim_node *statement);
/* By the statement itself, which is at that position. */
struct thread_use thread_use_of_statement(struct thread_uses *uses, unit_id unit,
                                          const struct gim_node *statements, uint32_t position);

/* A thread, or the only owner of one. */
bool is_one_thread(struct library *library, const struct unit *unit, type_id type);

enum thread_call { THREAD_OTHER_CALL, THREAD_START, THREAD_QUESTION, THREAD_DESTRUCTION };

/* What a call does to its first argument, if that is a thread or holds some. */
enum thread_call thread_call_of(struct library *library, const struct unit *unit,
                                const struct gim_node *statement);

#endif
