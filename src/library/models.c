#include "library/models.h"

#include "base/datafile.h"
#include "base/demangle.h"

enum { NO_MODEL = NO_ID - 1 };

static const struct {
    const char *word;
    enum model_action action;
    enum exception_cause cause;
} verbs[] = {
    {"throws", ACTION_THROW, CAUSE_ORDINARY},
    {"out-of-memory", ACTION_THROW, CAUSE_MEMORY},
    {"precondition", ACTION_THROW, CAUSE_PRECONDITION},
    {"calls", ACTION_CALL, CAUSE_ORDINARY},
    {"thread", ACTION_THREAD, CAUSE_ORDINARY},
    {"thread-slot", ACTION_THREAD_OBJECT, CAUSE_ORDINARY},
    {"at-exit", ACTION_AT_EXIT, CAUSE_ORDINARY},
    {"masked", ACTION_THROW_IF_MASKED, CAUSE_ORDINARY},
    {"position", ACTION_THROW_IF_PAST_END, CAUSE_ORDINARY},
    {"locale-name", ACTION_THROW_IF_NAMED, CAUSE_ORDINARY},
    {"sets-mask", ACTION_SET_MASK, CAUSE_ORDINARY},
    {"without-target", ACTION_THROW_IF_EMPTY, CAUSE_ORDINARY},
    {"valueless", ACTION_THROW_IF_VALUELESS, CAUSE_ORDINARY},
    {"calls-object", ACTION_CALL_OBJECT, CAUSE_ORDINARY},
    {"resumes", ACTION_RESUME, CAUSE_ORDINARY},
    {"rethrows", ACTION_RETHROW, CAUSE_ORDINARY},
};

/* Clauses whose value is a fixed word. */
static const struct {
    const char *verb, *value;
    enum model_action action;
} phrases[] = {
    {"stores", "current", ACTION_CAPTURE},
    {"stores", "nested", ACTION_CAPTURE_NESTED},
    {"stores", "new", ACTION_MAKE},
    {"rethrows", "nested", ACTION_RETHROW_NESTED},
};

static struct model *add_model(struct model_set *set, const char *pattern)
{
    /* The parentheses of `operator()` belong to the name. */
    const char *call_operator = strstr(pattern, "operator()");
    const char *parameters = strchr(call_operator ? call_operator + strlen("operator()") : pattern, '(');
    g_autofree char *name = g_strndup(pattern, parameters ? (size_t)(parameters - pattern) : strlen(pattern));
    uint32_t id = names_intern(&set->names, name);
    if (strchr(name, '*'))
        vec_push(&set->patterns, set->models.count);
    else
        multimap_add(&set->by_name, id, set->models.count);
    vec_push(&set->models,
             (struct model){.name = names_text(&set->names, id),
                            .parameters = parameters ? arena_string(&set->names.arena, parameters) : NULL});
    return &vec_last(&set->models);
}

static bool read_clause(struct model_set *set, struct model *model, const struct data_line *line, uint32_t at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (strcmp(phrases[i].verb, line->words[at]) == 0 &&
            g_strcmp0(phrases[i].value, line->words[at + 1]) == 0) {
            vec_push(&model->clauses, (struct model_clause){.action = phrases[i].action});
            return true;
        }
    if (strcmp(line->words[at], "stores") == 0)
        return datafile_error(line, "'stores' takes `current`, `nested` or `new`");
    size_t verb = 0;
    while (verb < G_N_ELEMENTS(verbs) && strcmp(verbs[verb].word, line->words[at]) != 0)
        verb++;
    if (verb == G_N_ELEMENTS(verbs))
        return datafile_error(line, "'%s' is no clause of a function; quote a name that has spaces",
                              line->words[at]);
    const char *value = line->words[at + 1];
    if (!value)
        return datafile_error(line, "'%s' needs a value after it", line->words[at]);
    struct model_clause clause = {.action = verbs[verb].action, .cause = verbs[verb].cause};
    guint64 number = 1;
    if (clause.action == ACTION_THROW || clause.action == ACTION_THROW_IF_MASKED ||
        clause.action == ACTION_THROW_IF_EMPTY || clause.action == ACTION_THROW_IF_VALUELESS)
        clause.type = arena_string(&set->names.arena, value);
    else if (!g_ascii_string_to_unsigned(value, 10, 1, 255, &number, NULL))
        return datafile_error(line, "'%s' takes a position from 1 to 255, not '%s'", line->words[at], value);
    clause.number = (uint32_t)number - 1;
    vec_push(&model->clauses, clause);
    return true;
}

