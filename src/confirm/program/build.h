/* Builds programs with coverage, in the scratch folder, by the commands that exported their units. */
#ifndef GIMLET_CONFIRM_PROGRAM_BUILD_H
#define GIMLET_CONFIRM_PROGRAM_BUILD_H

#include "confirm/confirm.h"
#include "project/commands/inputs.h"
#include "project/exporters/jobs.h"

/* Set the first two, and zero the rest. Programs share the objects that they have in common. */
struct coverage_builder {
    const struct confirmation *confirmation;
    struct jobs *jobs;
    struct inputs inputs;
    string_vec refused_inputs;
    bool *is_compiled; /* by input */
    GHashTable *probes;
    uint32_t program_count;
};

/* The executable's path, which the caller frees; NULL, reported, on failure. */
char *program_build(struct coverage_builder *builder, const struct searched_program *program);
void coverage_builder_free(struct coverage_builder *builder);

#endif
