#include "graph/abi.h"
#include "library/lines.h"

#include <string.h>
#include <xxhash.h>

enum { NO_MODEL = NO_ID - 1 };

static const struct {
    const char *word;
    enum model_action action;
    enum exception_cause cause;
    enum { TAKES_POSITION, TAKES_CLASS, TAKES_NAMES } value;
} verbs[] = {
    {"throws", ACTION_THROW, CAUSE_ORDINARY, TAKES_CLASS},
    {"out-of-memory", ACTION_THROW, CAUSE_MEMORY, TAKES_CLASS},
    {"precondition", ACTION_THROW, CAUSE_PRECONDITION, TAKES_CLASS},
    {"calls", ACTION_CALL, CAUSE_ORDINARY, TAKES_POSITION},
    {"thread", ACTION_THREAD, CAUSE_ORDINARY, TAKES_POSITION},
    {"thread-slot", ACTION_THREAD_OBJECT, CAUSE_ORDINARY, TAKES_POSITION},
    {"at-exit", ACTION_AT_EXIT, CAUSE_ORDINARY, TAKES_POSITION},
    {"masked", ACTION_THROW_IF_MASKED, CAUSE_ORDINARY, TAKES_CLASS},
    {"position", ACTION_THROW_IF_PAST_END, CAUSE_ORDINARY, TAKES_POSITION},
    {"locale-name", ACTION_THROW_IF_NAMED, CAUSE_ORDINARY, TAKES_POSITION},
    {"sets-mask", ACTION_SET_MASK, CAUSE_ORDINARY, TAKES_POSITION},
    {"without-target", ACTION_THROW_IF_EMPTY, CAUSE_ORDINARY, TAKES_CLASS},
    {"valueless", ACTION_THROW_IF_VALUELESS, CAUSE_ORDINARY, TAKES_CLASS},
    {"calls-object", ACTION_CALL_OBJECT, CAUSE_ORDINARY, TAKES_POSITION},
    {"resumes", ACTION_RESUME, CAUSE_ORDINARY, TAKES_POSITION},
    {"rethrows", ACTION_RETHROW, CAUSE_ORDINARY, TAKES_POSITION},
    {"reads-buffer", ACTION_THROW_IF_READS_FILE, CAUSE_ORDINARY, TAKES_CLASS},
    {"writes-buffer", ACTION_THROW_IF_CONVERTS, CAUSE_ORDINARY, TAKES_CLASS},
    {"sets-buffer", ACTION_SET_BUFFER, CAUSE_ORDINARY, TAKES_POSITION},
    {"calls-kept", ACTION_CALL_KEPT, CAUSE_ORDINARY, TAKES_NAMES},
    {"calls-kept-objects", ACTION_CALL_KEPT_OBJECTS, CAUSE_ORDINARY, TAKES_NAMES},
    {"calls-buffer", ACTION_CALL_BUFFER, CAUSE_ORDINARY, TAKES_NAMES},
    {"calls-facets", ACTION_CALL_FACETS, CAUSE_ORDINARY, TAKES_NAMES},
    {"calls-overrides", ACTION_CALL_OVERRIDES, CAUSE_ORDINARY, TAKES_NAMES},
    {"calls-any-override", ACTION_CALL_ANY_OVERRIDE, CAUSE_ORDINARY, TAKES_NAMES},
    {"signal", ACTION_SIGNAL, CAUSE_ORDINARY, TAKES_POSITION},
    {"takes-mask", ACTION_TAKE_MASK, CAUSE_ORDINARY, TAKES_POSITION},
    {"gives-mask", ACTION_GIVE_MASK, CAUSE_ORDINARY, TAKES_POSITION},
    {"ties", ACTION_TIE, CAUSE_ORDINARY, TAKES_POSITION},
    {"unbuffers", ACTION_UNBUFFER, CAUSE_ORDINARY, TAKES_POSITION},
    {"flushes", ACTION_ABORT_IF_UNBUFFERED, CAUSE_ORDINARY, TAKES_NAMES},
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

static uint32_t verb_named(const char *word)
{
    for (uint32_t verb = 0; verb < G_N_ELEMENTS(verbs); verb++)
        if (strcmp(verbs[verb].word, word) == 0)
            return verb;
    return NO_ID;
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
    uint32_t verb = verb_named(line->words[at]);
    if (verb == NO_ID)
        return datafile_error(line, "'%s' is no clause of a function; quote a name that has spaces",
                              line->words[at]);
    const char *value = line->words[at + 1];
    if (!value)
        return datafile_error(line, "'%s' needs a value after it", line->words[at]);
    struct model_clause clause = {.action = verbs[verb].action, .cause = verbs[verb].cause};
    guint64 number = 1;
    if (verbs[verb].value != TAKES_POSITION)
        *(verbs[verb].value == TAKES_CLASS ? &clause.type : &clause.names) =
            arena_string(&library->names.arena, value);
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

/* The word at `at` holds the clauses, and names follow it. */
static bool read_addition(struct library *library, const struct data_line *line, const char *symbols,
                          uint32_t at)
{
    vec_push(&library->additions, (struct model_addition){symbols, .role = NO_ID, .verb = NO_ID});
    struct model_addition *addition = &vec_last(&library->additions);
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(line->words[at], &count, &words, NULL))
        return datafile_error(line, "'%s' is no list of clauses", line->words[at]);
    struct data_line clauses = {line->path, line->number, words, (uint32_t)count};
    for (uint32_t i = 0; i < clauses.count; i += 2)
        if (!read_clause(library, &addition->model, &clauses, i))
            return false;
    while (++at < line->count) {
        const char *name = line->words[at];
        if (*name != '@') {
            pattern_index_add(&library->addition_names, &library->names, name);
            vec_push(&library->additions_by_name, library->additions.count - 1);
            addition->has_names = true;
        } else if (addition->role != NO_ID || addition->verb != NO_ID) {
            return datafile_error(line, "a line takes one name with `@`");
        } else if ((addition->verb = verb_named(name + 1)) == NO_ID &&
                   (addition->role = function_role_named(name + 1)) == NO_ID) {
            return datafile_error(line, "'%s' is neither a clause nor a role of functions", name + 1);
        }
    }
    return true;
}

bool read_also_line(struct library *library, const struct data_line *line)
{
    return read_addition(library, line, NULL, 1);
}

bool read_after_line(struct library *library, const struct data_line *line)
{
    return read_addition(library, line, arena_string(&library->names.arena, line->words[1]), 2);
}

bool read_class_line(struct library *library, const struct data_line *line)
{
    struct model_class class = {.name = arena_string(&library->names.arena, line->words[1])};
    for (uint32_t i = 2; i < line->count; i++)
        vec_push(&class.bases, arena_string(&library->names.arena, line->words[i]));
    vec_push(&library->classes, class);
    return true;
}

bool model_uses_body(const struct model *model)
{
    VEC_EACH (clause, &model->clauses)
        if (clause->action == ACTION_CALL_OBJECT || clause->action == ACTION_MAKE)
            return true;
    return false;
}

static bool has_verb(const struct model *model, uint32_t verb)
{
    for (uint32_t i = 0; model && i < model->clauses.count; i++)
        if (model->clauses.items[i].action == verbs[verb].action &&
            model->clauses.items[i].cause == verbs[verb].cause)
            return true;
    return false;
}

/* GCC makes a type_info for each class that is thrown. */
static bool has_throwing_exception_destructor(const struct linkage *linkage)
{
    for (definition_id id = 0; id < linkage->definitions.count; id++) {
        const struct gim_decl *decl = definition_decl(linkage, id);
        if ((decl->flags & (DECL_IS_DESTRUCTOR | DECL_IS_NOTHROW)) != DECL_IS_DESTRUCTOR)
            continue;
        const struct unit *unit = definition_unit(linkage, id);
        for (decl_id other = 1; other < unit_count(unit, TABLE_DECLS); other++)
            if (unit->decls[other].kind == DECL_GLOBAL && abi_symbol_is(unit, other, ABI_TYPE_INFO) &&
                type_resolved_id(unit, unit->decls[other].subject) == type_resolved_id(unit, decl->subject))
                return true;
    }
    return false;
}

static bool names_one_of(const struct linkage *linkage, const char *symbols)
{
    if (strcmp(symbols, "@throwing-destructor") == 0)
        return has_throwing_exception_destructor(linkage);
    g_auto(GStrv) patterns = g_strsplit(symbols, "|", -1);
    for (char **pattern = patterns; *pattern; pattern++) {
        struct name_pattern parsed = {.name = *pattern, .fixed_length = strcspn(*pattern, "*")};
        if (linkage_find(linkage, *pattern) != NO_ID)
            return true;
        for (uint32_t i = 0; (*pattern)[parsed.fixed_length] && i < linkage->public_names.texts.count; i++)
            if (pattern_fits_name(&parsed, names_text(&linkage->public_names, i)))
                return true;
    }
    return false;
}

static bool addition_holds(struct model_addition *addition, const struct linkage *linkage)
{
    if (!addition->is_decided)
        addition->holds = !addition->symbols || (linkage && names_one_of(linkage, addition->symbols));
    addition->is_decided = true;
    return addition->holds;
}

static void append_clauses(struct model *model, const struct model *more, bool is_masked)
{
    VEC_EACH (clause, &more->clauses) {
        vec_push(&model->clauses, *clause);
        vec_last(&model->clauses).needs_mask =
            is_masked && (clause->action == ACTION_CALL_BUFFER || clause->action == ACTION_CALL_FACETS);
    }
}

/* Takes the lines that name the function, and returns an index into `found_models`. */
static uint32_t combine(struct library *library, const struct linkage *linkage, const char *symbol,
                        id_vec *lines, id_vec *named)
{
    const struct model *base = lines->count ? &library->models.items[vec_last(lines)] : NULL;
    bool is_masked = has_verb(base, verb_named("masked"));
    struct model model = {0};
    if (base)
        append_clauses(&model, base, is_masked);
    VEC_EACH (id, named)
        *id = library->additions_by_name.items[*id];
    for (uint32_t id = 0; id < library->additions.count; id++) {
        struct model_addition *addition = &library->additions.items[id];
        if ((!addition->has_names || ids_contain(named, id)) &&
            (addition->verb == NO_ID || has_verb(base, addition->verb)) &&
            (addition->role == NO_ID || mangled_has_role(library, symbol, addition->role)) &&
            addition_holds(addition, linkage))
            append_clauses(&model, &addition->model, is_masked);
    }
    vec_free(lines);
    vec_free(named);
    if (!base && !model.clauses.count)
        return NO_MODEL;
    vec_push(&library->found_models, g_memdup2(&model, sizeof model));
    return library->found_models.count - 1;
}

/* A string with the user's own allocator, say, calls code that no model knows of. */
static bool is_customised(struct library *library, const struct linkage *linkage, symbol_id symbol)
{
    const struct unit *unit = &linkage->units[linkage->symbols.items[symbol].unit];
    type_id class = symbol_decl(linkage, symbol)->subject;
    return class_has_role(library, unit, class, ROLE_CUSTOMISABLE) &&
           !class_has_role(library, unit, class, ROLE_STOCK);
}

static uint32_t search(struct library *library, const struct linkage *linkage, symbol_id symbol)
{
    bool has_body = linkage->symbols.items[symbol].first_definition != NO_ID;
    if (symbol_decl(linkage, symbol)->kind != DECL_FUNCTION || symbol_is_users(linkage, symbol))
        return NO_MODEL;
    id_vec lines = {0}, named = {0};
    pattern_index_find(&library->model_names, &library->names, linkage, symbol, &lines);
    if (has_body && (!lines.count || is_customised(library, linkage, symbol))) {
        vec_free(&lines);
        return NO_MODEL;
    }
    pattern_index_find(&library->addition_names, &library->names, linkage, symbol, &named);
    return combine(library, linkage, symbol_name(linkage, symbol), &lines, &named);
}

const struct model *model_find(struct library *library, const struct linkage *linkage, symbol_id symbol)
{
    uint32_t id = map_get(&library->models_by_symbol, symbol);
    if (id == NO_ID) {
        id = search(library, linkage, symbol);
        map_set(&library->models_by_symbol, symbol, id);
    }
    return id == NO_MODEL ? NULL : library->found_models.items[id];
}

const struct model *model_find_named(struct library *library, const struct linkage *linkage,
                                     const char *symbol)
{
    uint64_t key = XXH3_64bits(symbol, strlen(symbol));
    uint32_t id = map_get(&library->models_by_name, key);
    if (id == NO_ID) {
        id_vec lines = {0}, named = {0};
        pattern_index_find_named(&library->model_names, &library->names, linkage, symbol, &lines);
        pattern_index_find_named(&library->addition_names, &library->names, linkage, symbol, &named);
        id = combine(library, linkage, symbol, &lines, &named);
        map_set(&library->models_by_name, key, id);
    }
    return id == NO_MODEL ? NULL : library->found_models.items[id];
}
