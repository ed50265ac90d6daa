/* Counts the edges that a run takes, and starts the server just before the program's own first instruction:
 * after the system's libraries are initialised, but before any static initialiser of the user's. */
#include "runtime.h"

#include <dlfcn.h>

typedef int main_function(int, char **, char **);

uint8_t *coverage;
bool is_in_main;
static main_function *program_main;
static PER_THREAD uint32_t previous_block;

static __attribute__((noinline, cold)) void start(void)
{
    /* The server itself may run the program's code, such as its malloc. */
    static uint8_t unread[COVERAGE_SIZE];
    coverage = unread;
    serve();
    previous_block = 0;
}

EXPORTED void gimlet_visit_block(uint32_t offset)
{
    if (__builtin_expect(!coverage, 0))
        start();
    uint32_t block = offset * 0x9e3779b1U >> (32 - COVERAGE_BITS);
    uint8_t *count = &coverage[block ^ previous_block];
    *count = (uint8_t)(*count + 1 + (*count == UINT8_MAX));
    previous_block = block >> 1;
}

static int enter_main(int argc, char **argv, char **variables)
{
    is_in_main = true;
    int status = program_main(argc, argv, variables);
    is_in_main = false;
    return status;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORTED int __libc_start_main(main_function *entry, int argc, char **argv, void *init, void *fini,
                               void *loader_fini, void *stack_end)
{
    (void)argc;
    __typeof__(__libc_start_main) *next = dlsym(RTLD_NEXT, "__libc_start_main");
    if (!coverage)
        start();
    program_main = entry;
    run_arguments[0] = argv[0];
    return next(enter_main, run_argument_count, run_arguments, init, fini, loader_fini, stack_end);
}
