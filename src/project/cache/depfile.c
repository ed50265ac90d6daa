#include "project/cache/depfile.h"

#include <string.h>

/* Undoes the quoting of one word: `$$`, `\#`, and a blank after an odd run of backslashes. */
static const char *read_word(const char *at, GString *word)
{
    while (*at && !strchr(" \t\n", *at) && !g_str_has_prefix(at, "\\\n")) {
        size_t slashes = strspn(at, "\\");
        if (slashes && (at[slashes] == ' ' || at[slashes] == '\t')) {
            g_string_append_len(word, at, (gssize)(slashes / 2));
            at += slashes;
            if (slashes % 2 == 0)
                break;
        } else if (g_str_has_prefix(at, "\\#") || g_str_has_prefix(at, "$$")) {
            at++;
        }
        g_string_append_c(word, *at++);
    }
    return at;
}

bool depfile_read(const char *path, string_vec *targets, string_vec *prerequisites)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    string_vec *list = targets;
    for (const char *at = text; *at;) {
        g_autoptr(GString) word = g_string_new(NULL);
        at = read_word(at, word);
        if (!word->len) {
            at++;
            continue;
        }
        bool ends_targets = list == targets && word->str[word->len - 1] == ':';
        vec_push(list, g_strndup(word->str, word->len - ends_targets));
        if (ends_targets)
            list = prerequisites;
    }
    return prerequisites->count > 0;
}
