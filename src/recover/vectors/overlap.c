#include "recover/vectors/overlap.h"

#include "recover/passes/ssa.h"

#include <string.h>

/* What a value points into: the id of a variable or of a pointer parameter, or one of these. */
#define NO_OBJECT NO_ID
#define ANY_OBJECT (NO_ID - 1)

enum { MOST_DEPTH = 12 };

static uint32_t object_of_value(const struct overlaps *overlaps, const struct expr *value);

static uint32_t object_of_storage(const struct overlaps *overlaps, const struct expr *storage)
{
    while (storage->op != OP_MEMORY && storage->count)
        storage = storage->operands[0];
    if (storage->op == OP_MEMORY)
        return object_of_value(overlaps, storage->operands[0]);
    return storage->op == OP_DECL ? storage->variable->id : ANY_OBJECT;
}

/* The optimiser may reach one array as another's address plus their distance, which is why only sums keep an
 * object. */
static uint32_t object_of_value(const struct overlaps *overlaps, const struct expr *value)
{
    const struct variable *variable = value->variable;
    bool is_pointer = value->type.kind == VALUE_POINTER;
    if (value->op == OP_ADDRESS)
        return object_of_storage(overlaps, value->operands[0]);
    if (variable && variable_is_register(variable))
        return overlaps->objects[variable->id];
    if (variable && is_pointer && variable->storage == STORAGE_PARAMETER && !variable->is_addressed)
        return variable->id;
    enum gim_role role = value->op < GIM_OP_COUNT ? op_table[value->op].role : ROLE_OTHER;
    if (role != ROLE_UNARY && role != ROLE_BINARY && value->op != OP_SELECT)
        return is_pointer ? ANY_OBJECT : NO_OBJECT;
    uint32_t object = NO_OBJECT;
    for (uint32_t i = 0; i < value->count; i++) {
        uint32_t own = object_of_value(overlaps, value->operands[i]);
        bool keeps = value->op == OP_ADD || value->op == OP_POINTER_ADD || value->op == OP_CONVERT;
        if (own != NO_OBJECT)
            object = keeps && object == NO_OBJECT ? own : ANY_OBJECT;
    }
    return object;
}

static bool holds_complex(const struct unit *unit, uint32_t id)
{
    const struct gim_type *type = type_resolved(unit, id);
    while (type->kind == TYPE_ARRAY)
        type = type_resolved(unit, type->target);
    bool is_record = type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
    for (uint32_t i = 0; is_record && i < type->member_count; i++)
        if (holds_complex(unit, unit->members[type->first_member + i].type))
            return true;
    return type->kind == TYPE_COMPLEX;
}

static bool reaches_complex(const struct unit *unit, const struct variable *object)
{
    uint32_t pointee = type_pointee(unit, object->type.id);
    return holds_complex(unit, pointee ? pointee : object->type.id);
}

void overlaps_init(struct overlaps *overlaps, struct lowering *lowering)
{
    *overlaps = (struct overlaps){lowering, ids_new_unset(lowering->routine->variables.count), false};
    VEC_EACH (variable, &lowering->routine->variables)
        overlaps->has_complex |= reaches_complex(lowering->routine->unit, *variable);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        VEC_EACH (step, &lowering->steps) {
            const struct variable *target = statement_defines(step->statement);
            uint32_t object = target ? object_of_value(overlaps, step->statement->value) : NO_OBJECT;
            if (object == NO_OBJECT)
                continue;
            uint32_t *known = &overlaps->objects[target->id];
            object = *known == NO_OBJECT || *known == object ? object : ANY_OBJECT;
            has_changed |= object != *known;
            *known = object;
        }
    }
}

void overlaps_free(struct overlaps *overlaps)
{
    g_free(overlaps->objects);
}

static void add_term(struct memory_reference *address, const struct variable *variable, uint64_t scale)
{
    uint32_t at = 0;
    while (at < address->count && address->terms[at].variable != variable)
        at++;
    if (at == ADDRESS_MOST_TERMS)
        address->is_known = false;
    else if (at == address->count)
        address->terms[address->count++] = (struct address_term){variable, scale};
    else
        address->terms[at].scale += scale;
}

