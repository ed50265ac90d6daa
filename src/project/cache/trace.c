#include "project/cache/trace.h"

#include "base/diag.h"
#include "base/install.h"
#include "project/commands/environment.h"
#include "project/commands/words.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static char *trace_path(const struct jobs *jobs, uint32_t id)
{
    return g_strdup_printf("%s/%u.trace", jobs->scratch, id);
}

/* LD_PRELOAD cannot spell a path with a blank or a colon, so it names a descriptor that stays open. */
static const char *tracer_library(void)
{
    static char *name;
    if (!name) {
        g_autofree char *path = install_path("lib/gimlet/tracer.so");
        g_autofree char *process = path_resolved("/", "/proc/self");
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0)
            diag_warning("%s: %s; without it nothing is cached, and old Fortran modules may be read; install "
                         "gimlet again",
                         path, strerror(errno));
        name = descriptor < 0 ? g_strdup("") : g_strdup_printf("%s/fd/%d", process, descriptor);
    }
    return name;
}

static void add_tracer(string_vec *changes, const struct jobs *jobs, const struct traced_job *job)
{
    g_autofree char *path = trace_path(jobs, job->id);
    unlink(path);
    g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    vec_push(changes, g_strconcat(TRACE_VARIABLE "=", path, NULL));
    if (!job->exporter->is_driver)
        return;
    g_auto(GStrv) environment = environment_apply(g_get_environ(), &job->command->environment);
    const char *others = g_environ_getenv(environment, "LD_PRELOAD");
    vec_push(changes, g_strconcat("LD_PRELOAD=", others ? others : "", " ", tracer_library(), NULL));
}

int trace_start(struct jobs *jobs, string_vec *argv, struct traced_job job)
{
    string_vec changes = {0};
    words_add_all(&changes, &job.command->environment);
    if (job.is_traced)
        add_tracer(&changes, jobs, &job);
    vec_push(argv, NULL);
    int error = jobs_start_with(jobs, job.id, argv->items, job.command->directory,
                                (struct job_streams){"/dev/null", job.log, NULL, &changes});
    strings_free(&changes);
    strings_free(argv);
    return error;
}

void trace_take(struct trace *trace, const struct jobs *jobs, uint32_t id)
{
    *trace = (struct trace){0};
    g_autofree char *path = trace_path(jobs, id);
    gsize size;
    if (!g_file_get_contents(path, &trace->bytes, &size, NULL))
        return;
    unlink(path);
    for (const char *at = trace->bytes; at < trace->bytes + size; at += strlen(at) + 1) {
        char *blank = strchr(at, ' ');
        if (blank)
            vec_push(&trace->records, (struct trace_record){(enum trace_event)at[0],
                                                            g_ascii_strtoull(at + 1, NULL, 16), blank + 1});
    }
}

void trace_free(struct trace *trace)
{
    g_clear_pointer(&trace->bytes, g_free);
    vec_free(&trace->records);
}
