/* From a variable and a byte offset to an element, a substring, a complex part or a TRANSFER. */
#include "recover/fortran/values/optimised_lvalues.h"

#include "recover/fortran/optimised.h"
#include "recover/fortran/units/heading.h"

#include <math.h>
#include <string.h>

static bool add_address(struct fortran *f, struct expr *address, struct lvalue *lvalue);

static bool add_storage(struct fortran *f, struct expr *storage, struct lvalue *lvalue)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    switch (storage->op) {
    case OP_MEMORY:
        lvalue->offset.constant += storage->operands[1]->integer;
        return storage->count == 2 && add_address(f, storage->operands[0], lvalue);
    case EXPR_TEXT: return add_address(f, storage->operands[0], lvalue);
    case OP_INDEX:
        linear_add(&lvalue->offset, storage->operands[1], storage->type.bytes, LINEAR_SAME_WIDTH);
        lvalue->offset.constant -=
            storage->type.bytes *
            node_integer(unit, &unit->nodes[unit->types[storage->operands[0]->type.id].low]);
        return storage->type.bytes && add_storage(f, storage->operands[0], lvalue);
    case OP_FIELD: lvalue->offset.constant += unit->members[storage->integer].offset / 8; break;
    case OP_IMAG_PART: lvalue->offset.constant += storage->type.bytes; break;
    case OP_BITS:
        if (storage->operands[1]->integer != 8 * (int64_t)storage->type.bytes ||
            storage->operands[2]->integer % 8)
            return false;
        lvalue->offset.constant += storage->operands[2]->integer / 8;
        break;
    case OP_REAL_PART:
    case OP_VIEW: break;
    case OP_DECL:
    case EXPR_ELEMENT: lvalue->variable = expr_root(storage); /* fallthrough */
    case OP_STRING: lvalue->base = EXPR(routine, OP_ADDRESS, ADDRESS_TYPE, storage); return true;
    default: lvalue->base = EXPR(routine, EXPR_BOXED, ADDRESS_TYPE, storage); return true;
    }
    return add_storage(f, storage->operands[0], lvalue);
}

static bool add_address(struct fortran *f, struct expr *address, struct lvalue *lvalue)
{
    address = expr_peek(address);
    switch (address->op) {
    case OP_POINTER_ADD:
        linear_add(&lvalue->offset, address->operands[1], 1, LINEAR_SAME_WIDTH);
        return add_address(f, address->operands[0], lvalue);
    case OP_CONVERT: return add_address(f, address->operands[0], lvalue);
    case OP_ADDRESS: return add_storage(f, address->operands[0], lvalue);
    case EXPR_BOXED: lvalue->base = address; return true;
    case OP_DECL:
        lvalue->base = address;
        lvalue->variable = address->variable;
        return !address->variable->is_temporary && fortran_symbol(f, address->variable)->is_indirect;
    default: return false;
    }
}

bool lvalue_at(struct fortran *f, struct expr *address, struct lvalue *lvalue)
{
    *lvalue = (struct lvalue){0};
    return add_address(f, address, lvalue) && !lvalue->offset.is_too_long;
}

bool lvalue_of(struct fortran *f, struct expr *storage, struct lvalue *lvalue)
{
    *lvalue = (struct lvalue){0};
    return add_storage(f, storage, lvalue) && !lvalue->offset.is_too_long;
}

static struct expr *base_element(const struct lvalue *lvalue)
{
    return lvalue->base->op == OP_ADDRESS && lvalue->base->operands[0]->op == EXPR_ELEMENT
               ? lvalue->base->operands[0]
               : NULL;
}

void lvalue_settle(struct fortran *f, struct lvalue *lvalue, struct value_type wanted)
{
    int64_t offset = 0, start = 0;
    if (!lvalue->variable || base_element(lvalue))
        return;
    struct variable *area = fortran_area_of(f, lvalue->variable, &offset);
    int64_t within = lvalue->offset.constant;
    if (area && (lvalue->offset.count || (within >= 0 && within < lvalue->variable->type.bytes)))
        return;
    /* A subscript is likely to be at least 1. */
    int64_t likely = within + offset;
    for (uint32_t i = 0; i < lvalue->offset.count; i++)
        likely += MAX(lvalue->offset.terms[i].coefficient, 0);
    area = area ? area : lvalue->variable;
    struct variable *member = fortran_member_at(f, area, MAX(likely, 0), wanted, &start);
    if (!member)
        return;
    lvalue->variable = member;
    lvalue->base = EXPR(&f->routine, OP_ADDRESS, ADDRESS_TYPE, expr_variable(&f->routine, member));
    lvalue->offset.constant += offset - start;
}

