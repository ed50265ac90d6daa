/* The exporter that is our own program over libclang: its command line, and what its failures mean. */
#include "base/diag.h"
#include "base/install.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/exporters/clang_protocol.h"
#include "project/exporters/dialect.h"
#include "project/exporters/exporter.h"
#include "project/exporters/shortage.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Clang gets only the flags that can change what C source means, so GCC's many others need no list. */
// clang-format off
static const char *const meaningful[] = {
    "-ansi", "-nostdinc", "-pthread", "-trigraphs", "-undef", "-fPIC", "-fPIE", "-fpic", "-fpie",
    "-fasm", "-fno-asm", "-ffast-math", "-ffreestanding", "-fhosted", "-fgnu89-inline", "-fms-extensions",
    "-fshort-enums", "-fno-short-enums", "-fshort-wchar", "-fsigned-char", "-fno-signed-char",
    "-funsigned-char", "-fno-unsigned-char", "-Xpreprocessor", "-fblocks", "-fno-ms-extensions",
    "-fno-gnu89-inline", "-fno-short-wchar", "-fno-pack-struct", "-fbuiltin",
    NULL,
};

static const char *const meaningful_prefixes[] = {
    "-D", "-U", "-I", "-O", "-m", "-std=", "-idirafter", "-imacros", "-include", "-iprefix", "-iquote",
    "-isysroot", "-isystem", "-iwithprefix", "--sysroot", "--target=",
    "-fno-builtin", "-fpack-struct", "-fvisibility=",
    NULL,
};
// clang-format on

static bool is_meaningful(const char *flag)
{
    return word_has_prefix(flag, meaningful_prefixes) || g_strv_contains(meaningful, flag);
}

