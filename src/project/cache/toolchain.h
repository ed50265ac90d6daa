/* The names of what compilers and linkers add to a program: share/toolchain.names. */
#ifndef GIMLET_PROJECT_CACHE_TOOLCHAIN_H
#define GIMLET_PROJECT_CACHE_TOOLCHAIN_H

#include "base/vec.h"

enum toolchain_kind {
    TOOLCHAIN_FILE,
    TOOLCHAIN_FUNCTION,
    TOOLCHAIN_LIBRARY,
    TOOLCHAIN_LIBC,
    TOOLCHAIN_LIBSTDCXX,
    TOOLCHAIN_THROWER,
    TOOLCHAIN_LINKED,
    TOOLCHAIN_KIND_COUNT
};

struct toolchain {
    string_vec patterns[TOOLCHAIN_KIND_COUNT];
};

/* It must be freed either way. */
bool toolchain_load(struct toolchain *toolchain);
bool toolchain_has(const struct toolchain *toolchain, enum toolchain_kind kind, const char *name);
void toolchain_free(struct toolchain *toolchain);

#endif
