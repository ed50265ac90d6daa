#include "project/precompiled/precompiled.h"

#include "base/output/protect.h"
#include "project/commands/words.h"

#include <string.h>

static bool is_precompiled(const char *path)
{
    return g_str_has_suffix(path, ".gch") || g_str_has_suffix(path, ".pch");
}

bool precompiled_is_made_by(const struct unit_command *command)
{
    return (command->forced_language && g_str_has_suffix(command->forced_language, "-header")) ||
           (command->object && is_precompiled(command->object));
}

void precompiled_add(GHashTable *headers, const struct unit_command *command)
{
    char *source = path_resolved(command->directory, command->source);
    g_hash_table_insert(
        headers, command->object ? g_strdup(command->object) : g_strconcat(source, ".gch", NULL), source);
}

/* The folders where `-include` looks, in order. */
static void list_folders(const struct unit_command *command, string_vec *folders)
{
    static const char *const options[] = {"-iquote", "-I"};
    const string_vec *flags = &command->flags;
    words_add(folders, command->directory);
    for (size_t option = 0; option < G_N_ELEMENTS(options); option++) {
        for (uint32_t at = 0; at < flags->count; at++) {
            if (!g_str_has_prefix(flags->items[at], options[option]))
                continue;
            const char *joined = flags->items[at] + strlen(options[option]);
            if (*joined || at + 1 < flags->count)
                vec_push(folders, path_from(command->directory, *joined ? joined : flags->items[++at]));
        }
    }
}

/* Meson names a header that is on no include path: only its .gch is. Returns whether GCC would find a .gch.
 */
static bool replace_include(char **name, const string_vec *folders, GHashTable *headers)
{
    VEC_EACH (folder, folders) {
        g_autofree char *header = g_canonicalize_filename(*name, *folder);
        g_autofree char *compiled = g_strconcat(header, ".gch", NULL);
        if (g_file_test(header, G_FILE_TEST_EXISTS))
            return g_file_test(compiled, G_FILE_TEST_EXISTS);
        const char *source = g_hash_table_lookup(headers, compiled);
        if (source) {
            g_free(*name);
            *name = g_strdup(source);
            return false;
        }
    }
    return false;
}

/* CMake's generated header declares itself a system header, which would make the user's headers in it library
 * code. So they are included one by one, unless `-include` could find another file than `#include` does. */
static bool add_cmakes_headers(string_vec *flags, const char *name, const char *directory)
{
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *path = path_from(directory, name);
    g_autofree char *text = NULL;
    if (!g_str_has_prefix(base, "cmake_pch.h") || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    protect_file(path);
    g_auto(GStrv) parts =
        g_regex_split_simple("^#include [<\"](.+)[>\"]$", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    /* The names are at the odd places, between the other text. */
    guint count = g_strv_length(parts);
    for (guint at = 1; at < count; at += 2) {
        g_autofree char *nearer = path_from(directory, parts[at]);
        if (!g_path_is_absolute(parts[at]) && g_file_test(nearer, G_FILE_TEST_IS_REGULAR))
            return false;
    }
    for (guint at = 1; at < count; at += 2) {
        words_add(flags, "-include");
        words_add(flags, parts[at]);
    }
    return count > 1;
}

static void unfold_cmakes_header(struct unit_command *command)
{
    string_vec given = command->flags;
    command->flags = (string_vec){0};
    for (uint32_t at = 0; at < given.count; at++) {
        if (at + 1 < given.count && g_str_equal(given.items[at], "-include") &&
            add_cmakes_headers(&command->flags, given.items[at + 1], command->directory))
            at++;
        else
            words_add(&command->flags, given.items[at]);
    }
    strings_free(&given);
}

static void include_first(struct unit_command *command, const char *header)
{
    string_vec flags = {0};
    words_add(&flags, "-include");
    words_add(&flags, header);
    words_add_all(&flags, &command->flags);
    strings_free(&command->flags);
    command->flags = flags;
}

static bool replace_clangs(struct unit_command *command, GHashTable *headers)
{
    g_autofree char *path = g_canonicalize_filename(command->precompiled, command->directory);
    const char *source = g_hash_table_lookup(headers, path);
    g_autofree char *beside = is_precompiled(path) ? g_strndup(path, strlen(path) - strlen(".pch")) : NULL;
    if (beside && g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        source = beside;
    if (source)
        include_first(command, source);
    return source != NULL;
}

/* Such a one is used by a plain #include, with no flag to show it. */
static bool has_gch_beside_header(GHashTable *headers)
{
    GHashTableIter entries;
    void *source;
    for (g_hash_table_iter_init(&entries, headers); g_hash_table_iter_next(&entries, NULL, &source);) {
        g_autofree char *compiled = g_strconcat(source, ".gch", NULL);
        if (g_file_test(compiled, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

bool precompiled_replace(struct unit_command *command, GHashTable *headers)
{
    if (command->language->id == LANGUAGE_FORTRAN)
        return true;
    if (command->precompiled && !replace_clangs(command, headers))
        return false;
    unfold_cmakes_header(command);
    string_vec folders = {0};
    list_folders(command, &folders);
    bool finds_gch = has_gch_beside_header(headers);
    for (uint32_t at = 0; at + 1 < command->flags.count; at++)
        if (g_str_equal(command->flags.items[at], "-include"))
            finds_gch |= replace_include(&command->flags.items[++at], &folders, headers);
    strings_free(&folders);
    /* GCC takes a .gch only for the first file that is included, and never checks that it is up to date. */
    if (finds_gch)
        include_first(command, "/dev/null");
    return true;
}
