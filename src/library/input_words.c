#include "library/lines.h"

static bool read_words(struct library *library, struct input_words *lines, const struct data_line *line)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line->words[1], NULL, &words, NULL))
        return datafile_error(line, "`%s` takes one or more words, quoted as a shell would, not '%s'",
                              line->words[0], line->words[1]);
    for (char **word = words; *word; word++) {
        if (lines == &library->spellings && !strstr(*word, "<name>") == !strstr(*word, "<letter>"))
            return datafile_error(line, "each word of `spell` has either <name> or <letter>, unlike '%s'",
                                  *word);
        const char *kept = arena_string(&library->names.arena, *word);
        for (uint32_t i = 2; i < line->count; i++) {
            pattern_index_add(&lines->names, &library->names, line->words[i]);
            vec_push(&lines->words, kept);
        }
    }
    return true;
}

bool read_provoke_line(struct library *library, const struct data_line *line)
{
    return read_words(library, &library->provocations, line);
}

bool read_spell_line(struct library *library, const struct data_line *line)
{
    return read_words(library, &library->spellings, line);
}

void input_words_find(const struct library *library, const struct input_words *lines,
                      const struct linkage *linkage, symbol_id symbol, struct names *words)
{
    id_vec found = {0};
    pattern_index_find(&lines->names, &library->names, linkage, symbol, &found);
    VEC_EACH (id, &found)
        names_intern(words, lines->words.items[*id]);
    vec_free(&found);
}

void input_words_free(struct input_words *lines)
{
    vec_free(&lines->words);
    pattern_index_free(&lines->names);
}
