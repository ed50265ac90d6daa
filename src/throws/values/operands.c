/* Evaluates GIMPLE's operands, and runs assignments. */
#include "analysis/access.h"
#include "throws/values/tables.h"

static const struct scalar offset_scalar = {SCALAR_INTEGER, .width = {64, true}};

static const struct gim_node *without_synonyms(const struct unit *unit, const struct gim_node *node)
{
    while (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_SYNONYM)
        node = &unit->nodes[unit->decls[node->ref].value];
    return node;
}

/* Where a variable's value is kept; NULL if it is in memory. */
static term_id *slot_of(struct activation *frame, struct path_state *state, decl_id decl)
{
    uint32_t slot = map_get(&frame->plan->slots, decl);
    if (slot == NO_ID || slot % SLOT_KIND_COUNT == SLOT_OBJECT)
        return NULL;
    return &(slot % SLOT_KIND_COUNT == SLOT_REGISTER ? state->registers
                                                     : frame->temporaries)[slot / SLOT_KIND_COUNT];
}

static term_id address_of_decl(struct activation *frame, decl_id decl)
{
    struct memory *memory = &frame->run->memory;
    uint32_t slot = map_get(&frame->plan->slots, decl);
    if (slot == NO_ID)
        return table_or_static(frame, decl);
    term_id *address = &frame->objects[slot / SLOT_KIND_COUNT];
    if (!*address)
        *address = memory_new_object(memory, OBJECT_VARIABLE);
    return *address;
}

term_id type_bytes(struct run *run, const struct unit *unit, type_id type)
{
    uint64_t bits = type_resolved(unit, type)->bits;
    return bits == GIM_UNKNOWN_SIZE ? term_unknown(&run->terms, memory_size_range(offset_scalar), 0)
                                    : term_constant(&run->terms, bits / 8);
}

static term_id evaluate_offset(struct activation *frame, struct path_state *state,
                               const struct gim_node *node)
{
    struct facts *facts = &frame->run->facts;
    struct width width = scalar_of_type(frame->plan->cfg.unit, node->type).width;
    term_id offset = operand_value(frame, state, node);
    if (!width.is_signed && width.bits >= 8 * unit_pointer_bytes(frame->plan->cfg.unit))
        offset = arithmetic_fit(facts, offset, (struct width){width.bits, true});
    struct interval range = facts_range(facts, offset);
    return interval_is_point(range) ? term_constant(facts->terms, range.low) : offset;
}

static term_id address_of_part(struct activation *frame, struct path_state *state,
                               const struct gim_node *part)
{
    struct terms *terms = &frame->run->terms;
    const struct unit *unit = frame->plan->cfg.unit;
    const struct gim_node *whole = node_operand(unit, part, 0), *second = node_operand(unit, part, 1);
    term_id address =
        part->op == OP_MEMORY ? operand_value(frame, state, whole) : operand_address(frame, state, whole);
    uint64_t bits = type_resolved(unit, part->type)->bits;
    if (part->op == OP_FIELD)
        return term_offset(terms, address, unit->members[part->ref].offset / 8);
    if (part->op == OP_BITS)
        return term_offset(terms, address, node_integer(unit, node_operand(unit, part, 2)) / 8);
    if (part->op == OP_VIEW || part->op == OP_REAL_PART || part->op == OP_IMAG_PART)
        return term_offset(terms, address, part->op == OP_IMAG_PART ? bits / 8 : 0);
    if (part->op == OP_MEMORY && !node_operand_id(unit, part, 2))
        return term_add(terms, address, evaluate_offset(frame, state, second));
    if (part->op == OP_INDEX && bits != GIM_UNKNOWN_SIZE)
        return term_add_scaled(terms, address, evaluate_offset(frame, state, second), bits / 8);
    return term_add(terms, address, scalar_unknown(terms, offset_scalar));
}

term_id operand_address(struct activation *frame, struct path_state *state, const struct gim_node *lvalue)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    lvalue = without_synonyms(unit, lvalue);
    if (lvalue->op == OP_DECL && unit->decls[lvalue->ref].kind != DECL_LABEL)
        return address_of_decl(frame, lvalue->ref);
    if (lvalue->op == OP_STRING)
        return memory_literal(&run->memory, unit, lvalue);
    if (op_table[lvalue->op].role == ROLE_STORAGE)
        return address_of_part(frame, state, lvalue);
    term_id temporary = memory_new_object(&run->memory, OBJECT_VARIABLE);
    if (lvalue->op == OP_AGGREGATE && !lvalue->operand_count)
        state->memory = memory_fill(&run->memory, state->memory, temporary, TERM_ZERO,
                                    type_bytes(run, unit, lvalue->type), REGIONS_ALL);
    for (uint32_t i = 0; lvalue->op == OP_AGGREGATE && i < lvalue->operand_count; i++)
        memory_escape(&run->memory,
                      operand_value(frame, state, node_operand(unit, node_operand(unit, lvalue, i), 0)));
    return temporary;
}

