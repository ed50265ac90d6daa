#include "base/checkout.h"

#include "base/diag.h"

#include <stdlib.h>
#include <string.h>

/* NULL if there is none. */
static char *checkout_around(const char *start)
{
    char *folder = g_strdup(start);
    while (!g_str_equal(folder, "/")) {
        g_autofree char *marker = g_build_filename(folder, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return folder;
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    g_free(folder);
    return NULL;
}

char *checkout_root(const char *given)
{
    g_autofree char *real = realpath(given ? given : ".", NULL);
    if (!real || !g_file_test(real, G_FILE_TEST_IS_DIR)) {
        diag_error("%s: not a folder; give --source-root the top of the sources", given ? given : ".");
        return NULL;
    }
    char *checkout = given ? NULL : checkout_around(real);
    return checkout ? checkout : g_steal_pointer(&real);
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

char *moves_apply(const folder_move_vec *moves, const char *path)
{
    VEC_EACH (move, moves) {
        const char *rest = g_str_equal(move->from, path) ? "" : path_below(move->from, path);
        if (!rest || (path_below(move->to, path) && g_file_test(path, G_FILE_TEST_IS_REGULAR)))
            continue;
        g_autofree char *moved = g_build_filename(move->to, rest, NULL);
        char *real = realpath(moved, NULL);
        if (real)
            return real;
        /* A generated file may be missing from the new checkout. But not all that is under / was in the
         * old one, nor all that is under a folder which holds the new one. */
        if (!g_str_equal(move->from, "/") && !path_below(move->from, move->to))
            return g_steal_pointer(&moved);
    }
    return g_strdup(path);
}

void moves_free(folder_move_vec *moves)
{
    VEC_EACH (move, moves) {
        g_free(move->from);
        g_free(move->to);
    }
    vec_free(moves);
}

static void stored_file_free(void *data)
{
    struct stored_file *file = data;
    g_free(file->text);
    g_free(file);
}

GHashTable *stored_files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stored_file_free);
}
