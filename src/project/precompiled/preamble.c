/* Only include guards are evaluated. Any other condition may be true or false, so the preamble ends at an
 * #include under one. */
#include "project/precompiled/preamble.h"

#include "project/commands/environment.h"
#include "project/commands/words.h"
#include "project/precompiled/standard_headers.h"

#include <string.h>
#include <unistd.h>

enum { MOST_FILES = 64 };

struct open_file {
    char *folder, *text;
    const char *at;
    unsigned guards, conditions; /* open ones; guards are the outer */
};

struct preamble_reader {
    struct preamble *preamble;
    const struct unit_command *command;
    string_vec quote_folders;
    VEC(struct open_file) files;
    unsigned opened;
    string_vec bodies, expanded; /* the words of definitions, and of #if and #elif */
};

static bool is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool open_file(struct preamble_reader *reader, const char *path)
{
    g_autofree char *precompiled = g_strconcat(path, ".gch", NULL);
    g_autofree char *text = NULL;
    if (++reader->opened > MOST_FILES || access(precompiled, F_OK) == 0 ||
        !g_file_get_contents(path, &text, NULL, NULL) || strstr(text, "?\?/"))
        return false;
    GString *spliced = g_string_new(NULL);
    for (const char *at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text; *at; at++) {
        size_t blanks = *at == '\\' ? strspn(at + 1, " \t\f\v\r") : 0;
        if (*at == '\\' && at[1 + blanks] == '\n')
            at += 1 + blanks;
        else if (*at == '\r' && at[1] != '\n')
            g_string_append(spliced, "\n;"); /* a lone return ends a line, and here the preamble */
        else
            g_string_append_c(spliced, *at);
    }
    char *kept = g_string_free(spliced, FALSE);
    vec_push(&reader->files,
             (struct open_file){.folder = g_path_get_dirname(path), .text = kept, .at = kept});
    return true;
}

static void close_file(struct preamble_reader *reader)
{
    struct open_file file = vec_pop(&reader->files);
    g_free(file.folder);
    g_free(file.text);
}

/* The next line that is not blank, without comments; NULL at the end. A literal could hide the start of a
 * comment, so a line with both is given as a token. */
static char *next_line(const char **cursor)
{
    GString *line = g_string_new(NULL);
    const char *at = *cursor;
    while (*at && (*at != '\n' || !line->len)) {
        if (g_str_has_prefix(at, "//")) {
            if (strpbrk(line->str, "\"'") && g_strstr_len(at, (gssize)strcspn(at, "\n"), "/*"))
                g_string_assign(line, ";");
            at += strcspn(at, "\n");
        } else if (g_str_has_prefix(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            const char *quote = strchr(line->str, '"');
            bool is_after_name = quote && quote != strrchr(line->str, '"') && strstr(line->str, "include");
            if (!end || (strpbrk(line->str, "\"'") && !is_after_name))
                g_string_assign(line, ";");
            else if (line->len)
                g_string_append_c(line, ' ');
            at = end ? end + 2 : at + strlen(at);
        } else if (line->len || !g_ascii_isspace(*at)) {
            g_string_append_c(line, *at++);
        } else {
            at++;
        }
    }
    *cursor = at;
    return g_string_free(line, line->len == 0);
}

static void split_words(string_vec *words, const char *text)
{
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$";
    for (size_t length; *text; text += MAX(length, 1)) {
        length = strspn(text, letters);
        if (length)
            vec_push(words, g_strndup(text, length));
    }
}

static bool any_contains(const string_vec *texts, const char *part)
{
    VEC_EACH (text, texts)
        if (strstr(*text, part))
            return true;
    return false;
}

/* No standard header may define a name of this form, so only the user can have. */
static bool is_fresh_guard(const struct preamble_reader *reader, const char *name)
{
    return g_regex_match_simple("^[A-Za-z]\\w*_(H|HH|HPP|HXX|INCLUDED|GUARD)(_\\w*)?$", name, G_REGEX_RAW,
                                0) &&
           !any_contains(&reader->preamble->defined, name) && !any_contains(&reader->command->flags, name) &&
           !any_contains(&reader->command->compiler, name);
}

static void find_in(string_vec *found, const string_vec *folders, const char *name)
{
    VEC_EACH (folder, folders) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (is_file(path) && !(found->count && g_str_equal(found->items[0], path)))
            words_add(found, path);
    }
}

/* GCC reorders folders that are named twice, so a header is followed only if the order cannot matter. */
static bool follow_include(struct preamble_reader *reader, const char *operand)
{
    bool is_quoted = *operand == '"';
    const char *end = is_quoted || *operand == '<' ? strchr(operand + 1, is_quoted ? '"' : '>') : NULL;
    if (!end)
        return false;
    g_autofree char *name = g_strndup(operand + 1, (size_t)(end - operand - 1));
    g_autofree char *beside = path_from(vec_last(&reader->files).folder, name);
    if (g_path_is_absolute(name) || (is_quoted && is_file(beside)))
        return open_file(reader, beside);
    string_vec found = {0};
    if (is_quoted)
        find_in(&found, &reader->quote_folders, name);
    find_in(&found, &reader->preamble->folders, name);
    bool is_standard = !found.count && !is_quoted && header_is_standard(name);
    if (is_standard)
        words_add(&reader->preamble->headers, name);
    bool goes_on = is_standard || (found.count == 1 && open_file(reader, found.items[0]));
    strings_free(&found);
    return goes_on;
}