static bool is_linear(const struct expr *value)
{
    return value->op == OP_ADD || value->op == OP_POINTER_ADD ||
           (value->op == OP_CONVERT && value->operands[0]->type.bytes == 8 &&
            value->operands[0]->type.kind != VALUE_REAL) ||
           (value->op == OP_MULTIPLY && value->operands[1]->op == OP_INTEGER) ||
           (value->op == OP_ADDRESS && value->operands[0]->op == OP_DECL);
}

static bool is_constant_within_block(const struct variable *variable)
{
    return variable_is_register(variable) ? variable->is_intermediate
                                          : variable->storage == STORAGE_PARAMETER && !variable->is_addressed;
}

static void add_value(const struct unit *unit, struct memory_reference *address, const struct expr *value,
                      uint64_t scale, unsigned depth)
{
    const struct variable *variable = value->variable;
    const struct expr *storage = value->op == OP_ADDRESS ? value->operands[0] : value;
    if (value->op == OP_INTEGER) {
        address->constant += scale * (uint64_t)value->integer;
    } else if (variable && is_constant_within_block(variable)) {
        if (variable->definitions == 1 && depth < MOST_DEPTH && is_linear(variable->definition->value))
            add_value(unit, address, variable->definition->value, scale, depth + 1);
        else
            add_term(address, variable, scale);
    } else if (value->op == OP_ADDRESS && storage->op == OP_MEMORY && storage->count == 2) {
        add_value(unit, address, storage->operands[0], scale, depth + 1);
        add_value(unit, address, storage->operands[1], scale, depth + 1);
    } else if (value->op == OP_ADDRESS && storage->op == OP_FIELD && storage->operands[0]->op == OP_DECL) {
        add_term(address, storage->operands[0]->variable, scale);
        address->constant += scale * (uint64_t)(unit->members[storage->integer].offset / 8);
    } else if (!is_linear(value)) {
        address->is_known = false;
    } else if (value->op == OP_ADDRESS) {
        add_term(address, storage->variable, scale);
    } else if (value->op == OP_MULTIPLY) {
        add_value(unit, address, value->operands[0], scale * (uint64_t)value->operands[1]->integer,
                  depth + 1);
    } else {
        for (uint32_t i = 0; i < value->count; i++)
            add_value(unit, address, value->operands[i], scale, depth + 1);
    }
}

static const struct variable *variable_of(const struct overlaps *overlaps, uint32_t object)
{
    return object < ANY_OBJECT ? overlaps->lowering->routine->variables.items[object] : NULL;
}

static void list_memory(const struct overlaps *overlaps, const struct expr *address, int64_t offset,
                        const struct expr *value, struct lane_access access, access_vec *accesses)
{
    access.object = variable_of(overlaps, object_of_value(overlaps, address));
    if (value) {
        access.address =
            (struct memory_reference){.is_known = value->type.bytes > 0, .constant = (uint64_t)offset};
        add_value(overlaps->lowering->routine->unit, &access.address, address, 1, 0);
        access.bytes = value->type.bytes;
        access.lane_bytes = access.bytes / MAX(lanes_of(overlaps->lowering, value), 1);
    }
    vec_push(accesses, access);
}

static void list_expr(const struct overlaps *overlaps, const struct expr *expr, struct lane_access access,
                      access_vec *accesses)
{
    if (!expr || expr->op == OP_ADDRESS)
        return;
    const char *operation = lanes_operation(expr);
    const struct variable *variable = expr->variable;
    if (lanes_register(overlaps->lowering, expr)) {
        access.is_register = true;
        access.object = variable;
        vec_push(accesses, access);
    } else if (variable) {
        access.object = variable;
        if (variable->is_addressed || variable->type.kind == VALUE_OTHER ||
            variable->storage > STORAGE_PARAMETER)
            vec_push(accesses, access);
    } else if (expr->op == OP_MEMORY) {
        list_memory(overlaps, expr->operands[0], expr->operands[1]->integer, expr->count == 2 ? expr : NULL,
                    access, accesses);
        return;
    } else if (strcmp(operation, "MASK_LOAD") == 0) {
        list_memory(overlaps, expr->operands[1], 0, expr, access, accesses);
    } else if (strcmp(operation, "MASK_STORE") == 0 && expr->count == 5) {
        struct lane_access write = {.is_write = true, .is_backwards = access.is_backwards};
        list_memory(overlaps, expr->operands[1], 0, expr->operands[4], write, accesses);
    } else if (strstr(operation, "_gather") && expr->count > 2) {
        list_memory(overlaps, expr->operands[2], 0, NULL, access, accesses);
    }
    for (uint32_t i = 0; i < expr->count; i++)
        list_expr(overlaps, expr->operands[i], access, accesses);
}

