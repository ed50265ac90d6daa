/* The items of an I/O list. */
#include "recover/fortran/io/io.h"

#include <string.h>

enum { ITEM_ADDRESS = 2, ITEM_SIZE, ITEM_ARRAY_LENGTH };

struct expr *io_implied_do(struct fortran *f, const expr_vec *items, struct expr *variable,
                           struct expr *first, struct expr *last, struct expr *step)
{
    struct expr *operands[] = {io_list(f, items->count, items->items), variable, first, last, step};
    return fortran_raised(
        expr_new(&f->routine, EXPR_IMPLIED_DO, value_type_of(VALUE_VOID, 0), step ? 5 : 4, operands));
}

/* A section evaluates its subscripts once. Implied DOs do so only for the bounds of the outermost. */
static bool subscripts_are_steady(const struct io_region *region, const struct expr *section)
{
    bool is_in_loop = false;
    for (uint32_t i = section->count; i-- > 1;) {
        const struct expr *subscript = section->operands[i];
        bool is_once = subscript->op == EXPR_RANGE && !is_in_loop;
        is_in_loop |= is_once;
        if (!is_once && (subscript->has_call || (region->verb->is_input &&
                                                 expr_mentions(subscript, section->operands[0]->variable))))
            return false;
    }
    return true;
}

/* Fortran 77 has no sections, and the optimiser makes them out of implied DOs. Those leave their variable
 * alone, so the loops get new ones. */
static struct expr *section_as_loops(struct fortran *f, struct expr *section)
{
    struct routine *routine = &f->routine;
    struct expr *operands[MOST_DIMENSIONS + 1];
    for (uint32_t i = 0; i < section->count; i++) {
        operands[i] = section->operands[i];
        if (operands[i]->op == EXPR_RANGE)
            operands[i] = fortran_value(
                f, expr_variable(routine, routine_new_temporary(routine, value_type_of(VALUE_INTEGER, 4))));
    }
    struct expr *item = fortran_raised(expr_rebuild(routine, section, operands));
    for (uint32_t i = 1; i < section->count; i++) {
        struct expr **range = section->operands[i]->operands;
        if (section->operands[i]->op == EXPR_RANGE)
            item = io_implied_do(f, &(expr_vec){&item, 1, 1}, operands[i], range[0], range[1], range[2]);
    }
    return item;
}

static struct expr *array_item(struct io_region *region, struct expr *call)
{
    struct variable *descriptor = fortran_addressed_temporary(call->operands[ITEM_ADDRESS]);
    struct expr *length = bindings_apply(&region->bindings, call->operands[ITEM_ARRAY_LENGTH]);
    struct expr *section = descriptor ? descriptor_section(&region->bindings, descriptor,
                                                           expr_is_integer(length, 0) ? NULL : length)
                                      : NULL;
    if (!section)
        return routine_refuse(&region->f->routine, "an array expression in an I/O list");
    if (section->op == EXPR_ELEMENT && subscripts_are_steady(region, section))
        return section_as_loops(region->f, section);
    return section;
}

/* Whether the function transfers this type, in either direction. */
static bool transfers(const char *callee, const char *type)
{
    const char *name = callee + strlen("_gfortran_transfer_");
    if (!g_str_has_prefix(name, type))
        return false;
    name += strlen(type);
    return !*name || strcmp(name, "_write") == 0;
}

struct expr *io_item(struct io_region *region, struct expr *call)
{
    static const char *const NUMBERS[] = {"integer", "real", "complex", "logical", "real128", "complex128"};
    struct fortran *f = region->f;
    const char *callee = expr_callee(call);
    if (transfers(callee, "array") && call->count > ITEM_ARRAY_LENGTH)
        return array_item(region, call);
    if (call->count == ITEM_SIZE + 1) {
        call = bindings_apply(&region->bindings, call);
        if (transfers(callee, "character"))
            return fortran_referent(f, call->operands[ITEM_ADDRESS], call->operands[ITEM_SIZE]);
        for (size_t i = 0; i < G_N_ELEMENTS(NUMBERS); i++)
            if (transfers(callee, NUMBERS[i]))
                return fortran_referent(f, call->operands[ITEM_ADDRESS], NULL);
    }
    return routine_refuse(&f->routine, "an I/O item of a derived type or of wide characters");
}
