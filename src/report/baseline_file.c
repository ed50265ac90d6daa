#include "base/diag.h"
#include "base/output/destination.h"
#include "report/baseline.h"

#include <errno.h>
#include <unistd.h>

#define BASELINE_KEY "gimlet-baseline"
#define REMEDY "write it again with --write-baseline"

/* A finding's trigger and exits are optional. Without them it accepts any. */
enum { BASELINE_VERSION = 1 };

static const char *fingerprint_in(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strspn(text, "0123456789abcdef") == HASH_DIGITS && text[HASH_DIGITS] == ':' ? text : NULL;
}

/* What several files say of one finding adds up. `facts` has its trigger and its exits. */
static bool add_finding(struct baseline *baseline, const json_t *fingerprint, const json_t *facts,
                        const char *path, size_t index)
{
    if (!fingerprint_in(fingerprint))
        return diag_error("%s: finding %zu has no fingerprint of gimlet's; " REMEDY, path, index + 1);
    uint32_t id = names_intern(&baseline->fingerprints, fingerprint_in(fingerprint));
    if (id == baseline->findings.count)
        vec_push(&baseline->findings, (struct accepted_finding){0});
    struct accepted_finding *accepted = &baseline->findings.items[id];
    const json_t *exits = json_object_get(facts, EXITS_KEY);
    accepted->is_input |=
        g_strcmp0(json_string_value(json_object_get(facts, "trigger")), trigger_name(TRIGGER_INTERNAL)) != 0;
    accepted->takes_any_exit |= !exits;
    accepted->file = exits ? accepted->file : path;
    bool ok = !exits || json_is_array(exits);
    for (size_t i = 0; ok && i < json_array_size(exits); i++) {
        const char *exit = fingerprint_in(json_array_get(exits, i));
        ok = exit;
        accepted->exit_count +=
            ok && map_add(&baseline->exits, map_pair(id, names_intern(&baseline->exit_fingerprints, exit)));
    }
    return ok || diag_error("%s: the exits of finding %zu are not fingerprints of gimlet's; " REMEDY, path,
                            index + 1);
}

static bool read_findings(struct baseline *baseline, const json_t *findings, const char *path)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (g_strcmp0(json_string_value(json_object_get(finding, "by")), "comment") != 0 &&
            !add_finding(baseline, json_object_get(finding, "fingerprint"), finding, path, i))
            return false;
    }
    return true;
}

static bool read_runs(struct baseline *baseline, const json_t *runs, const char *path)
{
    for (size_t run = 0; run < json_array_size(runs); run++) {
        const json_t *results = json_object_get(json_array_get(runs, run), "results");
        for (size_t i = 0; i < json_array_size(results); i++) {
            const json_t *prints = json_object_get(json_array_get(results, i), "partialFingerprints");
            if (!add_finding(baseline, json_object_get(prints, FINGERPRINT_KEY),
                             json_object_get(json_array_get(results, i), "properties"), path, i))
                return false;
        }
    }
    return true;
}

static bool read_document(struct baseline *baseline, const json_t *root, const char *path)
{
    const json_t *version = json_object_get(root, BASELINE_KEY);
    const json_t *findings = json_object_get(root, "findings");
    if (version && json_integer_value(version) != BASELINE_VERSION)
        return diag_error("%s: not a baseline of version %d, which this gimlet reads; " REMEDY, path,
                          BASELINE_VERSION);
    if (json_is_array(findings) && (version || json_object_get(root, "schema")))
        return read_findings(baseline, findings, path) &&
               read_findings(baseline, json_object_get(root, "suppressed"), path);
    if (json_is_array(json_object_get(root, "runs")))
        return read_runs(baseline, json_object_get(root, "runs"), path);
    return diag_error("%s: neither a baseline nor a JSON or SARIF report of gimlet's; " REMEDY, path);
}

bool baseline_read(struct baseline *baseline, const char *path)
{
    if (access(path, R_OK) != 0)
        return diag_error("%s: cannot read the baseline: %s; make one with --write-baseline", path,
                          strerror(errno));
    g_autofree char *text = source_read(path);
    if (!text)
        return diag_error("%s: not a regular file; give --baseline what --write-baseline wrote", path);
    json_error_t error;
    json_t *root = json_loads(text, 0, &error);
    if (!root)
        return diag_error("%s:%d:%d: not valid UTF-8 JSON: %s; " REMEDY, path, error.line, error.column,
                          error.text);
    bool ok = read_document(baseline, root, path);
    json_decref(root);
    return ok;
}

void baseline_free(struct baseline *baseline)
{
    names_free(&baseline->fingerprints);
    names_free(&baseline->exit_fingerprints);
    vec_free(&baseline->findings);
    map_free(&baseline->exits);
}

bool baseline_may_replace(const char *path)
{
    AUTO_DESTINATION destination;
    if (!destination_find(&destination, path) || destination.kind != DESTINATION_FILE ||
        !destination.status.st_size)
        return true;
    /* It need not parse, since writing it anew is how a merge conflict is mended. */
    g_autofree char *text = source_read(path);
    return (text && g_regex_match_simple("^\\s*(<<<<<<<.*\\s*)?\\{", text, G_REGEX_RAW, 0) &&
            strstr(text, "\"" BASELINE_KEY "\"")) ||
           diag_error("%s: exists and is not a baseline; remove it, or give --write-baseline another file",
                      path);
}

void baseline_print(const finding_vec *findings, struct sources *sources, FILE *stream)
{
    string_vec lines = {0};
    VEC_EACH (finding, findings) {
        if (!finding->fingerprint)
            continue;
        g_autofree char *message = without_positions(finding->message);
        json_t *entry = json_pack("{s:o, s:o, s:s, s:o}", "file",
                                  json_text(portable_path(sources_get(sources, finding->location.file))),
                                  "rule", json_text(finding->rule), "fingerprint", finding->fingerprint,
                                  "message", json_text(message));
        finding_add_facts(finding, entry);
        vec_push(&lines, json_dumps(entry, 0));
        json_decref(entry);
    }
    strings_sort(&lines);
    fprintf(stream, "{\"" BASELINE_KEY "\": %d, \"findings\": [", BASELINE_VERSION);
    VEC_EACH (line, &lines)
        fprintf(stream, "%s\n %s", line == lines.items ? "" : ",", *line);
    fputs("\n]}\n", stream);
    strings_free(&lines);
}
