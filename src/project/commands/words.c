#include "project/commands/words.h"

#include "base/output/protect.h"

#include <string.h>

/* Keeps libiberty.h from declaring basename differently from glibc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

enum { MOST_RESPONSE_DEPTH = 16 };

void words_add(string_vec *words, const char *word)
{
    vec_push(words, g_strdup(word));
}

void words_add_all(string_vec *words, const string_vec *more)
{
    for (uint32_t i = 0; i < more->count; i++)
        words_add(words, more->items[i]);
}

void words_add_each(string_vec *words, const char *const *more)
{
    for (; *more; more++)
        words_add(words, *more);
}

bool word_has_prefix(const char *word, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(word, *prefixes))
            return true;
    return false;
}

bool words_split(string_vec *words, const char *command, GError **error)
{
    g_auto(GStrv) parts = NULL;
    if (!g_shell_parse_argv(command, NULL, &parts, error))
        return false;
    for (char **part = parts; *part; part++)
        words_add(words, *part);
    return true;
}

static bool add_expanded(string_vec *words, const char *word, const char *directory, int depth,
                         GError **error)
{
    if (word[0] != '@') {
        words_add(words, word);
        return true;
    }
    g_autofree char *path = path_from(directory, word + 1);
    if (depth == MOST_RESPONSE_DEPTH) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_LOOP, "%s includes itself", path);
        return false;
    }
    protect_file(path);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    /* GCC's own splitter, whose quoting is not quite the shell's. It makes an empty word of a blank file. */
    char **parts = buildargv(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    bool ok = true;
    for (char **part = parts; ok && *part; part++)
        ok = !**part || add_expanded(words, *part, directory, depth + 1, error);
    freeargv(parts);
    return ok;
}

bool words_expand_response_files(string_vec *words, const char *directory, GError **error)
{
    string_vec written = *words;
    *words = (string_vec){0};
    bool ok = true;
    VEC_EACH (word, &written)
        ok = ok && add_expanded(words, *word, directory, 0, error);
    strings_free(&written);
    return ok;
}

void words_append_key(GString *key, const string_vec *words)
{
    g_string_append_printf(key, "%u[", words->count);
    for (uint32_t i = 0; i < words->count; i++)
        g_string_append_printf(key, "%zu:%s", strlen(words->items[i]), words->items[i]);
}

char *path_from(const char *directory, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
}

char *path_resolved(const char *directory, const char *path)
{
    g_autofree char *joined = path_from(directory, path);
    char *real = realpath(joined, NULL);
    return real ? real : g_canonicalize_filename(joined, NULL);
}
