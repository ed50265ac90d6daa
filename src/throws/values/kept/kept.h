/* A kept invariant is a condition on a few fields of one class, or on a few globals, that every constructor
 * establishes and every writer keeps. A writer may break it for a while. It holds of every object at a
 * boundary: a function's entry, the end of a call that is not run, and the head of a loop, unless some writer
 * can get there while it is broken. */
#ifndef GIMLET_THROWS_VALUES_KEPT_H
#define GIMLET_THROWS_VALUES_KEPT_H

#include "throws/values/run.h"

enum { MOST_SUBJECTS = 3 };

/* What an invariant speaks of: a scalar, or the size or the keys of a container. */
struct subject {
    struct memory_place place; /* without its address */
    /* The field or the global that code names to get at it. It is the place's own owner, unless the place
     * lies within a field of a library's class, such as an optional. */
    region_owner name;
    symbol_id global; /* or NO_ID */
    int64_t offset;   /* in the object */
    term_id leaf;     /* that stands for it in the condition */
};

struct kept {
    term_id condition; /* among the terms of `struct kept_table` */
    uint32_t count;
    struct subject subjects[MOST_SUBJECTS];
    bool is_proved;
    bool is_late;       /* it holds only once static initialisation is over */
    struct map writers; /* a set of functions */
    struct map exempt;  /* and those that may be entered while it is broken */
    struct map
        helper_calls; /* by function and position: of writers that keep it only as their callers use them */
    struct map innocent_functions, guilty_calls;
};

struct kept_table {
    struct terms terms;
    struct map ids; /* by condition */
    VEC(struct kept *) all;
    struct multimap wrapper_users; /* by the owner of a field of a library's class: functions that name it */
    struct map lent_wrappers;      /* those fields whose address may be kept */
    bool has_wrappers;
};

typedef VEC(struct kept *) kept_vec;

/* guesses.c */
void note_named_leaf(struct run *run, term_id leaf, const struct memory_place *place);
/* The path leads to a throw. */
void note_failure(const struct running_call *call, path_id path);
/* Whether the last run failed on something that an invariant might settle. */
bool run_wants_invariants(struct run *run);
/* Runs a function, and again if there are invariants that clear more. */
struct general run_with_invariants(struct values *values, struct plan *plan);
void kept_table_free(struct kept_table *table);

/* subjects.c */
/* False unless a leaf is the value of something whose writers are all known. `base` is its object's address.
 */
bool subject_of_leaf(struct run *run, term_id leaf, struct subject *subject, term_id *base);
bool subjects_are_siblings(struct values *values, const struct subject *a, const struct subject *b);
/* The functions that name a subject that lies within a field, as a list in `wrapper_users`. */
uint32_t first_wrapper_user(struct values *values, const struct subject *subject);
/* The subject that a field or a global variable is the name of; else NULL. */
const struct subject *subject_named(struct values *values, const struct kept *kept, const struct unit *unit,
                                    const struct gim_node *node);
/* Appends the offsets of the objects in a type that it speaks of. False if they are too many. */
bool kept_objects_in(struct values *values, const struct kept *kept, const struct unit *unit, type_id type,
                     id_vec *offsets);
struct memory_place subject_place(struct run *run, const struct subject *subject, term_id base);
/* The condition, with a value for each subject. */
term_id kept_condition(struct run *run, const struct kept *kept, const term_id *values);

/* proofs.c. Returns the steps that it took. */
uint64_t kept_prove(struct values *values, struct kept *kept);
/* Whether a call may read or write its subjects, or let other code do so. */
bool call_may_observe(struct values *values, struct kept *kept, definition_id function, uint32_t position);

#endif
