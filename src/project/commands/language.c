#include "project/commands/language.h"

#include <glib.h>
#include <string.h>

static const struct language languages[GIM_LANGUAGE_COUNT] = {
    [LANGUAGE_C] = {LANGUAGE_C, "C", "CC", "gcc"},
    [LANGUAGE_CXX] = {LANGUAGE_CXX, "C++", "CXX", "g++"},
    [LANGUAGE_FORTRAN] = {LANGUAGE_FORTRAN, "Fortran", "FC", "gfortran"},
};

static const struct dialect {
    const char *name; /* for -x */
    enum gim_language language;
    bool is_preprocessed;
    const char *suffixes[8];
} dialects[] = {
    {"c", LANGUAGE_C, true, {".c"}},
    {"cpp-output", LANGUAGE_C, false, {".i"}},
    {"c++", LANGUAGE_CXX, true, {".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"}},
    {"c++-cpp-output", LANGUAGE_CXX, false, {".ii"}},
    {"f77", LANGUAGE_FORTRAN, false, {".f", ".for", ".ftn"}},
    {"f77-cpp-input", LANGUAGE_FORTRAN, true, {".F", ".FOR", ".FTN", ".fpp", ".FPP"}},
    {"f95", LANGUAGE_FORTRAN, false, {".f90", ".f95", ".f03", ".f08"}},
    {"f95-cpp-input", LANGUAGE_FORTRAN, true, {".F90", ".F95", ".F03", ".F08"}},
};

static const struct dialect *dialect_of(const char *path, const char *forced)
{
    const char *suffix = strrchr(path, '.');
    for (const struct dialect *dialect = dialects; dialect < dialects + G_N_ELEMENTS(dialects); dialect++)
        if (forced ? g_str_equal(forced, dialect->name)
                   : suffix && g_strv_contains(dialect->suffixes, suffix))
            return dialect;
    return NULL;
}

const struct language *language_of(const char *path, const char *forced)
{
    const struct dialect *dialect = dialect_of(path, forced);
    return dialect ? &languages[dialect->language] : NULL;
}

const struct language *language_by_id(enum gim_language id)
{
    return &languages[id];
}

bool language_is_preprocessed(const char *path, const char *forced)
{
    const struct dialect *dialect = dialect_of(path, forced);
    return dialect && dialect->is_preprocessed;
}
