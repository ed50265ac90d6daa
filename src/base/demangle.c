#include "base/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_ARGUMENTS = 32 };

/* Drops what the source does not spell: inline namespaces, ABI tags, default arguments. */
static GString *demangled(const char *mangled, int options)
{
    char *raw = cplus_demangle_v3(mangled, options | DMGL_ANSI);
    GString *name = g_string_new(raw ? raw : mangled);
    free(raw);
    static const char *const respellings[][2] = {
        {"__cxx11::", ""},
        {"_V2::", ""},
        {"[abi:cxx11]", ""},
        {"(anonymous namespace)::", ""},
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"},
        {"std::string >", "std::string>"},
        {"decltype(nullptr)", "std::nullptr_t"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(respellings); i++)
        if (strstr(name->str, respellings[i][0]))
            g_string_replace(name, respellings[i][0], respellings[i][1], 0);
    return name;
}

/* The length of an operator's name at `text`, whose angle brackets open nothing; else 0. */
static size_t operator_length(const char *text)
{
    static const char *const operators[] = {"operator<=>", "operator<<=", "operator>>=", "operator<<",
                                            "operator>>",  "operator<=",  "operator>=",  "operator->",
                                            "operator<",   "operator>"};
    for (size_t i = 0; *text == 'o' && i < G_N_ELEMENTS(operators); i++)
        if (g_str_has_prefix(text, operators[i]))
            return strlen(operators[i]);
    return 0;
}

static char *with_arguments_cut(const char *symbol, size_t longest, const char *elision)
{
    g_autoptr(GString) whole = demangled(symbol, 0);
    GString *name = g_string_new(NULL);
    size_t opening = 0;
    unsigned depth = 0;
    for (const char *at = whole->str; *at;) {
        size_t length = *at == 'o' ? MAX(operator_length(at), 1) : MAX(strcspn(at, "<>o"), 1);
        if (*at == '<' && depth++ == 0)
            opening = name->len;
        g_string_append_len(name, at, (gssize)length);
        if (*at == '>' && depth > 0 && --depth == 0 && name->len - opening > longest)
            g_string_append(g_string_truncate(name, opening), elision);
        at += length;
    }
    return g_strchomp(g_string_free(name, FALSE));
}

char *demangle_type(const char *mangled)
{
    return g_string_free(demangled(mangled, DMGL_TYPES | DMGL_PARAMS), FALSE);
}

char *demangle_short(const char *symbol)
{
    return with_arguments_cut(symbol, LONGEST_ARGUMENTS, "<...>");
}

char *demangle_bare(const char *symbol)
{
    return with_arguments_cut(symbol, 0, "");
}

char *demangle_parameters(const char *symbol)
{
    g_autoptr(GString) whole = demangled(symbol, DMGL_PARAMS | DMGL_RET_DROP);
    const char *end = strrchr(whole->str, ')');
    if (!end)
        return g_strdup("");
    const char *start = end;
    for (unsigned depth = 1; depth && start > whole->str;) {
        start--;
        depth += *start == ')';
        depth -= *start == '(';
    }
    return g_strndup(start, (size_t)(end + 1 - start));
}