/* NULL after an error. */
static char *ask_version(char *exporter, const char *name)
{
    if (!g_file_test(exporter, G_FILE_TEST_IS_EXECUTABLE)) {
        diag_error("%s: needs the libclang exporter (%s), which this gimlet was built without; install the "
                   "Debian package libclang-19-dev, then run `cmake -B build && cmake --build build` again",
                   name, exporter);
        return NULL;
    }
    g_autofree char *version = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (g_spawn_sync(NULL, (char *[]){exporter, "--version", NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                     &version, &errors, &status, &error) &&
        status == 0)
        return g_steal_pointer(&version);
    shortage_check_spawn(exporter, error);
    if (shortage_explain(name, exporter, (struct child_end){.status = status, .messages = errors}))
        return NULL;
    diag_error("%s: the libclang exporter does not run (%s); install the Debian packages libclang1-19 and "
               "libclang-common-19-dev",
               name, errors && *errors ? g_strchomp(errors) : exporter);
    return NULL;
}

static bool find_tool(struct export_tool *tool, const struct unit_command *command, const char *name,
                      GHashTable *probes)
{
    tool->library = install_path("lib/gimlet/export-clang");
    words_add(&tool->program, tool->library);
    if (!g_hash_table_contains(probes, tool->library))
        g_hash_table_insert(probes, g_strdup(tool->library), ask_version(tool->library, name));
    const char *version = g_hash_table_lookup(probes, tool->library);
    if (!version || !dialect_find(&tool->flags, command, name, probes))
        return false;
    GString *text = g_string_new(version);
    words_append_key(text, &tool->flags);
    tool->version = g_string_free(text, FALSE);
    return true;
}

/* Clang has __has_feature instead of GCC's macros. It alone is given the sanitizers. */
static bool is_needless_macro(const char *flag, const struct export_tool *tool)
{
    bool has_sanitizers = tool->flags.count && strstr(vec_last(&tool->flags), "sanitize=");
    return has_sanitizers && g_str_has_prefix(flag, "-D__SANITIZE_");
}

static void add_flags(string_vec *argv, const struct export_tool *tool, const string_vec *words)
{
    for (uint32_t at = 0; at < words->count; at++) {
        const char *flag = words->items[at];
        const char *value = flag_takes_value(flag) && at + 1 < words->count ? words->items[++at] : NULL;
        if (!is_meaningful(flag) || is_needless_macro(flag, tool))
            continue;
        /* Clang's driver would take a precompiled header that GCC left beside the file for its own. */
        bool skips_driver = value && g_str_equal(flag, "-include");
        if (skips_driver)
            words_add(argv, "-Xclang");
        words_add(argv, flag);
        if (skips_driver)
            words_add(argv, "-Xclang");
        if (value)
            words_add(argv, value);
    }
}

static void add_arguments(string_vec *argv, const struct export_tool *tool,
                          const struct unit_command *command, const struct export_paths *paths)
{
    words_add_all(argv, &tool->program);
    words_add(argv, paths->output);
    words_add(argv, command->object ? command->object : "");
    words_add(argv, command->source);
    words_add_all(argv, &tool->flags);
    add_flags(argv, tool, &command->compiler); /* as in CC="gcc -m32" */
    add_flags(argv, tool, &command->flags);
}

static bool exited_with(const struct export_failure *failure, enum clang_exit status)
{
    return WIFEXITED(failure->status) && WEXITSTATUS(failure->status) == (int)status;
}

/* The flags of the word size stay, since every size depends on them. */
static bool is_machine_flag(const char *flag)
{
    static const char *const word_sizes[] = {"-m16",     "-m31",      "-m32",        "-m64",
                                             "-mx32",    "-march=rv", "-mabi=ilp32", "-mabi=n32",
                                             "-mabi=32", "-mabi=64",  "-mint8",      NULL};
    return g_str_has_prefix(flag, "-m") && !word_has_prefix(flag, word_sizes);
}

/* Drops the machine flags that the messages name; all of them if `messages` is NULL. */
static bool drop_machine_flags(string_vec *flags, const char *messages)
{
    uint32_t kept = 0;
    VEC_EACH (flag, flags) {
        g_autofree char *quoted = g_strdup_printf("'%s'", *flag);
        if (is_machine_flag(*flag) && (!messages || strstr(messages, quoted)))
            g_free(*flag);
        else
            flags->items[kept++] = *flag;
    }
    bool has_dropped = kept < flags->count;
    flags->count = kept;
    return has_dropped;
}

/* Machine flags can change sizes, so Clang gets them, but some are GCC's alone. */
static enum export_retry plan_retry(G_GNUC_UNUSED const struct export_tool *tool,
                                    struct unit_command *command, const struct export_failure *failure)
{
    bool has_dropped =
        exited_with(failure, CLANG_EXIT_BAD_FLAGS) &&
        (drop_machine_flags(&command->flags, failure->messages) || drop_machine_flags(&command->flags, NULL));
    return has_dropped ? RETRY_NOW : RETRY_NEVER;
}

static void explain(G_GNUC_UNUSED const struct export_tool *tool,
                    G_GNUC_UNUSED const struct unit_command *command, const char *name,
                    const struct export_failure *failure)
{
    int signal_number = WIFSIGNALED(failure->status) ? WTERMSIG(failure->status) : 0;
    if (signal_number == SIGKILL)
        diag_error("%s: the libclang exporter was killed, perhaps for lack of memory; try a lower -j", name);
    else if (signal_number)
        diag_error(
            "%s: the libclang exporter crashed with signal %d (%s); if clang-19 compiles this file, please "
            "report the crash to gimlet",
            name, signal_number, strsignal(signal_number));
    else if (strstr(failure->messages, "libclang and the compiler differ"))
        diag_error(
            "%s: libclang cannot give its types the sizes that its compiler does, as shown above; leave "
            "the unit out with --exclude",
            name);
    else if (strstr(failure->messages, "unknown target triple"))
        diag_error("%s: libclang does not know its target; name one whose types have the same sizes with "
                   "`-- --target=TRIPLE`",
                   name);
    else if (exited_with(failure, CLANG_EXIT_BAD_SOURCE))
        diag_error("%s: does not compile with Clang; fix the error above, or give the flags that it needs "
                   "after `--`",
                   name);
    else if (exited_with(failure, CLANG_EXIT_BAD_FLAGS))
        diag_error(
            "%s: libclang does not accept its target or its flags; name a target with `-- --target=TRIPLE`, "
            "or correct the flags",
            name);
    else if (exited_with(failure, CLANG_EXIT_TOO_DEEP))
        diag_error("%s: is nested too deeply to export, at the place above", name);
    else
        diag_error("%s: the libclang exporter failed; see its message above", name);
}

const struct exporter clang_exporter = {
    .append_tool_key = dialect_append_key,
    .find_tool = find_tool,
    .add_arguments = add_arguments,
    .plan_retry = plan_retry,
    .explain = explain,
};
