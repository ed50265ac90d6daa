/* Tasks end in any order, but are delivered (loaded, or reported) strictly in the order of the inputs.
 * That makes both the units and the errors the same for any number of jobs. */
#include "project/exporters/export.h"

#include "base/diag.h"
#include "project/binaries/binary.h"
#include "project/cache/cache.h"
#include "project/commands/words.h"
#include "project/exporters/jobs.h"
#include "project/exporters/progress.h"
#include "project/exporters/shortage.h"
#include "project/exporters/stages.h"
#include "project/exporters/toolbox.h"
#include "project/precompiled/shared_header.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum task_state {
    TASK_WAITING,
    TASK_RUNNING,
    TASK_DEFERRED,  /* until the next round: it lacks a module */
    TASK_EXPECTANT, /* until the next round: its cache entry lacks a module */
    TASK_UNSETTLED, /* it has ended, but a later unit may yet make or change a module that it looked for */
    TASK_READY,
    TASK_FAILED,
};

struct task {
    struct input *input;
    const struct exporter *exporter;
    const struct export_tool *tool;
    enum task_state state;
    struct export_paths paths;
    const char *log;
    struct rehearsal rehearsal;
    char *cache_entry;
    uint32_t keyed_foreign_flags; /* how many were known when the entry was named */
    GBytes *cached;
    footprint steps;
    struct cache_extras extras;
    bool expects_nothing, has_failed;
    uint32_t repeats;
    struct sharing_unit sharing;
    int start_error; /* an errno */
    struct export_failure failure;
};

struct export_run {
    struct project *project;
    const struct project_request *request;
    VEC(struct task) tasks;
    uint32_t delivered;         /* tasks before this one are loaded or reported */
    uint32_t exported, sources; /* for the progress line */
    struct arena arena;
    struct jobs jobs;
    struct cache cache;
    struct modules modules;
    shared_header_vec headers; /* their jobs are numbered after the tasks */
    uint32_t headers_started;
    struct progress progress;
};

static bool must_stop(const struct export_run *run)
{
    return run->project->failed.count && !run->request->keep_going;
}

static void report_failure(const struct export_run *run, const struct task *task)
{
    const struct input *input = task->input;
    struct child_end end = {task->start_error, task->failure.status, task->failure.messages,
                            run->jobs.scratch_error};
    if (shortage_explain(input->name, task->tool->program.items[0], end))
        return;
    if (task->start_error) {
        diag_error("%s: cannot start %s in %s: %s", input->name, task->tool->program.items[0],
                   input->command.directory, strerror(task->start_error));
        return;
    }
    const struct unit_command *command = &input->command;
    if (command->after &&
        stages_explain(input->name, command->after, &command->flags, task->failure.messages))
        return;
    fputs(task->failure.messages, stderr);
    task->exporter->explain(task->tool, &input->command, input->name, &task->failure);
}

static bool load(struct unit_set *set, const struct task *task, const char *path, const char *after)
{
    if (task->cached)
        return unit_set_add_mapped(set, task->cached, task->input->name);
    return task->input->is_binary ? binary_load(set, path, after)
                                  : unit_set_load(set, path, task->input->name);
}

static void deliver(struct export_run *run, const struct task *task)
{
    const struct input *input = task->input;
    progress_clear(&run->progress);
    if (task->state == TASK_FAILED)
        report_failure(run, task);
    const char *path = input->is_gim ? input->name : task->paths.output;
    struct unit_set *set = &run->project->set;
    uint32_t first = set->units.count;
    const char *after = input->is_gim ? run->request->after : NULL;
    if (task->state == TASK_FAILED || !load(set, task, path, after) ||
        (after && !input->is_binary && !stages_select(set, first, input->name, after)))
        words_add(&run->project->failed, input->name);
    for (uint32_t unit = first; unit < set->units.count; unit++)
        set->units.items[unit].is_stored = input->is_gim;
    if (!input->is_gim)
        unlink(path);
}

static void deliver_ended(struct export_run *run)
{
    for (; run->delivered < run->tasks.count && !must_stop(run); run->delivered++) {
        const struct task *task = &run->tasks.items[run->delivered];
        if (task->state != TASK_READY && task->state != TASK_FAILED)
            break;
        deliver(run, task);
    }
}

static bool is_fortran(const struct task *task)
{
    return task->input->command.language->id == LANGUAGE_FORTRAN;
}

