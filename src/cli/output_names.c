#include "cli/output_names.h"

#include "base/diag.h"
#include "base/output/destination.h"
#include "base/output/output.h"
#include "project/commands/language.h"

#include <string.h>

const char *format_by_suffix(const char *path, const char *const *formats)
{
    static const struct {
        const char *suffix, *format;
    } suffixes[] = {
        {".sarif.json", "sarif"}, {".sarif", "sarif"}, {".json", "json"},       {".html", "html"},
        {".htm", "html"},         {".dot", "dot"},     {".gv", "dot"},          {".svg", "svg"},
        {".pnml", "pnml"},        {".pml", "promela"}, {".promela", "promela"},
    };
    if (!path || g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    g_autofree char *name = g_ascii_strdown(path, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_suffix(name, suffixes[i].suffix) && g_strv_contains(formats, suffixes[i].format))
            return suffixes[i].format;
    return NULL;
}

static bool is_header_name(const char *path)
{
    static const char *const suffixes[] = {".h",   ".hh",  ".hp",  ".hpp",  ".hxx", ".h++",
                                           ".tcc", ".tpp", ".ipp", ".inl",  ".inc", ".def",
                                           ".fi",  ".fh",  ".mod", ".smod", NULL};
    g_autofree char *name = g_ascii_strdown(path, -1);
    const char *suffix = strrchr(name, '.');
    return suffix && g_strv_contains(suffixes, suffix);
}

/* Nothing tells which headers a unit reads if it fails or is left out. Their names do, and before the work.
 */
static bool check_is_not_code(const char *path, bool is_source)
{
    AUTO_DESTINATION destination;
    if (!destination_find(&destination, path) || destination.kind != DESTINATION_FILE ||
        !destination.status.st_size)
        return true;
    const struct language *language = language_of(destination.path, NULL);
    if (language ? is_source && language->id != LANGUAGE_CXX : !is_header_name(destination.path))
        return true;
    return diag_error("%s: is source code by its name; name another file for the output", destination.path);
}

bool plan_output(const char *path, bool is_source)
{
    return output_plan(path, is_source) && check_is_not_code(path, is_source);
}
