#include "base/demangle.h"
#include "base/diag.h"
#include "cli/analysis.h"
#include "cli/commands.h"

struct net_command {
    struct analysis analysis;
    gboolean is_flat;
    char *function;
};

static bool is_named(const struct linkage *linkage, uint32_t definition, const char *wanted)
{
    const char *symbol = symbol_name(linkage, definition_symbol(linkage, definition));
    g_autofree char *name = demangle_short(symbol);
    g_autofree char *bare = demangle_bare(symbol);
    g_autofree char *in_scope = g_strconcat("::", wanted, NULL);
    return strcmp(symbol, wanted) == 0 || strcmp(name, wanted) == 0 || strcmp(bare, wanted) == 0 ||
           g_str_has_suffix(bare, in_scope);
}

/* A function is shown with its handlers. */
static bool select_function(const struct exception_net *net, const char *name, bool *shown)
{
    bool found = false;
    for (uint32_t id = 0; id < net->all.nets.count; id++) {
        const struct net *candidate = &net->all.nets.items[id];
        shown[id] = candidate->kind != NET_LOADER &&
                    is_named(net->linkage, net->events.items[candidate->subject].function, name);
        found |= shown[id];
    }
    return found ||
           diag_error("no function '%s' has a body in the inputs; `gimlet net --format json` lists the names",
                      name);
}

static bool prepare(struct options *options, void *context)
{
    (void)options;
    return analysis_load(&((struct net_command *)context)->analysis);
}

static enum exit_status run(const struct options *options, const struct project *project, void *context)
{
    struct net_command *command = context;
    struct analysis *analysis = &command->analysis;
    if (!analysis_link(analysis, project))
        return EXIT_TROUBLE;
    struct exception_net net;
    exception_net_init(&net, &analysis->linkage, &analysis->semantics);
    g_autofree bool *is_built = g_new0(bool, analysis->linkage.definitions.count + 1);
    VEC_EACH (program, &analysis->programs.programs)
        exception_net_add(&net, program, is_built);

    g_autofree bool *shown = command->function ? g_new0(bool, net.all.nets.count) : NULL;
    struct net_view view = {
        &net.all, shown, command->is_flat, &net, exception_net_describe, exception_net_describe_instance};
    struct output output;
    bool is_written =
        (!shown || select_function(&net, command->function, shown)) && output_open(&output, options->output);
    if (is_written) {
        if (options_format_is(options, "dot"))
            net_write_dot(&view, output.stream);
        else
            net_write_json(&view, output.stream);
        is_written = output_commit(&output);
    }
    exception_net_free(&net);
    return is_written ? EXIT_CLEAN : EXIT_TROUBLE;
}

int command_net(int argc, char **argv)
{
    struct net_command command = {0};
    const GOptionEntry entries[] = {
        {"flat", 0, 0, G_OPTION_ARG_NONE, &command.is_flat, "Carry out every join", NULL},
        {"function", 0, 0, G_OPTION_ARG_FILENAME, &command.function, "Only this function and its handlers",
         "NAME"},
        ANALYSIS_OPTIONS(command.analysis),
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "net",
        .summary = "Writes the Petri net that `gimlet throws` solves.",
        .formats = (const char *[]){"json", "dot", NULL},
        .entries = entries,
        .languages = ANALYSIS_LANGUAGES,
        .prepare = prepare,
    };
    int status = command_run(&syntax, argc, argv, run, &command);
    analysis_free(&command.analysis);
    g_free(command.function);
    return status;
}
