#include "cli/analysis.h"

#include "base/diag.h"
#include "project/binaries/link_search.h"
#include "project/commands/filter.h"

bool analysis_load(struct analysis *analysis, struct options *options)
{
    options->request.links_any_language = options->request.reads_machine_code = true;
    analysis->semantics.surroundings.files.library = &analysis->semantics.library;
    analysis->cache = g_strdup(options->cache);
    analysis->semantics.surroundings.files.cache = analysis->cache;
    static const char *const analyses[] = {"pointers", "writes", "invariants", "values", "joinable",
                                           "leaks",    "input",  "hints",      NULL};
    return monitor_check_dumped(analysis->dumped, analyses) &&
           semantics_load(&analysis->semantics, analysis->templates, analysis->models);
}

static bool select_programs(struct analysis *analysis)
{
    if (!analysis->wanted_programs && !analysis->unwanted_programs)
        return true;
    struct filter filter = {0};
    for (char **pattern = analysis->wanted_programs; pattern && *pattern; pattern++)
        filter_add(&filter, *pattern, true);
    for (char **pattern = analysis->unwanted_programs; pattern && *pattern; pattern++)
        filter_add(&filter, *pattern, false);
    struct program_set *set = &analysis->programs;
    uint32_t kept = 0;
    VEC_EACH (program, &set->programs) {
        if (program->main == NO_ID
                ? !analysis->wanted_programs
                : filter_takes(&filter, definition_location(program->linkage, program->main).file))
            set->programs.items[kept++] = *program;
        else
            g_free(program->members);
    }
    set->programs.count = kept;
    const struct pattern *idle = filter_idle_pattern(&filter);
    bool ok = idle ? diag_error("%s: no input of that name defines main; give %s the file that does",
                                idle->text, idle->is_wanted ? "--program" : "--exclude-program")
                   : kept || diag_error("--exclude-program leaves no program to analyse");
    filter_free(&filter);
    return ok;
}

static bool check_languages(const struct unit_set *set)
{
    VEC_EACH (unit, &set->units)
        if (ANALYSIS_LANGUAGES & 1U << unit->header->language)
            return true;
    const struct unit *first = set->units.items;
    return diag_error("%s: is Fortran, which has no exceptions; give the C++ that calls it too",
                      unit_string(first, first->header->source));
}

static void list_libraries(void *search, enum library_source source, string_vec *paths)
{
    (source == LIBRARIES_LINKED    ? link_search_linked
     : source == LIBRARIES_RUNTIME ? link_search_runtime
                                   : link_search_installed)(search, paths);
}

static void list_needed(void *search, const char *library, string_vec *paths)
{
    link_search_needed(search, library, paths);
}

bool analysis_link(struct analysis *analysis, const struct project *project)
{
    struct surroundings *surroundings = &analysis->semantics.surroundings;
    surroundings->files.finder = (struct library_finder){project->libraries, list_libraries, list_needed};
    surroundings->excluded_words = &project->excluded_words;
    if (project->set.units.count && !check_languages(&project->set))
        return false;
    VEC_EACH (unit, &project->set.units)
        if (unit->header->stage)
            return diag_error("%s: was exported after the pass '%s', when exceptions are already lowered; "
                              "extract it again without --after",
                              unit_string(unit, unit->header->source),
                              unit_string(unit, unit->header->stage));
    linkage_init(&analysis->linkage, &project->set);
    analysis->monitor = (struct monitor){.linkage = &analysis->linkage, .dumped = analysis->dumped};
    program_set_find(&analysis->programs, &analysis->linkage, analysis->as_library);
    VEC_EACH (clash, &analysis->programs.clashes) {
        g_autofree char *message = clash_describe(&analysis->linkage, clash);
        diag_warning("%s", message);
    }
    return select_programs(analysis);
}

void analysis_free(struct analysis *analysis)
{
    monitor_free(&analysis->monitor);
    g_free(analysis->dumped);
    program_set_free(&analysis->programs);
    linkage_free(&analysis->linkage);
    semantics_free(&analysis->semantics);
    g_free(analysis->cache);
    g_free(analysis->templates);
    g_strfreev(analysis->wanted_programs);
    g_strfreev(analysis->unwanted_programs);
    g_strfreev(analysis->models);
}
