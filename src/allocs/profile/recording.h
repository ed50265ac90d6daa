/* A heaptrack recording, summed up as it is read: memory grows with its stacks, and not with its events. */
#ifndef GIMLET_ALLOCS_PROFILE_RECORDING_H
#define GIMLET_ALLOCS_PROFILE_RECORDING_H

#include "base/names.h"

struct heap_cost {
    uint64_t peak_bytes; /* at the first moment when the whole heap is largest */
    uint64_t leaked_bytes, allocations;
};

/* An inlined call is a frame of its own. A text is "" if it is not known; equal texts have one address. */
struct recorded_frame {
    const char *function, *file, *module;
    uint32_t line;
    bool is_in_executable;
};

struct recorded_stack {
    uint32_t frame;
    uint32_t caller; /* an earlier stack, or NO_ID */
};

/* The blocks of one size from one stack. */
struct recorded_blocks {
    uint64_t size;
    uint32_t stack; /* may be NO_ID */
    struct heap_cost cost;
    uint64_t peaks_seen; /* how many peaks the heap had had when `cost.peak_bytes` was set */
};

struct recording {
    const char *path;
    struct names texts;
    VEC(struct recorded_frame) frames;
    VEC(struct recorded_stack) stacks;
    VEC(struct recorded_blocks) blocks;
};

/* Borrows the path. False with the error reported; the recording is to be freed either way. */
bool recording_read(struct recording *recording, const char *path);
void recording_free(struct recording *recording);

#endif
