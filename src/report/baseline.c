#include "report/baseline.h"

#include "base/diag.h"
#include "base/output/destination.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#define BASELINE_KEY "gimlet-baseline"
#define REMEDY "write it again with --write-baseline"

enum { BASELINE_VERSION = 1, HASH_DIGITS = 16 };

/* Outside the root only the name is sure to be the same on another machine. */
static const char *portable_path(const struct source *source)
{
    return source->relative ? source->relative : strrchr(source->absolute, '/') + 1;
}

/* It names the function or the size, and unlike the later steps does not depend on the callers. */
static const char *own_step(const struct finding *finding)
{
    for (uint32_t i = finding->lead_in; i < finding->path.count; i++)
        if (location_compare(&finding->path.items[i].location, &finding->location) == 0)
            return finding->path.items[i].message;
    return "";
}

/* Compilers name unnamed types and lambdas after their position, which must not count. */
static GRegex *positions_pattern(void)
{
    return g_regex_new(" at [^']*?:[0-9]+:[0-9]+|#[0-9]+(?=})|(?<=\\._anon_)[0-9]+", G_REGEX_RAW, 0, NULL);
}

static char *without(const GRegex *positions, const char *text)
{
    return g_regex_replace_literal(positions, text, -1, 0, "", 0, NULL);
}

static const char *code_of(const struct finding *finding, const struct source *source)
{
    uint32_t line = finding->location.line;
    return line && line <= source->line_count ? source->code[line - 1] : "";
}

static char *hash_of(const struct finding *finding, const char *path, const char *code,
                     const GRegex *positions)
{
    g_autofree char *message = without(positions, finding->message);
    g_autofree char *step = without(positions, own_step(finding));
    g_autofree char *identity = g_strjoin(
        "\n", finding->rule, path, finding->function ? finding->function : "", message, step, code, NULL);
    return g_strdup_printf("%016" PRIx64, (uint64_t)XXH3_64bits(identity, strlen(identity)));
}

void fingerprints_assign(finding_vec *findings, struct sources *sources, struct arena *arena)
{
    g_autoptr(GRegex) positions = positions_pattern();
    struct names hashes = {0};
    id_vec counts = {0};
    VEC_EACH (finding, findings) {
        if (finding->suppression == SUPPRESSED_BY_COMMENT)
            continue;
        const struct source *source = sources_get(sources, finding->location.file);
        g_autofree char *hash = hash_of(finding, portable_path(source), code_of(finding, source), positions);
        uint32_t id = names_intern(&hashes, hash);
        if (id == counts.count)
            vec_push(&counts, 0);
        finding->fingerprint = arena_printf(arena, "%s:%u", hash, ++counts.items[id]);
    }
    vec_free(&counts);
    names_free(&hashes);
}

static bool add_fingerprint(struct names *accepted, const json_t *value, const char *path, size_t index)
{
    const char *text = json_string_value(value);
    if (!text || strspn(text, "0123456789abcdef") != HASH_DIGITS || text[HASH_DIGITS] != ':')
        return diag_error("%s: finding %zu has no fingerprint of gimlet's; " REMEDY, path, index + 1);
    names_intern(accepted, text);
    return true;
}

static bool read_findings(struct names *accepted, const json_t *findings, const char *path)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (g_strcmp0(json_string_value(json_object_get(finding, "by")), "comment") != 0 &&
            !add_fingerprint(accepted, json_object_get(finding, "fingerprint"), path, i))
            return false;
    }
    return true;
}

static bool read_runs(struct names *accepted, const json_t *runs, const char *path)
{
    for (size_t run = 0; run < json_array_size(runs); run++) {
        const json_t *results = json_object_get(json_array_get(runs, run), "results");
        for (size_t i = 0; i < json_array_size(results); i++) {
            const json_t *prints = json_object_get(json_array_get(results, i), "partialFingerprints");
            if (!add_fingerprint(accepted, json_object_get(prints, FINGERPRINT_KEY), path, i))
                return false;
        }
    }
    return true;
}

