#include "project/cache/footprint.h"

#include "project/commands/words.h"

struct path_walk {
    footprint *steps;
    struct survey *survey;
    const struct export_paths *paths;
    GHashTable *numbers; /* from a file to its step */
    GHashTable *written; /* paths */
};

/* The driver passes the include folders in such a file if it was given a response file. */
static bool is_drivers_response_file(const char *name)
{
    return g_str_has_prefix(name, "cc") && strlen(name) == strlen("ccXXXXXX");
}

/* Any other file there was made by a compiler script, from we know not what. */
static bool is_accounted_for(const struct path_walk *walk, const struct trace_record *record,
                             const char *name)
{
    const char *precompiled = walk->paths->precompiled;
    return record->event != TRACE_READ || !record->signature || is_drivers_response_file(name) ||
           g_str_has_prefix(name, MODULE_FOLDER_PREFIX) ||
           (precompiled && g_str_has_prefix(record->text, precompiled));
}

static void add_step(struct path_walk *walk, struct surveyed_file *file, enum dependence dependence)
{
    void *number;
    if (g_hash_table_lookup_extended(walk->numbers, file, NULL, &number)) {
        struct footstep *step = &walk->steps->items[GPOINTER_TO_UINT(number)];
        step->dependence = MAX(step->dependence, dependence);
        return;
    }
    g_hash_table_insert(walk->numbers, file, GUINT_TO_POINTER(walk->steps->count));
    vec_push(walk->steps, (struct footstep){file, dependence});
}

/* False if the compiler may have seen something else than the survey does. */
static bool add_path(struct path_walk *walk, const struct trace_record *record)
{
    const char *path = record->text, *scratch = walk->paths->scratch;
    if (g_hash_table_contains(walk->written, path) || g_str_equal(path, "/dev/null"))
        return true;
    if (record->event == TRACE_LOOKED && g_str_has_prefix(path, "/proc/self/"))
        return true;
    if (g_str_has_prefix(path, scratch) && path[strlen(scratch)] == '/')
        return is_accounted_for(walk, record, path + strlen(scratch) + 1);
    struct surveyed_file *file = survey_file(walk->survey, path);
    bool needs_content =
        file->type == S_IFDIR ? record->event == TRACE_LISTED : file->type && record->event == TRACE_READ;
    add_step(walk, file, needs_content ? DEPENDS_ON_CONTENT : DEPENDS_ON_PLACE);
    return file->signature == record->signature &&
           (!needs_content ||
            (file->predates_run && survey_digest(file) && survey_signature_now(path) == file->signature));
}

static bool add_trace(struct path_walk *walk, const struct trace *trace)
{
    bool has_read = false;
    VEC_EACH (record, &trace->records) {
        has_read |= record->event == TRACE_READ;
        if (record->event == TRACE_SETTING || record->event == TRACE_CONSULTED) /* the plan covers them */
            continue;
        if (record->event == TRACE_WROTE)
            g_hash_table_add(walk->written, (void *)record->text);
        else if (record->event == TRACE_UNKNOWABLE || !add_path(walk, record))
            return false;
    }
    return has_read;
}

/* It has not if a script feeds it something that it made of the source. */
static bool has_read_source(const struct path_walk *walk, const struct unit_command *command)
{
    g_autofree char *path = path_from(command->directory, command->source);
    uint64_t place = survey_file(walk->survey, path)->place;
    VEC_EACH (step, walk->steps)
        if (step->file->place == place && step->dependence != DEPENDS_ON_PLACE)
            return true;
    return false;
}

static void mark_equal_files(footprint *steps)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new(g_int64_hash, g_int64_equal);
    VEC_EACH (step, steps) {
        if (step->dependence == DEPENDS_ON_PLACE || step->file->type != S_IFREG)
            continue;
        const struct surveyed_file *first = g_hash_table_lookup(firsts, &step->file->digest.low64);
        if (!first)
            g_hash_table_insert(firsts, &step->file->digest.low64, step->file);
        else if (first->place != step->file->place)
            g_hash_table_add(repeated, &step->file->digest.low64);
    }
    VEC_EACH (step, steps)
        if (step->dependence != DEPENDS_ON_PLACE &&
            g_hash_table_contains(repeated, &step->file->digest.low64))
            step->dependence = DEPENDS_ON_STAMP;
}

void footprint_take(footprint *steps, struct survey *survey, const struct traced_export *export)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    struct path_walk walk = {steps, survey, export->paths, numbers, written};
    if (add_trace(&walk, export->trace) && has_read_source(&walk, export->command) &&
        (!export->header_trace || add_trace(&walk, export->header_trace)))
        mark_equal_files(steps);
    else
        vec_free(steps);
}
