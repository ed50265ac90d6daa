#include "throws/values/contracts/formulas.h"

#include "analysis/access.h"

static const struct formula *formula_at(const struct formula_scope *scope, uint32_t id)
{
    return &scope->call->frame->run->values->library->contracts.formulas.items[id];
}

static struct scalar word_scalar(const struct running_call *call, bool is_pointer)
{
    return (struct scalar){is_pointer ? SCALAR_POINTER : SCALAR_INTEGER,
                           .width = {(uint8_t)(8 * unit_pointer_bytes(call->unit)), false}};
}

term_id contract_argument(const struct running_call *call, int64_t number)
{
    return number == 0 ? call->result : number <= call->count ? call->arguments[number - 1] : NO_TERM;
}

/* What an argument refers to, or else its own type. */
type_id contract_argument_type(const struct running_call *call, int64_t number)
{
    if (number == 0 || number > call->count)
        return number ? 0 : call->result_type;
    type_id type = call_parameter_type(call->unit, call->node, (uint32_t)number - 1);
    return type_pointee(call->unit, type) ? type_pointee(call->unit, type) : type;
}

bool is_narrow_string(const struct running_call *call, type_id type)
{
    struct library *library = call->frame->run->values->library;
    return class_has_role(library, call->unit, type, ROLE_TEXT) &&
           class_has_role(library, call->unit, type, ROLE_NARROW_TEXT);
}

struct memory_place place_of_facet(const struct running_call *call, term_id address, type_id type,
                                   enum facet facet)
{
    struct run *run = call->frame->run;
    if (!address || !type_is_summarised(run->values->regions, call->unit, type))
        return (struct memory_place){0};
    struct memory_place place = place_at(run, call->unit, address, type);
    place.facet = (uint8_t)facet;
    place.scalar = word_scalar(call, facet == FACET_DATA);
    return place;
}

struct memory_place place_of_word(const struct running_call *call, term_id address, bool is_pointer)
{
    struct scalar scalar = word_scalar(call, is_pointer);
    return (struct memory_place){address, .bits = scalar.width.bits, .scalar = scalar,
                                 .region.kind = is_pointer                ? KIND_POINTER
                                                : scalar.width.bits == 64 ? KIND_LONG
                                                                          : KIND_INT};
}

static term_id load_place(struct formula_scope *scope, struct memory_place place)
{
    struct run *run = scope->call->frame->run;
    return place.address ? facts_simplified(&run->facts, memory_load(&run->memory, scope->memory, place))
                         : NO_TERM;
}

term_id load_facet(struct formula_scope *scope, term_id address, type_id type, enum facet facet)
{
    struct run *run = scope->call->frame->run;
    term_id value = load_place(scope, place_of_facet(scope->call, address, type, facet));
    if (value && facet == FACET_SIZE && run->rehearsals)
        vec_push(&run->sizes, value);
    if (value && facet == FACET_DATA && is_narrow_string(scope->call, type)) {
        memory_note_owner(&run->memory, value, (struct region){KIND_CHARACTER, OWNER_ELEMENT, 0});
        if (term_at(&run->terms, value)->kind == TERM_LEAF && map_get(&run->text_sizes, value) == NO_ID)
            map_set(&run->text_sizes, value,
                    memory_load(&run->memory, scope->memory,
                                place_of_facet(scope->call, address, type, FACET_SIZE)));
    }
    return value;
}

static term_id load_length(struct formula_scope *scope, term_id start)
{
    struct memory_place place = place_of_text(&scope->call->frame->run->memory, start, NO_TERM, FACET_LENGTH);
    place.scalar = word_scalar(scope->call, false);
    return load_place(scope, place);
}

term_id load_text(struct formula_scope *scope, term_id start, term_id length)
{
    term_id known =
        length ? formula_on_text(scope, CONTRACT_PART, (const term_id[MOST_FORMULA_PARTS]){start, length})
               : NO_TERM;
    return known ? known
                 : load_place(scope,
                              place_of_text(&scope->call->frame->run->memory, start, length, FACET_TEXT));
}

term_id elements_before(struct formula_scope *scope)
{
    const struct running_call *call = scope->call;
    if (!scope->elements)
        scope->elements =
            call->unit->decls[call_direct_callee(call->unit, call->node)].flags & DECL_IS_CONSTRUCTOR
                ? memory_new_object(&call->frame->run->memory, OBJECT_BUFFER)
                : load_facet(scope, contract_argument(call, 1), contract_argument_type(call, 1), FACET_DATA);
    return scope->elements;
}

