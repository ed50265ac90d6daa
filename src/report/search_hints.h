/* What the analysis knows that helps a search for inputs. */
#ifndef GIMLET_REPORT_SEARCH_HINTS_H
#define GIMLET_REPORT_SEARCH_HINTS_H

#include "base/names.h"

/* A zeroed one knows nothing. */
struct search_hints {
    /* Where outside data enters the program. */
    bool reads_arguments, reads_standard_input;
    bool opens_arguments;   /* an argument may be the name of a file that it reads */
    struct names variables; /* of the environment */
    struct names files;     /* that it opens by a literal, relative name */
    /* The strings, characters and numbers that it compares, spelled as an input would have them. Those on the
     * findings' paths come first. None has a NUL. */
    struct names words;
};

void search_hints_free(struct search_hints *hints);

#endif
