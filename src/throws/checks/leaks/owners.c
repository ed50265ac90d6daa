#include "throws/checks/leaks/owners.h"

static const struct gim_member *field_at(const struct unit *unit, const struct gim_type *type, int64_t bit)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->member_count; i++) {
        const struct gim_member *member = &unit->members[type->first_member + i];
        if (member->kind == MEMBER_FIELD && member->offset >= 0 && member->offset <= bit &&
            (uint64_t)(bit - member->offset) < type_resolved(unit, member->type)->bits)
            return member;
    }
    return NULL;
}

bool is_in_smart_pointer(struct library *library, const struct body *body, const struct leak_fact *fact)
{
    const struct unit *unit = body->unit;
    decl_id parameter = fact->object >> OBJECT_DECL_SHIFT;
    type_id id = parameter ? type_pointee(unit, unit->decls[parameter].type)
                           : type_resolved(unit, unit->decls[body->decl].type)->target;
    int64_t bit = (int64_t)fact->offset * 8;
    /* The verifier has seen that no type contains itself. */
    while (!class_has_role(library, unit, id, ROLE_OWNER)) {
        const struct gim_member *field = field_at(unit, type_resolved(unit, id), bit);
        if (!field)
            return false;
        id = field->type;
        bit -= field->offset;
    }
    return true;
}

bool calls_release(struct library *library, const struct linkage *linkage, definition_id definition)
{
    struct definition where = linkage->definitions.items[definition];
    const struct unit *unit = &linkage->units[where.unit];
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        decl_id callee = statement->op == OP_CALL ? call_direct_callee(unit, statement) : 0;
        if (function_has_role(library, unit, callee, ROLE_DISOWNS))
            return true;
    }
    return false;
}
