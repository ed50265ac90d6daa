/* What the parts of fortran_raise_sections share. gfortran's scalarizer turns each array expression into a
 * nest of loops, whose counters are temporaries named S.N or Q.N. */
#ifndef GIMLET_RECOVER_FORTRAN_ARRAYS_SECTIONS_H
#define GIMLET_RECOVER_FORTRAN_ARRAYS_SECTIONS_H

#include "recover/fortran/arrays/descriptor.h"

static inline bool is_nest_counter(const struct variable *variable)
{
    return fortran_is_temporary(variable, "S") || fortran_is_temporary(variable, "Q");
}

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

/* The array expressions that were copied into temporaries atmp.N, for later in the same source statement. */
struct array_temporaries {
    struct map by_descriptor;
    expr_vec values;
};

/* NULL if the descriptor is not one of them. */
static inline struct expr *array_temporary_value(const struct array_temporaries *temporaries,
                                                 const struct variable *descriptor)
{
    uint32_t index = map_get(&temporaries->by_descriptor, descriptor->id);
    return index == NO_ID ? NULL : temporaries->values.items[index];
}

/* sections_assignments.c */
void sections_raise_assignments(struct fortran *f, struct array_temporaries *temporaries);

/* sections_whole.c. Raises the statement if it clears or copies a whole array. */
void sections_raise_whole_array(struct fortran *f, struct statement *statement);

/* sections_arguments.c. The routine must be counted. */
void sections_raise_arguments(struct fortran *f, struct array_temporaries *temporaries);

#endif
