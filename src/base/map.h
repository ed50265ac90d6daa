/* Maps from 64-bit keys to ids, for the hot paths where a node per entry costs too much.
 * A zeroed map is empty. There is no iteration, so no output can depend on hash order. */
#ifndef GIMLET_BASE_MAP_H
#define GIMLET_BASE_MAP_H

#include "base/vec.h"

struct map {
    struct map_slot *slots;
    uint32_t count, capacity;
};

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return high * (UINT64_C(1) << 32) + low;
}

/* NO_ID if the key is absent. */
uint32_t map_get(const struct map *map, uint64_t key);
/* The value must not be NO_ID. */
void map_set(struct map *map, uint64_t key, uint32_t value);
/* Treats the map as a set. Returns true if the key was new. */
bool map_add(struct map *map, uint64_t key);
/* Numbers the keys from 0, in order of first sight. */
uint32_t map_intern(struct map *map, uint64_t key);
void map_free(struct map *map);

/* Several ids per key, kept in the order of insertion:
 *     for (uint32_t at = multimap_first(&m, key); at != NO_ID; at = multimap_next(&m, at))
 *         use(multimap_value(&m, at));
 * Values may be added during such a loop. */
struct multimap_entry {
    uint32_t value, next, last;
};

struct multimap {
    struct map first;
    VEC(struct multimap_entry) entries;
};

void multimap_add(struct multimap *map, uint64_t key, uint32_t value);
void multimap_free(struct multimap *map);

static inline uint32_t multimap_first(const struct multimap *map, uint64_t key)
{
    return map_get(&map->first, key);
}

static inline uint32_t multimap_next(const struct multimap *map, uint32_t at)
{
    return map->entries.items[at].next;
}

static inline uint32_t multimap_value(const struct multimap *map, uint32_t at)
{
    return map->entries.items[at].value;
}

#define MULTIMAP_EACH(at, map, key)                                                                          \
    for (uint32_t at = multimap_first(map, key); (at) != NO_ID; (at) = multimap_next(map, at))

#endif
