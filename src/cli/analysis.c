#include "cli/analysis.h"

#include "base/diag.h"

bool analysis_load(struct analysis *analysis)
{
    return semantics_load(&analysis->semantics, analysis->templates, analysis->models);
}

bool analysis_link(struct analysis *analysis, const struct project *project)
{
    VEC_EACH (unit, &project->set.units)
        if (unit->header->stage)
            return diag_error("%s: was exported after the pass '%s', when exceptions are already lowered; "
                              "extract it again without --after",
                              unit_string(unit, unit->header->source),
                              unit_string(unit, unit->header->stage));
    linkage_init(&analysis->linkage, &project->set);
    program_set_find(&analysis->programs, &analysis->linkage, analysis->as_library);
    VEC_EACH (clash, &analysis->programs.clashes) {
        g_autofree char *message = clash_describe(&analysis->linkage, clash);
        diag_warning("%s", message);
    }
    return !analysis->program || program_set_select(&analysis->programs, analysis->program);
}

void analysis_free(struct analysis *analysis)
{
    program_set_free(&analysis->programs);
    linkage_free(&analysis->linkage);
    semantics_free(&analysis->semantics);
    g_free(analysis->templates);
    g_free(analysis->program);
    g_strfreev(analysis->models);
}
