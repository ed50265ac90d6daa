#include "throws/checks/leaks/memory.h"

#include "graph/link/identity.h"

#include <string.h>

bool objects_contain(const struct object_set *set, leak_object_id object)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->items[i] == object)
            return true;
    return false;
}

void objects_add(struct object_set *set, leak_object_id object)
{
    if (objects_contain(set, object))
        return;
    assert(set->count < G_N_ELEMENTS(set->items));
    set->items[set->count++] = object;
}

/* Where the fact is, or belongs. */
static uint32_t position_of(const struct leak_memory *memory, leak_object_id object, int32_t offset)
{
    uint32_t at = 0;
    while (at < memory->count && (memory->facts[at].object < object ||
                                  (memory->facts[at].object == object && memory->facts[at].offset < offset)))
        at++;
    return at;
}

static bool is_at(const struct leak_memory *memory, uint32_t at, leak_object_id object, int32_t offset)
{
    return at < memory->count && memory->facts[at].object == object && memory->facts[at].offset == offset;
}

struct value cells_get(const struct leak_memory *memory, leak_object_id object, int32_t offset)
{
    uint32_t at = position_of(memory, object, offset);
    return is_at(memory, at, object, offset) ? memory->facts[at].value : (struct value){0};
}

void cells_set(struct leak_memory *memory, struct leak_fact fact)
{
    uint32_t at = position_of(memory, fact.object, fact.offset);
    if (!is_at(memory, at, fact.object, fact.offset)) {
        if (memory->count == LIMIT_LEAK_FACTS) {
            memory->phase = PHASE_ABANDONED;
            return;
        }
        memmove(&memory->facts[at + 1], &memory->facts[at], (memory->count++ - at) * sizeof fact);
    }
    memory->facts[at] = fact;
}

static bool is_exact(struct value address)
{
    return address.kind == VALUE_ADDRESS && address.number >= 0;
}

static bool is_exposed(const struct leak_memory *memory, leak_object_id object)
{
    return cells_get(memory, object, OFFSET_EXPOSED).kind != VALUE_UNKNOWN;
}

static void escape_contents(struct leak_memory *memory, leak_object_id object)
{
    const struct leak_memory before = *memory;
    for (uint32_t i = 0; i < before.count; i++)
        if (before.facts[i].object == object)
            cells_escape(memory, before.facts[i].value);
}

void cells_escape(struct leak_memory *memory, struct value value)
{
    if (memory->phase > PHASE_HELD)
        return;
    if (value.kind == VALUE_RESOURCE)
        memory->phase = PHASE_SETTLED;
    if (value.kind == VALUE_PART)
        cells_note_escape(memory, ESCAPE_LENT);
    /* Others know an outside object anyway. */
    if (value.kind != VALUE_ADDRESS || (value.object & OBJECT_IS_OUTSIDE) || is_exposed(memory, value.object))
        return;
    cells_forget_integers(memory, &(struct object_set){1, {value.object}});
    cells_set(memory, (struct leak_fact){value.object, OFFSET_EXPOSED, {VALUE_INTEGER, 0, 1}});
    escape_contents(memory, value.object);
}

struct value cells_load(struct leak_memory *memory, struct value address)
{
    if (is_exact(address))
        return cells_get(memory, address.object, address.number);
    if (address.kind == VALUE_ADDRESS)
        escape_contents(memory, address.object);
    return (struct value){0};
}

void cells_clear(struct leak_memory *memory, struct value address, int32_t size)
{
    if (!is_exact(address))
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < memory->count; i++) {
        const struct leak_fact *fact = &memory->facts[i];
        bool is_covered = fact->offset >= address.number && fact->offset - address.number < size;
        if (fact->object != address.object || !(is_covered || fact->offset <= OFFSET_FIRST_TEST))
            memory->facts[kept++] = *fact;
    }
    memory->count = kept;
}

void cells_store(struct leak_memory *memory, struct value address, struct value value)
{
    cells_clear(memory, address, 1);
    if (value.kind == VALUE_UNKNOWN || (is_resource(address) && is_resource(value)))
        return;
    if (is_exact(address) && !is_exposed(memory, address.object))
        cells_set(memory, (struct leak_fact){address.object, address.number, value});
    else
        cells_escape(memory, value);
}

void cells_copy(struct leak_memory *memory, struct value to, struct value from, int32_t size)
{
    if (!is_exact(from)) {
        cells_load(memory, from);
        cells_clear(memory, to, size);
        return;
    }
    const struct leak_memory before = *memory;
    cells_clear(memory, to, size);
    for (uint32_t i = 0; i < before.count; i++) {
        const struct leak_fact *fact = &before.facts[i];
        if (fact->object != from.object || fact->offset < from.number || fact->offset - from.number >= size)
            continue;
        struct value address = to;
        if (is_exact(to) && __builtin_add_overflow(to.number, fact->offset - from.number, &address.number))
            address.number = OFFSET_UNKNOWN;
        cells_store(memory, address, fact->value);
    }
}

void cells_close(const struct leak_memory *memory, struct object_set *set)
{
    for (uint32_t known = 0; known != set->count;) {
        known = set->count;
        for (uint32_t i = 0; i < memory->count; i++)
            if (memory->facts[i].value.kind == VALUE_ADDRESS && objects_contain(set, memory->facts[i].object))
                objects_add(set, memory->facts[i].value.object);
    }
}

bool cells_holds(const struct leak_memory *memory, const struct object_set *set)
{
    for (uint32_t i = 0; i < memory->count; i++)
        if (is_resource(memory->facts[i].value) && (!set || objects_contain(set, memory->facts[i].object)))
            return true;
    return false;
}

bool cells_has_pointers(const struct leak_memory *memory, struct value address, int32_t size)
{
    for (uint32_t i = 0; address.kind == VALUE_ADDRESS && i < memory->count; i++) {
        const struct leak_fact *fact = &memory->facts[i];
        if (fact->object == address.object && fact->value.kind != VALUE_INTEGER &&
            (!is_exact(address) || (fact->offset >= address.number && fact->offset - address.number < size)))
            return true;
    }
    return false;
}

void cells_restrict(struct leak_memory *memory, const struct object_set *set, struct leak_memory *rest)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < memory->count; i++)
        if (objects_contain(set, memory->facts[i].object))
            memory->facts[kept++] = memory->facts[i];
        else if (rest)
            cells_set(rest, memory->facts[i]);
    memory->count = kept;
}

void cells_forget_integers(struct leak_memory *memory, const struct object_set *set)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < memory->count; i++) {
        const struct leak_fact *fact = &memory->facts[i];
        if (fact->value.kind != VALUE_INTEGER || fact->offset == OFFSET_EXPOSED ||
            !objects_contain(set, fact->object))
            memory->facts[kept++] = *fact;
    }
    memory->count = kept;
}

uint64_t cells_hash(const struct leak_memory *memory)
{
    uint64_t hash = identity_mix(0, (uint64_t)memory->constructor << 32 |
                                        (ESCAPE_STATE_COUNT * memory->phase + memory->escape_state));
    for (uint32_t i = 0; i < memory->count; i++) {
        const struct leak_fact *fact = &memory->facts[i];
        if (fact->value.kind == VALUE_SPARE_TEST)
            continue;
        hash = identity_mix(hash, (uint64_t)fact->object << 32 | (uint32_t)fact->offset);
        hash = identity_mix(hash, (uint64_t)fact->value.object << 32 | (uint32_t)fact->value.number);
        hash = identity_mix(hash, fact->value.kind);
    }
    return hash;
}
