#include "project/cache/toolchain.h"

#include "base/datafile.h"
#include "base/install.h"
#include "project/commands/words.h"

#include <fnmatch.h>

static bool read_line(void *context, const struct data_line *line)
{
    static const char *const kinds[TOOLCHAIN_KIND_COUNT] = {"file",      "function", "library", "libc",
                                                            "libstdc++", "thrower",  "linked"};
    struct toolchain *toolchain = context;
    for (unsigned kind = 0; kind < TOOLCHAIN_KIND_COUNT; kind++) {
        if (g_str_equal(line->words[0], kinds[kind])) {
            for (uint32_t i = 1; i < line->count; i++)
                words_add(&toolchain->patterns[kind], line->words[i]);
            return true;
        }
    }
    return datafile_error(line, "'%s' is not a kind of name", line->words[0]);
}

bool toolchain_load(struct toolchain *toolchain)
{
    *toolchain = (struct toolchain){0};
    g_autofree char *path = install_path("share/gimlet/toolchain.names");
    return datafile_read(path, read_line, toolchain);
}

bool toolchain_has(const struct toolchain *toolchain, enum toolchain_kind kind, const char *name)
{
    VEC_EACH (pattern, &toolchain->patterns[kind])
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

void toolchain_free(struct toolchain *toolchain)
{
    for (unsigned kind = 0; kind < TOOLCHAIN_KIND_COUNT; kind++)
        strings_free(&toolchain->patterns[kind]);
}
