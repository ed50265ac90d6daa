#include "base/output/output.h"

#include "base/diag.h"
#include "base/output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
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
    if (output->temporary && (!written || output->is_copied))
        unlink(output->temporary);
    replace_unfinished(output->temporary, NULL);
    g_free(output->target);
    g_free(output->temporary);
    return written;
}

/* Takes the descriptor, which may be -1. */
static FILE *stream_on(int descriptor)
{
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

static int open_temporary(struct output *output, const struct destination *destination)
{
    const struct stat *old = destination->kind == DESTINATION_FILE ? &destination->status : NULL;
    output->is_copied = old && access(destination->folder, W_OK) != 0;
    output->target = g_strdup(destination->path);
    output->temporary =
        g_build_filename(output->is_copied ? g_get_tmp_dir() : destination->folder, ".gimlet-XXXXXX", NULL);
    replace_unfinished(NULL, output->temporary);
    int descriptor = g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor < 0 || !old || output->is_copied)
        return descriptor;
    /* Where a new file cannot get the old one's owner and mode, the old one is filled instead. */
    output->is_copied =
        fchown(descriptor, old->st_uid, old->st_gid) != 0 || fchmod(descriptor, old->st_mode & 0777) != 0;
    return descriptor;
}

bool output_open(struct output *output, const char *path)
{
    *output = (struct output){.stream = stdout, .path = "standard output"};
    if (!path || strcmp(path, "-") == 0)
        return true;
    if (!output_check(path))
        return false;
    output->path = path;
    AUTO_DESTINATION destination;
    if (!destination_find(&destination, path))
        return finish(output, false);
    if (destination.kind == DESTINATION_DESCRIPTOR) /* opening it again would lose its position */
        output->stream = stream_on(fcntl(destination.descriptor, F_DUPFD_CLOEXEC, 0));
    else if (destination.kind == DESTINATION_OTHER)
        output->stream = stream_on(open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
    else
        output->stream = stream_on(open_temporary(output, &destination));
    return output->stream || finish(output, false);
}

/* The room is reserved first, so that a full disk leaves the old contents. */
static bool copy_contents(int from, int to)
{
    struct stat status;
    if (fstat(from, &status) != 0 ||
        (status.st_size && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, status.st_size) != 0 && errno != EOPNOTSUPP))
        return false;
    for (off_t done = 0; done < status.st_size;)
        if (sendfile(to, from, &done, (size_t)(status.st_size - done)) <= 0)
            return false;
    return ftruncate(to, status.st_size) == 0;
}

static bool fill_target(const struct output *output)
{
    int from = open(output->temporary, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return false;
    int to = open(output->target, O_WRONLY | O_CLOEXEC);
    bool is_filled = to >= 0 && copy_contents(from, to);
    if (to >= 0)
        is_filled &= close(to) == 0;
    close(from);
    return is_filled;
}

static bool publish(struct output *output)
{
    if (!output->is_copied && rename(output->temporary, output->target) == 0)
        return true;
    /* A file that is mounted by itself, as in a container, cannot be renamed over. */
    output->is_copied |= errno == EBUSY;
    return output->is_copied && fill_target(output);
}

bool output_commit(struct output *output)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (output->stream != stdout)
        written &= fclose(output->stream) == 0;
    return finish(output, written && (!output->temporary || publish(output)));
}

bool output_write(const char *path, const char *text)
{
    struct output output;
    if (!output_open(&output, path))
        return false;
    fputs(text, output.stream);
    return output_commit(&output);
}

void output_discard(struct output *output)
{
    if (output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    finish(output, true);
}
