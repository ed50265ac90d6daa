#include "confirm/program/build.h"

#include "base/diag.h"
#include "confirm/program/executable.h"
#include "project/binaries/instrument.h"
#include "project/binaries/link_search.h"
#include "project/commands/environment.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/exporters/gcc_tool.h"
#include "project/exporters/progress.h"

enum { LONGEST_LOG = 2000 };

static struct unit_command *command_of(struct coverage_builder *builder, uint32_t input)
{
    return &builder->inputs.list.items[input].command;
}

/* A source that is compiled in several ways is told apart by its object. */
static uint32_t find_input(struct coverage_builder *builder, const struct unit *unit)
{
    const char *directory = unit_string(unit, unit->header->directory);
    const char *object = unit_string(unit, unit->header->object);
    g_autofree char *source = path_resolved(directory, unit_string(unit, unit->header->source));
    g_autofree char *name = g_path_get_basename(unit_string(unit, unit->header->source));
    uint32_t found = NO_ID;
    for (uint32_t i = 0; !unit->is_stored && i < builder->inputs.list.count; i++) {
        const struct unit_command *command = command_of(builder, i);
        if (builder->inputs.list.items[i].is_gim || !g_str_has_suffix(command->source, name))
            continue;
        g_autofree char *other = path_resolved(command->directory, command->source);
        if (g_str_equal(source, other) && (found == NO_ID || g_strcmp0(command->object, object) == 0))
            found = i;
    }
    return found;
}

static char *product_path(const struct coverage_builder *builder, uint32_t input, const char *suffix)
{
    return g_strdup_printf("%s/%u.%s", builder->jobs->scratch, input, suffix);
}

static void add_compiler(struct coverage_builder *builder, string_vec *words,
                         const struct unit_command *command)
{
    if (!command->compiler.count || gcc_is_clang(command, builder->probes))
        words_add(words, command->language->compiler);
    else
        words_add_all(words, &command->compiler);
}

/* Takes the words. */
static bool start(struct coverage_builder *builder, uint32_t id, string_vec *words, const char *directory,
                  const struct unit_command *command)
{
    char *program = environment_find_program(&command->environment, command->directory, words->items[0]);
    g_free(words->items[0]);
    words->items[0] = program;
    vec_push(words, NULL);
    g_autofree char *log = product_path(builder, id, "log");
    int error = jobs_start_with(builder->jobs, id, words->items, directory,
                                (struct job_streams){"/dev/null", log, NULL, &command->environment});
    if (error)
        diag_error("cannot run %s: %s", program, g_strerror(error));
    strings_free(words);
    return !error;
}

static bool start_compiler(struct coverage_builder *builder, uint32_t input)
{
    const struct unit_command *command = command_of(builder, input);
    string_vec words = {0};
    add_compiler(builder, &words, command);
    /* Unless the unit has a level of its own: unoptimised templates make a search several times slower. */
    words_add(&words, "-O1");
    words_add_all(&words, &command->flags);
    instrument_command(&words);
    if (command->forced_language)
        words_add_each(&words, (const char *[]){"-x", command->forced_language, NULL});
    words_add_each(&words, (const char *[]){"-w", "-c", command->source, "-o", NULL});
    vec_push(&words, product_path(builder, input, "o"));
    return start(builder, input, &words, command->directory, command);
}

static char *read_log(const struct coverage_builder *builder, uint32_t id)
{
    g_autofree char *path = product_path(builder, id, "log");
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(g_strndup(text, LONGEST_LOG))
                                                        : g_strdup("");
}

/* As in the export, flags that GCC refuses are dropped. */
static bool compile_again(struct coverage_builder *builder, uint32_t input)
{
    g_autofree char *log = read_log(builder, input);
    string_vec refused = {0};
    bool has_changed = flags_drop_refused(&command_of(builder, input)->flags, &refused, log);
    strings_free(&refused);
    if (has_changed)
        return start_compiler(builder, input);
    return diag_error("%s: does not compile with coverage; " INSTRUMENT_REMEDY "\n%s",
                      builder->inputs.list.items[input].name, log);
}

static bool compile(struct coverage_builder *builder, const id_vec *inputs)
{
    struct jobs *jobs = builder->jobs;
    unsigned most = builder->confirmation->request->jobs;
    most = most ? most : g_get_num_processors();
    struct progress progress = {0};
    bool ok = true;
    for (uint32_t next = 0; ok && (next < inputs->count || jobs->running.count);) {
        if (next < inputs->count && jobs->running.count < most) {
            uint32_t input = inputs->items[next++];
            ok = builder->is_compiled[input] || start_compiler(builder, input);
            builder->is_compiled[input] = true;
            continue;
        }
        g_autofree char *line =
            g_strdup_printf("[%u/%u] building with coverage", next - jobs->running.count, inputs->count);
        progress_show_text(&progress, line);
        uint32_t ended;
        int status;
        ok = jobs_wait(jobs, &ended, &status);
        progress_clear(&progress);
        ok = ok && (status == 0 || compile_again(builder, ended));
    }
    return ok;
}

