#include "project/precompiled/standard_headers.h"

#include <glib.h>

// clang-format off
static const char *const heaviest[] = {"complex", "filesystem", "future", "random", "ranges", "regex", NULL};
static const char *const streams[] = {"fstream", "iomanip", "iostream", "istream", "locale", "ostream", "sstream", NULL};
static const char *const heavy[] = {
    "condition_variable", "functional", "ios", "memory", "mutex", "stdexcept", "string", "system_error", "thread",
    NULL,
};
static const char *const containers[] = {
    "algorithm", "chrono", "deque", "iterator", "map", "queue", "set", "unordered_map", "unordered_set", "vector",
    NULL,
};
static const char *const light[] = {
    "any", "array", "atomic", "bit", "bitset", "charconv", "compare", "concepts", "exception", "forward_list",
    "initializer_list", "iosfwd", "limits", "list", "new", "numbers", "numeric", "optional", "ratio",
    "shared_mutex", "span", "stack", "streambuf", "string_view", "tuple", "type_traits", "typeindex", "typeinfo",
    "utility", "valarray", "variant", "version",
    "cassert", "cctype", "cerrno", "cfenv", "cfloat", "cinttypes", "climits", "clocale", "cmath", "csetjmp",
    "csignal", "cstdarg", "cstddef", "cstdint", "cstdio", "cstdlib", "cstring", "ctime", "cwchar", "cwctype",
    "assert.h", "ctype.h", "errno.h", "float.h", "inttypes.h", "limits.h", "locale.h", "math.h", "setjmp.h",
    "signal.h", "stdarg.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "time.h", "wchar.h",
    NULL,
};
// clang-format on

unsigned header_weight(const char *name)
{
    if (g_strv_contains(heaviest, name))
        return 8;
    if (g_strv_contains(streams, name))
        return 5;
    if (g_strv_contains(heavy, name))
        return 2;
    return g_strv_contains(containers, name) ? 1 : 0;
}

bool header_is_standard(const char *name)
{
    return header_weight(name) || g_strv_contains(light, name);
}
