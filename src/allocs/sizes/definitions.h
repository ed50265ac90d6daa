/* Reaching definitions, for one lvalue at a time: only the few that feed an allocation are asked about. */
#ifndef GIMLET_ALLOCS_SIZES_DEFINITIONS_H
#define GIMLET_ALLOCS_SIZES_DEFINITIONS_H

#include "allocs/code.h"

/* A new, ascending list of the assignments to `storage` that can reach `position`; NO_ID stands for the
 * function's entry. They include calls that are given its address, and assignments to a pointer on the way to
 * it. */
id_vec find_definitions(struct code *code, const struct function *function, const struct gim_node *storage,
                        position_id position);
/* `atom`, made equal only for uses that the same definitions reach. */
uint64_t definitions_mix(uint64_t atom, const id_vec *definitions);

#endif
