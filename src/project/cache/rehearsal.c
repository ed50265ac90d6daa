#include "project/cache/rehearsal.h"

#include "project/commands/words.h"

/* One run of a driver with -###, and the units that it answers for */
struct driver_question {
    string_vec argv;
    rehearsals units;
};

typedef VEC(struct driver_question) question_vec;

/* A script may treat each source differently. GCC's own driver looks only at the suffix. */
static bool is_bare_driver(const struct export_tool *tool, GHashTable *known)
{
    if (!g_hash_table_contains(known, tool)) {
        g_autofree char *line = g_strconcat("\nCOLLECT_GCC=", tool->program.items[0], "\n", NULL);
        g_autofree char *path = g_find_program_in_path(tool->program.items[0]);
        g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
        bool is_bare = strstr(tool->version, line) && file && g_mapped_file_get_length(file) > 4 &&
                       memcmp(g_mapped_file_get_contents(file), "\177ELF", 4) == 0;
        g_hash_table_insert(known, (void *)tool, GUINT_TO_POINTER(is_bare));
    }
    return g_hash_table_lookup(known, tool) != NULL;
}

static void add_words(string_vec *argv, const struct rehearsal *unit, bool is_anonymous, const char *scratch)
{
    struct unit_command command = *unit->command;
    g_autofree char *source = g_strconcat("unit", strrchr(basename(command.source), '.'), NULL);
    if (is_anonymous) {
        command.source = source;
        command.object = NULL;
    }
    g_autofree char *output = g_build_filename(scratch, "unit.gim", NULL);
    unit->exporter->add_arguments(
        argv, unit->tool, &command,
        &(struct export_paths){.output = output, .scratch = scratch, .is_dry = true});
}

/* The scratch folder and the driver's temporary files have other names in every run. */
static char *digest_plan(const char *text, const char *scratch)
{
    g_autofree char *folder = g_regex_escape_string(scratch, -1);
    g_autofree char *pattern = g_strconcat(folder, "(/cc[[:alnum:]]{6})?", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *steady = g_regex_replace_literal(regex, text, -1, 0, "SCRATCH", 0, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, steady, -1);
}

/* An exporter that we start ourselves does what its words and our environment say. */
static void plan_directly(struct rehearsal *unit, const char *scratch)
{
    static const char *const settings[] = {TRACE_SETTINGS};
    string_vec words = {0};
    add_words(&words, unit, false, scratch);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        vec_push(&words, g_strjoin("=", settings[i], g_getenv(settings[i]), NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (word, &words)
        g_string_append_printf(text, "%s\n\1", *word);
    unit->plan = digest_plan(text->str, scratch);
    strings_free(&words);
}

static void gather_questions(question_vec *questions, const rehearsals *units, const char *scratch)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) drivers = g_hash_table_new(NULL, NULL);
    VEC_EACH (unit, units) {
        const struct unit_command *command = (*unit)->command;
        string_vec argv = {0};
        add_words(&argv, *unit, !command->environment.count && is_bare_driver((*unit)->tool, drivers),
                  scratch);
        g_autoptr(GString) key = g_string_new(NULL);
        words_append_key(key, &argv);
        words_append_key(key, &command->environment);
        g_string_append(key, command->directory);
        if (g_hash_table_contains(numbers, key->str)) {
            strings_free(&argv);
        } else {
            g_hash_table_insert(numbers, g_strdup(key->str), GUINT_TO_POINTER(questions->count));
            vec_push(questions, (struct driver_question){.argv = argv});
        }
        vec_push(&questions->items[GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key->str))].units, *unit);
    }
}

static char *log_path(const struct jobs *jobs, uint32_t id)
{
    return g_strdup_printf("%s/%u.plan", jobs->scratch, id);
}

/* The driver does not print the variables that a script sets for it. The processes of a pipeline record
 * theirs in any order. */
static void append_settings(GString *text, const struct trace *trace)
{
    string_vec settings = {0};
    VEC_EACH (record, &trace->records)
        if (record->event == TRACE_SETTING)
            words_add(&settings, record->text);
    strings_sort(&settings);
    words_append_key(text, &settings);
    strings_free(&settings);
}

