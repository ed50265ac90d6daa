/* Which loops are counted, how far, and by which variable. */
#include "recover/loops/evolution.h"
#include "recover/passes/ssa.h"

enum { LONGEST_BODY = 40 };

static uint32_t enclosing(const struct block_graph *graph, uint32_t header)
{
    return graph->nodes[header].outer;
}

static bool block_has_call(const struct block *block)
{
    VEC_EACH (statement, &block->statements)
        if ((*statement)->kind == STATEMENT_KEYWORD || ((*statement)->value && (*statement)->value->has_call))
            return true;
    return block->exit == EXIT_LABELS;
}

static bool leaves(const struct block_graph *graph, uint32_t header, const struct block *target)
{
    return graph->node_of[target->id] == NO_ID ||
           !block_graph_in_loop(graph, header, graph->node_of[target->id]);
}

static void survey(struct evolution *evolution)
{
    const struct block_graph *graph = &evolution->graph;
    for (uint32_t node = 1; node < graph->count; node++) {
        const struct block *block = graph->nodes[node].block;
        bool has_call = block_has_call(block);
        uint32_t innermost = graph->nodes[node].loop;
        if (innermost != ROOT_NODE && block->exit == EXIT_IF &&
            (leaves(graph, innermost, block->successors.items[0]) ||
             leaves(graph, innermost, block->successors.items[1])))
            vec_push(&evolution->loops[innermost].exits, graph->nodes[node].block);
        for (uint32_t header = graph->nodes[node].loop; header != ROOT_NODE;
             header = enclosing(graph, header)) {
            evolution->loops[header].has_call |= has_call;
            VEC_EACH (successor, &block->successors)
                evolution->loops[header].exit_count += leaves(graph, header, *successor);
        }
    }
}

/* Whether one more run of a value, after the last iteration, could do no harm. */
static bool is_harmless(const struct expr *value)
{
    if (value->op == OP_CALL || value->op == OP_MEMORY || value->op == OP_INDEX || value->op == OP_DIVIDE ||
        value->op == OP_REMAINDER)
        return expr_is_read_only(value);
    for (uint32_t i = 0; i < value->count; i++)
        if (value->operands[i] && !is_harmless(value->operands[i]))
            return false;
    return true;
}

static bool only_computes(const struct block *block, bool may_load)
{
    VEC_EACH (statement, &block->statements) {
        const struct variable *variable = statement_defines(*statement);
        if (!variable || !variable_is_register(variable) || (*statement)->kind != STATEMENT_ASSIGN ||
            (may_load ? (*statement)->value->has_call : !is_harmless((*statement)->value)))
            return false;
    }
    return true;
}

/* The loop goes on past the test until `counter * stride` is `span`, or with `is_ordered`, while it is at
 * most that. */
struct bound {
    poly span;
    int64_t stride;
    bool is_ordered;
    struct block *after;
};

static bool can_compare(struct evolution *evolution, const struct expr *test, const struct evolved *sides,
                        uint32_t node)
{
    struct value_type type = test->operands[0]->type;
    if (test->op == OP_NOT_EQUAL)
        return evolution->rules.is_signed_only || type.bytes == 8 || (sides[0].is_exact && sides[1].is_exact);
    if (type.kind == VALUE_INTEGER)
        return sides[0].is_exact && sides[1].is_exact && !sides[0].is_assumed && !sides[1].is_assumed;
    return evolution_is_nonnegative(evolution, test->operands[0], node) &&
           evolution_is_nonnegative(evolution, test->operands[1], node);
}

