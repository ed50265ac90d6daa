/* Carries facts forwards through a function until they settle, and then judges each checked call by them. */
#include "throws/checks/guards/guards.h"

#include "throws/checks/guards/function.h"
#include "throws/checks/guards/order.h"

/* After this many changes a block's facts may only shrink, so that the search ends. */
enum { MOST_REVISIONS = 12 };

struct block_state {
    fact_vec facts; /* on entry */
    uint32_t revisions;
    bool is_reached, is_pending;
};

struct guard_prover {
    struct effects effects;
    const struct cfg *cfg;
    bool is_solved;
    struct map guard_ids; /* by block and index */
    VEC(struct guard) guards;
};

struct guard_flow {
    struct guarded_function function;
    const struct cfg *cfg;
    struct block_state *blocks;
};

static void flow_into(struct guard_flow *flow, block_id block, const fact_vec *facts)
{
    struct block_state *state = &flow->blocks[block];
    if (!state->is_reached) {
        *state = (struct block_state){facts_copy(facts), 0, true, true};
    } else if (facts_meet(&flow->function.terms, &state->facts, facts, state->revisions < MOST_REVISIONS)) {
        state->revisions++;
        state->is_pending = true;
    }
}

static void flow_exception(struct guard_flow *flow, uint32_t id, const fact_vec *facts)
{
    const struct cfg *cfg = flow->cfg;
    while (id != NO_ID) {
        const struct cfg_scope *scope = &cfg->scopes.items[id];
        if (scope->kind == SCOPE_CLEANUP && scope->entry != NO_ID) {
            flow_into(flow, scope->entry, facts);
            return;
        }
        for (uint32_t i = 0; i < scope->handler_count; i++)
            flow_into(flow, cfg->handlers.items[scope->first_handler + i].entry, facts);
        id = scope->kind == SCOPE_UNWINDING ? cfg->scopes.items[scope->parent].parent : scope->parent;
    }
}

/* Non-zero if a block's successor is taken; unknown if that cannot be said. */
static uint32_t edge_condition(struct guard_flow *flow, const struct cfg_block *block, uint32_t successor,
                               const fact_vec *facts)
{
    const struct unit *unit = flow->cfg->unit;
    struct terms *terms = &flow->function.terms;
    const struct gim_node *choice = &unit->nodes[block->terminator];
    if (block->end != END_IF && block->end != END_SWITCH)
        return 0;
    uint32_t tested = term_of_value(&flow->function, facts, node_operand(unit, choice, 0));
    if (block->end == END_IF)
        return successor == 0 ? tested : term_operator(terms, OP_EQUAL, tested, terms->zero);
    const struct gim_node *target = node_operand(unit, choice, successor + 1);
    if (successor == 0 || node_operand_id(unit, target, 1))
        return 0;
    return term_operator(terms, OP_EQUAL, tested,
                         term_of_value(&flow->function, facts, node_operand(unit, target, 0)));
}

/* The compiler's own variables serve one statement of the source, so nothing later asks about them. */
static bool is_spent(const struct guard_flow *flow, uint32_t load, uint32_t position)
{
    const struct terms *terms = &flow->function.terms;
    struct term address = term_at(terms, term_at(terms, load).a);
    if (term_at(terms, load).kind != TERM_LOAD || address.kind != TERM_VARIABLE)
        return false;
    const struct gim_decl *decl = &flow->cfg->unit->decls[address.number];
    return (decl->kind == DECL_TEMPORARY || (decl->kind == DECL_LOCAL && decl->flags & DECL_IS_ARTIFICIAL)) &&
           variable_of(&flow->function, (uint32_t)address.number).last_mention < position;
}

static void forget_spent(const struct guard_flow *flow, fact_vec *facts, uint32_t position)
{
    uint32_t kept = 0;
    VEC_EACH (fact, facts) {
        uint32_t subject = fact->a == flow->function.terms.zero ? fact->b : fact->a;
        if (!is_spent(flow, fact->premise ? fact->flag : subject, position))
            facts->items[kept++] = *fact;
    }
    facts->count = kept;
}

/* The phrase for the proof that a call's check passes, or NULL. */
static const char *proof_of(struct guarded_function *function, const fact_vec *facts,
                            const struct gim_node *call, struct fact_source *source)
{
    struct terms *terms = &function->terms;
    struct library_callee callee = library_callee(function->library, function->unit, call);
    uint32_t argument = term_of_key(function, facts, call);
    if (callee.family == FAMILY_VARIANT) {
        uint32_t held = term_of_state(function, facts, call, 0, TERM_ALTERNATIVE, 0);
        int64_t wanted = callee.alternative;
        if (callee.alternative == NO_ID || !order_holds(terms, facts, terms->zero, wanted, held, source) ||
            !order_holds(terms, facts, held, -wanted, terms->zero, source))
            return NULL;
        return source->is_store ? "a store of that alternative" : "a check of the alternative";
    }
    if (callee.family == FAMILY_MAP) {
        uint32_t count = term_of_state(function, facts, call, 0, TERM_COUNT, argument);
        if (!order_holds(terms, facts, terms->zero, 1, count, source))
            return NULL;
        return source->is_store ? "an insertion of the key" : "a check for the key";
    }
    if (callee.family == FAMILY_OPTIONAL || callee.family == FAMILY_FUNCTION) {
        uint32_t engaged = term_of_state(function, facts, call, 0, TERM_ENGAGED, 0);
        if (!order_holds(terms, facts, terms->zero, 1, engaged, source))
            return NULL;
        return source->is_store ? "a store of a value" : "a check that it is not empty";
    }
    if (callee.action != ACTION_AT && argument == terms->zero)
        return "position 0";
    uint32_t size = term_of_size(function, facts, call);
    return order_holds(terms, facts, argument, callee.action == ACTION_AT, size, source)
               ? "a bound by the size"
               : NULL;
}

