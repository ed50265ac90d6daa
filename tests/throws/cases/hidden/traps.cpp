#include <signal.h>
struct Fault {};
static void on_fault(int) { throw Fault(); }
static int *volatile nowhere;
static int load() { return *nowhere; }

void catches_fault() {
    signal(SIGSEGV, on_fault);
    try { load(); } catch (Fault) { caught(); }
}

void catches_fault_in_place() {
    signal(SIGSEGV, on_fault);
    try { *nowhere = 1; } catch (Fault) { caught(); }
}

void aborts_by_fault() noexcept {
    signal(SIGSEGV, on_fault);
    load();
}
