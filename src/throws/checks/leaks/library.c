#include "throws/checks/leaks/library.h"

#include <glib.h>

#define BLOCK(name, effects)                                                                                 \
    {                                                                                                        \
        name, effects, "the block from '" name "'"                                                           \
    }
#define STREAM(name)                                                                                         \
    {                                                                                                        \
        name, ACQUIRES_RESULT, "the stream from '" name "'"                                                  \
    }
#define NEW(suffix)                                                                                          \
    {"_Znwm" suffix, ACQUIRES_RESULT, "the block from 'new'"},                                               \
    {                                                                                                        \
        "_Znam" suffix, ACQUIRES_RESULT, "the block from 'new[]'"                                            \
    }

/* A name that ends in `*` is a prefix. The first match counts. */
static const struct library_function functions[] = {
    NEW(""),
    NEW("RKSt9nothrow_t"),
    NEW("St11align_val_t"),
    NEW("St11align_val_tRKSt9nothrow_t"),
    BLOCK("malloc", ACQUIRES_RESULT),
    BLOCK("calloc", ACQUIRES_RESULT),
    BLOCK("aligned_alloc", ACQUIRES_RESULT),
    BLOCK("memalign", ACQUIRES_RESULT),
    BLOCK("valloc", ACQUIRES_RESULT),
    BLOCK("strdup", ACQUIRES_RESULT),
    BLOCK("strndup", ACQUIRES_RESULT),
    BLOCK("wcsdup", ACQUIRES_RESULT),
    BLOCK("realloc", ACQUIRES_RESULT | RELEASES_FIRST),
    BLOCK("reallocarray", ACQUIRES_RESULT | RELEASES_FIRST),
    BLOCK("posix_memalign", ACQUIRES_THROUGH_FIRST),
    BLOCK("asprintf", ACQUIRES_THROUGH_FIRST),
    BLOCK("vasprintf", ACQUIRES_THROUGH_FIRST),
    STREAM("fopen"),
    STREAM("fopen64"),
    STREAM("fdopen"),
    STREAM("fmemopen"),
    STREAM("open_memstream"),
    STREAM("tmpfile"),
    STREAM("tmpfile64"),
    STREAM("popen"),
    /* Placement delete frees nothing. */
    {"_ZdlPvS_", 0, NULL},
    {"_ZdaPvS_", 0, NULL},
    {"_ZdlPv*", RELEASES_FIRST, NULL},
    {"_ZdaPv*", RELEASES_FIRST, NULL},
    {"free", RELEASES_FIRST, NULL},
    {"fclose", RELEASES_FIRST, NULL},
    {"pclose", RELEASES_FIRST, NULL},
    {"memcpy", RETURNS_FIRST | COPIES_BYTES, NULL},
    {"memmove", RETURNS_FIRST | COPIES_BYTES, NULL},
    {"memset", RETURNS_FIRST, NULL},
    {"strcpy", RETURNS_FIRST, NULL},
    {"strncpy", RETURNS_FIRST, NULL},
    {"strcat", RETURNS_FIRST, NULL},
    {"strncat", RETURNS_FIRST, NULL},
    {"putenv", KEEPS_ARGUMENTS, NULL},
    {"pthread_create", KEEPS_ARGUMENTS, NULL},
    {"pthread_setspecific", KEEPS_ARGUMENTS, NULL},
    {"_ZNSt6thread15_M_start_thread*", KEEPS_ARGUMENTS, NULL},
    {"_ZNSt6locale5_Impl16_M_install_facet*", KEEPS_ARGUMENTS, NULL},
    {"__cxa_end_catch", ENDS_HANDLER, NULL},
};

const struct library_function *library_function_named(const char *link_name)
{
    static const struct library_function unlisted = {"", 0, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        const char *pattern = functions[i].link_name;
        size_t same = 0;
        while (pattern[same] && pattern[same] == link_name[same])
            same++;
        if (pattern[same] == '*' || pattern[same] == link_name[same])
            return &functions[i];
    }
    return &unlisted;
}
