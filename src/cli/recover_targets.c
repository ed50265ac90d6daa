/* The languages that `gimlet recover` writes. */
#include "base/diag.h"
#include "cli/recover.h"
#include "project/commands/language.h"

/* The first for a language is its default. */
static const struct target targets[] = {
    {"f77", ".f", LANGUAGE_FORTRAN, false, "C     ", "", recover_fortran},
    {"f90", ".f90", LANGUAGE_FORTRAN, true, "! ", "", recover_fortran},
    {"c", ".c", LANGUAGE_C, false, "/* ", " */", recover_c},
};

const struct target *target_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_str_equal(targets[i].name, name))
            return &targets[i];
    return NULL;
}

const struct target *target_for(const struct recover_command *command, const struct unit *unit)
{
    enum gim_language language = unit->header->language;
    const char *source = unit_string(unit, unit->header->source);
    const char *wanted = command->is_strict ? "f77" : command->language;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (targets[i].language == language && (!wanted || g_str_equal(targets[i].name, wanted)))
            return &targets[i];
    if (language == LANGUAGE_CXX)
        diag_error("%s: is C++, and only Fortran and C can be recovered", source);
    else
        diag_error("%s: is %s, which cannot be written as %s; use %s", source, language_by_id(language)->name,
                   wanted, language == LANGUAGE_C ? "`--to c`" : "`--to f77` or `--to f90`");
    return NULL;
}

struct recover_options target_options(const struct recover_command *command, const struct target *target)
{
    return (struct recover_options){.is_strict = command->is_strict,
                                    .with_lines = command->with_lines,
                                    .dump = command->dump,
                                    .is_free_form = target->is_free_form};
}

char *recover_source_path(const struct unit *unit)
{
    const char *directory = unit_string(unit, unit->header->directory);
    return g_canonicalize_filename(unit_string(unit, unit->header->source),
                                   g_path_is_absolute(directory) ? directory : NULL);
}
