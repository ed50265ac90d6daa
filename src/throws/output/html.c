/* The data of share/report/throws.js. */
#include "report/html_findings.h"
#include "throws/answers.h"

/* Returns each throw's row, or NO_ID. One of a cause that was not asked for has no row. */
static uint32_t *add_throws(struct html_report *report, const struct throws_answers *answers)
{
    uint32_t *rows = ids_new_unset(answers->throws.count);
    json_t *table = html_report_table(report, "throws");
    VEC_EACH (throw, &answers->throws) {
        if (!answers->options.reports[throw->cause])
            continue;
        rows[throw -answers->throws.items] = (uint32_t)json_array_size(table);
        json_t *row = html_report_row(report, table, &throw->location,
                                      (const char *[]){"function", throw->function, "type", throw->type,
                                                       "callee", throw->callee, NULL});
        json_t *aborts = json_array();
        VEC_EACH (termination, &throw->terminations)
            html_report_row(report, aborts, &termination->location,
                            (const char *[]){"rule", termination->rule, NULL});
        json_object_set_new(row, "aborts", aborts);
        json_object_set_new(row, "handlers", ids_to_json(&throw->handlers));
        json_object_set_new(row, "reachable", json_boolean(throw->is_reachable));
    }
    return rows;
}

static json_t *throw_rows_to_json(const id_vec *throws, const uint32_t *rows)
{
    json_t *array = json_array();
    VEC_EACH (id, throws)
        if (rows[*id] != NO_ID)
            json_array_append_new(array, json_integer(rows[*id]));
    return array;
}

static void add_receivers(struct html_report *report, const struct throws_answers *answers,
                          const uint32_t *throw_rows)
{
    json_t *handlers = html_report_table(report, "handlers");
    VEC_EACH (handler, &answers->catches) {
        json_t *row =
            html_report_row(report, handlers, &handler->location,
                            (const char *[]){"function", handler->function, "type", handler->type, NULL});
        json_object_set_new(row, "throws", throw_rows_to_json(&handler->throws, throw_rows));
        json_object_set_new(row, "reachable", json_boolean(handler->is_reachable));
        json_object_set_new(row, "entered", json_boolean(handler->is_entered));
    }
    json_t *exports = html_report_table(report, "exports");
    VEC_EACH (export, &answers->exports) {
        json_t *row = html_report_row(report, exports, &export->location,
                                      (const char *[]){"function", export->function, NULL});
        json_object_set_new(row, "throws", throw_rows_to_json(&export->throws, throw_rows));
        json_object_set_new(row, "mayThrowUnknown", json_boolean(export->may_throw_unknown));
    }
}

static void add_boundaries(struct html_report *report, const struct throws_answers *answers)
{
    json_t *table = html_report_table(report, "boundaries");
    VEC_EACH (boundary, &answers->boundaries) {
        json_t *row = html_report_row(report, table, &boundary->location,
                                      (const char *[]){"function", boundary->function, "rule", boundary->rule,
                                                       "remedy", boundary->remedy, "trigger",
                                                       trigger_name(boundary->trigger), NULL});
        json_t *exits = json_array();
        VEC_EACH (exit, &boundary->exits) {
            json_t *statement = html_report_row(report, exits, &exit->location,
                                                (const char *[]){"callee", exit->callee, NULL});
            json_object_set_new(statement, "findingCount", json_integer(exit->finding_count));
            json_object_set_new(statement, "isNew", json_boolean(exit->is_new));
        }
        json_object_set_new(row, "exits", exits);
        json_object_set_new(row, "findings", ids_to_json(&boundary->findings));
    }
}

static void add_gaps(struct html_report *report, json_t *table, const gap_vec *gaps, const char *kind)
{
    VEC_EACH (gap, gaps)
        html_report_row(report, table, &gap->location,
                        (const char *[]){"what", gap->what, "kind", kind, NULL});
}

char *throws_html(const struct throws_answers *answers, const struct omissions *omissions)
{
    struct html_report report;
    html_report_begin(&report, &answers->findings, omissions);
    add_boundaries(&report, answers);
    g_autofree uint32_t *throw_rows = add_throws(&report, answers);
    add_receivers(&report, answers, throw_rows);
    json_t *gaps = html_report_table(&report, "gaps");
    add_gaps(&report, gaps, &answers->unknown, "unknown function");
    add_gaps(&report, gaps, &answers->opaque, "opaque statement");
    json_object_set_new(report.data, "unknownIsQuiet",
                        json_boolean(answers->options.unknown == UNKNOWN_QUIET));
    json_object_set_new(report.data, "libraries", libraries_to_json(answers));
    return html_report_end(&report, "throws.js");
}
