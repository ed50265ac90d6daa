#include "parse.h"

#include "cursors.h"

#include <stdio.h>

/* libclang does not expose the type in sizeof(type), but it does that of an expression. */
#define SIZEOF_MACRO "-Dsizeof(...)=sizeof(*(__typeof__(__VA_ARGS__)*)0)"

static CXTranslationUnit parse_once(CXIndex index, const char *source, char *const *flags, bool with_macro)
{
    /* -Wno-everything also lifts the errors for what GCC 12 only warns of, such as implicit declarations. */
    static const char *const fixed[] = {"-xc",
                                        "-w",
                                        "-Wno-everything",
                                        "-ferror-limit=1",
                                        "-fno-spell-checking",
                                        "-resource-dir",
                                        CLANG_RESOURCE_FOLDER};
    VEC(const char *) arguments = {0};
    for (; *flags; flags++)
        vec_push(&arguments, *flags);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        vec_push(&arguments, fixed[i]);
    if (with_macro)
        vec_push(&arguments, SIZEOF_MACRO);
    CXTranslationUnit unit = clang_parseTranslationUnit(index, source, arguments.items, (int)arguments.count,
                                                        NULL, 0, CXTranslationUnit_None);
    vec_free(&arguments);
    return unit;
}

static CXDiagnostic first_error(CXTranslationUnit unit)
{
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            return diagnostic;
    }
    return NULL;
}

static bool is_about_flags(CXDiagnostic error)
{
    return clang_equalLocations(clang_getDiagnosticLocation(error), clang_getNullLocation());
}

enum clang_exit parse_source(struct parsed *parsed, const char *source, char *const *flags)
{
    CXIndex index = clang_createIndex(0, 0);
    clang_toggleCrashRecovery(0); /* gimlet reports a crash, for this unit alone */
    *parsed = (struct parsed){parse_once(index, source, flags, true), true};
    CXDiagnostic error = parsed->unit ? first_error(parsed->unit) : NULL;
    /* The macro breaks `sizeof (struct s){0}`, and would garble the message of a real error. */
    if (error && !is_about_flags(error)) {
        clang_disposeTranslationUnit(parsed->unit);
        *parsed = (struct parsed){parse_once(index, source, flags, false), false};
        error = parsed->unit ? first_error(parsed->unit) : NULL;
    }
    if (!parsed->unit)
        return CLANG_EXIT_BAD_FLAGS;
    if (!error)
        return CLANG_EXIT_DONE;
    g_autofree char *message = string_taken(
        clang_formatDiagnostic(error, CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn));
    fprintf(stderr, "%s\n", message);
    return is_about_flags(error) ? CLANG_EXIT_BAD_FLAGS : CLANG_EXIT_BAD_SOURCE;
}

static void write_dependency(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack, G_GNUC_UNUSED unsigned depth,
                             CXClientData data)
{
    FILE *rule = data;
    g_autofree char *path = string_taken(clang_getFileName(file));
    fputc(' ', rule);
    for (const char *at = path; *at; at++) {
        if (*at == ' ' || *at == '\t' || *at == '#')
            fputc('\\', rule);
        else if (*at == '$')
            fputc('$', rule);
        fputc(*at, rule);
    }
}

bool parse_write_dependencies(const struct parsed *parsed, const char *path)
{
    FILE *rule = fopen(path, "w");
    if (!rule)
        return false;
    fputs("unit:", rule);
    clang_getInclusions(parsed->unit, write_dependency, rule);
    fputc('\n', rule);
    bool is_written = !ferror(rule);
    return fclose(rule) == 0 && is_written;
}
