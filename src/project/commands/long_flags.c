#include "project/commands/long_flags.h"

#include "project/commands/words.h"

#include <string.h>

enum flag_value_kind {
    NO_VALUE,
    OPTIONAL, /* only after `=`, and joined to the short form */
    JOINED,   /* to the short form */
    SEPARATE,
};

// clang-format off
static const struct long_flag {
    const char *name;
    const char *short_form; /* NULL if it has none */
    enum flag_value_kind value;
} long_flags[] = {
    {"--assert", "-A", SEPARATE}, {"--define-macro", "-D", SEPARATE}, {"--dumpbase", "-dumpbase", SEPARATE},
    {"--dumpbase-ext", "-dumpbase-ext", SEPARATE}, {"--dumpdir", "-dumpdir", SEPARATE},
    {"--entry", "-e", SEPARATE}, {"--for-assembler", "-Xassembler", SEPARATE},
    {"--for-linker", "-Xlinker", SEPARATE}, {"--force-link", "-u", SEPARATE},
    {"--imacros", "-imacros", SEPARATE}, {"--include", "-include", SEPARATE},
    {"--include-directory", "-I", SEPARATE}, {"--include-directory-after", "-idirafter", SEPARATE},
    {"--include-prefix", "-iprefix", SEPARATE}, {"--include-with-prefix", "-iwithprefix", SEPARATE},
    {"--include-with-prefix-after", "-iwithprefix", SEPARATE},
    {"--include-with-prefix-before", "-iwithprefixbefore", SEPARATE}, {"--language", "-x", SEPARATE},
    {"--library-directory", "-L", SEPARATE}, {"--output", "-o", SEPARATE}, {"--output-pch", NULL, SEPARATE},
    {"--param", NULL, SEPARATE}, {"--prefix", "-B", SEPARATE}, {"--undefine-macro", "-U", SEPARATE},

    {"--dump", "-d", JOINED}, {"--embed-dir", "--embed-dir=", JOINED}, {"--machine", "-m", JOINED},
    {"--print-file-name", "-print-file-name=", JOINED}, {"--print-prog-name", "-print-prog-name=", JOINED},
    {"--specs", "-specs=", JOINED}, {"--std", "-std=", JOINED}, {"--sysroot", "--sysroot=", JOINED},

    {"--debug", "-g", OPTIONAL}, {"--optimize", "-O", OPTIONAL},

#define PLAIN(name, short_form) {name, short_form, NO_VALUE}
    PLAIN("--all-warnings", "-Wall"), PLAIN("--ansi", "-ansi"), PLAIN("--assemble", "-S"),
    PLAIN("--comments", "-C"), PLAIN("--comments-in-macros", "-CC"), PLAIN("--compile", "-c"),
    PLAIN("--completion", NULL), PLAIN("--coverage", "-coverage"), PLAIN("--dependencies", "-M"),
    PLAIN("--extra-warnings", "-Wextra"), PLAIN("--help", NULL), PLAIN("--include-barrier", "-I-"),
    PLAIN("--no-canonical-prefixes", "-no-canonical-prefixes"),
    PLAIN("--no-integrated-cpp", "-no-integrated-cpp"), PLAIN("--no-line-commands", "-P"),
    PLAIN("--no-standard-includes", "-nostdinc"), PLAIN("--no-standard-libraries", "-nostdlib"),
    PLAIN("--no-sysroot-suffix", NULL), PLAIN("--no-warnings", "-w"),
    PLAIN("--pass-exit-codes", "-pass-exit-codes"), PLAIN("--pedantic", "-pedantic"),
    PLAIN("--pedantic-errors", "-pedantic-errors"), PLAIN("--pie", "-pie"), PLAIN("--pipe", "-pipe"),
    PLAIN("--preprocess", "-E"), PLAIN("--print-libgcc-file-name", NULL),
    PLAIN("--print-missing-file-dependencies", "-MG"), PLAIN("--print-multi-directory", NULL),
    PLAIN("--print-multi-lib", NULL), PLAIN("--print-multi-os-directory", NULL),
    PLAIN("--print-multiarch", NULL), PLAIN("--print-search-dirs", NULL), PLAIN("--print-sysroot", NULL),
    PLAIN("--print-sysroot-headers-suffix", NULL), PLAIN("--profile", "-p"),
    PLAIN("--save-temps", "-save-temps"), PLAIN("--shared", "-shared"), PLAIN("--static", "-static"),
    PLAIN("--static-pie", "-static-pie"), PLAIN("--symbolic", "-symbolic"), PLAIN("--target-help", NULL),
    PLAIN("--time", "-time"), PLAIN("--trace-includes", "-H"), PLAIN("--traditional", "-traditional"),
    PLAIN("--traditional-cpp", "-traditional-cpp"), PLAIN("--trigraphs", "-trigraphs"),
    PLAIN("--user-dependencies", "-MM"), PLAIN("--verbose", "-v"), PLAIN("--version", NULL),
    PLAIN("--write-dependencies", "-MD"), PLAIN("--write-user-dependencies", "-MMD"),
};
// clang-format on

/* A word without `=` may be any start of a name that fits no other. */
static const struct long_flag *find(const char *flag)
{
    if (!g_str_has_prefix(flag, "--"))
        return NULL;
    size_t length = strcspn(flag, "=");
    const struct long_flag *abbreviated = NULL;
    unsigned fits = 0;
    for (const struct long_flag *known = long_flags; known < long_flags + G_N_ELEMENTS(long_flags); known++) {
        if (strncmp(known->name, flag, length) != 0)
            continue;
        if (!known->name[length])
            return known;
        abbreviated = known;
        fits++;
    }
    return fits == 1 && !flag[length] ? abbreviated : NULL;
}

bool long_flag_takes_value(const char *flag)
{
    const struct long_flag *known = find(flag);
    const char *equals = strchr(flag, '=');
    if (known && equals) /* these alone take the next word after a bare `=` */
        return g_strv_contains((const char *[]){"--machine=", "--output-pch=", "--std=", NULL}, flag);
    return known ? known->value >= JOINED : g_str_equal(flag, "--intrinsic-modules-path");
}

/* GCC reads a name that it does not know as a -W, -m or -f option. Clang has long options of its own. */
static char *respell(const char *flag)
{
    if (!g_str_has_prefix(flag, "--") || !flag[2] ||
        g_regex_match_simple(
            "^--(config|cuda-|driver-mode|gcc-|hip-|ld-path|no-default-config|offload-|rocm-|"
            "rtlib|save-temps|serialize-|stdlib|(no-)?system-header|target|unwindlib)",
            flag, G_REGEX_RAW, 0))
        return g_strdup(flag);
    if (g_str_has_prefix(flag, "--warn-"))
        return g_strconcat("-W", flag + strlen("--warn-"), NULL);
    if (g_str_has_prefix(flag, "--machine-"))
        return g_strconcat("-m", flag + strlen("--machine-"), NULL);
    return g_strconcat("-f", flag + strlen("--"), NULL);
}

void long_flag_shorten(string_vec *words, const char *flag, const char *value)
{
    const struct long_flag *known = find(flag);
    const char *equals = strchr(flag, '=');
    if (!known || (equals && known->value == NO_VALUE)) {
        vec_push(words, respell(flag));
    } else {
        value = equals && !value ? equals + 1 : value;
        bool is_joined = known->value != SEPARATE;
        vec_push(words, g_strconcat(known->short_form ? known->short_form : known->name,
                                    is_joined ? value : NULL, NULL));
        value = is_joined ? NULL : value;
    }
    if (value)
        words_add(words, value);
}
