/* Reads symbolic memory. Nothing here depends on the path, so all paths share the answers. */
#include "analysis/budgets.h"
#include "analysis/symbolic/memory.h"
#include "graph/link/identity.h"

enum { CHOICE_DEPTH = 5, JOIN_DEPTH = 200, UNDECIDED_CHANGES = 8, LONGEST_TEXT = 2048, SIZE_BITS = 56 };

struct load {
    struct memory_place place;
    struct anchor anchor;
    uint64_t identity;
    unsigned undecided, joins; /* how many more of each it may pass; a copy counts as a join */
};

bool places_are_same(const struct memory_place *a, const struct memory_place *b)
{
    return a->address == b->address && a->facet == b->facet && a->first_bit == b->first_bit &&
           a->bits == b->bits;
}

struct interval memory_size_range(struct scalar size)
{
    return interval_of_width((struct width){MIN(size.width.bits - 1, SIZE_BITS), false});
}

/* Counted characters may be the bytes of any object. */
static bool may_be_bytes(const struct memory_place *place)
{
    return place->region.kind == KIND_CHARACTER && place->region.owner == OWNER_ANY &&
           (place->length || !place->facet);
}

struct memory_place place_of_text(const struct memory *memory, term_id address, term_id length,
                                  enum facet facet)
{
    struct memory_place place = {
        address,
        length,
        8,
        0,
        facet,
        {SCALAR_INTEGER, .width = {facet == FACET_SCALAR ? 8 : 64, facet == FACET_SCALAR}},
        .region = {KIND_CHARACTER, memory_owner(memory, address, KIND_CHARACTER)}};
    place.is_raw = may_be_bytes(&place);
    return place;
}

static bool is_text(const struct memory_place *place)
{
    return place->facet >= FACET_TEXT;
}

/* The value that the place had after a change, whatever it was. */
static term_id as_of(struct memory *memory, const struct load *load, history_id state)
{
    const struct memory_place *place = &load->place;
    /* A text's characters are read with either sign. */
    if (!place->facet && place->scalar.width.bits == 8 && !place->scalar.width.is_signed &&
        place->region.owner < FIRST_NAMED_OWNER) {
        struct load as_signed = *load;
        as_signed.place.scalar.width.is_signed = true;
        return term_wrapped(memory->terms, as_of(memory, &as_signed, state), place->scalar.width);
    }
    uint32_t time = memory->changes.items[state].time;
    struct term leaf = {.a = place->address,
                        .b = state,
                        .c = place->length,
                        .number = (place->facet * 8 + place->first_bit) * 512 + place->scalar.width.bits * 2 +
                                  place->scalar.width.is_signed,
                        .birth = MAX(MAX(time, term_at(memory->terms, place->address)->birth),
                                     term_at(memory->terms, place->length)->birth),
                        .range = scalar_range(place->scalar)};
    if (place->facet == FACET_SIZE || place->facet == FACET_LENGTH)
        leaf.range = memory_size_range(place->scalar);
    else if (place->facet == FACET_SCALAR && !place->is_raw)
        leaf.range = interval_meet(leaf.range, memory->range_of(memory->context, place));
    if (interval_is_empty(leaf.range))
        leaf.range = scalar_range(place->scalar);
    if (place->facet == FACET_DATA)
        leaf.range.low = 1;
    if (place->facet == FACET_SIZE || place->facet == FACET_LENGTH)
        leaf.flags = TERM_IS_MEASURED;
    if (place->scalar.kind == SCALAR_POINTER)
        leaf.flags = TERM_IS_POINTER | (place->facet == FACET_DATA ? TERM_IS_ELEMENTS : 0);
    leaf.flags |= TERM_IS_INHERITED;
    /* Any of the addresses in the object may be the one that is read, in whole or in part. */
    bool may_be_address =
        place->facet == FACET_DATA || (place->facet == FACET_SCALAR && (place->is_raw || place->bits >= 32));
    if (load->anchor.object && may_be_address && state != FIRST_HISTORY &&
        (place->scalar.kind == SCALAR_POINTER || place->is_raw || place->region.overlay))
        memory_leak(memory, load->anchor.object, time);
    term_id value = term_leaf(memory->terms, leaf);
    return place->region.owner >= FIRST_NAMED_OWNER && !place->is_raw && memory->read_named
               ? memory->read_named(memory, place, value)
               : value;
}

