/* What the library's checks ask for, and what to call in their place, in words. */
#ifndef GIMLET_LIBRARY_CONDITIONS_H
#define GIMLET_LIBRARY_CONDITIONS_H

#include "library/patterns.h"

struct library;

struct condition {
    const char *class, *words;
    bool is_alternative;
};

struct conditions {
    VEC(struct condition) all; /* one for each name */
    struct pattern_index names;
};

/* What must be so for a function not to throw a class; NULL if no model says. */
const char *condition_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                            const char *class);
/* What to write in place of the call; likewise. */
const char *alternative_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                              const char *class);
void conditions_free(struct conditions *conditions);

#endif
