#include "report/sarif.h"

#include "base/diag.h"
#include "report/fingerprint.h"
#include "report/line_hash.h"

#include <zlib.h>

#define ROOT_ID "SRCROOT"

/* GitHub refuses a log beyond any of these. */
enum { MOST_RESULTS = 25000, MOST_STEPS = 10000, MOST_GZIPPED_BYTES = 10000000 };
/* The two ends of a path say most. */
enum { FEWEST_STEPS = 2 };

struct log {
    const struct sarif_input *input;
    uint32_t results, steps; /* how many to keep; `steps` is for each result */
    GHashTable *line_hashes; /* of each file with a result */
};

static json_t *plain(const char *text)
{
    return json_pack("{s:o}", "text", json_text(text));
}

/* In a message, braces mark placeholders and `[...](...)` is a link. */
static json_t *message_to_json(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    if (strstr(text, "](")) {
        g_string_replace(escaped, "[", "\\[", 0);
        g_string_replace(escaped, "]", "\\]", 0);
    }
    return plain(escaped->str);
}

static json_t *uri_to_json(const char *scheme, const char *path, const char *end)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    return json_pack("{s:s++}", "uri", scheme, escaped, end);
}

/* Ours count bytes, and SARIF's count UTF-16 units. */
static json_int_t column_after(const char *line, size_t length)
{
    g_autofree char *bytes = g_strndup(line, length);
    g_autofree char *before = g_utf8_make_valid(bytes, -1);
    glong units = 0;
    g_free(g_utf8_to_utf16(before, -1, NULL, &units, NULL));
    return units + 1;
}

/* A location is a point, so its region is the rest of the line: at least one column, also without the source.
 */
static json_t *region_to_json(const struct source *source, const struct location *location)
{
    json_int_t start = MAX(location->column, 1);
    json_int_t end = 0;
    if (location->line <= source->line_count) {
        const char *line = source->lines[location->line - 1];
        size_t length = strlen(line);
        while (length && g_ascii_isspace(line[length - 1]))
            length--;
        start = column_after(line, (size_t)start - 1);
        end = column_after(line, length);
    }
    return json_pack("{s:I, s:I, s:I, s:I}", "startLine", (json_int_t)location->line, "startColumn", start,
                     "endLine", (json_int_t)location->line, "endColumn", MAX(end, start + 1));
}

static json_t *sarif_location(const struct log *log, const struct location *location)
{
    if (!*location->file)
        return json_object();
    const struct source *source = sources_get(log->input->sources, location->file);
    json_t *artifact = source->relative ? uri_to_json("", source->relative, "")
                                        : uri_to_json("file://", source->absolute, "");
    if (source->relative)
        json_object_set_new(artifact, "uriBaseId", json_string(ROOT_ID));
    json_t *region = location->line ? region_to_json(source, location) : NULL;
    return json_pack("{s:{s:o, s:o*}}", "physicalLocation", "artifactLocation", artifact, "region", region);
}

/* A path that is too long loses its middle. */
static json_t *flow_to_json(const struct log *log, const step_vec *path)
{
    uint32_t cut = path->count - MIN(path->count, log->steps);
    json_t *locations = json_array();
    for (uint32_t i = 0; i < path->count - cut; i++) {
        const struct step *step = &path->items[i < log->steps / 2 ? i : i + cut];
        json_t *location = sarif_location(log, &step->location);
        json_object_set_new(location, "message", message_to_json(step->message));
        json_array_append_new(locations, json_pack("{s:o}", "location", location));
    }
    g_autofree char *note = cut ? g_strdup_printf("%u steps in the middle are left out", cut) : NULL;
    return json_pack("[{s:o*, s:[{s:o}]}]", "message", note ? plain(note) : NULL, "threadFlows", "locations",
                     locations);
}

/* NULL without the source. */
static const char *line_hash(const struct log *log, const struct location *location)
{
    const struct source *source = sources_get(log->input->sources, location->file);
    if (!location->line || location->line > source->line_count)
        return NULL;
    GPtrArray *hashes = g_hash_table_lookup(log->line_hashes, source);
    if (!hashes) {
        hashes = line_hashes_of(source->stored ? source->stored->text : source->absolute);
        g_hash_table_insert(log->line_hashes, (void *)source, hashes);
    }
    return location->line <= hashes->len ? hashes->pdata[location->line - 1] : NULL;
}

static json_t *result_to_json(const struct log *log, const struct finding *finding)
{
    const struct rule *rule = rules_find(log->input->rules, finding->rule);
    json_t *properties = finding->trigger == TRIGGER_NONE ? NULL : json_object();
    finding_add_facts(finding, properties);
    if (finding->remedy)
        json_object_set_new(properties, "remedy", json_text(finding->remedy));
    if (finding->reproducer)
        json_object_set_new(properties, "reproducer", json_text(finding->reproducer));
    return json_pack(
        "{s:o, s:o*, s:s, s:o, s:[o], s:{s:s, s:s*}, s:o*, s:o*}", "ruleId", json_text(finding->rule),
        "ruleIndex", rule ? json_integer(rule - log->input->rules->items) : NULL, "level",
        finding->trigger == TRIGGER_INTERNAL ? "note" : "warning", "message",
        message_to_json(finding->message), "locations", sarif_location(log, &finding->location),
        "partialFingerprints", FINGERPRINT_KEY, finding->fingerprint, "primaryLocationLineHash",
        line_hash(log, &finding->location), "codeFlows",
        finding->path.count ? flow_to_json(log, &finding->path) : NULL, "properties", properties);
}

