#include "project/flags.h"

#include <glib.h>

// clang-format off
static const char *const with_value[] = {
    /* The preprocessor */
    "-A", "-D", "-I", "-U", "-F", "-MF", "-MJ", "-MQ", "-MT", "-idirafter", "-iframework", "-imacros",
    "-imultiarch", "-imultilib", "-include", "-iprefix", "-iquote", "-isysroot", "-isystem", "-iwithprefix",
    "-iwithprefixbefore", "--define-macro", "--include", "--include-directory", "--undefine-macro",
    /* The driver and the compiler */
    "-B", "-J", "-o", "-x", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-fintrinsic-modules-path",
    "-specs", "-wrapper", "--output", "--param", "--specs", "--std", "--sysroot",
    /* Other tools */
    "-L", "-T", "-e", "-l", "-u", "-z", "-Xassembler", "-Xlinker", "-Xpreprocessor",
    /* Clang */
    "-module-dir",
    NULL,
};

static const char *const clangs_with_value[] = {
    "-Xclang", "-arch", "-cxx-isystem", "-gcc-toolchain", "-include-pch", "-ivfsoverlay", "-mllvm",
    "-resource-dir", "-target", "--config", "--serialize-diagnostics",
    NULL,
};

static const char *const dropped[] = {
    "-c", "-E", "-S", "-H", "-P", "-Q", "-v", "-###", "-p", "-pg", "-pipe", "-e", "-u", "-z", "-wrapper",
    "-coverage", "-fsyntax-only", "-fstack-usage", "-ftest-coverage", "-fbranch-probabilities",
    "-fcondition-coverage", "-fsave-optimization-record", "-freport-bug", "-pedantic-errors",
    "--assemble", "--compile", "--coverage", "--preprocess", "--pedantic-errors", "--verbose",
    /* C++ modules would be written to gcm.cache in the working directory. */
    "-fmodules", "-fmodules-ts", "-fmodule-only",
    NULL,
};

static const char *const dropped_prefixes[] = {
    /* Files on the side */
    "-M", "--write-", "-d", "--dump", "-save-temps", "--save-temps", "-aux-info", "-time", "-fdump-",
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
    return g_strv_contains(with_value, flag) || flag_is_clangs(flag);
}

bool flag_is_dropped(const char *flag)
{
    /* Some errors, such as narrowing, are turned off like warnings. */
    if (g_str_has_prefix(flag, "-Wno-"))
        return g_str_has_prefix(flag, "-Wno-error");
    for (const char *const *prefix = dropped_prefixes; *prefix; prefix++)
        if (g_str_has_prefix(flag, *prefix))
            return true;
    return g_strv_contains(dropped, flag) || flag_is_clangs(flag);
}
