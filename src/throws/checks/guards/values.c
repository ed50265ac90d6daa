/* Turns expressions and the library's observers into terms. */
#include "throws/checks/guards/function.h"

#include <string.h>

enum { DEEPEST_KEY = 4 };

static uint32_t loaded(struct guarded_function *function, const fact_vec *facts, uint32_t address,
                       type_id type)
{
    if (type_qualifiers(function->unit, type) & TYPE_IS_VOLATILE)
        return 0;
    return facts_value(facts, term_make(&function->terms, (struct term){TERM_LOAD, type, address, 0, 0}));
}

static uint32_t variable_address(struct guarded_function *function, decl_id decl)
{
    return term_make(&function->terms, (struct term){TERM_VARIABLE, .number = decl});
}

uint32_t term_of_address(struct guarded_function *function, const fact_vec *facts,
                         const struct gim_node *node)
{
    const struct unit *unit = function->unit;
    const struct gim_node *first = node_operand(unit, node, 0);
    const struct gim_node *second = node_operand(unit, node, 1);
    switch (node->op) {
    case OP_DECL: return variable_address(function, node->ref);
    case OP_STRING:
        /* A wide literal, or one with a NUL in it, is more than its first bytes. */
        if ((int64_t)strlen(unit_string(unit, node->ref)) + 1 != node_integer(unit, first))
            return 0;
        return term_make(&function->terms, (struct term){TERM_LITERAL, .number = node->ref});
    case OP_FIELD:
        if (type_resolved(unit, first->type)->kind == TYPE_UNION)
            return 0;
        return term_make(
            &function->terms,
            (struct term){TERM_FIELD, first->type, term_of_address(function, facts, first), 0, node->ref});
    case OP_INDEX:
        return term_make(&function->terms,
                         (struct term){TERM_ITEM, 0, term_of_address(function, facts, first),
                                       term_of_value(function, facts, second), 0});
    case OP_MEMORY:
        return node->operand_count == 2 && !node_integer(unit, second) ? term_of_value(function, facts, first)
                                                                       : 0;
    default: return 0;
    }
}

static bool is_integral(const struct gim_type *type)
{
    return (type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM || type->kind == TYPE_BOOLEAN) &&
           type->precision && type->precision <= 64;
}

static uint32_t term_of_operation(struct guarded_function *function, const fact_vec *facts,
                                  const struct gim_node *node)
{
    const struct unit *unit = function->unit;
    struct terms *terms = &function->terms;
    const struct gim_type *type = type_resolved(unit, node->type);
    const struct gim_node *first = node_operand(unit, node, 0);
    const struct gim_type *from = type_resolved(unit, first->type);
    uint32_t a = term_of_value(function, facts, first);
    uint32_t b = term_of_value(function, facts, node_operand(unit, node, 1));
    bool is_equality = node->op == OP_EQUAL || node->op == OP_NOT_EQUAL;
    if (type_pointee(unit, first->type) && node->op == OP_CONVERT)
        return type_pointee(unit, node->type) ? a : 0;
    if (type_pointee(unit, first->type) && node->op == OP_POINTER_ADD)
        return term_operator(terms, OP_POINTER_ADD, a, b);
    if (!is_integral(from) && !(is_equality && type_pointee(unit, first->type)))
        return 0;
    if (op_table[node->op].role == ROLE_COMPARE)
        return term_operator(terms, node->op, a, b);
    if (!is_integral(type))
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

uint32_t term_of_value(struct guarded_function *function, const fact_vec *facts, const struct gim_node *node)
{
    const struct unit *unit = function->unit;
    enum gim_role role = op_table[node->op].role;
    if (node->flags & NODE_IS_VOLATILE)
        return 0;
    if (node->op == OP_INTEGER) {
        int64_t number = node_integer(unit, node);
        bool is_huge = number < 0 && type_resolved(unit, node->type)->flags & TYPE_IS_UNSIGNED;
        return term_make(&function->terms,
                         (struct term){TERM_CONSTANT, is_huge ? node->type : 0, .number = number});
    }
    if (node->op == OP_ADDRESS)
        return term_of_address(function, facts, node_operand(unit, node, 0));
    if (node->op == OP_DECL && unit->decls[node->ref].flags & DECL_IS_BY_REFERENCE)
        return variable_address(function, node->ref);
    if (node->op == OP_DECL || role == ROLE_STORAGE)
        return loaded(function, facts, term_of_address(function, facts, node), node->type);
    bool is_operation = role == ROLE_UNARY || role == ROLE_BINARY || role == ROLE_COMPARE;
    return is_operation ? term_of_operation(function, facts, node) : 0;
}

/* What a container holds can change unseen, so among the library's classes only a string will do. */
static bool is_plain_key_type(struct guarded_function *function, uint32_t id, unsigned depth)
{
    const struct unit *unit = function->unit;
    const struct gim_type *type = type_resolved(unit, id);
    enum family family = library_family(function->library, unit, id);
    if (family != FAMILY_NONE || type->kind == TYPE_UNION || type->kind == TYPE_ARRAY || depth > DEEPEST_KEY)
        return family == FAMILY_STRING;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->member_count; i++) {
        const struct gim_member *member = &unit->members[type->first_member + i];
        if (member->kind == MEMBER_FIELD && !is_plain_key_type(function, member->type, depth + 1))
            return false;
    }
    return true;
}

