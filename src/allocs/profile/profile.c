/* Sums the recorded blocks by where they come from. */
#include "allocs/profile/profile.h"

#include "allocs/profile/origin.h"
#include "graph/link/identity.h"

#include <inttypes.h>
#include <stdlib.h>

struct profile_tally {
    struct heap_profile *profile;
    const struct recording *recording;
    struct map listed_sites, untyped_ids, contradiction_ids;
};

static void add_cost(struct heap_cost *sum, const struct heap_cost *cost)
{
    sum->peak_bytes += cost->peak_bytes;
    sum->leaked_bytes += cost->leaked_bytes;
    sum->allocations += cost->allocations;
}

static void add_to_row(struct profile_tally *tally, const struct block_origin *origin,
                       const struct heap_cost *cost)
{
    struct heap_profile *profile = tally->profile;
    g_autofree char *pool = origin->pool ? g_strdup_printf("pool of %s", origin->pool->function) : NULL;
    const char *type = pool ? pool : origin->reason ? "" : origin->claim->type;
    uint32_t id = names_intern(&profile->types, type);
    if (id == profile->rows.count)
        vec_push(&profile->rows, (struct profile_row){.type = *type ? names_text(&profile->types, id) : NULL,
                                                      .is_pool = pool != NULL});
    struct profile_row *row = &profile->rows.items[id];
    add_cost(&row->cost, cost);
    add_cost(&profile->total, cost);
    if (row->type)
        add_cost(&profile->typed, cost);
    if (origin->is_outside)
        add_cost(&profile->outside, cost);
    const struct location *site = pool            ? &origin->pool->location
                                  : origin->claim ? &origin->claim->location
                                                  : NULL;
    if (site && map_add(&tally->listed_sites, (uintptr_t)site))
        vec_push(&row->sites, *site);
}

/* Stacks that look alike are one. */
static void add_untyped(struct profile_tally *tally, const struct block_origin *origin,
                        const struct heap_cost *cost)
{
    const struct recording *recording = tally->recording;
    struct heap_profile *profile = tally->profile;
    struct untyped_stack untyped = {.reason = origin->reason, .order = profile->untyped.count};
    uint64_t key = (uintptr_t)origin->reason;
    for (uint32_t at = origin->stack; at != NO_ID && untyped.frame_count < PROFILE_SHOWN_FRAMES;
         at = recording->stacks.items[at].caller) {
        const struct recorded_frame *frame = &recording->frames.items[recording->stacks.items[at].frame];
        untyped.frames[untyped.frame_count++] = frame;
        key = identity_mix(identity_mix(key, (uintptr_t)frame->function), frame->line);
        key = identity_mix(identity_mix(key, (uintptr_t)frame->file), (uintptr_t)frame->module);
    }
    uint32_t id = map_intern(&tally->untyped_ids, key);
    if (id == profile->untyped.count)
        vec_push(&profile->untyped, untyped);
    add_cost(&profile->untyped.items[id].cost, cost);
}

static const char *describe_contradiction(struct arena *arena, const struct site_claim *claim, uint64_t size)
{
    if (claim->shape == SHAPE_ARRAY)
        return arena_printf(arena, "%" PRIu64 " bytes are no whole number of '%s', which has %" PRIu64, size,
                            claim->type, claim->step);
    if (size < claim->least)
        return arena_printf(arena, "%" PRIu64 " bytes are too few for '%s', which has %" PRIu64, size,
                            claim->type, claim->least);
    return arena_printf(arena, "%" PRIu64 " bytes are not the %" PRIu64 " that the site asks for one '%s'",
                        size, claim->exact, claim->type);
}

static void add_contradiction(struct profile_tally *tally, const struct site_claim *claim,
                              const struct recorded_blocks *blocks)
{
    struct heap_profile *profile = tally->profile;
    uint32_t id = map_intern(&tally->contradiction_ids, (uintptr_t)claim);
    if (id == profile->contradictions.count)
        vec_push(&profile->contradictions,
                 (struct size_contradiction){claim, blocks->size, 0,
                                             describe_contradiction(&profile->arena, claim, blocks->size)});
    profile->contradictions.items[id].allocations += blocks->cost.allocations;
}

static int compare_costs(const struct heap_cost *a, const struct heap_cost *b)
{
    if (a->peak_bytes != b->peak_bytes)
        return a->peak_bytes > b->peak_bytes ? -1 : 1;
    if (a->leaked_bytes != b->leaked_bytes)
        return a->leaked_bytes > b->leaked_bytes ? -1 : 1;
    return (a->allocations < b->allocations) - (a->allocations > b->allocations);
}

static int compare_rows(const void *left, const void *right)
{
    const struct profile_row *a = left;
    const struct profile_row *b = right;
    int order = !a->type - !b->type;
    order = order ? order : compare_costs(&a->cost, &b->cost);
    return order ? order : g_strcmp0(a->type, b->type);
}

static int compare_untyped(const void *left, const void *right)
{
    const struct untyped_stack *a = left;
    const struct untyped_stack *b = right;
    int order = compare_costs(&a->cost, &b->cost);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static int compare_places(const void *left, const void *right)
{
    return location_compare(left, right);
}

static int compare_contradictions(const void *left, const void *right)
{
    const struct size_contradiction *a = left;
    const struct size_contradiction *b = right;
    int order = location_compare(&a->claim->location, &b->claim->location);
    return order ? order : strcmp(a->message, b->message);
}

bool heap_profile_make(struct heap_profile *profile, struct allocs_analysis *analysis,
                       const struct recording *recording)
{
    *profile = (struct heap_profile){0};
    struct placed_frame *frames = placed_frames_find(&analysis->code, recording);
    if (!frames)
        return false;
    struct origin_search search;
    origin_search_init(&search, analysis, recording, frames);
    struct profile_tally tally = {.profile = profile, .recording = recording};
    VEC_EACH (blocks, &recording->blocks) {
        struct block_origin origin = origin_find(&search, blocks);
        add_to_row(&tally, &origin, &blocks->cost);
        if (origin.contradicts)
            add_contradiction(&tally, origin.claim, blocks);
        if (!origin.pool && origin.reason)
            add_untyped(&tally, &origin, &blocks->cost);
    }
    vec_sort(&profile->rows, compare_rows);
    VEC_EACH (row, &profile->rows)
        vec_sort(&row->sites, compare_places);
    vec_sort(&profile->untyped, compare_untyped);
    vec_sort(&profile->contradictions, compare_contradictions);
    map_free(&tally.listed_sites);
    map_free(&tally.untyped_ids);
    map_free(&tally.contradiction_ids);
    origin_search_free(&search);
    placed_frames_free(frames, recording);
    return true;
}

void heap_profile_free(struct heap_profile *profile)
{
    VEC_EACH (row, &profile->rows)
        vec_free(&row->sites);
    vec_free(&profile->rows);
    vec_free(&profile->untyped);
    vec_free(&profile->contradictions);
    names_free(&profile->types);
    arena_free(&profile->arena);
}
