/* Shrinks a composition to what can matter to exceptions. See docs/net-coloured.md. */
#ifndef GIMLET_NET_REDUCE_REDUCE_H
#define GIMLET_NET_REDUCE_REDUCE_H

#include "net/net.h"

/* Keeps every reachable pair of throw and handler, and every abort. Nets, places, joins and instances are
 * renumbered; nets keep their order, and nets and instances their `subject`. `action` has the access places
 * "in" and "out", in that order, and stands for each plain step that is left. */
void composition_reduce(struct composition *all, const struct template *action);

#endif
