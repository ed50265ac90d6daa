/* Polynomials as expressions over the loops' variables. */
#include "recover/loops/evolution.h"

struct value_type evolution_type(struct evolution *evolution, poly value)
{
    uint32_t bytes = 4;
    for (uint32_t i = 0; value && i < value->count; i++)
        if (value->terms[i].coefficient != (int32_t)value->terms[i].coefficient)
            bytes = 8;
    POLY_EACH_ATOM (id, value) {
        const struct atom *atom = &evolution->atoms.items[*id];
        const struct variable *variable =
            atom->kind == ATOM_COUNTER ? evolution->loops[atom->node].variable : NULL;
        bytes = MAX(bytes, atom->expr ? atom->expr->type.bytes : variable ? variable->type.bytes : 0);
    }
    return value_type_of(VALUE_INTEGER, bytes);
}

static uint32_t value_after(struct evolution *evolution, struct evolving_loop *loop)
{
    if (!loop->kept) {
        loop->kept = routine_new_temporary(evolution->routine, loop->variable->type);
        loop->kept->is_intermediate = true;
        loop->kept_value = evolution_new_atom(
            evolution, (struct atom){.expr = expr_variable(evolution->routine, loop->kept)});
    }
    return loop->kept_value;
}

static poly without_counter(struct evolution *evolution, poly value, struct evolving_loop *loop,
                            uint32_t node)
{
    struct arena *arena = evolution->arena;
    bool is_inside = block_graph_in_loop(&evolution->graph, loop->header, node);
    if (!is_inside && loop->ends_exactly && loop->stride == 1)
        return poly_substitute(arena, value, loop->counter, loop->span);
    poly distance = poly_add(arena, poly_atom(arena, is_inside ? loop->value : value_after(evolution, loop)),
                             loop->first, -1);
    poly rest;
    poly share =
        poly_divide(arena, value, poly_term(arena, (struct monomial){loop->step, {loop->counter}}), &rest);
    if (!poly_mentions(share, loop->counter))
        value = poly_add(arena, rest, poly_multiply(arena, share, distance), 1);
    if (!poly_mentions(value, loop->counter))
        return value;
    struct value_type type = loop->variable->type;
    struct expr *iteration = evolution_expr(evolution, distance, type, node);
    if (iteration && loop->step != 1)
        iteration = EXPR(evolution->routine, OP_DIVIDE, type, iteration,
                         expr_integer(evolution->routine, type, loop->step));
    return iteration ? poly_substitute(
                           arena, value, loop->counter,
                           poly_atom(arena, evolution_new_atom(evolution, (struct atom){.expr = iteration})))
                     : NULL;
}

/* Inner loops go first, since their bounds may have the counters of outer ones. */
static poly without_counters(struct evolution *evolution, poly value, uint32_t node)
{
    for (;;) {
        uint32_t header = ROOT_NODE;
        POLY_EACH_ATOM (atom, value)
            if (evolution->atoms.items[*atom].kind == ATOM_COUNTER)
                header = MAX(header, evolution->atoms.items[*atom].node);
        if (header == ROOT_NODE)
            return value;
        value = without_counter(evolution, value, &evolution->loops[header], node);
    }
}

static struct expr *converted(struct routine *routine, struct expr *value, struct value_type type)
{
    return value->type.kind == type.kind && value->type.bytes == type.bytes
               ? value
               : EXPR(routine, OP_CONVERT, type, value);
}

static struct expr *atom_expr(struct evolution *evolution, uint32_t id, struct value_type type)
{
    struct expr *value = evolution->atoms.items[id].expr;
    if (evolution->rules.is_signed_only && value->type.kind == VALUE_UNSIGNED && value->type.bytes >= 4)
        value = converted(evolution->routine, value, value_type_of(VALUE_INTEGER, value->type.bytes));
    return converted(evolution->routine, value, type);
}

static struct expr *joined(struct routine *routine, unsigned op, struct expr *left, struct expr *right)
{
    return left                ? EXPR(routine, op, right->type, left, right)
           : op == OP_SUBTRACT ? EXPR(routine, OP_NEGATE, right->type, right)
                               : right;
}

