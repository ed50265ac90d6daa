/* The words that `provoke` and `spell` lines give to a search for inputs. */
#ifndef GIMLET_LIBRARY_INPUT_WORDS_H
#define GIMLET_LIBRARY_INPUT_WORDS_H

#include "library/patterns.h"

struct library;

struct input_words {
    VEC(const char *) words; /* one for each pattern */
    struct pattern_index names;
};

/* Adds the words of every line that fits a function. `lines` is one of the library's two. */
void input_words_find(const struct library *library, const struct input_words *lines,
                      const struct linkage *linkage, symbol_id symbol, struct names *words);
void input_words_free(struct input_words *lines);

#endif