void overlaps_list(const struct overlaps *overlaps, const struct lane_step *step, bool reverses,
                   access_vec *accesses)
{
    list_expr(overlaps, step->statement->value,
              (struct lane_access){.is_backwards = step->is_backwards != reverses}, accesses);
    list_expr(overlaps, step->statement->target,
              (struct lane_access){.is_write = true, .is_backwards = step->is_backwards}, accesses);
}

static bool is_restricted(const struct unit *unit, const struct variable *object)
{
    return object->storage == STORAGE_PARAMETER &&
           (type_qualifiers(unit, unit->decls[object->decl].type) & TYPE_IS_RESTRICT);
}

static bool has_own_storage(const struct unit *unit, const struct variable *object)
{
    return object->storage != STORAGE_PARAMETER && unit->decls[object->decl].kind != DECL_SYNONYM;
}

static bool are_distinct(const struct unit *unit, const struct variable *a, const struct variable *b)
{
    return a && b && a != b &&
           (is_restricted(unit, a) || is_restricted(unit, b) ||
            (has_own_storage(unit, a) && has_own_storage(unit, b)));
}

static bool differ_by_constant(const struct memory_reference *a, const struct memory_reference *b)
{
    struct memory_reference difference = *a;
    for (uint32_t i = 0; i < b->count; i++)
        add_term(&difference, b->terms[i].variable, -b->terms[i].scale);
    for (uint32_t i = 0; i < difference.count; i++)
        if (difference.terms[i].scale)
            return false;
    return difference.is_known && b->is_known;
}

static bool conflicts(const struct unit *unit, const struct lane_access *a, const struct lane_access *b,
                      uint32_t width)
{
    if (!a->is_write && !b->is_write)
        return false;
    bool is_in_step = width > 1 && a->is_backwards == b->is_backwards && a->lane_bytes == b->lane_bytes;
    if (a->is_register || b->is_register)
        return a->object == b->object && !is_in_step;
    if (!differ_by_constant(&a->address, &b->address))
        return !are_distinct(unit, a->object, b->object);
    int64_t distance = (int64_t)(b->address.constant - a->address.constant);
    if (distance >= a->bytes || distance <= -(int64_t)b->bytes)
        return false;
    /* Otherwise both meet each byte in the same iteration. */
    return !is_in_step || distance % ((int64_t)width * a->lane_bytes) != 0;
}

bool overlaps_conflict(const struct overlaps *overlaps, const access_vec *earlier, const access_vec *later,
                       uint32_t width)
{
    VEC_EACH (a, earlier)
        VEC_EACH (b, later)
            if (conflicts(overlaps->lowering->routine->unit, a, b, width))
                return true;
    return false;
}

bool overlaps_spans_members(const struct overlaps *overlaps, const struct lane_access *access)
{
    const struct unit *unit = overlaps->lowering->routine->unit;
    if (access->bytes > access->lane_bytes && overlaps->has_complex &&
        (!access->object || reaches_complex(unit, access->object)))
        return true;
    if (!access->address.is_known || access->address.count != 1)
        return false;
    const struct variable *base = access->address.terms[0].variable;
    uint32_t type = base->type.kind == VALUE_POINTER ? type_pointee(unit, base->type.id) : base->type.id;
    return unit->decls[base->decl].kind == DECL_SYNONYM || type_resolved(unit, type)->kind == TYPE_STRUCT ||
           type_resolved(unit, type)->kind == TYPE_UNION;
}
