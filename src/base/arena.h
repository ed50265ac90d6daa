/* Memory that is freed all at once. A zeroed arena is empty. */
#ifndef GIMLET_BASE_ARENA_H
#define GIMLET_BASE_ARENA_H

#include "base/vec.h"

struct arena {
    VEC(void *) chunks;
    char *next;
    size_t left;
};

/* Zeroed, and aligned for any of our records. */
void *arena_alloc(struct arena *arena, size_t size);
#define arena_new(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_string(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
void arena_free(struct arena *arena);

#endif
