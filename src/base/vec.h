/* Typed growable arrays. A zeroed vector is empty. Exhausted memory ends the process. */
#ifndef GIMLET_BASE_VEC_H
#define GIMLET_BASE_VEC_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* "No element", wherever 0 is a valid index. */
#define NO_ID UINT32_MAX

#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        uint32_t count, capacity;                                                                            \
    }

typedef VEC(uint32_t) id_vec;
typedef VEC(char *) string_vec;
typedef VEC(const char *) text_vec; /* borrowed */

void *vec_grown(void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define vec_reserve(vec, needed)                                                                             \
    ((needed) > (vec)->capacity                                                                              \
         ? (void)((vec)->items = vec_grown((vec)->items, &(vec)->capacity, needed, sizeof *(vec)->items))    \
         : (void)0)

/* The item is evaluated first, so computing it may itself grow the vector. */
#define vec_push(vec, ...)                                                                                   \
    do {                                                                                                     \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                                     \
        vec_reserve(vec, (size_t)(vec)->count + 1);                                                          \
        (vec)->items[(vec)->count++] = pushed_;                                                              \
    } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_free(vec) (g_free((void *)(vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
#define vec_sort(vec, compare)                                                                               \
    ((vec)->count > 1 ? qsort((void *)(vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

/* Visits a pointer to each item. The vector must not grow meanwhile. */
#define VEC_EACH(item, vec)                                                                                  \
    for (__typeof__(&*(vec)->items) item = (vec)->items; /* NOLINT(bugprone-macro-parentheses) */            \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

bool ids_contain(const id_vec *ids, uint32_t id);
/* Appends the id unless it is there; linear, so for short lists. Returns true if it was new. */
bool ids_add(id_vec *ids, uint32_t id);
/* Sorts ascending and drops repeats. */
void ids_sort_unique(id_vec *ids);
/* A new array of `count` times NO_ID. */
uint32_t *ids_new_unset(size_t count);

/* Sorts by bytes. */
void strings_sort(string_vec *strings);
void texts_sort(text_vec *texts);
/* Frees each string, then the vector. */
void strings_free(string_vec *strings);

#endif
