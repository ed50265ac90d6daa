/* Proves that a polynomial is not negative, from the branches and loops that dominate it.
 *
 * The search is not analysis/terms/prover.h, because what is proved shapes the recovered text. That prover
 * also follows chains of more than LONGEST_CHAIN facts, and so would change some loops' bounds and tests. */
#include "recover/loops/evolution.h"
#include "recover/passes/ssa.h"

enum { MOST_FACTS = 48, MOST_DOMINATORS = 200, LONGEST_CHAIN = 3, DEEPEST_CONDITION = 6 };

struct known_bounds {
    struct evolution *evolution;
    uint32_t count, nonzero_count;
    poly nonnegative[MOST_FACTS], nonzero[MOST_FACTS];
};

/* The value of a logical temporary, which cannot have changed. */
static struct expr *looked_through(struct expr *expr)
{
    for (unsigned hops = 0; hops < DEEPEST_CONDITION && expr->type.kind == VALUE_LOGICAL; hops++) {
        const struct variable *variable = expr->variable;
        if (expr->op == OP_CONVERT && expr->operands[0]->type.kind == VALUE_LOGICAL)
            expr = expr->operands[0];
        else if (expr->op == OP_DECL && variable_is_register(variable) && variable->definitions == 1)
            expr = variable->definition->value;
    }
    return expr;
}

/* Strips negations, and comparisons of a logical value with a constant. */
static struct expr *bare_condition(struct expr *condition, bool *truth)
{
    for (unsigned hops = 0; hops < DEEPEST_CONDITION; hops++) {
        condition = looked_through(condition);
        bool is_test = (condition->op == OP_EQUAL || condition->op == OP_NOT_EQUAL) &&
                       condition->operands[0]->type.kind == VALUE_LOGICAL &&
                       condition->operands[1]->op == OP_INTEGER;
        if (!is_test && condition->op != OP_NOT && condition->op != OP_BIT_NOT)
            break;
        *truth ^= !is_test || (condition->op == OP_EQUAL) != (condition->operands[1]->integer != 0);
        condition = condition->operands[0];
    }
    return condition;
}

struct expr *evolution_comparison(struct evolution *evolution, struct expr *condition, bool truth)
{
    condition = bare_condition(condition, &truth);
    if (condition->op < OP_LESS || condition->op > OP_NOT_EQUAL ||
        !value_evolves(condition->operands[0]->type))
        return NULL;
    return truth ? condition : expr_negate(evolution->routine, condition);
}

static void add_fact(struct known_bounds *facts, poly nonnegative)
{
    if (nonnegative && facts->count < MOST_FACTS)
        facts->nonnegative[facts->count++] = nonnegative;
}

static void add_condition(struct known_bounds *facts, struct expr *condition, bool truth, unsigned depth)
{
    struct evolution *evolution = facts->evolution;
    struct arena *arena = evolution->arena;
    condition = bare_condition(condition, &truth);
    if (condition->op == (truth ? OP_BIT_AND : OP_BIT_OR) && depth < DEEPEST_CONDITION) {
        add_condition(facts, condition->operands[0], truth, depth + 1);
        add_condition(facts, condition->operands[1], truth, depth + 1);
    }
    const struct expr *test = evolution_comparison(evolution, condition, truth);
    /* Only leaves, whose polynomials take no proof of their own. */
    if (!test || test->operands[0]->op == OP_CONVERT || test->operands[1]->op == OP_CONVERT)
        return;
    struct evolved left = evolution_of(evolution, test->operands[0], ROOT_NODE);
    struct evolved right = evolution_of(evolution, test->operands[1], ROOT_NODE);
    poly difference = poly_add(arena, left.poly, right.poly, -1);
    if (!difference || left.is_assumed || right.is_assumed)
        return;
    if (test->op == OP_NOT_EQUAL && facts->nonzero_count < MOST_FACTS)
        facts->nonzero[facts->nonzero_count++] = difference;
    if (!left.is_exact || !right.is_exact)
        return;
    if (test->op == OP_GREATER || test->op == OP_GREATER_EQUAL || test->op == OP_EQUAL)
        add_fact(facts, poly_plus(arena, difference, -(test->op == OP_GREATER)));
    if (test->op == OP_LESS || test->op == OP_LESS_EQUAL || test->op == OP_EQUAL)
        add_fact(facts, poly_plus(arena, poly_scale(arena, difference, -1), -(test->op == OP_LESS)));
}

