/* Where the arguments of one function's formatting calls come from. */
#ifndef GIMLET_THROWS_CHECKS_FORMATS_ORIGINS_H
#define GIMLET_THROWS_CHECKS_FORMATS_ORIGINS_H

#include "graph/link/program.h"
#include "library/library.h"

/* Set the first three, and zero the rest. The body is read at the first question. */
struct format_origins {
    const struct program *program;
    struct library *library;
    definition_id definition;

    const struct unit *unit;
    struct map writers; /* by variable: the one statement that gives it its value */
    struct map tested;  /* variables that are compared */
};

void format_origins_free(struct format_origins *origins);

/* Whether an argument is a format string that fits the arguments after it, whatever their values. */
bool format_is_safe(struct format_origins *origins, const struct gim_node *call, uint32_t index);
/* The parameter of the function whose text an argument has; else NO_ID. */
uint32_t format_parameter(struct format_origins *origins, const struct gim_node *call, uint32_t index);

enum nullness { NULL_NEVER, NULL_UNKNOWN, NULL_UNTESTED };

/* The worst of the C strings that follow a format string, if its library refuses a null one. */
enum nullness format_nullness(struct format_origins *origins, const struct gim_node *call, uint32_t index);

#endif