term_id new_characters(struct memory *memory)
{
    term_id buffer = memory_new_object(memory, OBJECT_BUFFER);
    memory_note_owner(memory, buffer, (struct region){KIND_CHARACTER, OWNER_ELEMENT, 0});
    return buffer;
}

static term_id repeated(struct formula_scope *scope, term_id letter, term_id count)
{
    struct memory *memory = &scope->call->frame->run->memory;
    term_id buffer = new_characters(memory);
    scope->memory = memory_fill(memory, scope->memory, buffer, letter, count, REGIONS_ALL);
    return buffer;
}

/* Of a character, a C string or a string. */
static term_id text_property(struct formula_scope *scope, enum contract_function function, int64_t number)
{
    const struct running_call *call = scope->call;
    term_id value = contract_argument(call, number);
    type_id type = contract_argument_type(call, number);
    const struct gim_type *resolved = type_resolved(call->unit, type);
    term_id start = NO_TERM, length = NO_TERM;
    if (!value || !number)
        return NO_TERM;
    if (is_narrow_string(scope->call, type)) {
        start = function == CONTRACT_LENGTH ? value : load_facet(scope, value, type, FACET_DATA);
        length = function == CONTRACT_START ? NO_TERM : load_facet(scope, value, type, FACET_SIZE);
    } else if (resolved->kind != TYPE_INTEGER || resolved->bits != 8) {
        return NO_TERM;
    } else if (type_pointee(call->unit, call_parameter_type(call->unit, call->node, (uint32_t)number - 1))) {
        start = value;
        length = function == CONTRACT_LENGTH ? load_length(scope, value) : NO_TERM;
    } else {
        start = function == CONTRACT_LENGTH ? value : repeated(scope, value, TERM_ONE);
        length = TERM_ONE;
    }
    return function == CONTRACT_START    ? start
           : function == CONTRACT_LENGTH ? length
           : start                       ? load_text(scope, start, length)
                                         : NO_TERM;
}

/* The size of what a pointer or an iterator leads to. That is an element of the first argument. */
static term_id stride(struct formula_scope *scope, int64_t number)
{
    const struct running_call *call = scope->call;
    struct run *run = call->frame->run;
    type_id type = number ? contract_argument_type(call, number) : call->result_type;
    if (type_is_aggregate(call->unit, type) &&
        type_resolved(call->unit, type)->bits == word_scalar(call, true).width.bits)
        type = call->unit->members[nth_field(call->unit, type, 0)].type;
    type_id element = type_pointee(call->unit, type);
    uint64_t bits = call->unit->types[element].bits;
    term_id data = load_facet(scope, contract_argument(call, 1), contract_argument_type(call, 1), FACET_DATA);
    if (!element || bits == GIM_UNKNOWN_SIZE || !bits || !data)
        return NO_TERM;
    region_kind kind = region_kind_of(run->values->regions, call->unit, element);
    if (kind != KIND_NONE)
        memory_note_owner(&run->memory, data, (struct region){kind, OWNER_ELEMENT, 0});
    return term_constant(&run->terms, bits / 8);
}

/* A vector is three pointers to its elements, which one of `bool` or with an allocator's state is not. */
static type_id element_type(const struct running_call *call)
{
    const struct unit *unit = call->unit;
    type_id type = contract_argument_type(call, 1);
    if (type_resolved(unit, type)->bits != 3 * (uint64_t)word_scalar(call, true).width.bits ||
        !class_has_role(call->frame->run->values->library, unit, type, ROLE_PLAIN_VECTOR))
        return 0;
    while (type_resolved(unit, type)->kind == TYPE_STRUCT)
        type = unit->members[nth_field(unit, type, 0)].type;
    return type_pointee(unit, type);
}

/* 0 unless it is a scalar. */
static type_id item_type(const struct running_call *call)
{
    return scalar_of_type(call->unit, element_type(call)).kind == SCALAR_OTHER ? 0 : element_type(call);
}

/* The size of what an argument points to, or for the first of its elements. */
static term_id element_size(const struct running_call *call, int64_t number)
{
    type_id element = number == 1 ? element_type(call) : contract_argument_type(call, number);
    return element && call->unit->types[element].kind == TYPE_STRUCT
               ? type_bytes(call->frame->run, call->unit, element)
               : NO_TERM;
}

region_kind item_kind(const struct running_call *call)
{
    return region_kind_of(call->frame->run->values->regions, call->unit, item_type(call));
}

