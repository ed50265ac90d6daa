/* A library to preload, which logs every C++ throw and catch to the file named by GIMLET_HOOK_LOG:
 *
 *     throw OBJECT ADDRESS...    the calls on the stack, innermost first
 *     type OBJECT NAME           its mangled type
 *     catch OBJECT ADDRESS       the start of the handler
 *
 * Only addresses in the main program are logged, in the form that addr2line takes. A rethrow needs no hook,
 * since it keeps its object. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

enum { MAX_FRAMES = 64 };

typedef void throw_function(void *object, void *type, void (*destroy)(void *));
typedef void *begin_catch_function(struct _Unwind_Exception *header);

throw_function hook_throw __asm__("__cxa_throw");
begin_catch_function hook_begin_catch __asm__("__cxa_begin_catch");

static FILE *log_file;

__attribute__((constructor)) static void open_log(void)
{
    const char *path = getenv("GIMLET_HOOK_LOG");
    log_file = path ? fopen(path, "ae") : NULL;
    if (!log_file) {
        fputs("exception_hook: GIMLET_HOOK_LOG must name a writable file\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static void log_event(const char *event, const void *object, void *const *returns, int count)
{
    flockfile(log_file);
    fprintf(log_file, "%s %p", event, object);
    for (int i = 0; i < count; i++) {
        /* A return address may already belong to the next line. */
        const char *call = (const char *)returns[i] - 1;
        Dl_info info;
        struct link_map *module;
        if (dladdr1(call, &info, (void **)&module, RTLD_DL_LINKMAP) && !module->l_prev)
            fprintf(log_file, " %#lx", (unsigned long)call - module->l_addr);
    }
    fputc('\n', log_file);
    fflush(log_file);
    funlockfile(log_file);
}

void hook_throw(void *object, void *type, void (*destroy)(void *))
{
    void *returns[MAX_FRAMES];
    log_event("throw", object, returns, backtrace(returns, MAX_FRAMES));
    /* A type_info is a vtable pointer and a name, which starts with `*` if the type has no linkage. */
    const char *name = ((const char **)type)[1];
    fprintf(log_file, "type %p %s\n", object, name + (*name == '*'));
    throw_function *next;
    *(void **)&next = dlsym(RTLD_NEXT, "__cxa_throw");
    next(object, type, destroy);
}

void *hook_begin_catch(struct _Unwind_Exception *header)
{
    /* The thrown object follows the header (Itanium C++ ABI, 2.2.1). */
    void *handler = __builtin_return_address(0);
    log_event("catch", header + 1, &handler, 1);
    begin_catch_function *next;
    *(void **)&next = dlsym(RTLD_NEXT, "__cxa_begin_catch");
    return next(header);
}
