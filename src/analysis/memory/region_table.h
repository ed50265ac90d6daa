/* What regions.c and region_sets.c share. */
#ifndef GIMLET_ANALYSIS_MEMORY_REGION_TABLE_H
#define GIMLET_ANALYSIS_MEMORY_REGION_TABLE_H

#include "analysis/memory/regions.h"

/* Where a kind or an owner was first seen, which gives it its name. */
struct region_name {
    const struct unit *unit;
    type_id type;
    member_id field;
    symbol_id global; /* or NO_ID */
};

/* A kind in the high half and an owner in the low one, ascending. A union is an owner with KIND_NONE. */
struct region_list {
    const uint64_t *items;
    uint32_t count;
};

struct regions {
    const struct linkage *linkage;
    struct library *library;
    bool has_c; /* so classes that C could declare go by their layout */

    VEC(struct region_name) kinds, owners;
    struct map kind_ids, owner_ids;       /* by what they are in every unit */
    struct map type_kinds, member_owners; /* by unit and record */

    VEC(struct region_list) sets;
    struct map set_ids, unions, objects, sets_of_kind;
    VEC(uint64_t) scratch;
    struct arena arena;
};

static inline uint64_t region_unit_key(const struct regions *regions, const struct unit *unit, uint32_t id)
{
    return map_pair((uint32_t)(unit - regions->linkage->units), id);
}

bool region_kind_is_summarised(const struct regions *regions, region_kind kind);
void region_kind_print(const struct regions *regions, region_kind kind, FILE *stream);

#endif
