/* The exporter that is our own program over libclang: its command line, and what its failures mean. */
#include "base/diag.h"
#include "base/install.h"
#include "project/clang_protocol.h"
#include "project/exporter.h"
#include "project/flags.h"
#include "project/shortage.h"
#include "project/words.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Clang gets only the flags that can change what C source means, so GCC's many others need no list. */
// clang-format off
static const char *const meaningful[] = {
    "-ansi", "-nostdinc", "-pthread", "-trigraphs", "-undef", "-fPIC", "-fPIE", "-fpic", "-fpie",
    "-fasm", "-fno-asm", "-ffast-math", "-ffreestanding", "-fhosted", "-fgnu89-inline", "-fms-extensions",
    "-fshort-enums", "-fno-short-enums", "-fshort-wchar", "-fsigned-char", "-fno-signed-char",
    "-funsigned-char", "-fno-unsigned-char", "-Xpreprocessor",
    NULL,
};

static const char *const meaningful_prefixes[] = {
    "-D", "-U", "-I", "-O", "-m", "-std=", "--std", "-idirafter", "-imacros", "-include", "-iprefix", "-iquote",
    "-isysroot", "-isystem", "-iwithprefix", "--define-macro", "--undefine-macro", "--include", "--sysroot",
    "--target=", "-fno-builtin", "-fpack-struct", "-fvisibility=",
    NULL,
};
// clang-format on

static bool is_meaningful(const char *flag)
{
    for (const char *const *prefix = meaningful_prefixes; *prefix; prefix++)
        if (g_str_has_prefix(flag, *prefix))
            return true;
    return g_strv_contains(meaningful, flag);
}

static bool find_tool(struct export_tool *tool, G_GNUC_UNUSED const struct unit_command *command,
                      const char *name, G_GNUC_UNUSED GHashTable *probes)
{
    tool->library = install_path("lib/gimlet/export-clang");
    words_add(&tool->program, tool->library);
    if (!g_file_test(tool->library, G_FILE_TEST_IS_EXECUTABLE))
        return diag_error(
            "%s: needs the libclang exporter (%s), which this gimlet was built without; install the "
            "Debian package libclang-19-dev and build gimlet again",
            name, tool->library);
    g_autofree char *errors = NULL;
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (g_spawn_sync(NULL, (char *[]){tool->library, "--version", NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                     &tool->version, &errors, &status, &error) &&
        status == 0)
        return true;
    shortage_check_spawn(tool->library, error);
    if (shortage_explain(name, tool->library, (struct child_end){.status = status, .messages = errors}))
        return false;
    return diag_error(
        "%s: the libclang exporter does not run (%s); install the Debian packages libclang1-19 and "
        "libclang-common-19-dev",
        name, errors && *errors ? g_strchomp(errors) : tool->library);
}

static void add_flags(string_vec *argv, const string_vec *words)
{
    for (uint32_t at = 0; at < words->count; at++) {
        const char *flag = words->items[at];
        const char *value = flag_takes_value(flag) && at + 1 < words->count ? words->items[++at] : NULL;
        if (!is_meaningful(flag))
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
    words_add(argv, "");
    words_add(argv, command->object ? command->object : "");
    words_add(argv, command->source);
    add_flags(argv, &command->compiler); /* as in CC="gcc -m32" */
    add_flags(argv, &command->flags);
}

static bool exited_with(const struct export_failure *failure, enum clang_exit status)
{
    return WIFEXITED(failure->status) && WEXITSTATUS(failure->status) == (int)status;
}

/* The flags of the word size stay, since every size depends on them. */
static bool is_machine_flag(const char *flag)
{
    static const char *const word_sizes[] = {"-m16", "-m32", "-m64", "-mx32", NULL};
    return g_str_has_prefix(flag, "-m") && !g_strv_contains(word_sizes, flag);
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

/* Machine flags define macros, so Clang gets them, but some are GCC's alone. */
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
    else if (exited_with(failure, CLANG_EXIT_BAD_SOURCE))
        diag_error("%s: does not compile with Clang; fix the error above, or give the flags that it needs "
                   "after `--`",
                   name);
    else if (exited_with(failure, CLANG_EXIT_BAD_FLAGS))
        diag_error("%s: Clang does not accept its flags; check them with `clang-19 -fsyntax-only`", name);
    else if (exited_with(failure, CLANG_EXIT_TOO_DEEP))
        diag_error("%s: is nested too deeply to export, at the place above", name);
    else
        diag_error("%s: the libclang exporter failed; see its message above", name);
}

const struct exporter clang_exporter = {
    .find_tool = find_tool,
    .add_arguments = add_arguments,
    .plan_retry = plan_retry,
    .explain = explain,
};