static struct region region_of(struct activation *frame, const struct gim_node *lvalue)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    uint32_t id = map_intern(&run->region_ids, map_pair(frame->plan->unit, (node_id)(lvalue - unit->nodes)));
    if (id == run->regions.count)
        vec_push(&run->regions, region_of_lvalue(run->values->regions, unit, lvalue));
    return run->regions.items[id];
}

static struct memory_place scalar_place(struct run *run, const struct unit *unit, term_id address,
                                        type_id type, struct region region)
{
    if (region.owner == OWNER_ANY)
        region.owner = memory_owner(&run->memory, address, region.kind);
    return (struct memory_place){address, .bits = (uint16_t)MIN(type_resolved(unit, type)->bits, UINT16_MAX),
                                 .scalar = scalar_of_type(unit, type), .region = region,
                                 .is_raw = region.kind == KIND_NONE ||
                                           (region.kind == KIND_CHARACTER && region.owner == OWNER_ANY)};
}

struct memory_place place_at(struct run *run, const struct unit *unit, term_id address, type_id type)
{
    return scalar_place(run, unit, address, type,
                        (struct region){region_kind_of(run->values->regions, unit, type), OWNER_ANY, 0});
}

static struct memory_place place_of(struct activation *frame, struct path_state *state,
                                    const struct gim_node *lvalue)
{
    const struct unit *unit = frame->plan->cfg.unit;
    struct memory_place place = scalar_place(frame->run, unit, operand_address(frame, state, lvalue),
                                             lvalue->type, region_of(frame, lvalue));
    const struct gim_member *field = &unit->members[lvalue->op == OP_FIELD ? lvalue->ref : 0];
    if (field->detail || lvalue->op == OP_BITS) {
        place.bits =
            (uint16_t)(field->detail ? field->detail : node_integer(unit, node_operand(unit, lvalue, 1)));
        place.first_bit =
            (uint8_t)((field->detail ? field->offset : node_integer(unit, node_operand(unit, lvalue, 2))) %
                      8);
        place.scalar.width.bits = (uint8_t)MIN(place.scalar.width.bits, place.bits);
    }
    place.is_raw |= lvalue->flags & NODE_IS_UNTYPED || lvalue->op == OP_BITS || lvalue->op == OP_VIEW;
    return place;
}

/* A string ends with a NUL. That a read lies within the string is not assumed: real programs abort after one
 * that does not. */
static void note_terminator(struct run *run, struct path_state *state, term_id address, term_id character)
{
    struct terms *terms = &run->terms;
    term_id start = term_base(terms, address), size = map_get(&run->text_sizes, start);
    if (size == NO_ID || term_is_constant(terms, character))
        return;
    if (run->rehearsals)
        vec_push(&run->sizes, size);
    term_id is_end = term_equal(terms, address, term_add(terms, start, size));
    note_test(run, is_end);
    path_id path = facts_define(
        &run->facts, term_or(terms, term_not(terms, is_end), term_equal(terms, character, TERM_ZERO)));
    state->path = path ? path : state->path;
}

static term_id load(struct activation *frame, struct path_state *state, const struct gim_node *lvalue)
{
    struct run *run = frame->run;
    struct memory_place place = place_of(frame, state, lvalue);
    if (lvalue->flags & NODE_IS_VOLATILE ||
        type_qualifiers(frame->plan->cfg.unit, lvalue->type) & (TYPE_IS_VOLATILE | TYPE_IS_ATOMIC)) {
        memory_escape_contents(&run->memory, place.address, false);
        return scalar_unknown(&run->terms, place.scalar);
    }
    term_id value = memory_load(&run->memory, state->memory, place);
    if (place.region.kind == KIND_CHARACTER)
        note_terminator(run, state, place.address, value);
    return run->argv ? argument_of_main(run, place.address, value) : value;
}

static term_id evaluate_operation(struct activation *frame, struct path_state *state,
                                  const struct gim_node *node)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    struct scalar result = scalar_of_type(unit, node->type);
    term_id a = operand_value(frame, state, first);
    term_id b = node->op == OP_POINTER_ADD ? evaluate_offset(frame, state, node_operand(unit, node, 1))
                : node->operand_count > 1  ? operand_value(frame, state, node_operand(unit, node, 1))
                                           : NO_TERM;
    term_id value = NO_TERM;
    if (node->op == OP_SELECT && scalar_of_type(unit, first->type).kind != SCALAR_OTHER)
        value = term_choice(&run->terms, term_truth(&run->terms, a), b,
                            operand_value(frame, state, node_operand(unit, node, 2)));
    else if (node->op != OP_SELECT)
        value = arithmetic_apply(&run->facts, node->op, result, scalar_of_type(unit, first->type), a, b);
    if (value)
        return value;
    memory_escape(&run->memory, a);
    memory_escape(&run->memory, b);
    return scalar_unknown(&run->terms, result);
}

