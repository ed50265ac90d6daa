#include "project/project.h"

#include "base/diag.h"
#include "base/output/output.h"
#include "project/binaries/binary.h"
#include "project/binaries/link_search.h"
#include "project/binaries/needed.h"
#include "project/binaries/stored_sources.h"
#include "project/commands/database.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/excluded.h"
#include "project/exporters/clang_protocol.h"
#include "project/exporters/export.h"
#include "project/read_files.h"

#include <string.h>

static bool read_user_flags(string_vec *flags, const struct project_request *request)
{
    words_add_all(flags, &request->flags);
    g_autoptr(GError) error = NULL;
    if (!words_expand_response_files(flags, ".", &error))
        return diag_error("cannot read a response file among the compiler flags: %s; check the path",
                          error->message);
    for (uint32_t at = 0; at < flags->count; at++) {
        const char *word = flags->items[at];
        if (word[0] != '-')
            return diag_error("%s: not a compiler flag; inputs go before `--`", word);
        if (flag_takes_value(word) && ++at == flags->count)
            return diag_error("the compiler flag %s lacks its value", word);
    }
    return true;
}

bool project_gather_inputs(struct inputs *inputs, const struct project_request *request)
{
    string_vec flags = {0};
    bool ok = read_user_flags(&flags, request);
    VEC_EACH (pattern, &request->only)
        filter_add(&inputs->filter, *pattern, true);
    VEC_EACH (pattern, &request->excluded)
        filter_add(&inputs->filter, *pattern, false);
    for (uint32_t i = 0; ok && i < request->files.count; i++)
        inputs_add_file(inputs, request->files.items[i], &flags);
    for (uint32_t i = 0; ok && i < request->databases.count; i++)
        database_add(inputs, request->databases.items[i], &flags, request->languages);
    strings_free(&flags);
    return ok;
}

static void note_hidden_types(const struct project *project)
{
    VEC_EACH (unit, &project->set.units)
        if (g_str_has_suffix(unit_string(unit, unit->header->producer), CLANG_WITHOUT_SIZEOF_TYPES))
            diag_note("%s: parsed without the macro that shows the type in sizeof(type), so some such sizes "
                      "are plain numbers; the usual cause is `sizeof (T){...}`, which parentheses around the "
                      "literal mend",
                      unit_string(unit, unit->header->source));
}

static void note_other_macros(const struct project *project)
{
    VEC_EACH (unit, &project->set.units)
        if (strstr(unit_string(unit, unit->header->producer), CLANG_AS_ITSELF))
            diag_note("%s: libclang cannot parse code that is meant for GCC alone, so the unit was read with "
                      "__clang__ defined and __GNUC__ as 4; code that these leave out is not checked",
                      unit_string(unit, unit->header->source));
}

static bool has_exported_input(const struct inputs *inputs)
{
    VEC_EACH (input, &inputs->list)
        if (input->is_gim)
            return true;
    return false;
}

static bool check_filter(const struct inputs *inputs, uint32_t taken)
{
    const struct pattern *idle = filter_idle_pattern(&inputs->filter);
    if (idle)
        return diag_error("%s '%s' matches no unit; it is compared with the paths of the source files",
                          idle->is_wanted ? "--only" : "--exclude", idle->text);
    return taken || inputs->failed->count || !inputs->filter.patterns.count ||
           diag_error("--only and --exclude leave no unit that this command reads");
}

/* Which units a .gim file holds is known only once it is loaded. */
static bool select_loaded(struct project *project, struct inputs *inputs)
{
    struct unit_set *set = &project->set;
    g_autofree bool *is_kept = g_new(bool, set->units.count);
    VEC_EACH (unit, &set->units) {
        g_autofree char *recorded =
            path_from(unit_string(unit, unit->header->directory), unit_string(unit, unit->header->source));
        g_autofree char *path = unit->is_stored ? moves_apply(&set->moves, recorded) : g_strdup(recorded);
        is_kept[unit - set->units.items] = filter_takes(&inputs->filter, path);
        if (!is_kept[unit - set->units.items] && project->libraries)
            excluded_add_unit(&project->excluded_words, unit);
    }
    unit_set_select(set, is_kept);
    return check_filter(inputs, set->units.count);
}

static bool complete_stored(struct project *project, struct inputs *inputs,
                            const struct project_request *request)
{
    struct unit_set *set = &project->set;
    if ((!request->skips_needed_libraries &&
         !needed_libraries_load(set, &project->failed,
                                project->libraries ? &project->libraries->named : NULL)) ||
        !stored_sources_locate(set, request->source_root) || !select_loaded(project, inputs))
        return false;
    stored_sources_compare(set);
    return output_check_planned();
}

