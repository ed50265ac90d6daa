/* Reaching definitions, for one lvalue at a time: only the few that feed an allocation are asked about. */
#ifndef GIMLET_ALLOCS_SIZES_DEFINITIONS_H
#define GIMLET_ALLOCS_SIZES_DEFINITIONS_H

#include "allocs/code.h"

struct reaching {
    uint32_t count;
    position_id positions[LIMIT_SIZE_DEFINITIONS]; /* ascending; NO_ID stands for the function's entry */
    bool is_overflowed;                            /* there are more than fit, and none is listed */
};

/* The assignments to `storage` that can reach `position`. They include calls that are given its address, and
 * assignments to a pointer on the way to it. */
struct reaching find_definitions(struct code *code, const struct function *function,
                                 const struct gim_node *storage, position_id position);
/* `atom`, made equal only for uses that the same definitions reach. */
uint64_t reaching_mix(uint64_t atom, const struct reaching *definitions, position_id use);

#endif
