#include "confirm/run/sandbox.h"

#include "base/diag.h"
#include "base/install.h"
#include "confirm/run/filter.h"
#include "project/commands/words.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILTER_DESCRIPTOR 191
/* LD_PRELOAD cannot name a path with a space or a colon, as that of the installation may be. */
#define RUNTIME_INSIDE "/dev/gimlet-runtime.so"
#define RUNTIME_INSTALLED "lib/gimlet/confirm-runtime.so"
#define MUTATOR_INSTALLED "lib/gimlet/confirm-mutator.so"
#define SCRATCH_BYTES "67108864"

enum { LONGEST_LOG = 700, ENDING_MILLISECONDS = 5000 };

static void add_outer(string_vec *words, const char *bubblewrap, const char *writable)
{
    // clang-format off
    words_add_each(words, (const char *[]){
        bubblewrap, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-net", "--unshare-uts",
        "--new-session", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", G_STRINGIFY(FILTER_DESCRIPTOR),
        "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--chdir", "/", NULL});
    // clang-format on
    /* Root without its capabilities may not make the inner sandbox. */
    if (geteuid() == 0)
        words_add_each(words, (const char *[]){"--uid", "65534", "--gid", "65534", NULL});
    g_autofree char *mutator = install_path(MUTATOR_INSTALLED);
    words_add_each(words, (const char *[]){"--ro-bind", mutator, MUTATOR_INSIDE, NULL});
    if (writable)
        words_add_each(words, (const char *[]){"--bind", writable, writable, NULL});
    words_add(words, "--");
}

static void add_inner(string_vec *words, const char *bubblewrap)
{
    g_autofree char *runtime = install_path(RUNTIME_INSTALLED);
    // clang-format off
    words_add_each(words, (const char *[]){
        bubblewrap, "--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev",
        "--size", SCRATCH_BYTES, "--tmpfs", SCRATCH_FOLDER, "--ro-bind", runtime, RUNTIME_INSIDE,
        "--remount-ro", "/dev", NULL});
    // clang-format on
}

static void add_variable(string_vec *words, const char *name, const char *value)
{
    words_add_each(words, (const char *[]){"--setenv", name, value, NULL});
}

static void add_names(string_vec *words, const char *variable, const string_vec *names)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    VEC_EACH (name, names)
        g_string_append_printf(lines, "%s\n", *name);
    add_variable(words, variable, lines->str);
}

static void add_program(string_vec *words, const struct sandboxed_program *program)
{
    add_variable(words, "LD_PRELOAD", RUNTIME_INSIDE);
    /* Once in the server, and not in each run. */
    add_variable(words, "LD_BIND_NOW", "1");
    /* Each further arena would take much of the limit on memory. */
    add_variable(words, "MALLOC_ARENA_MAX", "1");
    add_names(words, VARIABLES_VARIABLE, &program->variables);
    add_names(words, FILES_VARIABLE, &program->files);
    const char *library_path = g_getenv("LD_LIBRARY_PATH");
    if (library_path && *library_path) {
        g_auto(GStrv) folders = g_strsplit(library_path, ":", -1);
        for (char **folder = folders; *folder; folder++) {
            g_autofree char *given = *folder;
            *folder = g_canonicalize_filename(given, NULL);
        }
        g_autofree char *absolute = g_strjoinv(":", folders);
        add_variable(words, "LD_LIBRARY_PATH", absolute);
    }
    words_add_each(words, (const char *[]){"--", program->executable, NULL});
}

static void prepare_child(G_GNUC_UNUSED void *data)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

/* Takes the words. */
static bool spawn(struct sandbox *sandbox, string_vec *words)
{
    vec_push(words, NULL);
    int ends[2] = {-1, -1};
    int filter = system_call_filter(), log = memfd_create("log", MFD_CLOEXEC);
    int comparisons = memfd_create("comparisons", MFD_CLOEXEC);
    g_autoptr(GError) error = NULL;
    GPid process = 0;
    bool ok = filter >= 0 && log >= 0 && ftruncate(comparisons, COMPARISON_LOG_SIZE) == 0 &&
              socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 &&
              g_spawn_async_with_pipes_and_fds(
                  NULL, (const char *const *)words->items, (const char *[]){"PATH=" RUN_PATH, NULL},
                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDIN_FROM_DEV_NULL, prepare_child, NULL, -1, log, log,
                  (int[]){ends[1], filter, comparisons},
                  (int[]){CHANNEL_DESCRIPTOR, FILTER_DESCRIPTOR, COMPARISON_DESCRIPTOR}, 3, &process, NULL,
                  NULL, NULL, &error);
    if (ok) {
        *sandbox = (struct sandbox){process, ends[0], log};
    } else {
        diag_error("cannot start the sandbox: %s", error ? error->message : g_strerror(errno));
        close_if_open(ends[0]);
        close_if_open(log);
    }
    close_if_open(ends[1]);
    close_if_open(filter);
    close_if_open(comparisons);
    strings_free(words);
    return ok;
}

