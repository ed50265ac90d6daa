/* Writes to symbolic memory. Each only adds a change to the chain. */
#include "analysis/symbolic/memory.h"

enum { CHOICE_DEPTH = 4, CHOSEN_OFFSETS = 4 };

static bool is_nowhere(const struct terms *terms, term_id address)
{
    return interval_within(term_at(terms, address)->range, (struct interval){0, 1});
}

bool address_splits(struct memory *memory, term_id address, struct address_choice *choice)
{
    struct terms *terms = memory->terms;
    if (!(term_at(terms, address)->flags & TERM_HOLDS_CHOICE))
        return false;
    struct linear_form form;
    term_spread(terms, address, &form);
    for (uint32_t i = 0; i < form.count; i++) {
        struct term chosen = *term_at(terms, form.addends[i].unknown);
        int64_t scale = form.addends[i].coefficient;
        bool is_base = form.addends[i].unknown == term_base(terms, address);
        if (chosen.kind != TERM_CHOICE || !(is_base || (chosen.entries && chosen.entries <= CHOSEN_OFFSETS)))
            continue;
        term_id rest = term_add_scaled(terms, address, form.addends[i].unknown, -scale);
        choice->condition = is_base && is_nowhere(terms, chosen.b)   ? TERM_ZERO
                            : is_base && is_nowhere(terms, chosen.c) ? TERM_ONE
                                                                     : chosen.a;
        choice->then = term_add_scaled(terms, rest, chosen.b, scale);
        choice->otherwise = term_add_scaled(terms, rest, chosen.c, scale);
        return true;
    }
    return false;
}

static history_id append(struct memory *memory, history_id before, struct change change)
{
    change.parent = before;
    change.depth = memory->changes.items[before].depth + 1;
    change.time = ++memory->terms->clock;
    if (change.kind != CHANGE_JOIN)
        change.touched = change.anchor.object ? UINT64_C(1) << change.anchor.object % 64 : UINT64_MAX;
    vec_push(&memory->changes, change);
    return memory->changes.count - 1;
}

static void note_sources(struct memory *memory, struct anchor into, term_id from, unsigned depth)
{
    struct address_choice choice;
    if (!depth-- || !address_splits(memory, from, &choice)) {
        memory_note_copied(memory, into, memory_anchor(memory, from));
        return;
    }
    note_sources(memory, into, choice.then, depth);
    note_sources(memory, into, choice.otherwise, depth);
}

static history_id write_to(struct memory *memory, history_id before, struct change change, unsigned depth)
{
    struct address_choice choice;
    if (depth-- && address_splits(memory, change.place.address, &choice)) {
        change.place.address = choice.then;
        history_id first = choice.condition == TERM_ZERO ? before : write_to(memory, before, change, depth);
        change.place.address = choice.otherwise;
        history_id second = choice.condition == TERM_ONE ? before : write_to(memory, before, change, depth);
        return memory_join(memory, choice.condition, first, second);
    }
    change.anchor = memory_anchor(memory, change.place.address);
    /* Only a pointer that is read back is taken to lead to what its object holds. */
    if (change.kind == CHANGE_STORE && change.place.scalar.kind != SCALAR_POINTER && !change.place.facet &&
        term_at(memory->terms, change.value)->flags & TERM_HOLDS_OBJECT)
        memory_escape(memory, change.value);
    if (change.kind == CHANGE_STORE)
        memory_note_stored(memory, change.anchor, change.value, change.place.facet == FACET_DATA);
    else if (change.kind == CHANGE_COPY)
        note_sources(memory, change.anchor, change.value, CHOICE_DEPTH);
    return append(memory, before, change);
}

history_id memory_store(struct memory *memory, history_id before, struct memory_place place, term_id value)
{
    struct change store = {CHANGE_STORE, .value = value, .place = place};
    if (place.is_raw)
        store.regions = place.region.kind == KIND_CHARACTER ? memory->reached_by_bytes : REGIONS_ALL;
    return write_to(memory, before, store, CHOICE_DEPTH);
}

history_id memory_copy(struct memory *memory, history_id before, term_id to, term_id from,
                       history_id from_state, term_id length, region_set regions, bool is_typed)
{
    struct change copy = {CHANGE_COPY, .first = from_state, .value = from, .regions = regions,
                          .place = {to, length, .is_raw = !is_typed}};
    return length == TERM_ZERO ? before : write_to(memory, before, copy, CHOICE_DEPTH);
}

history_id memory_fill(struct memory *memory, history_id before, term_id to, term_id byte, term_id length,
                       region_set regions)
{
    struct change fill = {CHANGE_FILL, .value = byte, .regions = regions, .place = {to, length}};
    return length == TERM_ZERO ? before : write_to(memory, before, fill, CHOICE_DEPTH);
}

history_id memory_scramble(struct memory *memory, history_id before, term_id address, term_id length,
                           region_set regions)
{
    struct change scramble = {CHANGE_SCRAMBLE, .regions = regions, .place = {address, length}};
    return regions == REGIONS_NONE || address == TERM_ZERO ? before
                                                           : write_to(memory, before, scramble, CHOICE_DEPTH);
}

history_id memory_havoc(struct memory *memory, history_id before, region_set regions)
{
    struct change havoc = {CHANGE_HAVOC, .anchor.since = memory->terms->clock, .regions = regions};
    return regions == REGIONS_NONE ? before : append(memory, before, havoc);
}

history_id memory_join(struct memory *memory, term_id is_first, history_id first, history_id second)
{
    if (first == second || term_is_constant(memory->terms, is_first))
        return is_first == TERM_ZERO ? second : first;
    struct change join = {CHANGE_JOIN, .first = first, .second = second, .value = is_first};
    const struct change *changes = memory->changes.items;
    while (first != second) {
        history_id *deeper = changes[first].depth >= changes[second].depth ? &first : &second;
        join.touched |= changes[*deeper].touched;
        *deeper = changes[*deeper].parent;
        memory->work++;
    }
    return append(memory, first, join);
}