/* The size of an element, if the argument is the vector or an element. */
static term_id item_size(struct formula_scope *scope, int64_t number)
{
    const struct running_call *call = scope->call;
    struct run *run = call->frame->run;
    type_id item = item_type(call);
    if (!item || (number != 1 && contract_argument_type(call, number) != item))
        return NO_TERM;
    term_id data =
        call->unit->decls[call_direct_callee(call->unit, call->node)].flags & DECL_IS_CONSTRUCTOR
            ? NO_TERM
            : load_facet(scope, contract_argument(call, 1), contract_argument_type(call, 1), FACET_DATA);
    if (data)
        memory_note_owner(&run->memory, data, (struct region){item_kind(call), OWNER_ELEMENT, 0});
    return type_bytes(run, call->unit, item);
}

static term_id call_on_argument(struct formula_scope *scope, enum contract_function function, int64_t number)
{
    term_id value = contract_argument(scope->call, number);
    type_id type = contract_argument_type(scope->call, number);
    switch (function) {
    case CONTRACT_SIZE: return load_facet(scope, value, type, FACET_SIZE);
    case CONTRACT_DATA: return load_facet(scope, value, type, FACET_DATA);
    case CONTRACT_KEYS: return load_facet(scope, value, type, FACET_KEYS);
    case CONTRACT_KEY: return value ? key_at(scope, value, type) : NO_TERM;
    case CONTRACT_ENTRY_KEY: return value ? key_of_entry(scope, value, type) : NO_TERM;
    case CONTRACT_LISTED_KEYS: return value ? keys_of_list(scope, value, type) : NO_TERM;
    case CONTRACT_ELEMENT: return element_size(scope->call, number);
    case CONTRACT_ITEM: return item_size(scope, number);
    case CONTRACT_STRIDE: return stride(scope, number);
    default: return text_property(scope, function, number);
    }
}

static struct memory_place word_at(struct formula_scope *scope, enum contract_function function,
                                   term_id address, term_id index)
{
    struct terms *terms = &scope->call->frame->run->terms;
    return place_of_word(scope->call,
                         term_add_scaled(terms, address, index, unit_pointer_bytes(scope->call->unit)),
                         function == CONTRACT_POINTER);
}

/* No size comes near the largest that the library accepts. */
static struct interval bounds_of(struct formula_scope *scope, term_id low, term_id high)
{
    struct facts *facts = &scope->call->frame->run->facts;
    struct interval range = {facts_range(facts, low).low, facts_range(facts, high).high};
    return range.low < 0 ? range : interval_meet(range, memory_size_range(word_scalar(scope->call, false)));
}

static term_id call_on_values(struct formula_scope *scope, uint32_t id, const term_id *values)
{
    struct run *run = scope->call->frame->run;
    struct terms *terms = &run->terms;
    enum contract_function function = (enum contract_function)formula_at(scope, id)->number;
    struct interval words = scalar_range(word_scalar(scope->call, false)), sets = {0, UINT64_MAX};
    term_id a = values[0], b = values[1];
    switch (function) {
    case CONTRACT_WORD:
    case CONTRACT_POINTER: return load_place(scope, word_at(scope, function, a, b));
    case CONTRACT_CHAR: return load_place(scope, place_of_text(&run->memory, a, NO_TERM, FACET_SCALAR));
    case CONTRACT_PART: return load_text(scope, a, b);
    case CONTRACT_REPEATED: return repeated(scope, a, b);
    case CONTRACT_HAS: return term_has_key(terms, a, b);
    case CONTRACT_WITH: return term_operator(terms, OP_WITH_KEY, a, b, sets);
    case CONTRACT_WITHOUT: return term_operator(terms, OP_WITHOUT_KEY, a, b, sets);
    case CONTRACT_EXACT: return key_needs_no_conversion(scope, a) ? a : NO_TERM;
    case CONTRACT_GROWN: return term_operator(terms, OP_KEYS_OF_BOTH, a, term_unknown(terms, sets, 0), sets);
    case CONTRACT_PLACE:
        return term_operator(terms, OP_PLACE_OF_KEY, a, b,
                             memory_size_range(word_scalar(scope->call, false)));
    case CONTRACT_ANY: return term_unknown(terms, bounds_of(scope, a, b), TERM_IS_MEASURED);
    case CONTRACT_PURE:
        return term_operator(terms, OP_TUPLE, term_operator(terms, OP_TUPLE, values[2], values[3], sets),
                             term_constant(terms, map_pair(scope->call->planned.symbol, id)),
                             bounds_of(scope, a, b));
    case CONTRACT_KNOWN:
        return interval_is_point(facts_range(&run->facts, a))
                   ? term_constant(terms, facts_range(&run->facts, a).low)
                   : NO_TERM;
    case CONTRACT_MIN: return term_choice(terms, term_at_most(terms, a, b), a, b);
    case CONTRACT_MAX: return term_choice(terms, term_at_most(terms, a, b), b, a);
    case CONTRACT_NPOS: return term_constant(terms, words.high);
    case CONTRACT_LARGEST: return term_constant(terms, words.high / 2);
    case CONTRACT_ENVIRONMENT: return term_constant(terms, run->environment);
    case CONTRACT_BUFFER: return memory_new_object(&run->memory, OBJECT_BUFFER);
    case CONTRACT_FRESH: return memory_new_object(&run->memory, OBJECT_VARIABLE);
    case CONTRACT_ELEMENTS:
    case CONTRACT_SOMEWHERE:
        /* Storage that is known keeps its address, and `effects` makes it forget its values. */
        if (function == CONTRACT_ELEMENTS && elements_before(scope) &&
            memory_object_of(&run->memory, scope->elements))
            return scope->elements;
        /* An unknown address leads only to what has escaped before it. */
        if (function == CONTRACT_ELEMENTS)
            memory_escape(&run->memory, scope->elements);
        for (uint32_t i = 0; function == CONTRACT_SOMEWHERE && i < scope->call->count; i++)
            memory_escape(&run->memory, scope->call->arguments[i]);
        return term_unknown(terms, (struct interval){1, words.high},
                            TERM_IS_POINTER | (function == CONTRACT_ELEMENTS ? TERM_IS_ELEMENTS : 0));
    default: return formula_on_text(scope, function, values);
    }
}

