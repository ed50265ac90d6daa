#include "recover/recover.h"

#include "base/diag.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <string.h>
#include <sys/stat.h>

struct recover_command {
    char *language, *dump;
    gboolean is_strict, with_lines;
};

struct recovered {
    char *path; /* NULL for standard output */
    GString *source;
};

typedef VEC(struct recovered) recovered_vec;

static bool prepare(struct options *options, void *context)
{
    const struct recover_command *command = context;
    (void)options;
    if (command->language && strcmp(command->language, "f77") != 0)
        return diag_error("--to takes `f77`, not '%s'", command->language);
    return !command->dump || recover_is_stage(command->dump) ||
           diag_error("--dump: there is no stage '%s'; docs/architecture.md lists them", command->dump);
}

/* With a folder as the output, each unit gets a file there, named after its source. */
static char *path_for(const struct options *options, const struct unit *unit)
{
    if (!options->output || !g_file_test(options->output, G_FILE_TEST_IS_DIR))
        return g_strdup(options->output);
    g_autofree char *name = g_path_get_basename(unit_string(unit, unit->header->source));
    char *suffix = strrchr(name, '.');
    return g_strdup_printf("%s/%.*s.f", options->output,
                           (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name);
}

static bool check_path(const char *path, const struct unit *unit, GHashTable *taken)
{
    const char *source = unit_string(unit, unit->header->source);
    g_autofree char *original = g_canonicalize_filename(source, NULL);
    struct stat written;
    struct stat read;
    if (g_path_is_absolute(unit_string(unit, unit->header->directory))) {
        g_free(original);
        original = g_canonicalize_filename(source, unit_string(unit, unit->header->directory));
    }
    if (stat(path, &written) == 0 && stat(original, &read) == 0 && written.st_dev == read.st_dev &&
        written.st_ino == read.st_ino)
        return diag_error("%s: the result would replace its own source; give -o another place", path);
    return !taken || g_hash_table_add(taken, g_strdup(path)) ||
           diag_error("%s: two sources have this name; recover them into separate folders", path);
}

static bool recover_unit(const struct recover_command *command, const struct unit *unit, GString *source)
{
    if (unit->header->language != LANGUAGE_FORTRAN)
        return diag_error("%s: is %s, and only Fortran can be recovered",
                          unit_string(unit, unit->header->source),
                          unit->header->language == LANGUAGE_C ? "C" : "C++");
    struct recover_options wanted = {command->is_strict, command->with_lines, command->dump};
    return recover_fortran(unit, &wanted, source);
}

static bool write_all(const recovered_vec *results)
{
    VEC_EACH (result, results) {
        struct output output;
        if (!output_open(&output, result->path))
            return false;
        fwrite(result->source->str, 1, result->source->len, output.stream);
        if (!output_commit(&output))
            return false;
    }
    return true;
}

static enum exit_status run(const struct options *options, const struct project *project, void *context)
{
    bool is_split = options->output && g_file_test(options->output, G_FILE_TEST_IS_DIR);
    g_autoptr(GHashTable) taken =
        is_split ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    recovered_vec results = {0};
    bool is_whole = true;
    bool can_write = true;
    VEC_EACH (unit, &project->set.units) {
        if (is_split || results.count == 0)
            vec_push(&results, (struct recovered){path_for(options, unit), g_string_new(NULL)});
        can_write =
            can_write && (!vec_last(&results).path || check_path(vec_last(&results).path, unit, taken));
        is_whole &= recover_unit(context, unit, vec_last(&results).source);
        unit_release_pages(unit);
    }
    if (!is_whole || project->failed.count)
        VEC_EACH (result, &results)
            g_string_prepend(result->source, "C     Incomplete: some routines could not be recovered.\n");
    bool is_written = can_write && (is_whole || options->request.keep_going) && write_all(&results);
    VEC_EACH (result, &results) {
        g_free(result->path);
        g_string_free(result->source, TRUE);
    }
    vec_free(&results);
    return is_whole && is_written ? EXIT_CLEAN : EXIT_TROUBLE;
}

int command_recover(int argc, char **argv)
{
    struct recover_command command = {0};
    const GOptionEntry entries[] = {
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &command.language, "The language to write", "f77"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &command.is_strict,
         "Standard Fortran 77: labelled loops and jumps", NULL},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &command.with_lines, "Note each statement's original line", NULL},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &command.dump,
         "Print each routine after STAGE, on standard error", "STAGE"},
        G_OPTION_ENTRY_NULL,
    };
    const struct command_syntax syntax = {
        .name = "recover",
        .summary = "Writes readable, compilable source from the compiler's GIMPLE.",
        .entries = entries,
        .languages = 1U << LANGUAGE_FORTRAN,
        .takes_after = true,
        .prepare = prepare,
    };
    int status = command_run(&syntax, argc, argv, run, &command);
    g_free(command.language);
    g_free(command.dump);
    return status;
}
