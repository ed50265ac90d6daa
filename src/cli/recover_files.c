/* Recovered units as source files: one for all, or with a folder as the output, one for each. */
#include "base/diag.h"
#include "cli/recover.h"
#include "project/commands/language.h"
#include "project/exporters/stages.h"

#include <string.h>

static bool wants_all(const struct options *options)
{
    return g_strcmp0(options->after, ALL_STAGES) == 0;
}

/* `step` counts the source's stages. */
static char *path_in_folder(const struct options *options, const struct recovered *result, unsigned step)
{
    const struct unit *unit = result->unit;
    g_autofree char *name = g_path_get_basename(unit_string(unit, unit->header->source));
    char *suffix = strrchr(name, '.');
    if (suffix)
        *suffix = '\0';
    if (!wants_all(options))
        return g_strdup_printf("%s/%s%s", options->output, name, result->target->suffix);
    g_autofree char *stage = g_strdelimit(g_strdup(unit_stage(unit)), "/", '_');
    return g_strdup_printf("%s/%s.%03u.%s%s", options->output, name, step, stage, result->target->suffix);
}

static char *incomplete_mark(const struct target *target)
{
    return g_strconcat(target->comment_start, "Incomplete: some routines could not be recovered.",
                       target->comment_end, "\n", NULL);
}

static void mark_incomplete(GString *source, const struct target *target)
{
    g_autofree char *comment = incomplete_mark(target);
    g_string_prepend(source, comment);
}

/* A unit that failed does not say what it includes, so only an earlier incomplete result is safe to lose. */
static bool check_failed_units_spare(const struct project *project, const char *path,
                                     const struct target *target)
{
    g_autofree char *text = NULL, *mark = incomplete_mark(target);
    if (!project->failed.count || !path || !language_of(path, NULL) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL) ||
        !*text || g_str_has_prefix(text, mark))
        return true;
    return diag_error(
        "%s: not replaced, since %s failed and may include it; remove it, or name another output", path,
        project->failed.items[0]);
}

static bool write_each(const struct options *options, const struct project *project,
                       const recovered_vec *results, bool is_whole)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    string_vec paths = {0};
    bool ok = true;
    unsigned step = 0;
    VEC_EACH (result, results) {
        step = result->unit->header->stage ? step + 1 : 0;
        char *path = path_in_folder(options, result, step);
        vec_push(&paths, path);
        if (wants_all(options) ? !result->is_whole : !is_whole)
            mark_incomplete(result->source, result->target);
        ok = ok && output_check(path) &&
             (g_hash_table_add(taken, output_identity(path)) ||
              diag_error("%s: two sources have this name; recover them into separate folders", path)) &&
             check_failed_units_spare(project, path, result->target) && recover_claim(path, result);
    }
    for (uint32_t i = 0; ok && i < paths.count; i++)
        ok = output_write(paths.items[i], results->items[i].source->str);
    strings_free(&paths);
    return ok;
}

static bool write_joined(const struct options *options, const struct project *project,
                         const recovered_vec *results, bool is_whole)
{
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (result, results) {
        if (results->count > 1 && result->target->language == LANGUAGE_C)
            return diag_error("%s: a C unit cannot share a file with another; give -o an existing folder",
                              unit_string(result->unit, result->unit->header->source));
        g_string_append(text, text->len && result->source->len ? "\n" : "");
        g_string_append(text, result->source->str);
    }
    if (!is_whole)
        mark_incomplete(text, results->items[0].target);
    return check_failed_units_spare(project, options->output, results->items[0].target) &&
           output_write(options->output, text->str);
}

static bool check_one_stage(const struct project *project)
{
    VEC_EACH (unit, &project->set.units) {
        if (unit == project->set.units.items || g_str_equal(unit_stage(unit), unit_stage(unit - 1)))
            continue;
        g_autofree char *source = recover_source_path(unit), *previous = recover_source_path(unit - 1);
        if (g_str_equal(source, previous))
            return diag_error("%s: the input holds its code after several passes; choose one with --after",
                              unit_string(unit, unit->header->source));
    }
    return true;
}

enum exit_status recover_to_files(const struct recover_command *command, const struct options *options,
                                  const struct project *project)
{
    if (!wants_all(options) && !check_one_stage(project))
        return EXIT_TROUBLE;
    recovered_vec results = {0};
    bool is_whole = !project->failed.count;
    VEC_EACH (unit, &project->set.units) {
        struct recovered result = {.unit = unit, .target = target_for(command, unit)};
        if (result.target) {
            struct recover_options wanted = target_options(command, result.target);
            result.source = g_string_new(NULL);
            result.is_whole = result.target->recover(unit, &wanted, result.source);
            vec_push(&results, result);
        }
        if (result.target && !result.is_whole && wants_all(options))
            diag_note("that was after the pass '%s'", unit_stage(unit));
        is_whole &= result.is_whole;
        unit_release_pages(unit);
    }
    bool is_split = options->output && g_file_test(options->output, G_FILE_TEST_IS_DIR);
    bool is_written = results.count && (is_whole || options->request.keep_going) &&
                      (is_split ? write_each : write_joined)(options, project, &results, is_whole);
    enum exit_status status = is_whole && is_written ? EXIT_CLEAN : EXIT_TROUBLE;
    if (status == EXIT_CLEAN && command->verifies)
        status = recover_verify(command, options, &results);
    VEC_EACH (result, &results)
        g_string_free(result->source, TRUE);
    vec_free(&results);
    return status;
}
