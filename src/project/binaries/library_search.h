/* Finds the shared libraries that a binary loads, by the rules of ld.so(8). It runs nothing. */
#ifndef GIMLET_PROJECT_BINARIES_LIBRARY_SEARCH_H
#define GIMLET_PROJECT_BINARIES_LIBRARY_SEARCH_H

#include "base/vec.h"

#include <gelf.h>

/* What an ELF file tells the dynamic linker. */
struct dynamic_info {
    char *soname, *rpath, *runpath; /* each may be NULL */
    string_vec needed;
    unsigned machine, word_class;
    bool is_executable;
};

/* False, unreported, unless it is an executable or a shared library. It must be freed either way. */
bool dynamic_info_read(struct dynamic_info *info, const char *path);
void dynamic_info_free(struct dynamic_info *info);

struct needed_library {
    char *name; /* as it was asked for */
    char *path; /* NULL if it was not found */
    bool is_in_system_folder;
    uint32_t loader; /* the first that needs it; NO_ID for the binary itself */
    struct dynamic_info info;
};

typedef VEC(struct needed_library) library_vec;

struct library_search {
    string_vec environment; /* searched after DT_RPATH and before DT_RUNPATH */
    string_vec system;      /* searched last */
    /* Optional: sees the result of each search, and may return the path of a file to load instead. */
    const char *(*substitute)(void *context, const struct needed_library *library);
    void *context;
};

/* Takes the folders from LD_LIBRARY_PATH and /etc/ld.so.conf. */
void library_search_open(struct library_search *search);
void library_search_close(struct library_search *search);
/* The binary itself, then all that it needs, directly or not, each once and in the order of loading. */
library_vec libraries_find(const struct library_search *search, const char *binary);
void libraries_free(library_vec *libraries);

#endif