/* Whether an unknown pointer may lead into an object. */
static bool may_reach(const struct memory *memory, struct anchor pointer, object_id id, bool writes)
{
    const struct object *object = object_at(memory, id);
    if (term_at(memory->terms, pointer.base)->flags & TERM_IS_ELEMENTS && object->kind != OBJECT_BUFFER)
        return false;
    return (writes ? object->writable_at : object->seen_at) <= pointer.since;
}

static bool regions_meet(const struct memory *memory, const struct memory_place *place,
                         const struct change *change)
{
    if (place->is_raw)
        return true;
    if (change->kind != CHANGE_STORE)
        return region_set_overlaps(memory->regions, change->regions, place->region);
    return regions_overlap(place->region, change->place.region) ||
           (change->place.is_raw && region_set_overlaps(memory->regions, change->regions, place->region));
}

/* For a change that is counted from another base. */
static bool may_meet(const struct memory *memory, const struct load *load, const struct change *change)
{
    object_id read = load->anchor.object, written = change->anchor.object;
    if (read ? written || !may_reach(memory, change->anchor, read, true)
             : written && !may_reach(memory, load->anchor, written, false))
        return false;
    bool are_facets =
        change->kind == CHANGE_STORE && change->place.facet && load->place.facet && !is_text(&load->place);
    return (!are_facets || change->place.facet == load->place.facet) &&
           regions_meet(memory, &load->place, change);
}

static term_id walk(struct memory *memory, history_id state, struct load load);
static term_id load_at(struct memory *memory, history_id state, struct load load, unsigned depth);

static term_id bytes_of(struct memory *memory, const struct memory_place *place)
{
    return place->length || !place->bits || is_text(place)
               ? place->length
               : term_constant(memory->terms, (place->first_bit + place->bits + 7) / 8);
}

/* Two keys of a map lie apart, wherever that is. */
static bool is_between_keys(const struct terms *terms, term_id distance)
{
    struct linear_form form;
    term_spread(terms, distance, &form);
    if (form.count != 2)
        return false;
    const struct term *a = term_at(terms, form.addends[0].unknown),
                      *b = term_at(terms, form.addends[1].unknown);
    return a->kind == TERM_OPERATOR && b->kind == TERM_OPERATOR && a->op == OP_PLACE_OF_KEY &&
           b->op == a->op && a->b == b->b && term_is_constant(terms, a->a) && term_is_constant(terms, b->a);
}

/* `distance` is from the start of the change to that of the load. A length may be NO_TERM. */
static bool are_apart(struct terms *terms, term_id distance, term_id read, term_id written)
{
    return (written && term_at_most(terms, written, distance) == TERM_ONE) ||
           (read && term_at(terms, term_add(terms, distance, read))->range.high <= 0) ||
           is_between_keys(terms, distance);
}

static term_id as_scalar(struct memory *memory, term_id value, struct scalar from, struct scalar to)
{
    if (from.kind == SCALAR_BOOLEAN ||
        (from.width.bits == to.width.bits && from.width.is_signed == to.width.is_signed))
        return value;
    return term_wrapped(memory->terms, value, to.width);
}

/* A load that a store covers in part is put together from two. The low bits come first in memory. */
static term_id in_two_parts(struct memory *memory, history_id state, struct load load, unsigned low_bits)
{
    struct terms *terms = memory->terms;
    struct load low = load, high = load;
    low.place.bits = (uint16_t)low_bits;
    high.place.bits = (uint16_t)(load.place.bits - low_bits);
    high.place.address = term_offset(terms, load.place.address, (load.place.first_bit + low_bits) / 8);
    high.place.first_bit = (uint8_t)((load.place.first_bit + low_bits) % 8);
    low.place.scalar = (struct scalar){SCALAR_INTEGER, .width = {(uint8_t)low.place.bits, false}};
    high.place.scalar = (struct scalar){SCALAR_INTEGER, .width = {(uint8_t)high.place.bits, false}};
    low.place.is_raw = high.place.is_raw = true;
    term_id value = load_at(memory, state, low, 0);
    value = term_add_scaled(terms, value, load_at(memory, state, high, 0), (wide)1 << low_bits);
    return term_wrapped(terms, value, load.place.scalar.width);
}

