/* Describes a net's exceptions for the exports. */
#ifndef GIMLET_THROWS_SOLVE_COLOURS_H
#define GIMLET_THROWS_SOLVE_COLOURS_H

#include "net/colours.h"
#include "throws/build/exception_net.h"

/* `reports` has a flag for each cause. The net must not change while the colours are in use. */
void exception_net_colour(struct net_colours *colours, struct exception_net *net, const bool *reports);
void net_colours_free(struct net_colours *colours);

#endif