const struct expr *lvalue_literal(const struct lvalue *lvalue)
{
    return lvalue->base->count && lvalue->base->operands[0]->op == OP_STRING ? lvalue->base->operands[0]
                                                                             : NULL;
}

struct value_type lvalue_type(struct fortran *f, const struct lvalue *lvalue)
{
    if (lvalue->variable)
        return fortran_symbol(f, lvalue->variable)->element;
    return lvalue_literal(lvalue) || is_character(f, lvalue->base->operands[0])
               ? TEXT_TYPE
               : signed_type(lvalue->base->operands[0]->type);
}

static bool is_zero(const struct linear *sum)
{
    return sum->count == 0 && sum->constant == 0;
}

struct expr *lvalue_address(struct fortran *f, const struct lvalue *lvalue)
{
    return is_zero(&lvalue->offset) ? lvalue->base
                                    : EXPR(&f->routine, OP_POINTER_ADD, ADDRESS_TYPE, lvalue->base,
                                           linear_expr(&f->routine, &lvalue->offset, OFFSET_TYPE));
}

struct expr *lvalue_access(struct fortran *f, const struct lvalue *lvalue, struct value_type type)
{
    return EXPR(&f->routine, OP_MEMORY, type, lvalue_address(f, lvalue),
                expr_integer(&f->routine, OFFSET_TYPE, 0));
}

/* The other factor of a product with `factor`; else NULL. */
static struct expr *cofactor(struct routine *routine, struct expr *product, const struct variable *factor)
{
    while (product->op == OP_CONVERT && value_is_integral(product->operands[0]->type))
        product = product->operands[0];
    if (product->op == OP_DECL && product->variable == factor)
        return expr_integer(routine, OFFSET_TYPE, 1);
    for (uint32_t i = 0; product->op == OP_MULTIPLY && i < 2; i++) {
        struct expr *rest = cofactor(routine, product->operands[i], factor), *other = product->operands[!i];
        if (rest)
            return expr_is_integer(rest, 1) ? other : EXPR(routine, OP_MULTIPLY, product->type, rest, other);
    }
    return NULL;
}

/* Splits an offset into whole elements of `size` bytes and the bytes that remain. */
static void divide(struct fortran *f, const struct linear *offset, struct expr *size, bool is_text,
                   struct linear *elements, struct linear *rest)
{
    struct routine *routine = &f->routine;
    int64_t bytes = size->op == OP_INTEGER ? MAX(size->integer, 1) : 0;
    *elements = (struct linear){0};
    *rest = (struct linear){.constant = offset->constant};
    for (uint32_t i = 0; i < offset->count; i++) {
        struct linear_term term = offset->terms[i];
        struct expr *other = !bytes && term.atom ? cofactor(routine, term.atom, size->variable) : NULL;
        if (other)
            linear_add_term(elements, (struct linear_term){term.coefficient, term.factor,
                                                           expr_is_integer(other, 1) ? NULL : other});
        else if (bytes && term.coefficient % bytes == 0)
            linear_add_term(elements, (struct linear_term){term.coefficient / bytes, term.factor, term.atom});
        else
            linear_add_term(rest, term);
    }
    if (is_text && bytes && elements->count && rest->count == 1 && rest->terms[0].coefficient == 1) {
        /* As in S(I)(J:), where the remainder is J - 1. */
        int64_t whole = offset->constant + 1 + bytes / 2;
        elements->constant = whole / bytes - (whole % bytes < 0);
        rest->constant -= elements->constant * bytes;
    } else if (rest->count || (!bytes && rest->constant)) {
        struct expr *whole = linear_expr(routine, offset, OFFSET_TYPE);
        *elements = *rest = (struct linear){0};
        linear_add(elements, EXPR(routine, OP_DIVIDE, OFFSET_TYPE, whole, size), 1, LINEAR_SAME_WIDTH);
        linear_add(rest, EXPR(routine, OP_REMAINDER, OFFSET_TYPE, whole, size), 1, LINEAR_SAME_WIDTH);
    } else if (bytes) {
        rest->constant = (offset->constant % bytes + bytes) % bytes;
        elements->constant = (offset->constant - rest->constant) / bytes;
    }
}

static bool has_constant_shape(const struct fortran_symbol *array)
{
    for (uint32_t k = 0; k < array->rank; k++)
        if (array->dimensions[k].low->op != OP_INTEGER || !array->dimensions[k].stride ||
            array->dimensions[k].stride->op != OP_INTEGER)
            return false;
    return true;
}

