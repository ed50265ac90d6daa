#include "confirm/search/triage.h"

#include "base/demangle.h"
#include "base/diag.h"
#include "confirm/match/matching.h"
#include "confirm/search/corpus.h"
#include "confirm/search/minimise.h"
#include "confirm/search/script.h"

#include <errno.h>
#include <signal.h>

enum {
    MOST_FAILED_REPLAYS = 5,
    MOST_NOTED_CRASHES = 5,
    MOST_STEPS = 8,
    MINIMISING_MICROSECONDS = 1500000,
    LAST_MINIMISING_MICROSECONDS = 300000,
};

enum crash_kind { CRASH_PREDICTED, CRASH_UNPREDICTED, CRASH_OTHER };

struct judged_crash {
    struct triage *triage;
    struct diagnosis diagnosis;
    enum crash_kind kind;
    struct confirm_target *target; /* if it was predicted */
    struct location location;
    char *key; /* equal for crashes that one reproducer stands for */
};

static bool is_out_of_memory(const struct diagnosis *diagnosis)
{
    return g_str_equal(diagnosis->type, "St9bad_alloc");
}

/* A handler that aborts does so on purpose, and the limit on memory is the sandbox's. A throw too deep
 * for its stack to show the user's call may well have been predicted. */
static enum crash_kind kind_without_finding(const struct diagnosis *diagnosis)
{
    bool is_other = diagnosis->death == DEATH_BY_SIGNAL || diagnosis->death == DEATH_IN_HANDLER ||
                    is_out_of_memory(diagnosis) || diagnosis->is_too_deep;
    return is_other ? CRASH_OTHER : CRASH_UNPREDICTED;
}

static void judge(struct judged_crash *judged, struct triage *triage, const struct crash *crash)
{
    *judged = (struct judged_crash){.triage = triage};
    const struct diagnosis *diagnosis = &judged->diagnosis;
    diagnose(&judged->diagnosis, &triage->symboliser, crash);
    confirm_target_vec *targets = &triage->task->confirmation->targets;
    uint32_t target = match_target(targets, diagnosis);
    if (target != NO_ID) {
        judged->target = &targets->items[target];
        judged->location = judged->target->finding->location;
        judged->key = g_strdup_printf("%u", target);
        return;
    }
    judged->kind = kind_without_finding(diagnosis);
    const struct source_frame *frame = diagnosis->thrown_at && diagnosis->death != DEATH_IN_HANDLER
                                           ? diagnosis->thrown_at
                                           : diagnosis->ended_at;
    judged->location = frame ? frame->location : triage->task->program->main;
    judged->key = g_strdup_printf("%d %u %s %s:%u", judged->kind, diagnosis->signal, diagnosis->type,
                                  judged->location.file, judged->location.line);
}

static bool crashes_alike(void *context, const GByteArray *input)
{
    const struct judged_crash *wanted = context;
    struct triage *triage = wanted->triage;
    if (jobs_interrupted(triage->task->jobs) || !replay(&triage->replayer, input, false) ||
        !triage->replayer.report.crash.signal)
        return false;
    struct judged_crash judged;
    judge(&judged, triage, &triage->replayer.report.crash);
    g_autofree char *key = judged.key;
    return g_str_equal(key, wanted->key);
}

static const char *describe(const struct judged_crash *judged, struct arena *arena)
{
    const struct diagnosis *diagnosis = &judged->diagnosis;
    g_autofree char *type = demangle_type(diagnosis->type);
    if (judged->target)
        return judged->target->finding->message;
    if (diagnosis->death == DEATH_BY_SIGNAL)
        return diagnosis->signal == SIGABRT
                   ? "a run aborted here, though no exception escaped"
                   : arena_printf(arena, "a run crashed here (%s)", g_strsignal((int)diagnosis->signal));
    if (diagnosis->death == DEATH_IN_HANDLER)
        return arena_printf(arena, "a run aborted here while it handled '%s'", type);
    if (is_out_of_memory(diagnosis))
        return arena_printf(arena, "a run aborted here for want of more than %d MiB", RUN_MEMORY_MIB);
    if (diagnosis->is_too_deep)
        return arena_printf(arena, "'%s' aborted a run, from too deep in a library to tell where", type);
    const char *cause = diagnosis->death == DEATH_EMPTY_RETHROW ? "'throw;' ran here with no exception"
                        : !*type ? "a thread that was not joined was destroyed here"
                                 : arena_printf(arena, "'%s' was thrown here", type);
    return arena_printf(arena, "%s and aborted a run, which gimlet did not predict", cause);
}

