#include "project/exporters/gcc_tool.h"

#include "base/diag.h"
#include "base/install.h"
#include "project/commands/words.h"
#include "project/exporters/probe.h"

#include <stdlib.h>
#include <string.h>

#define GCC_VERSION_LINE "\ngcc version "

enum { OLDEST_GCC = 11 };

/* What `PROGRAM -v` prints, after a newline; NULL if it cannot be run. Each program is asked once. */
static const char *ask_version(const struct unit_command *command, const string_vec *program,
                               GHashTable *probes)
{
    g_autoptr(GString) key = g_string_new(NULL);
    words_append_key(key, program);
    words_append_key(key, &command->environment);
    if (g_hash_table_contains(probes, key->str))
        return g_hash_table_lookup(probes, key->str);
    struct probe answer = probe_run(command, program, (const char *[]){"-v", NULL});
    char *version = answer.has_run ? g_strconcat("\n", answer.output, "\n", answer.messages, NULL) : NULL;
    probe_free(&answer);
    g_hash_table_insert(probes, g_strdup(key->str), version);
    return version;
}

/* By name first, since a database may come from a machine that has Clang while this one does not. */
bool gcc_is_clang(const struct unit_command *command, GHashTable *probes)
{
    if (!command->compiler.count)
        return false;
    g_autofree char *name = g_path_get_basename(vec_last(&command->compiler));
    if (strstr(name, "clang") || strstr(name, "flang"))
        return true;
    const char *version = ask_version(command, &command->compiler, probes);
    return version && (strstr(version, "clang version ") || strstr(version, "flang version "));
}

static void note_stand_in(const char *clang, GHashTable *probes)
{
    /* No program's key is a plain word, so this one can mark that the note was given. */
    if (g_hash_table_insert(probes, g_strdup("noted"), NULL))
        diag_note("%s is Clang, which cannot load gimlet's plugin; using GCC instead, without the flags that "
                  "only Clang knows",
                  clang);
}

/* Debian names the package of a versioned or cross compiler after the driver: g++-13, gcc-aarch64-linux-gnu.
 */
char *gcc_debian_package(const char *program, const struct language *language)
{
    g_autofree char *name = g_path_get_basename(program);
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?:(.+)-)?(gcc|g\\+\\+|gfortran)(-[0-9]+|)$", name, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4)
        return g_strdup(language->compiler);
    g_strdelimit(parts[1], "_", '-');
    /* A bare-metal target has one package for all languages. */
    bool is_bare = *parts[1] && !strstr(parts[1], "-gnu");
    return g_strconcat(is_bare ? "gcc" : language->compiler, parts[3], *parts[1] ? "-" : "", parts[1], NULL);
}

static char *where_named(const struct unit_command *command)
{
    if (command->origin == COMPILER_FROM_VARIABLE)
        return g_strconcat("in $", command->language->variable, NULL);
    return g_strdup(command->origin == COMPILER_FROM_DATABASE ? "in the database" : "after `gimlet wrap`");
}

static bool refuse_missing(const char *program, const struct unit_command *command, const char *name)
{
    const struct language *language = command->language;
    g_autofree char *package = gcc_debian_package(program, language);
    g_autofree char *where = where_named(command);
    /* No package puts a compiler in a folder of the user's, or is another maker's compiler. */
    if (strchr(program, '/')
            ? !g_str_has_prefix(program, "/usr/bin/")
            : !g_regex_match_simple("gcc|g\\+\\+|gfortran|^(cc|c\\+\\+|f95)$", program, G_REGEX_RAW, 0))
        return diag_error(
            "%s: cannot run the %s compiler %s; name another %s, such as %s (Debian package %s)", name,
            language->name, program, where, language->compiler, language->compiler);
    return diag_error("%s: cannot run the %s compiler %s; install it (Debian package %s), or name another %s",
                      name, language->name, program, package, where);
}

bool gcc_find_tool(struct export_tool *tool, const struct unit_command *command, const char *name,
                   GHashTable *probes)
{
    const struct language *language = command->language;
    tool->is_stand_in = gcc_is_clang(command, probes);
    if (tool->is_stand_in)
        note_stand_in(vec_last(&command->compiler), probes);
    if (tool->is_stand_in || !command->compiler.count)
        words_add(&tool->program, language->compiler);
    else
        words_add_all(&tool->program, &command->compiler);

    const char *program = tool->program.items[0];
    const char *version = ask_version(command, &tool->program, probes);
    if (!version)
        return refuse_missing(program, command, name);
    g_autofree char *where = where_named(command);
    const char *line = strstr(version, GCC_VERSION_LINE);
    if (!line)
        return diag_error("%s: its compiler %s is not GCC, going by `%s -v`; name %s %s", name, program,
                          program, language->compiler, where);
    long major = strtol(line + strlen(GCC_VERSION_LINE), NULL, 10);
    if (major < OLDEST_GCC)
        return diag_error("%s: %s is GCC %ld, for which gimlet has no plugin; name GCC %d or later %s", name,
                          program, major, OLDEST_GCC, where);
    g_autofree char *plugin = g_strdup_printf("lib/gimlet/gcc-%ld/gimlet.so", major);
    tool->library = install_path(plugin);
    tool->version = g_strdup(version);
    return g_file_test(tool->library, G_FILE_TEST_IS_REGULAR) ||
           diag_error("%s: %s is GCC %ld, for which gimlet has no plugin (%s); install gcc-%ld-plugin-dev "
                      "and " GCC_PLUGIN_REMEDY ", or name another compiler %s",
                      name, program, major, tool->library, major, program, where);
}
