/* An address as the subscripts of an array. However its terms are shared out, the address stays the same. */
#include "recover/fortran/values/addressing.h"
#include "recover/fortran/values/raise.h"

static struct expr *to_entry_value(void *context, struct expr *expr)
{
    struct addressing *addressing = context;
    const struct variable *dummy = expr->op == OP_MEMORY ? expr->operands[0]->variable : NULL;
    uint32_t held = dummy ? map_get(&addressing->entry_values, dummy->id) : NO_ID;
    return held == NO_ID
               ? expr
               : expr_variable(&addressing->f->routine, addressing->f->routine.variables.items[held]);
}

static poly bound_of(struct addressing *addressing, struct expr *declared)
{
    if (!declared)
        return NULL;
    struct expr *bound = expr_map(&addressing->f->routine, declared, to_entry_value, addressing);
    return evolution_of(&addressing->evolution, bound, ROOT_NODE).poly;
}

/* The compiler keeps a stride from being negative. In an array that has elements, none is. */
static poly unclamped(struct addressing *addressing, poly value, const poly *strides, uint32_t count)
{
    poly result = value;
    POLY_EACH_ATOM (atom, value) {
        poly inner = addressing->evolution.atoms.items[*atom].clamped;
        inner = inner && count > 1 ? unclamped(addressing, inner, strides, count - 1) : NULL;
        for (uint32_t k = 1; inner && k < count; k++)
            if (poly_equal(inner, strides[k]))
                result = poly_substitute(addressing->evolution.arena, result, *atom, inner);
    }
    return result;
}

static bool only_counts(const struct evolution *evolution, poly value)
{
    POLY_EACH_ATOM (atom, value) {
        const struct atom *entry = &evolution->atoms.items[*atom];
        const struct variable *variable = entry->expr ? entry->expr->variable : NULL;
        if (entry->kind != ATOM_COUNTER &&
            !(variable && variable->definition && variable->definition->kind == STATEMENT_COUNT))
            return false;
    }
    return true;
}

static int64_t floor_quotient(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Where only counters are left, the first iteration must be within the bounds. A variable is likely a
 * subscript itself. */
static poly divide_by_number(struct evolution *evolution, poly flat, int64_t stride, poly *rest)
{
    struct arena *arena = evolution->arena;
    poly quotient = poly_constant(arena, 0);
    for (uint32_t i = 0; flat && i < flat->count && flat->terms[i].atoms[0]; i++) {
        struct monomial term = flat->terms[i];
        /* As along the diagonal A(N - I, I). */
        bool is_just_short = stride > 4 && ABS(term.coefficient % stride) == stride - 1;
        term.coefficient = term.coefficient / stride + (is_just_short ? (term.coefficient > 0 ? 1 : -1) : 0);
        quotient = poly_add(arena, quotient, poly_term(arena, term), 1);
    }
    *rest = poly_add(arena, flat, quotient, -stride);
    int64_t whole = floor_quotient(
        poly_constant_term(*rest) + (only_counts(evolution, *rest) ? 0 : stride / 2 + 1), stride);
    *rest = poly_plus(arena, *rest, -whole * stride);
    return poly_plus(arena, quotient, whole);
}

static bool split(struct addressing *addressing, poly flat, struct subscripts *found)
{
    struct arena *arena = addressing->evolution.arena;
    const struct fortran_symbol *array = found->array;
    poly strides[MOST_DIMENSIONS] = {poly_constant(arena, 1)};
    for (uint32_t k = 0; k < array->rank; k++) {
        found->values[k] = bound_of(addressing, array->dimensions[k].declared_low);
        if (!found->values[k])
            return false;
        poly extent = poly_plus(
            arena,
            poly_add(arena, bound_of(addressing, array->dimensions[k].declared_high), found->values[k], -1),
            1);
        if (k + 1 < array->rank)
            strides[k + 1] = poly_multiply(arena, strides[k], extent);
    }
    flat = unclamped(addressing, flat, strides, array->rank);
    for (uint32_t k = array->rank - 1; k > 0; k--) {
        if (!strides[k] || (poly_is_constant(strides[k]) && poly_constant_term(strides[k]) <= 0) ||
            poly_equal(strides[k], strides[k - 1]))
            continue;
        poly share = poly_is_constant(strides[k]) ? divide_by_number(&addressing->evolution, flat,
                                                                     poly_constant_term(strides[k]), &flat)
                                                  : poly_divide(arena, flat, strides[k], &flat);
        found->values[k] = poly_add(arena, found->values[k], share, 1);
    }
    found->values[0] = poly_add(arena, found->values[0], flat, 1);
    for (uint32_t k = 0; k < array->rank; k++)
        if (!found->values[k])
            return false;
    return true;
}

/* With each variable 1, and each loop in its first iteration. */
static int64_t likely_value(const struct evolution *evolution, poly value)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < value->count; i++)
        if (!value->terms[i].atoms[0] ||
            !only_counts(evolution, poly_atom(evolution->arena, value->terms[i].atoms[0])))
            sum += (uint64_t)value->terms[i].coefficient;
    return (int64_t)sum;
}

