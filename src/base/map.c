#include "base/map.h"

#include <assert.h>
#include <string.h>

/* Split so that a slot takes 12 bytes. A value of NO_ID marks it free. */
struct map_slot {
    uint32_t high, low, value;
};

static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    uint64_t mixed = (key ^ key >> 29) * 0x9e3779b97f4a7c15U;
    for (uint32_t at = (uint32_t)(mixed >> 32);; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->value == NO_ID || map_pair(slot->high, slot->low) == key)
            return slot;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = g_new(struct map_slot, map->capacity);
    memset(map->slots, 0xff, map->capacity * sizeof *map->slots);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value != NO_ID)
            *find_slot(map, map_pair(old.slots[i].high, old.slots[i].low)) = old.slots[i];
    g_free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value : NO_ID;
}

void map_set(struct map *map, uint64_t key, uint32_t value)
{
    assert(value != NO_ID);
    if (map->count >= map->capacity / 3 * 2)
        grow(map);
    struct map_slot *slot = find_slot(map, key);
    map->count += slot->value == NO_ID;
    *slot = (struct map_slot){(uint32_t)(key >> 32), (uint32_t)key, value};
}

bool map_add(struct map *map, uint64_t key)
{
    if (map_get(map, key) != NO_ID)
        return false;
    map_set(map, key, 0);
    return true;
}

uint32_t map_intern(struct map *map, uint64_t key)
{
    uint32_t id = map_get(map, key);
    if (id == NO_ID) {
        id = map->count;
        map_set(map, key, id);
    }
    return id;
}

void map_free(struct map *map)
{
    g_free(map->slots);
    *map = (struct map){0};
}

void multimap_add(struct multimap *map, uint64_t key, uint32_t value)
{
    uint32_t at = map->entries.count;
    uint32_t first = map_get(&map->first, key);
    vec_push(&map->entries, (struct multimap_entry){value, NO_ID, at});
    if (first == NO_ID) {
        map_set(&map->first, key, at);
        return;
    }
    struct multimap_entry *entries = map->entries.items;
    entries[entries[first].last].next = at;
    entries[first].last = at;
}

void multimap_free(struct multimap *map)
{
    map_free(&map->first);
    vec_free(&map->entries);
}
