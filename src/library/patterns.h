/* How a model file names functions and classes. */
#ifndef GIMLET_LIBRARY_PATTERNS_H
#define GIMLET_LIBRARY_PATTERNS_H

#include "base/names.h"
#include "graph/unit.h"

struct name_pattern {
    const char *name;
    size_t fixed_length;                            /* of the name, before any wildcard */
    const char *parameters, *parameters_on_32_bits; /* NULL for any; they differ in what size_t is */
};

/* The result lasts as long as `names`, in which its name is interned. */
struct name_pattern pattern_parse(struct names *names, const char *text);
bool pattern_fits_name(const struct name_pattern *pattern, const char *name);
bool pattern_fits_parameters(const struct name_pattern *pattern, const struct unit *unit, const char *symbol);

/* On the unit's target. */
int32_t unit_pointer_bytes(const struct unit *unit);

#endif
