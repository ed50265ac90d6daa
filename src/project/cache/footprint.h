/* All in the file system, outside the scratch folder, that one export depends on. */
#ifndef GIMLET_PROJECT_CACHE_FOOTPRINT_H
#define GIMLET_PROJECT_CACHE_FOOTPRINT_H

#include "project/cache/survey.h"
#include "project/cache/trace.h"

/* Each includes those before it. */
enum dependence {
    DEPENDS_ON_PLACE,   /* whether the path leads anywhere, and where */
    DEPENDS_ON_CONTENT, /* its bytes, or a folder's names */
    DEPENDS_ON_STAMP,   /* `#pragma once` takes equal files for one if their dates or inodes are equal too */
};

struct footstep {
    struct surveyed_file *file;
    enum dependence dependence;
};

typedef VEC(struct footstep) footprint;

struct traced_export {
    const struct unit_command *command;
    const struct export_paths *paths;
    const struct trace *trace;
    const struct trace *header_trace; /* of making paths->precompiled, or NULL */
};

/* For an export that has just ended. Leaves `steps` empty if the footprint cannot be known. */
void footprint_take(footprint *steps, struct survey *survey, const struct traced_export *export);

#endif
