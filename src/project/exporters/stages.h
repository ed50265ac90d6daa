/* What --after asks for: "all", or names of passes with commas between them. */
#ifndef GIMLET_PROJECT_EXPORTERS_STAGES_H
#define GIMLET_PROJECT_EXPORTERS_STAGES_H

#include "graph/unit.h"

#define ALL_STAGES "all"

/* Reports the cause and returns true if the compiler's `messages` say that a pass is unknown or off. */
bool stages_explain(const char *name, const char *after, const string_vec *flags, const char *messages);
/* Keeps the wanted units among those from `first` on, which the file `name` gave. If it lacks a stage,
 * reports that and keeps none. */
bool stages_select(struct unit_set *set, uint32_t first, const char *name, const char *after);

#endif
