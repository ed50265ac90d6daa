/* What storage and addresses stand for: variables, elements, substrings and values passed by reference. */
#include "recover/fortran/arrays/descriptor.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

bool is_designator(const struct expr *raised)
{
    return raised->op == OP_DECL || raised->op == EXPR_ELEMENT || raised->op == EXPR_SUBSTRING;
}

static const char *construct_of(const struct fortran *f, const struct fortran_symbol *symbol)
{
    const struct unit *unit = f->routine.unit;
    const struct gim_type *type = &unit->types[symbol->element.id];
    if (symbol->element.kind == VALUE_POINTER)
        return symbol->variable->is_temporary ? "memory that is reached through a pointer"
                                              : "a pointer or allocatable variable";
    if (symbol->element.kind == VALUE_OTHER && g_str_has_prefix(unit_string(unit, type->name), "array"))
        return "an allocatable, pointer or assumed-shape array, or an array expression";
    if (symbol->element.kind == VALUE_OTHER)
        return "a variable of derived type";
    if (symbol->element.kind == VALUE_UNSIGNED)
        return "a wide character";
    if (symbol->element.kind == VALUE_TEXT && symbol->length && symbol->length->op != OP_INTEGER &&
        !(symbol->length->op == OP_DECL && symbol->length->variable->storage == STORAGE_PARAMETER))
        return "a string whose length is computed";
    if (symbol->variable->storage == STORAGE_EXTERNAL &&
        unit->decls[symbol->variable->decl].kind != DECL_SYNONYM)
        return "a module variable";
    if (!symbol->variable->is_temporary && !g_ascii_isalpha(*symbol->name))
        return "a variable that the compiler keeps for a newer feature";
    return symbol->variable->storage == STORAGE_STATIC && strchr(symbol->name, '.')
               ? "an array constructor or named constant array"
               : NULL;
}

struct expr *raise_variable(struct fortran *f, struct variable *variable)
{
    struct fortran_symbol *symbol = fortran_symbol(f, variable);
    if (symbol->length_of)
        return INTRINSIC(f, "LEN", DEFAULT_INTEGER, raise_variable(f, symbol->length_of->variable));
    if (f->routine.is_ssa && variable->storage == STORAGE_STATIC && strchr(symbol->name, '.'))
        symbol->name = fortran_unused_name(f, fortran_legal_name(f, symbol->name));
    if (f->routine.is_ssa && !variable->is_temporary && g_str_has_prefix(symbol->name, "__RESULT"))
        symbol->name = fortran_unused_name(f, fortran_legal_name(f, symbol->name));
    const char *construct = symbol->is_procedure ? NULL : construct_of(f, symbol);
    if (construct)
        return variable->is_temporary ? routine_refuse(&f->routine, "%s", construct)
                                      : routine_refuse(&f->routine, "%s (%s)", construct, symbol->name);
    symbol->is_used = true;
    struct expr *name = fortran_raised(expr_variable(&f->routine, variable));
    name->type = symbol->element;
    return name;
}

struct expr *raised_string(struct fortran *f, const char *bytes, int64_t length)
{
    struct expr *string = fortran_raised(expr_new(&f->routine, OP_STRING, TEXT_TYPE, 0, NULL));
    char *copy = arena_alloc(&f->routine.arena, (size_t)length + 1);
    string->text = memcpy(copy, bytes, (size_t)length);
    string->integer = length;
    return string;
}

static bool holds_characters(const struct unit *unit, type_id type)
{
    while (type_resolved(unit, type)->kind == TYPE_ARRAY)
        type = type_resolved(unit, type)->target;
    return is_character_type(unit, type);
}

