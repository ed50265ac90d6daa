/* What a search starts from: the names that inputs may use, the first inputs, and the dictionary. */
#ifndef GIMLET_CONFIRM_SEARCH_SEEDS_H
#define GIMLET_CONFIRM_SEARCH_SEEDS_H

#include "confirm/run/sandbox.h"
#include "report/search_hints.h"

/* Takes those of the hints' variables and files that are safe for a reproducer to set and make. */
void choose_names(struct sandboxed_program *program, const struct search_hints *hints);
/* Appends a GByteArray for each. `samples` has the user's own files, which are tried wherever data enters. */
void make_seeds(GPtrArray *seeds, const struct sandboxed_program *program, const struct search_hints *hints,
                const GPtrArray *samples);
/* In the engine's syntax. The caller frees it. */
char *make_dictionary(const struct sandboxed_program *program, const struct search_hints *hints);

#endif