static const char *write_reproducer(const struct judged_crash *judged, const GByteArray *input,
                                    const char *message)
{
    const struct search_task *task = judged->triage->task;
    struct confirmation *confirmation = task->confirmation;
    g_autofree char *what =
        g_strdup_printf("%s:%u: %s", judged->location.file, judged->location.line, message);
    const struct script_subject subject = {what, task->program->main.file,
                                           is_out_of_memory(&judged->diagnosis)};
    g_autoptr(GByteArray) script = make_script(judged->triage->replayer.program, input, &subject);
    g_autofree char *file = g_path_get_basename(judged->location.file);
    g_strcanon(file, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '_');
    g_autofree char *prefix = g_strdup_printf("%.100s-%u-", file, judged->location.line);
    g_autofree char *path = write_by_hash(confirmation->folder, prefix, ".sh", script, 0777);
    if (path && corpus_add(judged->triage->corpus, CORPUS_CRASH, input))
        return arena_string(&confirmation->arena, path);
    diag_error("%s: cannot write a reproducer there: %s; name another folder with --reproducers",
               confirmation->folder, g_strerror(errno));
    judged->triage->has_failed = true;
    return NULL;
}

static void add_unpredicted(const struct judged_crash *judged, const struct crash *crash, const char *message,
                            const char *reproducer)
{
    struct confirmation *confirmation = judged->triage->task->confirmation;
    struct finding finding = {.location = judged->location,
                              .rule = RULE_UNPREDICTED_ABORT,
                              .message = message,
                              .trigger = TRIGGER_INPUT,
                              .reproducer = reproducer};
    source_frame_vec frames = {0};
    users_frames(&frames, &judged->triage->symboliser, crash,
                 judged->diagnosis.thrown_at ? &crash->thrown : &crash->ended);
    for (uint32_t i = 0; i < MIN(frames.count, MOST_STEPS); i++) {
        g_autofree char *function = demangle_short(frames.items[i]->function);
        vec_push(&finding.path, (struct step){frames.items[i]->location,
                                              arena_printf(&confirmation->arena,
                                                           i ? "called from '%s'" : "in '%s'", function)});
    }
    vec_free(&frames);
    vec_push(&confirmation->unpredicted, finding);
}

static void keep(const struct judged_crash *judged, const struct crash *crash, const GByteArray *input)
{
    struct triage *triage = judged->triage;
    const char *message = describe(judged, &triage->task->confirmation->arena);
    const char *reproducer = write_reproducer(judged, input, message);
    if (!reproducer)
        return;
    if (crash->follows_refusal)
        diag_warning(
            "%s:%u: the sandbox had refused a write or a connection before this throw, so %s may not "
            "abort the program outside it",
            judged->location.file, judged->location.line, reproducer);
    if (judged->target) {
        finding_confirm(judged->target->finding, reproducer);
        return;
    }
    names_intern(triage->task->met, judged->key);
    if (judged->kind == CRASH_UNPREDICTED) {
        add_unpredicted(judged, crash, message, reproducer);
    } else {
        triage->noted_crashes++;
        diag_note("%s:%u: %s; %s reproduces it", judged->location.file, judged->location.line, message,
                  reproducer);
    }
}

static bool is_wanted(const struct judged_crash *judged)
{
    if (judged->target)
        return target_is_open(judged->target);
    return names_find(judged->triage->task->met, judged->key) == NO_ID &&
           (judged->kind == CRASH_UNPREDICTED || judged->triage->noted_crashes < MOST_NOTED_CRASHES);
}

/* False if the crash does not happen again. */
static bool reproduce(struct judged_crash *judged, const struct run_report *report)
{
    g_autoptr(GByteArray) found = g_byte_array_append(g_byte_array_new(), report->input, report->size);
    if (!crashes_alike(judged, found))
        return false;
    g_autoptr(GByteArray) small = g_byte_array_append(g_byte_array_new(), report->input, report->size);
    int64_t now = g_get_monotonic_time();
    int64_t allowed = CLAMP((judged->triage->task->deadline - now) / 4, LAST_MINIMISING_MICROSECONDS,
                            MINIMISING_MICROSECONDS);
    minimise(&(struct minimiser){crashes_alike, judged, now + allowed}, small);
    keep(judged, &report->crash, crashes_alike(judged, small) ? small : found);
    return true;
}

struct settlement triage_crash(struct triage *triage, const struct run_report *report)
{
    struct judged_crash judged;
    judge(&judged, triage, &report->crash);
    g_autofree char *key = judged.key;
    unsigned failures = GPOINTER_TO_UINT(g_hash_table_lookup(triage->failed_replays, key));
    if (failures == MOST_FAILED_REPLAYS || !is_wanted(&judged) || reproduce(&judged, report))
        return judged.diagnosis.settlement;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    g_hash_table_insert(triage->failed_replays, g_strdup(key), GUINT_TO_POINTER(failures + 1));
    if (failures + 1 == MOST_FAILED_REPLAYS)
        diag_note("%s:%u: runs crashed here, but not when they were repeated", judged.location.file,
                  judged.location.line);
    return (struct settlement){0};
}
