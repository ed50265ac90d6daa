/* Rewrites all that optimised code does with addresses. An access to a numeric array becomes an EXPR_ELEMENT.
 * Any other address becomes a base plus bytes, and one that is only compared becomes a number. The pointers
 * are then unused. */
#include "recover/fortran/values/addressing.h"
#include "recover/fortran/values/raise.h"
#include "recover/passes/ssa.h"

/* Different arrays do not overlap, so for comparing addresses they may as well be this far apart. */
#define BASE_DISTANCE (INT64_C(1) << 40)

static bool find_element(struct addressing *addressing, struct expr *expr, struct subscripts *found)
{
    struct evolution *evolution = &addressing->evolution;
    bool is_access = expr->op == OP_MEMORY || expr->op == OP_INDEX;
    if (is_access && expr->type.kind != VALUE_VOID && expr->type.kind < VALUE_TEXT)
        return addressing_subscripts(addressing, evolution_address(evolution, expr, addressing->node),
                                     expr->type, found);
    return false;
}

static bool find_passed_element(struct addressing *addressing, struct expr *pointer, struct subscripts *found)
{
    poly address = evolution_of(&addressing->evolution, pointer, addressing->node).poly;
    return address && address->count > 1 &&
           addressing_subscripts(addressing, address, (struct value_type){0}, found);
}

static void suggest(void *context, struct expr **at)
{
    struct addressing *addressing = context;
    struct expr *expr = *at;
    struct subscripts found;
    if (!expr)
        return;
    if (find_element(addressing, expr, &found)) {
        for (uint32_t k = 0; k < found.array->rank; k++)
            evolution_suggest(&addressing->evolution, found.values[k]);
        return;
    }
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr->op == OP_CALL && find_passed_element(addressing, expr->operands[i], &found))
            for (uint32_t k = 0; k < found.array->rank; k++)
                evolution_suggest(&addressing->evolution, found.values[k]);
        else
            suggest(context, &expr->operands[i]);
}

static bool has_pointer_register(const struct expr *expr)
{
    for (uint32_t i = 0; expr && i < expr->count; i++)
        if (has_pointer_register(expr->operands[i]))
            return true;
    return expr && expr->op == OP_DECL && variable_is_register(expr->variable) &&
           (expr->type.kind == VALUE_POINTER || expr->type.bytes == 8);
}

static struct expr *as_number(struct addressing *addressing, poly value)
{
    struct evolution *evolution = &addressing->evolution;
    poly number = value;
    POLY_EACH_ATOM (atom, value)
        if (evolution->atoms.items[*atom].kind == ATOM_BASE)
            number =
                poly_substitute(evolution->arena, number, *atom,
                                poly_constant(evolution->arena,
                                              BASE_DISTANCE * map_intern(&addressing->base_numbers, *atom)));
    return evolution_expr(evolution, number, value_type_of(VALUE_INTEGER, 8), addressing->node);
}

/* An address that is compared, or of which the greater is taken, is a signed distance from its base. */
static struct expr *on_addresses(struct addressing *addressing, struct expr *expr)
{
    struct evolution *evolution = &addressing->evolution;
    struct routine *routine = evolution->routine;
    bool compares = expr->op >= OP_LESS && expr->op <= OP_NOT_EQUAL;
    if ((!compares && expr->op != OP_MIN && expr->op != OP_MAX) || expr_is_integer(expr->operands[1], 0))
        return NULL;
    poly left = evolution_of(evolution, expr->operands[0], addressing->node).poly;
    poly right = evolution_of(evolution, expr->operands[1], addressing->node).poly;
    if (!left || !right ||
        (expr->operands[0]->type.kind != VALUE_POINTER &&
         !(evolution_has_base(evolution, left) && evolution_has_base(evolution, right))))
        return NULL;
    poly gap = poly_add(evolution->arena, left, right, -1);
    if (compares && gap && gap->count && !evolution_has_base(evolution, gap)) {
        gap = poly_quotient(
            evolution->arena, gap,
            poly_constant(evolution->arena, poly_common_factor(gap, (struct monomial){0}).coefficient));
        right = poly_constant(evolution->arena, -poly_constant_term(gap));
        left = poly_add(evolution->arena, gap, right, 1);
    }
    struct expr *sides[] = {as_number(addressing, left), as_number(addressing, right)};
    return sides[0] && sides[1]
               ? expr_new(routine, expr->op, compares ? expr->type : sides[0]->type, 2, sides)
               : NULL;
}

static struct expr *rewritten(struct addressing *addressing, struct expr *expr, bool is_argument);