static term_id from_overlapping_store(struct memory *memory, history_id state, struct load load, wide start)
{
    struct terms *terms = memory->terms;
    const struct change *store = &memory->changes.items[state];
    if (start >= store->place.bits || start + load.place.bits <= 0)
        return NO_TERM;
    if (start == 0 && load.place.bits == store->place.bits)
        return as_scalar(memory, store->value, store->place.scalar, load.place.scalar);
    if (load.place.bits > 64 || store->place.bits > 64 || load.place.scalar.kind == SCALAR_POINTER ||
        store->place.scalar.kind == SCALAR_POINTER)
        return as_of(memory, &load, state);
    if (start < 0 || start + load.place.bits > store->place.bits)
        return in_two_parts(memory, state, load, (unsigned)(start < 0 ? -start : store->place.bits - start));
    term_id value =
        term_wrapped(terms, store->value, (struct width){(uint8_t)(start + load.place.bits), false});
    if (start)
        value = term_operator(terms, OP_DIVIDE, value, term_constant(terms, (wide)1 << start), INTERVAL_ALL);
    return term_wrapped(terms, value, load.place.scalar.width);
}

/* Each `from_` function gives NO_TERM if the change leaves the place alone. */
static term_id from_store(struct memory *memory, history_id state, struct load load, term_id distance)
{
    struct terms *terms = memory->terms;
    const struct change *store = &memory->changes.items[state];
    struct affine apart = term_affine(terms, distance);
    if (!apart.core && !store->place.facet && !load.place.facet)
        return from_overlapping_store(memory, state, load,
                                      apart.offset * 8 + load.place.first_bit - store->place.first_bit);
    bool are_facets = store->place.facet && load.place.facet && !is_text(&load.place);
    if ((are_facets && (store->place.facet != load.place.facet || (!apart.core && apart.offset))) ||
        are_apart(terms, distance, bytes_of(memory, &load.place), bytes_of(memory, &store->place)) ||
        (apart.core && !regions_meet(memory, &load.place, store)))
        return NO_TERM;
    wide bytes = load.place.bits / 8;
    bool is_aligned = !store->place.facet && !load.place.facet && load.place.bits == store->place.bits &&
                      load.place.bits % 8 == 0 && !load.place.first_bit && !store->place.first_bit &&
                      apart.scale % bytes == 0 && apart.offset % bytes == 0;
    if (!(are_facets || is_aligned) || !load.undecided--)
        return as_of(memory, &load, state);
    term_id is_same = term_equal(terms, distance, TERM_ZERO);
    term_id value =
        are_facets ? store->value : as_scalar(memory, store->value, store->place.scalar, load.place.scalar);
    return is_same == TERM_ONE ? value
                               : term_choice(terms, is_same, value, walk(memory, store->parent, load));
}

static term_id from_source(struct memory *memory, const struct change *copy, struct load load,
                           term_id distance)
{
    load.place.address = term_add(memory->terms, copy->value, distance);
    if (copy->place.is_raw) {
        bool is_element = object_at(memory, copy->anchor.object)->kind == OBJECT_BUFFER;
        load.place.region.owner = memory_owner(memory, load.place.address, load.place.region.kind);
        load.place.is_raw = (!is_element && !is_text(&load.place)) || may_be_bytes(&load.place);
    }
    if (load.place.facet == FACET_TEXT &&
        load.place.length == memory_load(memory, copy->first,
                                         place_of_text(memory, load.place.address, NO_TERM, FACET_LENGTH))) {
        load.place.length = NO_TERM;
        load.place.is_raw = false;
    }
    return load_at(memory, copy->first, load, CHOICE_DEPTH);
}

static term_id from_byte(struct memory *memory, const struct memory_place *place, term_id byte)
{
    struct terms *terms = memory->terms;
    if (byte == TERM_ZERO && place->facet != FACET_DATA && !is_text(place))
        return byte;
    if (place->facet || place->first_bit || place->bits % 8 || place->bits > 64 ||
        (place->bits > 8 && !term_is_constant(terms, byte)))
        return NO_TERM;
    byte = term_wrapped(terms, byte, (struct width){8, false});
    if (place->bits > 8)
        byte = term_constant(terms, term_at(terms, byte)->number * (UINT64_MAX / 255));
    return term_wrapped(terms, byte, place->scalar.width);
}

