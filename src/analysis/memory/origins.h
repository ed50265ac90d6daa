/* How the effects of one function are found: each pointer has a set of origins, regardless of the order of
 * statements, and a write is charged to the origins of its pointer. */
#ifndef GIMLET_ANALYSIS_MEMORY_ORIGINS_H
#define GIMLET_ANALYSIS_MEMORY_ORIGINS_H

#include "analysis/memory/addresses.h"
#include "analysis/memory/effects.h"
#include "analysis/memory/pointees.h"
#include "analysis/summaries.h"

enum origin {
    ORIGIN_ARGUMENT, /* one for each: the object that it points into, or that the pointers in it do */
    ORIGIN_BEHIND = ORIGIN_ARGUMENT + TRACKED_ARGUMENTS, /* one for each: all that such an object leads to */
    ORIGIN_ELSEWHERE = ORIGIN_BEHIND + TRACKED_ARGUMENTS,
    /* The rest are variables and allocations, which share them in turn. A summary has only the first. */
    ORIGIN_OWN,
    ORIGIN_COUNT = 64,
};

typedef uint64_t origin_set;

#define ORIGIN_BIT(origin) ((origin_set)1 << (origin))
#define ELSEWHERE ORIGIN_BIT(ORIGIN_ELSEWHERE)
#define CALLERS_ORIGINS (ORIGIN_BIT(ORIGIN_OWN) - 1)
#define ORIGIN_EACH(origin, set)                                                                             \
    for (origin_set origin##_left = (set), (origin) = 0;                                                     \
         origin##_left && ((origin) = (origin_set)__builtin_ctzll(origin##_left), true);                     \
         origin##_left &= origin##_left - 1)

/* A pointer, or an aggregate with pointers in it. */
struct traced_value {
    origin_set origins;
    region_set target; /* what it points to, besides the record that its type names */
    uint32_t same;     /* the arguments that it may be, whose targets only the callers know */
};

enum { SYNCHRONISES_MAYBE = 1 /* in an unknown function */, SYNCHRONISES_SURELY = 2 };

/* It has no padding, since it is hashed. */
struct write_summary {
    struct traced_value result;
    origin_set overwritten; /* the arguments whose targets are written, whatever those are */
    region_set written[ORIGIN_OWN];
    uint32_t stored[ORIGIN_OWN + 1]; /* by origin: those of the pointers that are put there */
    uint32_t synchronises;
};

struct effect_table {
    const struct linkage *linkage;
    struct regions *regions;
    struct library *library;
    struct monitor *monitor;
    struct callee_table callees;
    struct addresses addresses;

    /* By definition, then by enum hidden_callers, then by set of targets. Each is an index into `distinct`.
     */
    struct summaries summaries;
    VEC(struct write_summary *) distinct;
    struct map distinct_ids, library_parts, in_threads;
    struct map answer_ids; /* by caller and position */
    VEC(struct call_effects) answers;
    struct arena arena;
    uint32_t summarised_count;
};

struct traced_variable {
    struct traced_value value; /* of a register */
    enum origin home;          /* of any other; 0 until it has one */
    bool is_read;
};

struct effect_frame {
    struct effect_table *table;
    struct regions *regions;
    struct code_site site;
    region_kind argument_kinds[TRACKED_ARGUMENTS];

    struct map variable_ids; /* by decl, and by the position of an allocation */
    VEC(struct traced_variable) variables;
    uint32_t home_count;
    origin_set contents[ORIGIN_COUNT], loaded;
    bool is_stale; /* something grew after it was read */

    id_vec written[ORIGIN_OWN];
    struct traced_value result;
    uint32_t overwritten;
    uint32_t synchronises;
    struct callee_list callees;
};

/* origins.c */
/* The value that a parameter of that type starts with. */
struct traced_value frame_parameter(struct effect_frame *frame, uint32_t index, type_id type);
void frame_bind_parameters(struct effect_frame *frame);
void frame_run_body(struct effect_frame *frame);
/* Frees the frame. */
struct write_summary frame_finish(struct effect_frame *frame);
struct traced_value frame_value(struct effect_frame *frame, const struct gim_node *node);
/* Each type is that of a pointer's target, or 0. */
struct traced_value frame_convert(struct effect_frame *frame, struct traced_value value, type_id from,
                                  type_id to);
/* The origin of what the current statement allocates. */
origin_set frame_fresh(struct effect_frame *frame);
origin_set frame_load(struct effect_frame *frame, origin_set from);
/* All that can be reached by one load or more. */
origin_set frame_behind(struct effect_frame *frame, origin_set from);
void frame_store(struct effect_frame *frame, origin_set into, origin_set stored);
void frame_write(struct effect_frame *frame, origin_set where, region_set regions);
/* Writes all that a pointer points to. */
void frame_overwrite(struct effect_frame *frame, struct traced_value pointer, type_id pointee);
/* The target of a pointer that is found in memory. */
region_set frame_stray_target(struct effect_frame *frame, type_id pointee);
/* Returns true if it grew. */
bool traced_value_join(struct regions *regions, struct traced_value *into, struct traced_value value);
bool type_may_hold_pointers(struct regions *regions, const struct unit *unit, type_id type);

/* origin_calls.c */
struct traced_argument {
    struct traced_value value;
    type_id pointee;
};

/* Returns its result. `arguments` has one for each of the call's. */
struct traced_value frame_call(struct effect_frame *frame, const struct gim_node *node,
                               const struct traced_argument *arguments);
/* Appends the ids of the summaries that frame_call will ask for. */
void call_list_summaries(struct effect_table *table, struct code_site site, const struct gim_node *call,
                         struct callee_list *scratch, id_vec *ids);

/* effects.c */
const struct write_summary *write_summary_of(struct effect_table *table, uint32_t id);
/* What it means to overwrite those of a function's parameters, if nothing is known of the arguments. */
region_set effects_on_parameters(struct effect_table *table, definition_id function, origin_set overwritten);

static inline uint32_t summary_id_of_hidden(const struct effect_table *table, enum hidden_callers callers)
{
    return table->linkage->definitions.count + callers;
}

static inline uint32_t summary_id_of_set(const struct effect_table *table, uint32_t set)
{
    return summary_id_of_hidden(table, HIDDEN_COUNT) + set;
}

#endif
