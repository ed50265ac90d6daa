/* Finds libraries as a linker does, from `-l` and `-L` and the compiler's own folders. */
#ifndef GIMLET_PROJECT_BINARIES_LINK_SEARCH_H
#define GIMLET_PROJECT_BINARIES_LINK_SEARCH_H

#include "project/binaries/library_search.h"
#include "project/commands/command.h"

/* Set the first three, and zero the rest. It owns all. */
struct link_search {
    string_vec flags;            /* the user's, in their short spellings */
    string_vec named;            /* libraries among the inputs, and those that a binary needs */
    struct unit_command command; /* only its compiler, folder and environment; may be zeroed */
    bool is_open;
    string_vec folders;
    struct library_search loader;
};

/* Each appends paths. A `-l` that is not found gets a note. */
void link_search_linked(struct link_search *search, string_vec *paths);
void link_search_runtime(struct link_search *search, string_vec *paths);
/* All that a `-l` could name. */
void link_search_installed(struct link_search *search, string_vec *paths);
/* What a shared library needs, directly or not, with NULL for each that is missing. */
void link_search_needed(struct link_search *search, const char *library, string_vec *paths);
void link_search_free(struct link_search *search);

#endif
