/* The words for a unit's enumerations, and its own strings made safe to show. */
#include "graph/print/parts.h"

#include <string.h>

const char *const language_names[GIM_LANGUAGE_COUNT] = {
    [LANGUAGE_C] = "C",
    [LANGUAGE_CXX] = "C++",
    [LANGUAGE_FORTRAN] = "Fortran",
};

const char *const type_kind_names[GIM_TYPE_KIND_COUNT] = {
    [TYPE_NONE] = "none",           [TYPE_OPAQUE] = "opaque",     [TYPE_VOID] = "void",
    [TYPE_BOOLEAN] = "boolean",     [TYPE_INTEGER] = "integer",   [TYPE_REAL] = "real",
    [TYPE_COMPLEX] = "complex",     [TYPE_ENUM] = "enum",         [TYPE_POINTER] = "pointer",
    [TYPE_REFERENCE] = "reference", [TYPE_NULLPTR] = "nullptr",   [TYPE_MEMBER_OFFSET] = "member-offset",
    [TYPE_ARRAY] = "array",         [TYPE_VECTOR] = "vector",     [TYPE_STRUCT] = "struct",
    [TYPE_UNION] = "union",         [TYPE_FUNCTION] = "function", [TYPE_METHOD] = "method",
    [TYPE_ALIAS] = "alias",
};

const char *const member_kind_names[GIM_MEMBER_KIND_COUNT] = {
    [MEMBER_NONE] = "none",           [MEMBER_FIELD] = "field",
    [MEMBER_BASE] = "base",           [MEMBER_ENUMERATOR] = "enumerator",
    [MEMBER_PARAMETER] = "parameter", [MEMBER_VIEW] = "view",
};

const char *const decl_kind_names[GIM_DECL_KIND_COUNT] = {
    [DECL_NONE] = "none",           [DECL_FUNCTION] = "function",   [DECL_GLOBAL] = "global",
    [DECL_LOCAL] = "local",         [DECL_PARAMETER] = "parameter", [DECL_RETURNED] = "result",
    [DECL_TEMPORARY] = "temporary", [DECL_LABEL] = "label",         [DECL_CONSTANT] = "constant",
    [DECL_SYNONYM] = "synonym",
};

const char *const type_flag_names[] = {"const",    "volatile",  "restrict", "atomic",
                                       "unsigned", "character", "variadic", "incomplete",
                                       "local",    "packed",    "wraps",    NULL};

const char *const member_flag_names[] = {"public", "virtual", "artificial", "size", NULL};

const char *const decl_flag_names[] = {
    "public",      "defined",      "shared",        "weak",         "hidden",   "artificial", "readonly",
    "addressed",   "thread-local", "by-reference",  "nothrow",      "noreturn", "builtin",    "virtual",
    "constructor", "destructor",   "runs-at-start", "runs-at-exit", "pure",     "private",    NULL};

const char *const node_flag_names[] = {"volatile", "nothrow", "noreturn", "ssa", "untyped", NULL};

/* The length of the printable character that the bytes start with; else 0. */
static size_t printable_length(const char *bytes, size_t size)
{
    gunichar character = g_utf8_get_char_validated(bytes, (gssize)size);
    bool is_printable = g_unichar_validate(character) && g_unichar_isprint(character);
    return is_printable ? (size_t)g_unichar_to_utf8(character, NULL) : 0;
}

void bytes_print(const char *bytes, size_t size, GString *text)
{
    static const char escaped[] = "\"\\\n\t\r";
    static const char letters[] = "\"\\ntr";
    for (size_t at = 0; at < size;) {
        const char *escape = memchr(escaped, bytes[at], sizeof escaped - 1);
        size_t length = escape ? 0 : printable_length(bytes + at, size - at);
        if (escape)
            g_string_append_printf(text, "\\%c", letters[escape - escaped]);
        else if (length == 0)
            g_string_append_printf(text, "\\%03o", (unsigned char)bytes[at]);
        else
            g_string_append_len(text, bytes + at, (gssize)length);
        at += MAX(length, 1);
    }
}

void string_print(const struct unit *unit, string_id string, GString *text)
{
    const char *bytes = unit_string(unit, string);
    bytes_print(bytes, strlen(bytes), text);
}

void decl_print(const struct unit *unit, decl_id decl, GString *text)
{
    const struct gim_decl *record = &unit->decls[decl];
    if (record->link_name) {
        string_print(unit, record->link_name, text);
    } else if (record->name) {
        string_print(unit, record->name, text);
        if (record->kind != DECL_PARAMETER)
            g_string_append_printf(text, ".%u", decl);
    } else {
        g_string_append_printf(text, "%c%u", record->kind == DECL_LABEL ? 'L' : '_', decl);
    }
}
