#include "base/arena.h"

#include <string.h>

enum { FIRST_CHUNK = 4096, LARGEST_DOUBLING = 8 };

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (MAX(size, 1) + 7) & ~(size_t)7;
    if (size > arena->left) {
        arena->left = MAX(size, (size_t)FIRST_CHUNK << MIN(arena->chunks.count, LARGEST_DOUBLING));
        arena->next = g_malloc0(arena->left);
        vec_push(&arena->chunks, arena->next);
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_string(arena, text);
}

void arena_free(struct arena *arena)
{
    VEC_EACH (chunk, &arena->chunks)
        g_free(*chunk);
    vec_free(&arena->chunks);
    *arena = (struct arena){0};
}
