// Runs a generated program along all its paths and prints where each exception ends up.
// gimlet never sees this file, so to it every branch on choose() is a free choice.
//
// The program has no data, so its state is its call stack and its exceptions. At a choice in a new state the
// process forks once for each alternative. Link with --wrap for the three __cxa_ functions named below.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <typeinfo>

#include <cxxabi.h>
#include <execinfo.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

constexpr int max_frames = 64;
constexpr unsigned table_size = 1U << 16;
constexpr unsigned max_states = table_size / 4;
// A destructor that runs on two ways out of a scope has the same stack on both, yet goes on differently.
// So a run that meets a known state takes a few more steps, at random, before it gives up.
constexpr int max_known_steps = 8;

struct Site {
    const char *file;
    int line;
    const std::type_info *type; // of what was thrown there, if anything
};

struct Exceptions {
    Site sites[max_frames * 4];
    int count;
};

// Shared by all runs. Only one runs at a time, so there is no lock.
struct Shared {
    uint64_t known[table_size];
    unsigned states;
    uint64_t draws;
    bool crashed;
};

Shared *shared;
Site marked;
Exceptions flying, caught, kept;
int known_steps;

void push(Exceptions &stack, Site site)
{
    stack.sites[stack.count++] = site;
}

Site top(const Exceptions &stack)
{
    return stack.sites[stack.count - 1];
}

// The finaliser of SplitMix64.
uint64_t mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

// Addresses count from this program's own code, so that runs repeat wherever it is loaded.
uint64_t hash(const void *address)
{
    return mix(reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(&mix));
}

uint64_t hash(Site site)
{
    return mix(hash(site.file) + site.line + (site.type ? hash(site.type) : 0));
}

// Hashes the innermost element and the set of the others, which keeps the states of a recursion finite.
template <class T> uint64_t hash(const T *elements, int count, int innermost)
{
    uint64_t sum = count ? mix(hash(elements[innermost])) : 0;
    for (int i = 0; i < count; i++) {
        int first = 0;
        while (hash(elements[first]) != hash(elements[i]))
            first++;
        if (first == i)
            sum += hash(elements[i]);
    }
    return sum;
}

uint64_t hash(const Exceptions &stack)
{
    return hash(stack.sites, stack.count, stack.count - 1);
}

bool is_new(uint64_t key)
{
    key |= 1; // zero marks a free slot
    unsigned slot = (key >> 1) % table_size;
    for (; shared->known[slot]; slot = (slot + 1) % table_size)
        if (shared->known[slot] == key)
            return false;
    shared->known[slot] = key;
    return true;
}

void report(Site thrown, Site end)
{
    if (is_new(mix(hash(thrown)) + hash(end)))
        dprintf(STDOUT_FILENO, "%s:%d\t%s:%d\t%s\n", thrown.file, thrown.line, end.file, end.line,
                thrown.type ? abi::__cxa_demangle(thrown.type->name(), nullptr, nullptr, nullptr) : "");
}

// Returns true in the child, and false in the parent once the child has ended.
bool run_child()
{
    pid_t child = fork();
    if (child == 0)
        return true;
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        shared->crashed = true;
    return false;
}

// Comes before the program's static initialisers, since they make choices too.
__attribute__((constructor(101))) void start()
{
    void *memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        _exit(EXIT_FAILURE);
    shared = static_cast<Shared *>(memory);
    std::set_terminate([] {
        report(top(flying), {"abort", 0, nullptr});
        _exit(EXIT_SUCCESS);
    });
    if (!run_child())
        _exit(shared->crashed ? EXIT_FAILURE : EXIT_SUCCESS);
}

} // namespace

extern "C" {

int choose(int ways) noexcept
{
    void *frames[max_frames];
    int depth = backtrace(frames, max_frames);
    if (depth == max_frames)
        _exit(EXIT_SUCCESS);
    uint64_t state = mix(mix(mix(hash(frames, depth, 1)) + hash(flying)) + hash(caught));
    state += kept.count ? hash(top(kept)) : 0;
    if (shared->states < max_states && is_new(state)) {
        shared->states++;
        known_steps = 0;
        for (int way = 1; way < ways; way++)
            if (run_child())
                return way;
        return 0;
    }
    if (++known_steps > max_known_steps)
        _exit(EXIT_SUCCESS);
    return static_cast<int>(mix(++shared->draws) % ways);
}

void throwing(const char *file, int line) noexcept
{
    marked = {file, line, nullptr};
}

// Hooking __cxa_begin_catch instead would mislead: libstdc++ also calls it on its way to std::terminate.
void handling(const char *file, int line) noexcept
{
    push(caught, top(flying));
    flying.count--;
    report(top(caught), {file, line, nullptr});
}

// An exception_ptr keeps the identity of its throw. A run that stores too many is a loop, and gives up.
int keeping() noexcept
{
    if (kept.count == max_frames)
        _exit(EXIT_SUCCESS);
    push(kept, top(caught));
    return kept.count - 1;
}

void raising(int index) noexcept
{
    push(flying, kept.sites[index]);
}

[[noreturn]] void real_throw(void *object, void *type, void (*destroy)(void *)) asm("__real___cxa_throw");
[[noreturn]] void real_rethrow() asm("__real___cxa_rethrow");
void real_end_catch() asm("__real___cxa_end_catch");

void wrap_throw(void *object, void *type, void (*destroy)(void *)) asm("__wrap___cxa_throw");
void wrap_rethrow() asm("__wrap___cxa_rethrow");
void wrap_end_catch() asm("__wrap___cxa_end_catch");

void wrap_throw(void *object, void *type, void (*destroy)(void *))
{
    push(flying, {marked.file, marked.line, static_cast<std::type_info *>(type)});
    real_throw(object, type, destroy);
}

// A rethrow keeps the identity of the first throw; with nothing to rethrow it stands for itself.
void wrap_rethrow()
{
    push(flying, caught.count ? top(caught) : marked);
    real_rethrow();
}

void wrap_end_catch()
{
    caught.count--;
    real_end_catch();
}
}
