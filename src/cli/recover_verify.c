/* --verify: compiles the recovered units and, if they are a whole program, runs it beside its original. */
#include "base/diag.h"
#include "cli/recover.h"
#include "project/commands/inputs.h"
#include "project/commands/words.h"
#include "project/exporters/jobs.h"
#include "project/exporters/shortage.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum version { ORIGINAL, RECOVERED, VERSION_COUNT };
enum { MOST_FILE_BYTES = 1 << 28, MOST_SHOWN = 200 };

static const char *const version_names[] = {"original", "recovered"};

struct recovery_check {
    const struct recover_command *command;
    const struct project_request *request;
    const recovered_vec *results;
    struct inputs inputs;
    struct jobs jobs;
    struct arena arena;
    const char *folders[VERSION_COUNT];
    bool met_shortage; /* which is reported, and leaves no verdict */
    char *messages;    /* of the last compiler */
};

struct run_outcome {
    int status;
    char *output;
    gsize length;
};

static const char *path_in(struct recovery_check *v, enum version version, uint32_t index, const char *suffix)
{
    return arena_printf(&v->arena, "%s/%u%s", v->folders[version], index, suffix);
}

static bool meets_shortage(struct recovery_check *v, const char *program, struct child_end end)
{
    end.scratch_error = v->jobs.scratch_error;
    v->met_shortage = shortage_explain("not verified", program, end);
    return v->met_shortage;
}

/* Frees `argv`. */
static bool run_compiler(struct recovery_check *v, string_vec *argv, const char *directory)
{
    const char *log = arena_printf(&v->arena, "%s/log", v->jobs.scratch);
    vec_push(argv, NULL);
    int error = jobs_start(&v->jobs, 0, argv->items, directory, log), status = -1;
    uint32_t id;
    g_clear_pointer(&v->messages, g_free);
    if (error)
        v->messages = g_strdup_printf("cannot start %s: %s\n", argv->items[0], strerror(error));
    else if (!jobs_wait(&v->jobs, &id, &status) || !g_file_get_contents(log, &v->messages, NULL, NULL))
        v->messages = g_strdup("");
    if (status != 0)
        meets_shortage(v, argv->items[0], (struct child_end){error, status, v->messages, 0});
    strings_free(argv);
    return status == 0;
}

/* NULL for a unit from a .gim file. */
static const struct unit_command *command_of(const struct recovery_check *v, const struct unit *unit)
{
    g_autofree char *wanted = recover_source_path(unit);
    VEC_EACH (input, &v->inputs.list) {
        g_autofree char *source =
            input->is_gim ? NULL : g_canonicalize_filename(input->command.source, input->command.directory);
        if (g_strcmp0(source, wanted) == 0)
            return &input->command;
    }
    return NULL;
}

/* These say how to read the source, and have had their effect on the recovered text. */
static bool is_reading_flag(const char *flag)
{
    static const char *const prefixes[] = {
        "-ffixed-",    "-ffree-",  "-std=",    "-ansi", "-fdefault-", "-freal-",        "-finteger-",
        "-fbackslash", "-include", "-imacros", "-D",    "-cpp",       "-fpreprocessed", "-x"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(flag, prefixes[i]))
            return true;
    return false;
}

static void add_compiler(const struct recovery_check *v, const struct recovered *result, string_vec *argv)
{
    const struct unit_command *command = command_of(v, result->unit);
    if (command && command->compiler.count)
        words_add_all(argv, &command->compiler);
    else
        words_add(argv, language_by_id(result->target->language)->compiler);
}

