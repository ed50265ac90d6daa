#include "library/lines.h"

bool read_provoke_line(struct library *library, const struct data_line *line)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line->words[1], NULL, &words, NULL))
        return datafile_error(line, "`provoke` takes one or more words, quoted as a shell would, not '%s'",
                              line->words[1]);
    for (char **word = words; *word; word++) {
        const char *kept = arena_string(&library->names.arena, *word);
        for (uint32_t i = 2; i < line->count; i++) {
            pattern_index_add(&library->provocations.names, &library->names, line->words[i]);
            vec_push(&library->provocations.words, kept);
        }
    }
    return true;
}

void provoking_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                     struct names *words)
{
    id_vec found = {0};
    pattern_index_find(&library->provocations.names, &library->names, linkage, symbol, &found);
    VEC_EACH (id, &found)
        names_intern(words, library->provocations.words.items[*id]);
    vec_free(&found);
}

void provocations_free(struct provocations *provocations)
{
    vec_free(&provocations->words);
    pattern_index_free(&provocations->names);
}