/* False if the preamble ends here. */
static bool take_directive(struct preamble_reader *reader, const char *line, const string_vec *words)
{
    struct open_file *file = &vec_last(&reader->files);
    const char *name = words->items[0];
    const char *first = words->count > 1 ? words->items[1] : "";
    if (g_str_equal(name, "include")) {
        const char *operand = strstr(line, name) + strlen(name);
        return !file->conditions && follow_include(reader, operand + strspn(operand, " \t"));
    }
    if (g_str_equal(name, "pragma"))
        return g_str_equal(first, "once");
    if (g_str_equal(name, "define") || g_str_equal(name, "undef")) {
        /* It may steer the library, which also pastes such names together. */
        if (*first == '_')
            return false;
        words_add(&reader->preamble->defined, first);
    } else if (g_str_equal(name, "ifndef") && !file->conditions && is_fresh_guard(reader, first)) {
        file->guards++;
    } else if (g_str_has_prefix(name, "if")) {
        file->conditions++;
    } else if (g_str_equal(name, "endif") && (file->conditions || file->guards)) {
        --*(file->conditions ? &file->conditions : &file->guards);
    } else {
        if (!file->conditions || !(g_str_has_prefix(name, "el") || g_str_equal(name, "error")))
            return false;
    }
    for (uint32_t i = 1; i < words->count; i++) {
        words_add(g_str_equal(name, "define") ? &reader->bodies : &reader->preamble->used, words->items[i]);
        if (g_str_equal(name, "if") || g_str_equal(name, "elif"))
            words_add(&reader->expanded, words->items[i]);
    }
    return !strstr(line, "##"); /* pasting could make a name that is not among the words */
}

static bool take_line(struct preamble_reader *reader)
{
    struct open_file *file = &vec_last(&reader->files);
    g_autofree char *line = next_line(&file->at);
    if (!line) {
        bool is_balanced = !file->guards && !file->conditions;
        close_file(reader);
        return is_balanced;
    }
    string_vec words = {0};
    if (*line == '#')
        split_words(&words, line);
    bool goes_on = words.count && take_directive(reader, line, &words);
    strings_free(&words);
    return goes_on;
}

static bool take_folders(struct preamble_reader *reader)
{
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
    static const char *const obstacles[] = {"-i",         "--i",   "-I-",    "-I=",      "-I$",
                                            "-X",         "-Wp",   "-nostd", "--no-std", "-traditional",
                                            "-fpreproce", "-fdir", "-finp",  "-specs",   "--specs"};
    const struct unit_command *command = reader->command;
    g_auto(GStrv) environment = environment_apply(g_get_environ(), &command->environment);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g_environ_getenv(environment, variables[i]))
            return false;
    VEC_EACH (flag, &command->flags) {
        bool is_known = g_str_has_prefix(*flag, "-isystem") || g_str_has_prefix(*flag, "-iquote");
        for (size_t i = 0; !is_known && i < G_N_ELEMENTS(obstacles); i++)
            if (g_str_has_prefix(*flag, obstacles[i]))
                return false;
    }
    command_option_paths(command, "-iquote", &reader->quote_folders);
    command_option_paths(command, "-I", &reader->preamble->folders);
    command_option_paths(command, "-isystem", &reader->preamble->folders);
    return true;
}

/* A definition matters only if a condition expands it, perhaps through one on the command line. */
static void add_expanded_bodies(struct preamble_reader *reader)
{
    bool expands_own = false;
    VEC_EACH (word, &reader->expanded) {
        VEC_EACH (name, &reader->preamble->defined)
            expands_own |= g_str_equal(*word, *name);
        VEC_EACH (flag, &reader->command->flags) {
            g_autofree char *head = g_strndup(*flag, strcspn(*flag, "=("));
            if (g_str_has_suffix(head, *word) && (*flag)[strlen(head)]) {
                expands_own = true;
                VEC_EACH (other, &reader->command->flags)
                    split_words(&reader->preamble->used, *other);
            }
        }
    }
    if (expands_own)
        words_add_all(&reader->preamble->used, &reader->bodies);
}

void preamble_read(struct preamble *preamble, const struct unit_command *command)
{
    *preamble = (struct preamble){0};
    struct preamble_reader reader = {.preamble = preamble, .command = command};
    g_autofree char *source = path_from(command->directory, command->source);
    if (take_folders(&reader) && is_file(source) && open_file(&reader, source))
        while (reader.files.count && take_line(&reader))
            continue;
    while (reader.files.count)
        close_file(&reader);
    add_expanded_bodies(&reader);
    vec_free(&reader.files);
    strings_free(&reader.bodies);
    strings_free(&reader.expanded);
    strings_free(&reader.quote_folders);
}

void preamble_free(struct preamble *preamble)
{
    strings_free(&preamble->headers);
    strings_free(&preamble->defined);
    strings_free(&preamble->used);
    strings_free(&preamble->folders);
}
