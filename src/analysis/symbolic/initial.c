/* Reads the initialisers of globals and literals. */
#include "analysis/access.h"
#include "analysis/symbolic/memory.h"

enum { CHOSEN_ENTRIES = 16, BOUNDED_ENTRIES = 512 };

struct reading {
    struct memory *memory;
    const struct unit *unit;
    const struct memory_place *place;
};

static term_id constant_value(const struct reading *reading, const struct gim_node *node)
{
    struct memory *memory = reading->memory;
    const struct unit *unit = reading->unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    if (node->op == OP_INTEGER)
        return term_constant(memory->terms, node_integer(unit, node));
    if (node->op == OP_CONVERT &&
        scalar_of_type(unit, first->type).width.bits >= scalar_of_type(unit, node->type).width.bits)
        return constant_value(reading, first);
    if (node->op == OP_POINTER_ADD && node_operand(unit, node, 1)->op == OP_INTEGER) {
        term_id pointer = constant_value(reading, first);
        return pointer ? term_offset(memory->terms, pointer, node_integer(unit, node_operand(unit, node, 1)))
                       : NO_TERM;
    }
    if (node->op != OP_ADDRESS)
        return NO_TERM;
    struct access_path path = access_path_of(unit, first);
    term_id root =
        path.kind == ROOT_POINTER ? constant_value(reading, path.root)
        : path.kind == ROOT_DECL
            ? memory_static(memory, (unit_id)(unit - memory->program->linkage->units), path.root->ref)
        : path.root->op == OP_STRING ? memory_literal(memory, unit, path.root)
                                     : NO_TERM;
    return root && path.offset != ACCESS_UNKNOWN ? term_offset(memory->terms, root, path.offset) : NO_TERM;
}

static term_id from_string(const struct reading *reading, const struct gim_node *string, wide start)
{
    const struct memory_place *place = reading->place;
    if (place->facet || start % 8 || place->bits % 8 || place->bits > 64)
        return NO_TERM;
    const char *bytes = unit_string(reading->unit, string->ref);
    wide length = node_integer(reading->unit, node_operand(reading->unit, string, 0)), value = 0;
    for (wide at = (start + place->bits) / 8; at-- > start / 8;)
        value = value * 256 + (at < length ? (unsigned char)bytes[at] : 0);
    return term_constant(reading->memory->terms, value);
}

static term_id from_value(const struct reading *reading, const struct gim_node *value, wide bits, wide start);

static term_id from_aggregate(const struct reading *reading, const struct gim_node *aggregate, wide start)
{
    const struct unit *unit = reading->unit;
    const struct gim_type *type = type_resolved(unit, aggregate->type);
    wide stride = type_resolved(unit, type->target)->bits, next = 0;
    for (uint32_t i = 0; i < aggregate->operand_count; i++) {
        const struct gim_node *element = node_operand(unit, aggregate, i),
                              *value = node_operand(unit, element, 0);
        const struct gim_member *field = &unit->members[element->ref];
        wide bits = field->detail ? field->detail : type_resolved(unit, value->type)->bits,
             first = field->offset;
        wide end = first + bits;
        if (type->kind == TYPE_ARRAY && stride && stride != GIM_UNKNOWN_SIZE) {
            wide index =
                node_operand_id(unit, element, 1) ? node_integer(unit, node_operand(unit, element, 1)) : next;
            next = (node_operand_id(unit, element, 2) ? node_integer(unit, node_operand(unit, element, 2))
                                                      : index) +
                   1;
            first = CLAMP(start / stride, index, next - 1) * stride;
            end = first + (bits = stride);
        } else if (!element->ref) {
            return NO_TERM;
        }
        reading->memory->work++;
        if (end <= start || first >= start + reading->place->bits)
            continue;
        /* A base may lend its padding to later fields, and an empty one shares their place. */
        term_id found = value->op == OP_AGGREGATE || (first <= start && start + reading->place->bits <= end)
                            ? from_value(reading, value, bits, start - first)
                            : NO_TERM;
        if (found != TERM_ZERO)
            return found;
    }
    return TERM_ZERO;
}

