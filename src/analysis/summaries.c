#include "analysis/summaries.h"

#include "base/components.h"

#include <assert.h>

struct summary_entry {
    uint32_t function;
    void *summary;
    id_vec callees; /* until it is settled */
    bool is_pending;
};

/* The entries from `first` on, and the calls among them. Vertices count from that entry. */
struct unsettled {
    struct summary_entry *entries;
    uint32_t first, count;
    struct adjacency calls, callers;
    struct components components;
};

static uint32_t entry_of(struct summaries *table, uint32_t function)
{
    uint32_t id = map_intern(&table->ids, function);
    if (id == table->entries.count)
        vec_push(&table->entries,
                 (struct summary_entry){function, arena_alloc(&table->arena, table->rules->size),
                                        .is_pending = true});
    return id;
}

static void survey_all(struct summaries *table, struct unsettled *part)
{
    for (uint32_t id = part->first; id < table->entries.count; id++) {
        id_vec callees = {0};
        table->rules->survey(table, table->entries.items[id].function, table->entries.items[id].summary,
                             &callees);
        ids_sort_unique(&callees);
        table->entries.items[id].callees = callees;
        VEC_EACH (function, &callees) {
            uint32_t callee = entry_of(table, *function);
            if (callee < part->first)
                continue;
            adjacency_add(&part->calls, id - part->first, callee - part->first);
            adjacency_add(&part->callers, callee - part->first, id - part->first);
        }
    }
    part->entries = table->entries.items + part->first;
    part->count = table->entries.count - part->first;
    adjacency_index(&part->calls, part->count);
    adjacency_index(&part->callers, part->count);
}

static void settle_component(struct summaries *table, struct unsettled *part, uint32_t start, uint32_t end)
{
    id_vec queue = {0};
    for (uint32_t i = start; i < end; i++)
        vec_push(&queue, part->components.members.items[i]);
    for (uint32_t next = 0; next < queue.count; next++) {
        uint32_t vertex = queue.items[next];
        struct summary_entry *entry = &part->entries[vertex];
        entry->is_pending = false;
        if (!table->rules->revise(table, entry->function, entry->summary, &entry->callees))
            continue;
        /* Callers in later components are still pending, so only members are queued. */
        ADJACENCY_EACH (caller, &part->callers, vertex)
            if (!part->entries[*caller].is_pending) {
                assert(part->components.first[*caller] == start);
                part->entries[*caller].is_pending = true;
                vec_push(&queue, *caller);
            }
    }
    vec_free(&queue);
}

static void settle(struct summaries *table, uint32_t first)
{
    struct unsettled part = {.first = first};
    survey_all(table, &part);
    components_find(&part.components, &part.calls, part.count, &(id_vec){&(uint32_t){0}, 1, 1});
    for (uint32_t end = part.count, start; end > 0; end = start) {
        start = part.components.first[part.components.members.items[end - 1]];
        settle_component(table, &part, start, end);
    }
    for (uint32_t i = 0; i < part.count; i++)
        vec_free(&part.entries[i].callees);
    components_free(&part.components);
    adjacency_free(&part.calls);
    adjacency_free(&part.callers);
}

const void *summaries_get(struct summaries *table, uint32_t function)
{
    uint32_t id = map_get(&table->ids, function);
    if (id == NO_ID) {
        assert(!table->is_busy);
        table->is_busy = true;
        id = entry_of(table, function);
        settle(table, id);
        table->is_busy = false;
    }
    return table->entries.items[id].summary;
}

void summaries_free(struct summaries *table)
{
    VEC_EACH (entry, &table->entries)
        if (table->rules->free)
            table->rules->free(entry->summary);
    vec_free(&table->entries);
    map_free(&table->ids);
    arena_free(&table->arena);
}
