#include "project/exporters/dialect.h"

#include "base/diag.h"
#include "base/install.h"
#include "project/commands/flags.h"
#include "project/commands/words.h"
#include "project/exporters/clang_protocol.h"
#include "project/exporters/gcc_tool.h"
#include "project/exporters/probe.h"
#include "project/exporters/shortage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET_LINE "\nTarget: "
#define FOLDERS_START "#include <...> search starts here:\n"
#define REMEDY "name the target with `-- --target=TRIPLE`, to read the unit as Clang would"

/* For a GCC that is not installed and whose name does not tell. */
#define USUAL_GCC_RELEASE "12"

/* libclang applies the unit's own macros and folders itself, so most units of a project share one dialect. */
static bool shapes_dialect(const char *flag)
{
    static const char *const others[] = {"-A",
                                         "-D",
                                         "-F",
                                         "-I",
                                         "-U",
                                         "-W",
                                         "-X",
                                         "-i",
                                         "--param",
                                         "-frandom-seed",
                                         "-ffile-prefix-map",
                                         "-fmacro-prefix-map",
                                         "-fdebug-",
                                         "-ftime-",
                                         "-fpreprocessed",
                                         NULL};
    return !word_has_prefix(flag, others) || g_str_equal(flag, "-isysroot");
}

static void list_flags(string_vec *flags, const struct unit_command *command)
{
    const string_vec *all = &command->flags;
    for (uint32_t at = 0; at < all->count;) {
        bool is_taken = shapes_dialect(all->items[at]);
        for (uint32_t end = MIN(at + 1 + flag_takes_value(all->items[at]), all->count); at < end; at++)
            if (is_taken)
                words_add(flags, all->items[at]);
    }
    words_add_all(flags, &command->sanitizers);
}

void dialect_append_key(GString *key, const struct unit_command *command)
{
    static const char *const with_path[] = {"-B",     "-isysroot", "-specs", "--sysroot",
                                            "--gcc-", "--config",  NULL};
    string_vec flags = {0};
    list_flags(&flags, command);
    words_append_key(key, &flags);
    VEC_EACH (flag, &flags)
        if (word_has_prefix(*flag, with_path))
            g_string_append(key, command->directory);
    strings_free(&flags);
}

/* Flags after `--` may be meant for Clang alone, so those that the compiler refuses are left out. */
static struct probe ask(const struct unit_command *command)
{
    static const char *const question[] = {"-E", "-dM", "-v", "-w", "-xc", "/dev/null", NULL};
    string_vec words = {0}, refused = {0};
    words_add_all(&words, &command->compiler);
    if (!words.count)
        words_add(&words, command->language->compiler);
    list_flags(&words, command);
    struct probe answer = probe_run(command, &words, question);
    while (answer.has_run && answer.status && flags_drop_refused(&words, &refused, answer.messages)) {
        probe_free(&answer);
        answer = probe_run(command, &words, question);
    }
    strings_free(&words);
    strings_free(&refused);
    return answer;
}

/* 0 if it is not defined. */
static long macro_value(const char *macros, const char *name)
{
    g_autofree char *start = g_strconcat("#define ", name, " ", NULL);
    const char *found = strstr(macros, start);
    return found ? strtol(found + strlen(start), NULL, 0) : 0;
}

/* What a compiler may do by default, or by a flag that a script adds. */
static void add_defaults(string_vec *flags, const char *macros)
{
    long standard = macro_value(macros, "__STDC_VERSION__");
    if (standard == 0 || standard > 201710)
        words_add(flags, standard ? "-std=gnu2x" : "-std=gnu89");
    words_add(flags, macro_value(macros, "__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char");
    if (macro_value(macros, "__SIZEOF_WCHAR_T__") == 2)
        words_add(flags, "-fshort-wchar");
    if (macro_value(macros, "__ARM_SIZEOF_MINIMAL_ENUM") == 1)
        words_add(flags, "-fshort-enums");
    if (macro_value(macros, "__i386__"))
        words_add(flags, "-m32");
}

static void add_macros(string_vec *flags, const char *macros)
{
    g_auto(GStrv) lines = g_strsplit(macros, "\n", -1);
    words_add(flags, "-undef");
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "#define ") || g_str_has_prefix(*line, "#define __has_include"))
            continue;
        g_auto(GStrv) parts = g_strsplit(*line + strlen("#define "), " ", 2);
        vec_push(flags, g_strconcat("-D", parts[0], "=", parts[1], NULL));
    }
}

