/* The polynomial of one expression, given those of its variables. */
#include "base/wrapping.h"
#include "recover/loops/evolution.h"
#include "recover/passes/ssa.h"

enum { LARGEST_MODULAR_COEFFICIENT = 1 << 30 };

uint32_t evolution_new_atom(struct evolution *evolution, struct atom atom)
{
    vec_push(&evolution->atoms, atom);
    return evolution->atoms.count - 1;
}

enum atom_key { KEY_VARIABLE, KEY_ADDRESS, KEY_POINTEE };

static uint32_t atom_for(struct evolution *evolution, uint64_t key, struct expr *expr, uint32_t node)
{
    if (map_get(&evolution->atom_ids, key) == NO_ID)
        map_set(&evolution->atom_ids, key,
                evolution_new_atom(evolution,
                                   (struct atom){expr->type.kind == VALUE_POINTER ? ATOM_BASE : ATOM_VALUE,
                                                 expr, node, INT64_MIN, NULL}));
    return map_get(&evolution->atom_ids, key);
}

static struct evolved as_atom(struct evolution *evolution, uint32_t id)
{
    const struct atom *atom = &evolution->atoms.items[id];
    /* Without unsigned types, an atom stands for its bits read as signed. */
    bool is_exact =
        atom->expr->type.kind != VALUE_UNSIGNED || !evolution->rules.is_signed_only || atom->low >= 0;
    return (struct evolved){poly_atom(evolution->arena, id), is_exact, false, atom->kind == ATOM_BASE};
}

static uint32_t variable_atom(struct evolution *evolution, struct variable *variable, uint32_t node)
{
    return atom_for(evolution, map_pair(KEY_VARIABLE, variable->id),
                    expr_variable(evolution->routine, variable), node);
}

struct evolved evolution_opaque(struct evolution *evolution, struct variable *variable, uint32_t node)
{
    return as_atom(evolution, variable_atom(evolution, variable, node));
}

static bool is_whole_width(const struct evolution *evolution, struct value_type type)
{
    uint16_t precision = evolution->routine->unit->types[type.id].precision;
    return value_evolves(type) && type.bytes >= 4 && (!precision || precision == 8 * type.bytes);
}

struct evolved evolution_widen(struct evolution *evolution, struct evolved value, struct value_type type,
                               uint32_t bytes, uint32_t node)
{
    if (value.is_exact || bytes <= type.bytes || !value.poly)
        return value;
    if (!evolution->rules.is_signed_only || !is_whole_width(evolution, type))
        return (struct evolved){0};
    value.is_exact =
        !value.is_assumed && !evolution->is_first_pass && evolution_proves(evolution, value.poly, node);
    value.is_assumed = !value.is_exact;
    return value;
}

/* Huge coefficients mean that the wrapping is wanted. */
static bool is_modest(poly value)
{
    for (uint32_t i = 0; value && i < value->count; i++)
        if (value->terms[i].coefficient >= LARGEST_MODULAR_COEFFICIENT ||
            value->terms[i].coefficient <= -LARGEST_MODULAR_COEFFICIENT)
            return false;
    return true;
}

static struct evolved of_conversion(struct evolution *evolution, struct expr *expr, uint32_t node)
{
    struct value_type from = expr->operands[0]->type;
    struct value_type to = expr->type;
    struct evolved value =
        evolution_widen(evolution, evolution_of(evolution, expr->operands[0], node), from, to.bytes, node);
    bool keeps_value = to.kind == VALUE_INTEGER
                           ? from.bytes < to.bytes || (from.kind == VALUE_INTEGER && from.bytes == to.bytes)
                           : from.kind != VALUE_INTEGER && from.bytes <= to.bytes;
    value.poly = keeps_value ? value.poly : poly_wrap(evolution->arena, value.poly, to.bytes);
    value.is_exact = value.is_exact && keeps_value;
    if (to.kind == VALUE_INTEGER && !value.is_exact && evolution->rules.is_signed_only) {
        value.is_exact = true;
        value.poly = is_modest(value.poly) && (from.bytes <= to.bytes ||
                                               evolution_type(evolution, value.poly).bytes <= to.bytes)
                         ? value.poly
                         : NULL;
    }
    return value;
}

