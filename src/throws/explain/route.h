/* The transitions that fire along a finding's path, and the picture of that part of the net. */
#ifndef GIMLET_THROWS_EXPLAIN_ROUTE_H
#define GIMLET_THROWS_EXPLAIN_ROUTE_H

#include "library/plain_names.h"
#include "report/finding.h"
#include "throws/solve/solve.h"

struct hop {
    uint32_t net, instance;
    const struct template_transition *transition;
    uint32_t place; /* where it puts the token; NO_ID if the token leaves the net */
};

struct route {
    VEC(struct hop) hops;
    id_vec stops; /* for each step of the path: the hop that it describes */
};

/* Appends the transition that made one of the solver's edges. Its entries and joins have none. */
void route_follow(struct route *route, const struct exception_net *net, const struct solution *solution,
                  const struct edge *edge);
/* Appends the calls that first led to an abort without an exception, and then the abort. */
void route_descend(struct route *route, const struct exception_net *net, const struct solution *solution,
                   const struct outcome *outcome);
/* Ties the steps that the path has gained to the last hop. */
void route_stop(struct route *route, const step_vec *path);
/* Ties the steps that the path has gained to the first hop of an instance. */
void route_stop_at(struct route *route, const step_vec *path, uint32_t instance);
void route_free(struct route *route);

/* route_picture.c: replaces the picture. */
void route_draw(const struct route *route, struct exception_net *net, struct plain_names *names,
                struct picture *picture);

#endif
