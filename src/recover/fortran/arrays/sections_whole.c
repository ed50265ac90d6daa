/* Assignments that clear or copy a whole array of constant size in one operation. */
#include "recover/fortran/arrays/sections.h"

#include <string.h>

/* The array of numbers or logicals that is all of this storage; else NULL. */
static struct fortran_symbol *whole_array(struct fortran *f, const struct expr *storage)
{
    if (storage->op != OP_DECL || storage->variable->is_temporary)
        return NULL;
    struct fortran_symbol *array = fortran_symbol(f, storage->variable);
    return array->rank > 0 && array->element.kind != VALUE_TEXT && array->element.kind != VALUE_OTHER ? array
                                                                                                      : NULL;
}

/* 0 if it is not constant. */
static int64_t extent(const struct dimension *dimension)
{
    int64_t distance = 0;
    return dimension->high && linear_difference(dimension->high, dimension->low, &distance) ? distance + 1
                                                                                            : 0;
}

static struct fortran_symbol *array_at(struct fortran *f, struct expr *address, const struct expr *bytes)
{
    address = fortran_bare_address(address);
    struct fortran_symbol *array = whole_array(f, address->op == OP_ADDRESS ? address->operands[0] : address);
    if (!array)
        return NULL;
    uint64_t size = array->element.bytes;
    for (uint32_t i = 0; i < array->rank; i++)
        size *= (uint64_t)extent(&array->dimensions[i]);
    return size > 0 && expr_is_integer(bytes, (int64_t)size) ? array : NULL;
}

static bool are_alike(const struct fortran_symbol *a, const struct fortran_symbol *b)
{
    if (a->rank != b->rank || a->element.kind != b->element.kind || a->element.bytes != b->element.bytes)
        return false;
    for (uint32_t i = 0; i < a->rank; i++)
        if (extent(&a->dimensions[i]) != extent(&b->dimensions[i]))
            return false;
    return true;
}

static struct expr *array_name(struct fortran *f, const struct fortran_symbol *array)
{
    struct expr *name = expr_variable(&f->routine, array->variable);
    if (!array->is_indirect)
        name = EXPR(&f->routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), name);
    return fortran_referent(f, name, NULL);
}

/* Clears the target if there is no source. */
static void assign(struct fortran *f, struct statement *statement, const struct fortran_symbol *target,
                   const struct fortran_symbol *source)
{
    struct value_type zero =
        value_type_of(target->element.kind == VALUE_LOGICAL ? VALUE_LOGICAL : VALUE_INTEGER, 4);
    statement->kind = STATEMENT_ASSIGN;
    statement->target = array_name(f, target);
    statement->value = source ? array_name(f, source) : fortran_value(f, expr_integer(&f->routine, zero, 0));
}

void sections_raise_whole_array(struct fortran *f, struct statement *statement)
{
    const struct expr *value = statement->value;
    if (statement->kind == STATEMENT_ASSIGN && value->op == OP_AGGREGATE && value->count == 0) {
        const struct fortran_symbol *target = whole_array(f, statement->target);
        if (target)
            assign(f, statement, target, NULL);
        return;
    }
    if (statement->kind != STATEMENT_CALL || value->count != 4)
        return;
    const char *callee = expr_callee(value);
    bool clears = strcmp(callee, "memset") == 0 && expr_is_integer(value->operands[2], 0);
    if (!clears && strcmp(callee, "memcpy") != 0 && strcmp(callee, "memmove") != 0)
        return;
    const struct fortran_symbol *target = array_at(f, value->operands[1], value->operands[3]);
    const struct fortran_symbol *source = clears ? NULL : array_at(f, value->operands[2], value->operands[3]);
    if (target && (clears || (source && are_alike(target, source))))
        assign(f, statement, target, source);
}
