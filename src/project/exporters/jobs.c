#include "project/exporters/jobs.h"

#include "base/diag.h"
#include "project/commands/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 16 << 10 };

/* Exhausted memory must leave nothing of it behind. */
static struct jobs *open_pool;

static void clean_up(struct jobs *jobs);

static void close_open_pool(void)
{
    if (open_pool)
        clean_up(open_pool);
}

static void hold_signals(struct jobs *jobs)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    sigemptyset(&jobs->stop_signals);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        /* A blocked signal is queued even if ignored, which would defeat nohup. */
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&jobs->stop_signals, stops[i]);
    }
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, children could not be waited for */
    sigset_t held = jobs->stop_signals;
    sigaddset(&held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held, &jobs->original_mask);
}

static char **child_environment(const char *scratch)
{
    char **environment = g_get_environ();
    environment = g_environ_setenv(environment, "TMPDIR", scratch, TRUE);
    /* Failures are recognised by their English messages. */
    environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
    /* The `gcc` on the path may be ccache, which would skip the plugin on a hit. */
    environment = g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
    /* These make a compiler write files. */
    environment = g_environ_unsetenv(environment, "DEPENDENCIES_OUTPUT");
    environment = g_environ_unsetenv(environment, "SUNPRO_DEPENDENCIES");
    return g_environ_unsetenv(environment, "GCC_COMPARE_DEBUG");
}

bool jobs_open(struct jobs *jobs)
{
    *jobs = (struct jobs){0};
    static bool is_registered;
    is_registered = is_registered || at_quick_exit(close_open_pool) == 0;
    hold_signals(jobs);
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *scratch = g_build_filename(parent, "gimlet-XXXXXX", NULL);
    if (!g_mkdtemp(scratch)) {
        diag_error("%s: cannot make a scratch folder there: %s; set TMPDIR to a writable folder with room",
                   parent, strerror(errno));
        sigprocmask(SIG_SETMASK, &jobs->original_mask, NULL);
        return false;
    }
    jobs->scratch = g_steal_pointer(&scratch);
    open_pool = jobs;
    jobs->environment = child_environment(jobs->scratch);
    /* A killed driver's cc1 then becomes our child, so we can wait until it writes no more. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return true;
}

int jobs_start(struct jobs *jobs, uint32_t id, char *const *argv, const char *directory, const char *log)
{
    return jobs_start_with(jobs, id, argv, directory,
                           (struct job_streams){.input = "/dev/null", .output = log});
}

static bool is_full(int error)
{
    return error == ENOSPC || error == EDQUOT;
}

/* With room set aside, so that a job can still say that the disk is full. -1 with errno on failure. */
static int open_output(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (descriptor < 0 || fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, MESSAGE_BYTES) == 0 ||
        !is_full(errno))
        return descriptor;
    close(descriptor);
    errno = ENOSPC;
    return -1;
}

/* Gives back the room that was not used. */
static void close_output(int descriptor)
{
    (void)!ftruncate(descriptor, lseek(descriptor, 0, SEEK_END));
    close(descriptor);
}

int jobs_start_with(struct jobs *jobs, uint32_t id, char *const *argv, const char *directory,
                    struct job_streams streams)
{
    int output = open_output(streams.output);
    if (output < 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, 1);
    posix_spawn_file_actions_addopen(&actions, 0, streams.input, O_RDONLY, 0);
    if (streams.errors)
        posix_spawn_file_actions_addopen(&actions, 2, streams.errors, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    else
        posix_spawn_file_actions_adddup2(&actions, 1, 2);
    posix_spawn_file_actions_addchdir_np(&actions, directory);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &jobs->original_mask);
    /* GCC takes the spelling of its working directory from here. */
    jobs->environment = g_environ_setenv(jobs->environment, "PWD", directory, TRUE);

    g_auto(GStrv) environment = environment_apply(g_strdupv(jobs->environment), streams.environment);
    /* Room first, so that memory cannot run out with a child that is not on the list. */
    vec_push(&jobs->running, (struct job){.id = id, .output = output});
    int error =
        posix_spawnp(&vec_last(&jobs->running).process, argv[0], &actions, &attributes, argv, environment);
    if (error)
        close_output(vec_pop(&jobs->running).output);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool jobs_interrupted(struct jobs *jobs)
{
    int pending = jobs->stopped_by ? 0 : sigtimedwait(&jobs->stop_signals, NULL, &(struct timespec){0});
    if (pending > 0)
        jobs->stopped_by = pending;
    return jobs->stopped_by != 0;
}

/* The leader must not be reaped yet: until then, no other process can have the group's number. */
static int end_group(pid_t leader)
{
    kill(-leader, SIGKILL);
    int status = 0;
    waitpid(leader, &status, 0);
    while (waitpid(-leader, NULL, 0) > 0)
        continue;
    return status;
}

static bool has_ended(pid_t process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == process;
}

/* Not every program notices that its output was lost. */
static void probe_scratch(struct jobs *jobs)
{
    static const char block[4096];
    g_autofree char *path = g_build_filename(jobs->scratch, "probe", NULL);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if ((descriptor < 0 || write(descriptor, block, sizeof block) < 0) && is_full(errno))
        jobs->scratch_error = errno;
    if (descriptor >= 0)
        close(descriptor);
    unlink(path);
}

bool jobs_wait(struct jobs *jobs, uint32_t *id, int *status)
{
    sigset_t awaited = jobs->stop_signals;
    sigaddset(&awaited, SIGCHLD);
    while (!jobs_interrupted(jobs)) {
        VEC_EACH (job, &jobs->running) {
            if (has_ended(job->process)) {
                *id = job->id;
                *status = end_group(job->process);
                probe_scratch(jobs);
                close_output(job->output);
                *job = vec_pop(&jobs->running);
                return true;
            }
        }
        int64_t left = jobs->deadline - g_get_monotonic_time();
        if (jobs->deadline && left <= 0)
            return false;
        struct timespec limit = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
        int received = sigtimedwait(&awaited, NULL, jobs->deadline ? &limit : NULL);
        if (received > 0 && received != SIGCHLD)
            jobs->stopped_by = received;
    }
    return false;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *position)
{
    remove(path);
    return 0;
}

static void clean_up(struct jobs *jobs)
{
    VEC_EACH (job, &jobs->running) {
        if (job->process)
            end_group(job->process);
        close(job->output);
    }
    jobs->running.count = 0;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    enum { OPEN_FOLDERS = 8 };
    nftw(jobs->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    open_pool = NULL;
}

void jobs_close(struct jobs *jobs)
{
    clean_up(jobs);
    vec_free(&jobs->running);
    g_strfreev(jobs->environment);
    g_free(jobs->scratch);
    if (jobs->stopped_by)
        raise(jobs->stopped_by);
    sigprocmask(SIG_SETMASK, &jobs->original_mask, NULL);
}
