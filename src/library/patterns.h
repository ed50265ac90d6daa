/* How a model file names functions and classes. */
#ifndef GIMLET_LIBRARY_PATTERNS_H
#define GIMLET_LIBRARY_PATTERNS_H

#include "base/names.h"
#include "graph/link/link.h"

struct name_pattern {
    const char *name;
    size_t fixed_length;                            /* of the name, before any wildcard */
    const char *parameters, *parameters_on_32_bits; /* NULL for any; they differ in what size_t is */
};

/* The result lasts as long as `names`, in which its name is interned. */
struct name_pattern pattern_parse(struct names *names, const char *text);
bool pattern_fits_name(const struct name_pattern *pattern, const char *name);
/* Without a unit, the target is x86-64. */
bool pattern_fits_parameters(const struct name_pattern *pattern, const struct unit *unit, const char *symbol);

/* Patterns for functions, numbered in the order of their lines. A zeroed one is empty. */
struct pattern_index {
    VEC(struct name_pattern) patterns;
    struct multimap by_name;
    bool skips_builtin; /* `memcpy` also fits `__builtin_memcpy` */
    uint32_t c_count;   /* of the first so many, a plain name is always that of a C function */
    id_vec mangled;     /* those that are symbols */
    id_vec wild;        /* those whose name has a wildcard */
};

void pattern_index_add(struct pattern_index *index, struct names *names, const char *text);
/* Fills an empty list with those that fit, in ascending order. */
void pattern_index_find(const struct pattern_index *index, const struct names *names,
                        const struct linkage *linkage, symbol_id symbol, id_vec *found);
/* The same for a symbol of machine code. `linkage` may be NULL. */
void pattern_index_find_named(const struct pattern_index *index, const struct names *names,
                              const struct linkage *linkage, const char *symbol, id_vec *found);
void pattern_index_free(struct pattern_index *index);

/* Whether the user's own code defines it. No line of a model then applies. */
bool symbol_is_users(const struct linkage *linkage, symbol_id symbol);
/* Whether the text fits one of the patterns, which `|` separates. */
bool fits_alternatives(const char *patterns, const char *text);
const char *without_builtin(const char *symbol);

/* On the unit's target. */
int32_t unit_pointer_bytes(const struct unit *unit);

#endif
