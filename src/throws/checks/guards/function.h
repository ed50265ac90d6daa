/* One function under proof, and the steps that carry facts through it. */
#ifndef GIMLET_THROWS_CHECKS_GUARDS_FUNCTION_H
#define GIMLET_THROWS_CHECKS_GUARDS_FUNCTION_H

#include "analysis/effects.h"
#include "analysis/terms/expressions.h"
#include "graph/cfg.h"

enum exposure {
    EXPOSURE_NONE,    /* no pointer to it outlives a call */
    EXPOSURE_READERS, /* only pointers to const may */
    EXPOSURE_WRITERS,
};

struct guarded_variable {
    uint32_t assignments;
    uint32_t last_mention; /* a position in the function's statements */
    enum exposure exposure;
    bool lends_contents; /* its characters may be written through a reference or an iterator */
};

struct guarded_function {
    const struct unit *unit;
    struct effects *effects;
    struct library *library;
    struct terms terms;
    struct map variable_ids; /* by decl */
    VEC(struct guarded_variable) variables;
    VEC(id_vec) regions; /* that each term reads; filled on demand */
};

/* variables.c */

/* Returns false if the function has a statement that could do anything, such as assembly or setjmp. */
bool variables_survey(struct guarded_function *function, const struct gim_node *statements);
struct guarded_variable variable_of(const struct guarded_function *function, decl_id decl);

/* values.c */

term_id term_of_call(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call);
/* The value of an argument, or of the object that it refers to. */
term_id term_of_argument(struct guarded_function *function, const fact_vec *facts,
                         const struct gim_node *call, uint32_t index);
/* The key or index that a method is given first; unknown unless equal terms are sure to be equal keys. */
term_id term_of_key(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call);
/* A term that reads the object that an argument points to. */
term_id term_of_state(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call,
                      uint32_t index, enum term_kind kind, term_id key);
/* The size of the container that a method is called on. */
term_id term_of_size(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call);

/* changes.c */

/* A write to one object, or all that a call's body does. */
struct change {
    term_id address;
    type_id type;
    bool only_grows;             /* a container keeps its keys, and at least its size */
    const struct gim_node *call; /* instead of the above */
};

/* The change that a store makes; one inside a library object changes that whole object. */
struct change change_of_store(struct guarded_function *function, const fact_vec *facts,
                              const struct gim_node *target);
/* Removes the facts that a change may make false. So it does from `pending`, if that is not NULL. */
void change_apply(struct guarded_function *function, struct change change, fact_vec *facts,
                  fact_vec *pending);

/* steps.c */

void step_assignment(struct guarded_function *function, fact_vec *facts, const struct gim_node *assignment);
/* Leaves `facts` as they are if the call throws, and `results` with what to add if it returns. */
void step_call(struct guarded_function *function, fact_vec *facts, const struct gim_node *call,
               fact_vec *results);

#endif
