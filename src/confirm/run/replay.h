/* Runs the program on one input at a time, in a sandbox that lasts between runs. */
#ifndef GIMLET_CONFIRM_RUN_REPLAY_H
#define GIMLET_CONFIRM_RUN_REPLAY_H

#include "confirm/run/sandbox.h"

/* Set the first three, and zero the rest. */
struct replayer {
    const struct sandboxed_program *program;
    uint32_t milliseconds, seed_milliseconds; /* that a run may take */
    struct sandbox sandbox;
    struct run_report report; /* of the last run */
};

/* False, reported, if the program does not start. */
bool replayer_start(struct replayer *replayer, const char *shown_as);
/* False if the run brought the sandbox down; the next one gets another. A seed's report says if it is novel.
 */
bool replay(struct replayer *replayer, const GByteArray *input, bool is_seed);

#endif
