#include "library/lines.h"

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
    {"reads-buffer", ACTION_THROW_IF_READS_FILE, CAUSE_ORDINARY},
    {"writes-buffer", ACTION_THROW_IF_CONVERTS, CAUSE_ORDINARY},
    {"sets-buffer", ACTION_SET_BUFFER, CAUSE_ORDINARY},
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
    {"opens", "input", ACTION_OPEN_INPUT},
    {"opens", "output", ACTION_OPEN_OUTPUT},
    {"opens", "standard", ACTION_OPEN_STANDARD},
};

static struct model *add_model(struct library *library, const char *text)
{
    pattern_index_add(&library->model_names, &library->names, text);
    vec_push(&library->models, (struct model){0});
    return &vec_last(&library->models);
}

static bool read_clause(struct library *library, struct model *model, const struct data_line *line,
                        uint32_t at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (strcmp(phrases[i].verb, line->words[at]) == 0 &&
            g_strcmp0(phrases[i].value, line->words[at + 1]) == 0) {
            vec_push(&model->clauses, (struct model_clause){.action = phrases[i].action});
            return true;
        }
    if (strcmp(line->words[at], "stores") == 0)
        return datafile_error(line, "'stores' takes `current`, `nested` or `new`");
    if (strcmp(line->words[at], "opens") == 0)
        return datafile_error(line, "'opens' takes `input`, `output` or `standard`");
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
        clause.action == ACTION_THROW_IF_EMPTY || clause.action == ACTION_THROW_IF_VALUELESS ||
        clause.action == ACTION_THROW_IF_READS_FILE || clause.action == ACTION_THROW_IF_CONVERTS)
        clause.type = arena_string(&library->names.arena, value);
    else if (!g_ascii_string_to_unsigned(value, 10, 1, 255, &number, NULL))
        return datafile_error(line, "'%s' takes a position from 1 to 255, not '%s'", line->words[at], value);
    clause.number = (uint32_t)number - 1;
    vec_push(&model->clauses, clause);
    return true;
}

bool read_function_line(struct library *library, const struct data_line *line)
{
    struct model *model = add_model(library, line->words[1]);
    for (uint32_t i = 2; i < line->count; i += 2)
        if (!read_clause(library, model, line, i))
            return false;
    return true;
}

bool read_harmless_line(struct library *library, const struct data_line *line)
{
    for (uint32_t i = 1; i < line->count; i++)
        add_model(library, line->words[i]);
    return true;
}

bool read_class_line(struct library *library, const struct data_line *line)
{
    struct model_class class = {.name = arena_string(&library->names.arena, line->words[1])};
    for (uint32_t i = 2; i < line->count; i++)
        vec_push(&class.bases, arena_string(&library->names.arena, line->words[i]));
    vec_push(&library->classes, class);
    return true;
}

static uint32_t search(const struct library *library, const struct linkage *linkage, symbol_id symbol)
{
    id_vec found = {0};
    pattern_index_find(&library->model_names, &library->names, linkage, symbol, &found);
    uint32_t last = found.count ? vec_last(&found) : NO_MODEL;
    vec_free(&found);
    return last;
}

bool model_uses_body(const struct model *model)
{
    VEC_EACH (clause, &model->clauses)
        if (clause->action == ACTION_CALL_OBJECT || clause->action == ACTION_MAKE)
            return true;
    return false;
}

const struct model *model_find(struct library *library, const struct linkage *linkage, symbol_id symbol)
{
    uint32_t id = map_get(&library->models_by_symbol, symbol);
    if (id == NO_ID) {
        bool is_function = symbol_decl(linkage, symbol)->kind == DECL_FUNCTION;
        id = symbol_is_users(linkage, symbol) || !is_function ? NO_MODEL : search(library, linkage, symbol);
        map_set(&library->models_by_symbol, symbol, id);
    }
    return id == NO_MODEL ? NULL : &library->models.items[id];
}
