#include "report/html_findings.h"

#include "base/diag.h"
#include "base/graphviz.h"
#include "base/magic.h"
#include "report/html.h"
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

void html_report_begin(struct html_report *report, const finding_vec *findings,
                       const struct omissions *omissions)
{
    *report = (struct html_report){.data = json_object(), .sources = omissions->sources};
    json_t *gaps = html_report_table(report, "warnings");
    VEC_EACH (gap, &omissions->gaps)
        json_array_append_new(gaps, json_text(gap->message));
    json_t *inputs = html_report_table(report, "failed");
    VEC_EACH (input, omissions->failed)
        json_array_append_new(inputs, json_text(*input));
    json_object_set_new(report->data, "suppressed", suppressed_counts(omissions));
    json_t *table = html_report_table(report, "findings");
    struct names graphs = {0};
    VEC_EACH (finding, findings) {
        json_t *row =
            html_report_row(report, table, &finding->location,
                            (const char *[]){"rule", finding->rule, "message", finding->message, NULL});
        if (finding->trigger != TRIGGER_NONE)
            json_object_set_new(row, "trigger", json_string(trigger_name(finding->trigger)));
        json_t *path = json_array();
        VEC_EACH (step, &finding->path)
            html_report_row(report, path, &step->location, (const char *[]){"message", step->message, NULL});
        json_object_set_new(row, "path", path);
        const struct picture *picture = finding->picture;
        if (picture)
            json_object_set_new(
                row, "picture",
                json_pack("{s:I, s:o, s:o}", "index", (json_int_t)names_intern(&graphs, picture->dot),
                          "trail", ids_to_json(&picture->trail), "stops", ids_to_json(&picture->stops)));
    }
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

char *html_report_end(struct html_report *report, const char *script)
{
    json_t *files = html_report_table(report, "files");
    VEC_EACH (path, &report->files.texts) {
        const char *text_path = sources_text_path(report->sources, *path);
        bool is_binary = g_file_test(*path, G_FILE_TEST_IS_REGULAR) && file_is_binary(*path);
        json_array_append_new(files, json_pack("{s:o, s:o, s:b, s:b}", "path", json_text(*path), "text",
                                               html_source_text(is_binary ? NULL : text_path), "isBinary",
                                               is_binary, "isChanged",
                                               !text_path && g_file_test(*path, G_FILE_TEST_IS_REGULAR)));
    }
    names_free(&report->files);
    return html_page((const char *[]){"source.js", "picture.js", "findings.js", script, NULL}, report->data);
}
