#include "confirm/search/search.h"

#include "base/diag.h"
#include "confirm/search/corpus.h"
#include "confirm/search/seeds.h"
#include "confirm/search/triage.h"
#include "project/commands/words.h"
#include "project/exporters/progress.h"

#include <errno.h>

enum {
    REPLAY_MILLISECONDS = 3000,
    SHORTEST_RUN_MILLISECONDS = 100,
    LONGEST_RUN_MILLISECONDS = 2000,
    SLOWEST_RUN = 10, /* times that on no input */
    POLL_MILLISECONDS = 100,
    MOST_RESTARTS = 3,
    FIRST_ROUND_SECONDS = 24,
    HAVOC_SHARE = 4,
    SEEDS_SHARE = 3, /* of the time, one in so many at most */
};

struct input_search {
    struct triage triage;
    const struct search_task *task;
    struct sandboxed_program program;
    bool stops_early, has_timed_out;
    uint32_t run_milliseconds, restarts;
    GPtrArray *seeds;
    struct progress progress;
    int64_t shown_at;
    struct run_report report;
};

uint32_t open_targets_in(const struct confirmation *confirmation, const struct searched_program *program)
{
    uint32_t count = 0;
    VEC_EACH (target, &confirmation->targets)
        count +=
            target_is_open(target) && names_find(&program->files, target->finding->location.file) != NO_ID;
    return count;
}

static bool goes_on(const struct input_search *search)
{
    const struct search_task *task = search->task;
    return !search->triage.has_failed && g_get_monotonic_time() < task->deadline &&
           !jobs_interrupted(task->jobs) &&
           (!search->stops_early || open_targets_in(task->confirmation, task->program));
}

static void show_progress(struct input_search *search)
{
    int64_t now = g_get_monotonic_time();
    if (search->progress.is_shown && now - search->shown_at < POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND)
        return;
    search->shown_at = now;
    const struct confirmation *confirmation = search->task->confirmation;
    uint32_t confirmed = 0, open = 0;
    VEC_EACH (target, &confirmation->targets) {
        confirmed += target->finding->reproducer != NULL;
        open += target_is_open(target);
    }
    g_autofree char *name = g_filename_display_basename(search->task->program->main.file);
    g_autofree char *line =
        g_strdup_printf("[%u/%u s] searching %s: %u of %u confirmed, %u unpredicted",
                        (unsigned)((now - search->task->start) / G_USEC_PER_SEC), confirmation->seconds, name,
                        confirmed, confirmed + open, confirmation->unpredicted.count);
    progress_show_text(&search->progress, line);
}

static struct settlement take_crash(struct input_search *search)
{
    progress_clear(&search->progress);
    return triage_crash(&search->triage, &search->report);
}

/* False if it took too long, or brought the sandbox down. */
static bool try_input(struct input_search *search, const GByteArray *input, bool is_seed)
{
    struct replayer *replayer = &search->triage.replayer;
    if (!replay(replayer, input, is_seed))
        return false;
    search->report = replayer->report;
    if (search->report.crash.signal)
        take_crash(search);
    search->has_timed_out |= search->report.timed_out;
    return !search->report.timed_out;
}

/* No input at all, which also tells how long a run takes; then what crashed in earlier searches. */
static void try_known_inputs(struct input_search *search)
{
    g_autoptr(GByteArray) nothing = g_byte_array_new();
    try_input(search, nothing, false);
    search->run_milliseconds = CLAMP(search->report.microseconds / 1000 * SLOWEST_RUN,
                                     SHORTEST_RUN_MILLISECONDS, LONGEST_RUN_MILLISECONDS);
    g_autoptr(GPtrArray) crashes = corpus_read(search->triage.corpus, CORPUS_CRASH);
    for (unsigned i = 0; i < crashes->len && goes_on(search); i++) {
        show_progress(search);
        try_input(search, crashes->pdata[i], false);
    }
}

/* Each is run once, and the engine gets only those that differ in what they reach. */
static void sift_seeds(struct input_search *search)
{
    g_autoptr(GPtrArray) samples = corpus_read(search->triage.corpus, NULL);
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    make_seeds(seeds, &search->program, &search->task->program->hints, samples);
    search->triage.replayer.seed_milliseconds = search->run_milliseconds;
    int64_t now = g_get_monotonic_time(), end = now + (search->task->deadline - now) / SEEDS_SHARE;
    for (unsigned i = 0; i < seeds->len && goes_on(search); i++) {
        GByteArray *seed = seeds->pdata[i];
        if (search->seeds->len && g_get_monotonic_time() > end)
            break;
        show_progress(search);
        /* The engine takes no empty one. */
        if (seed->len && try_input(search, seed, true) && (search->report.is_novel || !search->seeds->len))
            g_ptr_array_add(search->seeds, g_byte_array_ref(seed));
    }
}

static bool prepare_engine(struct input_search *search, const char *folder)
{
    const struct search_hints *hints = &search->task->program->hints;
    g_autoptr(GPtrArray) seeds = corpus_read(search->triage.corpus, CORPUS_INPUT);
    for (unsigned i = 0; i < search->seeds->len; i++)
        g_ptr_array_add(seeds, g_byte_array_ref(search->seeds->pdata[i]));
    g_autofree char *seed_folder = g_build_filename(folder, ENGINE_SEEDS, NULL);
    bool ok = true;
    for (unsigned i = 0; ok && i < seeds->len; i++)
        ok = corpus_add(seed_folder, CORPUS_INPUT, seeds->pdata[i]);
    g_autofree char *dictionary = make_dictionary(&search->program, hints);
    g_autofree char *path = g_build_filename(folder, ENGINE_DICTIONARY, NULL);
    return (ok && g_file_set_contents(path, dictionary, -1, NULL)) ||
           diag_error("%s: cannot write there: %s; set TMPDIR to a folder with room", folder,
                      g_strerror(errno));
}

