/* Reduces a function's blocks to its parts, and finds where each landing pad leads an exception. */
#include "base/adjacency.h"
#include "library/machine/code/walk.h"

#include <string.h>

static uint32_t flights_at(const struct code_walk *walk, uint32_t block)
{
    return walk->contexts.items[walk->blocks.items[block].context].flights;
}

/* Each block's edges backwards, those to its landing pads too. */
static void find_sources(const struct code_walk *walk, struct adjacency *sources)
{
    for (uint32_t id = 0; id < walk->blocks.count; id++) {
        const struct code_block *block = &walk->blocks.items[id];
        for (uint32_t i = 0; i < block->next.count; i++)
            adjacency_add(sources, walk->edges.items[block->next.first + i], id);
        struct code_span ways =
            block->call == NO_ID ? (struct code_span){0} : walk->found.calls.items[block->call].ways;
        for (uint32_t i = ways.first; i < ways.first + ways.count; i++)
            if (walk->found.ways.items[i].part != NO_ID)
                adjacency_add(sources, walk->found.ways.items[i].part, id);
    }
    adjacency_index(sources, walk->blocks.count);
}

/* Adds the end to each block from which the same exception in flight gets to it. A cleanup may catch another
 * one meanwhile. */
static void spread_end(const struct code_walk *walk, const struct adjacency *sources, uint32_t last,
                       uint32_t end, struct map *seen, struct multimap *ends)
{
    uint32_t flights = flights_at(walk, last);
    id_vec pending = {0};
    vec_push(&pending, last);
    while (pending.count) {
        uint32_t block = vec_pop(&pending);
        if (flights_at(walk, block) < flights || !map_add(seen, map_pair(block << 8 | flights, end)))
            continue;
        if (flights_at(walk, block) == flights)
            multimap_add(ends, block, end);
        ADJACENCY_EACH (source, sources, block)
            vec_push(&pending, *source);
    }
    vec_free(&pending);
}

static void find_ends(const struct code_walk *walk, struct multimap *ends)
{
    struct adjacency sources = {0};
    struct map seen = {0};
    find_sources(walk, &sources);
    for (uint32_t id = 0; id < walk->blocks.count; id++) {
        const struct code_block *block = &walk->blocks.items[id];
        if (block->ending == ENDS_RESUMING)
            spread_end(walk, &sources, id, END_LEAVES, &seen, ends);
        else if (block->ending == ENDS_CATCHING && block->next.count)
            spread_end(walk, &sources, id,
                       walk->contexts.items[walk->blocks.items[walk->edges.items[block->next.first]].context]
                           .handler,
                       &seen, ends);
    }
    adjacency_free(&sources);
    map_free(&seen);
}

/* Part 0 has the blocks that the entry leads to, and each other block is a part. Lists the former. */
static uint32_t *number_parts(const struct code_walk *walk, id_vec *plain)
{
    uint32_t *parts = ids_new_unset(walk->blocks.count);
    parts[0] = 0;
    vec_push(plain, 0);
    for (uint32_t at = 0; at < plain->count; at++) {
        struct code_span next = walk->blocks.items[plain->items[at]].next;
        for (uint32_t i = next.first; i < next.first + next.count; i++)
            if (parts[walk->edges.items[i]] == NO_ID) {
                parts[walk->edges.items[i]] = 0;
                vec_push(plain, walk->edges.items[i]);
            }
    }
    for (uint32_t id = 0, count = 1; id < walk->blocks.count; id++)
        parts[id] = parts[id] == NO_ID ? count++ : 0;
    return parts;
}

static void add_call_of(const struct code_walk *walk, const struct code_block *block,
                        struct machine_code *code)
{
    if (block->call != NO_ID) {
        vec_push(&code->calls, walk->found.calls.items[block->call]);
        vec_last(&code->parts).calls.count++;
    }
}

void condense(struct code_walk *walk, struct machine_code *code)
{
    struct multimap ends = {0};
    if (walk->contexts.count > 1)
        find_ends(walk, &ends);
    id_vec plain = {0};
    g_autofree uint32_t *parts = number_parts(walk, &plain);
    *code = walk->found;
    memset(&code->calls, 0, sizeof code->calls);
    walk->found = (struct machine_code){.calls = walk->found.calls};

    vec_push(&code->parts,
             (struct code_part){.arity = (uint16_t)walk->arity, .returns_number = walk->returns_number});
    VEC_EACH (id, &plain)
        add_call_of(walk, &walk->blocks.items[*id], code);
    VEC_EACH (block, &walk->blocks) {
        if (!parts[block - walk->blocks.items])
            continue;
        vec_push(
            &code->parts,
            (struct code_part){{code->calls.count, 0}, {code->numbers.count, block->next.count}, 0, false});
        add_call_of(walk, block, code);
        for (uint32_t i = 0; i < block->next.count; i++)
            vec_push(&code->numbers, parts[walk->edges.items[block->next.first + i]]);
    }
    VEC_EACH (way, &code->ways) {
        way->ends.first = code->numbers.count;
        MULTIMAP_EACH (at, &ends, way->part)
            vec_push(&code->numbers, multimap_value(&ends, at));
        way->ends.count = code->numbers.count - way->ends.first;
        way->part = way->part == NO_ID ? NO_ID : parts[way->part];
    }
    vec_free(&plain);
    multimap_free(&ends);
}