static bool is_whole_key(struct guarded_function *function, struct term key)
{
    if (key.kind == TERM_PAIR)
        return key.b && is_whole_key(function, term_at(&function->terms, key.a)) &&
               is_whole_key(function, term_at(&function->terms, key.b));
    return key.kind != TERM_LOAD || is_plain_key_type(function, key.type, 0);
}

uint32_t term_of_argument(struct guarded_function *function, const fact_vec *facts,
                          const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = function->unit;
    uint32_t value = term_of_value(function, facts, call_argument(unit, call, index));
    const struct gim_type *type = type_resolved(unit, call_parameter_type(unit, call, index));
    if (type->kind != TYPE_REFERENCE || term_at(&function->terms, value).kind == TERM_LITERAL ||
        type_resolved(unit, type->target)->kind == TYPE_FUNCTION)
        return value;
    return loaded(function, facts, value, type->target);
}

uint32_t term_of_key(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call)
{
    uint32_t id = term_of_argument(function, facts, call, 1);
    struct term key = term_at(&function->terms, id);
    return is_whole_key(function, key) ? id : 0;
}

uint32_t term_of_state(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call,
                       uint32_t index, enum term_kind kind, uint32_t key)
{
    uint32_t object = term_of_value(function, facts, call_argument(function->unit, call, index));
    type_id type = call_argument_pointee(function->unit, call, index);
    return term_make(&function->terms, (struct term){kind, type, object, key, 0});
}

uint32_t term_of_size(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call)
{
    const struct unit *unit = function->unit;
    if (library_callee(function->library, unit, call).family != FAMILY_ARRAY)
        return term_of_state(function, facts, call, 0, TERM_SIZE, 0);
    const struct gim_type *array = &unit->types[call_argument_pointee(unit, call, 0)];
    const struct gim_type *items =
        type_resolved(unit, array->member_count ? unit->members[array->first_member].type : 0);
    if (items->kind != TYPE_ARRAY || unit->nodes[items->high].op != OP_INTEGER)
        return 0;
    return term_constant(&function->terms, node_integer(unit, &unit->nodes[items->high]) + 1);
}

/* An iterator may be passed as its base class. */
static uint32_t iterator_of(struct guarded_function *function, const fact_vec *facts,
                            const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = function->unit;
    const struct gim_node *node = call_argument(unit, call, index);
    if (node->op != OP_ADDRESS)
        return 0;
    node = node_operand(unit, node, 0);
    while (node->op == OP_FIELD && unit->members[node->ref].flags & MEMBER_IS_ARTIFICIAL)
        node = node_operand(unit, node, 0);
    uint32_t value = term_of_value(function, facts, node);
    enum term_kind kind = term_at(&function->terms, value).kind;
    return kind == TERM_FIND || kind == TERM_END ? value : 0;
}

