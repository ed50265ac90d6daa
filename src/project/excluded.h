/* A unit that is left out is not compiled, so which functions it defines is told from the words in it. */
#ifndef GIMLET_PROJECT_EXCLUDED_H
#define GIMLET_PROJECT_EXCLUDED_H

#include "base/names.h"
#include "graph/unit.h"

/* Adds each identifier of the text. A file that cannot be read adds none. */
void excluded_add_source(struct names *words, const char *path);
/* Adds the names of the functions that it defines, and of their classes. */
void excluded_add_unit(struct names *words, const struct unit *unit);

#endif
