#include "report/html.h"

#include "base/diag.h"
#include "base/install.h"
#include "base/output/protect.h"

static bool append_asset(GString *page, const char *name)
{
    g_autofree char *folder = install_path("share/gimlet/report");
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    protect_file(path);
    if (!g_file_get_contents(path, &text, NULL, &error))
        return diag_error("cannot read a part of the HTML report: %s", error->message);
    g_string_append(page, text);
    return true;
}

/* Without a `<`, nothing can end the script element or open a comment. JSON has one only inside a string. */
static void append_data(GString *page, const json_t *data)
{
    g_autofree char *text = json_dumps(data, JSON_COMPACT);
    for (const char *at = text; *at; at++) {
        if (*at == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c(page, *at);
    }
}

static bool fill_slot(GString *page, const char *slot, const char *const *scripts, const json_t *data)
{
    if (strcmp(slot, "data") == 0) {
        append_data(page, data);
        return true;
    }
    if (strcmp(slot, "scripts") != 0)
        return append_asset(page, slot);
    bool is_whole = true;
    for (; *scripts && is_whole; scripts++)
        is_whole = append_asset(page, *scripts);
    return is_whole;
}

char *html_page(const char *const *scripts, json_t *data)
{
    g_autoptr(GString) shell = g_string_new(NULL);
    GString *page = g_string_new(NULL);
    bool is_whole = append_asset(shell, "page.html");
    /* The shell's text alternates with slots, as in @@page.css@@. What fills one is not searched for more. */
    g_auto(GStrv) pieces = g_strsplit(shell->str, "@@", 0);
    for (size_t i = 0; is_whole && pieces[i]; i++) {
        if (i % 2)
            is_whole = fill_slot(page, pieces[i], scripts, data);
        else
            g_string_append(page, pieces[i]);
    }
    json_decref(data);
    return g_string_free(page, !is_whole);
}
