#include "project/commands/filter.h"

#include "project/commands/words.h"

#include <fnmatch.h>
#include <string.h>

void filter_add(struct filter *filter, const char *text, bool is_wanted)
{
    vec_push(&filter->patterns, (struct pattern){.text = text, .is_wanted = is_wanted});
}

/* The folders that a path shares with the working directory say where the project is, and no wildcard
 * should match them: `*test*` is not meant for /home/tester. */
static const char *own_part(const char *path, const char *here)
{
    const char *part = path;
    for (size_t i = 0; path[i]; i++) {
        if (path[i] == '/' && (here[i] == '/' || !here[i]))
            part = path + i + 1;
        if (path[i] != here[i])
            break;
    }
    return part;
}

static bool matches(const char *text, const char *path, const char *here)
{
    g_autofree char *pattern = g_strdup(text);
    for (size_t end = strlen(pattern); end > 1 && pattern[end - 1] == '/'; end--)
        pattern[end - 1] = '\0';
    g_autofree char *literal = path_resolved(here, pattern);
    g_autofree char *ending = g_strconcat("/", pattern, NULL);
    if (g_str_equal(literal, path) || g_str_has_suffix(path, ending))
        return true;
    if (g_path_is_absolute(pattern) || g_str_has_prefix(pattern, "./") || g_str_has_prefix(pattern, "../"))
        return fnmatch(literal, path, FNM_LEADING_DIR) == 0;
    for (const char *tail = own_part(path, here); tail; tail = strchr(tail, '/')) {
        tail += *tail == '/';
        if (fnmatch(pattern, tail, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

bool filter_takes(struct filter *filter, const char *path)
{
    if (!filter->patterns.count)
        return true;
    g_autofree char *here = path_resolved(".", ".");
    g_autofree char *real = path_resolved(here, path);
    g_autofree char *spelled = g_canonicalize_filename(path, here);
    bool has_wanted = false;
    bool is_wanted = false;
    bool is_unwanted = false;
    VEC_EACH (pattern, &filter->patterns) {
        has_wanted |= pattern->is_wanted;
        if (matches(pattern->text, real, here) || matches(pattern->text, spelled, here)) {
            pattern->has_matched = true;
            is_wanted |= pattern->is_wanted;
            is_unwanted |= !pattern->is_wanted;
        }
    }
    bool is_taken = !is_unwanted && (is_wanted || !has_wanted);
    if (!is_taken)
        words_add(&filter->refused, path);
    return is_taken;
}

const struct pattern *filter_idle_pattern(const struct filter *filter)
{
    VEC_EACH (pattern, &filter->patterns)
        if (!pattern->has_matched)
            return pattern;
    return NULL;
}

void filter_free(struct filter *filter)
{
    vec_free(&filter->patterns);
    strings_free(&filter->refused);
}
