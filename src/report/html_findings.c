#include "report/html_findings.h"

#include "base/diag.h"
#include "base/graphviz.h"
#include "base/magic.h"
#include "report/html.h"
#include "report/rules.h"
#include "report/source.h"

json_t *ids_to_json(const id_vec *ids)
{
    json_t *array = json_array();
    VEC_EACH (id, ids)
        json_array_append_new(array, json_integer(*id));
    return array;
}

json_t *html_report_table(struct html_report *report, const char *key)
{
    json_t *table = json_array();
    json_object_set_new(report->data, key, table);
    return table;
}

json_t *html_report_row(struct html_report *report, json_t *table, const struct location *location,
                        const char *const *texts)
{
    json_t *row = json_pack("{s:I, s:I}", "file", (json_int_t)names_intern(&report->files, location->file),
                            "line", (json_int_t)location->line);
    for (; *texts; texts += 2)
        json_object_set_new(row, texts[0], json_text(texts[1]));
    json_array_append_new(table, row);
    return row;
}

/* One run of Graphviz lays out every graph, and prints one document after another. */
static void add_pictures(struct html_report *report, const struct names *graphs)
{
    json_t *pictures = html_report_table(report, "pictures");
    if (graphs->texts.count == 0)
        return;
    g_autoptr(GString) all = g_string_new(NULL);
    VEC_EACH (graph, &graphs->texts)
        g_string_append(all, *graph);
    g_autoptr(GError) error = NULL;
    g_autofree char *documents = graphviz_svg(all->str, &error);
    if (!documents) {
        diag_warning("the report has no pictures: %s", error->message);
        json_object_set_new(report->data, "whyNoPictures", json_text(error->message));
        return;
    }
    g_auto(GStrv) pieces = g_strsplit(documents, "<?xml", 0);
    for (char **piece = pieces; *piece; piece++)
        if (strstr(*piece, "<svg"))
            json_array_append_new(pictures, json_text(strstr(*piece, "<svg")));
}

static json_t *path_from_root(const struct html_report *report, const char *path)
{
    g_autofree char *relative = *path ? sources_relative(report->sources, path) : NULL;
    g_autofree char *absolute = *path ? g_canonicalize_filename(path, NULL) : NULL;
    /* A name that is no file's, such as <built-in>, has no other spelling. */
    return json_text(relative ? relative : g_file_test(path, G_FILE_TEST_EXISTS) ? absolute : path);
}

static json_t *exits_to_json(struct html_report *report, const struct finding *finding)
{
    json_t *exits = json_array();
    VEC_EACH (exit, &finding->exits) {
        json_t *row = html_report_row(report, exits, &exit->location, (const char *[]){NULL});
        if (exit->is_new)
            json_object_set_new(row, "isNew", json_true());
    }
    return exits;
}

static void add_finding(struct html_report *report, json_t *table, const struct finding *finding,
                        struct names *graphs)
{
    json_t *row =
        html_report_row(report, table, &finding->location,
                        (const char *[]){"rule", finding->rule, "message", finding->message, "fingerprint",
                                         finding->fingerprint, "remedy", finding->remedy, "news",
                                         finding->news, "trigger", trigger_name(finding->trigger), NULL});
    json_t *path = json_array();
    VEC_EACH (step, &finding->path)
        html_report_row(report, path, &step->location, (const char *[]){"message", step->message, NULL});
    json_object_set_new(row, "path", path);
    json_object_set_new(row, "exits", exits_to_json(report, finding));
    if (finding->reproducer)
        json_object_set_new(row, "reproducer",
                            json_pack("{s:o, s:o}", "path", path_from_root(report, finding->reproducer),
                                      "text", html_source_text(finding->reproducer)));
    const struct picture *picture = finding->picture;
    if (picture)
        json_object_set_new(row, "picture",
                            json_pack("{s:I, s:o, s:o}", "index",
                                      (json_int_t)names_intern(graphs, picture->dot), "trail",
                                      ids_to_json(&picture->trail), "stops", ids_to_json(&picture->stops)));
}

