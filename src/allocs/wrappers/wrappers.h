/* What the files that find wrappers share. */
#ifndef GIMLET_ALLOCS_WRAPPERS_WRAPPERS_H
#define GIMLET_ALLOCS_WRAPPERS_WRAPPERS_H

#include "allocs/analysis.h"

/* The type that a function says the block which it hands back has. */
c_type_id handed_type(struct code *code, const struct function *function, const struct block_uses *uses);
/* strings.c: whether the call's block is a copy of its function's argument, or formatted by it, and is handed
 * back. */
bool makes_callers_string(struct allocs_analysis *analysis, const struct allocs_call *call,
                          const struct allocator *inner, const struct block_uses *uses);

#endif
