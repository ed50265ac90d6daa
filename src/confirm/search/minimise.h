/* Makes an input short and readable. */
#ifndef GIMLET_CONFIRM_SEARCH_MINIMISE_H
#define GIMLET_CONFIRM_SEARCH_MINIMISE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct minimiser {
    bool (*still_fails)(void *context, const GByteArray *input);
    void *context;
    int64_t deadline; /* by g_get_monotonic_time */
};

void minimise(const struct minimiser *minimiser, GByteArray *input);

#endif
