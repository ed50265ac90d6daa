/* Findings as JSON. */
#include "report/finding.h"

json_t *location_to_json(const struct location *location)
{
    return json_pack("{s:o, s:I, s:I}", "file", json_text(location->file), "line", (json_int_t)location->line,
                     "column", (json_int_t)location->column);
}

json_t *path_to_json(const step_vec *steps)
{
    json_t *path = json_array();
    VEC_EACH (step, steps) {
        json_t *element = location_to_json(&step->location);
        json_object_set_new(element, "message", json_text(step->message));
        json_array_append_new(path, element);
    }
    return path;
}

void finding_add_facts(const struct finding *finding, json_t *object)
{
    if (finding->trigger != TRIGGER_NONE)
        json_object_set_new(object, "trigger", json_string(trigger_name(finding->trigger)));
    if (!finding->exits.count || !finding->fingerprint)
        return;
    /* Sorted, so that a baseline stays the same when statements move. */
    text_vec sorted = {0};
    VEC_EACH (exit, &finding->exits)
        vec_push(&sorted, exit->fingerprint);
    texts_sort(&sorted);
    json_t *exits = json_array();
    VEC_EACH (fingerprint, &sorted)
        json_array_append_new(exits, json_string(*fingerprint));
    json_object_set_new(object, EXITS_KEY, exits);
    vec_free(&sorted);
}

static json_t *finding_to_json(const struct finding *finding)
{
    json_t *object = location_to_json(&finding->location);
    json_object_set_new(object, "rule", json_text(finding->rule));
    json_object_set_new(object, "message", json_text(finding->message));
    finding_add_facts(finding, object);
    if (finding->trigger != TRIGGER_NONE) {
        json_object_set_new(object, "remedy", json_text(finding->remedy));
        json_object_set_new(object, "reproducer", json_text(finding->reproducer));
    }
    json_object_set_new(object, "path", path_to_json(&finding->path));
    if (finding->fingerprint)
        json_object_set_new(object, "fingerprint", json_string(finding->fingerprint));
    if (finding->suppression != NOT_SUPPRESSED)
        json_object_set_new(
            object, "by",
            json_string(finding->suppression == SUPPRESSED_BY_COMMENT ? "comment" : "baseline"));
    return object;
}

static json_t *gap_to_json(const struct input_gap *gap)
{
    json_t *names = json_array();
    VEC_EACH (name, &gap->names)
        json_array_append_new(names, json_text(*name));
    return json_pack("{s:s, s:o, s:o}", "kind", gap_kind_name(gap->kind), "message", json_text(gap->message),
                     "names", names);
}

json_t *suppressed_counts(const struct omissions *omissions)
{
    return json_pack("{s:I, s:I}", "comment", (json_int_t)suppressed_count(omissions, SUPPRESSED_BY_COMMENT),
                     "baseline", (json_int_t)suppressed_count(omissions, SUPPRESSED_BY_BASELINE));
}

void json_report_begin(struct json_report *report, FILE *stream, const finding_vec *findings,
                       const struct omissions *omissions)
{
    *report = (struct json_report){.stream = stream};
    fprintf(stream, "{\"schema\": 1,\n\"incomplete\": %s,\n\"failed\": [",
            omissions->failed->count || gaps_make_incomplete(&omissions->gaps) ? "true" : "false");
    VEC_EACH (input, omissions->failed)
        json_report_add(report, json_text(*input));
    json_report_array(report, "gaps");
    VEC_EACH (gap, &omissions->gaps)
        json_report_add(report, gap_to_json(gap));
    json_report_array(report, "findings");
    VEC_EACH (finding, findings)
        json_report_add(report, finding_to_json(finding));
    json_report_array(report, "suppressed");
    VEC_EACH (finding, &omissions->suppressed)
        json_report_add(report, finding_to_json(finding));
    json_report_array(report, "budgets");
    VEC_EACH (spent, omissions->budgets) {
        json_t *object = location_to_json(&spent->location);
        json_object_set_new(object, "function", json_text(spent->function));
        json_object_set_new(object, "budget", json_string(spent->budget));
        json_report_add(report, object);
    }
}

void json_report_array(struct json_report *report, const char *key)
{
    fprintf(report->stream, "],\n\"%s\": [", key);
    report->elements = 0;
}

void json_report_add(struct json_report *report, json_t *element)
{
    fputs(report->elements++ ? ",\n " : "\n ", report->stream);
    json_write(element, JSON_ENCODE_ANY, report->stream);
    json_decref(element);
}

void json_report_end(struct json_report *report)
{
    fputs("]}\n", report->stream);
}
