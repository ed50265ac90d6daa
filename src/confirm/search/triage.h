/* What becomes of a crash: it is matched, replayed, minimised, and written as a reproducer. */
#ifndef GIMLET_CONFIRM_SEARCH_TRIAGE_H
#define GIMLET_CONFIRM_SEARCH_TRIAGE_H

#include "confirm/match/symboliser.h"
#include "confirm/run/replay.h"
#include "confirm/search/search.h"

struct triage {
    const struct search_task *task;
    const char *corpus; /* its folder */
    struct replayer replayer;
    struct symboliser symboliser;
    GHashTable *failed_replays; /* how many, for each kind of crash */
    uint32_t noted_crashes;
    bool has_failed; /* and reported it */
};

/* Says whether the engine need report such a crash again. */
struct settlement triage_crash(struct triage *triage, const struct run_report *report);

#endif