static struct bound bound_of(struct evolution *evolution, const struct evolving_loop *loop,
                             const struct block *block)
{
    struct arena *arena = evolution->arena;
    const struct block_graph *graph = &evolution->graph;
    uint32_t node = graph->node_of[block->id];
    if (block->exit != EXIT_IF || graph->nodes[node].loop != loop->header)
        return (struct bound){0};
    bool stays_if = leaves(graph, loop->header, block->successors.items[1]);
    const struct expr *test = evolution_comparison(evolution, block->condition, stays_if);
    if (!test || test->op == OP_EQUAL || stays_if == leaves(graph, loop->header, block->successors.items[0]))
        return (struct bound){0};
    struct evolved sides[] = {evolution_of(evolution, test->operands[0], node),
                              evolution_of(evolution, test->operands[1], node)};
    poly gap = poly_add(arena, sides[0].poly, sides[1].poly, -1);
    if (!gap || evolution_has_base(evolution, gap) || !can_compare(evolution, test, sides, node))
        return (struct bound){0};
    poly counter = poly_atom(arena, loop->counter);
    if (test->op == OP_NOT_EQUAL) {
        /* A pointer's step may be a stride, which the distance then has as a factor. */
        gap = sides[0].is_exact && sides[1].is_exact ? gap
                                                     : poly_wrap(arena, gap, test->operands[0]->type.bytes);
        gap = poly_quotient(arena, gap,
                            poly_constant(arena, poly_common_factor(gap, (struct monomial){0}).coefficient));
        gap = poly_scale(arena, gap, poly_coefficient(gap, counter->terms[0]) < 0 ? -1 : 1);
    } else {
        gap = poly_scale(arena, gap, test->op == OP_LESS || test->op == OP_LESS_EQUAL ? 1 : -1);
        gap = poly_plus(arena, gap, test->op == OP_LESS || test->op == OP_GREATER);
    }
    int64_t stride = poly_coefficient(gap, counter->terms[0]);
    poly span = poly_add(arena, poly_scale(arena, counter, stride), gap, -1);
    if (stride <= 0 || stride > INT16_MAX || !evolution_is_invariant(evolution, span, loop->header))
        return (struct bound){0};
    return (struct bound){span, stride, test->op != OP_NOT_EQUAL, block->successors.items[stays_if]};
}

/* Of the source's loop that starts `back` lines before the test; else NO_ID. */
static uint32_t source_variable(const struct evolution *evolution, const struct evolving_loop *loop,
                                uint32_t back)
{
    const struct block *test =
        loop->tests.count ? loop->tests.items[0] : evolution->graph.nodes[loop->header].block;
    return evolution->rules.loop_variables && back <= test->line
               ? map_get(evolution->rules.loop_variables, test->line - back)
               : NO_ID;
}

/* A vectorised loop's test is on a line of its body. A nearer loop of which no trace is left was likely
 * unrolled. */
static struct variable *namesake(const struct evolution *evolution, const struct evolving_loop *loop)
{
    struct variable *nearest = NULL;
    for (uint32_t back = 0; back <= LONGEST_BODY; back++) {
        uint32_t id = source_variable(evolution, loop, back);
        struct variable *variable = id == NO_ID ? NULL : evolution->routine->variables.items[id];
        bool is_left = variable && back == 0;
        for (uint32_t i = 0; variable && !is_left && i < evolution->phis.count; i++)
            is_left = evolution->phis.items[i].statement->target->variable->origin == variable;
        if (is_left)
            return variable;
        nearest = nearest ? nearest : variable;
    }
    return nearest;
}

/* A test for equality counts only if the loop cannot start beyond its end, or step over it, and leave another
 * way. */
static bool meets_its_end(struct evolution *evolution, const struct evolving_loop *loop, struct bound bound)
{
    if (bound.is_ordered || source_variable(evolution, loop, 0) != NO_ID)
        return true;
    return (loop->exit_count == loop->tests.count && !loop->has_call) ||
           (bound.stride == 1 && evolution_proves(evolution, bound.span, loop->header));
}

static bool is_among(const block_vec *blocks, const struct block *block)
{
    VEC_EACH (known, blocks)
        if (*known == block)
            return true;
    return false;
}

/* Whether an iteration can end without passing one of the loop's tests. */
static bool can_avoid_tests(const struct block_graph *graph, const struct evolving_loop *loop)
{
    struct map seen = {0};
    block_vec pending = {0};
    VEC_EACH (latch, &loop->latches)
        vec_push(&pending, *latch);
    bool is_avoided = false;
    while (pending.count && !is_avoided) {
        const struct block *block = vec_pop(&pending);
        if (graph->node_of[block->id] == NO_ID || is_among(&loop->tests, block) || !map_add(&seen, block->id))
            continue;
        is_avoided = graph->node_of[block->id] == loop->header;
        VEC_EACH (way, &block->predecessors)
            vec_push(&pending, *way);
    }
    vec_free(&pending);
    map_free(&seen);
    return is_avoided;
}

static bool ends_iteration(const struct evolving_loop *loop, const struct block *test)
{
    VEC_EACH (successor, &test->successors)
        if (is_among(&loop->latches, *successor))
            return (*successor)->predecessors.count == 1 && only_computes(*successor, false) &&
                   !(*successor)->is_pinned;
    return false;
}

