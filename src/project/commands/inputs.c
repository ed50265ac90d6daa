#include "project/commands/inputs.h"

#include "base/diag.h"
#include "base/magic.h"
#include "base/output/protect.h"
#include "project/binaries/binary.h"
#include "project/commands/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void passed_over_add(struct passed_over *passed, const char *source)
{
    if (passed->count++ == 0)
        passed->first = g_strdup(source);
}

void passed_over_note(struct passed_over *passed, const char *database)
{
    bool is_one = passed->count == 1;
    if (passed->count)
        diag_note("%s%spassed over %u %s in a language that this command does not read: %s%s",
                  database ? database : "", database ? ": " : "", passed->count, is_one ? "unit" : "units",
                  passed->first, is_one ? "" : ", ...");
    g_free(passed->first);
}

void input_free(struct input *input)
{
    g_free(input->name);
    command_free(&input->command);
}

void inputs_add(struct inputs *inputs, struct input input)
{
    g_autofree char *key =
        input.is_gim ? g_canonicalize_filename(input.name, NULL) : command_key(&input.command);
    if (names_find(&inputs->seen, key) != NO_ID) {
        input_free(&input);
        return;
    }
    names_intern(&inputs->seen, key);
    vec_push(&inputs->list, input);
}

void inputs_refuse(struct inputs *inputs, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diag_error("%s: %s", name, cause);
    words_add(inputs->failed, name);
}

static bool has_gim_magic(const char *path)
{
    char start[sizeof GIM_MAGIC - 1];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool matches = fread(start, sizeof start, 1, file) == 1 && memcmp(start, GIM_MAGIC, sizeof start) == 0;
    fclose(file);
    return matches;
}

/* The compiler and its own flags, from $CC, $CXX or $FC. */
static bool take_user_compiler(struct unit_command *command, GError **error)
{
    const char *setting = g_getenv(command->language->variable);
    if (!setting || !setting[strspn(setting, " \t")])
        return true;
    string_vec words = {0};
    if (!words_split(&words, setting, error))
        return false;
    uint32_t at = command_take_compiler(command, &words);
    /* Words before the first flag belong to the compiler, as in `nice gcc`. */
    for (; at < words.count && words.items[at][0] != '-'; at++)
        words_add(&command->compiler, words.items[at]);
    command_take_arguments(command, &words, at);
    strings_free(&words);
    return true;
}

static struct unit_command source_command(const char *path)
{
    return (struct unit_command){.directory = g_get_current_dir(), .source = g_strdup(path)};
}

static void add_source(struct inputs *inputs, const char *path, const string_vec *flags)
{
    /* The flags choose the language, which chooses the compiler, whose own flags must come first. */
    struct unit_command trial = source_command(path);
    command_take_arguments(&trial, flags, 0);
    const struct language *language = language_of(path, trial.forced_language);
    if (!language && trial.forced_language)
        inputs_refuse(inputs, path, "cannot analyse the language of `-x %s`; use c, c++, f77 or f95",
                      trial.forced_language);
    else if (!language && g_str_has_suffix(path, ".json"))
        inputs_refuse(inputs, path, "not a source file; give a compilation database with `-p %s`", path);
    else if (!language)
        inputs_refuse(
            inputs, path,
            "unknown suffix: not a C, C++, Fortran or .gim file; if it is source, name its language, "
            "as in `-- -x c++`");
    command_free(&trial);
    if (!language)
        return;

    struct unit_command command = source_command(path);
    command.language = language;
    g_autoptr(GError) error = NULL;
    if (!take_user_compiler(&command, &error)) {
        inputs_refuse(inputs, path, "cannot split $%s into words: %s; correct or unset it",
                      language->variable, error->message);
        command_free(&command);
        return;
    }
    command_take_arguments(&command, flags, 0);
    inputs_add(inputs, (struct input){.name = g_strdup(path), .command = command});
}

void inputs_add_file(struct inputs *inputs, const char *path, const string_vec *flags)
{
    struct stat status;
    protect_file(path);
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        inputs_refuse(inputs, path, "cannot read: %s; check the path", strerror(errno));
    else if (S_ISDIR(status.st_mode))
        inputs_refuse(
            inputs, path,
            "is a folder; name the source files, or use `-p %s` if it holds a compile_commands.json", path);
    else if (!S_ISREG(status.st_mode))
        inputs_refuse(inputs, path, "not a regular file; save the input to a file first");
    else if (file_is_binary(path))
        inputs_add(inputs, (struct input){.name = g_strdup(path), .is_gim = true, .is_binary = true});
    else if (g_str_has_suffix(path, ".gim") || has_gim_magic(path))
        inputs_add(inputs, (struct input){.name = g_strdup(path), .is_gim = true});
    else if (filter_takes(&inputs->filter, path))
        add_source(inputs, path, flags);
}

void inputs_free(struct inputs *inputs)
{
    VEC_EACH (input, &inputs->list)
        input_free(input);
    vec_free(&inputs->list);
    names_free(&inputs->seen);
    filter_free(&inputs->filter);
}
