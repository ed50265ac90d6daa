/* Has Graphviz lay out a net's picture. */
#include "base/diag.h"
#include "base/graphviz.h"
#include "net/export/export.h"

#include <stdlib.h>

/* In bars. The time of the layout grows steeply, and nobody can read a larger picture. */
enum { LARGEST_PICTURE = 1000 };

char *net_draw_svg(const struct net_view *view)
{
    if (net_picture_size(view) > LARGEST_PICTURE) {
        diag_error("the net is too large to draw; choose a smaller part with --function NAME or "
                   "--throw FILE:LINE, or lay out --format dot yourself");
        return NULL;
    }
    char *dot = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&dot, &length);
    net_write_dot(view, stream);
    fclose(stream);
    g_autoptr(GError) error = NULL;
    char *svg = graphviz_svg(dot, &error);
    free(dot);
    if (!svg)
        diag_error("%s", error->message);
    return svg;
}
