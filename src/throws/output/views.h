/* The parts of an exception net that can be shown by themselves. */
#ifndef GIMLET_THROWS_OUTPUT_VIEWS_H
#define GIMLET_THROWS_OUTPUT_VIEWS_H

#include "throws/explain/explain.h"

/* A zeroed one is the whole net. */
struct net_selection {
    bool *shown;      /* for each net */
    struct map drawn; /* as in a view, but empty for all */
};

/* The loaders, and every net that is not from a system header. */
void select_users_nets(struct net_selection *selection, const struct exception_net *net);
/* The functions of that name, with their handlers. Reports an error if there is none. */
bool select_function(struct net_selection *selection, const struct exception_net *net, const char *name);
/* What the exceptions thrown on that line pass, up to their handlers and aborts. Reports an error if the
 * line throws none. */
bool select_throw(struct net_selection *selection, struct exception_net *net,
                  const struct explained_line *line);

struct net_view selection_view(const struct net_selection *selection, struct exception_net *net);
void selection_free(struct net_selection *selection);

#endif
