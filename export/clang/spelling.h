/* What libclang's tree leaves out and only the source text tells. */
#ifndef GIMLET_EXPORT_CLANG_SPELLING_H
#define GIMLET_EXPORT_CLANG_SPELLING_H

#include "cursors.h"

enum for_clause { FOR_START, FOR_TEST, FOR_STEP, FOR_CLAUSE_COUNT };

/* Which clauses of a `for` are not empty. False if macros hide its semicolons. */
bool spelling_for_clauses(CXCursor loop, bool is_present[FOR_CLAUSE_COUNT]);
/* Whether a designation's bracket number `bracket`, from 0, is `[first ... last]`. */
bool spelling_is_range(CXCursor designation, uint32_t bracket);
/* For `sizeof(words * *)`, the number of stars; -1 for any other form. */
int spelling_sizeof_stars(CXCursor size);

#endif
