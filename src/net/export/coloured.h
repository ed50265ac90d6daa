/* Writes the flat net as a high-level net in PNML (ISO/IEC 15909-2). See docs/net-coloured.md. */
#ifndef GIMLET_NET_EXPORT_COLOURED_H
#define GIMLET_NET_EXPORT_COLOURED_H

#include "net/colours.h"
#include "net/export/export.h"

/* Writes every net, whatever the view shows. */
void net_write_coloured(const struct net_view *view, const struct net_colours *colours, FILE *stream);

#endif
