/* What a function that the models know does to a block or a stream. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_LIBRARY_H
#define GIMLET_THROWS_CHECKS_LEAKS_LIBRARY_H

#include "library/library.h"

enum library_effect {
    ACQUIRES_RESULT = 1 << 0,
    ACQUIRES_THROUGH_ARGUMENT = 1 << 1,
    RELEASES_ARGUMENT = 1 << 2,
    RETURNS_FIRST = 1 << 3,
    KEEPS_ARGUMENTS = 1 << 4,
    ENDS_HANDLER = 1 << 5,
    COPIES_BYTES = 1 << 6,
};

struct library_function {
    unsigned effects;
    uint32_t out, released; /* the arguments that the effects are about */
    const char *resource;   /* for messages; NULL if it acquires none */
};

/* A function that is not listed has no effects, nor has NO_ID. */
struct library_function library_function_of(struct library *library, const struct linkage *linkage,
                                            symbol_id symbol);

#endif