/* The raised element that lies `index` elements on from the lvalue's base. */
static struct expr *element_at(struct fortran *f, const struct lvalue *lvalue, struct linear *index)
{
    struct routine *routine = &f->routine;
    struct fortran_symbol *array = fortran_symbol(f, lvalue->variable);
    struct expr *first = base_element(lvalue);
    if (first && is_zero(index))
        return fortran_value(f, first);
    if (has_constant_shape(array)) {
        for (uint32_t k = 0; first && k < array->rank; k++) {
            int64_t stride = array->dimensions[k].stride->integer;
            linear_add(index, first->operands[k + 1], stride, LINEAR_THROUGH_CONVERSIONS);
            index->constant -= stride * array->dimensions[k].low->integer;
        }
        return fortran_element(f, array, linear_expr(routine, index, OFFSET_TYPE));
    }
    struct expr *operands[MOST_DIMENSIONS + 1] = {raise_variable(f, lvalue->variable)};
    for (uint32_t k = 0; k < array->rank; k++) {
        struct linear subscript = k ? (struct linear){0} : *index;
        linear_add(&subscript, first ? first->operands[k + 1] : array->dimensions[k].declared_low, 1,
                   LINEAR_SAME_WIDTH);
        operands[k + 1] = raise_sum(f, &subscript);
    }
    return fortran_raised(expr_new(routine, EXPR_ELEMENT, array->element, array->rank + 1, operands));
}

/* The raised scalar or string that holds the lvalue, and how many bytes into it the lvalue is. */
static struct expr *holder(struct fortran *f, const struct lvalue *lvalue, struct linear *within)
{
    *within = lvalue->offset;
    if (lvalue_literal(lvalue))
        return raised_string(f, lvalue_literal(lvalue)->text, lvalue_literal(lvalue)->integer);
    if (!lvalue->variable)
        return fortran_value(f, lvalue->base->operands[0]);
    const struct fortran_symbol *symbol = fortran_symbol(f, lvalue->variable);
    if (!symbol->rank && within->count && symbol->element.kind != VALUE_TEXT)
        return routine_refuse(&f->routine, "the scalar %s used as an array", symbol->name);
    if (!symbol->rank)
        return raise_variable(f, lvalue->variable);
    struct linear index;
    divide(f, &lvalue->offset,
           symbol->length ? symbol->length : expr_integer(&f->routine, OFFSET_TYPE, symbol->element.bytes),
           symbol->element.kind == VALUE_TEXT, &index, within);
    return element_at(f, lvalue, &index);
}

struct expr *fortran_constant_from(struct fortran *f, const char *bytes, struct value_type type)
{
    struct routine *routine = &f->routine;
    union {
        int64_t integer;
        float narrow;
        double wide;
    } bits = {0};
    if (type.kind == VALUE_COMPLEX) {
        struct value_type part = value_type_of(VALUE_REAL, type.bytes / 2);
        return EXPR(routine, OP_COMPLEX, type, fortran_constant_from(f, bytes, part),
                    fortran_constant_from(f, bytes + part.bytes, part));
    }
    for (uint32_t i = sizeof bits; i < type.bytes; i++)
        if (bytes[i] || bytes[i - sizeof bits])
            return routine_refuse(routine, "a number of more than 64 bits that is given as bytes");
    memcpy(&bits, bytes, MIN(type.bytes, sizeof bits));
    struct expr *integer = expr_integer(routine, value_type_of(VALUE_INTEGER, type.bytes),
                                        wrapping_narrowed(bits.integer, type.bytes));
    double real = type.bytes == sizeof bits.narrow ? bits.narrow : bits.wide;
    if (type.kind == VALUE_REAL ? !isfinite(real) : type.kind == VALUE_LOGICAL && (uint64_t)bits.integer > 1)
        return raised_transfer(f, fortran_raised(integer), type);
    return type.kind == VALUE_REAL ? expr_real(routine, type, real)
                                   : expr_integer(routine, type, integer->integer);
}

struct expr *raised_transfer(struct fortran *f, struct expr *value, struct value_type type)
{
    static const char zeros[32];
    type = signed_type(type);
    if (value->type.kind == type.kind && value->type.bytes == type.bytes)
        return value;
    if (type.kind == VALUE_VOID || type.kind > VALUE_COMPLEX || type.bytes > sizeof zeros)
        return routine_refuse(&f->routine, "a vector, an address or an aggregate that is read as a whole");
    type.id = type.kind == VALUE_INTEGER ? 0 : type.id;
    return INTRINSIC(f, "TRANSFER", type, value, fortran_value(f, fortran_constant_from(f, zeros, type)));
}

