/* Questions about Clang's syntax tree that its C interface answers only in several steps. */
#ifndef GIMLET_EXPORT_CLANG_CURSORS_H
#define GIMLET_EXPORT_CLANG_CURSORS_H

#include "base/vec.h"

#include <clang-c/Index.h>

typedef VEC(CXCursor) cursor_vec;

/* The children that are expressions or statements, for the constructs that have few. */
struct few_children {
    CXCursor at[4];
    CXCursor last;
    uint32_t count; /* may exceed the room in `at` */
};

struct few_children cursor_operands(CXCursor cursor);
/* Every child, references to types and members included. The caller frees the vector. */
cursor_vec cursor_children(CXCursor cursor);
/* The first child of that kind, or the null cursor. */
CXCursor cursor_child_of_kind(CXCursor cursor, enum CXCursorKind kind);
/* Without parentheses and __extension__. */
CXCursor cursor_unwrapped(CXCursor cursor);
bool cursor_is_implicit_cast(CXCursor cursor, CXCursor *operand);
/* Whether a jump from outside could land inside the statement. */
bool cursor_holds_label(CXCursor statement);

/* Clang's folding ignores side effects, so lower the expression too if it may have any. */
bool cursor_integer(CXCursor expression, int64_t *value);
bool cursor_real(CXCursor expression, double *value);

/* Disposes of the string. The caller frees the copy. */
char *string_taken(CXString string);
/* As spelled, inside a macro's definition if it comes from one. The caller frees it. */
char *cursor_first_token(CXCursor cursor);

/* The same for every declaration of one entity. */
static inline uint64_t cursor_entity(CXCursor declaration)
{
    return (uintptr_t)clang_getCanonicalCursor(declaration).data[0];
}

#endif
