/* What a function does to a block or a stream, by the models' allocators and roles. */
#ifndef GIMLET_LIBRARY_OWNERSHIP_H
#define GIMLET_LIBRARY_OWNERSHIP_H

#include "graph/link/link.h"

struct library;

enum ownership_effect {
    ACQUIRES_RESULT = 1 << 0,
    ACQUIRES_THROUGH_ARGUMENT = 1 << 1, /* stores the block where argument `out` points */
    RELEASES_ARGUMENT = 1 << 2,         /* the one that is `released` */
    RETURNS_FIRST = 1 << 3,
    KEEPS_ARGUMENTS = 1 << 4,
    ENDS_HANDLER = 1 << 5,
    COPIES_BYTES = 1 << 6,
    RETURNS_LENGTH = 1 << 7, /* when it acquires through an argument; else success is 0 */
};

struct ownership {
    unsigned effects;
    uint32_t out, released;
    const char *resource; /* what it acquires, for messages; else NULL */
};

/* A function that no model names has no effects, nor has NO_ID. */
struct ownership library_ownership(struct library *library, symbol_id symbol);

#endif
