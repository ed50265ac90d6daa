#include "report/source.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LONGEST_RAW_DELIMITER = 16 };

char *source_read(const char *path)
{
    char *text = NULL;
    gsize size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    char *out = text;
    for (gsize at = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0; at < size; at++) {
        if (text[at] == '\0')
            *out++ = ' ';
        else if (text[at] != '\r')
            *out++ = text[at];
        else if (text[at + 1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    return text;
}

/* Past the first `closer` that no backslash escapes; at the latest, the end of the line. */
static const char *skip_to(const char *at, char closer)
{
    for (; *at && *at != '\n'; at++) {
        if (*at == closer)
            return at + 1;
        if (*at == '\\' && at[1] && (closer || at[1] == '\n'))
            at++;
    }
    return at;
}

static const char *skip_past(const char *at, const char *closer)
{
    const char *end = strstr(at, closer);
    return end ? end + strlen(closer) : at + strlen(at);
}

static const char *skip_word(const char *start)
{
    static const char *const raw_prefixes[] = {"R", "LR", "uR", "UR", "u8R", NULL};
    const char *at = start;
    /* In a number, a quote separates digits. */
    while (g_ascii_isalnum(*at) || *at == '_' ||
           (g_ascii_isdigit(*start) && (*at == '.' || (*at == '\'' && g_ascii_isalnum(at[1])))))
        at++;
    if (*at != '"')
        return at;
    g_autofree char *word = g_strndup(start, (gsize)(at - start));
    size_t length = strcspn(at + 1, "( \n");
    if (!g_strv_contains(raw_prefixes, word) || length > LONGEST_RAW_DELIMITER || at[1 + length] != '(')
        return at;
    g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)length, at + 1);
    return skip_past(at + 1 + length, closer);
}

static const char *skip_token(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return skip_to(at, '\0');
    if (at[0] == '/' && at[1] == '*')
        return skip_past(at + 2, "*/");
    if (*at == '"' || *at == '\'')
        return skip_to(at + 1, *at);
    return g_ascii_isalnum(*at) || *at == '_' ? skip_word(at) : at + 1;
}

static char **split_lines(const char *text)
{
    /* g_strsplit makes no piece of an empty text, but one that has only a comment still has a line. */
    return g_strsplit(*text ? text : "\n", "\n", -1);
}

static void scan(struct source *source, const char *text)
{
    g_autoptr(GString) code = g_string_new(NULL);
    const char *line_start = text;
    uint32_t line = 1;
    for (const char *at = text; *at;) {
        const char *start = at;
        bool is_comment = at[0] == '/' && (at[1] == '/' || at[1] == '*');
        struct comment comment = {.line = line, .column = (uint32_t)(at - line_start) + 1};
        for (const char *end = skip_token(at); at < end; at++) {
            if (*at == '\n') {
                line++;
                line_start = at + 1;
            }
            if (*at == '\n' || !(is_comment || g_ascii_isspace(*at)))
                g_string_append_c(code, *at);
        }
        if (is_comment) {
            comment.text = g_strndup(start, (gsize)(at - start));
            comment.last_line = line;
            vec_push(&source->comments, comment);
        }
    }
    source->is_read = true;
    source->line_count = line;
    source->lines = split_lines(text);
    source->code = split_lines(code->str);
}

static const struct stored_file *find_stored(const struct sources *sources, const char *path)
{
    if (!sources->stored_files)
        return NULL;
    g_autofree char *real = realpath(path, NULL), *tidy = g_canonicalize_filename(path, NULL);
    return g_hash_table_lookup(sources->stored_files, real ? real : tidy);
}

const char *sources_text_path(const struct sources *sources, const char *path)
{
    const struct stored_file *stored = find_stored(sources, path);
    return stored ? stored->text : path;
}

char *sources_text(const struct sources *sources, const char *path)
{
    const char *file = sources_text_path(sources, path);
    return file ? source_read(file) : NULL;
}

char *sources_relative(const struct sources *sources, const char *path)
{
    g_autofree char *real = realpath(path, NULL), *tidy = g_canonicalize_filename(path, NULL);
    const char *relative = real ? path_below(sources->root, real) : NULL;
    return g_strdup(relative ? relative : path_below(sources->root, tidy));
}

const struct source *sources_get(struct sources *sources, const char *path)
{
    struct source *source = g_hash_table_lookup(sources->by_path, path);
    if (source)
        return source;
    source = g_new0(struct source, 1);
    g_hash_table_insert(sources->by_path, g_strdup(path), source);
    source->absolute = g_canonicalize_filename(path, NULL);
    source->relative = sources_relative(sources, path);
    source->stored = find_stored(sources, path);
    g_autofree char *text = sources_text(sources, path);
    if (text)
        scan(source, text);
    return source;
}

static void source_free(void *data)
{
    struct source *source = data;
    VEC_EACH (comment, &source->comments)
        g_free(comment->text);
    vec_free(&source->comments);
    g_strfreev(source->lines);
    g_strfreev(source->code);
    g_free(source->relative);
    g_free(source->absolute);
    g_free(source);
}

bool sources_open(struct sources *sources, const char *root)
{
    sources->root = checkout_root(root);
    if (!sources->root)
        return false;
    sources->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_free);
    return true;
}

void sources_close(struct sources *sources)
{
    g_free(sources->root);
    g_clear_pointer(&sources->by_path, g_hash_table_unref);
}
