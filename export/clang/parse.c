#include "parse.h"

#include "cursors.h"

#include <stdio.h>
#include <string.h>

/* libclang does not expose the type in sizeof(type), but it does that of an expression. */
#define SIZEOF_MACRO "-Dsizeof(...)=sizeof(*(__typeof__(__VA_ARGS__)*)0)"

static CXTranslationUnit parse_once(CXIndex index, const char *source, char *const *flags,
                                    const struct parsed *how)
{
    /* -Wno-everything also lifts the errors for what GCC 12 only warns of, such as implicit declarations. */
    static const char *const fixed[] = {"-xc",
                                        "-w",
                                        "-Wno-everything",
                                        "-ferror-limit=0",
                                        "-fno-spell-checking",
                                        "-resource-dir",
                                        CLANG_RESOURCE_FOLDER};
    VEC(const char *) arguments = {0};
    for (; *flags; flags++)
        vec_push(&arguments, *flags);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        vec_push(&arguments, fixed[i]);
    static const char *const as_clang[] = {
        "-D__GNUC__=4",         "-D__GNUC_MINOR__=2",  "-D__clang__=1",           "-D__llvm__=1",
        "-D__clang_major__=19", "-D__clang_minor__=1", "-D__clang_patchlevel__=0"};
    for (size_t i = 0; how->is_as_clang && i < G_N_ELEMENTS(as_clang); i++)
        vec_push(&arguments, as_clang[i]);
    if (how->shows_sizeof_types)
        vec_push(&arguments, SIZEOF_MACRO);
    CXTranslationUnit unit = clang_parseTranslationUnit(index, source, arguments.items, (int)arguments.count,
                                                        NULL, 0, CXTranslationUnit_None);
    vec_free(&arguments);
    return unit;
}

/* GCC's malloc(FREE) only names the function that frees. Clang drops the attribute and goes on. */
static bool is_harmless(CXDiagnostic error)
{
    g_autofree char *text = string_taken(clang_getDiagnosticSpelling(error));
    return g_str_equal(text, "'malloc' attribute takes no arguments");
}

static CXDiagnostic first_error(CXTranslationUnit unit)
{
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error && !is_harmless(diagnostic))
            return diagnostic;
    }
    return NULL;
}

static bool is_about_flags(CXDiagnostic error)
{
    return clang_equalLocations(clang_getDiagnosticLocation(error), clang_getNullLocation());
}

static bool imitates_gcc(char *const *flags)
{
    bool has_prelude = false;
    for (; *flags; flags++) {
        if (g_str_has_prefix(*flags, "-D__clang__="))
            return false;
        has_prelude |= g_str_has_suffix(*flags, "/" CLANG_PRELUDE);
    }
    return has_prelude;
}

enum clang_exit parse_source(struct parsed *parsed, const char *source, char *const *flags)
{
    /* The macro breaks `sizeof (struct s){0}`, and GCC's macros may select what only GCC can parse. */
    static const struct parsed ways[] = {
        {.shows_sizeof_types = true},
        {.shows_sizeof_types = false},
        {.shows_sizeof_types = true, .is_as_clang = true},
        {.shows_sizeof_types = false, .is_as_clang = true},
    };
    CXIndex index = clang_createIndex(0, 0);
    clang_toggleCrashRecovery(0); /* gimlet reports a crash, for this unit alone */
    g_autofree char *message = NULL;
    enum clang_exit status = CLANG_EXIT_BAD_SOURCE;
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && status == CLANG_EXIT_BAD_SOURCE; i++) {
        if (ways[i].is_as_clang && !imitates_gcc(flags))
            break;
        *parsed = ways[i];
        parsed->unit = parse_once(index, source, flags, parsed);
        if (!parsed->unit)
            return CLANG_EXIT_BAD_FLAGS;
        CXDiagnostic error = first_error(parsed->unit);
        if (!error)
            return CLANG_EXIT_DONE;
        /* The second way's error is the one to show: the macro would garble it. */
        if (!parsed->is_as_clang) {
            g_free(message);
            message = string_taken(clang_formatDiagnostic(error, CXDiagnostic_DisplaySourceLocation |
                                                                     CXDiagnostic_DisplayColumn));
        }
        status = is_about_flags(error) ? CLANG_EXIT_BAD_FLAGS : CLANG_EXIT_BAD_SOURCE;
        clang_disposeTranslationUnit(parsed->unit);
    }
    fprintf(stderr, "%s\n", message);
    return status;
}