static void forget_outcome(struct task *task)
{
    g_clear_pointer(&task->cached, g_bytes_unref);
    vec_free(&task->steps);
    cache_extras_free(&task->extras);
}

static void store(struct export_run *run, struct task *task)
{
    if (!task->steps.count || modules_are_contested(&run->modules, &task->extras.modules))
        return;
    const string_vec *foreign = &task->input->command.foreign_flags;
    for (uint32_t i = task->keyed_foreign_flags; i < foreign->count; i++)
        words_add(&task->extras.foreign_flags, foreign->items[i]);
    cache_store(&run->cache, task->cache_entry, &task->steps, &task->extras, task->paths.output);
}

static void settle(struct export_run *run, struct task *task)
{
    task->state = task->has_failed ? TASK_FAILED : TASK_READY;
    if (task->cached) {
        words_add_all(&task->input->command.foreign_flags, &task->extras.foreign_flags);
        run->project->counts.cached++;
    } else if (!task->has_failed) {
        store(run, task);
        run->project->counts.exported++;
        run->project->counts.precompiled += task->paths.precompiled != NULL;
    }
    vec_free(&task->steps);
    cache_extras_free(&task->extras);
}

static void end_task(struct export_run *run, struct task *task, bool has_failed)
{
    const struct module_traffic *traffic = &task->extras.modules;
    task->has_failed = has_failed;
    run->exported++;
    modules_claim(&run->modules, traffic, (uint32_t)(task - run->tasks.items));
    if (traffic->used.count || (traffic->made.count && !has_failed))
        task->state = TASK_UNSETTLED;
    else
        settle(run, task);
}

static void fetch(struct export_run *run, struct task *task)
{
    forget_outcome(task);
    task->cached = task->cache_entry ? cache_fetch(&run->cache, task->cache_entry, &task->extras) : NULL;
    if (!task->cached)
        return;
    enum module_match match = modules_match(&run->modules, &task->extras.modules);
    if (match == MODULES_SAME && modules_restore(&run->modules, &task->extras.modules)) {
        end_task(run, task, false);
        return;
    }
    forget_outcome(task);
    if (match == MODULES_MISSING && !task->expects_nothing)
        task->state = TASK_EXPECTANT;
}

static void spawn(struct export_run *run, uint32_t id)
{
    struct task *task = &run->tasks.items[id];
    const struct unit_command *command = &task->input->command;
    string_vec argv = {0};
    task->exporter->add_arguments(&argv, task->tool, command, &task->paths);
    forget_outcome(task);
    unlink(task->paths.output);
    task->state = TASK_RUNNING;
    bool is_traced = task->cache_entry || is_fortran(task);
    task->start_error = trace_start(&run->jobs, &argv,
                                    (struct traced_job){id, task->exporter, command, task->log, is_traced});
    if (task->start_error)
        end_task(run, task, true);
}

static void start(struct export_run *run, uint32_t id)
{
    struct task *task = &run->tasks.items[id];
    const struct shared_header *shared = task->sharing.precompiled;
    if (task->state == TASK_WAITING && is_fortran(task)) /* its entry may fit once other units have ended */
        fetch(run, task);
    if (task->state != TASK_WAITING || (shared && shared->state == SHARED_PENDING))
        return;
    task->paths.precompiled = shared && shared_header_suits(&task->sharing) ? shared->header : NULL;
    spawn(run, id);
}

static void start_header(struct export_run *run, uint32_t number)
{
    struct shared_header *header = run->headers.items[number];
    if (header->state != SHARED_PENDING)
        return;
    string_vec argv = {0};
    shared_header_add_arguments(&argv, header);
    struct traced_job job = {run->tasks.count + number, &gcc_exporter, header->command, "/dev/null",
                             run->request->cache != NULL};
    if (trace_start(&run->jobs, &argv, job))
        shared_header_end(header, false);
}

static void finish_header(struct export_run *run, uint32_t id, int status)
{
    struct shared_header *header = run->headers.items[id - run->tasks.count];
    trace_take(&header->trace, &run->jobs, id);
    shared_header_end(header, status == 0);
}

static void take_trace(struct export_run *run, uint32_t id, bool has_exported)
{
    struct task *task = &run->tasks.items[id];
    struct trace trace;
    trace_take(&trace, &run->jobs, id);
    modules_take(&run->modules, &trace, &task->extras.modules);
    const struct traced_export export = {&task->input->command, &task->paths, &trace,
                                         task->paths.precompiled ? &task->sharing.precompiled->trace : NULL};
    if (has_exported && task->cache_entry && rehearsal_holds(&task->rehearsal, &trace))
        footprint_take(&task->steps, &run->cache.survey, &export);
    trace_free(&trace);
}