static struct evolved of_arithmetic(struct evolution *evolution, struct expr *expr, uint32_t node)
{
    struct arena *arena = evolution->arena;
    struct evolved a = evolution_of(evolution, expr->operands[0], node);
    struct evolved b = expr->count > 1 ? evolution_of(evolution, expr->operands[1], node) : a;
    poly result = NULL;
    switch (expr->op) {
    case OP_ADD:
    case OP_POINTER_ADD: result = poly_add(arena, a.poly, b.poly, 1); break;
    case OP_SUBTRACT:
    case OP_POINTER_DIFF: result = poly_add(arena, a.poly, b.poly, -1); break;
    case OP_MULTIPLY: result = poly_multiply(arena, a.poly, b.poly); break;
    case OP_NEGATE: result = poly_scale(arena, a.poly, -1); break;
    case OP_BIT_NOT: result = poly_plus(arena, poly_scale(arena, a.poly, -1), -1); break;
    default:
        /* A signed shift may drop bits, and 64 bits of an index never do. */
        if (expr->operands[1]->op == OP_INTEGER && (uint64_t)expr->operands[1]->integer < 24 &&
            (expr->type.kind != VALUE_INTEGER || (expr->type.bytes == 8 && evolution->rules.is_signed_only)))
            result = poly_scale(arena, a.poly, INT64_C(1) << expr->operands[1]->integer);
    }
    bool is_exact = expr->type.kind == VALUE_INTEGER && a.is_exact && b.is_exact;
    return (struct evolved){is_exact ? result : poly_wrap(arena, result, expr->type.bytes), is_exact,
                            a.is_assumed || b.is_assumed, a.is_from_address || b.is_from_address};
}

static struct evolved of_variable(struct evolution *evolution, struct variable *variable)
{
    if (variable->id < evolution->variable_count && variable_is_register(variable) &&
        variable->definitions == 1)
        return evolution->values[variable->id];
    bool is_fixed = !variable->is_addressed && variable->definitions == 0 &&
                    (variable->storage == STORAGE_PARAMETER || variable->storage == STORAGE_LOCAL);
    return is_fixed ? evolution_opaque(evolution, variable, ROOT_NODE) : (struct evolved){0};
}

struct evolved evolution_of(struct evolution *evolution, struct expr *expr, uint32_t node)
{
    if (!value_evolves(expr->type))
        return (struct evolved){0};
    if (expr->op == OP_INTEGER) {
        int64_t bits =
            expr->type.bytes < 4 ? expr->integer : wrapping_narrowed(expr->integer, expr->type.bytes);
        return (struct evolved){.poly = poly_constant(evolution->arena, bits),
                                .is_exact = expr->type.kind == VALUE_INTEGER || bits >= 0};
    }
    if (expr->op == OP_DECL)
        return of_variable(evolution, expr->variable);
    if (expr_is_read_only(expr))
        return as_atom(evolution, atom_for(evolution, map_pair(KEY_POINTEE, expr->operands[0]->variable->id),
                                           expr, ROOT_NODE));
    if (!is_whole_width(evolution, expr->type))
        return (struct evolved){0};
    switch (expr->op) {
    case OP_ADDRESS:
        return (struct evolved){.poly = evolution_address(evolution, expr->operands[0], node),
                                .is_from_address = true};
    case EXPR_BOXED: return as_atom(evolution, atom_for(evolution, (uintptr_t)expr, expr, ROOT_NODE));
    case OP_CONVERT: return of_conversion(evolution, expr, node);
    case OP_ADD:
    case OP_POINTER_ADD:
    case OP_SUBTRACT:
    case OP_POINTER_DIFF:
    case OP_MULTIPLY:
    case OP_NEGATE:
    case OP_BIT_NOT:
    case OP_SHIFT_LEFT: return of_arithmetic(evolution, expr, node);
    default: return (struct evolved){0};
    }
}

static poly index_address(struct evolution *evolution, struct expr *storage, uint32_t node)
{
    const struct unit *unit = evolution->routine->unit;
    const struct gim_node *low = &unit->nodes[unit->types[storage->operands[0]->type.id].low];
    struct expr *index = storage->operands[1];
    if (!storage->type.bytes || (low->op != OP_NONE && low->op != OP_INTEGER))
        return NULL;
    poly count = evolution_widen(evolution, evolution_of(evolution, index, node), index->type, 8, node).poly;
    return poly_add(evolution->arena, evolution_address(evolution, storage->operands[0], node),
                    poly_plus(evolution->arena, count, -node_integer(unit, low)), storage->type.bytes);
}