/* A container that starts as zeros shares its elements with no other. */
static term_id own_elements(struct memory *memory, history_id state, const struct load *load)
{
    uint64_t key = identity_mix(map_pair(load->place.address, state), FACET_DATA);
    if (map_get(&memory->loads, key) == NO_ID) {
        term_id buffer = memory_new_object(memory, OBJECT_BUFFER);
        term_at(memory->terms, buffer)->birth = object_at(memory, memory_object_of(memory, buffer))->birth =
            memory->changes.items[state].time;
        memory_note_stored(memory, load->anchor, buffer, true);
        map_set(&memory->loads, key, buffer);
    }
    return map_get(&memory->loads, key);
}

static term_id from_block(struct memory *memory, history_id state, struct load load, term_id distance)
{
    struct terms *terms = memory->terms;
    const struct change *change = &memory->changes.items[state];
    term_id read = bytes_of(memory, &load.place), written = change->place.length;
    if ((written && are_apart(terms, distance, read, written)) ||
        ((change->kind == CHANGE_SCRAMBLE || !term_is_constant(terms, distance)) &&
         !regions_meet(memory, &load.place, change)))
        return NO_TERM;
    if (change->kind == CHANGE_SCRAMBLE || !read || !load.joins--)
        return as_of(memory, &load, state);
    term_id is_covered = term_and(terms, term_at_most(terms, TERM_ZERO, distance),
                                  term_at_most(terms, term_add(terms, distance, read), written));
    if (is_covered == TERM_ZERO || (is_covered != TERM_ONE && !load.undecided--))
        return as_of(memory, &load, state);
    if (change->kind == CHANGE_FILL && change->value == TERM_ZERO && is_covered == TERM_ONE &&
        load.place.facet == FACET_DATA && load.anchor.object && term_is_constant(terms, distance))
        return own_elements(memory, state, &load);
    term_id value = change->kind == CHANGE_COPY ? from_source(memory, change, load, distance)
                                                : from_byte(memory, &load.place, change->value);
    if (!value || is_covered == TERM_ONE)
        return value ? value : as_of(memory, &load, state);
    /* One byte is either inside or outside. */
    return term_choice(terms, is_covered, value,
                       read == TERM_ONE && !is_text(&load.place) ? walk(memory, change->parent, load)
                                                                 : as_of(memory, &load, state));
}

static term_id from_join(struct memory *memory, history_id state, struct load load)
{
    const struct change *join = &memory->changes.items[state];
    if (load.anchor.object && !(join->touched >> load.anchor.object % 64 & 1))
        return NO_TERM;
    uint64_t key = identity_mix(load.identity, state);
    term_id value = map_get(&memory->loads, key);
    if (value != NO_ID)
        return value;
    if (!load.joins--)
        return as_of(memory, &load, state);
    value = walk(memory, join->first, load);
    value = term_choice(memory->terms, join->value, value, walk(memory, join->second, load));
    map_set(&memory->loads, key, value);
    return value;
}

static term_id from_change(struct memory *memory, history_id state, const struct load *load)
{
    const struct change *change = &memory->changes.items[state];
    if (change->kind == CHANGE_JOIN)
        return from_join(memory, state, *load);
    if (!change->anchor.base || change->anchor.base != load->anchor.base)
        return may_meet(memory, load, change) ? as_of(memory, load, state) : NO_TERM;
    term_id distance = term_subtract(memory->terms, load->place.address, change->place.address);
    memory->work += 8;
    return change->kind == CHANGE_STORE ? from_store(memory, state, *load, distance)
                                        : from_block(memory, state, *load, distance);
}