static bool compile(struct recovery_check *v, enum version version, uint32_t index)
{
    const struct recovered *result = &v->results->items[index];
    const struct unit_command *command = command_of(v, result->unit);
    const char *source =
        version == ORIGINAL ? command->source : path_in(v, version, index, result->target->suffix);
    if (version == RECOVERED && !output_write(source, result->source->str)) {
        v->met_shortage = true;
        return false;
    }
    string_vec argv = {0};
    add_compiler(v, result, &argv);
    bool is_dropped = false;
    VEC_EACH (flag, command ? &command->flags : &v->request->flags) {
        if (**flag == '-')
            is_dropped = version == RECOVERED && is_reading_flag(*flag);
        if (!is_dropped)
            words_add(&argv, *flag);
    }
    if (result->target->language == LANGUAGE_FORTRAN) {
        vec_push(&argv, g_strconcat("-J", v->folders[version], NULL));
        if (version == RECOVERED)
            words_add(&argv, "-std=legacy");
    }
    if (version == ORIGINAL && command->forced_language)
        vec_push(&argv, g_strconcat("-x", command->forced_language, NULL));
    const char *rest[] = {"-w", "-c", source, "-o", path_in(v, version, index, ".o")};
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        words_add(&argv, rest[i]);
    if (run_compiler(v, &argv, command ? command->directory : v->folders[version]))
        return true;
    return !v->met_shortage && diag_error("%s: the %s code does not compile:\n%s",
                                          unit_string(result->unit, result->unit->header->source),
                                          version_names[version], g_strchomp(v->messages));
}

static bool compile_all(struct recovery_check *v, enum version version)
{
    v->folders[version] = arena_printf(&v->arena, "%s/%d", v->jobs.scratch, version);
    g_mkdir_with_parents(v->folders[version], 0700); /* if this fails, so does the first write */
    for (uint32_t i = 0; i < v->results->count; i++)
        if (!compile(v, version, i))
            return false;
    return true;
}

static bool link_program(struct recovery_check *v, enum version version)
{
    const struct recovered *linker = v->results->items;
    VEC_EACH (result, v->results)
        if (result->target->language == LANGUAGE_FORTRAN)
            linker = result;
    string_vec argv = {0};
    add_compiler(v, linker, &argv);
    for (uint32_t i = 0; i < v->results->count; i++)
        words_add(&argv, path_in(v, version, i, ".o"));
    words_add_all(&argv, &v->request->flags);
    words_add(&argv, "-lm");
    vec_push(&argv, g_strconcat("-o", v->folders[version], "/program", NULL));
    g_autofree char *here = g_get_current_dir();
    return run_compiler(v, &argv, here);
}

static bool run_program(struct recovery_check *v, enum version version, struct run_outcome *outcome)
{
    g_autofree char *input =
        g_canonicalize_filename(v->command->input ? v->command->input : "/dev/null", NULL);
    struct job_streams streams = {input, path_in(v, version, 0, ".out"), "/dev/null", NULL};
    /* One name for both, since a program may print its own. */
    int error =
        jobs_start_with(&v->jobs, 0, (char *[]){(char *)"./program", NULL}, v->folders[version], streams);
    if (error)
        return !meets_shortage(v, "the program", (struct child_end){.start_error = error}) &&
               diag_error("cannot run the %s program: %s", version_names[version], strerror(error));
    prlimit(vec_last(&v->jobs.running).process, RLIMIT_FSIZE,
            &(struct rlimit){MOST_FILE_BYTES, MOST_FILE_BYTES}, NULL);
    v->jobs.deadline = g_get_monotonic_time() + (int64_t)v->command->time_limit * G_USEC_PER_SEC;
    uint32_t id;
    if (!jobs_wait(&v->jobs, &id, &outcome->status))
        return !jobs_interrupted(&v->jobs) &&
               diag_error(
                   "not verified: the %s program did not end within %d s; see --time-limit and --stdin",
                   version_names[version], v->command->time_limit);
    if (meets_shortage(v, "the program", (struct child_end){.status = outcome->status}))
        return false;
    if (version == ORIGINAL && WIFSIGNALED(outcome->status))
        return diag_error("not verified: the original program died of signal %d (%s)",
                          WTERMSIG(outcome->status), strsignal(WTERMSIG(outcome->status)));
    return g_file_get_contents(streams.output, &outcome->output, &outcome->length, NULL) ||
           diag_error("cannot read the output of the %s program", version_names[version]);
}

