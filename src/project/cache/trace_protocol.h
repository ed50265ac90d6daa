/* What gimlet and the tracer, export/trace, agree on.
 *
 * A trace is a file in the scratch folder, to which processes append records. A record is an event's letter,
 * a signature in hexadecimal, a blank, a text and NUL. A tracer that cannot write removes the trace. */
#ifndef GIMLET_PROJECT_CACHE_TRACE_PROTOCOL_H
#define GIMLET_PROJECT_CACHE_TRACE_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define TRACE_VARIABLE "GIMLET_TRACE" /* the trace's absolute path */

/* The variables that a compiler proper obeys. */
#define TRACE_SETTINGS                                                                                       \
    "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "GCC_ROOT", "G++_ROOT",              \
        "SOURCE_DATE_EPOCH"

/* A folder in scratch for Fortran modules is named by this and a SHA-1. */
#define MODULE_FOLDER_PREFIX "modules-"
enum { MODULE_FOLDER_LENGTH = sizeof MODULE_FOLDER_PREFIX - 1 + 40 };

enum trace_event {
    /* From the compiler proper. The text is an absolute path; the signature is 0 if it leads nowhere. */
    TRACE_LOOKED = 'k',
    TRACE_READ = 'r',
    TRACE_LISTED = 'l',
    TRACE_WROTE = 'w',
    TRACE_CONSULTED = 'c', /* the same for a look or a read by a script or a driver */
    /* From any process */
    TRACE_SETTING = 's',   /* NAME=VALUE, for its folder and each of TRACE_SETTINGS */
    TRACE_UNKNOWABLE = 'u' /* the result depends on more than files, such as the time of day */
};

/* Changes when a path leads to another file, or a regular file is changed. Never 0. */
static inline uint64_t trace_signature(const struct stat *status)
{
    const int64_t fields[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
                              status->st_mtim.tv_sec,  status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
                              status->st_ctim.tv_nsec};
    size_t count = S_ISREG(status->st_mode) ? sizeof fields / sizeof *fields : 2;
    uint64_t mixed = 0;
    for (size_t i = 0; i < count; i++) {
        mixed = (mixed ^ (uint64_t)fields[i]) * 0x9e3779b97f4a7c15U;
        mixed ^= mixed >> 32;
    }
    return mixed | 1;
}

static inline bool trace_is_module(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && (strcmp(suffix, ".mod") == 0 || strcmp(suffix, ".smod") == 0);
}

#endif
