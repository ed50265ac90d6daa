#include "project/commands/command.h"

#include "project/commands/environment.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"

#include <string.h>

static bool is_launcher(const char *word)
{
    static const char *const launchers[] = {"buildcache", "ccache", "distcc", "icecc", "sccache", NULL};
    g_autofree char *name = g_path_get_basename(word);
    return g_strv_contains(launchers, name);
}

static bool is_wrap(const string_vec *words, uint32_t at)
{
    g_autofree char *name = g_path_get_basename(words->items[at]);
    return g_str_equal(name, "gimlet") && at + 1 < words->count && g_str_equal(words->items[at + 1], "wrap");
}

static void replace(char **field, char *text)
{
    g_free(*field);
    *field = text;
}

uint32_t command_take_compiler(struct unit_command *command, const string_vec *words)
{
    g_autofree char *directory = g_strdup(command->directory);
    uint32_t at = 0;
    for (uint32_t before = UINT32_MAX; at != before && at < words->count;) {
        before = at;
        if (is_wrap(words, at))
            at += 2;
        else if (is_launcher(words->items[at]))
            at++;
        else
            at = environment_take(&command->environment, &command->directory, words, at);
    }
    if (command->source && !g_str_equal(directory, command->directory))
        replace(&command->source, path_from(directory, command->source));
    if (at == words->count || words->items[at][0] == '-')
        return at;
    const char *program = words->items[at];
    vec_push(&command->compiler,
             strchr(program, '/')
                 ? path_from(command->directory, program)
                 : environment_find_program(&command->environment, command->directory, program));
    return at + 1;
}

static bool names_source(const struct unit_command *command, const char *word)
{
    g_autofree char *named = path_resolved(command->directory, word);
    g_autofree char *source = path_resolved(command->directory, command->source);
    return g_str_equal(named, source);
}

/* The value of `name` if `flag` is that option, whether written -oVALUE or -o VALUE. */
static const char *value_of(const char *name, const char *flag, const char *next)
{
    if (!g_str_has_prefix(flag, name))
        return NULL;
    const char *joined = flag + strlen(name);
    return *joined ? joined : next;
}

static void add_comma_separated(string_vec *words, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (char **part = parts; *part; part++)
        words_add(words, *part);
}

/* The words of -Wp, and -Xpreprocessor. Here, unlike for the driver, -MD and -MMD take a file. */
static void take_preprocessor_words(struct unit_command *command, const string_vec *given)
{
    string_vec shortened = {0};
    const string_vec *words = &shortened;
    flags_shorten(&shortened, given, 0);
    for (uint32_t at = 0; at < words->count;) {
        const char *flag = words->items[at];
        bool has_value = flag_takes_value(flag) || g_str_equal(flag, "-MD") || g_str_equal(flag, "-MMD");
        uint32_t end = MIN(at + 1 + has_value, words->count);
        for (; at < end; at++) {
            if (flag_is_dropped(flag) || g_str_has_prefix(flag, "-o"))
                continue;
            words_add(&command->flags, "-Xpreprocessor");
            words_add(&command->flags, words->items[at]);
        }
    }
    strings_free(&shortened);
}

/* CMake gives Clang a precompiled header's source as `-Xclang -include -Xclang FILE`. */
static void take_clang_words(struct unit_command *command, const string_vec *words)
{
    const char *precompiled = NULL;
    bool has_header = false;
    for (uint32_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];
        bool has_next = at + 1 < words->count;
        if (has_next && g_str_equal(word, "-include")) {
            words_add(&command->flags, "-include");
            words_add(&command->flags, words->items[++at]);
            has_header = true;
        } else if (has_next && g_str_equal(word, "-include-pch")) {
            precompiled = words->items[++at];
        } else if (word_has_prefix(word, (const char *[]){"-D", "-U", "-I", "-isystem", NULL})) {
            words_add(&command->flags, word);
            if (has_next && flag_takes_value(word))
                words_add(&command->flags, words->items[++at]);
        } else {
            vec_push(&command->foreign_flags, g_strconcat("-Xclang ", word, NULL));
        }
    }
    if (precompiled && !has_header)
        replace(&command->precompiled, g_strdup(precompiled));
}

/* A sanitizer's code is not the user's, but the code that its macro selects is. */
static void take_sanitizers(struct unit_command *command, const char *list, bool is_on)
{
    static const struct {
        const char *name, *macro;
    } known[] = {
        {"address", "__SANITIZE_ADDRESS__"},     {"kernel-address", "__SANITIZE_ADDRESS__"},
        {"hwaddress", "__SANITIZE_HWADDRESS__"}, {"kernel-hwaddress", "__SANITIZE_HWADDRESS__"},
        {"thread", "__SANITIZE_THREAD__"},       {"memory", NULL},
    };
    if (language_of(command->source, command->forced_language) == language_by_id(LANGUAGE_FORTRAN))
        return;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    const char *const *named = (const char *const *)names;
    bool is_all = g_strv_contains(named, "all");
    if (is_all)
        words_add(&command->sanitizers, "-fno-sanitize=all");
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        bool is_named = g_strv_contains(named, known[i].name);
        if (is_named)
            vec_push(&command->sanitizers,
                     g_strconcat(is_on ? "-fsanitize=" : "-fno-sanitize=", known[i].name, NULL));
        if (known[i].macro && (is_named || is_all))
            vec_push(&command->flags, g_strconcat(is_on ? "-D" : "-U", known[i].macro, NULL));
    }
}

