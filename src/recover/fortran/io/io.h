/* What the parts of fortran_raise_io share. */
#ifndef GIMLET_RECOVER_FORTRAN_IO_IO_H
#define GIMLET_RECOVER_FORTRAN_IO_IO_H

#include "recover/fortran/arrays/descriptor.h"

/* The library's parameter blocks. */
enum io_block { IO_COMMON, IO_TRANSFER, IO_OPEN, IO_CLOSE, IO_INQUIRE, IO_POSITION };

/* Bits of common.flags. The library leaves its result in the lowest two. */
enum {
    IO_RESULT_MASK = 3,
    IO_HAS_ERR = 1 << 2,
    IO_HAS_END = 1 << 3,
    IO_HAS_EOR = 1 << 4,
};

struct io_verb {
    const char *start, *finish; /* the library's functions; no `finish` for a statement without a list */
    enum keyword keyword;
    enum io_block block;
    bool is_input;
};

/* The library sets a temporary of its own kind, which is then converted to the variable that the source
 * named. */
struct io_copy {
    struct variable *temporary;
    struct expr *target;
};

/* The code of one I/O statement, read from its first store to its last. */
struct io_region {
    struct fortran *f;
    struct variable *parameters;
    const struct io_verb *verb; /* NULL until its call is reached */
    struct bindings bindings;
    struct block *block; /* with `index`: the next statement to read */
    uint32_t index;
    uint32_t loop_depth;  /* of the implied DOs around that statement */
    uint32_t steps_left;  /* jumps that may be followed, so that reading ends in any graph */
    struct expr *cleared; /* the variable that was set to zero, which must turn out to be IOSTAT's */
    bool is_unit_checked; /* a wide unit number was tested before it was narrowed */
    expr_vec namelist;    /* the variables of the group */
    VEC(struct io_copy) copies;
    VEC(struct statement *) preparations; /* assignments to temporaries that move in front of the statement */
};

/* region.c. Reads the region that starts at `block` and `index`, and appends its raised list to `items`.
 * Returns false if it refused. */
bool io_read_region(struct io_region *region, expr_vec *items);

/* Whether a statement describes a namelist member's type, which its declaration gives again. */
bool io_describes_type(const struct unit *unit, const struct statement *statement);
/* The statement that a library function starts; else NULL. */
const struct io_verb *io_verb_of(const char *callee);

/* items.c. The raised item that a call of one of the library's transfer functions stands for. */
struct expr *io_item(struct io_region *region, struct expr *call);
struct expr *io_implied_do(struct fortran *f, const expr_vec *items, struct expr *variable,
                           struct expr *first, struct expr *last, struct expr *step);

/* specifiers.c. Appends the control list without its labels, and returns the IO_HAS_ bits. */
unsigned io_specifiers(struct io_region *region, expr_vec *specifiers);

/* format.c. The raised format at an address. */
struct expr *io_format(struct fortran *f, struct expr *address, struct expr *length);
/* The word that names a namelist group, whose NAMELIST statement is noted for the declarations. */
struct expr *io_namelist(struct fortran *f, const struct expr *name, const expr_vec *members);

/* stop.c. Raises the statement if it is STOP, ERROR STOP or PAUSE. */
void io_raise_stop(struct fortran *f, struct statement *statement);

static inline struct expr *io_list(struct fortran *f, uint32_t count, struct expr *const *items)
{
    return raised_list(&f->routine, count, items);
}

#endif
