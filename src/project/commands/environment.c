#include "project/commands/environment.h"

#include "project/commands/words.h"

#include <string.h>

/* These decide only where a compiler writes and how it words its messages, and both are ours to choose. */
static bool is_reserved(const char *change)
{
    return g_regex_match_simple("^(LANG|LANGUAGE|LC_[A-Z]+|PWD|TMPDIR|GCC_COLORS|GCC_URLS|GCC_COMPARE_DEBUG|"
                                "CCACHE_[A-Z_]+|DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES)(=|$)",
                                change, G_REGEX_RAW, 0);
}

static void add_change(string_vec *changes, const char *change)
{
    if (!is_reserved(change))
        words_add(changes, change);
}

static void unset_all(string_vec *changes)
{
    g_auto(GStrv) names = g_listenv();
    strings_free(changes);
    *changes = (string_vec){0};
    for (char **name = names; *name; name++)
        if (!g_str_equal(*name, "PATH")) /* without one, `env` and GCC would search a default */
            add_change(changes, *name);
}

/* The value of an option spelled -uVALUE, -u VALUE, --unset=VALUE or --unset VALUE, or NULL. */
static const char *take_value(const string_vec *words, uint32_t *at, const char *letter, const char *name)
{
    const char *word = words->items[*at];
    if (g_str_equal(word, letter) || g_str_equal(word, name))
        return *at + 1 < words->count ? words->items[++*at] : NULL;
    if (g_str_has_prefix(word, letter))
        return word + strlen(letter);
    return g_str_has_prefix(word, name) && word[strlen(name)] == '=' ? word + strlen(name) + 1 : NULL;
}

static uint32_t take_options(string_vec *changes, char **directory, const string_vec *words, uint32_t at)
{
    static const char *const clears[] = {"-", "-i", "--ignore-environment", NULL};
    for (; at < words->count; at++) {
        const char *value;
        if (g_strv_contains(clears, words->items[at])) {
            unset_all(changes);
        } else if ((value = take_value(words, &at, "-u", "--unset"))) {
            add_change(changes, value);
        } else if ((value = take_value(words, &at, "-C", "--chdir"))) {
            g_autofree char *before = *directory;
            *directory = path_resolved(before, value);
        } else {
            return at + g_str_equal(words->items[at], "--");
        }
    }
    return at;
}

uint32_t environment_take(string_vec *changes, char **directory, const string_vec *words, uint32_t at)
{
    const char *word = words->items[at];
    size_t length = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (length && word[length] == '=') {
        add_change(changes, word);
        return at + 1;
    }
    g_autofree char *name = g_path_get_basename(word);
    bool is_cmakes = g_str_equal(name, "cmake") && at + 2 < words->count &&
                     g_str_equal(words->items[at + 1], "-E") && g_str_equal(words->items[at + 2], "env");
    if (!is_cmakes && !g_str_equal(name, "env"))
        return at;
    uint32_t end = take_options(changes, directory, words, at + (is_cmakes ? 3 : 1));
    return end < words->count && words->items[end][0] != '-' ? end : at;
}

char **environment_apply(char **variables, const string_vec *changes)
{
    for (uint32_t i = 0; changes && i < changes->count; i++) {
        g_auto(GStrv) parts = g_strsplit(changes->items[i], "=", 2);
        if (parts[0])
            variables = parts[1] ? g_environ_setenv(variables, parts[0], parts[1], TRUE)
                                 : g_environ_unsetenv(variables, parts[0]);
    }
    return variables;
}

char *environment_find_program(const string_vec *changes, const char *directory, const char *name)
{
    g_auto(GStrv) changed = environment_apply(NULL, changes);
    const char *path = g_environ_getenv(changed, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *relative = g_build_filename(*folder, name, NULL);
        g_autofree char *program = path_from(directory, relative);
        if (g_file_test(program, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(program, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&program);
    }
    return g_strdup(name);
}
