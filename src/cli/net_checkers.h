/* The formats of `gimlet net` that model checkers read. */
#ifndef GIMLET_CLI_NET_CHECKERS_H
#define GIMLET_CLI_NET_CHECKERS_H

#include "cli/options.h"
#include "throws/build/exception_net.h"

enum { DEFAULT_DEPTH = 2, LARGEST_DEPTH = 1000 };

struct checker_options {
    int depth;
    char *properties;
    gboolean watches, out_of_memory, preconditions;
};

// clang-format off
#define CHECKER_OPTIONS(own) \
    {"depth", 0, 0, G_OPTION_ARG_INT, &(own).depth, "pnml, promela: unfold recursion N times (default: 2)", "N"}, \
    {"properties", 0, 0, G_OPTION_ARG_FILENAME, &(own).properties, "pnml: write the reachability questions to FILE", "FILE"}, \
    {"watch", 0, 0, G_OPTION_ARG_NONE, &(own).watches, "pnml: name one exception in each run, as for a large program", NULL}, \
    {"out-of-memory", 0, 0, G_OPTION_ARG_NONE, &(own).out_of_memory, "Count aborts by exhausted memory as outcomes", NULL}, \
    {"preconditions", 0, 0, G_OPTION_ARG_NONE, &(own).preconditions, "Count aborts by precondition checks as outcomes", NULL}
// clang-format on

bool is_checker_format(const struct options *options);
/* `is_partial`: the user has asked for a part of the net. */
bool checker_options_check(const struct checker_options *own, const struct options *options, bool is_partial);
bool checker_write(const struct checker_options *own, const struct options *options,
                   struct exception_net *net);

#endif
