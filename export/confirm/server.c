/* The fork server. It takes its inputs from AFL++, by that engine's protocol, or else from gimlet. */
#include "comparison_log.h"
#include "runtime.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ENGINE_REQUESTS = 198, ENGINE_REPLIES = 199, MOST_SETTLED = 4096 };

/* Options follow; the map has this size; inputs come in shared memory. */
#define ENGINE_GREETING (0x80000001U | 0x40000000U | (COVERAGE_SIZE - 1U) << 1 | 0x01000000U)

struct engine_input {
    uint32_t size;
    uint8_t bytes[];
};

/* Shared, so that a run can write to it, and a fork need not copy it. */
static struct run_report *report;
static struct {
    struct settlement depths;
    uint64_t hash;
} settled[MOST_SETTLED];
static uint32_t settled_count;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    perror(what);
    _exit(EXIT_FAILURE);
}

/* The other side is gone when the search is over. */
static void exchange(ssize_t moved, size_t wanted)
{
    if (moved < (ssize_t)wanted)
        _exit(EXIT_SUCCESS);
}

static pid_t start_run(void)
{
    memset(&report->crash, 0, offsetof(struct crash, thrown));
    report->crash.thrown.count = report->crash.ended.count = 0;
    report->crash.types[0] = '\0';
    surroundings_prepare(report->input, report->size);
    pid_t run = fork();
    require(run >= 0, "fork");
    if (run == 0) {
        close(CHANNEL_DESCRIPTOR);
        close(COMPARISON_DESCRIPTOR);
        close(ENGINE_REQUESTS);
        close(ENGINE_REPLIES);
        setpgid(0, 0);
        surroundings_enter();
        crashes_enter();
    }
    return run;
}

static int finish_run(pid_t run)
{
    int status = 0;
    while (waitpid(run, &status, 0) < 0 && errno == EINTR)
        continue;
    kill(-run, SIGKILL);
    surroundings_clean();
    report->timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    report->crash.signal = WIFSIGNALED(status) && !report->timed_out ? (uint32_t)WTERMSIG(status) : 0;
    return status;
}

static void send_report(void)
{
    size_t size =
        offsetof(struct run_report, input) + (report->size < LONGEST_INPUT ? report->size : LONGEST_INPUT);
    exchange(send(CHANNEL_DESCRIPTOR, report, size, MSG_NOSIGNAL), size);
}

static uint64_t hash_frames(uint64_t hash, const struct call_stack *stack, uint32_t depth)
{
    for (uint32_t i = 0; i < depth && i < stack->count && i < MOST_FRAMES; i++)
        hash = mix(hash, stack->frames[i].address);
    return hash;
}

static uint64_t hash_circumstances(const struct crash *crash)
{
    uint64_t hash = mix(mix(crash->signal, crash->flying),
                        crash->is_caught + 2U * crash->is_in_thread + 4U * crash->is_outside_main);
    for (size_t i = 0; i < sizeof crash->types && crash->types[i]; i++)
        hash = mix(hash, (uint8_t)crash->types[i]);
    return hash;
}

static uint64_t hash_crash(uint64_t circumstances, const struct crash *crash, struct settlement depths)
{
    return hash_frames(hash_frames(circumstances, &crash->thrown, depths.thrown_frames), &crash->ended,
                       depths.ended_frames);
}

static void report_unless_settled(void)
{
    const struct crash *crash = &report->crash;
    uint64_t circumstances = hash_circumstances(crash);
    for (uint32_t i = 0; i < settled_count; i++)
        if (settled[i].hash == hash_crash(circumstances, crash, settled[i].depths))
            return;
    send_report();
    struct settlement answer;
    exchange(recv(CHANNEL_DESCRIPTOR, &answer, sizeof answer, 0), sizeof answer);
    if (answer.is_settled && settled_count < MOST_SETTLED) {
        settled[settled_count].depths = answer;
        settled[settled_count++].hash = hash_crash(circumstances, crash, answer);
    }
}

