#include "analysis/terms/expressions.h"

#include "analysis/terms/integers.h"

#include <string.h>

term_id term_of_load(struct terms *terms, const fact_vec *facts, term_id address, type_id type)
{
    if (type_qualifiers(terms->unit, type) & TYPE_IS_VOLATILE)
        return 0;
    return facts_value(facts, term_make(terms, (struct term){TERM_LOAD, type, address, 0, 0}));
}

static term_id variable_address(struct terms *terms, decl_id decl)
{
    return term_make(terms, (struct term){TERM_VARIABLE, .number = decl});
}

term_id term_of_address(struct terms *terms, const fact_vec *facts, const struct gim_node *node)
{
    const struct unit *unit = terms->unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    const struct gim_node *second = node_operand(unit, node, 1);
    switch (node->op) {
    case OP_DECL: return variable_address(terms, node->ref);
    case OP_STRING:
        /* A wide literal, or one with a NUL in it, is more than its first bytes. */
        if ((int64_t)strlen(unit_string(unit, node->ref)) + 1 != node_integer(unit, first))
            return 0;
        return term_make(terms, (struct term){TERM_LITERAL, .number = node->ref});
    case OP_FIELD:
        if (type_resolved(unit, first->type)->kind == TYPE_UNION)
            return 0;
        return term_make(terms, (struct term){TERM_FIELD, first->type, term_of_address(terms, facts, first),
                                              0, node->ref});
    case OP_INDEX:
        return term_make(terms, (struct term){TERM_ITEM, 0, term_of_address(terms, facts, first),
                                              term_of_value(terms, facts, second), 0});
    case OP_MEMORY:
        return node->operand_count == 2 && !node_integer(unit, second) ? term_of_value(terms, facts, first)
                                                                       : 0;
    default: return 0;
    }
}

static term_id term_of_operation(struct terms *terms, const fact_vec *facts, const struct gim_node *node)
{
    const struct unit *unit = terms->unit;
    const struct gim_type *type = type_resolved(unit, node->type);
    const struct gim_node *first = node_operand(unit, node, 0);
    const struct gim_type *from = type_resolved(unit, first->type);
    term_id a = term_of_value(terms, facts, first);
    term_id b = term_of_value(terms, facts, node_operand(unit, node, 1));
    bool is_equality = node->op == OP_EQUAL || node->op == OP_NOT_EQUAL;
    if (type_pointee(unit, first->type) && node->op == OP_CONVERT)
        return type_pointee(unit, node->type) ? a : 0;
    if (type_pointee(unit, first->type) && node->op == OP_POINTER_ADD)
        return term_operator(terms, OP_POINTER_ADD, a, b);
    if (!type_is_machine_integer(from) && !(is_equality && type_pointee(unit, first->type)))
        return 0;
    if (op_table[node->op].role == ROLE_COMPARE)
        return term_operator(terms, node->op, a, b);
    if (!type_is_machine_integer(type))
        return 0;
    if (node->op == OP_NOT || (node->op == OP_BIT_NOT && type->kind == TYPE_BOOLEAN))
        return term_operator(terms, OP_EQUAL, a, terms->zero);
    if (node->op == OP_CONVERT) {
        bool is_same =
            type->precision == from->precision && !((type->flags ^ from->flags) & TYPE_IS_UNSIGNED);
        struct term known = term_at(terms, a);
        bool fits =
            known.kind == TERM_CONSTANT && known.number >= 0 && !(known.number >> (type->precision - 1));
        return is_same || fits ? a : term_make(terms, (struct term){TERM_CONVERT, node->type, a, 0, 0});
    }
    if ((node->op == OP_ADD || node->op == OP_SUBTRACT) && term_at(terms, b).kind == TERM_CONSTANT) {
        /* An unsigned subtraction comes as the addition of a large number. */
        unsigned spare = 64U - type->precision;
        uint64_t step = (uint64_t)term_at(terms, b).number;
        step = node->op == OP_ADD ? step : 0 - step;
        return term_make(terms, (struct term){TERM_ADD, node->type, a, 0, (int64_t)(step << spare) >> spare});
    }
    return term_make(terms, (struct term){TERM_OPERATOR, node->type, a, b, node->op});
}

term_id term_of_value(struct terms *terms, const fact_vec *facts, const struct gim_node *node)
{
    const struct unit *unit = terms->unit;
    enum gim_role role = op_table[node->op].role;
    if (node->flags & NODE_IS_VOLATILE)
        return 0;
    if (node->op == OP_INTEGER) {
        int64_t number = node_integer(unit, node);
        bool is_huge = number < 0 && type_resolved(unit, node->type)->flags & TYPE_IS_UNSIGNED;
        return term_make(terms, (struct term){TERM_CONSTANT, is_huge ? node->type : 0, .number = number});
    }
    if (node->op == OP_ADDRESS)
        return term_of_address(terms, facts, node_operand(unit, node, 0));
    if (node->op == OP_DECL && unit->decls[node->ref].flags & DECL_IS_BY_REFERENCE)
        return variable_address(terms, node->ref);
    if (node->op == OP_DECL || role == ROLE_STORAGE)
        return term_of_load(terms, facts, term_of_address(terms, facts, node), node->type);
    bool is_operation = role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE;
    return is_operation ? term_of_operation(terms, facts, node) : 0;
}