static uint32_t term_of_comparison(struct guarded_function *function, const fact_vec *facts,
                                   const struct gim_node *call, enum gim_op op)
{
    const struct unit *unit = function->unit;
    struct terms *terms = &function->terms;
    for (uint32_t i = 0; i < 2; i++) {
        enum family family = library_family(function->library, unit, call_argument_pointee(unit, call, i));
        const struct gim_type *other = type_resolved(unit, call_parameter_type(unit, call, 1 - i));
        if ((family == FAMILY_FUNCTION && other->kind == TYPE_NULLPTR) ||
            (family == FAMILY_OPTIONAL && strcmp(unit_string(unit, other->link_name), "St9nullopt_t") == 0))
            return term_operator(terms, op, term_of_state(function, facts, call, i, TERM_ENGAGED, 0),
                                 terms->zero);
    }
    return term_operator(terms, op, iterator_of(function, facts, call, 0),
                         iterator_of(function, facts, call, 1));
}

uint32_t term_of_call(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call)
{
    struct terms *terms = &function->terms;
    struct library_callee callee = library_callee(function->library, function->unit, call);
    if (callee.action == ACTION_UNKNOWN)
        return 0;
    uint32_t key = term_of_key(function, facts, call);
    uint32_t alternative = callee.alternative == NO_ID ? 0 : term_constant(terms, callee.alternative);
    switch (callee.action) {
    case ACTION_IDENTITY: return term_of_value(function, facts, call_argument(function->unit, call, 0));
    case ACTION_IS_ENGAGED: return term_of_state(function, facts, call, 0, TERM_ENGAGED, 0);
    case ACTION_VALUE:
    case ACTION_DEREFERENCE: return term_of_state(function, facts, call, 0, TERM_ELEMENT, terms->zero);
    case ACTION_INDEX: return term_of_state(function, facts, call, 0, TERM_ALTERNATIVE, 0);
    case ACTION_HOLDS:
        return term_operator(terms, OP_EQUAL, term_of_state(function, facts, call, 0, TERM_ALTERNATIVE, 0),
                             alternative);
    case ACTION_GET: return term_of_state(function, facts, call, 0, TERM_ELEMENT, alternative);
    case ACTION_GET_IF: {
        struct term held = term_at(terms, term_of_state(function, facts, call, 0, TERM_ALTERNATIVE, 0));
        return alternative
                   ? term_make(terms, (struct term){TERM_GET_IF, held.type, held.a, 0, callee.alternative})
                   : 0;
    }
    case ACTION_SIZE: {
        uint32_t size = term_of_size(function, facts, call);
        type_id type = node_operand(function->unit, call, CALL_RESULT)->type;
        bool is_unsigned = type_resolved(function->unit, type)->flags & TYPE_IS_UNSIGNED;
        return is_unsigned ? size : term_make(terms, (struct term){TERM_CONVERT, type, size, 0, 0});
    }
    case ACTION_EMPTY:
        return term_operator(terms, OP_EQUAL, term_of_size(function, facts, call), terms->zero);
    case ACTION_AT:
    case ACTION_SUBSCRIPT: return term_of_state(function, facts, call, 0, TERM_ELEMENT, key);
    case ACTION_COUNT: return term_of_state(function, facts, call, 0, TERM_COUNT, key);
    case ACTION_FIND: return term_of_state(function, facts, call, 0, TERM_FIND, key);
    case ACTION_END:
        return call_argument_count(call) == 1 ? term_of_state(function, facts, call, 0, TERM_END, 0) : 0;
    case ACTION_MAKE_PAIR:
        return term_make(terms,
                         (struct term){TERM_PAIR, 0, term_of_argument(function, facts, call, 0), key, 0});
    case ACTION_EQUAL: return term_of_comparison(function, facts, call, OP_EQUAL);
    case ACTION_NOT_EQUAL: return term_of_comparison(function, facts, call, OP_NOT_EQUAL);
    default: return 0;
    }
}
