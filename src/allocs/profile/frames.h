/* Finds the frames of a recording in the program's source. */
#ifndef GIMLET_ALLOCS_PROFILE_FRAMES_H
#define GIMLET_ALLOCS_PROFILE_FRAMES_H

#include "allocs/code.h"
#include "allocs/profile/recording.h"

struct placed_frame {
    const struct function *function; /* NULL if it is not the program's */
    id_vec calls;                    /* those on its line */
    bool is_seam;                    /* GCC split the function, and one part calls the other here */
};

/* One for each recorded frame, or NULL with the error reported if the recording is not of these sources. */
struct placed_frame *placed_frames_find(struct code *code, const struct recording *recording);
void placed_frames_free(struct placed_frame *frames, const struct recording *recording);

#endif
