/* The keys of maps and sets, as terms. Equal terms are the same key. Only constants are known to differ, so a
 * key under the user's own comparison is never one. */
#include "analysis/access.h"
#include "throws/values/contracts/formulas.h"

enum { LISTED_KEYS = 256, COMPARISON_DEPTH = 8 };

member_id nth_field(const struct unit *unit, type_id class, uint32_t index)
{
    const struct gim_type *type = type_resolved(unit, class);
    for (member_id m = type->first_member;
         type->kind == TYPE_STRUCT && m < type->first_member + type->member_count; m++) {
        const struct gim_member *member = &unit->members[m];
        if (member->kind != MEMBER_FIELD)
            continue;
        member_id inherited = member->flags & MEMBER_IS_ARTIFICIAL && !member->offset
                                  ? nth_field(unit, member->type, index)
                                  : 0;
        if (inherited || (!(member->flags & MEMBER_IS_ARTIFICIAL) && !index--))
            return inherited ? inherited : m;
    }
    return 0;
}

/* The container holds its comparison by value, and its elements only through pointers. */
static bool compares_plainly(const struct running_call *call, type_id class, unsigned depth)
{
    struct values *values = call->frame->run->values;
    struct library *library = values->library;
    const struct unit *unit = call->unit;
    const struct gim_type *type = type_resolved(unit, class);
    if (type->kind != TYPE_STRUCT || !depth-- || !class_has_role(library, unit, class, ROLE_STANDARD))
        return false;
    if (class_has_role(library, unit, class, ROLE_PLAIN_COMPARISON)) {
        /* The user may overload the operators of an enum. */
        symbol_id comparison =
            call->planned.hazards.has_users_code
                ? targets_call_operator(&values->reach->targets, call->frame->plan->unit, class)
                : NO_ID;
        return !class_has_role(library, unit, class, ROLE_TRANSPARENT) &&
               (comparison == NO_ID || !hazards_of_symbol(values, comparison).has_users_code);
    }
    for (member_id m = type->first_member; m < type->first_member + type->member_count; m++)
        if (unit->members[m].kind <= MEMBER_BASE && compares_plainly(call, unit->members[m].type, depth))
            return true;
    return false;
}

static term_id paired(struct terms *terms, term_id a, term_id b)
{
    return a && b ? term_operator(terms, OP_TUPLE, a, b, (struct interval){0, UINT64_MAX}) : NO_TERM;
}

static bool is_character(const struct unit *unit, type_id type)
{
    return type_resolved(unit, type)->kind == TYPE_INTEGER && type_resolved(unit, type)->bits == 8;
}

static term_id value_at(struct formula_scope *scope, term_id address, type_id type, bool is_text,
                        bool is_plain)
{
    struct run *run = scope->call->frame->run;
    const struct unit *unit = scope->call->unit;
    const struct gim_type *resolved = type_resolved(unit, type);
    if (is_narrow_string(scope->call, type)) {
        term_id data = load_facet(scope, address, type, FACET_DATA);
        return data ? load_text(scope, data, load_facet(scope, address, type, FACET_SIZE)) : NO_TERM;
    }
    if (is_text && resolved->kind == TYPE_ARRAY && is_character(unit, resolved->target))
        return load_text(scope, address, NO_TERM);
    if (!is_text && class_has_role(run->values->library, unit, type, ROLE_PAIR)) {
        const struct gim_member *first = &unit->members[nth_field(unit, type, 0)],
                                *second = &unit->members[nth_field(unit, type, 1)];
        term_id a = value_at(scope, term_offset(&run->terms, address, first->offset / 8), first->type, false,
                             is_plain);
        return paired(&run->terms, a,
                      value_at(scope, term_offset(&run->terms, address, second->offset / 8), second->type,
                               false, is_plain));
    }
    struct scalar scalar = scalar_of_type(unit, type);
    if (scalar.kind == SCALAR_OTHER || (is_text && !is_character(unit, type_pointee(unit, type))))
        return NO_TERM;
    term_id value = facts_simplified(
        &run->facts, memory_load(&run->memory, scope->memory, place_at(run, unit, address, type)));
    /* The user's comparison of pointers may look behind them. */
    return is_text                                      ? load_text(scope, value, NO_TERM)
           : scalar.kind == SCALAR_POINTER && !is_plain ? NO_TERM
                                                        : value;
}

