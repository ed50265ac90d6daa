/* What gfortran keeps in temporaries while it runs one source statement: scalars, the fields of I/O parameter
 * blocks, and array descriptors. */
#ifndef GIMLET_RECOVER_FORTRAN_ARRAYS_DESCRIPTOR_H
#define GIMLET_RECOVER_FORTRAN_ARRAYS_DESCRIPTOR_H

#include "recover/fortran/values/raise.h"

struct binding {
    struct variable *variable;
    const char *field; /* the innermost one; "" for a scalar */
    int64_t dimension; /* the subscript on the way to the field, or 0 */
    struct expr *value;
    uint32_t epoch;
    bool is_read;
};

/* The values that straight-line code has stored. Zeroed, apart from `f`, it is empty. */
struct bindings {
    struct fortran *f;
    VEC(struct binding) all;
    struct multimap by_variable;
    uint32_t epoch;  /* raise it when the program's variables may have changed */
    bool used_stale; /* a value from an earlier epoch was substituted */
};

/* descriptor_bindings.c */
/* Whether this is a temporary that gfortran named `stem`.N. */
bool fortran_is_temporary(const struct variable *variable, const char *stem);
/* The temporary record that a field, or a field's field, is in; else NULL. */
struct variable *fortran_record_of(const struct expr *storage);
const char *fortran_field_name(const struct fortran *f, const struct expr *field);
/* Without conversions between pointers. */
struct expr *fortran_bare_address(struct expr *address);
/* The temporary whose address this is; else NULL. */
struct variable *fortran_addressed_temporary(struct expr *address);
/* Whether the statement only sets a scalar temporary or a field of a temporary record. */
bool bindings_accept(const struct statement *statement);
/* Records such a statement. */
void bindings_store(struct bindings *bindings, const struct statement *statement);
void bindings_set(struct bindings *bindings, struct variable *scalar, struct expr *value);
void bindings_set_field(struct bindings *bindings, struct variable *record, const char *field,
                        int64_t dimension, struct expr *value);
/* NULL if nothing was stored there. */
struct expr *bindings_get(struct bindings *bindings, const struct variable *variable, const char *field,
                          int64_t dimension);
/* The tree with the stored values in place of their temporaries. */
struct expr *bindings_apply(struct bindings *bindings, struct expr *expr);
void bindings_free(struct bindings *bindings);

/* descriptor.c */
/* One dimension of a section: `extent` elements that are `stride` elements apart. */
struct span {
    struct linear stride, extent;
};

/* The raised section that starts at the raised element `first`: an EXPR_ELEMENT with ranges, or the whole
 * array. NULL if the spans do not follow the array's dimensions. */
struct expr *fortran_section(struct fortran *f, struct expr *first, const struct span *spans, uint32_t rank);
/* The same for a descriptor whose fields are bound. `length` is that of its strings, or NULL. */
struct expr *descriptor_section(struct bindings *bindings, const struct variable *descriptor,
                                struct expr *length);

#endif
