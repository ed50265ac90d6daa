#include "cli/options.h"

#include "base/diag.h"
#include "cli/output_names.h"
#include "project/cache/trim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void take_all(string_vec *strings, char **words)
{
    for (; words && *words; words++)
        vec_push(strings, g_strdup(*words));
}

static bool choose_format(struct options *options, const struct command_syntax *syntax, const char *format)
{
    if (!format && syntax->formats)
        format = format_by_suffix(options->output, syntax->formats);
    for (const char *const *known = syntax->formats; known && *known && !options->format; known++)
        if (!format || strcmp(format, *known) == 0)
            options->format = *known;
    if (options->format || !format)
        return true;
    g_autofree char *known = g_strjoinv(", ", (char **)syntax->formats);
    return diag_error("unknown format '%s'; `gimlet %s` writes %s", format, syntax->name, known);
}

static bool needs_input(const struct command_syntax *syntax)
{
    return !syntax->instead_of_input || !*syntax->instead_of_input;
}

static bool parse(struct options *options, const struct command_syntax *syntax, int argc, char **argv)
{
    int own = 0;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    if (own < argc)
        take_all(&options->request.flags, argv + own + 1);

    g_auto(GStrv) databases = NULL;
    g_auto(GStrv) only = NULL;
    g_auto(GStrv) excluded = NULL;
    g_autofree char *format = NULL;
    int jobs = (int)g_get_num_processors();
    gboolean keep_going = FALSE;
    gboolean never_precompiles = FALSE;
    g_autofree char *cache_size = NULL;
    g_autofree char *formats = syntax->formats ? g_strjoinv("|", (char **)syntax->formats) : NULL;
    const GOptionEntry shared[] = {
        {"database", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &databases, "Read DIR/compile_commands.json",
         "DIR"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only, "Take only the units whose path matches", "GLOB"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excluded, "Leave out the units whose path matches",
         "GLOB"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, "Write the result to FILE", "FILE"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Run N compilers at once (default: all cores)", "N"},
        {"cache", 0, 0, G_OPTION_ARG_FILENAME, &options->cache, "Keep exported units in DIR", "DIR"},
        {"cache-size", 0, 0, G_OPTION_ARG_FILENAME, &cache_size, "Limit the cache (default: 2G)", "SIZE"},
        {"no-precompile", 0, 0, G_OPTION_ARG_NONE, &never_precompiles, "Parse standard headers in every unit",
         NULL},
        {"keep-going", 0, 0, G_OPTION_ARG_NONE, &keep_going, "Report on the rest if a unit fails", NULL},
        {"stats", 0, 0, G_OPTION_ARG_NONE, &options->with_stats, "Print time and memory on standard error",
         NULL},
        {"after", 0, syntax->takes_after ? 0 : G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->after,
         "Take the code after this GCC pass, such as ssa or optimized; or all", "PASS"},
        {formats ? "format" : NULL, 0, 0, G_OPTION_ARG_FILENAME, &format,
         "Default: by the suffix of -o, else the first", formats},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *usage = g_strdup_printf("gimlet %s", syntax->name);
    g_set_prgname(usage);
    g_autoptr(GOptionContext) context = g_option_context_new("INPUT... [-- COMPILER FLAGS]");
    g_option_context_set_summary(context, syntax->summary);
    if (syntax->entries)
        g_option_context_add_main_entries(context, syntax->entries, NULL);
    g_option_context_add_main_entries(context, shared, NULL);

    /* GLib wants a short option's value as a word of its own, but users write -j4. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int i = 0; i < own; i++) {
        bool is_joined = argv[i][0] == '-' && argv[i][1] && strchr("jop", argv[i][1]) && argv[i][2];
        if (is_joined)
            g_strv_builder_add(builder, (char[]){'-', argv[i][1], '\0'});
        g_strv_builder_add(builder, argv[i] + (is_joined ? 2 : 0));
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &words, &error))
        return diag_error("%s; compiler flags go after `--`, and `%s --help` lists the options",
                          error->message, usage);
    take_all(&options->request.files, words + 1);
    take_all(&options->request.databases, databases);
    take_all(&options->request.only, only);
    take_all(&options->request.excluded, excluded);
    if (options->after && !syntax->takes_after)
        return diag_error("--after is for `gimlet recover` and `gimlet extract`");
    if (options->after && (!*options->after || strchr(options->after, ',')))
        return diag_error("--after takes the name of one pass, or `all`, not '%s'", options->after);
    if (cache_size && !cache_parse_size(cache_size, &options->request.cache_size))
        return diag_error("--cache-size takes a size such as 500M or 2G, not '%s'", cache_size);
    if (cache_size && !options->cache)
        return diag_error("--cache-size needs --cache DIR");
    if (jobs < 1)
        return diag_error("-j takes a number from 1 up, not %d", jobs);
    if (needs_input(syntax) && !options->request.files.count && !options->request.databases.count)
        return diag_error("no input; give `%s` source files, .gim files or -p DIR", usage);
    options->request.jobs = (unsigned)jobs;
    options->request.cache = options->cache;
    options->request.after = options->after;
    options->request.keep_going = keep_going;
    options->request.never_precompiles = never_precompiles;
    options->request.languages = syntax->languages;
    return choose_format(options, syntax, format) && plan_output(options->output, syntax->writes_source);
}

bool options_format_is(const struct options *options, const char *format)
{
    return g_strcmp0(options->format, format) == 0;
}

static double cpu_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

/* ru_maxrss survives exec, so it may be the peak of whatever started gimlet; VmHWM starts afresh. */
static long peak_bytes(const struct rusage *own)
{
    static const char label[] = "\nVmHWM:";
    char *status = NULL;
    const char *line = NULL;
    if (g_file_get_contents("/proc/self/status", &status, NULL, NULL))
        line = strstr(status, label);
    long kibibytes = line ? strtol(line + strlen(label), NULL, 10) : own->ru_maxrss;
    g_free(status);
    return kibibytes * 1024;
}

static void print_stats(const struct command_syntax *syntax, const struct project *project)
{
    struct rusage own;
    struct rusage children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    fprintf(stderr,
            "{\"export_cpu_seconds\": %.3f, \"own_cpu_seconds\": %.3f, \"own_peak_bytes\": %ld, "
            "\"units_exported\": %u, \"units_precompiled\": %u, \"units_from_cache\": %u, "
            "\"library_cpu_seconds\": %.3f}\n",
            cpu_seconds(&children), cpu_seconds(&own), peak_bytes(&own), project->counts.exported,
            project->counts.precompiled, project->counts.cached,
            syntax->library_seconds ? *syntax->library_seconds : 0);
}

int command_run(const struct command_syntax *syntax, int argc, char **argv,
                enum exit_status (*run)(const struct options *, const struct project *, void *),
                void *context)
{
    struct options options = {0};
    struct project project = {0};
    enum exit_status status = EXIT_TROUBLE;
    if (parse(&options, syntax, argc, argv) && (!syntax->prepare || syntax->prepare(&options, context)) &&
        output_check_planned() && (!needs_input(syntax) || project_load(&project, &options.request)))
        status = run(&options, &project, context);
    if (project.failed.count)
        status = EXIT_TROUBLE;
    if (options.with_stats)
        print_stats(syntax, &project);
    project_free(&project);
    strings_free(&options.request.files);
    strings_free(&options.request.databases);
    strings_free(&options.request.flags);
    strings_free(&options.request.only);
    strings_free(&options.request.excluded);
    g_free(options.output);
    g_free(options.cache);
    g_free(options.after);
    return (int)status;
}
