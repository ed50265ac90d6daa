/* What a function allocates: the base allocators from the models, and the summaries of wrappers. */
#ifndef GIMLET_LIBRARY_ALLOCATORS_H
#define GIMLET_LIBRARY_ALLOCATORS_H

#include "base/names.h"

enum { MOST_SIZE_PARTS = 4, MOST_PARAMETERS = 32 };

/* The product of some arguments. */
struct size_part {
    uint32_t arguments; /* a bit for each */
    int64_t coefficient;
    bool is_repeated; /* also times a count that the allocator works out itself */
};

struct allocator {
    struct size_part parts[MOST_SIZE_PARTS]; /* the size is their sum */
    uint32_t part_count;
    int64_t slack;  /* bytes that it adds; -1 if that is not known */
    uint32_t out;   /* the argument through which the block comes back; NO_ID if it is returned */
    uint32_t old;   /* the block that it replaces, or NO_ID */
    bool regrows;   /* it resizes a block that it keeps in a field */
    bool is_string; /* it copies a string, and takes no size */
    bool is_on_stack;
    bool is_untracked;    /* leaks leave it out */
    uint32_t container;   /* with `field`: the argument whose field keeps the block */
    uint64_t field;       /* that field's storage key; 0 if the block is handed back */
    const char *resource; /* for messages; NULL for a wrapper */
};

#endif
