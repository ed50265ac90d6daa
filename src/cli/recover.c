/* The options of `gimlet recover`. */
#include "cli/recover.h"

#include "base/diag.h"
#include "base/output/protect.h"
#include "cli/commands.h"
#include "project/exporters/stages.h"

#include <string.h>

enum { DEFAULT_TIME_LIMIT = 10 };

static bool compares_passes(const struct recover_command *command, const struct options *options)
{
    return command->lists_passes || command->compared[0] || options_format_is(options, "html");
}

static bool choose_stages(struct recover_command *command, struct options *options)
{
    bool is_html = options_format_is(options, "html");
    char **compared = command->compared;
    if ((options->after != NULL) + command->lists_passes + (compared[0] != NULL) + is_html > 1)
        return diag_error("give only one of --after, --passes, --diff and --format html");
    if (compared[0] && (!compared[1] || g_str_equal(compared[0], compared[1])))
        return diag_error("--diff takes two different passes, as in `--diff ssa optimized`");
    if (compared[0])
        options->request.after = command->both_compared = g_strjoin(",", compared[0], compared[1], NULL);
    else if (command->lists_passes || is_html)
        options->request.after = ALL_STAGES;
    bool wants_all = g_strcmp0(options->after, ALL_STAGES) == 0;
    if (wants_all && (!options->output || !g_file_test(options->output, G_FILE_TEST_IS_DIR)))
        return diag_error("--after all writes a file for each pass; give -o an existing folder");
    return !command->verifies || !(wants_all || compares_passes(command, options)) ||
           diag_error("--verify checks the code after one pass; name it with --after");
}

static bool check_stage(const char *stage)
{
    static const struct {
        const char *name;
        void (*list)(GPtrArray *names);
    } pipelines[] = {{"Fortran", recover_list_fortran_stages},
                     {"optimised Fortran", recover_list_optimised_fortran_stages},
                     {"C", recover_list_c_stages}};
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(pipelines); i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        pipelines[i].list(names);
        if (g_ptr_array_find_with_equal_func(names, stage, g_str_equal, NULL))
            return true;
        g_string_append_printf(known, "\n  %s:", pipelines[i].name);
        for (guint k = 0; k < names->len; k++)
            g_string_append_printf(known, " %s", (const char *)names->pdata[k]);
    }
    return diag_error("--dump: there is no stage '%s'; the stages are, in order:%s", stage, known->str);
}

static bool prepare(struct options *options, void *context)
{
    struct recover_command *command = context;
    if (command->language && !target_named(command->language))
        return diag_error("--to takes `f77`, `f90` or `c`, not '%s'", command->language);
    if (command->is_strict && command->language && !g_str_equal(command->language, "f77"))
        return diag_error("--strict means standard Fortran 77, and does not go with `--to %s`",
                          command->language);
    if (command->dump && !check_stage(command->dump))
        return false;
    if (command->input && !command->verifies)
        return diag_error("--stdin is for --verify");
    if (command->input && !g_file_test(command->input, G_FILE_TEST_IS_REGULAR))
        return diag_error("%s: not a file; --stdin names one that both programs read", command->input);
    if (command->input)
        protect_file(command->input);
    if (command->time_limit < 1)
        return diag_error("--time-limit takes seconds from 1 up, not %d", command->time_limit);
    if (command->language)
        options->request.languages = 1U << target_named(command->language)->language;
    options->request.skips_needed_libraries = true;
    return choose_stages(command, options);
}

static enum exit_status run(const struct options *options, const struct project *project, void *context)
{
    return compares_passes(context, options) ? recover_passes(context, options, project)
                                             : recover_to_files(context, options, project);
}

/* GLib gives an option one value, so the second pass of --diff is taken out first. Returns the new count. */
static int take_second_pass(struct recover_command *command, int argc, char **argv)
{
    for (int i = 1; i < argc && !g_str_equal(argv[i], "--"); i++) {
        int at = g_str_equal(argv[i], "--diff") ? i + 2 : g_str_has_prefix(argv[i], "--diff=") ? i + 1 : argc;
        if (at >= argc || argv[at][0] == '-')
            continue;
        command->compared[1] = argv[at];
        for (; at < argc; at++)
            argv[at] = argv[at + 1];
        return argc - 1;
    }
    return argc;
}

int command_recover(int argc, char **argv)
{
    struct recover_command command = {.time_limit = DEFAULT_TIME_LIMIT};
    const GOptionEntry entries[] = {
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &command.language, "The language to write", "f77|f90|c"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &command.is_strict,
         "Standard Fortran 77: labelled loops and jumps", NULL},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &command.with_lines, "Note each statement's original line", NULL},
        {"passes", 0, 0, G_OPTION_ARG_NONE, &command.lists_passes,
         "List the passes that changed each routine", NULL},
        {"diff", 0, 0, G_OPTION_ARG_FILENAME, &command.compared[0], "Compare the code after two passes",
         "PASS1 PASS2"},
        {"verify", 0, 0, G_OPTION_ARG_NONE, &command.verifies,
         "Compile the result; run a whole program and its original", NULL},
        {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &command.input, "What the programs of --verify read", "FILE"},
        {"time-limit", 0, 0, G_OPTION_ARG_INT, &command.time_limit, "How long each may run (default: 10)",
         "SECONDS"},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &command.dump,
         "Print each routine after STAGE, on standard error", "STAGE"},
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "recover",
        .summary = "Writes readable, compilable Fortran or C from the compiler's GIMPLE.",
        .formats = (const char *const[]){"text", "html", NULL},
        .entries = entries,
        .languages = 1U << LANGUAGE_FORTRAN | 1U << LANGUAGE_C,
        .takes_after = true,
        .writes_source = true,
        .prepare = prepare,
    };
    argc = take_second_pass(&command, argc, argv);
    int status = command_run(&syntax, argc, argv, run, &command);
    g_free(command.language);
    g_free(command.dump);
    g_free(command.input);
    g_free(command.compared[0]);
    g_free(command.both_compared);
    return status;
}
