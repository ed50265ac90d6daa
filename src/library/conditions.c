#include "library/lines.h"

bool read_condition_line(struct library *library, const struct data_line *line)
{
    struct condition condition = {arena_string(&library->names.arena, line->words[1]),
                                  arena_string(&library->names.arena, line->words[2]),
                                  g_str_equal(line->words[0], "instead")};
    for (uint32_t i = 3; i < line->count; i++) {
        pattern_index_add(&library->conditions.names, &library->names, line->words[i]);
        vec_push(&library->conditions.all, condition);
    }
    return true;
}

/* The last line that fits wins, and one without words takes the others back. */
static const char *find_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                              const char *class, bool is_alternative)
{
    if (symbol == NO_ID || symbol_is_users(linkage, symbol))
        return NULL;
    const char *words = NULL;
    id_vec found = {0};
    pattern_index_find(&library->conditions.names, &library->names, linkage, symbol, &found);
    VEC_EACH (id, &found) {
        const struct condition *condition = &library->conditions.all.items[*id];
        if (condition->is_alternative == is_alternative && g_str_equal(condition->class, class))
            words = *condition->words ? condition->words : NULL;
    }
    vec_free(&found);
    return words;
}

const char *condition_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                            const char *class)
{
    return find_words(library, linkage, symbol, class, false);
}

const char *alternative_words(const struct library *library, const struct linkage *linkage, symbol_id symbol,
                              const char *class)
{
    return find_words(library, linkage, symbol, class, true);
}

void conditions_free(struct conditions *conditions)
{
    vec_free(&conditions->all);
    pattern_index_free(&conditions->names);
}