static void finish(struct export_run *run, uint32_t id, int status)
{
    struct task *task = &run->tasks.items[id];
    g_autofree char *messages = NULL;
    if (!g_file_get_contents(task->log, &messages, NULL, NULL))
        messages = g_strdup("");
    bool has_exported = status == 0 && access(task->paths.output, F_OK) == 0;
    take_trace(run, id, has_exported);
    if (has_exported) {
        end_task(run, task, false);
        return;
    }
    if (task->paths.precompiled) { /* only the user's own command decides that a unit fails, and how */
        task->paths.precompiled = NULL;
        spawn(run, id);
        return;
    }
    task->failure = (struct export_failure){status, arena_string(&run->arena, messages)};
    switch (task->exporter->plan_retry(task->tool, &task->input->command, &task->failure)) {
    case RETRY_NOW: spawn(run, id); break;
    case RETRY_AFTER_OTHERS: task->state = TASK_DEFERRED; break;
    case RETRY_NEVER: end_task(run, task, true); break;
    }
}

static unsigned most_jobs(const struct export_run *run)
{
    return run->request->jobs ? run->request->jobs : g_get_num_processors();
}

/* Tries each waiting task once. False if the run must end. */
static bool run_round(struct export_run *run)
{
    unsigned most = most_jobs(run);
    for (uint32_t next = run->delivered;;) {
        deliver_ended(run);
        if (must_stop(run) || jobs_interrupted(&run->jobs))
            return false;
        if (run->headers_started < run->headers.count && run->jobs.running.count < most) {
            start_header(run, run->headers_started++);
            continue;
        }
        if (next < run->tasks.count && run->jobs.running.count < most) {
            start(run, next++);
            continue;
        }
        if (run->jobs.running.count == 0)
            return true;
        uint32_t id = vec_last(&run->jobs.running).id;
        progress_show(&run->progress, run->exported, run->sources,
                      id < run->tasks.count ? run->tasks.items[id].input->name : "standard headers");
        int status;
        if (!jobs_wait(&run->jobs, &id, &status))
            continue;
        if (id < run->tasks.count) {
            finish(run, id, status);
        } else {
            finish_header(run, id, status);
            next = run->delivered; /* its units were passed over */
        }
    }
}

/* Such a unit may have read a module that the user's build left, before the run made that module afresh.
 * Only modules that use each other need more repeats than there are units. */
static bool repeat_outdated(struct export_run *run)
{
    bool has_repeated = false;
    VEC_EACH (task, &run->tasks) {
        if (task->state != TASK_UNSETTLED || task->repeats > run->tasks.count ||
            modules_are_contested(&run->modules, &task->extras.modules) ||
            modules_match(&run->modules, &task->extras.modules) == MODULES_SAME)
            continue;
        task->state = TASK_WAITING;
        task->repeats++;
        run->exported--;
        has_repeated = true;
    }
    return has_repeated;
}

/* Without progress, the modules that cache entries lack will not come, but an export may do without them. */
static bool resume_postponed(struct export_run *run, bool has_progressed)
{
    bool has_resumed = false;
    VEC_EACH (task, &run->tasks) {
        if (task->state == TASK_EXPECTANT || (task->state == TASK_DEFERRED && has_progressed)) {
            task->state = TASK_WAITING;
            task->expects_nothing |= !has_progressed;
            has_resumed = true;
        }
    }
    return has_resumed;
}

static void run_rounds(struct export_run *run)
{
    for (bool goes_on = true; goes_on;) {
        uint32_t before = run->exported;
        if (!run_round(run))
            return;
        goes_on = resume_postponed(run, run->exported > before);
        goes_on |= repeat_outdated(run);
    }
    bool has_waited_in_vain = false;
    VEC_EACH (task, &run->tasks) {
        has_waited_in_vain |= task->state == TASK_DEFERRED;
        task->has_failed |= task->state == TASK_DEFERRED;
        if (task->state == TASK_DEFERRED || task->state == TASK_UNSETTLED)
            settle(run, task);
    }
    deliver_ended(run);
    /* The cause of a vain wait may be a later failure, so all are shown. */
    while (has_waited_in_vain && run->delivered < run->tasks.count)
        deliver(run, &run->tasks.items[run->delivered++]);
}

