/* Evaluates a routine in passes. The first takes each loop's PHIs as unknowns, and so finds their steps. The
 * others put the iteration numbers in, until what they guessed of the remaining PHIs holds. */
#include "recover/loops/evolution.h"

#include "recover/passes/ssa.h"

#include <assert.h>

enum { NEAREST_BRANCHES = 32 };

static struct block *block_on_the_way(struct routine *routine, struct block *target, uint32_t position)
{
    struct block *block = routine_new_block(routine, position);
    block->line = target->line;
    block_goto(block, target);
    return block;
}

static void redirect(struct block *from, const struct block *old, struct block *new)
{
    VEC_EACH (successor, &from->successors)
        if (*successor == old)
            *successor = new;
    vec_push(&new->predecessors, from);
}

static bool is_phi(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && statement->value->op == OP_DECL &&
           statement->value->variable->is_carrier && statement->value->variable->definitions > 1;
}

/* With several ways into a loop, each of its PHIs gets a PHI of its own in the preheader. */
static void merge_starts(struct routine *routine, const struct block *header, struct block *preheader)
{
    VEC_EACH (phi, &header->statements) {
        if (!is_phi(*phi))
            continue;
        struct variable *carrier = (*phi)->value->variable;
        struct variable *outer = routine_new_temporary(routine, carrier->type);
        struct variable *start = routine_new_temporary(routine, carrier->type);
        outer->is_carrier = start->is_intermediate = true;
        outer->origin = start->origin = carrier->origin;
        VEC_EACH (way, &preheader->predecessors)
            VEC_EACH (copy, &(*way)->statements)
                if (statement_defines(*copy) == carrier)
                    (*copy)->target = expr_variable(routine, outer);
        struct expr *value = expr_variable(routine, start);
        vec_push(&preheader->statements, statement_new(routine, STATEMENT_ASSIGN, value,
                                                       expr_variable(routine, outer), (*phi)->line));
        vec_push(&preheader->statements,
                 statement_new(routine, STATEMENT_ASSIGN, (*phi)->value, value, (*phi)->line));
    }
}

static bool is_plain_loop(const struct block_graph *graph, uint32_t node)
{
    const struct block *header = graph->nodes[node].block;
    if (!graph->nodes[node].is_header || header->exit == EXIT_COUNT || header->is_pinned)
        return false;
    VEC_EACH (entry, &graph->routine->entries)
        if (*entry == header)
            return false;
    VEC_EACH (way, &header->predecessors)
        if (graph->node_of[(*way)->id] == NO_ID)
            return false;
    return true;
}

/* Gives each loop one way in, and latches that do nothing but go back. */
static void normalise_loops(struct routine *routine)
{
    struct block_graph graph;
    block_graph_build(&graph, routine);
    for (uint32_t node = 1; node < graph.count; node++) {
        if (!is_plain_loop(&graph, node))
            continue;
        struct block *header = graph.nodes[node].block;
        struct block *preheader =
            block_on_the_way(routine, header, header->position - (header->position > 0));
        block_vec ways = {0};
        vec_push(&ways, preheader);
        VEC_EACH (way, &header->predecessors) {
            bool is_latch = block_graph_in_loop(&graph, node, graph.node_of[(*way)->id]);
            struct block *next = !is_latch ? preheader
                                 : (*way)->exit == EXIT_GOTO
                                     ? *way
                                     : block_on_the_way(routine, header, (*way)->position);
            if (next != *way)
                redirect(*way, header, next);
            if (is_latch)
                vec_push(&ways, next);
        }
        if (preheader->predecessors.count > 1)
            merge_starts(routine, header, preheader);
        header->predecessors.count = 0;
        VEC_EACH (way, &ways)
            vec_push(&header->predecessors, *way);
        vec_free(&ways);
    }
    block_graph_free(&graph);
}

static void find_loops(struct evolution *evolution)
{
    const struct block_graph *graph = &evolution->graph;
    evolution->loops = g_new0(struct evolving_loop, graph->count);
    for (uint32_t node = 1; node < graph->count; node++) {
        if (!is_plain_loop(graph, node))
            continue;
        struct evolving_loop *loop = &evolution->loops[node];
        const struct block *header = graph->nodes[node].block;
        loop->header = node;
        loop->preheader = header->predecessors.items[0];
        loop->counter = evolution_new_atom(evolution, (struct atom){.kind = ATOM_COUNTER, .node = node});
        for (uint32_t i = 1; i < header->predecessors.count; i++)
            vec_push(&loop->latches, header->predecessors.items[i]);
    }
}