poly evolution_address(struct evolution *evolution, struct expr *storage, uint32_t node)
{
    struct arena *arena = evolution->arena;
    switch (storage->op) {
    case OP_DECL:
    case OP_STRING: {
        uint64_t key =
            storage->op == OP_DECL ? map_pair(KEY_ADDRESS, storage->variable->id) : (uintptr_t)storage->text;
        return poly_atom(
            arena, atom_for(evolution, key,
                            EXPR(evolution->routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), storage),
                            ROOT_NODE));
    }
    case OP_MEMORY:
        return storage->count == 2
                   ? poly_plus(arena, evolution_of(evolution, storage->operands[0], node).poly,
                               storage->operands[1]->integer)
                   : NULL;
    case OP_INDEX: return index_address(evolution, storage, node);
    case OP_FIELD: {
        const struct gim_member *field = &evolution->routine->unit->members[storage->integer];
        return field->offset < 0 || field->detail
                   ? NULL
                   : poly_plus(arena, evolution_address(evolution, storage->operands[0], node),
                               field->offset / 8);
    }
    case OP_REAL_PART:
    case OP_IMAG_PART:
        return poly_plus(arena, evolution_address(evolution, storage->operands[0], node),
                         storage->op == OP_IMAG_PART ? storage->type.bytes : 0);
    default: return NULL;
    }
}

static int64_t lowest_value(struct evolution *evolution, struct expr *value, uint32_t node)
{
    struct expr *const *sides = value->operands;
    bool is_unsigned = value->type.kind == VALUE_UNSIGNED;
    if (is_unsigned && value->type.bytes < 4)
        return 0;
    if (value->op == OP_MAX && !is_unsigned && sides[1]->op == OP_INTEGER)
        return sides[1]->integer;
    bool needs_both = value->op == OP_DIVIDE || value->op == (is_unsigned ? OP_MAX : OP_MIN);
    bool needs_either = value->op == OP_BIT_AND || value->op == (is_unsigned ? OP_MIN : OP_MAX);
    bool needs_first = value->op == OP_REMAINDER || value->op == OP_SHIFT_RIGHT;
    if (value->op == OP_SHIFT_RIGHT && is_unsigned && sides[1]->op == OP_INTEGER && sides[1]->integer > 0)
        return 0;
    if (!needs_both && !needs_either && !needs_first)
        return INT64_MIN;
    bool first = evolution_is_nonnegative(evolution, sides[0], node);
    bool second = !needs_first && evolution_is_nonnegative(evolution, sides[1], node);
    return (needs_both ? first && second : first || second) ? 0 : INT64_MIN;
}

static bool has_product(poly value)
{
    for (uint32_t i = 0; i < value->count; i++)
        if (value->terms[i].atoms[1])
            return true;
    return false;
}

void evolution_assign(struct evolution *evolution, struct statement *statement, uint32_t node)
{
    struct variable *variable = statement_defines(statement);
    struct expr *value = statement->value;
    struct evolved result =
        statement->kind == STATEMENT_ASSIGN ? evolution_of(evolution, value, node) : (struct evolved){0};
    /* A product that the source gave a name reads better by that name. */
    if (result.poly && !(variable_users_origin(variable) && variable->type.kind == VALUE_INTEGER &&
                         has_product(result.poly))) {
        evolution->values[variable->id] = result;
        return;
    }
    uint32_t id = variable_atom(evolution, variable, node);
    if (!evolution->is_first_pass && statement->kind == STATEMENT_ASSIGN) {
        int64_t low = lowest_value(evolution, value, node);
        struct evolved operand = value->op == OP_MAX && low == 0
                                     ? evolution_of(evolution, value->operands[0], node)
                                     : (struct evolved){0};
        evolution->atoms.items[id].low = low;
        evolution->atoms.items[id].clamped =
            value->op == OP_MAX && expr_is_integer(value->operands[1], 0) && !operand.is_assumed
                ? operand.poly
                : NULL;
    }
    evolution->values[variable->id] = as_atom(evolution, id);
}

bool evolution_has_base(const struct evolution *evolution, poly value)
{
    POLY_EACH_ATOM (atom, value)
        if (evolution->atoms.items[*atom].kind == ATOM_BASE)
            return true;
    return false;
}

uint32_t evolution_base(const struct evolution *evolution, poly address)
{
    uint32_t base = 0;
    POLY_EACH_ATOM (atom, address)
        if (evolution->atoms.items[*atom].kind == ATOM_BASE) {
            if (base)
                return 0;
            base = *atom;
        }
    return base && poly_coefficient(address, (struct monomial){.atoms = {base}}) == 1 ? base : 0;
}

bool evolution_is_invariant(const struct evolution *evolution, poly value, uint32_t header)
{
    POLY_EACH_ATOM (atom, value)
        if (block_graph_in_loop(&evolution->graph, header, evolution->atoms.items[*atom].node))
            return false;
    return value != NULL;
}
