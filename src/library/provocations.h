/* Texts that make the library's checks fail. */
#ifndef GIMLET_LIBRARY_PROVOCATIONS_H
#define GIMLET_LIBRARY_PROVOCATIONS_H

#include "library/patterns.h"

struct library;

struct provocations {
    VEC(const char *) words; /* one for each pattern */
    struct pattern_index names;
};

/* Adds the words of every `provoke` line that fits a function. */
void provoking_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                     struct names *words);
void provocations_free(struct provocations *provocations);

#endif