static bool read_line(void *context, const struct data_line *line)
{
    struct model_set *set = context;
    const char *keyword = line->words[0];
    if (!g_strv_contains((const char *[]){"function", "harmless", "class", NULL}, keyword))
        return datafile_error(line, "a line starts with `function`, `harmless` or `class`, not '%s'",
                              keyword);
    if (line->count < 2)
        return datafile_error(line, "'%s' needs a name after it", keyword);
    if (strcmp(keyword, "harmless") == 0) {
        for (uint32_t i = 1; i < line->count; i++)
            add_model(set, line->words[i]);
    } else if (strcmp(keyword, "class") == 0) {
        vec_push(&set->classes,
                 (struct model_class){.name = arena_string(&set->names.arena, line->words[1])});
        for (uint32_t i = 2; i < line->count; i++)
            vec_push(&vec_last(&set->classes).bases, arena_string(&set->names.arena, line->words[i]));
    } else {
        struct model *model = add_model(set, line->words[1]);
        for (uint32_t i = 2; i < line->count; i += 2)
            if (!read_clause(set, model, line, i))
                return false;
    }
    return true;
}

bool model_set_load(struct model_set *set, const char *path)
{
    return datafile_read(path, read_line, set);
}

bool model_set_load_folder(struct model_set *set, const char *folder)
{
    string_vec paths = {0};
    bool is_loaded = datafile_list(folder, ".model", &paths);
    VEC_EACH (path, &paths)
        is_loaded = is_loaded && model_set_load(set, *path);
    strings_free(&paths);
    return is_loaded;
}

void model_set_free(struct model_set *set)
{
    VEC_EACH (model, &set->models)
        vec_free(&model->clauses);
    VEC_EACH (class, &set->classes)
        vec_free(&class->bases);
    vec_free(&set->models);
    vec_free(&set->classes);
    names_free(&set->names);
    multimap_free(&set->by_name);
    vec_free(&set->patterns);
    map_free(&set->by_symbol);
}

static bool fits_parameters(const struct model *model, const char *symbol)
{
    g_autofree char *parameters = model->parameters ? demangle_parameters(symbol) : NULL;
    return !parameters || g_pattern_match_simple(model->parameters, parameters);
}

static uint32_t search(const struct model_set *set, const char *symbol)
{
    g_autofree char *name = demangle_bare(symbol);
    uint32_t found = NO_MODEL;
    MULTIMAP_EACH (at, &set->by_name, names_find(&set->names, name))
        if (fits_parameters(&set->models.items[multimap_value(&set->by_name, at)], symbol))
            found = multimap_value(&set->by_name, at);
    VEC_EACH (id, &set->patterns) {
        const struct model *model = &set->models.items[*id];
        if ((found == NO_MODEL || *id > found) &&
            strncmp(model->name, name, strcspn(model->name, "*")) == 0 &&
            g_pattern_match_simple(model->name, name) && fits_parameters(model, symbol))
            found = *id;
    }
    return found;
}

bool model_uses_body(const struct model *model)
{
    VEC_EACH (clause, &model->clauses)
        if (clause->action == ACTION_CALL_OBJECT || clause->action == ACTION_MAKE)
            return true;
    return false;
}

const struct model *model_find(struct model_set *set, const struct linkage *linkage, symbol_id symbol)
{
    uint32_t id = map_get(&set->by_symbol, symbol);
    if (id == NO_ID) {
        definition_id definition = linkage->symbols.items[symbol].first_definition;
        bool is_users = definition != NO_ID && !decl_is_system(definition_unit(linkage, definition),
                                                               definition_decl(linkage, definition));
        bool is_function = symbol_decl(linkage, symbol)->kind == DECL_FUNCTION;
        id = is_users || !is_function ? NO_MODEL : search(set, symbol_name(linkage, symbol));
        map_set(&set->by_symbol, symbol, id);
    }
    return id == NO_MODEL ? NULL : &set->models.items[id];
}
