/* Follows a recorded stack outwards, through libraries and wrappers, to its site or its pool. */
#ifndef GIMLET_ALLOCS_PROFILE_ORIGIN_H
#define GIMLET_ALLOCS_PROFILE_ORIGIN_H

#include "allocs/profile/claim.h"
#include "allocs/profile/frames.h"

struct origin_search {
    struct allocs_analysis *analysis;
    const struct recording *recording;
    const struct placed_frame *frames;
    uint32_t *entries; /* for each stack: the last one before the program's own, going outwards; or NO_ID */
    struct map claims; /* by place of the call */
    struct map pads;   /* by call */
    struct map pools;  /* by place of the function, to wrappers */
    id_vec calls, candidates;
};

/* It has a pool, a claim with a type, or a reason. */
struct block_origin {
    const struct wrapper *pool;
    const struct site_claim *claim;
    bool contradicts;
    const char *reason; /* why it has no type */
    uint32_t stack;     /* the part that is worth showing */
    bool is_outside;    /* no frame is the program's */
};

void origin_search_init(struct origin_search *search, struct allocs_analysis *analysis,
                        const struct recording *recording, const struct placed_frame *frames);
struct block_origin origin_find(struct origin_search *search, const struct recorded_blocks *blocks);
void origin_search_free(struct origin_search *search);

#endif
