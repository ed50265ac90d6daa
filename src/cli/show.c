#include "base/json.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "graph/print/print.h"

static void print_json(const struct unit_set *set, FILE *stream)
{
    fputs("{\"schema\": 1, \"units\": [\n", stream);
    VEC_EACH (unit, &set->units) {
        if (unit != set->units.items)
            fputs(",\n", stream);
        json_print(unit_to_json(unit), stream);
    }
    fputs("]}\n", stream);
}

static enum exit_status show(const struct options *options, const struct project *project, void *context)
{
    (void)context;
    struct output output;
    if (!output_open(&output, options->output))
        return EXIT_TROUBLE;
    if (options_format_is(options, "json")) {
        print_json(&project->set, output.stream);
    } else {
        VEC_EACH (unit, &project->set.units)
            unit_print_text(unit, output.stream);
    }
    return output_commit(&output) ? EXIT_CLEAN : EXIT_TROUBLE;
}

int command_show(int argc, char **argv)
{
    const struct command_syntax syntax = {
        .name = "show",
        .summary = "Prints the functions, types and globals in a .gim file.",
        .formats = (const char *[]){"text", "json", NULL},
        .languages = ~0U,
    };
    return command_run(&syntax, argc, argv, show, NULL);
}
