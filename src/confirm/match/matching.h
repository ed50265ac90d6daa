/* Which finding an abort confirms. */
#ifndef GIMLET_CONFIRM_MATCH_MATCHING_H
#define GIMLET_CONFIRM_MATCH_MATCHING_H

#include "confirm/confirm.h"
#include "confirm/match/diagnosis.h"

/* The index of the target that fits best, or NO_ID. */
uint32_t match_target(const confirm_target_vec *targets, const struct diagnosis *diagnosis);

#endif