static bool keep_discoveries(const struct input_search *search, const char *folder)
{
    string_vec paths = {0};
    engine_discoveries(folder, &paths);
    bool ok = true;
    for (uint32_t i = 0; ok && i < paths.count; i++)
        ok = corpus_add_file(search->triage.corpus, CORPUS_INPUT, paths.items[i]) ||
             diag_error("%s: cannot keep the corpus there: %s; name another folder with --reproducers",
                        search->triage.corpus, g_strerror(errno));
    strings_free(&paths);
    return ok;
}

/* False if the engine stopped by itself. */
static bool follow_engine(struct input_search *search, struct sandbox *engine, int64_t end)
{
    enum reception got = RECEIVED_NOTHING;
    while (got != RECEIVED_END && goes_on(search) && g_get_monotonic_time() < end) {
        show_progress(search);
        got = sandbox_receive(engine, &search->report, POLL_MILLISECONDS);
        if (got == RECEIVED_REPORT) {
            struct settlement settlement = take_crash(search);
            sandbox_send(engine, &settlement, sizeof settlement);
        }
    }
    progress_clear(&search->progress);
    return got != RECEIVED_END;
}

static bool run_engine(struct input_search *search, int64_t seconds, bool makes_havoc)
{
    g_autofree char *folder = g_build_filename(search->task->jobs->scratch, "engine-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return diag_error("%s: cannot make this folder: %s", folder, g_strerror(errno));
    struct sandbox engine = {0};
    if (!prepare_engine(search, folder) ||
        !engine_start(&engine, &search->program, folder, search->run_milliseconds, makes_havoc))
        return false;
    bool has_lasted = follow_engine(search, &engine, g_get_monotonic_time() + seconds * G_USEC_PER_SEC);
    g_autofree char *log = sandbox_log(&engine);
    sandbox_stop(&engine);
    if (!keep_discoveries(search, folder))
        return false;
    /* The program can stop the engine, as by a signal to every process. */
    if (has_lasted || search->restarts++ < MOST_RESTARTS)
        return true;
    return diag_error("%s: afl-fuzz cannot search this program, which must end by itself within %u ms\n%s",
                      search->task->program->main.file, search->run_milliseconds, log);
}

/* The engine's own havoc stays with one input for thousands of runs, so it gets rounds apart from gimlet's
 * stage, which goes through all inputs quickly. Rounds grow, since each starts by running the corpus. */
static bool run_rounds(struct input_search *search)
{
    bool ok = true;
    for (int64_t seconds = FIRST_ROUND_SECONDS; ok && goes_on(search); seconds *= 2)
        ok = run_engine(search, seconds, false) &&
             (!goes_on(search) || run_engine(search, seconds / HAVOC_SHARE, true));
    return ok;
}

/* Among several programs, one that cannot be searched must not stop the others. */
static bool excuse_endless(const struct input_search *search)
{
    const struct search_task *task = search->task;
    bool is_done = search->stops_early && !open_targets_in(task->confirmation, task->program);
    if (!search->has_timed_out || is_done || jobs_interrupted(task->jobs))
        return true;
    g_autofree char *message = g_strdup_printf("%s: its program cannot be searched, since no run ended "
                                               "within %u ms; it must exit at the end of its input",
                                               search->task->program->main.file, search->run_milliseconds);
    if (search->task->confirmation->programs.count == 1)
        return diag_error("%s", message);
    diag_warning("%s", message);
    return true;
}

/* By the file's name alone, so that the corpus still serves when the checkout has moved. */
static char *corpus_folder(const struct search_task *task)
{
    g_autofree char *name = g_path_get_basename(task->program->main.file);
    return g_build_filename(task->confirmation->folder, "corpus", name, NULL);
}

bool search_program(const struct search_task *task)
{
    g_autofree char *corpus = corpus_folder(task);
    g_autofree struct input_search *search = g_new0(struct input_search, 1);
    search->task = task;
    search->stops_early = open_targets_in(task->confirmation, task->program) > 0;
    search->program.executable = task->executable;
    choose_names(&search->program, &task->program->hints);
    struct triage *triage = &search->triage;
    *triage = (struct triage){
        .task = task,
        .corpus = corpus,
        .replayer = {.program = &search->program, .milliseconds = REPLAY_MILLISECONDS},
        .symboliser = {.executable = task->executable, .users_files = task->confirmation->files},
        .failed_replays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bool ok = replayer_start(&triage->replayer,
                             task->program->binary ? task->program->binary : task->program->main.file);
    search->seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    if (ok) {
        try_known_inputs(search);
        sift_seeds(search);
    }
    ok = ok && (search->seeds->len ? run_rounds(search) : excuse_endless(search));
    progress_clear(&search->progress);
    sandbox_stop(&triage->replayer.sandbox);
    g_ptr_array_unref(search->seeds);
    symboliser_free(&triage->symboliser);
    g_hash_table_unref(triage->failed_replays);
    strings_free(&search->program.variables);
    strings_free(&search->program.files);
    return ok && !triage->has_failed;
}
