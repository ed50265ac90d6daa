#include "project/binaries/wrap.h"

#include "base/diag.h"
#include "project/binaries/instrument.h"
#include "project/commands/command.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/exporters/gcc_tool.h"

#include <string.h>

static bool makes_no_code(const char *flag)
{
    static const char *const flags[] = {"-E", "-M", "-MM", "-fsyntax-only", "--version", "--help", NULL};
    return g_strv_contains(flags, flag);
}

/* The first input that the command turns into code, or NULL. */
static const char *find_source(const string_vec *arguments, const struct language **language)
{
    const char *source = NULL, *forced = NULL;
    for (uint32_t at = 0; at < arguments->count; at++) {
        const char *word = arguments->items[at];
        bool names_language = g_str_equal(word, "-x");
        if (makes_no_code(word))
            return NULL;
        if (names_language || flag_takes_value(word)) {
            if (++at < arguments->count && names_language)
                forced = arguments->items[at];
        } else if (g_str_has_prefix(word, "-x")) {
            forced = word + strlen("-x");
        } else if (!source && (word[0] != '-' || !word[1])) {
            *language = language_of(word, g_strcmp0(forced, "none") == 0 ? NULL : forced);
            source = *language ? word : NULL;
        }
    }
    return source;
}

static bool add_plugin(string_vec *wrapped, const struct unit_command *command, const char *source)
{
    g_autoptr(GHashTable) probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (gcc_is_clang(command, probes))
        return diag_error("%s: %s is Clang, which cannot load gimlet's plugin; build with GCC, or build "
                          "without `gimlet wrap` and give gimlet the compilation database with -p",
                          source, vec_last(&command->compiler));
    struct export_tool tool = {0};
    bool ok = gcc_find_tool(&tool, command, source, probes);
    if (ok) {
        vec_push(wrapped, g_strconcat("-fplugin=", tool.library, NULL));
        /* As an argument, the folder reaches a remote compiler and is part of a compiler cache's key. */
        vec_push(wrapped, g_strconcat("-fplugin-arg-gimlet-embed=", command->directory, NULL));
    }
    strings_free(&tool.program);
    g_free(tool.library);
    g_free(tool.version);
    return ok;
}

bool wrap_command(string_vec *wrapped, const string_vec *words, bool instruments)
{
    struct unit_command command = {.directory = g_get_current_dir(), .origin = COMPILER_FROM_WRAP};
    uint32_t first = command_take_compiler(&command, words);
    string_vec arguments = {0};
    for (uint32_t at = first; at < words->count; at++) {
        string_vec expanded = {0};
        words_add(&expanded, words->items[at]);
        /* A response file that cannot be read is for the compiler to complain about. */
        words_expand_response_files(&expanded, ".", NULL);
        words_add_all(&arguments, &expanded);
        strings_free(&expanded);
    }
    for (uint32_t at = 0; at < first; at++)
        words_add(wrapped, words->items[at]);
    string_vec shortened = {0};
    flags_shorten(&shortened, &arguments, 0);
    const char *source = find_source(&shortened, &command.language);
    bool ok = command.compiler.count
                  ? !source || add_plugin(wrapped, &command, source)
                  : diag_error("name the compiler first, as in `gimlet wrap g++ -c a.cpp`");
    for (uint32_t at = first; at < words->count; at++)
        words_add(wrapped, words->items[at]);
    if (source && instruments)
        instrument_command(wrapped);
    strings_free(&arguments);
    strings_free(&shortened);
    command_free(&command);
    return ok;
}