static bool is_same_value(const struct expr *a, const struct expr *b)
{
    if (expr_is_read_only(a) && expr_is_read_only(b))
        return a->operands[0]->variable == b->operands[0]->variable;
    return a->op == OP_DECL && a->variable == b->variable;
}

/* For a PHI, GCC prefers a variable that a branch has just found equal to a constant over that constant. */
static struct expr *as_constant(struct evolution *evolution, struct expr *value, uint32_t node)
{
    const struct block_graph *graph = &evolution->graph;
    bool is_fixed =
        (value->op == OP_DECL && variable_is_register(value->variable)) || expr_is_read_only(value);
    for (unsigned steps = 0; is_fixed && node != ROOT_NODE && steps < NEAREST_BRANCHES; steps++) {
        const struct block *block = graph->nodes[node].block;
        const struct block *branch = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
        const struct expr *test =
            branch && branch->exit == EXIT_IF
                ? evolution_comparison(evolution, branch->condition, branch->successors.items[0] == block)
                : NULL;
        if (test && test->op == OP_EQUAL && is_same_value(test->operands[0], value) &&
            test->operands[1]->op == OP_INTEGER)
            return test->operands[1];
        node = graph->nodes[node].dominator;
    }
    return value;
}

static void find_phis(struct evolution *evolution)
{
    const struct block_graph *graph = &evolution->graph;
    for (uint32_t node = 1; node < graph->count; node++)
        VEC_EACH (statement, &graph->nodes[node].block->statements) {
            if (statement_defines(*statement))
                evolution->nodes[statement_defines(*statement)->id] = node;
            if (!is_phi(*statement) || !value_evolves((*statement)->target->type))
                continue;
            map_set(&evolution->phi_ids, (*statement)->value->variable->id, evolution->phis.count);
            vec_push(&evolution->phis, (struct phi){.statement = *statement, .node = node});
        }
    for (uint32_t node = 1; node < graph->count; node++)
        VEC_EACH (statement, &graph->nodes[node].block->statements) {
            const struct variable *carrier = statement_defines(*statement);
            uint32_t phi = carrier ? map_get(&evolution->phi_ids, carrier->id) : NO_ID;
            if (phi == NO_ID)
                continue;
            (*statement)->value = as_constant(evolution, (*statement)->value, node);
            vec_push(&evolution->phis.items[phi].incoming, (struct incoming){(*statement)->value, node});
        }
}

static struct evolved incoming_value(struct evolution *evolution, const struct incoming *incoming)
{
    return evolution_of(evolution, incoming->value, incoming->node);
}

static void find_step(struct evolution *evolution, struct phi *phi)
{
    struct variable *variable = phi->statement->target->variable;
    poly self = evolution->values[variable->id].poly;
    poly step = NULL;
    phi->stepping = (struct evolved){.is_exact = true};
    if (!evolution->loops[phi->node].header || variable->type.bytes < 4 || phi->incoming.count < 2 ||
        phi->incoming.items[0].node >= phi->node)
        return;
    for (uint32_t i = 1; i < phi->incoming.count; i++) {
        struct evolved next = incoming_value(evolution, &phi->incoming.items[i]);
        poly own = poly_wrap(evolution->arena, poly_add(evolution->arena, next.poly, self, -1),
                             variable->type.bytes);
        if (!own || (step && !poly_equal(step, own)) || phi->incoming.items[i].node < phi->node)
            return;
        step = own;
        phi->stepping.is_exact &= next.is_exact;
    }
    /* The source's own variables keep their part, unless they count. */
    bool is_counting = variable->type.kind == VALUE_INTEGER && poly_is_constant(step);
    if (evolution_is_invariant(evolution, step, phi->node) &&
        (is_counting || !variable_users_origin(variable)))
        phi->step = step;
}

