/* What the text and the JSON printer share. Each function appends to `text`. */
#ifndef GIMLET_GRAPH_PRINT_PARTS_H
#define GIMLET_GRAPH_PRINT_PARTS_H

#include "graph/print/print.h"

extern const char *const language_names[GIM_LANGUAGE_COUNT];
extern const char *const type_kind_names[GIM_TYPE_KIND_COUNT];
extern const char *const member_kind_names[GIM_MEMBER_KIND_COUNT];
extern const char *const decl_kind_names[GIM_DECL_KIND_COUNT];
/* In the order of the bits, from the lowest; NULL-terminated. */
extern const char *const type_flag_names[], *const member_flag_names[], *const decl_flag_names[],
                                                                            *const node_flag_names[];

/* Quotes, backslashes, control characters and what is not UTF-8 become C escapes. */
void bytes_print(const char *bytes, size_t size, GString *text);
/* One of the unit's strings, escaped likewise. */
void string_print(const struct unit *unit, string_id string, GString *text);
/* A symbol, or else a name with the id that tells it from its namesakes. */
void decl_print(const struct unit *unit, decl_id decl, GString *text);
/* Declares `declarator`, as in "int (*declarator)[4]". */
void declaration_print(const struct unit *unit, type_id type, const char *declarator, GString *text);
/* "struct point", or "struct #12" if it has no name. */
void tag_print(const struct unit *unit, type_id type, GString *text);
void expression_print(const struct unit *unit, const struct gim_node *node, GString *text);
/* The operands from `first` on, with commas between them. */
void operands_print(const struct unit *unit, const struct gim_node *node, uint32_t first, GString *text);

#endif