static json_t *tool_to_json(const rule_vec *rules)
{
    json_t *descriptors = json_array();
    VEC_EACH (rule, rules)
        json_array_append_new(
            descriptors, json_pack("{s:o, s:o, s:o, s:{s:o, s:o}, s:{s:s}}", "id", json_text(rule->name),
                                   "shortDescription", plain(rule->summary), "fullDescription",
                                   plain(rule->summary), "help", "text", json_text(rule->page), "markdown",
                                   json_text(rule->page), "defaultConfiguration", "level", "warning"));
    return json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "gimlet", "version", GIMLET_VERSION, "rules",
                     descriptors);
}

static void describe_cuts(const struct log *log, string_vec *cuts)
{
    const finding_vec *findings = log->input->findings;
    uint32_t shortened = 0;
    for (uint32_t i = 0; i < log->results; i++)
        shortened += findings->items[i].path.count > log->steps;
    if (log->results < findings->count)
        vec_push(cuts,
                 g_strdup_printf("to stay within GitHub's limits, the SARIF log has only the first %u of "
                                 "%u findings; --format json has all",
                                 log->results, findings->count));
    if (shortened)
        vec_push(cuts, g_strdup_printf("to stay within GitHub's limits, the SARIF log cuts %u path%s to %u "
                                       "steps; --format json has all",
                                       shortened, shortened == 1 ? "" : "s", log->steps));
}

static json_t *invocation_to_json(const struct log *log)
{
    const string_vec *failed = log->input->omissions->failed;
    json_t *notifications = json_array();
    VEC_EACH (input, failed) {
        g_autofree char *text =
            g_strdup_printf("%s could not be analysed, so findings may be missing or wrong", *input);
        json_array_append_new(
            notifications, json_pack("{s:s, s:o, s:[o]}", "level", "error", "message", message_to_json(text),
                                     "locations", sarif_location(log, &(struct location){.file = *input})));
    }
    VEC_EACH (gap, &log->input->omissions->gaps)
        json_array_append_new(notifications, json_pack("{s:s, s:o}", "level", "warning", "message",
                                                       message_to_json(gap->message)));
    string_vec cuts = {0};
    describe_cuts(log, &cuts);
    VEC_EACH (cut, &cuts)
        json_array_append_new(notifications,
                              json_pack("{s:s, s:o}", "level", "warning", "message", plain(*cut)));
    strings_free(&cuts);
    return json_pack("{s:b, s:o}", "executionSuccessful", failed->count == 0, "toolExecutionNotifications",
                     notifications);
}

static void append(GString *text, const char *before, json_t *value)
{
    g_autofree char *dumped = json_dumps(value, JSON_COMPACT);
    g_string_append(g_string_append(text, before), dumped);
    json_decref(value);
}

/* A result at a time, since a tree of them all would take many times the memory of their text. */
static void render(const struct log *log, GString *text)
{
    const struct sarif_input *input = log->input;
    const char *root = input->sources->root;
    g_string_assign(text,
                    "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\","
                    "\"runs\":[{\"columnKind\":\"utf16CodeUnits\"");
    append(text, ",\n\"tool\":", tool_to_json(input->rules));
    append(text, ",\n\"originalUriBaseIds\":",
           json_pack("{s:o}", ROOT_ID, uri_to_json("file://", root, g_str_has_suffix(root, "/") ? "" : "/")));
    append(text, ",\n\"invocations\":", json_pack("[o]", invocation_to_json(log)));
    append(text, ",\n\"properties\":", json_pack("{s:o}", "suppressed", suppressed_counts(input->omissions)));
    g_string_append(text, ",\n\"results\":[");
    for (uint32_t i = 0; i < log->results; i++)
        append(text, i ? ",\n" : "\n", result_to_json(log, &input->findings->items[i]));
    g_string_append(text, "]}]}\n");
}

/* At the fastest level, so that whatever level the uploader takes gives no more. */
static size_t gzipped_size(const GString *text)
{
    enum { LARGER_HEADER = 1024 };
    uLongf size = compressBound(text->len);
    if (size + LARGER_HEADER > MOST_GZIPPED_BYTES) {
        g_autofree Bytef *packed = g_malloc(size);
        if (compress2(packed, &size, (const Bytef *)text->str, text->len, Z_BEST_SPEED) != Z_OK)
            g_error("out of memory");
    }
    return size + LARGER_HEADER;
}

/* Paths give way before findings do. */
static void shrink(struct log *log, size_t size)
{
    double share = 0.9 * MOST_GZIPPED_BYTES / (double)size;
    uint32_t longest = 0;
    for (uint32_t i = 0; i < log->results; i++)
        longest = MAX(longest, MIN(log->input->findings->items[i].path.count, log->steps));
    if (longest > FEWEST_STEPS)
        log->steps = MAX(FEWEST_STEPS, (uint32_t)(longest * MIN(share, 0.5)));
    else
        log->results = (uint32_t)(log->results * share);
}

void sarif_print(const struct sarif_input *input, FILE *stream)
{
    g_autoptr(GHashTable) line_hashes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    struct log log = {input, MIN(input->findings->count, MOST_RESULTS), MOST_STEPS, line_hashes};
    g_autoptr(GString) text = g_string_new(NULL);
    for (;;) {
        render(&log, text);
        size_t size = gzipped_size(text);
        if (size <= MOST_GZIPPED_BYTES || log.results == 0)
            break;
        shrink(&log, size);
    }
    string_vec cuts = {0};
    describe_cuts(&log, &cuts);
    VEC_EACH (cut, &cuts)
        diag_warning("%s", *cut);
    strings_free(&cuts);
    fputs(text->str, stream);
}
