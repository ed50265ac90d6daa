#include "project/commands/database.h"

#include "base/diag.h"
#include "base/output/protect.h"
#include "project/commands/words.h"
#include "project/precompiled/precompiled.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#define HOW_TO_GENERATE "`cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` or `bear -- make`"

struct database {
    struct inputs *inputs;
    const char *path;
    const char *folder; /* absolute */
    const string_vec *flags;
    unsigned languages;
    GHashTable *headers; /* see precompiled.h */
    struct passed_over passed_over;
};

static const char *text_field(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text && *text ? text : NULL;
}

/* NULL if the entry has the fields that the format requires, else what is wrong. */
static const char *find_entry_fault(const json_t *entry)
{
    if (!json_is_object(entry))
        return "is not an object";
    if (!text_field(entry, "file"))
        return "has no \"file\" string";
    if (!text_field(entry, "directory"))
        return "has no \"directory\" string";
    const json_t *arguments = json_object_get(entry, "arguments");
    if (json_array_size(arguments) == 0 && !text_field(entry, "command"))
        return "has neither an \"arguments\" list nor a \"command\" string";
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (!json_is_string(json_array_get(arguments, i)))
            return "has an argument that is not a string";
    return NULL;
}

static bool read_words(const json_t *entry, string_vec *words, GError **error)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        words_add(words, json_string_value(json_array_get(arguments, i)));
    return words->count || words_split(words, text_field(entry, "command"), error);
}

static const struct language *compiled_language(const struct unit_command *command)
{
    const struct language *language = language_of(command->source, command->forced_language);
    if (!language || language->id != LANGUAGE_C || command->forced_language || !command->compiler.count)
        return language;
    /* A C++ driver compiles a .c file as C++. */
    g_autofree char *driver = g_path_get_basename(command->compiler.items[0]);
    return strstr(driver, "++") ? language_by_id(LANGUAGE_CXX) : language;
}

/* Fills the command as far as it can be read, so that its language is known even after an error. */
static void read_command(const struct database *database, const json_t *entry, struct unit_command *command,
                         GError **error)
{
    command->directory = path_resolved(database->folder, text_field(entry, "directory"));
    command->origin = COMPILER_FROM_DATABASE;
    command->source = g_strdup(text_field(entry, "file"));
    /* An -o overrides this: some CMake releases give "output" relative to another folder. */
    if (text_field(entry, "output"))
        command->object = g_canonicalize_filename(text_field(entry, "output"), command->directory);
    string_vec words = {0};
    if (read_words(entry, &words, error) && words_expand_response_files(&words, command->directory, error))
        command_take_arguments(command, &words, command_take_compiler(command, &words));
    strings_free(&words);
    if (!compiled_language(command))
        return;
    command_take_arguments(command, database->flags, 0);
    command->language = compiled_language(command);
}

static void add_entry(struct database *database, const json_t *entry)
{
    struct unit_command command = {0};
    g_autoptr(GError) error = NULL;
    read_command(database, entry, &command, &error);
    g_autofree char *name = path_from(command.directory, command.source);
    protect_file(name);
    if (precompiled_is_made_by(&command) || !filter_takes(&database->inputs->filter, name)) {
        command_free(&command);
        return;
    }
    if (!command.language || !(database->languages & 1U << command.language->id)) {
        passed_over_add(&database->passed_over, command.source);
    } else if (!g_file_test(command.directory, G_FILE_TEST_IS_DIR)) {
        inputs_refuse(database->inputs, name,
                      "%s compiles it in the folder %s, which does not exist; generate the database again",
                      database->path, command.directory);
    } else if (access(name, R_OK) != 0) {
        inputs_refuse(
            database->inputs, name,
            "listed in %s, but cannot be read: %s; generate the database again, or build the project "
            "first if the build makes this file",
            database->path, strerror(errno));
    } else if (error) {
        inputs_refuse(database->inputs, name,
                      "cannot read its command in %s: %s; generate the database again", database->path,
                      error->message);
    } else if (!precompiled_replace(&command, database->headers)) {
        inputs_refuse(database->inputs, name,
                      "needs the precompiled header %s, but %s does not say which header that is made from; "
                      "generate the database from a clean build, or without precompiled headers",
                      command.precompiled, database->path);
    } else {
        inputs_add(database->inputs, (struct input){.name = g_steal_pointer(&name), .command = command});
        return;
    }
    command_free(&command);
}

/* A header's entry may come after those of the units that use it. */
static void find_precompiled_headers(struct database *database, const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        if (find_entry_fault(entry))
            continue;
        struct unit_command command = {0};
        read_command(database, entry, &command, NULL);
        if (precompiled_is_made_by(&command))
            precompiled_add(database->headers, &command);
        command_free(&command);
    }
}

static void add_entries(struct database *database, const json_t *entries)
{
    g_autoptr(GHashTable) headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    database->headers = headers;
    find_precompiled_headers(database, entries);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *fault = find_entry_fault(entry);
        if (fault)
            inputs_refuse(database->inputs, database->path, "entry %zu %s; generate the database again",
                          i + 1, fault);
        else
            add_entry(database, entry);
    }
    passed_over_note(&database->passed_over, database->path);
}

/* NULL after an error. */
static json_t *parse(struct inputs *inputs, const char *path)
{
    g_autofree char *text = NULL;
    gsize size;
    if (access(path, R_OK) != 0 || !g_file_get_contents(path, &text, &size, NULL)) {
        inputs_refuse(inputs, path,
                      "cannot read the compilation database: %s; make one with " HOW_TO_GENERATE,
                      strerror(errno));
        return NULL;
    }
    size_t skipped = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t error;
    json_t *root = json_loadb(text + skipped, size - skipped, 0, &error);
    if (!root) {
        diag_error("%s:%d:%d: not valid UTF-8 JSON: %s; generate the database again with " HOW_TO_GENERATE,
                   path, error.line, error.column, error.text);
        words_add(inputs->failed, path);
    }
    return root;
}

void database_add(struct inputs *inputs, const char *location, const string_vec *flags, unsigned languages)
{
    bool is_file = g_file_test(location, G_FILE_TEST_EXISTS) ? !g_file_test(location, G_FILE_TEST_IS_DIR)
                                                             : g_str_has_suffix(location, ".json");
    g_autofree char *path =
        is_file ? g_strdup(location) : g_build_filename(location, "compile_commands.json", NULL);
    protect_file(path);
    json_t *root = parse(inputs, path);
    if (!root)
        return;
    g_autofree char *absolute = path_resolved(".", path);
    g_autofree char *folder = g_path_get_dirname(absolute);
    struct database database = {
        .inputs = inputs, .path = path, .folder = folder, .flags = flags, .languages = languages};
    if (!json_is_array(root))
        inputs_refuse(inputs, path, "not a list of compile commands; make one with " HOW_TO_GENERATE);
    else if (json_array_size(root) == 0)
        inputs_refuse(inputs, path,
                      "the database is empty; generate it again, from a clean build if you use bear");
    else
        add_entries(&database, root);
    json_decref(root);
}
