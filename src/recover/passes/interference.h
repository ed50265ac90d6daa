/* Which variables hold different values that are needed at the same time. */
#ifndef GIMLET_RECOVER_PASSES_INTERFERENCE_H
#define GIMLET_RECOVER_PASSES_INTERFERENCE_H

#include "base/adjacency.h"
#include "recover/ir/ir.h"

/* Between variable ids, in both directions, for those with `is_candidate`. The routine must be simplified. */
void interference_find(struct adjacency *conflicts, const struct routine *routine, const bool *is_candidate);

#endif
