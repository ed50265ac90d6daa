#include "project/binaries/instrument.h"

#include "base/install.h"
#include "project/commands/words.h"

void instrument_command(string_vec *words)
{
    bool has_lines = false;
    uint32_t kept = 0;
    VEC_EACH (word, words) {
        if (g_regex_match_simple("^-g(gdb)?[0-3]?$", *word, G_REGEX_RAW, 0))
            has_lines = !g_str_has_suffix(*word, "0");
        /* An assembler that is given a file does not read the pipe. */
        if (g_str_equal(*word, "-pipe"))
            g_free(*word);
        else
            words->items[kept++] = *word;
    }
    words->count = kept;
    if (!has_lines)
        words_add(words, "-g1");
    /* Each throw keeps a call of its own, and each caller its frame, so that a stack tells the place. */
    words_add_each(words,
                   (const char *[]){"-fsanitize-coverage=trace-pc,trace-cmp",
                                    "--param=builtin-string-cmp-inline-length=0", "-fno-lto",
                                    "-gno-split-dwarf", "-fno-crossjumping", "-fno-tree-tail-merge",
                                    "-fno-ipa-icf", "-fno-optimize-sibling-calls", "-Xassembler", NULL});
    vec_push(words, install_path("share/gimlet/confirm/coverage.s"));
}
