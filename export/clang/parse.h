/* From a command line to Clang's syntax tree. */
#ifndef GIMLET_EXPORT_CLANG_PARSE_H
#define GIMLET_EXPORT_CLANG_PARSE_H

#include "project/exporters/clang_protocol.h"

#include <clang-c/Index.h>
#include <stdbool.h>

struct parsed {
    CXTranslationUnit unit;
    bool shows_sizeof_types;
    bool is_as_clang; /* although it was given GCC's macros */
};

/* On failure, prints Clang's first error. `flags` ends with NULL. */
enum clang_exit parse_source(struct parsed *parsed, const char *source, char *const *flags);

#endif