static const struct exporter *exporter_for(const struct export_run *run, const struct input *input)
{
    bool is_c = !input->is_gim && input->command.language->id == LANGUAGE_C;
    return is_c && run->request->keeps_sizeof ? &clang_exporter : &gcc_exporter;
}

static void plan_tasks(struct export_run *run, struct inputs *inputs, struct toolbox *toolbox)
{
    VEC_EACH (input, &inputs->list) {
        input->command.after = run->request->after;
        const struct exporter *exporter = exporter_for(run, input);
        const struct export_tool *tool = input->is_gim ? NULL : toolbox_find(toolbox, exporter, input);
        if (input->is_gim || tool)
            vec_push(&run->tasks, (struct task){.input = input,
                                                .exporter = exporter,
                                                .tool = tool,
                                                .state = tool ? TASK_WAITING : TASK_READY});
        else
            words_add(&run->project->failed, input->name);
        run->sources += tool != NULL;
    }
}

static void name_files(struct export_run *run, uint32_t id)
{
    struct task *task = &run->tasks.items[id];
    const char *scratch = run->jobs.scratch;
    task->paths = (struct export_paths){.output = arena_printf(&run->arena, "%s/%u.gim", scratch, id),
                                        .scratch = scratch};
    task->log = arena_printf(&run->arena, "%s/%u.log", scratch, id);
}

/* All scripts have run before any file is surveyed, since they may write headers. */
static void consult_cache(struct export_run *run)
{
    rehearsals units = {0};
    VEC_EACH (task, &run->tasks) {
        task->rehearsal = (struct rehearsal){
            .exporter = task->exporter, .tool = task->tool, .command = &task->input->command};
        if (task->tool)
            vec_push(&units, &task->rehearsal);
    }
    rehearse(&units, &run->jobs, most_jobs(run));
    vec_free(&units);
    VEC_EACH (task, &run->tasks) {
        task->cache_entry = cache_entry_path(&run->cache, &task->rehearsal);
        task->keyed_foreign_flags = task->input->command.foreign_flags.count;
        if (task->cache_entry && !is_fortran(task) && !jobs_interrupted(&run->jobs))
            fetch(run, task);
    }
}

static void plan_headers(struct export_run *run)
{
    sharing_units units = {0};
    VEC_EACH (task, &run->tasks) {
        task->sharing = (struct sharing_unit){.tool = task->tool, .command = &task->input->command};
        if (task->state == TASK_WAITING)
            vec_push(&units, &task->sharing);
    }
    shared_headers_plan(&run->headers, &units, run->jobs.scratch);
    vec_free(&units);
}

static bool export_tasks(struct export_run *run)
{
    if (!jobs_open(&run->jobs))
        return false;
    if (run->request->cache)
        cache_open(&run->cache, run->request->cache, run->request->cache_size);
    for (uint32_t id = 0; id < run->tasks.count; id++)
        if (run->tasks.items[id].tool)
            name_files(run, id);
    modules_open(&run->modules, run->jobs.scratch);
    if (run->request->cache)
        consult_cache(run);
    if (!run->request->never_precompiles)
        plan_headers(run);
    run_rounds(run);
    progress_clear(&run->progress);
    if (run->request->cache)
        cache_close(&run->cache);
    modules_close(&run->modules);
    bool is_interrupted = jobs_interrupted(&run->jobs);
    jobs_close(&run->jobs);
    return !is_interrupted;
}

bool export_inputs(struct project *project, struct inputs *inputs, const struct project_request *request)
{
    struct export_run run = {.project = project, .request = request};
    struct toolbox toolbox;
    toolbox_open(&toolbox);
    plan_tasks(&run, inputs, &toolbox);
    /* Inputs that are all .gim files end here, with no need of a scratch folder. */
    deliver_ended(&run);
    bool ok = must_stop(&run) || run.sources == 0 || export_tasks(&run);
    VEC_EACH (task, &run.tasks) {
        g_free(task->cache_entry);
        rehearsal_free(&task->rehearsal);
        forget_outcome(task);
        preamble_free(&task->sharing.preamble);
    }
    VEC_EACH (header, &run.headers)
        shared_header_free(*header);
    vec_free(&run.headers);
    vec_free(&run.tasks);
    arena_free(&run.arena);
    toolbox_close(&toolbox);
    return ok;
}