static void add_run_path(string_vec *words, const char *folder)
{
    words_add_each(words, (const char *[]){"-Xlinker", "-rpath", "-Xlinker", NULL});
    vec_push(words, g_canonicalize_filename(folder, NULL));
}

/* Those of a unit's flags that make the driver link something. */
static void add_implied_libraries(string_vec *words, const struct unit_command *command)
{
    static const char *const prefixes[] = {"-pthread", "-fopenmp",   "-fopenacc",
                                           "-fgnu-tm", "--sysroot=", NULL};
    VEC_EACH (flag, &command->flags)
        if (word_has_prefix(*flag, prefixes))
            words_add(words, *flag);
    if (command->language->id == LANGUAGE_FORTRAN)
        words_add(words, "-lgfortran");
}

static void add_users_libraries(string_vec *words, const struct confirmation *confirmation)
{
    static const char *const prefixes[] = {"-l", "-L", "-Wl,", "-Xlinker", NULL};
    string_vec given = {0}, flags = {0};
    words_add_all(&given, &confirmation->request->flags);
    words_expand_response_files(&given, ".", NULL);
    flags_shorten(&flags, &given, 0);
    for (uint32_t at = 0; at < flags.count; at++) {
        const char *flag = flags.items[at];
        const char *value = flag_takes_value(flag) && at + 1 < flags.count ? flags.items[++at] : NULL;
        if (word_has_prefix(flag, prefixes))
            words_add_each(words, (const char *[]){flag, value, NULL});
        if (g_str_has_prefix(flag, "-L"))
            add_run_path(words, value ? value : flag + strlen("-L"));
    }
    VEC_EACH (library, &confirmation->libraries) {
        vec_push(words, g_canonicalize_filename(*library, NULL));
        g_autofree char *folder = g_path_get_dirname(*library);
        add_run_path(words, folder);
    }
    strings_free(&given);
    strings_free(&flags);
}

static bool link_program(struct coverage_builder *builder, const struct searched_program *program,
                         const id_vec *inputs, const char *executable)
{
    const struct unit_command *driver = command_of(builder, inputs->items[0]);
    VEC_EACH (input, inputs)
        if (command_of(builder, *input)->language->id == LANGUAGE_CXX)
            driver = command_of(builder, *input);
    string_vec words = {0};
    add_compiler(builder, &words, driver);
    words_add_each(&words, (const char *[]){"-o", executable, "-Wl,--start-group", NULL});
    VEC_EACH (input, inputs)
        vec_push(&words, product_path(builder, *input, "o"));
    add_users_libraries(&words, builder->confirmation);
    VEC_EACH (input, inputs)
        add_implied_libraries(&words, command_of(builder, *input));
    /* This takes objects of any code model, and a database may compile C++ with the driver for C. */
    words_add_each(&words, (const char *[]){"-Wl,--end-group", "-no-pie", "-lstdc++", "-lm", NULL});
    g_autofree char *here = g_get_current_dir();
    uint32_t id = NO_ID;
    int status;
    if (!start(builder, id, &words, here, driver) || !jobs_wait(builder->jobs, &id, &status))
        return false;
    g_autofree char *log = read_log(builder, id);
    return status == 0 ||
           diag_error("%s: its program does not link; name its libraries after `--`, or " INSTRUMENT_REMEDY
                      "\n%s",
                      program->main.file, log);
}

static bool open_builder(struct coverage_builder *builder)
{
    builder->probes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    builder->inputs.failed = &builder->refused_inputs;
    bool ok = project_gather_inputs(&builder->inputs, builder->confirmation->request);
    builder->is_compiled = g_new0(bool, builder->inputs.list.count);
    return ok;
}

char *program_build(struct coverage_builder *builder, const struct searched_program *program)
{
    bool ok = builder->probes || open_builder(builder);
    id_vec inputs = {0};
    for (uint32_t i = 0; ok && i < program->units.count; i++) {
        const struct unit *unit = program->units.items[i];
        vec_push(&inputs, find_input(builder, unit));
        ok = vec_last(&inputs) != NO_ID ||
             diag_error("%s: came without its compiler's command, so --confirm cannot build it; give the "
                        "sources, or " INSTRUMENT_REMEDY,
                        unit_string(unit, unit->header->source));
    }
    g_autofree char *executable = product_path(builder, builder->program_count++, "program");
    ok = ok && inputs.count && compile(builder, &inputs) &&
         link_program(builder, program, &inputs, executable);
    vec_free(&inputs);
    return ok ? g_steal_pointer(&executable) : NULL;
}

void coverage_builder_free(struct coverage_builder *builder)
{
    inputs_free(&builder->inputs);
    strings_free(&builder->refused_inputs);
    g_free(builder->is_compiled);
    if (builder->probes)
        g_hash_table_unref(builder->probes);
}
