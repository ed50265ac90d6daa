#include "base/graphviz.h"

#include <glib/gstdio.h>
#include <stdbool.h>
#include <unistd.h>

static char *run_dot(char *path, GError **error)
{
    char *arguments[] = {"dot", "-Tsvg", path, NULL};
    g_autofree char *svg = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &svg, &complaint, &status,
                      error)) {
        g_prefix_error(error, "pictures need `dot`, from the package graphviz: ");
        return NULL;
    }
    if (!g_spawn_check_wait_status(status, error)) {
        g_prefix_error(error, "Graphviz could not draw the picture (%s): ", g_strstrip(complaint));
        return NULL;
    }
    return g_steal_pointer(&svg);
}

/* The text goes through a file, since g_spawn_sync cannot feed a child. */
char *graphviz_svg(const char *dot, GError **error)
{
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("gimlet-XXXXXX.dot", &path, error);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    bool is_written = g_file_set_contents_full(path, dot, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
    char *svg = is_written ? run_dot(path, error) : NULL;
    g_unlink(path);
    return svg;
}
