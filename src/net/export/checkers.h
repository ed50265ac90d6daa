/* Writes a net for model checkers. docs/model-checking.md describes the files. */
#ifndef GIMLET_NET_EXPORT_CHECKERS_H
#define GIMLET_NET_EXPORT_CHECKERS_H

#include "net/export/export.h"
#include "net/export/unfold.h"

void net_write_pnml(const struct net_view *view, const struct net_colours *colours,
                    const struct unfolding *unfolding, FILE *stream);
/* The questions about that file, in the XML of the Model Checking Contest. */
void net_write_properties(const struct net_colours *colours, const struct unfolding *unfolding, FILE *stream);
void net_write_promela(const struct net_view *view, const struct net_colours *colours, uint32_t depth,
                       FILE *stream);

#endif