/* Jump threading copies a loop's test into the branches of its body. */
static bool try_bottom(struct evolution *evolution, struct evolving_loop *loop)
{
    struct bound bound = {0};
    for (uint32_t i = loop->exits.count; i-- > 0;) {
        struct block *test = loop->exits.items[i];
        struct bound own = bound_of(evolution, loop, test);
        bound = bound.span ? bound : own;
        if (!poly_equal(own.span, bound.span) || own.stride != bound.stride ||
            own.is_ordered != bound.is_ordered)
            continue;
        vec_push(&loop->tests, test);
        if (own.after == bound.after && ends_iteration(loop, test))
            vec_push(&loop->needless_tests, test);
    }
    const struct block *header = evolution->graph.nodes[loop->header].block;
    if (!bound.span ||
        (loop->tests.items[0] == header && !loop->needless_tests.count && only_computes(header, true)) ||
        can_avoid_tests(&evolution->graph, loop) || !meets_its_end(evolution, loop, bound))
        return false;
    loop->span = poly_plus(evolution->arena, bound.span, bound.is_ordered ? bound.stride : 0);
    loop->stride = bound.stride;
    loop->after = bound.after;
    loop->ends_exactly = !bound.is_ordered && loop->exit_count == loop->tests.count;
    loop->needs_clamp = bound.is_ordered && !evolution_proves(evolution, loop->span, loop->header);
    loop->form = LOOP_BOTTOM;
    return true;
}

static bool try_top(struct evolution *evolution, struct evolving_loop *loop)
{
    struct block *header = evolution->graph.nodes[loop->header].block;
    struct bound bound = bound_of(evolution, loop, header);
    loop->tests.count = loop->needless_tests.count = 0;
    vec_push(&loop->tests, header);
    vec_push(&loop->needless_tests, header);
    if (!bound.span || !only_computes(header, true) || !meets_its_end(evolution, loop, bound))
        return false;
    loop->span = poly_plus(evolution->arena, bound.span, bound.is_ordered ? 0 : -bound.stride);
    loop->stride = bound.stride;
    loop->after = bound.after;
    loop->form = LOOP_TOP;
    return true;
}

/* The optimiser writes N > 0 as N != 0 where N is not negative. In the first form it may prove needless. */
static void order_guard(struct evolution *evolution, const struct evolving_loop *loop)
{
    const struct block *block = loop->preheader;
    while (block->predecessors.count == 1 && block->predecessors.items[0]->exit == EXIT_GOTO)
        block = block->predecessors.items[0];
    struct block *branch = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    bool truth = branch && branch->successors.items[0] == block;
    struct expr *test =
        branch && branch->exit == EXIT_IF ? evolution_comparison(evolution, branch->condition, truth) : NULL;
    if (!test || test->op != OP_NOT_EQUAL || test->operands[0]->type.kind != VALUE_INTEGER)
        return;
    uint32_t node = evolution->graph.node_of[branch->id];
    struct evolved sides[] = {evolution_of(evolution, test->operands[0], node),
                              evolution_of(evolution, test->operands[1], node)};
    for (size_t i = 0;
         i < 2 && sides[0].is_exact && sides[1].is_exact && !sides[0].is_assumed && !sides[1].is_assumed; i++)
        if (evolution_proves(evolution, poly_add(evolution->arena, sides[i].poly, sides[!i].poly, -1),
                             node)) {
            struct expr *ordered =
                expr_new(evolution->routine, i ? OP_LESS : OP_GREATER, test->type, 2, test->operands);
            branch->condition = truth ? ordered : expr_negate(evolution->routine, ordered);
            return;
        }
}

void evolution_find_forms(struct evolution *evolution)
{
    survey(evolution);
    for (uint32_t node = 1; node < evolution->graph.count; node++) {
        struct evolving_loop *loop = &evolution->loops[node];
        if (!loop->header)
            continue;

        if (!try_bottom(evolution, loop) && !try_top(evolution, loop))
            loop->stride = 1;
        if (loop->form == LOOP_BOTTOM)
            order_guard(evolution, loop);
    }
}