bool is_text_address(struct fortran *f, struct expr *address)
{
    struct lvalue lvalue;
    if (f->routine.is_ssa && lvalue_at(f, address, &lvalue) && lvalue.variable) {
        lvalue_settle(f, &lvalue,
                      lift_type(f->routine.unit, type_pointee(f->routine.unit, address->type.id)));
        return lvalue_type(f, &lvalue).kind == VALUE_TEXT &&
               !fortran_symbol(f, lvalue.variable)->is_procedure;
    }
    address = expr_peek_bare(address);
    while (address->op == OP_POINTER_ADD)
        address = expr_peek_bare(address->operands[0]);
    if (address->op == EXPR_BOXED || address->op == OP_ADDRESS)
        return address->operands[0]->type.kind == VALUE_TEXT ||
               holds_characters(f->routine.unit, address->operands[0]->type.id);
    return holds_characters(f->routine.unit, type_pointee(f->routine.unit, address->type.id));
}

static bool is_array(struct fortran *f, const struct expr *raised)
{
    return raised->op == OP_DECL && fortran_symbol(f, raised->variable)->rank > 0;
}

/* The storage at an address that needs no arithmetic, or NULL. */
static struct expr *whole_at(struct fortran *f, struct expr *address)
{
    address = fortran_bare_address(address);
    if (address->op == OP_ADDRESS)
        return raise_storage(f, address->operands[0]);
    if (address->op == OP_DECL && (fortran_symbol(f, address->variable)->is_indirect || address->is_raised))
        return raise_variable(f, address->variable);
    return address->op == OP_DECL ? raise_variable(f, address->variable) : NULL;
}

/* Whether an INDEX picks a character from a string, not an element from an array. */
static bool picks_character(const struct fortran *f, const struct expr *storage)
{
    return storage->op == OP_INDEX && is_character(f, storage);
}

/* Adds to `start` the characters by which an address is past the start of its string, and returns that
 * string's address. */
static struct expr *string_start(struct fortran *f, struct expr *address, struct linear *start)
{
    const struct unit *unit = f->routine.unit;
    for (address = fortran_bare_address(address);; address = fortran_bare_address(address)) {
        struct expr *storage = address->op == OP_ADDRESS ? address->operands[0] : NULL;
        if (address->op == OP_POINTER_ADD) {
            linear_add(start, address->operands[1], 1, LINEAR_SAME_WIDTH);
            address = address->operands[0];
        } else if (storage && storage->op == OP_MEMORY && storage->count == 2) {
            start->constant += storage->operands[1]->integer;
            address = storage->operands[0];
        } else if (storage && picks_character(f, storage)) {
            linear_add(start, storage->operands[1], 1, LINEAR_SAME_WIDTH);
            start->constant -=
                node_integer(unit, &unit->nodes[unit->types[storage->operands[0]->type.id].low]);
            address = EXPR(&f->routine, OP_ADDRESS, address->type, storage->operands[0]);
        } else {
            return address;
        }
    }
}

static bool is_equal(struct expr *a, struct expr *b)
{
    int64_t difference;
    return a && b && linear_difference(a, b, &difference) && difference == 0;
}

static struct expr *raise_boxed_text(struct fortran *f, struct expr *box, struct expr *length,
                                     bool may_be_longer)
{
    struct expr *value = fortran_value(f, box->operands[0]);
    struct expr *own_length =
        box->count > 1 ? box->operands[1] : expr_integer(&f->routine, DEFAULT_INTEGER, 1);
    if (!may_be_longer && length && !is_equal(own_length, length))
        return routine_refuse(&f->routine, "part of a character expression");
    if (value->op != OP_CALL)
        return value;
    struct fortran_symbol *function = fortran_symbol(f, value->operands[0]->variable);
    function->length = own_length;
    return value;
}

static struct expr *raise_literal(struct fortran *f, const struct expr *literal, const struct linear *start,
                                  struct expr *length, bool may_be_longer)
{
    int64_t first = start->constant - 1;
    int64_t count = length && length->op == OP_INTEGER ? length->integer : literal->integer;
    if (start->count || (length && length->op != OP_INTEGER) || first < 0 || count < 0 ||
        first + count > literal->integer)
        return NULL;
    if (count == 0 && may_be_longer)
        return raised_string(f, " ", 1);
    return raised_string(f, literal->text + first, count);
}

