#include "project/footprint.h"

#include "project/depfile.h"
#include "project/words.h"

#include <stdlib.h>
#include <string.h>

#define LIST_START "#include \"...\" search starts here:\n"
#define LIST_END "End of search list.\n"
#define ABSENT_FOLDER "ignoring nonexistent directory \""

static void sort_unique(string_vec *texts)
{
    strings_sort(texts);
    uint32_t kept = 0;
    VEC_EACH (text, texts) {
        if (kept && g_str_equal(texts->items[kept - 1], *text))
            g_free(*text);
        else
            texts->items[kept++] = *text;
    }
    texts->count = kept;
}

void messages_drop_search_list(char *messages)
{
    const char *end = strstr(messages, LIST_END);
    char *start = strstr(messages, LIST_START);
    if (!start || !end || end < start)
        return;
    char *remark = strstr(messages, "ignoring ");
    end += strlen(LIST_END);
    memmove(remark && remark < start ? remark : start, end, strlen(end) + 1);
}

static void add_listed_folders(string_vec *folders, const char *directory, const char *messages)
{
    g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
    bool is_in_list = false;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, ABSENT_FOLDER)) {
            (*line)[strlen(*line) - 1] = '\0';
            vec_push(folders, path_from(directory, *line + strlen(ABSENT_FOLDER)));
        } else if (is_in_list && **line == ' ') {
            vec_push(folders, path_from(directory, *line + 1));
        } else {
            is_in_list = g_str_has_suffix(*line, "search starts here:");
        }
    }
}

/* libclang and gfortran print no list. */
static void add_named_folders(string_vec *folders, const struct unit_command *command)
{
    static const char *const options[] = {"-I", "-iquote", "-isystem", "-idirafter"};
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        command_option_paths(command, options[i], folders);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_auto(GStrv) paths = g_strsplit(g_getenv(variables[i]) ? g_getenv(variables[i]) : "", ":", -1);
        for (char **path = paths; *path; path++)
            vec_push(folders, path_from(command->directory, *path));
    }
    if (command->module_folder)
        vec_push(folders, path_from(command->directory, command->module_folder));
    words_add(folders, command->directory);
    words_add(folders, "/usr/local/include");
    words_add(folders, "/usr/include");
}

/* A hit would not write the unit's Fortran modules, and those that it reads may be gone with the run. */
static bool names_module(const string_vec *paths)
{
    VEC_EACH (path, paths)
        if (g_str_has_suffix(*path, ".mod") || g_str_has_suffix(*path, ".smod"))
            return true;
    return false;
}

static bool add_listed_files(string_vec *files, const char *directory, const struct export_paths *paths)
{
    string_vec written = {0}, read = {0};
    bool ok =
        depfile_read(paths->dependencies, &written, &read) && !names_module(&written) && !names_module(&read);
    VEC_EACH (path, &read)
        if (!paths->precompiled || !g_str_has_prefix(*path, paths->precompiled))
            vec_push(files, path_from(directory, *path));
    strings_free(&written);
    strings_free(&read);
    return ok;
}

/* Blanks mean nothing in fixed form, and a keyword may be continued on the next line. */
static const char may_name_module[] =
    "(^|;|^.....\\S)[ \\t0-9&]*(u *s *e(?! *, *intrinsic)|m *o *d *u *l *e|s *u *b *m|"
    "(u *s?|m[ odul]*|s[ ub]*) *(&|!|\\r?$))";
static const char include_line[] = "^[ \\t!$c*]*i *n *c *l *u *d *e[ \\t]*(['\"])(.+?)\\1";