static struct expr *sum_expr(struct evolution *evolution, poly value, struct value_type type);

/* An atom that multiplies a sum, as INCX does in (I - 1)*INCX; else 0. */
static uint32_t shared_factor(poly value)
{
    uint32_t best = 0;
    uint32_t most = 1;
    for (uint32_t i = 0; i < value->count; i++)
        for (size_t k = 0; value->terms[i].atoms[1] && k < MOST_FACTORS && value->terms[i].atoms[k]; k++) {
            uint32_t count = 0;
            POLY_EACH_ATOM (atom, value)
                count += *atom == value->terms[i].atoms[k];
            bool is_square = k + 1 < MOST_FACTORS && value->terms[i].atoms[k + 1] == value->terms[i].atoms[k];
            if (count > most && !is_square && value->count > 1) {
                most = count;
                best = value->terms[i].atoms[k];
            }
        }
    return best;
}

static struct expr *sum_expr(struct evolution *evolution, poly value, struct value_type type)
{
    struct routine *routine = evolution->routine;
    uint32_t factor = shared_factor(value);
    poly rest = NULL;
    poly cofactor =
        factor ? poly_divide(evolution->arena, value, poly_atom(evolution->arena, factor), &rest) : NULL;
    if (cofactor) {
        struct expr *product = joined(routine, OP_MULTIPLY, sum_expr(evolution, cofactor, type),
                                      atom_expr(evolution, factor, type));
        return joined(routine, OP_ADD, rest->count ? sum_expr(evolution, rest, type) : NULL, product);
    }
    /* What is added comes first, and a constant last unless nothing else is added. */
    struct expr *sum = NULL;
    int64_t constant = poly_constant_term(value);
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (uint32_t i = 0; i < value->count && value->terms[i].atoms[0]; i++) {
            const struct monomial *term = &value->terms[i];
            if ((term->coefficient > 0) != (sign > 0))
                continue;
            int64_t size = (int64_t)((uint64_t)term->coefficient * (uint64_t)sign);
            struct expr *product = size == 1 ? NULL : expr_integer(routine, type, size);
            for (size_t k = 0; k < MOST_FACTORS && term->atoms[k]; k++)
                product = joined(routine, OP_MULTIPLY, product, atom_expr(evolution, term->atoms[k], type));
            sum = joined(routine, sign > 0 ? OP_ADD : OP_SUBTRACT, sum, product);
        }
        if (sum ? sign < 0 && constant : constant > 0 || sign < 0) {
            bool subtracts = sum && constant < 0 && constant != INT64_MIN;
            sum = joined(routine, subtracts ? OP_SUBTRACT : OP_ADD, sum,
                         expr_integer(routine, type, subtracts ? -constant : constant));
            constant = 0;
        }
    }
    return sum;
}

struct expr *evolution_expr(struct evolution *evolution, poly value, struct value_type type, uint32_t node)
{
    value = without_counters(evolution, value, node);
    /* An unsigned constant that is negative would not fit its type. */
    struct value_type own = type.kind == VALUE_INTEGER || evolution->rules.is_signed_only
                                ? value_type_of(VALUE_INTEGER, type.bytes)
                                : type;
    return value ? converted(evolution->routine, sum_expr(evolution, value, own), type) : NULL;
}

struct expr *evolution_pointer(struct evolution *evolution, poly address, struct value_type type,
                               uint32_t node)
{
    uint32_t base = evolution_base(evolution, address);
    if (!base)
        return NULL;
    poly offset = poly_add(evolution->arena, address, poly_atom(evolution->arena, base), -1);
    struct expr *start = evolution->atoms.items[base].expr;
    struct expr *bytes = evolution_expr(evolution, offset, value_type_of(VALUE_INTEGER, 8), node);
    return !bytes          ? NULL
           : offset->count ? EXPR(evolution->routine, OP_POINTER_ADD, type, start, bytes)
                           : start;
}