static struct fortran_symbol *array_at(struct addressing *addressing, const struct expr *base, poly *offset,
                                       struct value_type type)
{
    struct fortran *f = addressing->f;
    bool is_own_address = base->op == OP_ADDRESS;
    struct variable *variable = is_own_address ? base->operands[0]->variable : base->variable;
    if (variable && !is_own_address && variable->is_temporary && variable->origin)
        variable = variable->origin;
    if (variable && is_own_address && fortran_is_area(f, variable)) {
        int64_t start = 0;
        variable =
            fortran_member_at(f, variable, likely_value(&addressing->evolution, *offset), type, &start);
        *offset = poly_plus(addressing->evolution.arena, *offset, -start);
    }
    struct fortran_symbol *symbol =
        variable && variable->storage != STORAGE_FUNCTION && (is_own_address || !variable->is_temporary)
            ? fortran_symbol(f, variable)
            : NULL;
    return symbol && symbol->rank && symbol->is_indirect != is_own_address &&
                   symbol->element.kind < VALUE_TEXT
               ? symbol
               : NULL;
}

bool addressing_subscripts(struct addressing *addressing, poly address, struct value_type type,
                           struct subscripts *found)
{
    struct evolution *evolution = &addressing->evolution;
    struct arena *arena = evolution->arena;
    uint32_t base = evolution_base(evolution, address);
    if (!base)
        return false;
    poly offset = poly_add(arena, address, poly_atom(arena, base), -1);
    *found =
        (struct subscripts){.array = array_at(addressing, evolution->atoms.items[base].expr, &offset, type)};
    if (!found->array || !found->array->element.bytes)
        return false;
    struct value_type element = found->array->element;
    if (element.kind == VALUE_COMPLEX && type.kind == VALUE_REAL && 2 * type.bytes == element.bytes) {
        found->part = poly_constant_term(offset) % element.bytes ? OP_IMAG_PART : OP_REAL_PART;
        offset = poly_plus(arena, offset, found->part == OP_IMAG_PART ? -(int64_t)type.bytes : 0);
    } else if (type.kind != VALUE_VOID &&
               (signed_type(type).kind != element.kind || type.bytes != element.bytes)) {
        return false;
    }
    poly flat = poly_quotient(arena, offset, poly_constant(arena, element.bytes));
    return flat && split(addressing, flat, found);
}

struct expr *addressing_element(struct addressing *addressing, const struct subscripts *found)
{
    struct routine *routine = &addressing->f->routine;
    const struct fortran_symbol *array = found->array;
    struct expr *operands[MOST_DIMENSIONS + 1] = {expr_variable(routine, array->variable)};
    for (uint32_t k = 0; k < array->rank; k++) {
        operands[k + 1] =
            evolution_expr(&addressing->evolution, found->values[k],
                           evolution_type(&addressing->evolution, found->values[k]), addressing->node);
        if (!operands[k + 1])
            return routine_refuse(routine, "a subscript of %s that is too complex", array->name);
    }
    struct expr *element = expr_new(routine, EXPR_ELEMENT, array->element, array->rank + 1, operands);
    return found->part
               ? EXPR(routine, found->part,
                      lift_type(routine->unit, routine->unit->types[array->element.id].target), element)
               : element;
}
