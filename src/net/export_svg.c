/* Has Graphviz lay out a net's picture. */
#include "base/diag.h"
#include "base/graphviz.h"
#include "net/export.h"

#include <stdlib.h>

/* In bars and joins. Beyond this the layout takes minutes, and nobody can read the result. */
enum { LARGEST_PICTURE = 800 };

char *net_draw_svg(const struct net_view *view)
{
    uint64_t size = net_picture_size(view);
    if (size > LARGEST_PICTURE) {
        diag_error("the net is too large to draw (%" G_GUINT64_FORMAT
                   " transitions, at most %d); choose a smaller part with "
                   "--function NAME or --throw FILE:LINE, or lay out --format dot yourself",
                   size, LARGEST_PICTURE);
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