static void take_flag(struct unit_command *command, const char *flag, const char *next)
{
    const char *value;
    if ((value = value_of("-fsanitize=", flag, NULL)) || (value = value_of("-fno-sanitize=", flag, NULL))) {
        take_sanitizers(command, value, !g_str_has_prefix(flag, "-fno-"));
    } else if (g_str_equal(flag, "-target")) {
        vec_push(&command->flags, g_strconcat("--target=", next, NULL));
    } else if (g_str_equal(flag, "-pedantic-errors")) {
        words_add(&command->flags, "-pedantic");
    } else if (g_str_equal(flag, "-Wno-c++11-narrowing") || g_str_equal(flag, "-Wno-error=c++11-narrowing")) {
        words_add(&command->flags, "-Wno-narrowing"); /* which both compilers know */
    } else if (flag_is_clangs(flag)) {
        vec_push(&command->foreign_flags, g_strjoin(" ", flag, next, NULL));
    } else if (!flag_is_dropped(flag)) {
        words_add_each(&command->flags, (const char *[]){flag, next, NULL});
    }
}

static void take_short_arguments(struct unit_command *command, const string_vec *words)
{
    string_vec for_preprocessor = {0}, for_clang = {0};
    bool is_past_source = false;
    for (uint32_t at = 0; at < words->count; at++) {
        const char *word = words->items[at];
        const char *next = NULL;
        if (flag_takes_value(word)) {
            if (++at == words->count)
                break;
            next = words->items[at];
        }
        const char *value;
        if (word[0] != '-' || g_str_equal(word, "--")) {
            /* Any other input of the same command has a database entry of its own. */
            if (names_source(command, word)) {
                replace(&command->source, g_strdup(word));
                is_past_source = true;
            }
        } else if ((value = value_of("-o", word, next))) {
            replace(&command->object, g_canonicalize_filename(value, command->directory));
        } else if ((value = value_of("-x", word, next))) {
            if (!is_past_source)
                replace(&command->forced_language, g_str_equal(value, "none") ? NULL : g_strdup(value));
        } else if ((value = value_of("-J", word, next)) || (value = value_of("-module-dir", word, next))) {
            replace(&command->module_folder, g_strdup(value));
        } else if ((value = value_of("-Wp,", word, next))) {
            add_comma_separated(&for_preprocessor, value);
        } else if (g_str_equal(word, "-Xpreprocessor")) {
            words_add(&for_preprocessor, next);
        } else if (g_str_equal(word, "-Xclang")) {
            words_add(&for_clang, next);
        } else if (g_str_equal(word, "-include-pch")) {
            replace(&command->precompiled, g_strdup(next));
        } else {
            take_flag(command, word, next);
        }
    }
    take_preprocessor_words(command, &for_preprocessor);
    take_clang_words(command, &for_clang);
    strings_free(&for_preprocessor);
    strings_free(&for_clang);
}

void command_take_arguments(struct unit_command *command, const string_vec *words, uint32_t first)
{
    string_vec shortened = {0};
    flags_shorten(&shortened, words, first);
    take_short_arguments(command, &shortened);
    strings_free(&shortened);
}

bool command_is_preprocessed(const struct unit_command *command)
{
    bool is_preprocessed = language_is_preprocessed(command->source, command->forced_language);
    for (uint32_t i = 0; i < command->flags.count; i++) {
        const char *flag = command->flags.items[i];
        if (g_str_equal(flag, "-cpp"))
            is_preprocessed = true;
        else if (g_str_equal(flag, "-nocpp") || g_str_equal(flag, "-fpreprocessed"))
            is_preprocessed = false;
    }
    return is_preprocessed;
}

void command_option_paths(const struct unit_command *command, const char *option, string_vec *paths)
{
    const string_vec *flags = &command->flags;
    for (uint32_t i = 0; i < flags->count; i++) {
        if (!g_str_has_prefix(flags->items[i], option))
            continue;
        const char *value = flags->items[i] + strlen(option);
        if (*value || i + 1 < flags->count)
            vec_push(paths, path_from(command->directory, *value ? value : flags->items[++i]));
    }
}

char *command_key(const struct unit_command *command)
{
    g_autofree char *source = path_resolved(command->directory, command->source);
    const char *fields[] = {command->directory, source, command->object, command->forced_language,
                            command->module_folder};
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_string_append_printf(key, "%zu:%s", fields[i] ? strlen(fields[i]) : 0, fields[i] ? fields[i] : "");
    words_append_key(key, &command->environment);
    words_append_key(key, &command->compiler);
    words_append_key(key, &command->flags);
    words_append_key(key, &command->sanitizers);
    return g_string_free(key, FALSE);
}

void command_free(struct unit_command *command)
{
    g_free(command->directory);
    g_free(command->source);
    g_free(command->object);
    g_free(command->forced_language);
    g_free(command->module_folder);
    strings_free(&command->environment);
    strings_free(&command->compiler);
    strings_free(&command->flags);
    strings_free(&command->sanitizers);
    strings_free(&command->foreign_flags);
    g_free(command->precompiled);
}
