/* What a solution says about each call: which exceptions come out of it, and which functions it enters.
 * A site is `map_pair(definition, location)`; the calls of one expression may share it. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_CALLS_H
#define GIMLET_THROWS_CHECKS_LEAKS_CALLS_H

#include "throws/answers.h"
#include "throws/solve/solve.h"

struct raised {
    uint32_t type;
    symbol_id callee; /* or NO_ID */
    bool is_throw;
};

struct call_index {
    const struct linkage *linkage;
    VEC(struct raised) raised;
    struct multimap raised_by_site;
    struct multimap targets_by_site; /* definitions, for indirect calls */
    struct multimap callers;         /* the events of the user's calls, by the definition that they enter */
    struct map users_types;          /* a set: what the user's own code throws */
    id_vec entered;                  /* the user's definitions that run, ascending */
};

/* Leaves out the exceptions that are not reported, and those that can only abort. */
void call_index_build(struct call_index *index, const struct exception_net *net,
                      const struct solution *solution, const struct throws_options *options);
void call_index_free(struct call_index *index);

/* Appends the types of the exceptions that come out of a call in `definition`. */
void call_index_exceptions(const struct call_index *index, definition_id definition,
                           const struct gim_node *call, id_vec *types);

#endif
