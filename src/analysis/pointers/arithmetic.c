/* Where indices and pointer arithmetic lead: to one item of an array, to any item, or to any offset. */
#include "analysis/pointers/frames.h"
#include "graph/abi.h"

set_id any_item(struct cell_reader *reader, set_id set)
{
    return sets_derive(reader->sets, set, RULE_STEP, 0);
}

/* Taking an index for unknown is always safe, so units need not agree on which arrays are told apart. */
set_id select_item(struct cell_reader *reader, set_id set, type_id array, int64_t index)
{
    const struct points_to *analysis = reader->analysis;
    const struct gim_type *type = type_resolved(reader->unit, array);
    const struct gim_type *item = type_resolved(reader->unit, type->target);
    if (item->kind == TYPE_INTEGER || item->kind == TYPE_REAL)
        return set;
    bool is_short =
        item->bits && type->bits != GIM_UNKNOWN_SIZE && type->bits / item->bits <= LIMIT_ARRAY_ITEMS;
    if (is_short && index >= 0 && index < LIMIT_ARRAY_ITEMS &&
        type_carries(analysis->carriers, analysis->linkage, reader->unit_index, array))
        return sets_derive(reader->sets, set, RULE_ITEM, index);
    return any_item(reader, set);
}

enum stride {
    STRIDE_UNKNOWN,
    STRIDE_ELEMENTS,
    STRIDE_MEMBER_DELTA, /* the adjustment of `this` that a pointer to member function holds */
    STRIDE_MEMBER_SLOT,  /* its vtable slot */
};

static enum stride stride_of(const struct cell_reader *reader, const struct gim_node *node, unsigned depth)
{
    const struct unit *unit = reader->unit;
    if (node->op == OP_MULTIPLY)
        return STRIDE_ELEMENTS;
    if (node->op == OP_FIELD) {
        const char *name = unit_string(unit, unit->members[node->ref].name);
        return abi_is(name, ABI_MEMBER_DELTA)      ? STRIDE_MEMBER_DELTA
               : abi_is(name, ABI_MEMBER_FUNCTION) ? STRIDE_MEMBER_SLOT
                                                   : STRIDE_UNKNOWN;
    }
    if (node->op == OP_DECL && map_get(&reader->chosen_offsets, node->ref) == true)
        return STRIDE_ELEMENTS;
    uint32_t assigned = node->op == OP_DECL ? map_get(&reader->assignments, node->ref) : NO_ID;
    if (assigned != NO_ID && depth < LIMIT_OFFSET_DEPTH)
        return stride_of(reader, &unit->nodes[assigned], depth + 1);
    if (assigned != NO_ID)
        frame_spend(reader->analysis, reader->frame, BUDGET_OFFSET_DEPTH);
    bool is_sum = node->op == OP_ADD || node->op == OP_SUBTRACT;
    if (!is_sum && node->op != OP_CONVERT && node->op != OP_NEGATE)
        return STRIDE_UNKNOWN;
    enum stride stride = stride_of(reader, node_operand(unit, node, 0), depth);
    const struct gim_node *addend = node_operand(unit, node, 1);
    return !is_sum || addend->op == OP_INTEGER ||
                   (stride == STRIDE_ELEMENTS && stride_of(reader, addend, depth) == STRIDE_ELEMENTS)
               ? stride
               : STRIDE_UNKNOWN;
}

/* The variable of a `?:` is assigned in each arm, and only read after them. */
void note_offset(struct cell_reader *reader, const struct gim_node *target, const struct gim_node *value)
{
    const struct unit *unit = reader->unit;
    const struct gim_decl *decl = &unit->decls[target->op == OP_DECL ? target->ref : 0];
    if (decl->kind == DECL_TEMPORARY && value->op != OP_CALL) {
        map_set(&reader->assignments, target->ref, (uint32_t)(value - unit->nodes));
    } else if (decl->kind == DECL_LOCAL && g_str_has_prefix(unit_string(unit, decl->name), "iftmp") &&
               type_resolved(unit, decl->type)->kind == TYPE_INTEGER) {
        bool is_whole = value->op == OP_MULTIPLY || (value->op == OP_INTEGER && !node_integer(unit, value));
        map_set(&reader->chosen_offsets, target->ref,
                is_whole && map_get(&reader->chosen_offsets, target->ref) != false);
    }
}

static bool has_offset_base(const struct unit *unit, type_id class)
{
    const struct gim_type *type = type_resolved(unit, class);
    for (uint32_t m = type->first_member; m < type->first_member + type->member_count; m++)
        if (unit->members[m].kind == MEMBER_BASE &&
            (unit->members[m].offset || has_offset_base(unit, unit->members[m].type)))
            return true;
    return false;
}

set_id pointer_sum(struct cell_reader *reader, const struct gim_node *node, set_id base)
{
    const struct unit *unit = reader->unit;
    const struct gim_node *addend = node_operand(unit, node, 1);
    type_id pointee = type_pointee(unit, node->type);
    int64_t size = (int64_t)(unit->types[pointee].bits / 8);
    bool is_sized = size > 1 && size < ANY_OFFSET;
    if (addend->op != OP_INTEGER) {
        enum stride stride = stride_of(reader, addend, 0);
        if (stride == STRIDE_MEMBER_SLOT)
            return SET_NOTHING;
        bool stays = stride == STRIDE_ELEMENTS
                         ? is_sized
                         : stride == STRIDE_MEMBER_DELTA && !has_offset_base(unit, pointee);
        return sets_derive(reader->sets, stride == STRIDE_MEMBER_DELTA ? base : any_item(reader, base),
                           RULE_SHIFT, stays ? 0 : ANY_OFFSET);
    }
    int64_t bytes = CLAMP(node_integer(unit, addend), -ANY_OFFSET, ANY_OFFSET);
    if (is_sized && bytes == size)
        return any_item(reader, base);
    /* A step through an array looks like a cast between a class and its base. */
    set_id sum = sets_derive(reader->sets, base, RULE_SHIFT, bytes);
    if (sum != base && (bytes < 0 || !is_sized || bytes % size == 0))
        sets_rule(reader->sets, base, is_sized && bytes % size ? RULE_COPY : RULE_STEP, sum, 0);
    return sum;
}
