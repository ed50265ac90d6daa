/* How the routines of an optimised unit call each other, return, and share static storage. */
#ifndef GIMLET_RECOVER_FORTRAN_UNITS_LINKAGE_H
#define GIMLET_RECOVER_FORTRAN_UNITS_LINKAGE_H

#include "recover/fortran/values/raise.h"

/* sharing.c */
/* Whether a function in SSA form becomes a program unit. Each ENTRY and its master function is one. */
bool fortran_is_optimised_unit(const struct unit *unit, uint32_t function);
/* MAIN__, if `function` is the main that it was inlined into; else `function`. */
uint32_t fortran_named_function(const struct unit *unit, uint32_t function);
/* By decl, the static variables that several of the functions use. Each becomes a COMMON block. */
bool *fortran_find_shared(const struct unit *unit, const id_vec *functions);
const char *fortran_shared_name(struct fortran *f, decl_id decl);

static inline bool fortran_is_shared(const struct fortran *f, decl_id decl)
{
    return f->is_shared && f->is_shared[decl];
}

/* clones.c. A clone is a function that the compiler made, with parameters of its own choice. */
bool fortran_is_clone(const struct unit *unit, uint32_t function);
void fortran_raise_clone_heading(struct fortran *f);
struct expr *raise_clone_call(struct fortran *f, const struct expr *call, struct variable *callee);
/* Makes each dummy array whose bounds are not constants a vector of assumed size. */
void fortran_flatten_dummies(struct fortran *f);

/* returns.c */
void fortran_prepare_returns(struct fortran *f); /* in SSA form */
void fortran_raise_returns(struct fortran *f);   /* after folding: results and alternate returns */
/* Ends the block at `index` with a statement that may jump, and returns the block that follows. */
struct block *fortran_begin_outcomes(struct fortran *f, struct block *block, uint32_t index);
/* Adds a successor that sets `outcome`, which may be NULL, and goes on. Returns its label. */
struct expr *fortran_add_outcome(struct fortran *f, struct block *block, struct block *next,
                                 struct expr *outcome, int64_t value, const char *prefix);
/* Takes those successors past the tests of what they set. */
void fortran_thread_outcomes(struct fortran *f);

/* labels.c, in SSA form: variables that hold one of several labels or strings. */
void fortran_raise_labels(struct fortran *f);

#endif