static bool holds(const char *folder, const char *header)
{
    g_autofree char *path = g_build_filename(folder, header, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* A compiler's own headers use its own built-ins, so libclang's come first. The compiler's come last, for
 * those that libclang lacks, such as omp.h. */
static void add_folders(string_vec *flags, const char *messages, const char *directory)
{
    const char *start = strstr(messages, FOLDERS_START);
    g_auto(GStrv) lines = g_strsplit(start ? start + strlen(FOLDERS_START) : "", "\n", -1);
    string_vec last = {0};
    words_add(flags, "-nostdlibinc");
    for (char **line = lines; *line && **line == ' '; line++) {
        g_autofree char *folder = path_resolved(directory, *line + 1);
        bool is_own = g_str_has_suffix(folder, "/include-fixed") ||
                      (holds(folder, "stdarg.h") && !holds(folder, "stdio.h"));
        words_add_each(is_own ? &last : flags, (const char *[]){"-idirafter", folder, NULL});
    }
    words_add_all(flags, &last);
    strings_free(&last);
}

static void add_adapters(string_vec *flags)
{
    g_autofree char *folder = install_path("share/gimlet/libclang");
    g_autofree char *prelude = g_build_filename(folder, CLANG_PRELUDE, NULL);
    words_add_each(flags,
                   (const char *[]){"-isystem", folder, "-Xclang", "-include", "-Xclang", prelude, NULL});
}

static bool take_answer(string_vec *flags, const struct probe *answer, const char *directory)
{
    const char *line = strstr(answer->messages, TARGET_LINE);
    if (answer->status || !line || !macro_value(answer->output, "__CHAR_BIT__"))
        return false;
    line += strlen(TARGET_LINE);
    vec_push(flags, g_strdup_printf("--target=%.*s", (int)strcspn(line, "\n"), line));
    add_defaults(flags, answer->output);
    add_macros(flags, answer->output);
    add_folders(flags, answer->messages, directory);
    add_adapters(flags);
    return true;
}

static bool has_flag(const struct unit_command *command, const char *prefix)
{
    VEC_EACH (flag, &command->flags)
        if (g_str_has_prefix(*flag, prefix))
            return true;
    return false;
}

/* libclang is not given these flags, since it would hide the statements under their pragmas. */
static void add_pragma_macros(string_vec *flags, const struct unit_command *command)
{
    bool has_openmp = false;
    VEC_EACH (flag, &command->flags)
        if (g_regex_match_simple("^-f(no-)?openmp(=|$)", *flag, G_REGEX_RAW, 0))
            has_openmp = !g_str_has_prefix(*flag, "-fno-");
    if (has_openmp)
        words_add(flags, "-D_OPENMP=201511");
    if (has_flag(command, "-fopenacc"))
        words_add(flags, "-D_OPENACC=201711");
}

static void imitate_gcc(string_vec *flags, const char *target, const char *release)
{
    vec_push(flags, g_strconcat("-fgnuc-version=", release, NULL));
    words_add_each(flags,
                   (const char *[]){"-U__clang__", "-U__clang_major__", "-U__clang_minor__",
                                    "-U__clang_patchlevel__", "-U__clang_version__", "-U__llvm__", NULL});
    if (g_regex_match_simple("^arm.*-eabi(hf)?$", target, G_REGEX_RAW, 0) && !strstr(target, "linux"))
        words_add(flags, "-fshort-enums");
    add_adapters(flags);
}

/* A database may come from a machine with other compilers. */
static bool take_name(string_vec *flags, const struct unit_command *command, const char *program,
                      const char *name, GHashTable *probes)
{
    g_autofree char *base = g_path_get_basename(program);
    g_auto(GStrv) parts = g_regex_split_simple("^(?:(.+)-)?(gcc|cc|clang)(?:-([0-9]+)[0-9.]*)?(\\.exe|)$",
                                               base, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 5)
        return diag_error("%s: cannot run its compiler %s, whose name does not tell the sizes of its types; "
                          "install it, or " REMEDY,
                          name, program);
    const char *target = parts[1], *release = *parts[3] ? parts[3] : USUAL_GCC_RELEASE;
    bool is_clang = g_str_equal(parts[2], "clang");
    if (*target)
        vec_push(flags, g_strconcat("--target=", target, NULL));
    add_pragma_macros(flags, command);
    if (is_clang)
        words_add_all(flags, &command->sanitizers);
    else
        imitate_gcc(flags, target, release);
    if (!has_flag(command, "--target=") &&
        g_hash_table_insert(probes, g_strconcat("noted ", program, NULL), NULL))
        diag_note(
            "%s is not installed; going by its name, its units are read for %s%s, with the macros of %s%s",
            program, *target ? "the target " : "this machine", target, is_clang ? "libclang" : "GCC ",
            is_clang ? "" : release);
    return true;
}

bool dialect_find(string_vec *flags, const struct unit_command *command, const char *name, GHashTable *probes)
{
    /* Only Clang has this flag, so with another compiler the user asks for Clang's view. */
    if (has_flag(command, "--target=") && !gcc_is_clang(command, probes)) {
        add_pragma_macros(flags, command);
        return true;
    }
    const char *program =
        command->compiler.count ? vec_last(&command->compiler) : command->language->compiler;
    struct probe answer = ask(command);
    bool ok = answer.has_run ? take_answer(flags, &answer, command->directory)
                             : take_name(flags, command, program, name, probes);
    struct child_end end = {.status = answer.status, .messages = answer.messages};
    if (!ok && answer.has_run && !shortage_explain(name, program, end)) {
        fputs(answer.messages, stderr);
        diag_error("%s: its compiler %s does not tell its target and macros when given the unit's flags and "
                   "`-E -dM -v`; correct any error above, or " REMEDY,
                   name, program);
    }
    /* The macros are there already; this is for __has_feature. */
    if (ok && answer.has_run && macro_value(answer.output, "__clang__"))
        words_add_all(flags, &command->sanitizers);
    probe_free(&answer);
    return ok;
}
