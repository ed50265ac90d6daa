/* The directives with which a C++ unit starts, followed through the user's headers up to the first token or
 * the first directive whose effect is not certain. */
#ifndef GIMLET_PROJECT_PRECOMPILED_PREAMBLE_H
#define GIMLET_PROJECT_PRECOMPILED_PREAMBLE_H

#include "project/commands/command.h"

struct preamble {
    string_vec headers; /* the standard headers that it is certain to include, in order */
    string_vec defined; /* the macros that it may define or undefine */
    string_vec used;    /* every macro that its conditions may depend on */
    string_vec folders; /* the user's include folders, absolute */
};

/* Finds no headers if a flag changes how the unit starts or where headers are found. */
void preamble_read(struct preamble *preamble, const struct unit_command *command);
void preamble_free(struct preamble *preamble);

#endif
