#include "project/commands/flags.h"

#include "project/commands/long_flags.h"
#include "project/commands/words.h"

#include <string.h>

// clang-format off
static const char *const with_value[] = {
    /* The preprocessor */
    "-A", "-D", "-I", "-U", "-F", "-MF", "-MJ", "-MQ", "-MT", "-idirafter", "-iframework", "-imacros",
    "-imultiarch", "-imultilib", "-include", "-iprefix", "-iquote", "-isysroot", "-isystem", "-iwithprefix",
    "-iwithprefixbefore",
    /* The driver and the compiler */
    "-B", "-J", "-o", "-x", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-fintrinsic-modules-path",
    "-specs", "-wrapper", "-Hd", "-Hf", "-Xf", "-gnatO",
    /* Other tools */
    "-L", "-R", "-T", "-Tbss", "-Tdata", "-Ttext", "-e", "-h", "-l", "-u", "-z", "-Xassembler", "-Xlinker",
    "-Xpreprocessor",
    /* Clang */
    "-module-dir", "-target",
    NULL,
};

static const char *const clangs_with_value[] = {
    "-Xclang", "-arch", "-cxx-isystem", "-gcc-toolchain", "-include-pch", "-ivfsoverlay", "-mllvm",
    "-resource-dir", "--config", "--serialize-diagnostics",
    NULL,
};

static const char *const dropped[] = {
    "-c", "-E", "-S", "-H", "-P", "-Q", "-v", "-###", "-p", "-pg", "-pipe", "-e", "-u", "-z", "-wrapper",
    "-coverage", "-fsyntax-only", "-fstack-usage", "-ftest-coverage", "-fbranch-probabilities",
    "-fcondition-coverage", "-fsave-optimization-record", "-freport-bug", "-R", "-h",
    /* C++ modules would be written to gcm.cache in the working directory. */
    "-fmodules", "-fmodules-ts", "-fmodule-only",
    NULL,
};

static const char *const dropped_prefixes[] = {
    /* Files on the side */
    "-M", "--output-pch", "-d", "-save-temps", "--save-temps", "-aux-info", "-time", "-fdump-",
    "-fcallgraph-info", "-fopt-info", "-fcompare-debug", "-fdeps-", "-fmodule-mapper", "-fmodule-header",
    /* Instrumentation and code generation */
    "-g", "-flto", "-fprofile", "-fauto-profile", "-fsanitize", "-fno-sanitize", "-finstrument-functions",
    "-fplugin",
    /* Messages, which we read */
    "-W", "-fdiagnostics-", "-fmessage-length",
    /* The assembler and the linker */
    "-L", "-T", "-l", "-Xassembler", "-Xlinker",
    NULL,
};
// clang-format on

bool flag_is_clangs(const char *flag)
{
    return g_strv_contains(clangs_with_value, flag);
}

bool flag_takes_value(const char *flag)
{
    return g_strv_contains(with_value, flag) || flag_is_clangs(flag) || long_flag_takes_value(flag);
}

void flags_shorten(string_vec *shortened, const string_vec *words, uint32_t first)
{
    for (uint32_t at = first; at < words->count; at++) {
        const char *flag = words->items[at];
        bool has_value = flag_takes_value(flag);
        if (has_value && ++at == words->count)
            return;
        long_flag_shorten(shortened, flag, has_value ? words->items[at] : NULL);
    }
}

bool flag_is_dropped(const char *flag)
{
    /* Some errors, such as narrowing, are turned off like warnings. These three change macros or types. */
    static const char *const meaningful[] = {"-Wdeprecated", "-Wpedantic", "-Wwrite-strings", NULL};
    if (g_str_has_prefix(flag, "-Wno-") || g_strv_contains(meaningful, flag))
        return false;
    return word_has_prefix(flag, dropped_prefixes) || g_strv_contains(dropped, flag) || flag_is_clangs(flag);
}

static bool is_refused(const char *flag, const char *messages)
{
    g_autofree char *quoted = g_regex_escape_string(flag, -1);
    g_autofree char *pattern = g_strdup_printf("^[^ ]+: error: (.* )?'%s'", quoted);
    if (flag[0] == '-' && g_regex_match_simple(pattern, messages, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        return true;
    const char *equals = strchr(flag, '=');
    if (!equals || !g_str_has_prefix(flag, "-m"))
        return false;
    /* The value is named apart, and perhaps for another flag: x86 takes -mcpu= for -mtune=. */
    g_autofree char *value = g_regex_escape_string(equals + 1, -1);
    g_autofree char *bad_value = g_strdup_printf("error: (bad|unknown) value \\(?'%s'\\)? for ", value);
    return g_regex_match_simple(bad_value, messages, G_REGEX_RAW, 0);
}

/* For a standard that is newer than the compiler, its latest is nearer than its default. Else NULL. */
static char *older_standard(const char *flag)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(-std=(?:c|gnu))(?:(\\+\\+)(?:26|2c)|23|2y)$", flag, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return NULL;
    return g_strconcat(parts[1], *parts[2] ? "++2b" : "2x", NULL);
}

bool flags_drop_refused(string_vec *flags, string_vec *refused, const char *messages)
{
    uint32_t kept = 0;
    uint32_t refused_before = refused->count;
    VEC_EACH (flag, flags) {
        char *taken = *flag;
        if (is_refused(*flag, messages)) {
            vec_push(refused, *flag);
            taken = older_standard(*flag);
        }
        if (taken)
            flags->items[kept++] = taken;
    }
    flags->count = kept;
    return refused->count > refused_before;
}
