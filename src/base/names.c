#include "base/names.h"

#include <string.h>
#include <xxhash.h>

/* Texts whose hashes collide take consecutive keys. */
static uint32_t look_up(const struct names *names, const char *text, uint64_t *key)
{
    for (*key = XXH3_64bits(text, strlen(text));; ++*key) {
        uint32_t id = map_get(&names->by_hash, *key);
        if (id == NO_ID || strcmp(names->texts.items[id], text) == 0)
            return id;
    }
}

uint32_t names_intern(struct names *names, const char *text)
{
    uint64_t key;
    uint32_t id = look_up(names, text, &key);
    if (id != NO_ID)
        return id;
    map_set(&names->by_hash, key, names->texts.count);
    vec_push(&names->texts, arena_string(&names->arena, text));
    return names->texts.count - 1;
}

uint32_t names_find(const struct names *names, const char *text)
{
    uint64_t key;
    return look_up(names, text, &key);
}

void names_free(struct names *names)
{
    vec_free(&names->texts);
    map_free(&names->by_hash);
    arena_free(&names->arena);
}