static void note_foreign_flags(const struct inputs *inputs)
{
    struct names seen = {0};
    g_autoptr(GString) list = g_string_new(NULL);
    VEC_EACH (input, &inputs->list)
        VEC_EACH (flag, &input->command.foreign_flags)
            if (names_find(&seen, *flag) == NO_ID)
                g_string_append_printf(list, "%s%s", names_intern(&seen, *flag) ? ", " : "", *flag);
    if (list->len)
        diag_note("left out the flags that only Clang knows: %s", list->str);
    names_free(&seen);
}

static bool reads(const struct project_request *request, enum gim_language language)
{
    return request->links_any_language || request->languages & 1U << language;
}

static bool reads_input(const struct project_request *request, const struct input *input)
{
    return input->is_gim || reads(request, input->command.language->id);
}

/* Before they are compiled in vain. */
static void pass_over_sources(struct inputs *inputs, const struct project_request *request,
                              struct passed_over *passed)
{
    bool reads_any = false;
    VEC_EACH (input, &inputs->list)
        reads_any |= reads_input(request, input);
    if (!reads_any)
        return;
    uint32_t kept = 0;
    VEC_EACH (input, &inputs->list) {
        if (reads_input(request, input)) {
            inputs->list.items[kept++] = *input;
        } else {
            passed_over_add(passed, input->name);
            input_free(input);
        }
    }
    inputs->list.count = kept;
}

static void pass_over_units(struct unit_set *set, const struct project_request *request,
                            struct passed_over *passed)
{
    g_autofree bool *is_kept = g_new(bool, set->units.count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->units.count; i++) {
        is_kept[i] = reads(request, set->units.items[i].header->language);
        kept += is_kept[i];
    }
    if (kept == 0 || kept == set->units.count)
        return;
    VEC_EACH (unit, &set->units)
        if (!reads(request, unit->header->language))
            passed_over_add(passed, unit_string(unit, unit->header->source));
    unit_set_select(set, is_kept);
}

/* Takes the libraries without units out of the inputs. */
static struct link_search *take_libraries(struct inputs *inputs, const struct project_request *request)
{
    struct link_search *search = g_new0(struct link_search, 1);
    string_vec flags = {0};
    read_user_flags(&flags, request);
    flags_shorten(&search->flags, &flags, 0);
    strings_free(&flags);
    uint32_t kept = 0;
    VEC_EACH (input, &inputs->list) {
        struct unit_command *command = &search->command;
        if (!input->is_gim && !command->directory && input->command.language->id == LANGUAGE_CXX) {
            command->directory = g_strdup(input->command.directory);
            words_add_all(&command->compiler, &input->command.compiler);
            words_add_all(&command->environment, &input->command.environment);
        }
        if (input->is_binary && binary_is_plain_library(input->name)) {
            words_add(&search->named, input->name);
            input_free(input);
        } else {
            inputs->list.items[kept++] = *input;
        }
    }
    inputs->list.count = kept;
    return search;
}

static void note_excluded(struct project *project, const struct inputs *inputs)
{
    const string_vec *lists[] = {&inputs->filter.refused, &project->failed};
    for (size_t i = 0; project->libraries && i < G_N_ELEMENTS(lists); i++)
        VEC_EACH (path, lists[i])
            excluded_add_source(&project->excluded_words, *path);
}

bool project_load(struct project *project, const struct project_request *request)
{
    *project = (struct project){0};
    struct inputs inputs = {.failed = &project->failed};
    bool ok = project_gather_inputs(&inputs, request) && read_files_protect_commands(&inputs);
    if (ok && request->reads_machine_code)
        project->libraries = take_libraries(&inputs, request);
    bool has_only_libraries = project->libraries && project->libraries->named.count && !inputs.list.count &&
                              !request->databases.count && !inputs.filter.refused.count &&
                              !project->failed.count;
    struct passed_over passed = {0};
    pass_over_sources(&inputs, request, &passed);
    bool selects_late = has_exported_input(&inputs);
    ok = ok && (selects_late || check_filter(&inputs, inputs.list.count)) &&
         export_inputs(project, &inputs, request);
    note_foreign_flags(&inputs);
    ok = ok && read_files_protect_units(&project->set);
    if (ok && selects_late && (request->keep_going || !project->failed.count))
        ok = complete_stored(project, &inputs, request);
    note_excluded(project, &inputs);
    inputs_free(&inputs);
    pass_over_units(&project->set, request, &passed);
    passed_over_note(&passed, NULL);
    if (!ok || (project->failed.count && !request->keep_going))
        return false;
    if (has_only_libraries)
        return true;
    if (request->keeps_sizeof)
        note_hidden_types(project);
    note_other_macros(project);
    if (project->set.units.count == 0 && project->failed.count == 0)
        return diag_error(
            "the inputs hold no unit in a language that this command reads; check the database");
    return project->set.units.count > 0;
}

void project_free(struct project *project)
{
    unit_set_free(&project->set);
    strings_free(&project->failed);
    names_free(&project->excluded_words);
    if (project->libraries)
        link_search_free(project->libraries);
    g_free(project->libraries);
}