term_id key_at(struct formula_scope *scope, term_id address, type_id type)
{
    struct run *run = scope->call->frame->run;
    const struct unit *unit = scope->call->unit;
    type_id container = contract_argument_type(scope->call, 1);
    bool is_plain = compares_plainly(scope->call, container, COMPARISON_DEPTH);
    term_id key = value_at(scope, address, type,
                           class_has_role(run->values->library, unit, container, ROLE_TEXT_KEYS), is_plain);
    /* A key is no way to the object that it points to. */
    if (key && term_at(&run->terms, key)->flags & TERM_HOLDS_OBJECT)
        memory_escape(&run->memory, key);
    /* A transparent comparison may make something else of the same number in another type. */
    struct width width = scalar_of_type(unit, type).width;
    bool is_number = scalar_of_type(unit, type).kind == SCALAR_INTEGER;
    return is_plain ? key
                    : paired(&run->terms, key,
                             term_constant(&run->terms, is_number ? width.bits * 2 + width.is_signed : 0));
}

/* A text is the same text as a key, and a small number is the same number, but not the same object. */
bool key_needs_no_conversion(const struct formula_scope *scope, term_id key)
{
    const struct running_call *call = scope->call;
    struct library *library = call->frame->run->values->library;
    type_id container = contract_argument_type(call, 1), given = contract_argument_type(call, 2);
    if (class_has_role(library, call->unit, given, ROLE_PAIR))
        given = call->unit->members[nth_field(call->unit, given, 0)].type;
    bool stays_number =
        class_has_role(library, call->unit, container, ROLE_NUMBER_KEYS) ||
        (type_resolved(call->unit, given)->kind == TYPE_ENUM && !call->planned.hazards.has_users_code);
    return class_has_role(library, call->unit, container, ROLE_TEXT_KEYS) ||
           (stays_number &&
            interval_within(facts_range(&call->frame->run->facts, key), (struct interval){0, INT8_MAX}));
}

term_id key_of_entry(struct formula_scope *scope, term_id address, type_id type)
{
    const struct unit *unit = scope->call->unit;
    return class_has_role(scope->call->frame->run->values->library, unit, type, ROLE_PAIR)
               ? key_at(scope, address, unit->members[nth_field(unit, type, 0)].type)
               : NO_TERM;
}

term_id keys_of_list(struct formula_scope *scope, term_id address, type_id type)
{
    struct run *run = scope->call->frame->run;
    struct terms *terms = &run->terms;
    const struct unit *unit = scope->call->unit;
    type_id item = type_pointee(unit, unit->members[nth_field(unit, type, 0)].type);
    term_id items = memory_load(&run->memory, scope->memory, place_of_word(scope->call, address, true));
    term_id count =
        memory_load(&run->memory, scope->memory,
                    place_of_word(scope->call, term_offset(terms, address, unit_pointer_bytes(unit)), false));
    const struct interval sets = {0, UINT64_MAX};
    bool is_map =
        class_has_role(run->values->library, unit, contract_argument_type(scope->call, 1), ROLE_MAP);
    bool is_known = item && term_is_constant(terms, count) && term_at(terms, count)->number <= LISTED_KEYS;
    term_id keys = is_known ? TERM_ZERO : term_unknown(terms, sets, 0);
    for (wide i = 0; is_known && i < term_at(terms, count)->number; i++) {
        term_id key = (is_map ? key_of_entry : key_at)(
            scope, term_offset(terms, items, i * (unit->types[item].bits / 8)), item);
        keys = term_operator(terms, key ? OP_WITH_KEY : OP_KEYS_OF_BOTH, keys,
                             key ? key : term_unknown(terms, sets, 0), sets);
    }
    return keys;
}