/* A substring's length is never negative, which the bounds alone say too. */
static struct expr *unclamped(struct expr *length)
{
    while (length->op == OP_CONVERT && length->operands[0]->type.bytes == length->type.bytes)
        length = length->operands[0];
    return length->op == OP_MAX && length->type.bytes == 8 && expr_is_integer(length->operands[1], 0)
               ? length->operands[0]
               : length;
}

struct expr *raise_substring(struct fortran *f, struct expr *string, struct expr *own_length,
                             const struct linear *start, struct expr *length, bool may_be_longer)
{
    struct routine *routine = &f->routine;
    struct linear end = *start;
    end.constant--;
    linear_add(&end, unclamped(length), 1, LINEAR_SAME_WIDTH);
    bool is_from_first = start->count == 0 && start->constant == 1;
    bool is_to_last = is_equal(linear_expr(routine, &end, value_type_of(VALUE_INTEGER, 8)), own_length);
    bool is_within =
        end.count == 0 && own_length && own_length->op == OP_INTEGER && end.constant <= own_length->integer;
    if (is_from_first && (is_to_last || (may_be_longer && is_within)))
        return string;
    if (is_array(f, string))
        return routine_refuse(routine, "a string that spans the elements of an array");
    struct expr *first = raise_sum(f, start);
    struct expr *last =
        is_to_last && (own_length->op != OP_INTEGER || start->count) ? NULL : raise_sum(f, &end);
    return RAISED(f, EXPR_SUBSTRING, TEXT_TYPE, string, RAISED(f, EXPR_RANGE, DEFAULT_INTEGER, first, last));
}

struct expr *raise_text(struct fortran *f, struct expr *address, struct expr *length, bool may_be_longer)
{
    return (f->routine.is_ssa ? raise_lvalue_text : raise_plain_text)(f, address, length, may_be_longer);
}

struct expr *raise_plain_text(struct fortran *f, struct expr *address, struct expr *length,
                              bool may_be_longer)
{
    struct linear start = {.constant = 1};
    address = string_start(f, address, &start);
    if (address->op == EXPR_BOXED && start.count == 0 && start.constant == 1)
        return raise_boxed_text(f, address, length, may_be_longer);
    const struct expr *literal =
        address->op == OP_ADDRESS && address->operands[0]->op == OP_STRING ? address->operands[0] : NULL;
    struct expr *string = literal ? raise_literal(f, literal, &start, length, may_be_longer) : NULL;
    if (string)
        return string;
    string = whole_at(f, address);
    if (!string || string->type.kind != VALUE_TEXT)
        return routine_refuse(&f->routine, "a string in storage of another type");
    struct expr *own_length = literal ? expr_integer(&f->routine, DEFAULT_INTEGER, literal->integer)
                              : expr_root(string) ? fortran_symbol(f, expr_root(string))->length
                                                  : NULL;
    if (!length || (!own_length && start.count == 0 && start.constant == 1 && length->op == OP_DECL))
        return string;
    return raise_substring(f, string, own_length, &start, length, may_be_longer);
}

static bool is_same_type(struct value_type a, struct value_type b)
{
    return signed_type(a).kind == signed_type(b).kind && a.bytes == b.bytes;
}

static struct expr *raise_memory(struct fortran *f, struct expr *storage)
{
    struct expr *whole = expr_is_integer(storage->operands[1], 0) && storage->count == 2
                             ? whole_at(f, storage->operands[0])
                             : NULL;
    if (whole && (storage->type.kind == VALUE_OTHER ||
                  (!is_array(f, whole) && is_same_type(storage->type, whole->type))))
        return whole;
    return routine_refuse(&f->routine, "memory that is reached through a pointer");
}

