#include "allocs/analysis.h"
#include "allocs/profile/profile.h"
#include "analysis/monitor.h"
#include "base/diag.h"
#include "cli/commands.h"
#include "cli/reporting.h"

struct allocs_command {
    struct reporting reporting;
    gboolean with_sites, is_verbose;
    char *dumped;
    char **files;
    char *recorded;
    struct recording recording;
    struct library library;
    struct allocs_analysis analysis;
};

static bool load_library(struct allocs_command *command)
{
    bool is_loaded = library_load(&command->library, NULL);
    for (char **file = command->files; file && *file; file++)
        is_loaded = is_loaded && library_read_allocators(&command->library, *file);
    return is_loaded;
}

/* Before the slow export, so that a bad recording is reported at once. */
static bool load_recording(struct allocs_command *command, const struct options *options)
{
    if (!command->recorded)
        return true;
    if (options_format_is(options, "sarif"))
        return diag_error("--profile needs --format text, json or html");
    return recording_read(&command->recording, command->recorded);
}

static bool prepare(struct options *options, void *context)
{
    struct allocs_command *command = context;
    options->request.keeps_sizeof = true;
    static const char *const analyses[] = {"sizes", "uses", "wrappers", NULL};
    return monitor_check_dumped(command->dumped, analyses) && load_library(command) &&
           reporting_load(&command->reporting, options) && load_recording(command, options);
}

/* A comment is unused only if this run would have made the finding that it names. */
static void name_checked_rules(struct reporting *reporting, const struct options *options)
{
    if (options->request.only.count || options->request.excluded.count)
        return;
    VEC_EACH (rule, &reporting->rules)
        if (g_str_has_prefix(rule->name, "alloc-"))
            names_intern(&reporting->checked, rule->name);
}

static bool check_units(const struct unit_set *set)
{
    VEC_EACH (unit, &set->units) {
        const char *source = unit_string(unit, unit->header->source);
        if (unit->is_embedded)
            return diag_error(
                "%s: comes from a binary, and `gimlet wrap` stores GCC's units, in which sizeof is "
                "folded away; `gimlet allocs` needs libclang's, so give it the sources or -p",
                source);
        if (unit->header->language != LANGUAGE_C)
            return diag_error("%s: is not C, and `gimlet allocs` reads only C", source);
        if (!unit_holds(unit, HOLDS_SIZEOF))
            return diag_error("%s: was exported by GCC, which folds sizeof away; make it again with `gimlet "
                              "extract --clang`",
                              source);
    }
    return true;
}

static char *make_html(void *context)
{
    struct allocs_command *command = context;
    return allocs_html(&command->analysis, &command->reporting.omissions);
}

static void print_json(void *context, FILE *stream)
{
    struct allocs_command *command = context;
    allocs_print_json(&command->analysis, &command->reporting.omissions, stream);
}

static void print_text(void *context, FILE *stream)
{
    struct allocs_command *command = context;
    if (command->is_verbose)
        budgets_print(command->reporting.omissions.budgets, stream);
    allocs_print_text(&command->analysis, command->with_sites, &command->reporting.omissions, stream);
    if (command->analysis.profile)
        heap_profile_print_text(command->analysis.profile, stream);
}

static const struct report_printers printers = {make_html, print_json, print_text};

static enum exit_status run(const struct options *options, const struct project *project, void *context)
{
    struct allocs_command *command = context;
    struct reporting *reporting = &command->reporting;
    if (!check_units(&project->set))
        return EXIT_TROUBLE;
    struct linkage linkage;
    struct program_set programs = {0};
    struct allocs_analysis *analysis = &command->analysis;
    linkage_init(&linkage, &project->set);
    program_set_find(&programs, &linkage, false);
    struct monitor monitor = {.linkage = &linkage, .dumped = command->dumped};
    allocs_analyse(analysis, &monitor, &programs, &command->library);
    reporting->omissions.budgets = monitor_report(&monitor);

    name_checked_rules(reporting, options);
    enum exit_status status = EXIT_TROUBLE;
    struct heap_profile profile = {0};
    analysis->profile = command->recorded ? &profile : NULL;
    if ((!command->recorded || heap_profile_make(&profile, analysis, &command->recording)) &&
        reporting_sift(reporting, &analysis->findings, &linkage, project))
        status = reporting_write(reporting, options, &analysis->findings, &printers, command);
    heap_profile_free(&profile);
    allocs_analysis_free(analysis);
    monitor_free(&monitor);
    program_set_free(&programs);
    linkage_free(&linkage);
    return status;
}

int command_allocs(int argc, char **argv)
{
    struct allocs_command command = {0};
    const GOptionEntry entries[] = {
        {"sites", 0, 0, G_OPTION_ARG_NONE, &command.with_sites, "List each site with its evidence", NULL},
        {"allocators", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command.files, "Add the base allocators in FILE",
         "FILE"},
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, &command.recorded,
         "Give the bytes of a heaptrack recording by type", "FILE"},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &command.is_verbose, "Say which budgets ran out", NULL},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &command.dumped,
         "Print what that analysis knows, on standard error", "sizes|uses|wrappers"},
        REPORTING_OPTIONS(command.reporting),
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "allocs",
        .summary = "Finds the type of every heap allocation in a C program, and the sizes that are wrong.",
        .formats = REPORTING_FORMATS,
        .entries = entries,
        .languages = 1U << LANGUAGE_C,
        .prepare = prepare,
    };
    int status = command_run(&syntax, argc, argv, run, &command);
    reporting_free(&command.reporting);
    library_free(&command.library);
    g_strfreev(command.files);
    recording_free(&command.recording);
    g_free(command.recorded);
    g_free(command.dumped);
    return status;
}
