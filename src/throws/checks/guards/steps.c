/* What an assignment or a call makes true. */
#include "analysis/terms/order.h"
#include "throws/checks/guards/function.h"

#include <string.h>

static term_id reading(struct guarded_function *function, enum term_kind kind, struct change object)
{
    return term_make(&function->terms, (struct term){kind, object.type, object.address, 0, 0});
}

static void add_positive(struct guarded_function *function, term_id term, struct fact_source source,
                         fact_vec *results)
{
    facts_add(&function->terms, results,
              (struct fact){FACT_ORDER, function->terms.zero, term, 1, .source = source});
}

static void add_alternative(struct guarded_function *function, struct change variant, int64_t alternative,
                            struct fact_source source, fact_vec *results)
{
    term_id held = reading(function, TERM_ALTERNATIVE, variant);
    facts_add(&function->terms, results,
              (struct fact){FACT_ORDER, function->terms.zero, held, alternative, .source = source});
    facts_add(&function->terms, results,
              (struct fact){FACT_ORDER, held, function->terms.zero, -alternative, .source = source});
}

/* A copy of an optional, variant or function is in the state of the original. */
static void add_copied_state(struct guarded_function *function, const fact_vec *facts, struct change copy,
                             term_id original, fact_vec *results)
{
    struct terms *terms = &function->terms;
    for (enum term_kind kind = TERM_ENGAGED; original && kind <= TERM_ALTERNATIVE; kind++) {
        term_id old = reading(function, kind, (struct change){.address = original, .type = copy.type});
        term_id new = reading(function, kind, copy);
        VEC_EACH (known, facts) {
            struct fact fact = *known;
            if (fact.a == terms->zero && fact.b == old)
                fact.b = new;
            else if (fact.b == terms->zero && fact.a == old)
                fact.a = new;
            else
                continue;
            facts_add(&function->terms, results, fact);
        }
    }
}

static void add_flag(struct guarded_function *function, const fact_vec *facts, term_id flag, term_id value,
                     struct fact_source source, fact_vec *results)
{
    struct terms *terms = &function->terms;
    if (term_at(terms, value).kind == TERM_CONSTANT) {
        facts_assume(terms, results, flag, value != terms->zero, source);
        return;
    }
    for (enum fact_premise premise = IF_TRUE; premise <= IF_FALSE; premise++) {
        fact_vec assumed = facts_copy(facts);
        facts_assume(terms, &assumed, value, premise == IF_TRUE, source);
        VEC_EACH (fact, &assumed) {
            /* What is said of the flag's old value ends with this store. */
            if (facts_contain(facts, fact) || term_contains(terms, fact->a, flag) ||
                term_contains(terms, fact->b, flag))
                continue;
            fact->premise = premise;
            fact->flag = flag;
            facts_add(&function->terms, results, *fact);
        }
        vec_free(&assumed);
    }
}

/* Facts about a variable that is assigned repeatedly must name it, or no two paths would agree on them. */
static bool stands_for_its_value(const struct guarded_function *function, const struct gim_node *target,
                                 struct term value)
{
    if (target->op != OP_DECL)
        return false;
    const struct gim_decl *decl = &function->unit->decls[target->ref];
    enum gim_type_kind kind = type_resolved(function->unit, target->type)->kind;
    if (kind == TYPE_STRUCT)
        return value.kind == TERM_FIND || value.kind == TERM_END || value.kind == TERM_PAIR;
    if (decl->kind == DECL_TEMPORARY)
        return true;
    struct guarded_variable variable = variable_of(function, target->ref);
    return decl->kind == DECL_LOCAL && kind != TYPE_BOOLEAN && variable.assignments == 1 &&
           variable.exposure != EXPOSURE_WRITERS;
}

