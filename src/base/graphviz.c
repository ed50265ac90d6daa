#include "base/graphviz.h"

#include "base/exhaustion.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A layout can take minutes, and must not outlive an interrupted gimlet. */
static void prepare_child(void *input)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(*(int *)input, STDIN_FILENO);
}

static char *run_dot(int input, GError **error)
{
    char *arguments[] = {"dot", "-Tsvg", NULL};
    g_autofree char *svg = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, prepare_child, &input, &svg, &complaint,
                      &status, error)) {
        g_prefix_error(error, "pictures need `dot`, from the package graphviz: ");
        return NULL;
    }
    if (!g_spawn_check_wait_status(status, error)) {
        g_prefix_error(error, "Graphviz could not draw the picture%s (%s): ",
                       memory_is_limited() ? ", perhaps out of memory under `ulimit`" : "",
                       g_strstrip(complaint));
        return NULL;
    }
    return g_steal_pointer(&svg);
}

/* The text goes through a file without a name, since g_spawn_sync cannot feed a child. */
char *graphviz_svg(const char *dot, GError **error)
{
    int input = memfd_create("dot", MFD_CLOEXEC);
    char *svg = NULL;
    if (pwrite(input, dot, strlen(dot), 0) == (ssize_t)strlen(dot))
        svg = run_dot(input, error);
    else
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot store a picture: %s", strerror(errno));
    close(input);
    return svg;
}
