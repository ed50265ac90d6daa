#ifndef GIMLET_THROWS_HINTS_PARTS_H
#define GIMLET_THROWS_HINTS_PARTS_H

#include "throws/hints/hints.h"

/* The code of one program that outside data is followed through. */
struct hinted_program {
    const struct program *program;
    struct linkage *linkage;
    struct library *library;
    struct input_analysis *input;
    id_vec functions; /* those that it can run */
};

/* entries.c */
void hints_find_entries(struct search_hints *hints, const struct hinted_program *code);
/* words.c */
void hints_find_words(struct names *words, const struct hinted_program *code, const finding_vec *findings);

#endif