void html_report_begin(struct html_report *report, const finding_vec *findings,
                       const struct omissions *omissions)
{
    *report =
        (struct html_report){.data = json_object(), .sources = omissions->sources, .findings = findings};
    json_t *gaps = html_report_table(report, "warnings");
    VEC_EACH (gap, &omissions->gaps)
        json_array_append_new(gaps, json_text(gap->message));
    json_t *inputs = html_report_table(report, "failed");
    VEC_EACH (input, omissions->failed)
        json_array_append_new(inputs, json_text(*input));
    json_object_set_new(report->data, "suppressed", suppressed_counts(omissions));
    json_t *accepted = html_report_table(report, "accepted");
    VEC_EACH (finding, &omissions->suppressed)
        if (finding->suppression == SUPPRESSED_BY_BASELINE)
            json_array_append_new(accepted, json_text(finding->fingerprint));
    json_t *table = html_report_table(report, "findings");
    struct names graphs = {0};
    VEC_EACH (finding, findings)
        add_finding(report, table, finding, &graphs);
    add_pictures(report, &graphs);
    names_free(&graphs);
}

json_t *html_source_text(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &bytes, &size, NULL))
        return json_null();
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    return json_string_nocheck(text);
}

/* Warnings, and the names of unnamed types, have paths inside them. What is under "text" is a file's. */
static void shorten_paths(json_t *value, const GRegex *root)
{
    if (json_is_string(value) && strchr(json_string_value(value), '/')) {
        g_autofree char *shorter =
            g_regex_replace_literal(root, json_string_value(value), -1, 0, "", 0, NULL);
        json_string_set(value, shorter);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        shorten_paths(json_array_get(value, i), root);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!g_str_equal(json_object_iter_key(at), "text"))
            shorten_paths(json_object_iter_value(at), root);
}

/* The page names the root, and does not say where it is. */
static void name_project(struct html_report *report)
{
    g_autofree char *root = g_utf8_make_valid(report->sources->root, -1);
    if (g_str_equal(root, "/"))
        return;
    g_autofree char *escaped = g_regex_escape_string(root, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w./+~-])%s/", escaped);
    g_autoptr(GRegex) prefix = g_regex_new(pattern, G_REGEX_OPTIMIZE, 0, NULL);
    shorten_paths(report->data, prefix);
    json_object_set_new(report->data, "project", json_text(strrchr(root, '/') + 1));
}

static bool add_rule_pages(struct html_report *report)
{
    rule_vec rules = {0};
    bool ok = rules_load(&rules);
    json_t *pages = json_object();
    VEC_EACH (finding, report->findings) {
        const struct rule *rule = rules_find(&rules, finding->rule);
        if (rule && !json_object_get(pages, rule->name))
            json_object_set_new(pages, rule->name, json_text(rule->page));
    }
    json_object_set_new(report->data, "rules", pages);
    rules_free(&rules);
    return ok;
}

char *html_report_end(struct html_report *report, const char *script)
{
    json_t *files = html_report_table(report, "files");
    VEC_EACH (path, &report->files.texts) {
        const char *text_path = sources_text_path(report->sources, *path);
        bool is_binary = g_file_test(*path, G_FILE_TEST_IS_REGULAR) && file_is_binary(*path);
        json_array_append_new(files, json_pack("{s:o, s:o, s:b, s:b}", "path", path_from_root(report, *path),
                                               "text", html_source_text(is_binary ? NULL : text_path),
                                               "isBinary", is_binary, "isChanged",
                                               !text_path && g_file_test(*path, G_FILE_TEST_IS_REGULAR)));
    }
    names_free(&report->files);
    name_project(report);
    if (!add_rule_pages(report)) {
        json_decref(report->data);
        return NULL;
    }
    return html_page((const char *[]){"source.js", "picture.js", "rules.js", "tables.js", "browser.js",
                                      "findings.js", script, NULL},
                     report->data);
}