/* A file, or -1 for new memory. */
static void *share(int file, size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    require(memory != MAP_FAILED, "mmap");
    return memory;
}

static void *attach(const char *variable)
{
    const char *id = getenv(variable);
    void *memory = shmat(id ? (int)strtol(id, NULL, 10) : -1, NULL, 0);
    require((intptr_t)memory != -1, variable);
    return memory;
}

/* The engine is told of no crash. It would drop the input, and one error is often a step from the next. */
static void serve_engine(void)
{
    uint8_t *map = attach("__AFL_SHM_ID");
    const struct engine_input *input = attach("__AFL_SHM_FUZZ_ID");
    struct comparison_log *log = share(COMPARISON_DESCRIPTOR, COMPARISON_LOG_SIZE);
    uint32_t word = ENGINE_GREETING;
    exchange(write(ENGINE_REPLIES, &word, sizeof word), sizeof word);
    exchange(read(ENGINE_REQUESTS, &word, sizeof word), sizeof word);
    for (;;) {
        exchange(read(ENGINE_REQUESTS, &word, sizeof word), sizeof word);
        report->size = input->size < LONGEST_INPUT ? input->size : LONGEST_INPUT;
        memcpy(report->input, input->bytes, report->size);
        map[0] = 1;
        bool logs = log->is_wanted;
        log->is_wanted = false;
        pid_t run = start_run();
        if (run == 0) {
            coverage = map;
            gimlet_comparisons = logs ? log : NULL;
            return;
        }
        exchange(write(ENGINE_REPLIES, &run, sizeof run), sizeof run);
        int status = finish_run(run);
        status = report->timed_out ? status : 0;
        exchange(write(ENGINE_REPLIES, &status, sizeof status), sizeof status);
        if (report->crash.signal)
            report_unless_settled();
    }
}

static int64_t microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Whether an edge was taken about as often as never before. Clears the map. */
static bool take_novelty(uint8_t *map)
{
    static uint8_t magnitudes[COVERAGE_SIZE];
    bool is_novel = false;
    for (size_t i = 0; i < COVERAGE_SIZE; i++) {
        if (!map[i])
            continue;
        uint8_t magnitude = (uint8_t)(1U << (31 - __builtin_clz(map[i])));
        is_novel |= !(magnitudes[i] & magnitude);
        magnitudes[i] |= magnitude;
        map[i] = 0;
    }
    return is_novel;
}

static void serve_gimlet(void)
{
    static struct run_request request;
    uint8_t *map = share(-1, COVERAGE_SIZE);
    for (;;) {
        ssize_t size = recv(CHANNEL_DESCRIPTOR, &request, sizeof request, 0);
        exchange(size, offsetof(struct run_request, input));
        report->size = (uint32_t)((size_t)size - offsetof(struct run_request, input));
        memcpy(report->input, request.input, report->size);
        int64_t started = microseconds_now();
        pid_t run = start_run();
        if (run == 0) {
            coverage = request.is_seed ? map : coverage;
            return;
        }
        struct pollfd ending = {.fd = (int)syscall(SYS_pidfd_open, run, 0), .events = POLLIN};
        require(ending.fd >= 0, "pidfd_open");
        if (poll(&ending, 1, (int)request.milliseconds) <= 0)
            kill(run, SIGKILL);
        close(ending.fd);
        finish_run(run);
        report->microseconds = (uint32_t)(microseconds_now() - started);
        report->is_novel = request.is_seed && take_novelty(map);
        send_report();
    }
}

void serve(void)
{
    /* This fails anywhere but under gimlet, before anything is touched. */
    require(send(CHANNEL_DESCRIPTOR, "", 1, MSG_NOSIGNAL) == 1, "gimlet's runtime");
    report = share(-1, sizeof *report);
    comparisons_open();
    surroundings_open();
    crashes_open(&report->crash);
    if (getenv("__AFL_SHM_ID"))
        serve_engine();
    else
        serve_gimlet();
}
