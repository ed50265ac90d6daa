#include "base/diag.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <unistd.h>

static enum exit_status extract(const struct options *options, const struct project *project, void *context)
{
    (void)context;
    if (!options->output && isatty(STDOUT_FILENO)) {
        diag_error("a .gim file is binary; name one with -o FILE.gim");
        return EXIT_TROUBLE;
    }
    struct output output;
    if (!output_open(&output, options->output))
        return EXIT_TROUBLE;
    VEC_EACH (unit, &project->set.units) {
        fwrite(unit->header, 1, unit->header->size, output.stream);
        unit_release_pages(unit);
    }
    return output_commit(&output) ? EXIT_CLEAN : EXIT_TROUBLE;
}

int command_extract(int argc, char **argv)
{
    const struct command_syntax syntax = {
        .name = "extract",
        .summary = "Exports the inputs' functions, types and globals into one .gim file.",
        .languages = ~0U,
    };
    return command_run(&syntax, argc, argv, extract, NULL);
}
