#include "base/vec.h"

#include <stdlib.h>
#include <string.h>

void *vec_grown(void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    if (needed >= NO_ID)
        g_error("more than 2^32 elements in one table");
    size_t larger = MAX(needed, MAX((size_t)*capacity + *capacity / 2, 4));
    *capacity = (uint32_t)MIN(larger, NO_ID - 1);
    return g_realloc_n(items, *capacity, item_size);
}

bool ids_contain(const id_vec *ids, uint32_t id)
{
    for (uint32_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return true;
    return false;
}

bool ids_add(id_vec *ids, uint32_t id)
{
    if (ids_contain(ids, id))
        return false;
    vec_push(ids, id);
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void ids_sort_unique(id_vec *ids)
{
    vec_sort(ids, compare_ids);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ids->count; i++)
        if (kept == 0 || ids->items[kept - 1] != ids->items[i])
            ids->items[kept++] = ids->items[i];
    ids->count = kept;
}

uint32_t *ids_new_unset(size_t count)
{
    uint32_t *ids = g_new(uint32_t, count + 1);
    memset(ids, 0xff, (count + 1) * sizeof *ids);
    return ids;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(string_vec *strings)
{
    vec_sort(strings, compare_strings);
}

void texts_sort(text_vec *texts)
{
    vec_sort(texts, compare_strings);
}

void strings_free(string_vec *strings)
{
    VEC_EACH (string, strings)
        g_free(*string);
    vec_free(strings);
}