static struct expr *load(struct fortran *f, struct lvalue lvalue, struct value_type type);

/* A value that spans several elements, from its halves. */
static struct expr *load_halves(struct fortran *f, struct lvalue lvalue, struct value_type type)
{
    struct value_type half =
        value_type_of(type.kind == VALUE_COMPLEX ? VALUE_REAL : VALUE_INTEGER, type.bytes / 2);
    struct expr *low = load(f, lvalue, half);
    lvalue.offset.constant += half.bytes;
    struct expr *high = load(f, lvalue, half);
    if (type.kind == VALUE_COMPLEX)
        return fortran_value(f, EXPR(&f->routine, OP_COMPLEX, type, low, high));
    struct value_type whole = value_type_of(VALUE_INTEGER, type.bytes);
    struct expr *up = raised_integer(f, DEFAULT_INTEGER, 8 * (int64_t)half.bytes);
    low = INTRINSIC(f, "IBITS", whole, raised_conversion(f, low, whole),
                    raised_integer(f, DEFAULT_INTEGER, 0), up);
    high = INTRINSIC(f, "ISHFT", whole, raised_conversion(f, high, whole), up);
    return raised_transfer(f, INTRINSIC(f, "IOR", whole, low, high), type);
}

static struct expr *load(struct fortran *f, struct lvalue lvalue, struct value_type type)
{
    struct routine *routine = &f->routine;
    lvalue_settle(f, &lvalue, type);
    struct value_type own = lvalue_type(f, &lvalue);
    const struct expr *literal = lvalue_literal(&lvalue);
    if (literal && !lvalue.offset.count && lvalue.offset.constant >= 0 &&
        lvalue.offset.constant + type.bytes <= literal->integer)
        return fortran_value(f, fortran_constant_from(f, literal->text + lvalue.offset.constant, type));
    if (own.kind == VALUE_TEXT)
        return raised_transfer(f,
                               raise_lvalue_text(f, lvalue_address(f, &lvalue),
                                                 expr_integer(routine, OFFSET_TYPE, type.bytes), false),
                               type);
    struct linear within;
    struct expr *whole = holder(f, &lvalue, &within);
    if (routine->refusal || (type.bytes == own.bytes && (within.count || !within.constant)))
        return routine->refusal ? whole : raised_transfer(f, whole, type);
    if (type.bytes > own.bytes || (!within.count && within.constant + type.bytes > own.bytes))
        return type.bytes > 1 &&
                       (lvalue.variable && (whole->op == EXPR_ELEMENT || lvalue.variable->is_addressed))
                   ? load_halves(f, lvalue, type)
                   : routine_refuse(routine, "an access past the end of a variable");
    if (own.kind == VALUE_COMPLEX && (!within.count || type.bytes == own.bytes / 2)) {
        struct value_type part = value_type_of(VALUE_REAL, own.bytes / 2);
        struct expr *parts[] = {raised_conversion(f, whole, part),
                                INTRINSIC(f, part.bytes == 8 ? "DIMAG" : "AIMAG", part, whole)};
        whole = within.count ? INTRINSIC(f, "MERGE", part, parts[0], parts[1],
                                         RAISED(f, OP_EQUAL, DEFAULT_LOGICAL, raise_sum(f, &within),
                                                raised_integer(f, DEFAULT_INTEGER, 0)))
                             : parts[within.constant >= part.bytes];
        within = (struct linear){.constant = within.count ? 0 : within.constant % part.bytes};
        own = part;
    }
    if (is_zero(&within))
        return raised_transfer(f, whole, type);
    struct value_type bits = value_type_of(VALUE_INTEGER, own.bytes);
    struct linear shift = {0};
    linear_add(&shift, linear_expr(routine, &within, OFFSET_TYPE), -8, LINEAR_SAME_WIDTH);
    return raised_transfer(
        f, INTRINSIC(f, "ISHFT", bits, raised_transfer(f, whole, bits), raise_sum(f, &shift)), type);
}

static struct expr *refuse_pointer(struct fortran *f)
{
    return routine_refuse(&f->routine, "memory that is reached through a pointer");
}

struct expr *raise_lvalue(struct fortran *f, struct expr *storage)
{
    struct lvalue lvalue;
    if (!lvalue_of(f, storage, &lvalue))
        return refuse_pointer(f);
    if (is_character(f, storage) || (storage->type.kind == VALUE_OTHER && storage->type.bytes))
        return raise_lvalue_text(f, lvalue_address(f, &lvalue),
                                 expr_integer(&f->routine, OFFSET_TYPE, storage->type.bytes), false);
    return load(f, lvalue, storage->type);
}

