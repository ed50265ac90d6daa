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

static bool choose_exporter(struct options *options, void *context)
{
    const gboolean *uses_clang = context;
    options->request.keeps_sizeof = *uses_clang;
    return true;
}

int command_extract(int argc, char **argv)
{
    gboolean uses_clang = FALSE;
    const GOptionEntry entries[] = {
        {"clang", 0, 0, G_OPTION_ARG_NONE, &uses_clang, "Read C with libclang, which keeps sizeof symbolic",
         NULL},
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "extract",
        .summary = "Exports the inputs' functions, types and globals into one .gim file.",
        .entries = entries,
        .languages = ~0U,
        .takes_after = true,
        .prepare = choose_exporter,
    };
    return command_run(&syntax, argc, argv, extract, &uses_clang);
}
