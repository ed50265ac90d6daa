/* An input as a shell script, which gives a plain build what the runtime gave the instrumented one. */
#ifndef GIMLET_CONFIRM_SEARCH_SCRIPT_H
#define GIMLET_CONFIRM_SEARCH_SCRIPT_H

#include "confirm/run/sandbox.h"

struct script_subject {
    const char *what;      /* that it reproduces */
    const char *main_file; /* of the program */
    bool limits_memory;    /* as the sandbox did */
};

GByteArray *make_script(const struct sandboxed_program *program, const GByteArray *input,
                        const struct script_subject *subject);

#endif
