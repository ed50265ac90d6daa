#include "base/diag.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/confirming.h"
#include "cli/reporting.h"
#include "throws/answers.h"
#include "throws/hints/hints.h"

struct throws_command {
    struct reporting reporting;
    struct analysis analysis;
    struct confirming confirming;
    gboolean with_map, is_verbose, out_of_memory, preconditions;
    gboolean abort_in_handler, all_exports;
    char *unknown, *explain, *fail_on;
    enum unknown_policy policy;
    struct explained_line explained;
    struct throws_answers answers;
};

static bool prepare(struct options *options, void *context)
{
    struct throws_command *command = context;
    if (command->explain && options_format_is(options, "html"))
        return diag_error(
            "--explain needs --format text or json; the HTML report links every throw and handler");
    if (command->explain && options_format_is(options, "sarif"))
        return diag_error("--explain needs --format text or json");
    static const char *const policies[] = {
        [UNKNOWN_REPORTED] = "report", [UNKNOWN_QUIET] = "quiet", [UNKNOWN_THROWS] = "throws"};
    while (command->unknown && strcmp(command->unknown, policies[command->policy]) != 0)
        if (++command->policy == G_N_ELEMENTS(policies))
            return diag_error("--unknown takes `report`, `quiet` or `throws`, not '%s'", command->unknown);
    if (command->fail_on &&
        !g_strv_contains((const char *[]){"any", "input", "confirmed", NULL}, command->fail_on))
        return diag_error("--fail-on takes `any`, `input` or `confirmed`, not '%s'", command->fail_on);
    command->reporting.has_triggers = true;
    command->reporting.fails_on_input_only = g_strcmp0(command->fail_on, "input") == 0;
    command->reporting.fails_on_confirmed_only = g_strcmp0(command->fail_on, "confirmed") == 0;
    return (!command->explain || explained_line_parse(&command->explained, "--explain", command->explain)) &&
           confirming_prepare(&command->confirming, &command->reporting) &&
           analysis_load(&command->analysis, options) && reporting_load(&command->reporting, options);
}

/* A comment is unused only if this run would have made the finding that it names. */
static void name_checked_rules(struct throws_command *command, const struct options *options)
{
    const struct analysis *analysis = &command->analysis;
    struct reporting *reporting = &command->reporting;
    reporting->open_prefix = analysis->templates ? "terminate-" : NULL;
    if (analysis->templates || analysis->as_library || analysis->wanted_programs ||
        analysis->unwanted_programs || options->request.only.count || options->request.excluded.count)
        return;
    VEC_EACH (rule, &reporting->rules)
        if (g_str_has_prefix(rule->name, "terminate-") && !g_str_equal(rule->name, "terminate-throw"))
            names_intern(&reporting->checked, rule->name);
    names_intern(&reporting->checked, "dead-catch");
    if (command->policy == UNKNOWN_REPORTED)
        names_intern(&reporting->checked, RULE_UNKNOWN_CALL);
    names_intern(&reporting->checked, "leak-on-throw");
    if (command->abort_in_handler)
        names_intern(&reporting->checked, "abort-in-handler");
}

static char *make_html(void *context)
{
    struct throws_command *command = context;
    return throws_html(&command->answers, &command->reporting.omissions);
}

static void print_json(void *context, FILE *stream)
{
    struct throws_command *command = context;
    throws_print_json(&command->answers, &command->analysis.programs, &command->reporting.omissions, stream);
}

static void print_text(void *context, FILE *stream)
{
    struct throws_command *command = context;
    throws_print_text(&command->answers,
                      (command->with_map ? WITH_MAP : 0) | (command->is_verbose ? WITH_GUARDS : 0),
                      &command->reporting.omissions, stream);
}

static const struct report_printers printers = {make_html, print_json, print_text};

static bool check_explained(const struct throws_command *command)
{
    return !command->explain || command->answers.explanations.count ||
           diag_error("%s:%u: no throw, handler or function of the inputs is on this line",
                      command->explained.file, command->explained.line);
}

