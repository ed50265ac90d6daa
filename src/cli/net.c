#include "base/diag.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "cli/net_checkers.h"
#include "net/reduce/reduce.h"
#include "throws/output/views.h"

struct net_command {
    struct analysis analysis;
    struct checker_options checker;
    gboolean is_reduced, is_flat, with_library_nets;
    char *function, *throw, *template;
    struct explained_line throw_line;
};

static bool is_picture(const struct options *options)
{
    return options_format_is(options, "dot") || options_format_is(options, "svg");
}

static bool prepare(struct options *options, void *context)
{
    struct net_command *command = context;
    if (!!command->function + !!command->throw +!!command->template > 1)
        return diag_error("give only one of --function, --throw and --template");
    if ((command->throw || command->template) && (!is_picture(options) || command->is_flat))
        return diag_error("--throw and --template draw a picture; give --format svg or dot, and no --flat");
    return checker_options_check(&command->checker, options, command->function) &&
           (!command->throw || explained_line_parse(&command->throw_line, "--throw", command->throw)) &&
           analysis_load(&command->analysis, options);
}

static bool write_view(const struct options *options, const struct net_view *view)
{
    if (options_format_is(options, "svg")) {
        g_autofree char *svg = net_draw_svg(view);
        return svg && output_write(options->output, svg);
    }
    struct output output;
    if (!output_open(&output, options->output))
        return false;
    if (options_format_is(options, "dot"))
        net_write_dot(view, output.stream);
    else
        net_write_json(view, output.stream);
    return output_commit(&output);
}

static bool write_template(const struct options *options, struct net_command *command)
{
    const struct template *template =
        template_set_find(&command->analysis.semantics.template_set, command->template);
    if (!template)
        return diag_error("no template is named '%s'; docs/templates.md lists them", command->template);
    struct composition all = {0};
    struct net_view view = template_view(&all, template);
    bool is_written = write_view(options, &view);
    composition_free(&all);
    return is_written;
}

static bool select_part(const struct options *options, const struct net_command *command,
                        struct exception_net *net, struct net_selection *selection)
{
    if (command->function)
        return select_function(selection, net, command->function);
    if (command->throw)
        return select_throw(selection, net, &command->throw_line);
    if (is_picture(options) && !command->with_library_nets)
        select_users_nets(selection, net);
    return true;
}

static bool write_part(const struct options *options, const struct net_command *command,
                       struct exception_net *net)
{
    struct net_selection selection = {0};
    bool is_written = select_part(options, command, net, &selection);
    if (is_written) {
        struct net_view view = selection_view(&selection, net);
        view.is_flat = command->is_flat;
        is_written = write_view(options, &view);
    }
    selection_free(&selection);
    return is_written;
}

static bool write_program(const struct options *options, struct net_command *command)
{
    struct analysis *analysis = &command->analysis;
    struct exception_net net;
    exception_net_init(&net, &analysis->monitor, &analysis->semantics);
    g_autofree bool *is_built = g_new0(bool, analysis->linkage.definitions.count + 1);
    VEC_EACH (program, &analysis->programs.programs)
        exception_net_add(&net, program, is_built);

    if (command->is_reduced)
        composition_reduce(&net.all, analysis->semantics.templates[USE_ACTION]);
    bool is_written = is_checker_format(options) ? checker_write(&command->checker, options, &net)
                                                 : write_part(options, command, &net);
    exception_net_free(&net);
    return is_written;
}

static enum exit_status run(const struct options *options, const struct project *project, void *context)
{
    struct net_command *command = context;
    if (!command->template && !project->set.units.count) {
        diag_error("%s: has machine code only, of which there is no net; give the sources that call it",
                   options->request.files.items[0]);
        return EXIT_TROUBLE;
    }
    bool is_written = command->template
                          ? write_template(options, command)
                          : analysis_link(&command->analysis, project) && write_program(options, command);
    return is_written ? EXIT_CLEAN : EXIT_TROUBLE;
}

int command_net(int argc, char **argv)
{
    struct net_command command = {.checker.depth = DEFAULT_DEPTH};
    const GOptionEntry entries[] = {
        {"flat", 0, 0, G_OPTION_ARG_NONE, &command.is_flat, "Carry out every join", NULL},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, &command.function, "Only this function and its handlers",
         "NAME"},
        {"throw", 0, 0, G_OPTION_ARG_FILENAME, &command.throw, "Draw only what this throw can reach",
         "FILE:LINE"},
        {"template", 0, 0, G_OPTION_ARG_FILENAME, &command.template, "Draw this template; needs no input",
         "NAME"},
        {"library-nets", 0, 0, G_OPTION_ARG_NONE, &command.with_library_nets,
         "Draw the functions of system headers too", NULL},
        {"reduce", 0, 0, G_OPTION_ARG_NONE, &command.is_reduced, "Remove what cannot matter to exceptions",
         NULL},
        CHECKER_OPTIONS(command.checker),
        ANALYSIS_OPTIONS(command.analysis),
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "net",
        .summary = "Writes the Petri net that `gimlet throws` solves.",
        .formats = (const char *[]){"json", "dot", "svg", "pnml", "pnml-coloured", "promela", NULL},
        .entries = entries,
        .languages = ANALYSIS_LANGUAGES,
        .instead_of_input = &command.template,
        .prepare = prepare,
    };
    int status = command_run(&syntax, argc, argv, run, &command);
    analysis_free(&command.analysis);
    g_free(command.checker.properties);
    g_free(command.function);
    g_free(command.throw);
    g_free(command.template);
    return status;
}
