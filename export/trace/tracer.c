/* Stands between a compiler and the C library, and records each path that the compiler asks about. No list of
 * dependencies tells which files were missing, nor by which links the others were reached.
 * GCC gets it through LD_PRELOAD, and the libclang exporter has it linked in. */
#include "project/cache/trace_protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static char trace_path[PATH_MAX] /* empty if there is no trace */;
static int scratch_length; /* of trace_path's folder, with the slash */
static bool is_compiler;

/* No descriptor stays open, since a script may take any number for its own. */
static void record(enum trace_event event, uint64_t signature, const char *head, const char *joint,
                   const char *tail)
{
    char text[2 * PATH_MAX];
    int size = snprintf(text, sizeof text, "%c%" PRIx64 " %s%s%s", event, signature, head, joint, tail) + 1;
    int trace = openat(AT_FDCWD, trace_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (trace < 0 || size > (int)sizeof text || write(trace, text, (size_t)size) != size)
        unlink(trace_path);
    if (trace >= 0)
        close(trace);
}

/* Returns whether the path leads anywhere. */
static bool note(enum trace_event event, const char *path)
{
    if (!*trace_path || !path || !*path || (!is_compiler && event == TRACE_WROTE))
        return false;
    int error = errno;
    struct stat status;
    bool exists = fstatat(AT_FDCWD, path, &status, 0) == 0;
    char directory[PATH_MAX] = "";
    if (*path != '/' && !getcwd(directory, sizeof directory))
        unlink(trace_path);
    record(is_compiler ? event : TRACE_CONSULTED, exists ? trace_signature(&status) : 0, directory,
           *directory ? "/" : "", path);
    errno = error;
    return exists;
}

/* gfortran looks in its working directory first, whatever the flags say. So a module that the user's build
 * left is hidden if this run has made one of that name in a folder that the unit searches. */
static bool is_superseded_module(const char *path)
{
    const char *flags = is_compiler ? getenv("COLLECT_GCC_OPTIONS") : NULL;
    if (!flags || !trace_is_module(path) || strncmp(path, trace_path, (size_t)scratch_length) == 0 ||
        strstr(path, "/finclude/"))
        return false;
    for (const char *folder = flags; (folder = strstr(folder + 1, MODULE_FOLDER_PREFIX));) {
        char made[2 * PATH_MAX];
        snprintf(made, sizeof made, "%.*s%.*s/%s", scratch_length, trace_path, MODULE_FOLDER_LENGTH, folder,
                 basename(path));
        if (note(TRACE_READ, made))
            return true;
    }
    return false;
}

static bool may_open(const char *path, bool writes)
{
    if (!writes && is_superseded_module(path)) {
        errno = ENOENT;
        return false;
    }
    note(writes ? TRACE_WROTE : TRACE_READ, path);
    return true;
}

static void note_clock(void)
{
    if (is_compiler)
        record(TRACE_UNKNOWABLE, 0, "the time", "", "");
}

static bool is_compiler_proper(const char *name)
{
    static const char *const names[] = {"cc1", "cc1plus", "f951", "export-clang"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv(TRACE_VARIABLE);
    if (!path || *path != '/' || strlen(path) >= sizeof trace_path)
        return;
    memcpy(trace_path, path, strlen(path) + 1);
    scratch_length = (int)(strrchr(path, '/') - path) + 1;
    char directory[PATH_MAX] = "";
    if (!getcwd(directory, sizeof directory))
        unlink(path);
    static const char *const settings[] = {TRACE_SETTINGS};
    record(TRACE_SETTING, 0, "PWD", "=", directory);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *value = getenv(settings[i]);
        if (value)
            record(TRACE_SETTING, 0, settings[i], "=", value);
    }
    is_compiler = is_compiler_proper(program_invocation_short_name);
    note(TRACE_READ, (const char *)getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
    /* What the driver starts in the compiler's place may pass on any flags. */
    if (!is_compiler && getenv("COLLECT_GCC_OPTIONS"))
        record(TRACE_UNKNOWABLE, 0, program_invocation_short_name, "", "");
}

/* Defines the C library's function `name`, in which `real` is the library's own. The label keeps ours apart
 * from the declarations and inline wrappers in the headers. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INTERPOSE(result, name, parameters, ...)                                                             \
    result traced_##name parameters __asm__(#name);                                                          \
    result traced_##name parameters                                                                          \
    {                                                                                                        \
        static result(*real) parameters;                                                                     \
        if (!real)                                                                                           \
            real = (result(*) parameters)dlsym(RTLD_NEXT, #name);                                            \
        __VA_ARGS__;                                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define INTERPOSE_OPEN(name)                                                                                 \
    INTERPOSE(int, name, (const char *path, int flags, ...), va_list more; va_start(more, flags);            \
              bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                         \
              mode_t mode = has_mode ? va_arg(more, mode_t) : 0; va_end(more);                               \
              return may_open(path, (flags & O_ACCMODE) != O_RDONLY) ? real(path, flags, mode) : -1)
#define INTERPOSE_CHECKED_OPEN(name)                                                                         \
    INTERPOSE(int, name, (const char *path, int flags),                                                      \
              return may_open(path, (flags & O_ACCMODE) != O_RDONLY) ? real(path, flags) : -1)
#define INTERPOSE_FOPEN(name)                                                                                \
    INTERPOSE(FILE *, name, (const char *path, const char *mode),                                            \
              return may_open(path, *mode != 'r') ? real(path, mode) : NULL)
#define INTERPOSE_LOOK(result, name, parameters, ...)                                                        \
    INTERPOSE(result, name, parameters, note(TRACE_LOOKED, path); return real(__VA_ARGS__))

// clang-format off
INTERPOSE_OPEN(open)
INTERPOSE_OPEN(open64)
INTERPOSE_CHECKED_OPEN(__open_2)
INTERPOSE_CHECKED_OPEN(__open64_2)
INTERPOSE_FOPEN(fopen)
INTERPOSE_FOPEN(fopen64)
INTERPOSE_LOOK(int, access, (const char *path, int mode), path, mode)
INTERPOSE_LOOK(int, stat, (const char *path, void *status), path, status)
INTERPOSE_LOOK(int, stat64, (const char *path, void *status), path, status)
/* GCC resolves the path of a system header before it opens it. Before glibc 2.36, dlsym finds an old realpath
 * that cannot allocate. */
INTERPOSE(char *, realpath, (const char *path, char *out),
          note(TRACE_LOOKED, path); return out ? real(path, out) : canonicalize_file_name(path))
INTERPOSE_LOOK(char *, __realpath_chk, (const char *path, char *out, size_t size), path, out, size)
INTERPOSE_LOOK(char *, canonicalize_file_name, (const char *path), path)
INTERPOSE(void *, opendir, (const char *path), note(TRACE_LISTED, path); return real(path))
INTERPOSE(void *, dlopen, (const char *path, int flags), note(TRACE_READ, path); return real(path, flags))
/* For __DATE__, __TIME__ and __TIMESTAMP__. Under SOURCE_DATE_EPOCH compilers call gmtime. */
INTERPOSE(void *, localtime, (const void *when), note_clock(); return real(when))
INTERPOSE(void *, localtime_r, (const void *when, void *out), note_clock(); return real(when, out))
// clang-format on

/* Programs built before glibc 2.33 call these for stat, and dlsym need not find them. */
int traced_xstat(int version, const char *path, struct stat *status) __asm__("__xstat");
int traced_xstat(__attribute__((unused)) int version, const char *path, struct stat *status)
{
    return traced_stat(path, status);
}

int traced_xstat64(int version, const char *path, struct stat64 *status) __asm__("__xstat64");
int traced_xstat64(__attribute__((unused)) int version, const char *path, struct stat64 *status)
{
    return traced_stat64(path, status);
}
