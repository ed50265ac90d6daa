#include <coroutine>
template <class Start> struct Task {
    struct promise_type {
        Task get_return_object() { return {}; }
        Start initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};
struct FailsToStart : std::suspend_never { FailsToStart() { fail(); } };
struct FailsToAsk : std::suspend_never { bool await_ready() { fail(); return true; } };
struct FailsToResume : std::suspend_never { void await_resume() { fail(); } };
struct FailsToSuspend : std::suspend_always { void await_suspend(std::coroutine_handle<>) { fail(); } };
template <class Start> Task<Start> task() { fail(); co_return; }
struct Class { void method() {} };

void aborts_in_initial_suspend() noexcept { task<FailsToStart>(); }

void catches_from_initial_awaiter() noexcept { try { task<FailsToAsk>(); } catch (int) { caught(); } }

void catches_from_initial_suspension() noexcept { try { task<FailsToSuspend>(); } catch (int) { caught(); } }

void ends_after_initial_suspend() noexcept { task<FailsToResume>(); task<std::suspend_never>(); }

template <class Start> Task<Start> long_task() {
    for (int i = 0; i < yes; i++) { fail(); co_await std::suspend_always(); }
}
void aborts_before_long_task() noexcept { long_task<FailsToAsk>(); }

void ends_in_long_task() noexcept { long_task<std::suspend_never>(); }

struct Lazy {
    struct promise_type {
        Lazy get_return_object() { return {}; }
        std::suspend_always initial_suspend() { fail(); return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};
static Lazy lazy() { co_return; }
void aborts_before_lazy_start() noexcept { lazy(); }

void catches_before_lazy_start() noexcept { try { lazy(); } catch (int) { caught(); } }

void catches_null_pointer_pointer() noexcept {
    static decltype(nullptr) null;
    try { throw &null; } catch (int **) { caught(); } catch (...) {}
}

void catches_method_as_noexcept() noexcept {
    try { throw &Class::method; } catch (void (Class::*)() noexcept) { caught(); } catch (...) {}
}

void aborts_in_parallel() {
    try {
#pragma omp parallel num_threads(2)
        fail();
    } catch (int) {}
}

void aborts_in_second_round() {
    int rounds = 0;
    try {
#pragma omp parallel for num_threads(1)
        for (int i = 0; i < 2; i++)
            if (rounds++ == 1) throw 1;
    } catch (int) {}
}

void aborts_after_loop_without_rounds() {
    int rounds = 0, count = no;
#pragma omp for
    for (int i = 0; i < count; i++) rounds = 1;
    [&]() noexcept { if (!rounds) throw 1; }();
}

void aborts_in_critical() {
    try {
#pragma omp critical
        fail();
    } catch (int) {}
}

void ends_catching_inside_region() noexcept {
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++)
        try { fail(); } catch (int) {}
}