static struct evolved of_induction(struct evolution *evolution, const struct phi *phi)
{
    struct arena *arena = evolution->arena;
    struct value_type type = phi->statement->target->type;
    struct evolved result = incoming_value(evolution, &phi->incoming.items[0]);
    result.is_exact &= phi->stepping.is_exact && type.kind == VALUE_INTEGER;
    poly step = poly_constant(arena, 0);
    for (uint32_t i = 0; i < phi->step->count; i++) {
        poly term = poly_constant(arena, phi->step->terms[i].coefficient);
        for (size_t k = 0; k < MOST_FACTORS && phi->step->terms[i].atoms[k]; k++) {
            uint32_t id = phi->step->terms[i].atoms[k];
            struct expr *factor = evolution->atoms.items[id].expr;
            struct evolved value = evolution_widen(evolution, evolution_of(evolution, factor, phi->node),
                                                   factor->type, type.bytes, phi->node);
            term = poly_multiply(arena, term, value.poly ? value.poly : poly_atom(arena, id));
            result.is_assumed |= value.is_assumed;
            result.is_exact &= value.is_exact;
        }
        step = poly_add(arena, step, term, 1);
    }
    result.poly =
        poly_add(arena, result.poly,
                 poly_multiply(arena, step, poly_atom(arena, evolution->loops[phi->node].counter)), 1);
    return result;
}

static poly shared_terms(struct arena *arena, poly a, poly b)
{
    poly shared = b ? poly_constant(arena, 0) : NULL;
    for (uint32_t i = 0; a && i < a->count; i++)
        if (poly_coefficient(b, a->terms[i]) == a->terms[i].coefficient)
            shared = poly_add(arena, shared, poly_term(arena, a->terms[i]), 1);
    return a ? shared : NULL;
}

/* What the edges that come earlier agree on; `is_whole` tells whether they are all, and all equal. */
static struct evolved agreement(struct evolution *evolution, const struct phi *phi, bool *is_whole)
{
    struct evolved common = {.is_exact = true};
    *is_whole = true;
    VEC_EACH (incoming, &phi->incoming) {
        if (incoming->node >= phi->node) {
            *is_whole = false;
            continue;
        }
        struct evolved own = incoming_value(evolution, incoming);
        bool is_first = incoming == phi->incoming.items;
        *is_whole &= is_first || poly_equal(own.poly, common.poly);
        common = (struct evolved){is_first ? own.poly : shared_terms(evolution->arena, common.poly, own.poly),
                                  common.is_exact && own.is_exact, common.is_assumed || own.is_assumed,
                                  common.is_from_address || own.is_from_address};
    }
    return common;
}

static bool is_cyclic(const struct phi *phi)
{
    return vec_last(&phi->incoming).node >= phi->node;
}

/* An address, or an offset that the optimiser made, becomes what its edges share plus a count of larger
 * units. */
static struct evolved of_reshaped(struct evolution *evolution, struct phi *phi, struct evolved common)
{
    struct arena *arena = evolution->arena;
    const struct variable *variable = phi->statement->target->variable;
    bool is_address = evolution_base(evolution, common.poly);
    phi->common = NULL;
    if (!evolution->rules.is_signed_only || !common.poly || phi->unit_limit < 0 ||
        variable->type.bytes != 8 ||
        (!is_address && (variable_users_origin(variable) || variable->type.kind == VALUE_POINTER ||
                         (is_cyclic(phi) && variable->type.kind == VALUE_INTEGER))))
        return (struct evolved){0};
    /* A loop's steps are not known yet, so the unit starts large and shrinks from pass to pass. */
    struct monomial factor = {.coefficient = !is_cyclic(phi) ? 0 : phi->unit_limit ? phi->unit_limit : 16};
    VEC_EACH (incoming, &phi->incoming) {
        poly own = incoming->node < phi->node
                       ? poly_add(arena, incoming_value(evolution, incoming).poly, common.poly, -1)
                       : poly_constant(arena, 0);
        if (!own || evolution_has_base(evolution, own))
            return (struct evolved){0};
        factor = poly_common_factor(own, factor);
    }
    if (!factor.coefficient ||
        (!is_address && factor.coefficient == 1 && !factor.atoms[0] && !common.poly->count))
        return (struct evolved){0};
    if (!phi->rest)
        phi->rest =
            routine_new_temporary(evolution->routine, value_type_of(VALUE_INTEGER, is_address ? 4 : 8));
    phi->rest->is_intermediate = true;
    phi->common = common.poly;
    phi->factor = factor;
    common.is_assumed |= is_cyclic(phi);
    common.is_exact &= !is_cyclic(phi);
    common.poly = poly_add(arena, common.poly,
                           poly_multiply(arena, poly_term(arena, factor),
                                         evolution_opaque(evolution, phi->rest, phi->node).poly),
                           1);
    return common;
}