static bool read_document(struct names *accepted, const json_t *root, const char *path)
{
    const json_t *version = json_object_get(root, BASELINE_KEY);
    const json_t *findings = json_object_get(root, "findings");
    if (version && json_integer_value(version) != BASELINE_VERSION)
        return diag_error("%s: not a baseline of version %d, which this gimlet reads; " REMEDY, path,
                          BASELINE_VERSION);
    if (json_is_array(findings) && (version || json_object_get(root, "schema")))
        return read_findings(accepted, findings, path) &&
               read_findings(accepted, json_object_get(root, "suppressed"), path);
    if (json_is_array(json_object_get(root, "runs")))
        return read_runs(accepted, json_object_get(root, "runs"), path);
    return diag_error("%s: neither a baseline nor a JSON or SARIF report of gimlet's; " REMEDY, path);
}

bool baseline_read(struct names *accepted, const char *path)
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
    bool ok = read_document(accepted, root, path);
    json_decref(root);
    return ok;
}

static uint32_t hash_id(struct names *hashes, const char *fingerprint)
{
    g_autofree char *hash = g_strndup(fingerprint, HASH_DIGITS);
    return names_intern(hashes, hash);
}

struct allowances {
    struct names hashes;
    uint32_t *counts; /* by id in hashes */
    uint32_t left;
};

static void accept_as(struct allowances *allowances, struct finding *finding, const char *fingerprint)
{
    g_autofree char *hash = g_strndup(fingerprint, HASH_DIGITS);
    uint32_t id = names_find(&allowances->hashes, hash);
    if (finding->suppression == NOT_SUPPRESSED && id != NO_ID && allowances->counts[id]) {
        allowances->counts[id]--;
        allowances->left--;
        finding->suppression = SUPPRESSED_BY_BASELINE;
    }
}

/* A baseline may have been written when the file was not found in this checkout. It then counted as outside
 * the root, and had no code if its old folder was gone. */
static void accept_as_outside(struct allowances *allowances, struct finding *finding,
                              const struct source *source, const GRegex *positions)
{
    g_autofree char *name = g_path_get_basename(source->absolute);
    g_autofree char *with_code = hash_of(finding, name, code_of(finding, source), positions);
    g_autofree char *without_code = hash_of(finding, name, "", positions);
    accept_as(allowances, finding, with_code);
    accept_as(allowances, finding, without_code);
}

uint32_t baseline_apply(const struct names *accepted, finding_vec *findings, struct sources *sources)
{
    g_autoptr(GRegex) positions = positions_pattern();
    g_autofree uint32_t *counts = g_new0(uint32_t, (size_t)accepted->texts.count + 1);
    struct allowances allowances = {.counts = counts, .left = accepted->texts.count};
    VEC_EACH (fingerprint, &accepted->texts)
        counts[hash_id(&allowances.hashes, *fingerprint)]++;
    VEC_EACH (finding, findings)
        if (finding->fingerprint)
            accept_as(&allowances, finding, finding->fingerprint);
    VEC_EACH (finding, findings) {
        const struct source *source = sources_get(sources, finding->location.file);
        if (allowances.left && source->stored && source->stored->is_moved)
            accept_as_outside(&allowances, finding, source, positions);
    }
    names_free(&allowances.hashes);
    return allowances.left;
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
    g_autoptr(GRegex) positions = positions_pattern();
    string_vec lines = {0};
    VEC_EACH (finding, findings) {
        if (!finding->fingerprint)
            continue;
        g_autofree char *message = without(positions, finding->message);
        json_t *entry = json_pack("{s:o, s:o, s:s, s:o}", "file",
                                  json_text(portable_path(sources_get(sources, finding->location.file))),
                                  "rule", json_text(finding->rule), "fingerprint", finding->fingerprint,
                                  "message", json_text(message));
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
