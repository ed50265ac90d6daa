/* What the passes did to each routine: as a list, as a diff, or as the data of share/report/timeline.js. */
#include "base/diag.h"
#include "cli/recover.h"
#include "recover/history/history.h"
#include "report/html.h"
#include "report/html_findings.h"

struct report {
    const struct recover_command *command;
    GString *text;
    json_t *files, *routines;
    bool is_whole;
};

static void list_passes(struct report *report, const struct history *history, const char *source)
{
    VEC_EACH (routine, &history->routines) {
        g_string_append_printf(report->text, "%s:%u: %s\n", source, routine->line, routine->name);
        VEC_EACH (step, &routine->steps) {
            if (!step->has_changed || g_str_equal(step->pass, GIM_FIRST_STAGE))
                continue;
            const char *note = step->refusal                  ? " (cannot be recovered)"
                               : !step->text                  ? " (gone: inlined or unused)"
                               : step == routine->steps.items ? " (first appears)"
                                                              : "";
            g_string_append_printf(report->text, "  %s%s\n", step->pass, note);
        }
    }
}

static bool append_diffs(struct report *report, const struct history *history, const char *source)
{
    char *const *passes = report->command->compared;
    VEC_EACH (routine, &history->routines) {
        const struct history_step *first = routine->steps.items, *last = &vec_last(&routine->steps);
        const struct history_step *refused = first->refusal ? first : last->refusal ? last : NULL;
        if (refused) {
            report->is_whole = diag_error("%s: cannot recover %s after '%s': %s", source, routine->name,
                                          refused->pass, refused->refusal);
            continue;
        }
        g_autofree char *old_label = g_strdup_printf("%s\t%s after %s", source, routine->name, passes[0]);
        g_autofree char *new_label = g_strdup_printf("%s\t%s after %s", source, routine->name, passes[1]);
        g_autofree char *diff = text_unified_diff(g_str_equal(first->pass, passes[0]) ? first->text : "",
                                                  last->text ? last->text : "", old_label, new_label);
        if (!diff)
            return false;
        g_string_append(report->text, diff);
    }
    return true;
}

static json_t *step_data(const struct history_step *step)
{
    json_t *lines = json_array(), *remarks = json_array();
    VEC_EACH (line, &step->lines)
        json_array_append_new(lines, json_integer(*line));
    VEC_EACH (remark, &step->remarks)
        json_array_append_new(remarks, json_text(*remark));
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "pass", json_text(step->pass), "text",
                     json_text(step->text), "refusal", json_text(step->refusal), "edits",
                     json_text(step->edits), "lines", lines, "remarks", remarks, "hasChanged",
                     step->has_changed);
}

static void add_timelines(struct report *report, const struct history *history, const struct unit *unit)
{
    VEC_EACH (routine, &history->routines) {
        json_t *steps = json_array();
        VEC_EACH (step, &routine->steps)
            json_array_append_new(steps, step_data(step));
        json_array_append_new(report->routines,
                              json_pack("{s:o, s:i, s:i, s:o}", "name", json_text(routine->name), "file",
                                        (int)json_array_size(report->files), "line", (int)routine->line,
                                        "steps", steps));
    }
    g_autofree char *path = recover_source_path(unit);
    json_array_append_new(report->files,
                          json_pack("{s:o, s:o}", "path", json_text(unit_string(unit, unit->header->source)),
                                    "text", html_source_text(path)));
}

/* The units are the stages of one source. False if nothing may be written. */
static bool report_source(struct report *report, const struct unit *units, uint32_t count)
{
    const struct recover_command *command = report->command;
    const struct target *target = target_for(command, units);
    if (!target) {
        report->is_whole = false;
        return true;
    }
    bool is_reversed = command->compared[0] && !g_str_equal(unit_stage(units), command->compared[0]);
    struct history history = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct unit *unit = &units[is_reversed ? count - 1 - i : i];
        history_add(&history, unit, target_options(command, target), target->recover);
        unit_release_pages(unit);
    }
    const char *source = unit_string(units, units->header->source);
    bool ok = !history.has_failed;
    if (command->compared[0])
        ok = ok && append_diffs(report, &history, source);
    else if (command->lists_passes)
        list_passes(report, &history, source);
    else
        add_timelines(report, &history, units);
    history_free(&history);
    return ok;
}

enum exit_status recover_passes(const struct recover_command *command, const struct options *options,
                                const struct project *project)
{
    struct report report = {command, g_string_new(NULL), json_array(), json_array(), !project->failed.count};
    const struct unit *units = project->set.units.items;
    bool ok = true;
    for (uint32_t first = 0, end = 1; ok && first < project->set.units.count; first = end++) {
        while (end < project->set.units.count &&
               !g_str_equal(unit_stage(&units[end]), unit_stage(&units[first])))
            end++;
        ok = report_source(&report, units + first, end - first);
    }
    ok = ok && (report.is_whole || options->request.keep_going);
    if (ok && options_format_is(options, "html")) {
        g_autofree char *page = html_page((const char *[]){"source.js", "timeline.js", NULL},
                                          json_pack("{s:O, s:O, s:b}", "files", report.files, "routines",
                                                    report.routines, "isWhole", report.is_whole));
        ok = page && output_write(options->output, page);
    } else if (ok) {
        ok = output_write(options->output, report.text->str);
    }
    g_string_free(report.text, TRUE);
    json_decref(report.files);
    json_decref(report.routines);
    return ok && report.is_whole ? EXIT_CLEAN : EXIT_TROUBLE;
}