static void add_value(struct guarded_function *function, const fact_vec *facts, const struct gim_node *target,
                      term_id value, location_id location, fact_vec *results)
{
    struct terms *terms = &function->terms;
    struct change object = {.address = term_of_address(&function->terms, facts, target),
                            .type = target->type};
    term_id load = reading(function, TERM_LOAD, object);
    enum gim_type_kind kind = type_resolved(function->unit, target->type)->kind;
    struct fact_source source = {location, false};
    if (!load || !value || target->op != OP_DECL)
        return;
    bool is_argument = function->unit->decls[target->ref].flags & DECL_IS_ARTIFICIAL &&
                       function->unit->decls[target->ref].flags & DECL_IS_ADDRESSED && kind != TYPE_STRUCT;
    if (is_argument || stands_for_its_value(function, target, term_at(terms, value))) {
        if (!term_contains(terms, value, load))
            facts_add(&function->terms, results, (struct fact){FACT_VALUE, load, value, .source = source});
    } else if (kind == TYPE_BOOLEAN) {
        add_flag(function, facts, load, value, source, results);
    } else if (kind == TYPE_INTEGER) {
        order_bounds(terms, facts, load, value, source, results);
    }
}

/* Results speak of the object's new state, so a store ends them only by changing an address or key in them.
 * To test just that, each read of the object is replaced by a term with the same operands that reads nothing.
 */
static void apply_store(struct guarded_function *function, struct change change, fact_vec *facts,
                        fact_vec *results)
{
    struct terms *terms = &function->terms;
    uint32_t kept = 0;
    VEC_EACH (fact, results) {
        struct fact rest = *fact;
        term_id *sides[] = {&rest.a, &rest.b, &rest.flag};
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
            struct term side = term_at(terms, *sides[i]);
            if (term_reads(side) && side.a == change.address)
                *sides[i] =
                    term_make(terms, (struct term){TERM_ITEM, 0, side.a, side.b ? side.b : terms->zero, 0});
        }
        fact_vec survivors = {&rest, 1, 1};
        change_apply(function, change, &(fact_vec){0}, &survivors);
        if (survivors.count)
            results->items[kept++] = *fact;
    }
    results->count = kept;
    change_apply(function, change, facts, NULL);
}

/* The compiler evaluates constexpr constructors of optionals and variants, and leaves their stores. */
static void add_assigned_state(struct guarded_function *function, const fact_vec *facts,
                               const struct gim_node *assignment, struct change change, fact_vec *results)
{
    const struct unit *unit = function->unit;
    const struct gim_node *target = node_operand(unit, assignment, 0);
    const struct gim_node *value = node_operand(unit, assignment, 1);
    struct fact_source source = {assignment->location, true};
    const struct gim_node *owner = target;
    while (owner->op == OP_FIELD &&
           (owner == target || library_family(function->library, unit, owner->type) == FAMILY_OTHER))
        owner = node_operand(unit, owner, 0);
    bool is_own = target->op == OP_FIELD && value->op == OP_INTEGER &&
                  term_of_address(&function->terms, facts, owner) == change.address;
    const char *field = unit_string(unit, is_own ? unit->members[target->ref].name : 0);
    if (name_has_role(function->library, field, ROLE_ENGAGED_FIELD) && node_integer(unit, value))
        add_positive(function, reading(function, TERM_ENGAGED, change), source, results);
    else if (name_has_role(function->library, field, ROLE_INDEX_FIELD))
        add_alternative(function, change, node_integer(unit, value), source, results);
    else if (type_resolved_id(unit, target->type) == type_resolved_id(unit, change.type))
        add_copied_state(function, facts, change, term_of_address(&function->terms, facts, value), results);
}

void step_assignment(struct guarded_function *function, fact_vec *facts, const struct gim_node *assignment)
{
    const struct unit *unit = function->unit;
    const struct gim_node *target = node_operand(unit, assignment, 0);
    const struct gim_node *value = node_operand(unit, assignment, 1);
    struct change change = change_of_store(function, facts, target);
    enum family family = library_family(function->library, unit, change.type);
    fact_vec results = {0};
    add_value(function, facts, target, term_of_value(&function->terms, facts, value), assignment->location,
              &results);
    if (family == FAMILY_OPTIONAL || family == FAMILY_VARIANT)
        add_assigned_state(function, facts, assignment, change, &results);
    apply_store(function, change, facts, &results);
    VEC_EACH (fact, &results)
        facts_add(&function->terms, facts, *fact);
    vec_free(&results);
}

