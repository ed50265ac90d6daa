#include "recover/loops/induction.h"

#include "recover/loops/evolution.h"
#include "recover/passes/ssa.h"

struct raising {
    struct evolution evolution;
    uint32_t node;
};

/* base + index * size + offset */
struct indexing {
    struct expr *base;
    poly index;
    int64_t size, offset;
};

static bool counts(const struct evolution *evolution, poly value)
{
    POLY_EACH_ATOM (atom, value)
        if (evolution->atoms.items[*atom].kind == ATOM_COUNTER)
            return true;
    return false;
}

/* The element that is indexed: what the base points to if the steps allow it, else the accessed type. */
static int64_t element_size(const struct unit *unit, const struct expr *base, int64_t steps,
                            uint32_t accessed)
{
    uint32_t type = base->op == OP_ADDRESS ? base->operands[0]->type.id : type_pointee(unit, base->type.id);
    while (type_resolved(unit, type)->kind == TYPE_ARRAY)
        type = type_resolved(unit, type)->target;
    int64_t size = lift_type(unit, type).bytes;
    return size && steps % size == 0 ? size : accessed && steps % accessed == 0 ? accessed : 1;
}

static bool find_indexing(struct raising *raising, struct expr *pointer, int64_t offset, uint32_t accessed,
                          struct indexing *found)
{
    struct evolution *evolution = &raising->evolution;
    struct arena *arena = evolution->arena;
    poly address = poly_plus(arena, evolution_of(evolution, pointer, raising->node).poly, offset);
    uint32_t base = evolution_base(evolution, address);
    if (!base || !counts(evolution, address))
        return false;
    int64_t constant = poly_constant_term(address);
    poly steps = poly_plus(arena, poly_add(arena, address, poly_atom(arena, base), -1), -constant);
    found->base = evolution->atoms.items[base].expr;
    found->size = element_size(evolution->routine->unit, found->base,
                               poly_common_factor(steps, (struct monomial){0}).coefficient, accessed);
    found->offset = (constant % found->size + found->size) % found->size;
    found->index = poly_quotient(arena, poly_plus(arena, steps, constant - found->offset),
                                 poly_constant(arena, found->size));
    return found->index != NULL;
}

static bool is_access(const struct expr *expr)
{
    return expr->op == OP_MEMORY && expr->count == 2;
}

static void suggest(void *context, struct expr **at)
{
    struct raising *raising = context;
    struct indexing found;
    struct expr *expr = *at;
    if (expr && is_access(expr) &&
        find_indexing(raising, expr->operands[0], expr->operands[1]->integer, expr->type.bytes, &found))
        evolution_suggest(&raising->evolution, found.index);
    for (uint32_t i = 0; expr && i < expr->count; i++)
        suggest(context, &expr->operands[i]);
}

static struct expr *indexed(struct raising *raising, const struct indexing *found, struct value_type type)
{
    struct routine *routine = raising->evolution.routine;
    struct value_type wide = value_type_of(VALUE_INTEGER, 8);
    struct expr *index = evolution_expr(&raising->evolution, found->index, wide, raising->node);
    if (index && found->size != 1)
        index = EXPR(routine, OP_MULTIPLY, wide, index, expr_integer(routine, wide, found->size));
    return index ? EXPR(routine, OP_POINTER_ADD, found->base->type.id ? found->base->type : type, found->base,
                        index)
                 : NULL;
}

static struct expr *rewritten(struct raising *raising, struct expr *expr)
{
    struct routine *routine = raising->evolution.routine;
    struct indexing found;
    if (!expr)
        return NULL;
    struct expr *pointer = NULL;
    if (is_access(expr) &&
        find_indexing(raising, expr->operands[0], expr->operands[1]->integer, expr->type.bytes, &found) &&
        (pointer = indexed(raising, &found, expr->operands[0]->type)))
        return expr_rebuild(
            routine, expr,
            (struct expr *[]){pointer, expr_integer(routine, expr->operands[1]->type, found.offset)});
    if (expr->type.kind == VALUE_POINTER && expr->op != OP_ADDRESS &&
        find_indexing(raising, expr, 0, 0, &found) && !found.offset &&
        (pointer = indexed(raising, &found, expr->type)))
        return pointer->type.id == expr->type.id ? pointer : EXPR(routine, OP_CONVERT, expr->type, pointer);
    g_autofree struct expr **operands = g_new(struct expr *, expr->count + 1);
    bool is_changed = false;
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] = rewritten(raising, expr->operands[i]);
        is_changed |= operands[i] != expr->operands[i];
    }
    return is_changed ? expr_rebuild(routine, expr, operands) : expr;
}

void routine_raise_induction(struct routine *routine)
{
    struct raising raising;
    evolution_begin(&raising.evolution, routine, (struct evolution_rules){0});
    const struct block_graph *graph = &raising.evolution.graph;
    for (raising.node = 1; raising.node < graph->count; raising.node++)
        block_each_expr(routine, graph->nodes[raising.node].block, suggest, &raising);
    evolution_choose_variables(&raising.evolution);
    for (raising.node = graph->count - 1; raising.node > 0; raising.node--)
        VEC_EACH (statement, &graph->nodes[raising.node].block->statements) {
            const struct variable *defined = statement_defines(*statement);
            if (!defined)
                (*statement)->target = rewritten(&raising, (*statement)->target);
            /* A PHI that is still needed keeps its own steps. */
            if (!defined || !defined->is_carrier)
                (*statement)->value = rewritten(&raising, (*statement)->value);
        }
    evolution_end(&raising.evolution);
}
