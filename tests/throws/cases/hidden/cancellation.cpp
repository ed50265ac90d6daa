#include <cxxabi.h>
#include <pthread.h>
static void run(void *(*function)(void *), bool cancels) {
    pthread_t thread;
    pthread_create(&thread, nullptr, function, nullptr);
    if (cancels) pthread_cancel(thread);
}
static void linger() { for (;;) {} }

static void *exits_in_noexcept(void *) noexcept { pthread_exit(nullptr); }
void aborts_exiting_through_noexcept() noexcept { run(exits_in_noexcept, false); linger(); }

static void *swallows(void *) {
    try { pthread_exit(nullptr); } catch (...) {}
    return nullptr;
}
void aborts_swallowing_the_exit() noexcept { run(swallows, false); linger(); }

static void *waits_in_noexcept(void *) noexcept { for (;;) pause(); }
void aborts_cancelled_in_noexcept() noexcept { run(waits_in_noexcept, true); linger(); }

static void *notices(void *) {
    try { for (;;) pause(); } catch (abi::__forced_unwind &) { caught(); throw; }
}
void catches_cancellation() noexcept { run(notices, true); linger(); }

static void *passes_on(void *) {
    try { pthread_exit(nullptr); } catch (...) { throw; }
}
void ends_passing_the_exit_on() {
    pthread_t thread;
    pthread_create(&thread, nullptr, passes_on, nullptr);
    pthread_join(thread, nullptr);
}

void ends_exiting_main() { pthread_exit(nullptr); }
