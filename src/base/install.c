#include "base/install.h"

#include <glib.h>

char *install_path(const char *relative)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(executable ? executable : ".");
    g_autofree char *data = g_build_filename(folder, "share", "gimlet", NULL);
    /* A build folder is its own prefix; an installed executable is in PREFIX/bin. */
    g_autofree char *prefix =
        g_file_test(data, G_FILE_TEST_IS_DIR) ? g_strdup(folder) : g_path_get_dirname(folder);
    return g_build_filename(prefix, relative, NULL);
}
