/* Interned strings with dense ids, numbered in order of first sight. A zeroed table is empty. */
#ifndef GIMLET_BASE_NAMES_H
#define GIMLET_BASE_NAMES_H

#include "base/arena.h"
#include "base/map.h"

struct names {
    VEC(const char *) texts;
    struct map by_hash;
    struct arena arena;
};

/* Keeps a copy of the text. */
uint32_t names_intern(struct names *names, const char *text);
/* NO_ID if the text was never interned. */
uint32_t names_find(const struct names *names, const char *text);
void names_free(struct names *names);

static inline const char *names_text(const struct names *names, uint32_t id)
{
    return names->texts.items[id];
}

#endif
