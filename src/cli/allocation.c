/* No allocation of this executable fails: it ends the run instead. Left to themselves, GLib aborts, Jansson
 * drops a value, the demangler keeps a name mangled and Zstandard calls its input damaged.
 * These definitions come before the C library's for every library that is loaded. */
#include "base/exhaustion.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#ifndef __SANITIZE_ADDRESS__ /* which has its own */

/* Declares `next`, the definition that this one hides. */
#define FIND_NEXT(name)                                                                                      \
    static __typeof__(name) *next;                                                                           \
    if (!next)                                                                                               \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static void *checked(void *block, size_t size)
{
    if (!block && size)
        exhaustion_exit();
    return block;
}

void *malloc(size_t size)
{
    FIND_NEXT(malloc);
    return checked(next(size), size);
}

void *calloc(size_t nmemb, size_t size)
{
    FIND_NEXT(calloc);
    return checked(next(nmemb, size), nmemb ? size : 0);
}

void *realloc(void *ptr, size_t size)
{
    FIND_NEXT(realloc);
    return checked(next(ptr, size), size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    FIND_NEXT(posix_memalign);
    int error = next(memptr, alignment, size);
    if (error == ENOMEM)
        exhaustion_exit();
    return error;
}

#endif