static void gather(struct known_bounds *facts, uint32_t node)
{
    struct evolution *evolution = facts->evolution;
    const struct block_graph *graph = &evolution->graph;
    for (uint32_t at = node, steps = 0; at != ROOT_NODE && steps < MOST_DOMINATORS;
         at = graph->nodes[at].dominator, steps++) {
        const struct block *block = graph->nodes[at].block;
        const struct block *branch = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
        if (branch && branch->exit == EXIT_IF)
            add_condition(facts, branch->condition, branch->successors.items[0] == block, 0);
        const struct evolving_loop *loop = &evolution->loops[at];
        if (loop->form == LOOP_BOTTOM && !loop->needs_clamp)
            add_fact(facts, poly_add(evolution->arena, loop->span, poly_atom(evolution->arena, loop->counter),
                                     -loop->stride));
    }
}

/* By the bounds of the atoms alone. */
static bool is_evident(const struct evolution *evolution, poly value)
{
    int64_t least = 0;
    for (uint32_t i = 0; i < value->count; i++) {
        int64_t term = value->terms[i].coefficient;
        for (size_t k = 0; k < MOST_FACTORS && value->terms[i].atoms[k]; k++) {
            int64_t low = evolution->atoms.items[value->terms[i].atoms[k]].low;
            if (low < 0 || value->terms[i].coefficient < 0 || __builtin_mul_overflow(term, low, &term))
                return false;
        }
        if (__builtin_add_overflow(least, term, &least))
            return false;
    }
    return least >= 0;
}

/* A term that keeps the polynomial from being evident; NULL if only the constant does. */
static const struct monomial *obstacle(const struct evolution *evolution, poly value)
{
    for (uint32_t i = 0; i < value->count && value->terms[i].atoms[0]; i++)
        if (!is_evident(evolution, poly_term(evolution->arena, value->terms[i])))
            return &value->terms[i];
    return value->terms[0].atoms[0] ? &value->terms[0] : NULL;
}

static bool follows(const struct known_bounds *facts, poly value, unsigned depth)
{
    struct arena *arena = facts->evolution->arena;
    if (!value || is_evident(facts->evolution, value))
        return value != NULL;
    const struct monomial *term = depth ? obstacle(facts->evolution, value) : NULL;
    for (uint32_t i = 0; term && i < facts->count; i++) {
        int64_t own = poly_coefficient(facts->nonnegative[i], *term);
        if (own && term->coefficient != INT64_MIN && term->coefficient % own == 0 &&
            term->coefficient / own > 0 &&
            follows(facts, poly_add(arena, value, facts->nonnegative[i], -(term->coefficient / own)),
                    depth - 1))
            return true;
    }
    return false;
}

bool evolution_proves(struct evolution *evolution, poly nonnegative, uint32_t node)
{
    if (!nonnegative || poly_is_constant(nonnegative) || is_evident(evolution, nonnegative))
        return nonnegative && is_evident(evolution, nonnegative);
    struct known_bounds facts = {.evolution = evolution};
    gather(&facts, node);
    for (uint32_t i = 0; i < facts.nonzero_count; i++)
        for (int sign = -1; sign <= 1; sign += 2) {
            poly side = poly_scale(evolution->arena, facts.nonzero[i], sign);
            if (follows(&facts, side, 1))
                add_fact(&facts, poly_plus(evolution->arena, side, -1));
        }
    return follows(&facts, nonnegative, LONGEST_CHAIN);
}

bool evolution_is_nonnegative(struct evolution *evolution, struct expr *expr, uint32_t node)
{
    struct evolved value = evolution_of(evolution, expr, node);
    bool is_signed = expr->type.kind == VALUE_INTEGER ? value.is_exact : evolution->rules.is_signed_only;
    return is_signed && !value.is_assumed && (expr->type.bytes >= 4 || expr->type.kind == VALUE_INTEGER) &&
           evolution_proves(evolution, value.poly, node);
}