/* Whether what an optional or a function is made from, at argument 1, is sure to fill it. */
static bool is_filling(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call,
                       enum family family)
{
    const struct unit *unit = function->unit;
    type_id type = call_argument_pointee(unit, call, 1);
    type = type ? type : type_resolved_id(unit, call_parameter_type(unit, call, 1));
    enum family given = library_family(function->library, unit, type);
    if (call_argument_count(call) < 2 || given == family)
        return false;
    /* A class derived from an optional or a function may be empty as well. */
    const struct gim_type *record = &unit->types[type];
    for (uint32_t i = 0; record->kind == TYPE_STRUCT && given == FAMILY_NONE && i < record->member_count; i++)
        if (unit->members[record->first_member + i].kind == MEMBER_BASE &&
            library_family(function->library, unit, unit->members[record->first_member + i].type) == family)
            return false;
    if (family == FAMILY_OPTIONAL)
        return !class_has_role(function->library, unit, type, ROLE_NO_VALUE);
    struct term value = term_at(&function->terms, term_of_argument(function, facts, call, 1));
    /* A pointer to a member function is a struct too, and may be null. */
    bool is_member_pointer =
        record->member_count &&
        strcmp(unit_string(unit, unit->members[record->first_member].name), "__pfn") == 0;
    return (record->kind == TYPE_STRUCT && !is_member_pointer) ||
           (value.kind == TERM_VARIABLE && unit->decls[value.number].kind == DECL_FUNCTION);
}

static void add_stored_state(struct guarded_function *function, const fact_vec *facts,
                             const struct gim_node *call, struct change object, fact_vec *results)
{
    const struct unit *unit = function->unit;
    struct library_callee callee = library_callee(function->library, unit, call);
    struct fact_source source = {call->location, true};
    if (callee.family == FAMILY_STRING) {
        /* Only the constructor from a whole C string, which takes that and an allocator. */
        term_id text = term_of_value(&function->terms, facts, call_argument(unit, call, 1));
        if (term_at(&function->terms, text).kind != TERM_LITERAL)
            text = term_of_state(function, facts, call, 1, TERM_TEXT, 0);
        if (type_resolved(unit, call_parameter_type(unit, call, 1))->kind == TYPE_POINTER &&
            unit->types[call_argument_pointee(unit, call, 1)].kind == TYPE_INTEGER &&
            (call_argument_count(call) == 2 ||
             (call_argument_count(call) == 3 &&
              library_family(function->library, unit, call_argument_pointee(unit, call, 2)) == FAMILY_OTHER)))
            facts_add(&function->terms, results,
                      (struct fact){FACT_VALUE, reading(function, TERM_LOAD, object), .b = text});
    } else if (callee.family != FAMILY_OPTIONAL && callee.family != FAMILY_VARIANT &&
               callee.family != FAMILY_FUNCTION) {
        return;
    } else if (callee.action != ACTION_EMPLACE && call_argument_pointee(unit, call, 1) == object.type) {
        add_copied_state(function, facts, object,
                         term_of_value(&function->terms, facts, call_argument(unit, call, 1)), results);
    } else if (callee.family == FAMILY_VARIANT) {
        if (callee.alternative != NO_ID)
            add_alternative(function, object, callee.alternative, source, results);
    } else if (callee.action == ACTION_EMPLACE || is_filling(function, facts, call, callee.family)) {
        add_positive(function, reading(function, TERM_ENGAGED, object), source, results);
    }
}

/* A match lies inside the string, but an empty needle also matches at its end. */
static void add_match(struct guarded_function *function, const fact_vec *facts, const struct gim_node *call,
                      term_id position, fact_vec *results)
{
    const struct unit *unit = function->unit;
    struct term needle =
        term_at(&function->terms, term_of_value(&function->terms, facts, call_argument(unit, call, 1)));
    int64_t length = library_callee(function->library, unit, call).action == ACTION_SEARCH_SET ||
                     type_resolved(unit, call_parameter_type(unit, call, 1))->kind == TYPE_INTEGER;
    if (!length && needle.kind == TERM_LITERAL && call_argument_count(call) == 3)
        length = (int64_t)strlen(unit_string(unit, (uint32_t)needle.number));
    term_id size = term_of_state(function, facts, call, 0, TERM_SIZE, 0);
    facts_add(
        &function->terms, results,
        (struct fact){FACT_ORDER, position, size, length, IF_NOT_NPOS, position, {call->location, false}});
}

