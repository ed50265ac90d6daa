/* The exporter that is GCC with our plugin: its command line, and what its failures mean. */
#include "base/diag.h"
#include "project/cache/trace_protocol.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/exporters/exporter.h"
#include "project/exporters/gcc_tool.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Each folder where the user's build keeps Fortran modules has a twin in scratch, so that the same units see
 * each other's modules, and two programs may both have a module of one name. */
static void add_module_twin(string_vec *argv, const char *flag, const char *folder,
                            const struct unit_command *command, const char *scratch)
{
    g_autofree char *original = g_canonicalize_filename(folder, command->directory);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, original, -1);
    g_autofree char *twin = g_strconcat(scratch, "/" MODULE_FOLDER_PREFIX, name, NULL);
    g_mkdir_with_parents(twin, 0700); /* if this fails, the compiler says so */
    vec_push(argv, g_strconcat(flag, twin, NULL));
}

static void add_module_folders(string_vec *argv, const struct unit_command *command, const char *scratch)
{
    if (command->module_folder)
        vec_push(argv, g_strconcat("-I", command->module_folder, NULL));
    add_module_twin(argv, "-J", command->module_folder ? command->module_folder : ".", command, scratch);
    g_autofree char *source_folder = g_path_get_dirname(command->source);
    add_module_twin(argv, "-I", ".", command, scratch);
    add_module_twin(argv, "-I", source_folder, command, scratch);
    for (uint32_t i = 0; i < command->flags.count; i++) {
        const char *flag = command->flags.items[i];
        if (g_str_has_prefix(flag, "-I") && (flag[2] || i + 1 < command->flags.count))
            add_module_twin(argv, "-I", flag[2] ? flag + 2 : command->flags.items[++i], command, scratch);
    }
}

static void add_arguments(string_vec *argv, const struct export_tool *tool,
                          const struct unit_command *command, const struct export_paths *paths)
{
    words_add_all(argv, &tool->program);
    words_add_all(argv, &command->flags);
    if (paths->precompiled)
        words_add_each(argv, (const char *[]){"-include", paths->precompiled, NULL});
    if (command->language->id == LANGUAGE_FORTRAN)
        add_module_folders(argv, command, paths->scratch);
    if (paths->is_dry)
        words_add(argv, "-###");
    words_add_each(argv, (const char *[]){"-S", "-o", "/dev/null", "-w", NULL});
    vec_push(argv, g_strconcat("-fplugin=", tool->library, NULL));
    vec_push(argv, g_strconcat("-fplugin-arg-gimlet-output=", paths->output, NULL));
    vec_push(argv, g_strconcat("-fplugin-arg-gimlet-scratch=", paths->scratch, NULL));
    if (command->object)
        vec_push(argv, g_strconcat("-fplugin-arg-gimlet-object=", command->object, NULL));
    if (command->after)
        vec_push(argv, g_strconcat("-fplugin-arg-gimlet-after=", command->after, NULL));
    if (command->forced_language)
        words_add_each(argv, (const char *[]){"-x", command->forced_language, NULL});
    words_add(argv, command->source);
}

/* Without -fmodules-ts, GCC suggests it where it meets `module` or `import`. */
static bool uses_cxx_modules(const char *messages)
{
    return strstr(messages, "only available with '-fmodules");
}

static bool lacks_module(const char *messages)
{
    return strstr(messages, "Cannot open module file") || strstr(messages, ".smod' has not been generated");
}

static enum export_retry plan_retry(const struct export_tool *tool, struct unit_command *command,
                                    const struct export_failure *failure)
{
    if (tool->is_stand_in && flags_drop_refused(&command->flags, &command->foreign_flags, failure->messages))
        return RETRY_NOW;
    return lacks_module(failure->messages) ? RETRY_AFTER_OTHERS : RETRY_NEVER;
}

static void explain(const struct export_tool *tool, const struct unit_command *command, const char *name,
                    const struct export_failure *failure)
{
    const char *program = tool->program.items[0];
    const char *messages = failure->messages;
    g_autofree char *package = gcc_debian_package(program, command->language);
    int signal_number = WIFSIGNALED(failure->status) ? WTERMSIG(failure->status) : 0;
    if (signal_number == SIGKILL || strstr(messages, "Killed signal terminated program"))
        diag_error("%s: the compiler %s was killed, perhaps for lack of memory; try a lower -j", name,
                   program);
    else if (signal_number)
        diag_error(
            "%s: the compiler %s died of signal %d (%s); check that it compiles this file without gimlet",
            name, program, signal_number, strsignal(signal_number));
    else if (strstr(messages, "gimlet plugin: built for GCC") || strstr(messages, "cannot load plugin"))
        diag_error("%s: %s cannot load the plugin %s, which is damaged or was built for another "
                   "GCC; " GCC_PLUGIN_REMEDY,
                   name, program, tool->library, program);
    else if (strstr(messages, "internal compiler error"))
        diag_error(
            "%s: the compiler %s crashed; if it compiles this file without gimlet, please report the crash "
            "to gimlet",
            name, program);
    else if (strstr(messages, "fatal error: cannot execute '"))
        diag_error("%s: %s has no %s compiler behind it; install the Debian package %s", name, program,
                   command->language->name, package);
    else if (uses_cxx_modules(messages))
        diag_error(
            "%s: declares or imports a C++20 module, which gimlet cannot read, so it leaves out -fmodules-ts "
            "and its kin; leave such units out with --exclude",
            name);
    else if (lacks_module(messages))
        diag_error(
            "%s: uses a Fortran module that no input provides; add the module's source to the inputs, or "
            "the folder of its .mod file with `-- -I FOLDER`",
            name);
    else if (failure->status == 0)
        diag_error("%s: %s ended without exporting it; remove any flag that stops it from compiling", name,
                   program);
    else
        diag_error(
            "%s: does not compile with %s; fix the errors above, or give the flags that it needs after `--`",
            name, program);
}

const struct exporter gcc_exporter = {
    .is_driver = true,
    .find_tool = gcc_find_tool,
    .add_arguments = add_arguments,
    .plan_retry = plan_retry,
    .explain = explain,
};
