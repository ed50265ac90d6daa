#include "project/exporters/shortage.h"

#include "base/diag.h"
#include "base/exhaustion.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* GCC, GMP, LLVM, libstdc++, GLib and the loader, in their own words. */
#define NO_MEMORY                                                                                            \
    "memory exhausted|out of memory allocating|: Cannot allocate memory|^LLVM ERROR: out of memory|"         \
    "instance of '(std::|St9)bad_alloc'|: failed to allocate \\d+ bytes|^out of memory$"
/* These have other causes too, but under a limit that is the likely one. */
#define PERHAPS_NO_MEMORY                                                                                    \
    "failed to map segment|cannot map zero-fill pages|cannot allocate|^cannot start a thread|"               \
    "Segmentation fault|terminated with signal 11"
#define NO_PROCESS "(fork|spawnp?|thread): Resource temporarily unavailable"
#define NO_SPACE ": '?(No space left on device|Disk quota exceeded)"

/* Lines that quote the source, or are about a place in it, may have any words. A fatal error is GCC's own. */
static bool says(const struct child_end *end, const char *words)
{
    g_autofree char *pattern = g_strdup_printf("^(?!\\s|.*:\\d+: (?:error|warning|note): ).*(?:%s)", words);
    return end->messages && g_regex_match_simple(pattern, end->messages, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool lacked_space(const struct child_end *end)
{
    if (end->start_error)
        return end->start_error == ENOSPC || end->start_error == EDQUOT;
    /* Its messages go to the same disk, and may be lost. */
    return says(end, NO_SPACE) ||
           (end->scratch_error && !(end->messages && strcasestr(end->messages, "error: ")));
}

static bool may_have_lacked_memory(const struct child_end *end)
{
    bool has_faulted = WIFSIGNALED(end->status) && WTERMSIG(end->status) == SIGSEGV;
    return memory_is_limited() && (has_faulted || says(end, PERHAPS_NO_MEMORY));
}

bool shortage_explain(const char *name, const char *program, struct child_end end)
{
    const char *remedy = memory_is_limited() ? "raise the limit of `ulimit -v` or `ulimit -d`"
                                             : "free some, or try a lower -j";
    if (end.start_error == ENOMEM || says(&end, NO_MEMORY))
        diag_error("%s: %s ran out of memory; %s", name, program, remedy);
    else if (lacked_space(&end))
        diag_error("%s: the temporary folder %s is full; make room there, or set TMPDIR to another folder",
                   name, g_get_tmp_dir());
    else if (may_have_lacked_memory(&end))
        diag_error("%s: %s probably ran out of memory; %s", name, program, remedy);
    else if (end.start_error == EAGAIN || says(&end, NO_PROCESS))
        diag_error("%s: cannot run %s: out of processes; raise the limit of `ulimit -u`, or try a lower -j",
                   name, program);
    else
        return false;
    return true;
}

void shortage_check_spawn(const char *program, const GError *error)
{
    if (!g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FORK) &&
        !g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOMEM))
        return;
    /* GLib keeps the errno only as text. */
    if (!strstr(error->message, g_strerror(EAGAIN)))
        exhaustion_exit();
    shortage_explain(program, "it", (struct child_end){.start_error = EAGAIN});
    quick_exit(EXIT_EXHAUSTED);
}
