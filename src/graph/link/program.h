/* The programs that a set of units makes, and what each symbol means in one of them. */
#ifndef GIMLET_GRAPH_LINK_PROGRAM_H
#define GIMLET_GRAPH_LINK_PROGRAM_H

#include "graph/link/link.h"

enum membership {
    MEMBER_OF_NONE,
    MEMBER_LINKED,
    MEMBER_EXPORTING, /* of a library: its public functions are entry points */
};

struct program {
    struct linkage *linkage;
    uint32_t main;    /* a definition; NO_ID for a library */
    uint8_t *members; /* enum membership, for each unit */
};

/* Two units define one symbol, and the inputs do not tell which of them a program links. */
struct clash {
    uint32_t definition, other;
    bool keeps_both; /* else only `definition`, which is nearer to the program's main */
};

struct program_set {
    VEC(struct program) programs;
    VEC(struct clash) clashes;
};

/* One program for each `main`, and a library for the units that none of them links.
 * With `as_library`, one library of all the units that have no `main`. */
void program_set_find(struct program_set *set, struct linkage *linkage, bool as_library);
void program_set_free(struct program_set *set);
char *clash_describe(struct linkage *linkage, const struct clash *clash);

/* Appends the definitions that a symbol means, with aliases and thunks followed: one as a rule, none if
 * the program lacks it, several if they clash. */
void program_resolve(const struct program *program, symbol_id symbol, id_vec *definitions);
/* The first of them, or NO_ID. */
uint32_t program_definition(const struct program *program, symbol_id symbol);
/* Appends every function body that the program uses, each once. */
void program_functions(const struct program *program, id_vec *definitions);

/* What a linker prefers: 2 for an ordinary definition, 1 for an inline or template one, 0 for a weak one. */
int definition_strength(const struct linkage *linkage, definition_id definition);

#endif
