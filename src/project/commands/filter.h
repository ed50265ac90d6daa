/* Chooses source files by shell patterns. A zeroed filter takes all. */
#ifndef GIMLET_PROJECT_COMMANDS_FILTER_H
#define GIMLET_PROJECT_COMMANDS_FILTER_H

#include "base/vec.h"

struct pattern {
    const char *text;
    bool is_wanted, has_matched;
};

struct filter {
    VEC(struct pattern) patterns;
    string_vec refused; /* the paths that it did not take */
};

/* The text must outlast the filter. */
void filter_add(struct filter *filter, const char *text, bool is_wanted);
/* Whether the path matches no unwanted pattern and, if there are wanted ones, one of those. */
bool filter_takes(struct filter *filter, const char *path);
/* The first pattern that has matched no path so far, or NULL. */
const struct pattern *filter_idle_pattern(const struct filter *filter);
void filter_free(struct filter *filter);

#endif
