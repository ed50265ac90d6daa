#include "base/output.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The temporary files of the outputs that are open, which a signal must not leave behind. */
static const char *volatile unfinished[4];

static void unlink_unfinished(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++)
        if (unfinished[i])
            unlink(unfinished[i]);
}

static void remove_unfinished(int number)
{
    unlink_unfinished();
    raise(number);
}

static void replace_unfinished(const char *old, const char *new)
{
    static bool is_registered; /* for exhausted memory */
    is_registered = is_registered || at_quick_exit(unlink_unfinished) == 0;
    static const int stops[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    for (size_t i = 0; new &&i < G_N_ELEMENTS(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(stops[i],
                      &(struct sigaction){.sa_handler = remove_unfinished, .sa_flags = (int)SA_RESETHAND},
                      NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(unfinished); i++)
        if (unfinished[i] == old) {
            unfinished[i] = new;
            return;
        }
}

static bool finish(struct output *output, bool written)
{
    if (!written)
        diag_error("%s: cannot write: %s", output->path, strerror(errno));
    if (!written && output->temporary)
        unlink(output->temporary);
    replace_unfinished(output->temporary, NULL);
    g_free(output->target);
    g_free(output->temporary);
    return written;
}

bool output_open(struct output *output, const char *path)
{
    *output = (struct output){.stream = stdout, .path = "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    output->path = path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        /* Renaming over a device or a pipe would replace it. */
        output->stream = fopen(path, "we");
    } else {
        g_autofree char *resolved = realpath(path, NULL);
        output->target = g_strdup(resolved ? resolved : path);
        output->temporary = g_strconcat(output->target, ".XXXXXX", NULL);
        int mode = exists ? (int)(status.st_mode & 0777) : 0666;
        replace_unfinished(NULL, output->temporary);
        int descriptor = g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, mode);
        output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    }
    return output->stream || finish(output, false);
}

bool output_commit(struct output *output)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (output->stream != stdout)
        written &= fclose(output->stream) == 0;
    return finish(output, written && (!output->temporary || rename(output->temporary, output->target) == 0));
}

void output_discard(struct output *output)
{
    if (output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    finish(output, true);
}
