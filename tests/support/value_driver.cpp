// Runs the scenarios FIRST to LAST of a unit on every input, in one process. For each distinct event it
// prints the line of the throw, the line of the handler or 0 for an abort, and the first inputs that cause
// it.
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cxxabi.h>
#include <exception>
#include <set>
#include <string>
#include <vector>

int run_scenario(int argc, char **argv);

namespace
{

constexpr int INPUT_VALUES = 4;

// The start of __cxa_eh_globals, as the Itanium C++ ABI lays it out.
struct ExceptionState {
    void *caught;
    unsigned uncaught;
};

std::jmp_buf next_run;
std::array<std::string, 5> words;
int last_reached, last_caught;
// The lines of the exceptions in flight. There are several while a destructor throws during unwinding.
std::vector<int> flying;
std::set<std::pair<int, int>> seen;

void report(int handler)
{
    const int line = flying.back();
    if (seen.emplace(line, handler).second)
        std::printf("%d %d %s %s %s\n", line, handler, words[2].c_str(), words[3].c_str(), words[4].c_str());
}

// A scenario really terminates, as it does for gimlet. What it has allocated by then is lost.
[[noreturn]] void aborted()
{
    report(0);
    flying.clear();
    *reinterpret_cast<ExceptionState *>(abi::__cxa_get_globals()) = {};
    std::longjmp(next_run, 1); // NOLINT(cert-err52-cpp): a terminate handler may not throw
}

void run(int seed, int inputs)
{
    words[1] = std::to_string(seed);
    for (size_t i = 2; i < words.size(); i++, inputs /= INPUT_VALUES)
        words[i] = std::to_string(inputs % INPUT_VALUES);
    std::array<char *, 5> argv;
    for (size_t i = 0; i < words.size(); i++)
        argv[i] = words[i].data();
    last_reached = 0;
    if (!setjmp(next_run)) // NOLINT(cert-err52-cpp)
        run_scenario(argv.size(), argv.data());
}

} // namespace

void reached(int line) noexcept
{
    last_reached = line;
}

void caught(int line) noexcept
{
    report(line);
    last_caught = flying.back();
    flying.pop_back();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names
extern "C" void *__real___cxa_allocate_exception(size_t size) noexcept;
extern "C" void __real___cxa_rethrow();

extern "C" void *__wrap___cxa_allocate_exception(size_t size) noexcept
{
    flying.push_back(last_reached);
    return __real___cxa_allocate_exception(size);
}

// A scenario rethrows only as the first statement of a handler.
extern "C" void __wrap___cxa_rethrow()
{
    flying.push_back(last_caught);
    __real___cxa_rethrow();
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    std::set_terminate(aborted);
    for (int seed = std::stoi(argv[1]); seed <= std::stoi(argv[2]); seed++)
        for (int inputs = 0; inputs < INPUT_VALUES * INPUT_VALUES * INPUT_VALUES; inputs++)
            run(seed, inputs);
}
