/* Texts compared by GNU diff. */
#include "base/diag.h"
#include "recover/history/history.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char *run_diff(const char *old, const char *new, const char *first, const char *second,
                      const char *third)
{
    const char *texts[] = {old, new};
    int files[2];
    char paths[2][32];
    bool is_stored = true;
    for (size_t i = 0; i < 2; i++) {
        files[i] = memfd_create("text", 0);
        is_stored = is_stored && write(files[i], texts[i], strlen(texts[i])) == (ssize_t)strlen(texts[i]);
        snprintf(paths[i], sizeof paths[i], "/dev/fd/%d", files[i]);
    }
    const char *argv[] = {"diff", "--text", first, second, third, paths[0], paths[1], NULL};
    g_autoptr(GError) error = NULL;
    char *output = NULL;
    int status = 0;
    if (!is_stored)
        diag_error("cannot store a text to compare: %s", strerror(errno));
    else if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                           NULL, NULL, &output, NULL, &status, &error))
        diag_error("%s; install the Debian package diffutils", error->message);
    close(files[0]);
    close(files[1]);
    if (WIFEXITED(status) && WEXITSTATUS(status) <= 1)
        return output;
    g_free(output);
    diag_error("diff failed; gimlet needs that of the Debian package diffutils");
    return NULL;
}

char *text_edits(const char *old, const char *new)
{
    return run_diff(old, new, "--unchanged-line-format==", "--old-line-format=-", "--new-line-format=+");
}

char *text_unified_diff(const char *old, const char *new, const char *old_label, const char *new_label)
{
    g_autofree char *first = g_strconcat("--label=", old_label, NULL);
    g_autofree char *second = g_strconcat("--label=", new_label, NULL);
    return run_diff(old, new, "--unified", first, second);
}
