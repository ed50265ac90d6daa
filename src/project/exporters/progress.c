#include "project/exporters/progress.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { USUAL_COLUMNS = 80 };

/* A line that wrapped could not be erased. */
static void cut_to_terminal(char *line)
{
    struct winsize size;
    int left = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
    for (; *line; line = g_utf8_next_char(line)) {
        gunichar character = g_utf8_get_char(line);
        left -= g_unichar_iswide(character) ? 2 : 1;
        if (left <= 0 || g_unichar_iscntrl(character))
            break;
    }
    *line = '\0';
}

void progress_show_text(struct progress *progress, const char *text)
{
    if (!isatty(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;
    g_autofree char *line = g_strdup(text);
    cut_to_terminal(line);
    fprintf(stderr, ERASE_LINE "%s", line);
    progress->is_shown = true;
}

void progress_show(struct progress *progress, uint32_t done, uint32_t total, const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *line = g_strdup_printf("[%u/%u] exporting %s", done, total, name);
    progress_show_text(progress, line);
}

void progress_clear(struct progress *progress)
{
    if (progress->is_shown)
        fputs(ERASE_LINE, stderr);
    progress->is_shown = false;
}