void evolution_suggest(struct evolution *evolution, poly subscript)
{
    struct arena *arena = evolution->arena;
    uint32_t header = ROOT_NODE;
    POLY_EACH_ATOM (atom, subscript)
        if (evolution->atoms.items[*atom].kind == ATOM_COUNTER)
            header = MAX(header, evolution->atoms.items[*atom].node);
    struct evolving_loop *loop = &evolution->loops[header];
    struct monomial counter = {.atoms = {loop->counter}};
    struct suggestion own = {poly_constant(arena, 0),
                             header == ROOT_NODE ? 0 : poly_coefficient(subscript, counter), 1};
    if (!own.step || own.step % loop->stride || own.step > INT16_MAX || own.step < -INT16_MAX)
        return;
    for (uint32_t i = 0; i < subscript->count; i++)
        if (evolution_is_invariant(evolution, poly_term(arena, subscript->terms[i]), header))
            own.first = poly_add(arena, own.first, poly_term(arena, subscript->terms[i]), 1);
    VEC_EACH (known, &loop->suggestions)
        if (known->step == own.step && poly_equal(known->first, own.first)) {
            known->votes++;
            return;
        }
    if (loop->suggestions.count < MOST_MONOMIALS)
        vec_push(&loop->suggestions, own);
}

/* Prefers short bounds, small steps, and the lowest of the subscripts of an unrolled loop. */
static int64_t merit(struct evolution *evolution, const struct evolving_loop *loop,
                     const struct suggestion *suggestion)
{
    poly last = poly_add(evolution->arena, suggestion->first, loop->span, suggestion->step / loop->stride);
    int64_t terms = (int64_t)suggestion->first->count + (last ? last->count : 0);
    if (ABS(suggestion->step) > 1)
        terms -= (poly_constant_term(suggestion->first) != 0) + (poly_constant_term(last) != 0);
    int64_t offset = CLAMP(poly_constant_term(suggestion->first), -31, 31) * (suggestion->step > 0 ? 1 : -1);
    return 64 * (MIN(suggestion->votes, 2) - 2 * terms - 8 * (ABS(suggestion->step) > loop->stride) -
                 3 * (suggestion->step < 0 && poly_is_constant(suggestion->first))) -
           offset;
}

static void consider_own(struct evolution *evolution, struct phi *phi)
{
    struct evolving_loop *loop = &evolution->loops[phi->node];
    const struct variable *variable = phi->statement->target->variable;
    struct evolved value = evolution->values[variable->id];
    int64_t step = phi->step && poly_is_constant(phi->step) ? poly_constant_term(phi->step) : 0;
    if (!step || step % loop->stride || !variable_users_origin(variable) || !value.is_exact ||
        !poly_mentions(value.poly, loop->counter))
        return;
    if (loop->own && variable->origin->id != source_variable(evolution, loop, 0))
        return;
    loop->own = phi;
    loop->step = step;
    loop->first =
        poly_substitute(evolution->arena, value.poly, loop->counter, poly_constant(evolution->arena, 0));
}

static void make_variable(struct evolution *evolution, struct evolving_loop *loop)
{
    struct routine *routine = evolution->routine;
    if (loop->own && loop->form == LOOP_OPEN) {
        loop->variable = loop->own->statement->target->variable;
    } else if (loop->own) {
        loop->variable = routine_new_temporary(routine, loop->own->statement->target->type);
        loop->variable->origin = loop->own->statement->target->variable->origin;
    } else {
        /* Only a trip count that was written in 32 bits is known to fit them. */
        bool is_narrow = evolution->rules.is_signed_only &&
                         evolution_type(evolution, loop->first).bytes == 4 &&
                         evolution_type(evolution, loop->span).bytes == 4;
        loop->variable = routine_new_temporary(routine, value_type_of(VALUE_INTEGER, is_narrow ? 4 : 8));
        loop->variable->origin = namesake(evolution, loop);
    }
    loop->variable->is_intermediate = true;
    loop->value = evolution_new_atom(
        evolution, (struct atom){.expr = expr_variable(routine, loop->variable), .node = loop->header});
}

void evolution_choose_variables(struct evolution *evolution)
{
    VEC_EACH (phi, &evolution->phis)
        consider_own(evolution, phi);
    for (uint32_t node = 1; node < evolution->graph.count; node++) {
        struct evolving_loop *loop = &evolution->loops[node];
        if (!loop->header)
            continue;
        struct suggestion best = {poly_constant(evolution->arena, evolution->rules.is_signed_only),
                                  loop->stride, 0};
        VEC_EACH (suggestion, &loop->suggestions)
            if (!best.votes || merit(evolution, loop, suggestion) > merit(evolution, loop, &best))
                best = *suggestion;
        if (!loop->own) {
            loop->first = best.first;
            loop->step = best.step;
        }
        make_variable(evolution, loop);
    }
}
