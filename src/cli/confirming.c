#include "cli/confirming.h"

#include "base/diag.h"
#include "report/fingerprint.h"
#include "throws/hints/hints.h"

enum { MOST_SECONDS = 1000000, FOLDER_HASH_DIGITS = 8 };

/* One for each working directory, and outside it. */
static char *default_folder(void)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *base = g_path_get_basename(here);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, here, -1);
    g_autofree char *name = g_strdup_printf("%.100s-%.*s", base, FOLDER_HASH_DIGITS, hash);
    return g_build_filename(g_get_user_cache_dir(), "gimlet", "reproducers", name, NULL);
}

bool confirming_prepare(struct confirming *confirming, const struct reporting *reporting)
{
    if (!confirming->seconds)
        return (!confirming->folder && !reporting->fails_on_confirmed_only) ||
               diag_error("%s needs --confirm SECONDS",
                          confirming->folder ? "--reproducers" : "--fail-on confirmed");
    guint64 seconds;
    if (!g_ascii_string_to_unsigned(confirming->seconds, 10, 1, MOST_SECONDS, &seconds, NULL))
        return diag_error("--confirm takes a whole number of seconds from 1 to %d, not '%s'", MOST_SECONDS,
                          confirming->seconds);
    if (!confirming->folder)
        confirming->folder = default_folder();
    const char *folder = confirming->folder;
    if (!*folder || (g_file_test(folder, G_FILE_TEST_EXISTS) && !g_file_test(folder, G_FILE_TEST_IS_DIR)))
        return diag_error("--reproducers takes a folder, which '%s' is not", folder);
    confirming->confirmation.seconds = (uint32_t)seconds;
    confirming->confirmation.folder = folder;
    return confirm_is_possible();
}

static bool is_abort(const struct finding *finding)
{
    return g_str_has_prefix(finding->rule, "terminate-") || g_str_equal(finding->rule, "abort-in-handler");
}

static void add_throw(struct confirm_target *target, const struct throw_answer *throw)
{
    VEC_EACH (termination, &throw->terminations) {
        if (!g_str_equal(termination->rule, target->finding->rule))
            continue;
        target->callee = throw->callee;
        target->end_line = MAX(target->end_line, throw->end_line);
        target->takes_any_type |= g_str_equal(throw->type, "(unknown)");
        if (!g_str_equal(throw->type, "(nothing)"))
            vec_push(&target->types, throw->type);
        return;
    }
}

static void add_targets(struct confirmation *confirmation, finding_vec *findings,
                        const struct throws_answers *answers)
{
    VEC_EACH (finding, findings) {
        if (!is_abort(finding))
            continue;
        struct confirm_target target = {.finding = finding};
        VEC_EACH (throw, &answers->throws)
            if (throw->location.line == finding->location.line &&
                location_compare(&throw->location, &finding->location) == 0)
                add_throw(&target, throw);
        vec_push(&confirmation->targets, target);
    }
}

static const char *executable_with(const struct linkage *linkage, unit_id unit)
{
    for (uint32_t i = 0; i < linkage->binary_count; i++)
        if (linkage->binaries[i].is_executable && ids_contain(&linkage->binaries[i].units, unit))
            return linkage->binaries[i].path;
    return NULL;
}

static void add_program(struct confirmation *confirmation, struct throws_answers *answers,
                        const struct program *program)
{
    struct linkage *linkage = program->linkage;
    struct searched_program searched = {
        .main = definition_location(linkage, program->main),
        .binary = executable_with(linkage, linkage->definitions.items[program->main].unit)};
    for (unit_id unit = 0; unit < linkage->unit_count; unit++) {
        if (program->members[unit] == MEMBER_OF_NONE)
            continue;
        vec_push(&searched.units, &linkage->units[unit]);
        add_users_files(&searched.files, linkage, unit);
    }
    search_hints_find(&searched.hints, answers, program);
    vec_push(&confirmation->programs, searched);
}

static const char *summarise(struct confirmation *confirmation)
{
    uint32_t confirmed = 0, open = 0, unpredicted = confirmation->unpredicted.count;
    VEC_EACH (target, &confirmation->targets) {
        confirmed += target->finding->reproducer != NULL;
        open += target_is_open(target);
    }
    g_autofree char *surprises =
        g_strdup_printf(", and found %u unpredicted abort%s", unpredicted, unpredicted == 1 ? "" : "s");
    return arena_printf(&confirmation->arena, "a search of %u s confirmed %u of %u%s%s",
                        confirmation->seconds_used, confirmed, confirmed + open, unpredicted ? surprises : "",
                        open || !confirmed ? " (not confirmed never means cleared)" : "");
}

/* They go first, and the targets' pointers end here. */
static void add_unpredicted(struct confirmation *confirmation, finding_vec *findings,
                            struct reporting *reporting)
{
    finding_vec *unpredicted = &confirmation->unpredicted;
    if (!unpredicted->count)
        return;
    diag_warning("the search found %u abort%s that gimlet did not predict; see [" RULE_UNPREDICTED_ABORT "]",
                 unpredicted->count, unpredicted->count == 1 ? "" : "s");
    findings_sort(unpredicted);
    fingerprints_assign(unpredicted, &reporting->sources, &reporting->arena);
    VEC_EACH (finding, findings)
        vec_push(unpredicted, *finding);
    vec_free(findings);
    *findings = *unpredicted;
    *unpredicted = (finding_vec){0};
}

bool confirming_run(struct confirming *confirming, struct throws_answers *answers,
                    const struct program_set *programs, struct reporting *reporting,
                    const struct project_request *request)
{
    struct confirmation *confirmation = &confirming->confirmation;
    if (!confirming->seconds)
        return true;
    confirmation->request = request;
    confirmation->files = &reporting->files;
    VEC_EACH (program, &programs->programs)
        if (program->main != NO_ID)
            add_program(confirmation, answers, program);
    if (!confirmation->programs.count)
        return diag_error("--confirm needs a program to run, and the inputs are a library; add a source with "
                          "a main that calls it");
    VEC_EACH (library, &answers->libraries)
        if (!library->is_runtime)
            vec_push(&confirmation->libraries, g_strdup(library->path));
    add_targets(confirmation, &answers->findings, answers);
    add_targets(confirmation, &reporting->omissions.suppressed, answers);
    bool ok = confirm_findings(confirmation);
    reporting->omissions.search = ok ? summarise(confirmation) : "the search for inputs failed";
    if (ok)
        diag_note("the reproducers and the corpus are in %s", confirmation->folder);
    add_unpredicted(confirmation, &answers->findings, reporting);
    return ok;
}

void confirming_free(struct confirming *confirming)
{
    confirmation_free(&confirming->confirmation);
    g_free(confirming->seconds);
    g_free(confirming->folder);
}