static struct expr *number_as_text(struct fortran *f, const struct lvalue *lvalue, const struct expr *length)
{
    static const char blanks[] = "        ";
    int64_t bytes = length && length->op == OP_INTEGER ? length->integer : 0;
    if (bytes != 1 && bytes != 2 && bytes != 4 && bytes != 8)
        return routine_refuse(&f->routine, "a string in storage of another type");
    return INTRINSIC(f, "TRANSFER", TEXT_TYPE,
                     load(f, *lvalue, value_type_of(VALUE_INTEGER, (uint32_t)bytes)),
                     raised_string(f, blanks, bytes));
}

struct expr *raise_lvalue_text(struct fortran *f, struct expr *address, struct expr *length,
                               bool may_be_longer)
{
    struct lvalue lvalue;
    if (!lvalue_at(f, address, &lvalue))
        return refuse_pointer(f);
    lvalue_settle(f, &lvalue, TEXT_TYPE);
    if (lvalue_type(f, &lvalue).kind != VALUE_TEXT)
        return number_as_text(f, &lvalue, length);
    if (!lvalue.variable)
        return raise_plain_text(f, lvalue_address(f, &lvalue), length, may_be_longer);
    struct linear start;
    struct expr *string = holder(f, &lvalue, &start), *own = fortran_symbol(f, lvalue.variable)->length;
    int64_t excess = 0;
    if (length ? own && linear_difference(own, length, &excess) && !excess && start.count : is_zero(&start))
        return string;
    if (length && own && own->op == OP_INTEGER && length->op == OP_INTEGER && !start.count &&
        start.constant + length->integer > own->integer && string->op == EXPR_ELEMENT)
        return routine_refuse(&f->routine, "a string that spans the elements of an array");
    start.constant++;
    return length ? raise_substring(f, string, own, &start, length, may_be_longer)
                  : RAISED(f, EXPR_SUBSTRING, TEXT_TYPE, string,
                           RAISED(f, EXPR_RANGE, DEFAULT_INTEGER, raise_sum(f, &start), NULL));
}

/* Whether an address is that of a whole array, rather than of its first element. */
static bool is_whole_array(struct fortran *f, struct expr *address, const struct lvalue *lvalue)
{
    const struct unit *unit = f->routine.unit;
    const struct fortran_symbol *symbol = fortran_symbol(f, lvalue->variable);
    const struct gim_type *pointee = &unit->types[type_pointee(unit, address->type.id)];
    bool is_scalar = pointee->kind == TYPE_INTEGER || pointee->kind == TYPE_REAL ||
                     pointee->kind == TYPE_COMPLEX || pointee->kind == TYPE_BOOLEAN ||
                     (pointee->flags & TYPE_IS_CHARACTER);
    return symbol->rank && is_zero(&lvalue->offset) && !base_element(lvalue) && !is_scalar;
}

struct expr *raise_lvalue_referent(struct fortran *f, struct expr *address, struct expr *length)
{
    const struct unit *unit = f->routine.unit;
    struct lvalue lvalue;
    if (!lvalue_at(f, address, &lvalue) || (!lvalue.variable && is_zero(&lvalue.offset)))
        return NULL;
    lvalue_settle(f, &lvalue, length ? TEXT_TYPE : lift_type(unit, type_pointee(unit, address->type.id)));
    if (lvalue.variable && fortran_symbol(f, lvalue.variable)->is_procedure)
        return raise_variable(f, lvalue.variable);
    bool is_text = lvalue_type(f, &lvalue).kind == VALUE_TEXT;
    struct expr *own = lvalue.variable ? fortran_symbol(f, lvalue.variable)->length : NULL;
    int64_t excess = 0;
    if (lvalue.variable && is_whole_array(f, address, &lvalue) &&
        (!is_text || !length || (own && linear_difference(own, length, &excess) && !excess)))
        return raise_variable(f, lvalue.variable);
    if (is_text)
        return raise_lvalue_text(f, address, length, false);
    struct linear within;
    struct expr *whole = holder(f, &lvalue, &within);
    bool is_part = whole->type.kind == VALUE_COMPLEX &&
                   lift_type(unit, type_pointee(unit, address->type.id)).kind == VALUE_REAL;
    if (within.count ? !is_part : !within.constant)
        return whole;
    return routine_refuse(&f->routine, "an argument that starts inside a number");
}
