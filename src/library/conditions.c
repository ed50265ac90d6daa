#include "library/lines.h"

bool read_condition_line(struct library *library, const struct data_line *line)
{
    struct condition condition = {arena_string(&library->names.arena, line->words[1]),
                                  arena_string(&library->names.arena, line->words[2])};
    for (uint32_t i = 3; i < line->count; i++) {
        pattern_index_add(&library->conditions.names, &library->names, line->words[i]);
        vec_push(&library->conditions.all, condition);
    }
    return true;
}

const char *condition_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                            const char *class)
{
    if (symbol == NO_ID || symbol_is_users(linkage, symbol))
        return NULL;
    const char *words = NULL;
    id_vec found = {0};
    pattern_index_find(&library->conditions.names, &library->names, linkage, symbol, &found);
    VEC_EACH (id, &found)
        if (g_str_equal(library->conditions.all.items[*id].class, class))
            words = library->conditions.all.items[*id].words;
    vec_free(&found);
    return words;
}

void conditions_free(struct conditions *conditions)
{
    vec_free(&conditions->all);
    pattern_index_free(&conditions->names);
}