static void judge(struct guard_prover *prover, struct guard_flow *flow, const fact_vec *facts,
                  const struct gim_node *call, uint64_t key)
{
    const char *exception = library_exception(flow->function.library, flow->cfg->unit, call);
    struct fact_source source = {call->location, false};
    const char *check = exception ? proof_of(&flow->function, facts, call, &source) : NULL;
    if (check) {
        map_set(&prover->guard_ids, key, prover->guards.count);
        vec_push(&prover->guards, (struct guard){exception, check, source.location});
    }
}

/* With a prover, records the guards of the block's calls; without, passes its facts on. */
static void run_block(struct guard_flow *flow, uint32_t id, struct guard_prover *prover)
{
    const struct cfg *cfg = flow->cfg;
    const struct cfg_block *block = &cfg->blocks.items[id];
    fact_vec facts = facts_copy(&flow->blocks[id].facts);
    for (uint32_t i = 0; i < block->count; i++) {
        const struct gim_node *statement = cfg_statement(cfg, block, i);
        if (statement->op == OP_ASSIGN)
            step_assignment(&flow->function, &facts, statement);
        if (statement->op != OP_CALL)
            continue;
        if (prover)
            judge(prover, flow, &facts, statement, map_pair(id, i));
        fact_vec results = {0};
        step_call(&flow->function, &facts, statement, &results);
        if (!prover && !(statement->flags & NODE_IS_NOTHROW))
            flow_exception(flow, block->scope, &facts);
        forget_spent(flow, &facts, block->first + i);
        VEC_EACH (fact, &results)
            facts_add(&facts, *fact);
        vec_free(&results);
    }
    if (!prover && block->end == END_RESUME)
        flow_exception(flow, block->scope, &facts);
    for (uint32_t i = 0; !prover && i < block->successor_count; i++) {
        fact_vec taken = facts_copy(&facts);
        struct fact_source source = {cfg->unit->nodes[block->terminator].location, false};
        facts_assume(&flow->function.terms, &taken, edge_condition(flow, block, i, &facts), true, source);
        if (block->count)
            forget_spent(flow, &taken, block->first + block->count);
        flow_into(flow, cfg_successor(cfg, block, i), &taken);
        vec_free(&taken);
    }
    vec_free(&facts);
}

/* Blocks run in the order of the source, so most have heard from all their predecessors by then. */
static void settle(struct guard_flow *flow)
{
    const struct cfg *cfg = flow->cfg;
    struct multimap by_position = {0};
    for (uint32_t id = 0; id < cfg->blocks.count; id++)
        multimap_add(&by_position, cfg->blocks.items[id].first, id);
    id_vec order = {0};
    for (uint32_t position = 0; order.count < cfg->blocks.count; position++)
        MULTIMAP_EACH (at, &by_position, position)
            vec_push(&order, multimap_value(&by_position, at));
    multimap_free(&by_position);
    flow_into(flow, 0, &(fact_vec){0});
    for (bool has_run = true; has_run;) {
        has_run = false;
        VEC_EACH (id, &order)
            if (flow->blocks[*id].is_pending) {
                flow->blocks[*id].is_pending = false;
                has_run = true;
                run_block(flow, *id, NULL);
            }
    }
    vec_free(&order);
}

static void solve(struct guard_prover *prover)
{
    const struct cfg *cfg = prover->cfg;
    struct guard_flow flow = {{cfg->unit, &prover->effects, .library = prover->effects.library},
                              cfg,
                              g_new0(struct block_state, cfg->blocks.count)};
    terms_init(&flow.function.terms, cfg->unit);
    if (variables_survey(&flow.function, cfg->statements))
        settle(&flow);
    for (uint32_t id = 0; id < cfg->blocks.count; id++) {
        if (flow.blocks[id].is_reached)
            run_block(&flow, id, prover);
        vec_free(&flow.blocks[id].facts);
    }
    g_free(flow.blocks);
    terms_free(&flow.function.terms);
    map_free(&flow.function.variable_ids);
    vec_free(&flow.function.variables);
    VEC_EACH (regions, &flow.function.regions)
        vec_free(regions);
    vec_free(&flow.function.regions);
    prover->is_solved = true;
}

struct guard_prover *guard_prover_new(const struct program *program, struct library *library)
{
    struct guard_prover *prover = g_new0(struct guard_prover, 1);
    prover->effects.program = program;
    prover->effects.library = library;
    return prover;
}

void guard_prover_free(struct guard_prover *prover)
{
    effects_free(&prover->effects);
    map_free(&prover->guard_ids);
    vec_free(&prover->guards);
    g_free(prover);
}

void guard_prover_enter(struct guard_prover *prover, G_GNUC_UNUSED definition_id definition,
                        const struct cfg *cfg)
{
    prover->cfg = cfg;
    prover->is_solved = false;
    prover->guards.count = 0;
    map_free(&prover->guard_ids);
}

struct guard guard_of_call(struct guard_prover *prover, block_id block, uint32_t index)
{
    const struct cfg *cfg = prover->cfg;
    const struct gim_node *call = cfg_statement(cfg, &cfg->blocks.items[block], index);
    if (call->op != OP_CALL || !library_exception(prover->effects.library, cfg->unit, call))
        return (struct guard){0};
    if (!prover->is_solved)
        solve(prover);
    uint32_t id = map_get(&prover->guard_ids, map_pair(block, index));
    return id == NO_ID ? (struct guard){0} : prover->guards.items[id];
}