static GHashTable *consulted_paths(const struct trace *trace, const char *scratch)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    VEC_EACH (record, &trace->records) {
        const char *path = record->text;
        if (record->event == TRACE_CONSULTED && !g_str_has_prefix(path, scratch) &&
            !g_str_has_prefix(path, "/proc/") && !g_str_has_prefix(path, "/dev/"))
            g_hash_table_insert(paths, g_strdup(path),
                                g_memdup2(&record->signature, sizeof record->signature));
    }
    return paths;
}

static void take_answer(const struct driver_question *question, const struct jobs *jobs, uint32_t id,
                        int status, rehearsals *corrected)
{
    g_autofree char *log = log_path(jobs, id);
    g_autofree char *messages = NULL;
    if (!g_file_get_contents(log, &messages, NULL, NULL))
        return;
    g_autoptr(GString) text = g_string_new(messages);
    struct trace trace;
    trace_take(&trace, jobs, id);
    append_settings(text, &trace);
    bool is_answered = status == 0 && trace.records.count && strstr(messages, "\nCOLLECT_GCC_OPTIONS=");
    g_autoptr(GHashTable) consulted = consulted_paths(&trace, jobs->scratch);
    trace_free(&trace);
    g_autofree char *plan = is_answered ? digest_plan(text->str, jobs->scratch) : NULL;
    const struct export_failure failure = {.status = status, .messages = messages};
    VEC_EACH (each, &question->units) {
        struct rehearsal *unit = *each;
        rehearsal_free(unit);
        unit->plan = g_strdup(plan);
        unit->consulted = g_hash_table_ref(consulted);
        if (status != 0 && unit->exporter->plan_retry(unit->tool, unit->command, &failure) == RETRY_NOW)
            vec_push(corrected, unit);
    }
}

static void ask(struct driver_question *question, struct jobs *jobs, uint32_t id)
{
    const struct rehearsal *unit = question->units.items[0];
    g_autofree char *log = log_path(jobs, id);
    trace_start(jobs, &question->argv, (struct traced_job){id, unit->exporter, unit->command, log, true});
}

/* Replaces the units with those that must be asked about again. */
static void ask_drivers(rehearsals *units, struct jobs *jobs, unsigned most)
{
    question_vec questions = {0};
    gather_questions(&questions, units, jobs->scratch);
    units->count = 0;
    for (uint32_t next = 0; (next < questions.count || jobs->running.count) && !jobs_interrupted(jobs);) {
        uint32_t id;
        int status;
        if (next < questions.count && jobs->running.count < most) {
            ask(&questions.items[next], jobs, next);
            next++;
        } else if (jobs_wait(jobs, &id, &status) && id < questions.count) {
            take_answer(&questions.items[id], jobs, id, status, units);
        }
    }
    VEC_EACH (question, &questions) {
        strings_free(&question->argv);
        vec_free(&question->units);
    }
    vec_free(&questions);
}

void rehearse(const rehearsals *units, struct jobs *jobs, unsigned most)
{
    rehearsals driven = {0};
    VEC_EACH (unit, units) {
        if ((*unit)->exporter->is_driver)
            vec_push(&driven, *unit);
        else
            plan_directly(*unit, jobs->scratch);
    }
    while (driven.count)
        ask_drivers(&driven, jobs, most);
    vec_free(&driven);
}

bool rehearsal_holds(const struct rehearsal *unit, const struct trace *trace)
{
    VEC_EACH (record, &trace->records) {
        const uint64_t *signature = unit->consulted && record->event == TRACE_CONSULTED
                                        ? g_hash_table_lookup(unit->consulted, record->text)
                                        : NULL;
        if (signature && *signature != record->signature)
            return false;
    }
    return true;
}

void rehearsal_free(struct rehearsal *unit)
{
    g_clear_pointer(&unit->plan, g_free);
    g_clear_pointer(&unit->consulted, g_hash_table_unref);
}
