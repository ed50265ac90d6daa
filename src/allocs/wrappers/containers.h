/* Containers: an initialiser takes an element's size, and keeps the block in a field of its argument. */
#ifndef GIMLET_ALLOCS_WRAPPERS_CONTAINERS_H
#define GIMLET_ALLOCS_WRAPPERS_CONTAINERS_H

#include "allocs/code.h"

/* The parameter that points to the object which `storage` is a field of, or NO_ID. */
uint32_t owning_parameter(const struct function *function, const struct gim_node *storage);
/* A new list of the later calls in the same function, by index in `code.calls`, that give the address of an
 * element of the container which `call` sets up. */
id_vec container_accessors(struct code *code, const struct allocs_call *call,
                           const struct allocator *allocator);

#endif