/* Without its preprocessor gfortran lists nothing, so every file that an INCLUDE line may mean is taken. */
static bool add_fortran_includes(struct footprint *footprint, struct survey *survey)
{
    const GRegexCompileFlags how = G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE;
    g_autoptr(GRegex) includes = g_regex_new(include_line, how, 0, NULL);
    g_autoptr(GRegex) modules = g_regex_new(may_name_module, how, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    survey_start_search(survey);
    VEC_EACH (folder, &footprint->folders)
        survey_add_folder(survey, *folder);
    for (uint32_t i = 0; i < footprint->files.count; i++) {
        g_autofree char *text = NULL;
        gsize size;
        if (!g_file_get_contents(footprint->files.items[i], &text, &size, NULL) ||
            g_regex_match_full(modules, text, (gssize)size, 0, 0, NULL, NULL))
            return false;
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match_full(includes, text, (gssize)size, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            vec_push(&footprint->names, g_match_info_fetch(match, 2));
            surveyed_files found = {0};
            survey_find(survey, vec_last(&footprint->names), &found);
            VEC_EACH (file, &found)
                if (g_hash_table_add(seen, *file))
                    words_add(&footprint->files, (*file)->path);
            bool is_found = found.count > 0;
            vec_free(&found);
            if (!is_found)
                return false;
        }
    }
    return true;
}

static bool add_unpreprocessed(struct footprint *footprint, struct survey *survey,
                               const struct unit_command *command)
{
    char *source = path_from(command->directory, command->source);
    vec_push(&footprint->files, source);
    vec_push(&footprint->folders, g_path_get_dirname(source));
    VEC_EACH (flag, &command->flags) /* the first lets INCLUDE span lines, the second keeps #include alive */
        if (g_str_has_prefix(*flag, "-fdec") || g_str_equal(*flag, "-fdirectives-only"))
            return false;
    if (command->language->id == LANGUAGE_FORTRAN)
        return add_fortran_includes(footprint, survey);
    g_autofree char *text = NULL;
    return g_file_get_contents(source, &text, NULL, NULL) && !strstr(text, "pch_preprocess");
}

/* A name that a macro made is not in any text, but it is a tail of the path that it led to. */
static void add_lookups(struct footprint *footprint, struct survey *survey)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (path, &footprint->files) {
        vec_push(&footprint->folders, g_path_get_dirname(*path));
        for (char *slash = *path; (slash = strchr(slash, '/'));)
            g_hash_table_add(names, ++slash);
        const string_vec *mentions = survey_mentions(survey_file(survey, *path));
        VEC_EACH (name, mentions)
            g_hash_table_add(names, *name);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        words_add(&footprint->names, name);
}

/* The driver, and the compiler proper. That lies beside lto-wrapper, unless -B says otherwise. */
static void add_compiler(string_vec *files, struct survey *survey, const struct export_tool *tool,
                         const struct unit_command *command)
{
    static const char label[] = "\nCOLLECT_LTO_WRAPPER=";
    string_vec prefixes = {0}, parts = {0};
    char *driver = g_find_program_in_path(tool->program.items[0]);
    if (driver)
        vec_push(&parts, driver);
    command_option_paths(command, "-specs=", &parts);
    command_option_paths(command, "--specs=", &parts);
    command_option_paths(command, "-B", &prefixes);
    const char *line = strstr(tool->version, label);
    if (line) {
        g_autofree char *wrapper = g_strndup(line + strlen(label), strcspn(line + strlen(label), "\n"));
        vec_push(&prefixes, g_path_get_dirname(wrapper));
    }
    static const char *const propers[] = {"cc1", "cc1plus", "f951"};
    VEC_EACH (prefix, &prefixes) /* g++ compiles a .c file as C++ */
        for (size_t i = 0; i < G_N_ELEMENTS(propers); i++)
            if ((command->language->id == LANGUAGE_FORTRAN) == g_str_equal(propers[i], "f951"))
                vec_push(&parts, g_build_filename(*prefix, propers[i], NULL));
    VEC_EACH (part, &parts)
        if (survey_file(survey, *part)->exists)
            words_add(files, *part);
    strings_free(&prefixes);
    strings_free(&parts);
}

bool footprint_take(struct footprint *footprint, struct survey *survey, const struct export_tool *tool,
                    const struct unit_command *command, const struct export_paths *paths,
                    const char *messages, const string_vec *more_read)
{
    *footprint = (struct footprint){0};
    add_named_folders(&footprint->folders, command);
    if (g_file_test(paths->dependencies, G_FILE_TEST_EXISTS)) {
        if (!add_listed_files(&footprint->files, command->directory, paths))
            return false;
        VEC_EACH (path, more_read)
            vec_push(&footprint->files, path_from(command->directory, *path));
        add_listed_folders(&footprint->folders, command->directory, messages);
        add_lookups(footprint, survey);
    } else if (command_is_preprocessed(command) || !add_unpreprocessed(footprint, survey, command)) {
        return false;
    }
    add_compiler(&footprint->files, survey, tool, command);
    sort_unique(&footprint->files);
    sort_unique(&footprint->folders);
    sort_unique(&footprint->names);
    return true;
}

void footprint_free(struct footprint *footprint)
{
    strings_free(&footprint->files);
    strings_free(&footprint->folders);
    strings_free(&footprint->names);
}
