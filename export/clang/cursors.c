#include "cursors.h"

static enum CXChildVisitResult add_operand(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    struct few_children *children = data;
    if (clang_isExpression(child.kind) || clang_isStatement(child.kind)) {
        if (children->count < G_N_ELEMENTS(children->at))
            children->at[children->count] = child;
        children->last = child;
        children->count++;
    }
    return CXChildVisit_Continue;
}

struct few_children cursor_operands(CXCursor cursor)
{
    struct few_children children = {.last = clang_getNullCursor()};
    clang_visitChildren(cursor, add_operand, &children);
    return children;
}

static enum CXChildVisitResult add_child(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    cursor_vec *children = data;
    vec_push(children, child);
    return CXChildVisit_Continue;
}

cursor_vec cursor_children(CXCursor cursor)
{
    cursor_vec children = {0};
    clang_visitChildren(cursor, add_child, &children);
    return children;
}

static enum CXChildVisitResult match_kind(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    CXCursor *wanted = data;
    if (child.kind != wanted->kind)
        return CXChildVisit_Continue;
    *wanted = child;
    return CXChildVisit_Break;
}

CXCursor cursor_child_of_kind(CXCursor cursor, enum CXCursorKind kind)
{
    CXCursor wanted = {.kind = kind};
    clang_visitChildren(cursor, match_kind, &wanted);
    return wanted.data[0] || wanted.data[1] ? wanted : clang_getNullCursor();
}

CXCursor cursor_unwrapped(CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr ||
           (cursor.kind == CXCursor_UnaryOperator &&
            clang_getCursorUnaryOperatorKind(cursor) == CXUnaryOperator_Extension))
        cursor = cursor_operands(cursor).last;
    return cursor;
}

/* Of the unexposed expressions with one operand, only these have no token of their own. */
bool cursor_is_implicit_cast(CXCursor cursor, CXCursor *operand)
{
    if (cursor.kind != CXCursor_UnexposedExpr)
        return false;
    struct few_children children = cursor_operands(cursor);
    if (children.count != 1 ||
        !clang_equalLocations(clang_getCursorLocation(cursor), clang_getCursorLocation(children.last)))
        return false;
    *operand = children.last;
    return true;
}

static bool is_label(CXCursor cursor)
{
    return cursor.kind == CXCursor_LabelStmt || cursor.kind == CXCursor_CaseStmt ||
           cursor.kind == CXCursor_DefaultStmt;
}

static enum CXChildVisitResult find_label(CXCursor child, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    bool *is_found = data;
    *is_found |= is_label(child);
    return *is_found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool cursor_holds_label(CXCursor statement)
{
    bool is_found = is_label(statement);
    clang_visitChildren(statement, find_label, &is_found);
    return is_found;
}

bool cursor_integer(CXCursor expression, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    bool is_integer = clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

bool cursor_real(CXCursor expression, double *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (!result)
        return false;
    bool is_real = clang_EvalResult_getKind(result) == CXEval_Float;
    if (is_real)
        *value = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return is_real;
}

char *string_taken(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text ? text : "");
    clang_disposeString(string);
    return copy;
}

char *cursor_first_token(CXCursor cursor)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXSourceLocation start = clang_getCursorLocation(cursor);
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit, clang_getRange(start, start), &tokens, &count);
    char *text = count ? string_taken(clang_getTokenSpelling(unit, tokens[0])) : g_strdup("");
    clang_disposeTokens(unit, tokens, count);
    return text;
}
