/* I/O statements in optimised code, where any code may lie between the library's calls. */
#ifndef GIMLET_RECOVER_FORTRAN_IO_OPTIMISED_H
#define GIMLET_RECOVER_FORTRAN_IO_OPTIMISED_H

#include "recover/fortran/io/io.h"
#include "recover/fortran/values/optimised_lvalues.h"

/* optimised_fields.c, in SSA form. What is stored in parameter blocks and descriptors moves to the calls that
 * read it, as further pairs of operands: an EXPR_WORD with the record, field and dimension, and the value.
 * The field IO_OUTCOME is the variable that stands for the library's result. */
void fortran_gather_io_fields(struct fortran *f);
#define IO_OUTCOME "outcome"

/* optimised_statements.c, after folding. */
void fortran_raise_optimised_io(struct fortran *f);

/* A statement, by its block and its index there. */
struct io_site {
    struct block *block;
    uint32_t index;
};

typedef VEC(struct io_site) io_site_vec;

/* The code from every copy of a statement's first call to every copy of its last. */
struct io_span {
    struct fortran *f;
    struct variable *parameters;
    const struct io_verb *verb;
    io_site_vec starts;
    block_vec blocks;    /* in reverse postorder */
    struct map finishes; /* the ids of the blocks that hold the last call, and nothing else */
    struct map orders;   /* block id -> index in `blocks` */
};

/* The library function that a statement calls with the span's parameter block; else "". */
const char *io_span_call(const struct io_span *span, const struct statement *statement);
bool io_span_transfers(const struct io_span *span, const struct statement *statement);
bool io_span_finishes(const struct io_span *span, const struct block *block);
/* Raises a transfer call, or an EXPR_IMPLIED_DO of them. */
struct expr *io_span_item(const struct io_span *span, struct expr *item);
/* Makes the statement at `site` the I/O statement, with the specifiers that the call `start` has. */
void io_span_replace(const struct io_span *span, struct io_site site, const struct expr *start,
                     const expr_vec *items);

/* optimised_lists.c. Lists the items from `from` on, not raised, in terms of the values that variables have
 * there. It stops at the end of the statement, or with `is_loop`, after the loop that starts there. False if
 * the code does more than a list can say. */
bool io_walk(const struct io_span *span, struct io_site from, bool is_loop, expr_vec *items);
/* The items, if `count` is 1, and nothing if it is 0. */
struct expr *io_optional_items(struct fortran *f, const expr_vec *items, struct expr *count);

/* optimised_delay.c. For output: the code stays and notes the items, and the statement follows it. */
void io_delay(const struct io_span *span);

#endif