static enum exit_status run(const struct options *options, const struct project *project, void *context)
{
    struct throws_command *command = context;
    struct analysis *analysis = &command->analysis;
    if (!analysis_link(analysis, project))
        return EXIT_TROUBLE;
    struct throws_options wanted = {
        .reports = {[CAUSE_ORDINARY] = true,
                    [CAUSE_MEMORY] = command->out_of_memory,
                    [CAUSE_PRECONDITION] = command->preconditions},
        .reports_aborting_handlers = command->abort_in_handler,
        .lists_all_exports = command->all_exports,
        .draws_paths = options_format_is(options, "html"),
        .explained = command->explained,
        .unknown = command->policy,
        .libraries = project->set.units.count ? NULL : &options->request.files,
    };
    struct throws_answers *answers = &command->answers;
    bool is_read =
        throws_analyse(answers, &analysis->programs, &analysis->monitor, &analysis->semantics, wanted);

    search_hints_dump(answers, &analysis->programs);

    struct reporting *reporting = &command->reporting;
    reporting->omissions.budgets = monitor_report(&analysis->monitor);
    name_checked_rules(command, options);
    enum exit_status status = EXIT_TROUBLE;
    if (is_read && check_explained(command) &&
        reporting_sift(reporting, &answers->findings, &analysis->linkage, project)) {
        bool is_searched =
            confirming_run(&command->confirming, answers, &analysis->programs, reporting, &options->request);
        boundaries_group(answers);
        /* Scripts compare the names in JSON's tables with those that a run gives. */
        answers_make_plain(answers, &reporting->omissions.suppressed, !options_format_is(options, "json"));
        status = reporting_write(reporting, options, &answers->findings, &printers, command);
        status = is_searched ? status : EXIT_TROUBLE;
    }
    throws_answers_free(answers);
    return status;
}

int command_throws(int argc, char **argv)
{
    struct throws_command command = {0};
    const GOptionEntry entries[] = {
        {"map", 0, 0, G_OPTION_ARG_NONE, &command.with_map, "Print the throw and catch tables", NULL},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &command.is_verbose,
         "Show internal findings in full, what rules each exception out, and which budgets ran out", NULL},
        {"out-of-memory", 0, 0, G_OPTION_ARG_NONE, &command.out_of_memory, "Report exhausted memory too",
         NULL},
        {"preconditions", 0, 0, G_OPTION_ARG_NONE, &command.preconditions,
         "Report the library's precondition checks too", NULL},
        {"unknown", 0, 0, G_OPTION_ARG_FILENAME, &command.unknown,
         "What an unknown function is: one finding, none, or a throw at each call", "report|quiet|throws"},
        {"abort-in-handler", 0, 0, G_OPTION_ARG_NONE, &command.abort_in_handler,
         "Report handlers that abort even if no outside data sets them off", NULL},
        {"all-exports", 0, 0, G_OPTION_ARG_NONE, &command.all_exports,
         "List every entry point of a library, not only its own interface", NULL},
        {"fail-on", 0, 0, G_OPTION_ARG_FILENAME, &command.fail_on, "Which findings give exit status 1",
         "any|input|confirmed"},
        {"explain", 0, 0, G_OPTION_ARG_FILENAME, &command.explain,
         "Show the paths of the throw, handler or function on a line", "FILE:LINE"},
        CONFIRMING_OPTIONS(command.confirming),
        ANALYSIS_OPTIONS(command.analysis),
        REPORTING_OPTIONS(command.reporting),
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "throws",
        .summary = "Finds the exceptions that can abort a C++ program, and where each one is handled.",
        .formats = REPORTING_FORMATS,
        .entries = entries,
        .languages = ANALYSIS_LANGUAGES,
        .library_seconds = &command.analysis.semantics.surroundings.cpu_seconds,
        .prepare = prepare,
    };
    int status = command_run(&syntax, argc, argv, run, &command);
    reporting_free(&command.reporting);
    confirming_free(&command.confirming);
    analysis_free(&command.analysis);
    g_free(command.unknown);
    g_free(command.explain);
    g_free(command.fail_on);
    return status;
}