static term_id operate(struct facts *facts, enum gim_op op, const term_id *values)
{
    struct terms *terms = facts->terms;
    const struct scalar exact = {SCALAR_INTEGER, .width = {64, true}};
    if (op == OP_SELECT)
        return facts_simplified(facts,
                                term_choice(terms, term_truth(terms, values[0]), values[1], values[2]));
    if (op == OP_BIT_AND || op == OP_BIT_OR)
        return (op == OP_BIT_AND ? term_and : term_or)(terms, term_truth(terms, values[0]),
                                                       term_truth(terms, values[1]));
    return arithmetic_apply(facts, op, exact, exact, values[0], values[1]);
}

term_id formula_value(struct formula_scope *scope, uint32_t id)
{
    struct run *run = scope->call->frame->run;
    const struct formula *formula = formula_at(scope, id);
    if (formula->kind == FORMULA_NUMBER)
        return term_constant(&run->terms, formula->number);
    if (formula->kind == FORMULA_ARGUMENT)
        return contract_argument(scope->call, formula->number);
    if (formula->kind == FORMULA_NAME)
        return scope->letters[formula->number];
    if (formula->kind == FORMULA_CALL && formula->number <= CONTRACT_STRIDE)
        return call_on_argument(scope, (enum contract_function)formula->number,
                                formula_at(scope, formula->parts[0])->number);
    term_id values[MOST_FORMULA_PARTS] = {0};
    for (uint32_t i = 0; i < formula->count; i++) {
        values[i] = formula_value(scope, formula->parts[i]);
        if (!values[i])
            return NO_TERM;
    }
    term_id value = formula->kind == FORMULA_CALL
                        ? call_on_values(scope, id, values)
                        : operate(&run->facts, (enum gim_op)formula->number, values);
    return value ? facts_simplified(&run->facts, value) : NO_TERM;
}

struct memory_place formula_place(struct formula_scope *scope, uint32_t id)
{
    const struct formula *formula = formula_at(scope, id);
    if (formula->number <= CONTRACT_KEYS) {
        int64_t number = formula_at(scope, formula->parts[0])->number;
        return place_of_facet(scope->call, contract_argument(scope->call, number),
                              contract_argument_type(scope->call, number),
                              formula->number == CONTRACT_SIZE   ? FACET_SIZE
                              : formula->number == CONTRACT_DATA ? FACET_DATA
                                                                 : FACET_KEYS);
    }
    term_id address = formula_value(scope, formula->parts[0]),
            index = formula_value(scope, formula->parts[1]);
    return address && index ? word_at(scope, (enum contract_function)formula->number, address, index)
                            : (struct memory_place){0};
}
