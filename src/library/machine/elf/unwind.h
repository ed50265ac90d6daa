/* The unwind tables: where each function lies (.eh_frame), and what becomes of an exception at each of its
 * calls (.gcc_except_table). */
#ifndef GIMLET_LIBRARY_MACHINE_ELF_UNWIND_H
#define GIMLET_LIBRARY_MACHINE_ELF_UNWIND_H

#include "library/machine/elf/image.h"

/* Fills `image->frames`. NULL, or why they cannot be read. */
const char *frames_read(struct image *image, const unsigned char *identification);

struct call_range {
    machine_address start, end;
    machine_address pad; /* 0 if the exception leaves at once */
    uint64_t action;
};

struct handler_table {
    const struct image *image;
    VEC(struct call_range) ranges; /* ascending */
    machine_address actions, types;
    uint8_t type_encoding;
};

/* False if it is damaged. It must be freed either way. */
bool handler_table_read(struct handler_table *table, const struct image *image,
                        const struct image_frame *frame);
void handler_table_free(struct handler_table *table);
/* NULL if no exception may leave the instruction there. */
const struct call_range *handler_table_range(const struct handler_table *table, machine_address address);

enum clause_kind {
    CLAUSE_CATCH,
    CLAUSE_ALLOW,     /* one type of a `throw(...)`; one that fits goes on after the next CLAUSE_VIOLATION */
    CLAUSE_VIOLATION, /* takes the rest */
    CLAUSE_CLEANUP,   /* takes the rest, and comes last */
};

struct unwind_clause {
    enum clause_kind kind;
    machine_address type; /* 0 for any */
    int64_t selector;     /* what the landing pad is told */
};

typedef VEC(struct unwind_clause) unwind_clause_vec;

/* Appends what the runtime tries, in order, for a range that has a pad. False if it is damaged. */
bool handler_table_clauses(const struct handler_table *table, const struct call_range *range,
                           unwind_clause_vec *clauses);

#endif
