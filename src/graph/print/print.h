/* Shows a verified unit, to people and to scripts. */
#ifndef GIMLET_GRAPH_PRINT_PRINT_H
#define GIMLET_GRAPH_PRINT_PRINT_H

#include "graph/unit.h"

#include <jansson.h>
#include <stdio.h>

/* The named types, the globals, and the functions as GIMPLE-like code. */
void unit_print_text(const struct unit *unit, FILE *stream);
/* Every record; docs/format.md describes the keys. */
json_t *unit_to_json(const struct unit *unit);

/* Appends a type as C would spell it in a cast, typedef names kept. */
void type_print(const struct unit *unit, type_id type, GString *text);

#endif