static term_id evaluate_as_is(struct activation *frame, struct path_state *state, const struct gim_node *node)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    enum gim_role role = op_table[node->op].role;
    term_id *slot = node->op == OP_DECL ? slot_of(frame, state, node->ref) : NULL;
    if (slot && !*slot)
        *slot = scalar_unknown(&run->terms, scalar_of_type(unit, node->type));
    if (slot)
        return *slot;
    if (node->op == OP_INTEGER) {
        wide number = node_integer(unit, node);
        return term_constant(&run->terms,
                             number - wrapping_excess(number, scalar_of_type(unit, node->type).width));
    }
    if (node->op == OP_ADDRESS) {
        const struct gim_node *lvalue = node_operand(unit, node, 0);
        term_id address = operand_address(frame, state, lvalue);
        if (lvalue->op != OP_STRING &&
            unit->decls[lvalue->op == OP_DECL ? lvalue->ref : 0].kind != DECL_FUNCTION)
            memory_note_owner(&run->memory, address, region_of(frame, lvalue));
        return address;
    }
    if (node->op == OP_DECL && unit->decls[node->ref].kind == DECL_FUNCTION)
        return address_of_decl(frame, node->ref);
    if (node->op == OP_DECL || role == ROLE_STORAGE)
        return load(frame, state, node);
    if (node->op == OP_VIRTUAL)
        return operand_value(frame, state, node_operand(unit, node, 0));
    if (role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE || node->op == OP_SELECT)
        return evaluate_operation(frame, state, node);
    if (node->op == OP_AGGREGATE)
        operand_address(frame, state, node);
    return scalar_unknown(&run->terms, scalar_of_type(unit, node->type));
}

term_id operand_value(struct activation *frame, struct path_state *state, const struct gim_node *node)
{
    return facts_simplified(&frame->run->facts,
                            evaluate_as_is(frame, state, without_synonyms(frame->plan->cfg.unit, node)));
}

void assign(struct activation *frame, struct path_state *state, const struct gim_node *target, term_id value)
{
    target = without_synonyms(frame->plan->cfg.unit, target);
    term_id *slot = target->op == OP_DECL ? slot_of(frame, state, target->ref) : NULL;
    if (slot) {
        *slot = value;
        return;
    }
    struct memory_place place = place_of(frame, state, target);
    state->memory = memory_store(&frame->run->memory, state->memory, place, value);
}

static region_set regions_written(struct activation *frame, term_id address, type_id type, region_owner owner)
{
    struct run *run = frame->run;
    object_id object = memory_object_of(&run->memory, address);
    /* No pointer that exists yet can lead to it, so its type would tell nothing. */
    if (object && object_at(&run->memory, object)->seen_at == NEVER)
        return REGIONS_ALL;
    return region_set_of_object(run->values->regions, frame->plan->cfg.unit, type, owner);
}

/* An empty class shares its address with a neighbour, and holds nothing. */
static bool is_empty_class(const struct unit *unit, type_id id)
{
    const struct gim_type *type = type_resolved(unit, id);
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++)
        if (unit->members[m].kind == MEMBER_FIELD && !is_empty_class(unit, unit->members[m].type))
            return false;
    return type->kind == TYPE_STRUCT && !(type->flags & TYPE_IS_INCOMPLETE);
}

void copy_aggregate(struct activation *frame, struct path_state *state, term_id to, term_id from,
                    type_id type, region_owner owner)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    if (to != from && !is_empty_class(unit, type))
        state->memory = memory_copy(&run->memory, state->memory, to, from, state->memory,
                                    type_bytes(run, unit, type), regions_written(frame, to, type, owner),
                                    type_resolved(unit, type)->kind == TYPE_STRUCT);
}

void run_assignment(struct activation *frame, struct path_state *state, const struct gim_node *statement)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    const struct gim_node *target = node_operand(unit, statement, 0),
                          *value = node_operand(unit, statement, 1);
    if (!type_is_aggregate(unit, target->type)) {
        assign(frame, state, target, operand_value(frame, state, value));
        return;
    }
    term_id to = operand_address(frame, state, target);
    region_owner owner = region_of(frame, target).owner;
    if (value->op != OP_AGGREGATE || value->operand_count)
        copy_aggregate(frame, state, to, operand_address(frame, state, value), target->type, owner);
    else if (!is_empty_class(unit, target->type))
        state->memory =
            memory_fill(&run->memory, state->memory, to, TERM_ZERO, type_bytes(run, unit, target->type),
                        regions_written(frame, to, target->type, owner));
}

void bind_variable(struct activation *frame, struct path_state *state, decl_id decl, term_id value)
{
    struct run *run = frame->run;
    const struct unit *unit = frame->plan->cfg.unit;
    type_id type = unit->decls[decl].type;
    term_id *slot = slot_of(frame, state, decl);
    if (slot)
        *slot = value;
    else if (type_is_aggregate(unit, type))
        copy_aggregate(frame, state, address_of_decl(frame, decl), value, type, OWNER_LOCAL);
    else
        state->memory = memory_store(&run->memory, state->memory,
                                     place_at(run, unit, address_of_decl(frame, decl), type), value);
}
