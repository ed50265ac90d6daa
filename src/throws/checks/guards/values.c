/* Turns the library's observers into terms. */
#include "throws/checks/guards/function.h"

/* What a container holds can change unseen, so among the library's classes only a string will do. */
static bool is_plain_key_type(struct guarded_function *function, type_id id, unsigned depth)
{
    const struct unit *unit = function->unit;
    const struct gim_type *type = type_resolved(unit, id);
    enum family family = library_family(function->library, unit, id);
    if (family != FAMILY_NONE || type->kind == TYPE_UNION || type->kind == TYPE_ARRAY)
        return family == FAMILY_STRING;
    if (depth > LIMIT_KEY_DEPTH) {
        function->terms.is_spent[BUDGET_KEY_DEPTH] = true;
        return false;
    }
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

term_id term_of_argument(struct guarded_function *function, const fact_vec *facts,
                         const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = function->unit;
    term_id value = term_of_value(&function->terms, facts, call_argument(unit, call, index));
    const struct gim_type *type = type_resolved(unit, call_parameter_type(unit, call, index));
    if (type->kind != TYPE_REFERENCE || term_at(&function->terms, value).kind == TERM_LITERAL ||
        type_resolved(unit, type->target)->kind == TYPE_FUNCTION)
        return value;
    return term_of_load(&function->terms, facts, value, type->target);
}

term_id term_of_key(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call)
{
    term_id id = term_of_argument(function, facts, call, 1);
    struct term key = term_at(&function->terms, id);
    return is_whole_key(function, key) ? id : 0;
}

term_id term_of_state(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call,
                      uint32_t index, enum term_kind kind, term_id key)
{
    term_id object = term_of_value(&function->terms, facts, call_argument(function->unit, call, index));
    type_id type = call_argument_pointee(function->unit, call, index);
    return term_make(&function->terms, (struct term){kind, type, object, key, 0});
}

term_id term_of_size(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call)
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
static term_id iterator_of(struct guarded_function *function, const fact_vec *facts,
                           const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = function->unit;
    const struct gim_node *node = call_argument(unit, call, index);
    if (node->op != OP_ADDRESS)
        return 0;
    node = node_operand(unit, node, 0);
    while (node->op == OP_FIELD && unit->members[node->ref].flags & MEMBER_IS_ARTIFICIAL)
        node = node_operand(unit, node, 0);
    term_id value = term_of_value(&function->terms, facts, node);
    enum term_kind kind = term_at(&function->terms, value).kind;
    return kind == TERM_FIND || kind == TERM_END ? value : 0;
}

static term_id term_of_comparison(struct guarded_function *function, const fact_vec *facts,
                                  const struct gim_node *call, enum gim_op op)
{
    const struct unit *unit = function->unit;
    struct terms *terms = &function->terms;
    for (uint32_t i = 0; i < 2; i++) {
        enum family family = library_family(function->library, unit, call_argument_pointee(unit, call, i));
        type_id other = call_parameter_type(unit, call, 1 - i);
        if ((family == FAMILY_FUNCTION && type_resolved(unit, other)->kind == TYPE_NULLPTR) ||
            (family == FAMILY_OPTIONAL && class_has_role(function->library, unit, other, ROLE_NO_VALUE)))
            return term_operator(terms, op, term_of_state(function, facts, call, i, TERM_ENGAGED, 0),
                                 terms->zero);
    }
    return term_operator(terms, op, iterator_of(function, facts, call, 0),
                         iterator_of(function, facts, call, 1));
}

term_id term_of_call(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call)
{
    struct terms *terms = &function->terms;
    struct library_callee callee = library_callee(function->library, function->unit, call);
    if (callee.action == ACTION_UNKNOWN)
        return 0;
    term_id key = term_of_key(function, facts, call);
    term_id alternative = callee.alternative == NO_ID ? 0 : term_constant(terms, callee.alternative);
    switch (callee.action) {
    case ACTION_IDENTITY:
        return term_of_value(&function->terms, facts, call_argument(function->unit, call, 0));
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
        term_id size = term_of_size(function, facts, call);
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
