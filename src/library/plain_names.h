/* C++ names as the source spells them, for people to read. Two names may come out the same, so nothing is
 * ever identified by one. */
#ifndef GIMLET_LIBRARY_PLAIN_NAMES_H
#define GIMLET_LIBRARY_PLAIN_NAMES_H

#include "library/library.h"

struct plain_names {
    struct library *library;
    struct names inline_namespaces; /* those that the compiler named */
    struct names needed_namespaces; /* inline ones that tell two types apart */
};

/* A wrapper derives from the class that it wraps, and is noise unless the user named it. */
enum wrappers { WRAPPERS_DROPPED, WRAPPERS_KEPT };

void plain_names_init(struct plain_names *names, struct library *library, const struct linkage *linkage);
void plain_names_free(struct plain_names *names);
/* Keeps the inline namespaces without which two of these types would read the same. */
void plain_names_distinguish(struct plain_names *names, const struct names *types);
/* A new string: the text, with each demangled name in it made plain. */
char *plain_text(struct plain_names *names, const char *text, enum wrappers wrappers);

#endif