static struct expr *rewritten_operands(struct addressing *addressing, struct expr *expr)
{
    g_autofree struct expr **operands = g_new(struct expr *, expr->count + 1);
    bool is_changed = false;
    /* The library's memory functions count in bytes, which only adjustable strides make hard to split. */
    bool counts_bytes = g_str_has_prefix(expr_callee(expr), "mem");
    for (uint32_t i = 0; i < expr->count; i++) {
        struct subscripts found;
        bool passes_elements =
            expr->op == OP_CALL &&
            (!counts_bytes || (expr->operands[i]->type.kind == VALUE_POINTER &&
                               find_passed_element(addressing, expr->operands[i], &found) &&
                               found.array->is_indirect && found.array->rank > 1));
        operands[i] = rewritten(addressing, expr->operands[i], passes_elements);
        is_changed |= operands[i] != expr->operands[i];
    }
    return is_changed ? expr_rebuild(&addressing->f->routine, expr, operands) : expr;
}

static struct expr *rewritten(struct addressing *addressing, struct expr *expr, bool is_argument)
{
    struct evolution *evolution = &addressing->evolution;
    struct routine *routine = evolution->routine;
    struct subscripts found;
    if (!expr || expr->is_raised)
        return expr;
    if (find_element(addressing, expr, &found))
        return addressing_element(addressing, &found);
    if (is_argument && expr->type.kind == VALUE_POINTER && find_passed_element(addressing, expr, &found))
        return EXPR(routine, OP_ADDRESS, expr->type, addressing_element(addressing, &found));
    struct expr *result = expr->count == 2 ? on_addresses(addressing, expr) : NULL;
    if (result)
        return result;
    struct evolved value =
        has_pointer_register(expr) ? evolution_of(evolution, expr, addressing->node) : (struct evolved){0};
    if (value.poly && expr->type.kind == VALUE_POINTER)
        result = evolution_pointer(evolution, value.poly, expr->type, addressing->node);
    else if (value.poly && value.is_from_address && (result = as_number(addressing, value.poly)))
        result = EXPR(routine, OP_CONVERT, expr->type, result);
    return result ? result : addressing_signed(addressing, expr, rewritten_operands(addressing, expr));
}

static void rewrite(void *context, struct expr **expr)
{
    *expr = rewritten(context, *expr, false);
}

static void rewrite_block(struct addressing *addressing, struct block *block)
{
    addressing->f->routine.line = block->line;
    rewrite(addressing, &block->condition);
    for (uint32_t i = block->statements.count + 1; i-- > 0;) {
        struct statement *statement = i < block->statements.count  ? block->statements.items[i]
                                      : block->exit == EXIT_LABELS ? block->statement
                                                                   : NULL;
        if (!statement || statement->kind == STATEMENT_NONE)
            continue;
        addressing->f->routine.line = statement->line;
        if (!statement_defines(statement))
            rewrite(addressing, &statement->target);
        rewrite(addressing, &statement->value);
    }
}

/* The greater of two addresses is only ever compared, so it is a number from the start. */
static void retype_extremes(struct routine *routine)
{
    VEC_EACH (entry, &routine->variables) {
        struct variable *variable = *entry;
        unsigned op = variable->definitions == 1 ? variable->definition->value->op : OP_NONE;
        if (variable_is_register(variable) && variable->type.kind == VALUE_POINTER &&
            (op == OP_MIN || op == OP_MAX) && variable->leaf)
            variable->leaf->type = variable->type = value_type_of(VALUE_INTEGER, 8);
    }
}

void fortran_raise_addresses(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct addressing addressing = {.f = f};
    addressing_share_dummies(&addressing);
    retype_extremes(routine);
    evolution_begin(&addressing.evolution, routine, (struct evolution_rules){true, &f->do_variables});
    const struct block_graph *graph = &addressing.evolution.graph;
    for (addressing.node = 1; addressing.node < graph->count; addressing.node++)
        block_each_expr(routine, graph->nodes[addressing.node].block, suggest, &addressing);
    evolution_choose_variables(&addressing.evolution);
    /* Backwards, so that the conditions that proofs rest on are still as they were analysed. */
    for (addressing.node = graph->count - 1; addressing.node > 0; addressing.node--)
        rewrite_block(&addressing, graph->nodes[addressing.node].block);
    VEC_EACH (block, &routine->blocks)
        if (graph->node_of[(*block)->id] == NO_ID)
            rewrite_block(&addressing, *block);
    evolution_end(&addressing.evolution);
    map_free(&addressing.entry_values);
    map_free(&addressing.base_numbers);
}