static term_id added_key(struct guarded_function *function, const fact_vec *facts,
                         const struct gim_node *call)
{
    const struct unit *unit = function->unit;
    struct term given = term_at(&function->terms, term_of_argument(function, facts, call, 1));
    if (!name_has_role(function->library, unit_string(unit, unit->decls[call_direct_callee(unit, call)].name),
                       ROLE_INSERTS_PAIR))
        return term_of_key(function, facts, call);
    return given.kind == TERM_PAIR ? given.a : 0;
}

/* What the call says of the object that it is called on. */
static void add_object_results(struct guarded_function *function, const fact_vec *facts,
                               const struct gim_node *call, struct change object, fact_vec *results)
{
    enum action action = library_callee(function->library, function->unit, call).action;
    if (action == ACTION_CONSTRUCT || action == ACTION_ASSIGN || action == ACTION_EMPLACE) {
        add_stored_state(function, facts, call, object, results);
    } else if (action == ACTION_ADD_KEY) {
        add_positive(function,
                     term_of_state(function, facts, call, 0, TERM_COUNT, added_key(function, facts, call)),
                     (struct fact_source){call->location, true}, results);
    } else if (action == ACTION_MAKE_PAIR && call_argument_count(call) == 3) {
        struct term pair = {TERM_PAIR, .a = term_of_argument(function, facts, call, 1),
                            .b = term_of_argument(function, facts, call, 2)};
        facts_add(&function->terms, results,
                  (struct fact){FACT_VALUE, reading(function, TERM_LOAD, object),
                                .b = term_make(&function->terms, pair)});
    }
}

static void add_returned(struct guarded_function *function, const fact_vec *facts,
                         const struct gim_node *call, struct change result, fact_vec *results)
{
    const struct gim_node *target = node_operand(function->unit, call, CALL_RESULT);
    enum action action = library_callee(function->library, function->unit, call).action;
    if (action == ACTION_SEARCH || action == ACTION_SEARCH_SET)
        add_match(function, facts, call, reading(function, TERM_LOAD, result), results);
    else if (action == ACTION_MAKE_OPTIONAL)
        add_positive(function, reading(function, TERM_ENGAGED, result),
                     (struct fact_source){call->location, true}, results);
    else
        add_value(function, facts, target, term_of_call(function, facts, call), call->location, results);
}

static struct change change_of_argument(struct guarded_function *function, const fact_vec *facts,
                                        const struct gim_node *call, uint32_t index)
{
    const struct unit *unit = function->unit;
    const struct gim_node *argument = call_argument(unit, call, index);
    if (argument->op == OP_ADDRESS)
        return change_of_store(function, facts, node_operand(unit, argument, 0));
    return (struct change){.address = term_of_value(&function->terms, facts, argument),
                           .type = call_argument_pointee(unit, call, index)};
}

void step_call(struct guarded_function *function, fact_vec *facts, const struct gim_node *call,
               fact_vec *results)
{
    const struct unit *unit = function->unit;
    struct library_callee callee = library_callee(function->library, unit, call);
    VEC(struct change) changes = {0};
    for (uint32_t i = 0; i < call_argument_count(call); i++) {
        if (!effects_writes_argument(function->effects, unit, call, i))
            continue;
        struct change change = change_of_argument(function, facts, call, i);
        if (i == 0 && type_resolved_id(unit, change.type) == call_argument_pointee(unit, call, 0)) {
            change.type = type_resolved_id(unit, change.type);
            change.only_grows = callee.action == ACTION_APPEND || callee.action == ACTION_ADD_KEY;
            add_object_results(function, facts, call, change, results);
        }
        vec_push(&changes, change);
    }
    const struct gim_node *target = node_operand(unit, call, CALL_RESULT);
    if (target->op != OP_NONE) {
        struct change change = change_of_store(function, facts, target);
        if (type_resolved_id(unit, change.type) == type_resolved_id(unit, target->type))
            add_returned(function, facts, call, change, results);
        vec_push(&changes, change);
    }
    /* What the library does for a store does not undo that store, but it may move from a key. */
    if (!callee.is_leaf) {
        bool may_move_key = callee.action == ACTION_ADD_KEY && call_may_write_through(unit, call, 1);
        change_apply(function, (struct change){.call = call}, facts, may_move_key ? results : NULL);
    }
    VEC_EACH (change, &changes)
        apply_store(function, *change, facts, results);
    vec_free(&changes);
}
