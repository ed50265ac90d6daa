/* What a site says about the blocks that a run will record for it. */
#ifndef GIMLET_ALLOCS_PROFILE_CLAIM_H
#define GIMLET_ALLOCS_PROFILE_CLAIM_H

#include "allocs/analysis.h"

struct site_claim {
    const struct allocs_call *call;
    struct location location;
    const char *type; /* or NULL */
    enum shape shape;
    uint64_t least, exact, step; /* in bytes; each is 0 if it is not known */
    bool is_returned;
};

/* `is_padded`: an allocator on the way may have asked for more than it was asked for. */
bool claim_allows(const struct site_claim *claim, uint64_t size, bool is_padded);
/* Whether a call of an allocator, inside a wrapper, may add to the size that the wrapper was given. */
bool wrapper_call_pads(struct allocs_analysis *analysis, const struct allocs_call *call);

#endif
