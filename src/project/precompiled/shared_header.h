/* Precompiles the standard headers with which several C++ units start.
 * A unit gets only headers that it includes itself before its first token, so no name becomes visible sooner.
 * They move ahead of two things only: other standard headers, whose order is free, and directives that share
 * no macro with them. */
#ifndef GIMLET_PROJECT_PRECOMPILED_SHARED_HEADER_H
#define GIMLET_PROJECT_PRECOMPILED_SHARED_HEADER_H

#include "project/cache/trace.h"
#include "project/exporters/exporter.h"
#include "project/precompiled/preamble.h"

struct shared_header {
    const struct export_tool *tool;
    const struct unit_command *command; /* of one of its units */
    char *header, *dependencies;        /* in the scratch folder */
    enum { SHARED_PENDING, SHARED_READY, SHARED_FAILED } state;
    struct trace trace;
    string_vec files;           /* that went into it */
    GHashTable *words, *macros; /* all in those files; those that they define or undefine */
};

struct sharing_unit {
    const struct export_tool *tool;
    const struct unit_command *command;
    struct preamble preamble;
    struct shared_header *precompiled; /* or NULL */
};

typedef VEC(struct sharing_unit *) sharing_units;
typedef VEC(struct shared_header *) shared_header_vec;

/* Reads the units' preambles, which the caller frees, and writes the headers that are worth precompiling. */
void shared_headers_plan(shared_header_vec *planned, const sharing_units *units, const char *scratch);
void shared_header_add_arguments(string_vec *argv, const struct shared_header *precompiled);
void shared_header_end(struct shared_header *precompiled, bool has_compiled);
/* Whether the unit's precompiled header, which has ended, leaves its meaning as it is. */
bool shared_header_suits(const struct sharing_unit *unit);
void shared_header_free(struct shared_header *precompiled);

#endif
