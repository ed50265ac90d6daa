/* Lays out a picture with Graphviz. */
#ifndef GIMLET_BASE_GRAPHVIZ_H
#define GIMLET_BASE_GRAPHVIZ_H

#include <glib.h>

/* The SVG document that `dot -Tsvg` makes of this text; or NULL, with the cause. The caller frees it. */
char *graphviz_svg(const char *dot, GError **error);

#endif
