/* The reader of model files. */
#include "base/diag.h"
#include "base/install.h"
#include "library/lines.h"

#define X(name, word) word,
static const char *const failure_words[] = {FAILURES(X) NULL};
static const char *const offset_words[] = {OFFSETS(X) NULL};
#undef X

bool read_word(const struct data_line *line, const char *word, const char *what, const char *const *choices,
               uint32_t *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(choices[*index], word) == 0)
            return true;
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    return datafile_error(line, "'%s' is no %s; choose from %s", word, what, all);
}

static bool read_failure_line(struct library *library, const struct data_line *line)
{
    uint32_t failure;
    if (!read_word(line, line->words[1], "failure", failure_words, &failure))
        return false;
    if (line->count > 3)
        return datafile_error(line, "a failure throws one class; quote a name that has spaces");
    library->failures[failure] = arena_string(&library->names.arena, line->words[2]);
    return true;
}

static bool read_offset_line(struct library *library, const struct data_line *line)
{
    uint32_t offset;
    guint64 pointers;
    if (!read_word(line, line->words[1], "offset", offset_words, &offset))
        return false;
    if (line->count > 3 || !g_ascii_string_to_unsigned(line->words[2], 10, 0, 255, &pointers, NULL))
        return datafile_error(line, "an offset is one number of pointers, from 0 to 255");
    map_set(&library->offsets, offset, (uint32_t)pointers);
    return true;
}

static const struct {
    const char *keyword, *needs;
    uint32_t fewest_words;
    bool (*read)(struct library *library, const struct data_line *line);
} line_kinds[] = {
    {"function", "a name", 2, read_function_line},
    {"harmless", "a name", 2, read_harmless_line},
    {"also", "clauses and a name", 3, read_also_line},
    {"after", "a symbol, clauses and a name", 4, read_after_line},
    {"class", "a name", 2, read_class_line},
    {"allocator", "a name", 2, read_allocator_line},
    {"role", "a role and a name", 3, read_role_line},
    {"contract", "statements and a name", 3, read_contract_line},
    {"condition", "a class, the words and a name", 4, read_condition_line},
    {"provoke", "the words and a name", 3, read_provoke_line},
    {"instead", "a class, the words and a name", 4, read_condition_line},
    {"spell", "the words and a name", 3, read_spell_line},
    {"failure", "a failure and a class", 3, read_failure_line},
    {"regex-flags", "a meaning and a number", 3, read_regex_flags_line},
    {"offset", "a field and a number", 3, read_offset_line},
};

static bool read_line(void *library, const struct data_line *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(line_kinds); i++) {
        if (strcmp(line_kinds[i].keyword, line->words[0]) != 0)
            continue;
        if (line->count < line_kinds[i].fewest_words)
            return datafile_error(line, "'%s' needs %s after it", line->words[0], line_kinds[i].needs);
        return line_kinds[i].read(library, line);
    }
    g_autoptr(GString) keywords = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(line_kinds); i++) {
        const char *separator = i + 1 < G_N_ELEMENTS(line_kinds) ? ", " : " or ";
        g_string_append_printf(keywords, "%s`%s`", i ? separator : "", line_kinds[i].keyword);
    }
    return datafile_error(line, "a line starts with %s, not '%s'", keywords->str, line->words[0]);
}

static bool read_only_allocator(void *library, const struct data_line *line)
{
    if (strcmp(line->words[0], "allocator") != 0 || line->count < 2)
        return datafile_error(line, "a line is `allocator NAME` and then clauses such as `size 1`");
    return read_line(library, line);
}

bool library_read(struct library *library, const char *path)
{
    return datafile_read(path, read_line, library);
}

bool library_read_allocators(struct library *library, const char *path)
{
    return datafile_read(path, read_only_allocator, library);
}

static bool check_complete(const struct library *library, const char *folder)
{
    for (uint32_t i = 0; i < LIBRARY_FAILURE_COUNT; i++)
        if (!library->failures[i])
            return diag_error("%s: no model has the line `failure %s`", folder, failure_words[i]);
    for (uint32_t i = 0; i < LIBRARY_OFFSET_COUNT; i++)
        if (map_get(&library->offsets, i) == NO_ID)
            return diag_error("%s: no model has the line `offset %s`", folder, offset_words[i]);
    return true;
}

bool library_load(struct library *library, char **files)
{
    g_autofree char *folder = install_path("share/gimlet/models");
    string_vec paths = {0};
    bool is_loaded = datafile_list(folder, ".model", &paths);
    VEC_EACH (path, &paths)
        is_loaded = is_loaded && library_read(library, *path);
    library->model_names.c_count = library->model_names.patterns.count;
    library->addition_names.c_count = library->addition_names.patterns.count;
    library->contract_names.c_count = library->contract_names.patterns.count;
    for (; files && *files; files++)
        is_loaded = is_loaded && library_read(library, *files);
    strings_free(&paths);
    return is_loaded && check_complete(library, folder);
}

int32_t library_offset(const struct library *library, const struct unit *unit, enum library_offset offset)
{
    return (int32_t)map_get(&library->offsets, offset) * unit_pointer_bytes(unit);
}

void library_free(struct library *library)
{
    VEC_EACH (model, &library->models)
        vec_free(&model->clauses);
    VEC_EACH (addition, &library->additions)
        vec_free(&addition->model.clauses);
    VEC_EACH (model, &library->found_models) {
        vec_free(&(*model)->clauses);
        g_free(*model);
    }
    VEC_EACH (class, &library->classes)
        vec_free(&class->bases);
    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        vec_free(&library->roles[i]);
    struct map *maps[] = {&library->allocators_by_name, &library->offsets,   &library->models_by_symbol,
                          &library->models_by_name,     &library->known_ids, &library->ownership_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    names_free(&library->names);
    vec_free(&library->models);
    vec_free(&library->additions);
    vec_free(&library->additions_by_name);
    vec_free(&library->found_models);
    pattern_index_free(&library->addition_names);
    vec_free(&library->classes);
    pattern_index_free(&library->model_names);
    pattern_index_free(&library->contract_names);
    vec_free(&library->allocators);
    vec_free(&library->demangled_allocators);
    vec_free(&library->known);
    contracts_free(&library->contracts);
    input_words_free(&library->provocations);
    input_words_free(&library->spellings);
    conditions_free(&library->conditions);
    vec_free(&library->ownerships);
}