static const char *line_at(struct recovery_check *v, const struct run_outcome *outcome, size_t start)
{
    const char *text = outcome->output + start;
    return start == outcome->length
               ? "(the end of the output)"
               : arena_printf(&v->arena, "%.*s", (int)MIN(strcspn(text, "\n"), MOST_SHOWN), text);
}

static const char *ending(struct recovery_check *v, int status)
{
    return WIFSIGNALED(status) ? arena_printf(&v->arena, "signal %d", WTERMSIG(status))
                               : arena_printf(&v->arena, "exit status %d", WEXITSTATUS(status));
}

static bool compare(struct recovery_check *v, const struct run_outcome *a, const struct run_outcome *b)
{
    size_t at = 0, line_start = 0, lines = 0;
    for (; at < a->length && at < b->length && a->output[at] == b->output[at]; at++)
        if (a->output[at] == '\n') {
            line_start = at + 1;
            lines++;
        }
    if (at < a->length || at < b->length)
        return diag_error(
            "the programs differ at line %zu of their output:\n  original:  %s\n  recovered: %s", lines + 1,
            line_at(v, a, line_start), line_at(v, b, line_start));
    if (a->status != b->status)
        return diag_error("the programs differ: the original ends with %s, the recovered one with %s",
                          ending(v, a->status), ending(v, b->status));
    lines += line_start < at;
    diag_note("verified: both programs ran, with the same standard output (%zu line%s) and %s", lines,
              lines == 1 ? "" : "s", ending(v, a->status));
    return true;
}

static const char *why_not_run(const struct recovery_check *v)
{
    unsigned mains = 0;
    VEC_EACH (result, v->results) {
        const struct unit *unit = result->unit;
        if (!command_of(v, unit))
            return "a .gim file has no original to run";
        for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++)
            mains +=
                unit->decls[id].value && g_str_equal(unit_string(unit, unit->decls[id].link_name), "main");
    }
    return mains == 1 ? NULL : mains ? "there are several main programs" : "there is no main program";
}

static enum exit_status verify(struct recovery_check *v)
{
    if (!compile_all(v, RECOVERED))
        return EXIT_FINDINGS;
    const char *reason = why_not_run(v);
    if (!reason && !compile_all(v, ORIGINAL))
        return EXIT_TROUBLE;
    if (!reason && !link_program(v, ORIGINAL))
        reason = "the original does not link; add its other sources, or its libraries after `--`";
    if (v->met_shortage)
        return EXIT_TROUBLE;
    if (reason) {
        diag_note("verified only that the recovered code compiles: %s", reason);
        return EXIT_CLEAN;
    }
    if (!link_program(v, RECOVERED)) {
        if (!v->met_shortage)
            diag_error("the recovered program does not link:\n%s", g_strchomp(v->messages));
        return EXIT_FINDINGS;
    }
    struct run_outcome original = {0}, recovered = {0};
    enum exit_status status = EXIT_TROUBLE;
    if (run_program(v, ORIGINAL, &original))
        status = run_program(v, RECOVERED, &recovered) && compare(v, &original, &recovered) ? EXIT_CLEAN
                                                                                            : EXIT_FINDINGS;
    g_free(original.output);
    g_free(recovered.output);
    return status;
}

enum exit_status recover_verify(const struct recover_command *command, const struct options *options,
                                const recovered_vec *results)
{
    string_vec failed = {0};
    struct recovery_check v = {
        .command = command, .request = &options->request, .results = results, .inputs.failed = &failed};
    enum exit_status status = EXIT_TROUBLE;
    if (project_gather_inputs(&v.inputs, v.request) && jobs_open(&v.jobs)) {
        status = verify(&v);
        if (v.met_shortage)
            status = EXIT_TROUBLE;
        jobs_close(&v.jobs);
    }
    inputs_free(&v.inputs);
    strings_free(&failed);
    arena_free(&v.arena);
    g_free(v.messages);
    return status;
}
