#include "confirm/confirm.h"

#include "base/diag.h"
#include "confirm/program/build.h"
#include "confirm/program/executable.h"
#include "confirm/search/search.h"

#include <errno.h>

/* A program that reads nothing does the same in each run. */
enum { SHARE_WITH_INPUT = 20, SHARE_WITHOUT = 1 };

bool confirm_is_possible(void)
{
    return sandbox_check() && engine_check();
}

static bool has_input(const struct search_hints *hints)
{
    return hints->reads_arguments || hints->reads_standard_input || hints->variables.texts.count ||
           hints->files.texts.count;
}

static uint32_t share_of(const struct confirmation *confirmation, const struct searched_program *program,
                         bool needs_findings)
{
    if (needs_findings && !open_targets_in(confirmation, program))
        return 0;
    return has_input(&program->hints) ? SHARE_WITH_INPUT : SHARE_WITHOUT;
}

static bool find_executables(struct confirmation *confirmation, struct jobs *jobs, bool needs_findings,
                             string_vec *executables)
{
    struct coverage_builder builder = {.confirmation = confirmation, .jobs = jobs};
    bool ok = true;
    VEC_EACH (program, &confirmation->programs) {
        char *path = NULL;
        if (ok && share_of(confirmation, program, needs_findings)) {
            path = program->binary ? g_canonicalize_filename(program->binary, NULL)
                                   : program_build(&builder, program);
            ok = path && executable_check(path, program->binary ? program->binary : program->main.file);
        }
        vec_push(executables, path);
    }
    coverage_builder_free(&builder);
    return ok;
}

/* What one program leaves of its time goes to the later ones. */
static bool search_programs(struct confirmation *confirmation, struct jobs *jobs, bool needs_findings,
                            const string_vec *executables)
{
    const struct searched_program *programs = confirmation->programs.items;
    int64_t start = g_get_monotonic_time(), end = start + (int64_t)confirmation->seconds * G_USEC_PER_SEC;
    struct names met = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < confirmation->programs.count && !jobs_interrupted(jobs); i++) {
        uint32_t share = share_of(confirmation, &programs[i], needs_findings), shares = share;
        if (!share)
            continue;
        for (uint32_t later = i + 1; later < confirmation->programs.count; later++)
            shares += share_of(confirmation, &programs[later], needs_findings);
        int64_t now = g_get_monotonic_time();
        ok = search_program(&(struct search_task){.confirmation = confirmation,
                                                  .program = &programs[i],
                                                  .executable = executables->items[i],
                                                  .jobs = jobs,
                                                  .met = &met,
                                                  .start = start,
                                                  .deadline = now + (end - now) / shares * share});
    }
    names_free(&met);
    int64_t used = (g_get_monotonic_time() - start + G_USEC_PER_SEC - 1) / G_USEC_PER_SEC;
    confirmation->seconds_used = (uint32_t)MIN(used, confirmation->seconds);
    return ok;
}

bool confirm_findings(struct confirmation *confirmation)
{
    if (g_mkdir_with_parents(confirmation->folder, 0777) != 0)
        return diag_error("%s: cannot make this folder: %s; name another with --reproducers",
                          confirmation->folder, g_strerror(errno));
    /* With nothing to confirm, all programs are searched for what was not predicted. */
    bool needs_findings = false;
    VEC_EACH (program, &confirmation->programs)
        needs_findings |= open_targets_in(confirmation, program) > 0;
    struct jobs jobs;
    if (!jobs_open(&jobs))
        return false;
    string_vec executables = {0};
    bool ok = find_executables(confirmation, &jobs, needs_findings, &executables) &&
              search_programs(confirmation, &jobs, needs_findings, &executables);
    strings_free(&executables);
    jobs_close(&jobs);
    return ok;
}

void confirmation_free(struct confirmation *confirmation)
{
    VEC_EACH (program, &confirmation->programs) {
        vec_free(&program->units);
        names_free(&program->files);
        search_hints_free(&program->hints);
    }
    vec_free(&confirmation->programs);
    VEC_EACH (target, &confirmation->targets)
        vec_free(&target->types);
    vec_free(&confirmation->targets);
    strings_free(&confirmation->libraries);
    findings_free(&confirmation->unpredicted);
    arena_free(&confirmation->arena);
}
