/* What the parts of fortran_raise_sections share. gfortran's scalarizer turns each array expression into a
 * nest of loops, whose counters are temporaries named S.N. */
#ifndef GIMLET_RECOVER_FORTRAN_SECTIONS_H
#define GIMLET_RECOVER_FORTRAN_SECTIONS_H

#include "recover/fortran/descriptor.h"

struct nest {
    uint32_t depth;
    struct nest_loop {
        struct variable *counter;
        struct expr *first, *last; /* it counts up by one */
    } loops[MOST_DIMENSIONS];      /* the outermost first */
};

/* sections_nest.c */
/* Binds the temporaries that are set just before statement `end`, where nothing else changes. */
void bindings_store_before(struct bindings *bindings, const struct block *block, uint32_t end);
bool nest_varies(const struct nest *nest, const struct expr *expr);
/* The array expression whose elements `element` takes as the nest runs; NULL if there is none.
 * Its sections are raised, and the rest is not. */
struct expr *nest_array(struct fortran *f, const struct nest *nest, struct expr *element);

/* sections_arguments.c: sections that are passed to a procedure. */
void sections_raise_arguments(struct fortran *f);

#endif
