/* Notes where each exception is first thrown and, when the run crashes, which one it died of. It stands in
 * for functions of the Itanium C++ ABI, whose names are reserved. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_EXCEPTIONS = 256, MOST_FLYING = 8, DEEPEST_WALK = 10000, SIGNAL_STACK_SIZE = 1 << 16 };

#define RETHROW_EXCEPTION "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE"
/* "GNUCC++", before a byte that is 1 if the header only refers to a stored exception. */
#define GCC_EXCEPTION_CLASS 0x474e5543432b2bU

struct abi_type {
    const struct abi_type *const *vtable; /* before it is the type of the type_info itself */
    const char *name;
    union {
        const struct abi_type *base;
        struct {
            unsigned flags, count;
        } bases; /* they follow */
    };
};

struct abi_base {
    const struct abi_type *type;
    long offset_and_flags;
};

struct abi_exception {
    void *stored_object, *destructor, *unexpected_handler, *terminate_handler, *next;
    int handler_count, switch_value;
    void *action, *table, *landing_pad, *adjusted;
    struct _Unwind_Exception unwinding; /* the object follows */
};

struct abi_globals {
    struct abi_exception *caught;
    unsigned flying;
};

struct exception {
    const struct abi_type *type;
    uint64_t raised_at; /* by `clock_of_throws` */
    int error;          /* errno, as it was thrown */
    struct call_stack stack;
};

typedef void throw_function(void *, void *, void (*)(void *));

static struct {
    throw_function *throw;
    void *(*initialise)(void *, void *, void (*)(void *));
    void (*rethrow)(void), (*rethrow_stored)(void **), (*abort)(void);
    struct abi_globals *(*globals)(void);
} real;

/* The allocator reuses addresses, so few of these are ever touched. */
static const void *objects[MOST_EXCEPTIONS];
static struct exception exceptions[MOST_EXCEPTIONS];
static atomic_uint object_count;
static atomic_ulong clock_of_throws;
static PER_THREAD struct exception *flying[MOST_FLYING];
static PER_THREAD const void *being_thrown;

static struct crash *crash;
static pid_t run;

/* A library may throw while it is initialised, before the server starts. */
static void find_real_functions(void)
{
    if (real.abort)
        return;
    real.throw = dlsym(RTLD_NEXT, "__cxa_throw");
    real.initialise = dlsym(RTLD_NEXT, "__cxa_init_primary_exception");
    real.rethrow = dlsym(RTLD_NEXT, "__cxa_rethrow");
    real.rethrow_stored = dlsym(RTLD_NEXT, RETHROW_EXCEPTION);
    real.globals = dlsym(RTLD_NEXT, "__cxa_get_globals");
    real.abort = dlsym(RTLD_NEXT, "abort");
}

struct stack_walk {
    struct call_stack *stack;
    unsigned depth;
};

/* A recursion is kept once, so that the user's frames beyond a library's still fit. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    struct stack_walk *walk = data;
    struct call_stack *stack = walk->stack;
    int is_exact = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    bool is_new = address;
    for (uint32_t i = 0; i < stack->count && is_new; i++)
        is_new = stack->frames[i].address != address - !is_exact;
    if (is_new)
        stack->frames[stack->count++] = (struct stack_frame){address - !is_exact, UINT64_MAX};
    return stack->count < MOST_FRAMES && ++walk->depth < DEEPEST_WALK ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void take_stack(struct call_stack *stack)
{
    stack->count = 0;
    _Unwind_Backtrace(add_frame, &(struct stack_walk){stack, 0});
}

static struct exception *find_exception(const void *object)
{
    for (unsigned i = 0; object && i < object_count && i < MOST_EXCEPTIONS; i++)
        if (objects[i] == object)
            return &exceptions[i];
    return NULL;
}

static struct exception *note_exception(const void *object, const struct abi_type *type)
{
    struct exception *exception = find_exception(object);
    if (!exception) {
        unsigned slot = object_count++ % MOST_EXCEPTIONS;
        objects[slot] = object;
        exception = &exceptions[slot];
    }
    exception->type = type;
    exception->error = errno;
    take_stack(&exception->stack);
    return exception;
}

static void note_flight(struct exception *exception, bool is_new)
{
    flying[real.globals()->flying % MOST_FLYING] = exception;
    if (exception && is_new)
        exception->raised_at = ++clock_of_throws;
}

static struct exception *caught_exception(void)
{
    const struct abi_exception *header = real.globals()->caught;
    if (!header || header->unwinding.exception_class >> 8 != GCC_EXCEPTION_CLASS)
        return NULL;
    return find_exception(header->unwinding.exception_class & 1 ? header->stored_object : header + 1);
}

EXPORTED void __cxa_throw(void *object, void *type, void (*destructor)(void *))
{
    find_real_functions();
    note_flight(note_exception(object, type), true);
    being_thrown = object;
    real.throw(object, type, destructor);
    __builtin_unreachable();
}

/* std::make_exception_ptr makes an exception without throwing it. */
EXPORTED void *__cxa_init_primary_exception(void *object, void *type, void (*destructor)(void *))
{
    find_real_functions();
    if (object != being_thrown)
        note_exception(object, type);
    being_thrown = NULL;
    return real.initialise(object, type, destructor);
}

