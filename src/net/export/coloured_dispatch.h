/* Keeps the flat net small where many calls share many targets: they call one new net, which calls the
 * targets and hands their exits on. The flat net then grows with the sum of the two, not their product. */
#ifndef GIMLET_NET_EXPORT_COLOURED_DISPATCH_H
#define GIMLET_NET_EXPORT_COLOURED_DISPATCH_H

#include "net/net.h"

/* A copy in which everything keeps its id. The new nets and instances follow, with the subject NO_ID. */
struct composition composition_with_dispatchers(const struct composition *all);

#endif
