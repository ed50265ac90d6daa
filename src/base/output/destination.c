#include "base/output/destination.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* The links there stand for open files, and their text is no path to follow. */
static bool is_in_proc(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* -1 if the path names none of this process's descriptors. */
static int own_descriptor(const struct destination *destination)
{
    g_autofree char *folder = realpath(destination->folder, NULL);
    g_autofree char *process = realpath("/proc/self/fd", NULL);
    g_autofree char *thread = realpath("/proc/thread-self/fd", NULL);
    g_autofree char *name = g_path_get_basename(destination->path);
    guint64 number;
    bool is_own = folder && (g_strcmp0(folder, process) == 0 || g_strcmp0(folder, thread) == 0);
    return is_own && g_ascii_string_to_unsigned(name, 10, 0, INT_MAX, &number, NULL) ? (int)number : -1;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static void follow_links(struct destination *destination, const char *path)
{
    char *next = g_strdup(path);
    for (int links = 0; next; links++) {
        destination_clear(destination);
        destination->path = next;
        destination->folder = g_path_get_dirname(next);
        if (links == MOST_LINKS || is_in_proc(destination->folder))
            return;
        g_autofree char *text = g_file_read_link(next, NULL);
        next = text && !g_path_is_absolute(text) ? g_build_filename(destination->folder, text, NULL)
                                                 : g_steal_pointer(&text);
    }
}

bool destination_find(struct destination *destination, const char *path)
{
    *destination = (struct destination){.kind = DESTINATION_DESCRIPTOR, .descriptor = STDOUT_FILENO};
    if (!path || g_str_equal(path, "-"))
        return fstat(STDOUT_FILENO, &destination->status) == 0;
    follow_links(destination, path);
    destination->descriptor = own_descriptor(destination);
    if (destination->descriptor >= 0)
        return fstat(destination->descriptor, &destination->status) == 0;
    if (stat(path, &destination->status) == 0) {
        bool is_file = S_ISREG(destination->status.st_mode) && !is_in_proc(destination->folder);
        destination->kind = is_file ? DESTINATION_FILE : DESTINATION_OTHER;
        return true;
    }
    destination->kind = DESTINATION_NEW;
    return errno == ENOENT && *destination->path && stat(destination->folder, &destination->status) == 0;
}

void destination_clear(struct destination *destination)
{
    g_clear_pointer(&destination->path, g_free);
    g_clear_pointer(&destination->folder, g_free);
}
