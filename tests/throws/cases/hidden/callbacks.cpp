#include <argp.h>
#include <error.h>
#include <exception>
#include <fts.h>
#include <new>
#include <obstack.h>
#include <printf.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <ucontext.h>

void catches_from_cookie() noexcept {
    cookie_io_functions_t functions = {[](void *, char *, size_t) -> ssize_t { throw 1; }};
    FILE *file = fopencookie(nullptr, "r", functions);
    try { fgetc(file); } catch (int) { caught(); } catch (...) {}
}

void catches_from_argp() noexcept {
    static argp parser = {nullptr, [](int, char *, argp_state *) -> error_t { throw 'a'; }};
    char name[] = "a", *words[] = {name, nullptr};
    try { argp_parse(&parser, 1, words, 0, nullptr, nullptr); } catch (char) { caught(); } catch (...) {}
}

static void name_program() { throw 1.5f; }
void catches_from_error() noexcept {
    error_print_progname = name_program;
    try { error(0, 0, "a"); } catch (float) { caught(); } catch (...) {}
}

static void prepare() { throw 1L; }
void aborts_at_fork() noexcept { pthread_atfork(prepare, nullptr, nullptr); fork(); }

static void notify(sigval) { throw 1; }
void aborts_in_timer() noexcept {
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD;
    event.sigev_notify_function = notify;
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    itimerspec soon = {{}, {0, 1}};
    timer_settime(timer, 0, &soon, nullptr);
    for (;;) {}
}

static void in_context() { throw 1; }
void aborts_in_context() noexcept {
    static char stack[1 << 16];
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stack, 0, sizeof stack};
    makecontext(&context, in_context, 0);
    setcontext(&context);
}

static void on_signal(int) { throw 1u; }
void aborts_in_signal_handler() noexcept {
    struct sigaction action = {};
    action.sa_handler = on_signal;
    sigaction(SIGUSR1, &action, nullptr);
    raise(SIGUSR1);
}

static void no_memory() { throw 1.0; }
void catches_from_new_handler() noexcept {
    std::set_new_handler(no_memory);
    try { operator delete(operator new(size_t(yes) << 62)); } catch (double) { caught(); }
}

struct Allowed {};
struct Other {};
static void translate() { throw Allowed(); }
static void specified() throw(Allowed) { throw Other(); }
void catches_from_unexpected_handler() noexcept {
    std::set_unexpected(translate);
    try { specified(); } catch (Allowed) { caught(); }
}

static void replaced() throw(std::bad_exception) { throw Other(); }
void catches_bad_exception() noexcept {
    std::set_unexpected(translate);
    try { replaced(); } catch (std::bad_exception &) { caught(); }
}

int remove(Other) { throw Other(); }
void catches_from_overload_of_c_function() noexcept { try { remove(Other()); } catch (Other) { caught(); } }