static term_id walk(struct memory *memory, history_id state, struct load load)
{
    object_id id = load.anchor.object;
    const struct object object = *object_at(memory, id);
    bool is_constant = object.table ? state < object.building_from || state >= object.built_from
                                    : object.kind >= OBJECT_GLOBAL && object.writable_at == NEVER;
    for (uint32_t steps = 0; state != FIRST_HISTORY && !is_constant; steps++) {
        const struct change *change = &memory->changes.items[state];
        if (change->time < object.birth)
            break;
        memory->work++;
        term_id value = id && change->anchor.object && change->anchor.object != id ? NO_TERM
                        : steps > LIMIT_LOAD_STEPS ? as_of(memory, &load, state)
                                                   : from_change(memory, state, &load);
        if (value)
            return value;
        state = change->parent;
    }
    bool is_initial =
        object.table ? is_constant
                     : object.unit && (is_constant || memory->is_start || object.kind == OBJECT_VARIABLE);
    term_id initial = is_initial ? memory_initial(memory, id, &load.place) : NO_TERM;
    return initial ? initial : as_of(memory, &load, FIRST_HISTORY);
}

static bool read_text(struct memory *memory, history_id state, term_id address, term_id length, GString *text)
{
    struct terms *terms = memory->terms;
    if (length && !term_is_constant(terms, length))
        return false;
    const struct object *object = object_at(memory, memory_object_of(memory, address));
    bool is_literal = object->kind == OBJECT_LITERAL && address == object->address;
    const char *bytes = is_literal ? unit_string(object->unit, object->initial->ref) : NULL;
    wide known = is_literal ? node_integer(object->unit, node_operand(object->unit, object->initial, 0)) : 0;
    wide count = length ? term_at(terms, length)->number : WIDE_UNBOUNDED;
    for (wide at = 0; at < count; at++) {
        term_id letter =
            at < known
                ? NO_TERM
                : memory_load(memory, state,
                              place_of_text(memory, term_offset(terms, address, at), NO_TERM, FACET_SCALAR));
        if (letter && (!term_is_constant(terms, letter) || at > LONGEST_TEXT))
            return false;
        char byte = (char)(letter ? term_at(terms, letter)->number : bytes[at]);
        if (!byte && !length)
            break;
        g_string_append_c(text, byte);
    }
    return true;
}

term_id memory_text_of(struct memory *memory, const GString *text)
{
    return term_constant(memory->terms, XXH3_64bits(text->str, text->len));
}

static term_id known_text(struct memory *memory, history_id state, const struct memory_place *place)
{
    if (place->length != TERM_ZERO && !memory_object_of(memory, place->address))
        return NO_TERM;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(memory, state, place->address, place->length, text))
        return NO_TERM;
    return place->facet == FACET_LENGTH ? term_constant(memory->terms, text->len)
                                        : memory_text_of(memory, text);
}

static term_id load_at(struct memory *memory, history_id state, struct load load, unsigned depth)
{
    struct terms *terms = memory->terms;
    struct memory_place *place = &load.place;
    struct address_choice choice;
    if (depth-- && address_splits(memory, place->address, &choice)) {
        struct term length = *term_at(terms, place->length);
        bool is_chosen_alike = length.kind == TERM_CHOICE && length.a == choice.condition;
        place->address = choice.then;
        place->length = is_chosen_alike ? length.b : place->length;
        term_id then = choice.condition == TERM_ZERO ? TERM_ZERO : load_at(memory, state, load, depth);
        place->address = choice.otherwise;
        place->length = is_chosen_alike ? length.c : place->length;
        return choice.condition == TERM_ONE
                   ? then
                   : term_choice(terms, choice.condition, then, load_at(memory, state, load, depth));
    }
    term_id text = is_text(place) ? known_text(memory, state, place) : NO_TERM;
    if (text)
        return text;
    load.anchor = memory_anchor(memory, place->address);
    uint32_t words[] = {place->address,
                        place->length,
                        place->region.kind,
                        place->region.owner,
                        place->region.overlay,
                        (uint32_t)place->bits << 16 | (uint32_t)place->first_bit << 8 | place->facet,
                        (uint32_t)place->scalar.kind << 16 | (uint32_t)place->scalar.width.bits << 8 |
                            (uint32_t)place->scalar.width.is_signed << 1 | place->is_raw};
    load.identity = XXH3_64bits(words, sizeof words);
    return walk(memory, state, load);
}

term_id memory_load(struct memory *memory, history_id state, struct memory_place place)
{
    return load_at(memory, state, (struct load){place, .undecided = UNDECIDED_CHANGES, .joins = JOIN_DEPTH},
                   CHOICE_DEPTH);
}