static char *find_bubblewrap(void)
{
    char *path = g_find_program_in_path("bwrap");
    if (!path)
        diag_error("--confirm runs the program only in a sandbox, and bwrap is not on the path; install "
                   "bubblewrap");
    return path;
}

bool sandbox_check(void)
{
    g_autofree char *bubblewrap = find_bubblewrap();
    if (!bubblewrap)
        return false;
    for (const char *const *name = (const char *[]){MUTATOR_INSTALLED, RUNTIME_INSTALLED, NULL}; *name;
         name++) {
        g_autofree char *path = install_path(*name);
        if (access(path, R_OK) != 0)
            return diag_error("%s: %s; --confirm needs it, so install gimlet again", path, g_strerror(errno));
    }
    string_vec words = {0};
    add_outer(&words, bubblewrap, NULL);
    add_inner(&words, bubblewrap);
    words_add_each(&words, (const char *[]){"--", "test", "-r", RUNTIME_INSIDE, "-a", "!", "-w", "/", NULL});
    struct sandbox sandbox;
    if (!spawn(&sandbox, &words))
        return false;
    siginfo_t ending = {0};
    bool works =
        waitid(P_PID, (id_t)sandbox.process, &ending, WEXITED | WNOWAIT) == 0 && ending.si_status == 0;
    g_autofree char *log = sandbox_log(&sandbox);
    sandbox_stop(&sandbox);
    return works ||
           diag_error("--confirm runs the program only in a sandbox, and %s cannot make one here; it "
                      "needs user namespaces, which a container may forbid\n%s",
                      bubblewrap, log);
}

bool sandbox_start(struct sandbox *sandbox, const struct sandboxed_program *program, const string_vec *engine,
                   const char *engine_folder)
{
    g_autofree char *bubblewrap = find_bubblewrap();
    if (!bubblewrap)
        return false;
    string_vec words = {0};
    add_outer(&words, bubblewrap, engine_folder);
    if (engine)
        words_add_all(&words, engine);
    add_inner(&words, bubblewrap);
    add_program(&words, program);
    return spawn(sandbox, &words);
}

static void bound_stack(struct call_stack *stack, size_t modules_size)
{
    stack->count = MIN(stack->count, MOST_FRAMES);
    for (uint32_t i = 0; i < stack->count; i++)
        if (stack->frames[i].module >= modules_size)
            stack->frames[i] = (struct stack_frame){0};
}

enum reception sandbox_receive(struct sandbox *sandbox, struct run_report *report, int milliseconds)
{
    if (poll(&(struct pollfd){.fd = sandbox->channel, .events = POLLIN}, 1, milliseconds) <= 0)
        return RECEIVED_NOTHING;
    ssize_t size = recv(sandbox->channel, report, sizeof *report, 0);
    if (size < (ssize_t)offsetof(struct run_report, input))
        return size > 0 ? RECEIVED_GREETING : RECEIVED_END;
    report->size = (uint32_t)MIN((size_t)size - offsetof(struct run_report, input), LONGEST_INPUT);
    struct crash *crash = &report->crash;
    crash->types[sizeof crash->types - 1] = crash->modules[0] = crash->modules[sizeof crash->modules - 1] =
        '\0';
    bound_stack(&crash->thrown, sizeof crash->modules);
    bound_stack(&crash->ended, sizeof crash->modules);
    return RECEIVED_REPORT;
}

bool sandbox_send(struct sandbox *sandbox, const void *message, size_t size)
{
    return send(sandbox->channel, message, size, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

char *sandbox_log(const struct sandbox *sandbox)
{
    char bytes[LONGEST_LOG + 1] = {0};
    off_t size = lseek(sandbox->log, 0, SEEK_END);
    if (pread(sandbox->log, bytes, LONGEST_LOG, MAX(size - LONGEST_LOG, 0)) <= 0)
        return g_strdup("");
    g_auto(GStrv) pieces = g_regex_split_simple("\033[[(][0-9;?]*[A-Za-z]|[^\n -~]", bytes, G_REGEX_RAW, 0);
    return g_strstrip(g_strjoinv("", pieces));
}

void sandbox_stop(struct sandbox *sandbox)
{
    if (!sandbox->process)
        return;
    /* The first process of the namespace dies with its parent, and the kernel then kills the others. */
    kill(-sandbox->process, SIGKILL);
    while (waitpid(-sandbox->process, NULL, 0) > 0)
        continue;
    poll(&(struct pollfd){.fd = sandbox->channel, .events = POLLRDHUP}, 1, ENDING_MILLISECONDS);
    close(sandbox->channel);
    close(sandbox->log);
    *sandbox = (struct sandbox){0};
}
