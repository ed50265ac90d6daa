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
/* spellings.c: adds the words of a direct call. False if no `spell` line fits its callee. */
bool hints_spell_call(struct names *words, const struct hinted_program *code, definition_id function,
                      const struct gim_node *call, symbol_id callee);
/* words.c */
void hints_find_words(struct names *words, const struct hinted_program *code, const finding_vec *findings);

#endif