EXPORTED void __cxa_rethrow(void)
{
    find_real_functions();
    note_flight(caught_exception(), false);
    real.rethrow();
    __builtin_unreachable();
}

EXPORTED void rethrow_stored(void **pointer) __asm__(RETHROW_EXCEPTION);
void rethrow_stored(void **pointer)
{
    find_real_functions();
    note_flight(find_exception(*pointer), true);
    real.rethrow_stored(pointer);
    __builtin_unreachable();
}

static bool module_holds(const struct dl_phdr_info *module, uint64_t address)
{
    for (unsigned i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int claim_frames(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    size_t *used = data, start = *used, length = strlen(module->dlpi_name) + 1;
    if (length > sizeof crash->modules - start)
        return 0;
    struct call_stack *stacks[] = {&crash->thrown, &crash->ended};
    for (unsigned i = 0; i < 2; i++)
        for (struct stack_frame *frame = stacks[i]->frames; frame < stacks[i]->frames + stacks[i]->count;
             frame++)
            if (frame->module == UINT64_MAX && module_holds(module, frame->address)) {
                *frame = (struct stack_frame){frame->address - module->dlpi_addr, length > 1 ? start : 0};
                *used = start + length;
            }
    if (*used > start)
        memcpy(crash->modules + start, module->dlpi_name, length);
    return 0;
}

static void record_type(const struct abi_type *type)
{
    size_t used = strlen(crash->types);
    const char *name = type->name + (*type->name == '*'), *kind = type->vtable[-1]->name;
    if (used + strlen(name) + 2 > sizeof crash->types)
        return;
    memcpy(stpcpy(crash->types + used, name), " ", 2);
    if (strstr(kind, "__si_class_type_info") || strstr(kind, "__iosfail_type_info"))
        record_type(type->base);
    else if (strstr(kind, "__vmi_class_type_info"))
        for (unsigned i = 0; i < type->bases.count; i++)
            record_type(((const struct abi_base *)(type + 1))[i].type);
}

/* GCC may call std::terminate while the exception still flies; the library catches it first. */
static void record_exception(void)
{
    crash->flying = real.globals()->flying;
    const struct exception *caught = caught_exception();
    const struct exception *latest = crash->flying ? flying[(crash->flying - 1) % MOST_FLYING] : NULL;
    if (caught && (!latest || caught->raised_at > latest->raised_at)) {
        latest = caught;
        crash->is_caught = true;
    }
    if (latest) {
        crash->thrown = latest->stack;
        crash->follows_refusal = latest->error == EROFS || latest->error == ENETUNREACH ||
                                 latest->error == ECONNREFUSED || latest->error == EAFNOSUPPORT;
        record_type(latest->type);
    }
}

static void record_crash(void)
{
    if (getpid() != run || __atomic_exchange_n(&crash->is_recorded, true, __ATOMIC_SEQ_CST))
        return;
    crash->is_in_thread = gettid() != run;
    crash->is_outside_main = !is_in_main;
    if (real.globals)
        record_exception();
    take_stack(&crash->ended);
    size_t used = 1;
    dl_iterate_phdr(claim_frames, &used);
}

/* The program may have its own handler of SIGABRT. */
EXPORTED void abort(void)
{
    find_real_functions();
    record_crash();
    real.abort();
    __builtin_unreachable();
}

static void on_signal(int number)
{
    record_crash();
    raise(number);
}

void crashes_open(struct crash *shared)
{
    crash = shared;
    find_real_functions();
    /* The unwinder sets itself up once, and not in each run. */
    take_stack(&crash->ended);
    static char stack[SIGNAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)(SA_RESETHAND | SA_ONSTACK)};
    const int fatal[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}

void crashes_enter(void)
{
    run = getpid();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
