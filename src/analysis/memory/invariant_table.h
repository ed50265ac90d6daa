/* What invariants.c and writers.c share. */
#ifndef GIMLET_ANALYSIS_MEMORY_INVARIANT_TABLE_H
#define GIMLET_ANALYSIS_MEMORY_INVARIANT_TABLE_H

#include "analysis/memory/origins.h"
#include "analysis/memory/region_table.h"
#include "analysis/memory/value_ranges.h"
#include "analysis/memory/write_index.h"

/* Something that holds values, which are the join of those of its sources. */
struct value_holder {
    enum {
        HOLDER_REGION,
        HOLDER_VARIABLE,
        HOLDER_PARAMETER /* on entry */,
        HOLDER_RESULT,
        HOLDER_SET_RESULT
    } kind;
    bool is_followed; /* it stands for what its pointers point to */
    uint32_t scope;   /* a kind of region, a function or a set of targets */
    uint32_t name;    /* an owner, a decl or a parameter's index */
};

struct invariants {
    struct effect_table *effects;
    const struct linkage *linkage;
    struct regions *regions;
    struct write_index index;
    bool has_index;

    struct map holder_ids;
    VEC(struct value_holder) holders;
    struct summaries ranges; /* by holder */
    struct value_list values;
    struct multimap assignments; /* positions, by function and variable */
    struct map read_functions;   /* those in `assignments`: whether those are all their writes */

    struct map writer_ids, constancy_ids, answer_ids;
    VEC(struct region_writers) writers;
    VEC(struct global_constancy) constancies;
    VEC(struct possible_values) answers;
    struct arena arena;
};

const struct write_index *invariants_index(struct invariants *invariants);

#endif
