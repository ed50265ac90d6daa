/* Where a program's own functions call each function, and which of them may store to each field and global.
 * Each index is built when it is first needed. */
#ifndef GIMLET_ANALYSIS_INPUT_USES_H
#define GIMLET_ANALYSIS_INPUT_USES_H

#include "analysis/input/body.h"

struct call_position {
    definition_id function;
    uint32_t position;
};

struct use_index {
    bool has_callers, has_writers;
    VEC(struct call_position) calls;
    struct adjacency callers;  /* definitions to `calls` */
    struct map called_outside; /* definitions whose address code out of view gets */
    struct multimap writers;   /* definitions, by global and field, of which one is NO_ID */
    struct map in_tables;      /* globals whose address is in another's initialiser */
};

void use_index_find_callers(struct use_index *uses, struct bodies *bodies);
void use_index_find_writers(struct use_index *uses, struct bodies *bodies);
void use_index_free(struct use_index *uses);

#endif
