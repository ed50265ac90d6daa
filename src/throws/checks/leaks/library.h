/* What the functions of the C and C++ libraries do to a block or a stream. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_LIBRARY_H
#define GIMLET_THROWS_CHECKS_LEAKS_LIBRARY_H

enum library_effect {
    ACQUIRES_RESULT = 1 << 0,
    ACQUIRES_THROUGH_FIRST = 1 << 1, /* stores the block where its first argument points */
    RELEASES_FIRST = 1 << 2,
    RETURNS_FIRST = 1 << 3,
    KEEPS_ARGUMENTS = 1 << 4,
    ENDS_HANDLER = 1 << 5,
    COPIES_BYTES = 1 << 6,
};

struct library_function {
    const char *link_name;
    unsigned effects;
    const char *resource; /* for messages */
};

/* Never NULL: a function that is not listed has no effects. */
const struct library_function *library_function_named(const char *link_name);

#endif