struct expr *raise_storage(struct fortran *f, struct expr *storage)
{
    struct routine *routine = &f->routine;
    if (storage->is_raised)
        return storage;
    if (storage->op == EXPR_TEXT)
        return raise_text(f, storage->operands[0], storage->operands[1], false);
    if (routine->is_ssa && storage->op < GIM_OP_COUNT && op_table[storage->op].role == ROLE_STORAGE)
        return raise_lvalue(f, storage);
    if (is_character(f, storage) && (storage->op == OP_INDEX || storage->op == OP_MEMORY))
        return raise_text(f, EXPR(routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), storage),
                          expr_integer(routine, DEFAULT_INTEGER, 1), false);
    switch (storage->op) {
    case OP_STRING: return raised_string(f, storage->text, storage->integer);
    case OP_DECL: return raise_variable(f, storage->variable);
    case OP_MEMORY: return raise_memory(f, storage);
    case EXPR_ELEMENT: {
        struct expr *operands[MOST_DIMENSIONS + 1] = {raise_variable(f, storage->operands[0]->variable)};
        for (uint32_t i = 1; i < storage->count; i++)
            operands[i] = raise_index(f, storage->operands[i]);
        return fortran_raised(expr_rebuild(routine, storage, operands));
    }
    case OP_INDEX: {
        struct expr *array = raise_storage(f, storage->operands[0]);
        return is_array(f, array)
                   ? fortran_element(f, fortran_symbol(f, array->variable), storage->operands[1])
                   : routine_refuse(routine, "an array that is part of another object");
    }
    case OP_FIELD:
        raise_storage(f, storage->operands[0]);
        return routine_refuse(routine, "a component of a derived type");
    default:
        return routine_refuse(routine, "the storage operation '%s'",
                              storage->op < GIM_OP_COUNT ? op_table[storage->op].spelling : "?");
    }
}

/* Whether a default INTEGER constant makes a raised operation on short integers wider than its type says. */
static bool is_widened(const struct expr *value)
{
    if (value->op != OP_ADD && value->op != OP_SUBTRACT && value->op != OP_MULTIPLY &&
        value->op != OP_DIVIDE && value->op != OP_NEGATE && value->op != OP_PAREN &&
        value->op != EXPR_POWER && value->op != EXPR_INTRINSIC)
        return false;
    for (uint32_t i = 0; i < value->count; i++)
        if (value->operands[i]->type.bytes > value->type.bytes || is_widened(value->operands[i]))
            return true;
    return false;
}

static struct expr *raise_boxed(struct fortran *f, struct expr *box)
{
    struct value_type wanted = signed_type(box->operands[0]->type);
    struct expr *value = fortran_value(f, box->operands[0]);
    /* An argument's kind is part of the call, so nothing is left to an implicit conversion. */
    if (value->type.kind == VALUE_LOGICAL && value->type.bytes != wanted.bytes)
        value = INTRINSIC(f, "LOGICAL", wanted, value, raised_integer(f, DEFAULT_INTEGER, wanted.bytes));
    else if (value->type.kind == VALUE_INTEGER && wanted.bytes < 4 && is_widened(value))
        value = RAISED(f, OP_CONVERT, wanted, value);
    else if (value->type.kind == VALUE_INTEGER)
        value = raised_conversion(f, value, wanted);
    return is_designator(value) ? RAISED(f, OP_PAREN, value->type, value) : value;
}

struct expr *fortran_referent(struct fortran *f, struct expr *address, struct expr *length)
{
    if (address->is_raised)
        return address;
    struct expr *located = f->routine.is_ssa ? raise_lvalue_referent(f, address, length) : NULL;
    if (located)
        return located;
    if (is_text_address(f, address)) {
        struct expr *text = raise_text(f, address, length, false);
        bool is_copy = fortran_bare_address(address)->op == EXPR_BOXED && is_designator(text);
        return is_copy ? RAISED(f, OP_PAREN, TEXT_TYPE, text) : text;
    }
    if (fortran_bare_address(address)->op == EXPR_BOXED)
        return raise_boxed(f, fortran_bare_address(address));
    struct expr *whole = whole_at(f, address);
    return whole ? whole
                 : routine_refuse(&f->routine, address->op == OP_INTEGER ? "an absent optional argument"
                                                                         : "a computed address");
}