static void evaluate_phi(struct evolution *evolution, struct phi *phi)
{
    struct variable *variable = phi->statement->target->variable;
    bool is_whole;
    struct evolved result = agreement(evolution, phi, &is_whole);
    if (!is_whole && evolution->is_first_pass)
        result.poly = NULL;
    else if (!is_whole)
        result = phi->step ? of_induction(evolution, phi) : of_reshaped(evolution, phi, result);
    if (!result.poly) {
        result = evolution_opaque(evolution, variable, phi->node);
        bool is_nonnegative = !evolution->is_first_pass && !is_cyclic(phi);
        VEC_EACH (incoming, &phi->incoming)
            is_nonnegative =
                is_nonnegative && evolution_is_nonnegative(evolution, incoming->value, incoming->node);
        evolution->atoms.items[result.poly->terms[0].atoms[0]].low = is_nonnegative ? 0 : INT64_MIN;
    }
    evolution->values[variable->id] = result;
}

static void evaluate(struct evolution *evolution)
{
    for (uint32_t node = 1; node < evolution->graph.count; node++)
        VEC_EACH (statement, &evolution->graph.nodes[node].block->statements) {
            const struct variable *variable = statement_defines(*statement);
            if (!variable || !variable_is_register(variable) || variable->definitions != 1 ||
                !value_evolves(variable->type))
                continue;
            uint32_t phi =
                is_phi(*statement) ? map_get(&evolution->phi_ids, (*statement)->value->variable->id) : NO_ID;
            if (phi != NO_ID && evolution->phis.items[phi].incoming.count)
                evaluate_phi(evolution, &evolution->phis.items[phi]);
            else
                evolution_assign(evolution, *statement, node);
        }
}

/* False if a loop's PHI takes steps that its unit does not divide. */
static bool check_units(struct evolution *evolution)
{
    bool holds = true;
    VEC_EACH (phi, &evolution->phis)
        for (uint32_t i = 0; phi->common && is_cyclic(phi) && i < phi->incoming.count; i++) {
            poly own = poly_add(evolution->arena, incoming_value(evolution, &phi->incoming.items[i]).poly,
                                phi->common, -1);
            int64_t unit = !own || evolution_has_base(evolution, own)
                               ? -1
                               : poly_common_factor(own, phi->factor).coefficient;
            if (unit != phi->factor.coefficient) {
                phi->unit_limit = unit;
                holds = false;
                break;
            }
        }
    return holds;
}

void evolution_begin(struct evolution *evolution, struct routine *routine, struct evolution_rules rules)
{
    assert(routine->is_ssa);
    routine_sweep(routine);
    normalise_loops(routine);
    routine_count(routine);
    uint32_t count = routine->variables.count;
    *evolution = (struct evolution){.routine = routine,
                                    .arena = &routine->arena,
                                    .rules = rules,
                                    .variable_count = count,
                                    .nodes = g_new0(uint32_t, count + 1),
                                    .values = g_new0(struct evolved, count + 1),
                                    .is_first_pass = true};
    block_graph_build(&evolution->graph, routine);
    evolution_new_atom(evolution, (struct atom){0});
    find_loops(evolution);
    find_phis(evolution);
    evaluate(evolution);
    VEC_EACH (phi, &evolution->phis)
        find_step(evolution, phi);
    evolution->is_first_pass = false;
    do
        evaluate(evolution);
    while (!check_units(evolution));
    evolution_find_forms(evolution);
}

void evolution_free(struct evolution *evolution)
{
    for (uint32_t node = 0; node < evolution->graph.count; node++) {
        vec_free(&evolution->loops[node].latches);
        vec_free(&evolution->loops[node].exits);
        vec_free(&evolution->loops[node].tests);
        vec_free(&evolution->loops[node].needless_tests);
        vec_free(&evolution->loops[node].suggestions);
    }
    VEC_EACH (phi, &evolution->phis)
        vec_free(&phi->incoming);
    vec_free(&evolution->phis);
    vec_free(&evolution->atoms);
    map_free(&evolution->atom_ids);
    map_free(&evolution->phi_ids);
    block_graph_free(&evolution->graph);
    g_free(evolution->loops);
    g_free(evolution->nodes);
    g_free(evolution->values);
}