/* `start` is the place's first bit within the value, which has `bits`. */
static term_id from_value(const struct reading *reading, const struct gim_node *value, wide bits, wide start)
{
    if (value->op == OP_AGGREGATE)
        return from_aggregate(reading, value, start);
    if (value->op == OP_STRING)
        return from_string(reading, value, start);
    term_id whole = constant_value(reading, value);
    return whole == TERM_ZERO || (!reading->place->facet && start == 0 && bits == reading->place->bits)
               ? whole
               : NO_TERM;
}

static term_id initial_at(struct memory *memory, object_id id, const struct memory_place *place, wide offset)
{
    const struct object *object = object_at(memory, id);
    if (object->table)
        return memory->read_table(memory, id, place, offset);
    wide bits = type_resolved(object->unit, object->type)->bits, start = offset * 8 + place->first_bit;
    if (object->kind == OBJECT_LITERAL)
        bits = 8 * (wide)node_integer(object->unit, node_operand(object->unit, object->initial, 0));
    if (start < 0 || start + place->bits > bits)
        return NO_TERM;
    term_id value =
        object->initial->op == OP_NONE
            ? TERM_ZERO
            : from_value(&(struct reading){memory, object->unit, place}, object->initial, bits, start);
    return value ? term_wrapped(memory->terms, value, place->scalar.width) : NO_TERM;
}

/* The entries of a table, for the indices in a range. */
static term_id entry_at(struct memory *memory, object_id object, const struct memory_place *place,
                        struct affine offset, struct interval indices)
{
    struct terms *terms = memory->terms;
    if (interval_is_point(indices))
        return initial_at(memory, object, place, indices.low * offset.scale + offset.offset);
    wide middle = indices.low + (indices.high - indices.low + 1) / 2;
    term_id below = entry_at(memory, object, place, offset, (struct interval){indices.low, middle - 1});
    term_id above =
        below ? entry_at(memory, object, place, offset, (struct interval){middle, indices.high}) : NO_TERM;
    return above ? term_choice(terms, term_at_most(terms, term_constant(terms, middle), offset.core), above,
                               below)
                 : NO_TERM;
}

static term_id bounded_entry(struct memory *memory, object_id object, const struct memory_place *place,
                             struct affine offset, struct interval indices)
{
    struct terms *terms = memory->terms;
    uint64_t key = map_pair(place->address, place->bits * 2U + place->scalar.width.is_signed);
    if (place->facet > FACET_SIZE)
        return NO_TERM;
    if (map_get(&memory->loads, key) != NO_ID)
        return map_get(&memory->loads, key);
    struct interval range = {1, 0};
    for (wide index = indices.low; index <= indices.high; index++) {
        term_id entry = initial_at(memory, object, place, index * offset.scale + offset.offset);
        if (!entry)
            return NO_TERM;
        range = interval_hull(range, term_at(terms, entry)->range);
    }
    term_id entry = term_unknown(terms, range, place->scalar.kind == SCALAR_POINTER ? TERM_IS_POINTER : 0);
    map_set(&memory->loads, key, entry);
    return entry;
}

term_id memory_initial(struct memory *memory, object_id id, const struct memory_place *place)
{
    const struct object *object = object_at(memory, id);
    if (place->facet >= FACET_TEXT || (place->facet == FACET_DATA && !object->table))
        return NO_TERM;
    uint64_t bits = object->unit ? type_resolved(object->unit, object->type)->bits : GIM_UNKNOWN_SIZE;
    struct affine offset =
        term_affine(memory->terms, term_subtract(memory->terms, place->address, object->address));
    memory->literal_reads += !offset.core && object->kind == OBJECT_LITERAL;
    if (!offset.core)
        return initial_at(memory, id, place, offset.offset);
    if (bits == GIM_UNKNOWN_SIZE || bits < place->bits)
        return NO_TERM;
    /* A read outside the object is undefined. */
    struct interval indices = interval_meet(
        term_at(memory->terms, offset.core)->range,
        interval_preimage((struct interval){0, (bits - place->bits) / 8}, offset.scale, offset.offset));
    if (interval_is_empty(indices) || indices.high - indices.low >= BOUNDED_ENTRIES)
        return NO_TERM;
    return indices.high - indices.low < CHOSEN_ENTRIES ? entry_at(memory, id, place, offset, indices)
                                                       : bounded_entry(memory, id, place, offset, indices);
}
