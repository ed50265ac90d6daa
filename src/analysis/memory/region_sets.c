/* Sets of regions, each stored once. */
#include "analysis/budgets.h"
#include "analysis/memory/region_table.h"
#include "graph/link/identity.h"

static int compare_items(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static struct region region_of_item(uint64_t item)
{
    return (struct region){(region_kind)(item >> 32), (region_owner)item, 0};
}

/* Empties the scratch list, which must be ascending, into a set. */
static region_set intern_sorted(struct regions *regions)
{
    uint32_t count = regions->scratch.count;
    regions->scratch.count = 0;
    if (!count)
        return REGIONS_NONE;
    size_t size = count * sizeof(uint64_t);
    for (uint64_t key = XXH3_64bits(regions->scratch.items, size);; key++) {
        region_set set = REGIONS_ALL + 1 + map_intern(&regions->set_ids, key);
        if (set == regions->sets.count)
            vec_push(&regions->sets,
                     (struct region_list){arena_copy(&regions->arena, regions->scratch.items, size), count});
        const struct region_list *list = &regions->sets.items[set];
        if (list->count == count && memcmp(list->items, regions->scratch.items, size) == 0)
            return set;
    }
}

static void sort_scratch(struct regions *regions)
{
    vec_sort(&regions->scratch, compare_items);
    uint32_t kept = 0;
    VEC_EACH (item, &regions->scratch)
        if (kept == 0 || regions->scratch.items[kept - 1] != *item)
            regions->scratch.items[kept++] = *item;
    regions->scratch.count = kept;
}

region_set region_set_of(struct regions *regions, struct region region)
{
    if (region.overlay)
        vec_push(&regions->scratch, map_pair(KIND_NONE, region.overlay));
    if (region.kind != KIND_NONE)
        vec_push(&regions->scratch, map_pair(region.kind, region.owner));
    return intern_sorted(regions);
}

static region_set set_of_record(struct regions *regions, const struct unit *unit, type_id id, unsigned depth);

static region_set set_of_object(struct regions *regions, const struct unit *unit, type_id type,
                                region_owner owner, unsigned depth)
{
    region_kind kind = region_kind_of(regions, unit, type);
    if (kind != KIND_NONE)
        return region_set_of(regions, (struct region){kind, owner, 0});
    while (type_resolved(unit, type)->kind == TYPE_ARRAY)
        type = type_resolved(unit, type)->target;
    unsigned form = type_resolved(unit, type)->kind;
    return form == TYPE_STRUCT || form == TYPE_UNION
               ? set_of_record(regions, unit, type_resolved_id(unit, type), depth)
               : REGIONS_NONE;
}

static region_set set_of_record(struct regions *regions, const struct unit *unit, type_id id, unsigned depth)
{
    uint64_t key = region_unit_key(regions, unit, id);
    region_set set = map_get(&regions->objects, key);
    if (set != NO_ID)
        return set;
    if (depth > LIMIT_OBJECT_DEPTH)
        return REGIONS_ALL;
    const struct gim_type *record = &unit->types[id];
    id_vec parts = {0};
    for (member_id field = record->first_member; field < record->first_member + record->member_count;
         field++) {
        if (unit->members[field].kind != MEMBER_FIELD)
            continue;
        region_owner owner = region_owner_of_field(regions, unit, id, field);
        vec_push(&parts, set_of_object(regions, unit, unit->members[field].type, owner, depth + 1));
        if (record->kind == TYPE_UNION)
            vec_push(&parts, region_set_of(regions, (struct region){.overlay = owner}));
    }
    set = region_set_union_all(regions, &parts);
    vec_free(&parts);
    map_set(&regions->objects, key, set);
    return set;
}

region_set region_set_of_object(struct regions *regions, const struct unit *unit, type_id type,
                                region_owner owner)
{
    return set_of_object(regions, unit, type, owner, 0);
}

/* Into the scratch list, from its end, so that no other room is needed. */
static void merge(struct regions *regions, struct region_list list)
{
    uint32_t own = regions->scratch.count, end = own + list.count, at = end;
    vec_reserve(&regions->scratch, end);
    uint64_t *items = regions->scratch.items;
    for (uint32_t other = list.count; other;) {
        uint64_t next = list.items[other - 1];
        if (own && items[own - 1] >= next) {
            other -= items[own - 1] == next;
            items[--at] = items[--own];
        } else {
            items[--at] = next;
            other--;
        }
    }
    if (at != own)
        memmove(items + own, items + at, (end - at) * sizeof *items);
    regions->scratch.count = own + end - at;
}

region_set region_set_union(struct regions *regions, region_set a, region_set b)
{
    if (a == b || MIN(a, b) == REGIONS_NONE)
        return MAX(a, b);
    if (MIN(a, b) == REGIONS_ALL)
        return REGIONS_ALL;
    uint64_t key = map_pair(MIN(a, b), MAX(a, b));
    region_set set = map_get(&regions->unions, key);
    if (set == NO_ID) {
        merge(regions, regions->sets.items[a]);
        merge(regions, regions->sets.items[b]);
        set = intern_sorted(regions);
        map_set(&regions->unions, key, set);
    }
    return set;
}

region_set region_set_union_all(struct regions *regions, id_vec *sets)
{
    ids_sort_unique(sets);
    if (ids_contain(sets, REGIONS_ALL))
        return REGIONS_ALL;
    uint32_t first = sets->count && sets->items[0] == REGIONS_NONE;
    if (sets->count - first <= 2)
        return sets->count == first ? REGIONS_NONE
                                    : region_set_union(regions, sets->items[first], vec_last(sets));
    /* Merging each would take quadratic time for very many small sets. */
    enum { SMALL = 8 };
    VEC_EACH (set, sets)
        for (uint32_t i = 0; regions->sets.items[*set].count < SMALL && i < regions->sets.items[*set].count;
             i++)
            vec_push(&regions->scratch, regions->sets.items[*set].items[i]);
    sort_scratch(regions);
    VEC_EACH (set, sets)
        if (regions->sets.items[*set].count >= SMALL)
            merge(regions, regions->sets.items[*set]);
    return intern_sorted(regions);
}

region_set region_set_filter(struct regions *regions, region_set set,
                             bool (*keeps)(const void *context, struct region region), const void *context)
{
    struct region_list list = regions->sets.items[set];
    /* `keeps` may make sets of its own. */
    g_autofree bool *is_kept = g_new(bool, list.count + 1);
    for (uint32_t i = 0; i < list.count; i++)
        is_kept[i] = keeps(context, region_of_item(list.items[i]));
    for (uint32_t i = 0; i < list.count; i++)
        if (is_kept[i])
            vec_push(&regions->scratch, list.items[i]);
    return set == REGIONS_ALL ? set : intern_sorted(regions);
}

static bool is_of_kind(const void *kind, struct region region)
{
    return region.kind == KIND_NONE || region.kind == *(const region_kind *)kind;
}

region_set region_set_of_kind(struct regions *regions, region_set set, region_kind kind)
{
    if (map_get(&regions->sets_of_kind, map_pair(set, kind)) == NO_ID)
        map_set(&regions->sets_of_kind, map_pair(set, kind),
                region_set_filter(regions, set, is_of_kind, &kind));
    return map_get(&regions->sets_of_kind, map_pair(set, kind));
}

bool region_set_has_summarised(const struct regions *regions, region_set set)
{
    struct region_list list = regions->sets.items[set];
    for (uint32_t i = list.count; i-- > 0 && region_of_item(list.items[i]).kind >= FIRST_OTHER_KIND;)
        if (region_kind_is_summarised(regions, region_of_item(list.items[i]).kind))
            return true;
    return set == REGIONS_ALL;
}

region_set region_set_owned(struct regions *regions, region_set set, region_owner owner)
{
    struct region_list list = regions->sets.items[set];
    for (uint32_t i = 0; i < list.count; i++) {
        struct region region = region_of_item(list.items[i]);
        vec_push(&regions->scratch, map_pair(region.kind, region.owner == OWNER_ANY ? owner : region.owner));
    }
    sort_scratch(regions);
    return set == REGIONS_ALL ? set : intern_sorted(regions);
}

static bool has_between(struct region_list list, uint64_t lowest, uint64_t highest)
{
    uint32_t low = 0;
    for (uint32_t high = list.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (list.items[middle] < lowest)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list.count && list.items[low] <= highest;
}

static bool has(struct region_list list, region_kind kind, region_owner owner)
{
    return has_between(list, map_pair(kind, owner), map_pair(kind, owner));
}

bool region_set_overlaps(const struct regions *regions, region_set set, struct region region)
{
    struct region_list list = regions->sets.items[set];
    if (set == REGIONS_ALL || (region.overlay && has(list, KIND_NONE, region.overlay)))
        return true;
    if (region.owner == OWNER_ANY)
        return has_between(list, map_pair(region.kind, 0), map_pair(region.kind, UINT32_MAX));
    return has(list, region.kind, OWNER_ANY) || has(list, region.kind, region.owner);
}

void region_set_print(const struct regions *regions, region_set set, FILE *stream)
{
    struct region_list list = regions->sets.items[set];
    if (!list.count)
        fputs(set == REGIONS_ALL ? "anything" : "nothing", stream);
    for (uint32_t i = 0; i < list.count; i++) {
        fputs(i ? ", " : "", stream);
        region_kind_print(regions, region_of_item(list.items[i]).kind, stream);
        fputc(' ', stream);
        region_owner_print(regions, region_of_item(list.items[i]).owner, stream);
    }
}
