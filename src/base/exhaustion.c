#include "base/exhaustion.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Neither is ever touched, so they cost only addresses. */
enum { RESERVE_BYTES = 2 << 20, USUAL_STACK_BYTES = 8 << 20 };
enum { HANDLER_STACK_BYTES = 128 << 10 };

static void *reserve;

static void *map_or_exit(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        exhaustion_exit();
    return pages;
}

/* If memory is left, the fault has another cause. It then happens again, without this handler. */
static void check_fault(int number)
{
    munmap(map_or_exit(USUAL_STACK_BYTES), USUAL_STACK_BYTES);
    raise(number);
}

void exhaustion_prepare(void)
{
    static char stack[HANDLER_STACK_BYTES];
    reserve = map_or_exit(RESERVE_BYTES);
    if (!memory_is_limited())
        return;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = check_fault, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)},
              NULL);
}

void exhaustion_exit(void)
{
    static bool is_exiting;
    if (is_exiting)
        _exit(EXIT_EXHAUSTED);
    is_exiting = true;
    if (reserve)
        munmap(reserve, RESERVE_BYTES);
    const char *message =
        memory_is_limited() ? "gimlet: error: out of memory; raise the limit of `ulimit -v` or `ulimit -d`\n"
                            : "gimlet: error: out of memory; free some, or give fewer inputs\n";
    (void)!write(STDERR_FILENO, message, strlen(message));
    quick_exit(EXIT_EXHAUSTED);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool memory_is_limited(void)
{
    return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}
