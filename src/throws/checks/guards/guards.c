/* Carries facts forwards through a function until they settle, and then judges each checked call by them. */
#include "throws/checks/guards/guards.h"

#include "analysis/dataflow.h"
#include "analysis/terms/order.h"
#include "throws/checks/guards/function.h"

struct guard_prover {
    struct effects effects;
    definition_id definition;
    const struct cfg *cfg;
    bool is_solved;
    struct map guard_ids; /* by block and index */
    VEC(struct guard) guards;
};

struct guard_flow {
    struct guarded_function function;
    struct guard_prover *prover;
    bool has_unproved;
};

/* Non-zero if a block's successor is taken; unknown if that cannot be said. */
static term_id edge_condition(struct guard_flow *flow, const struct cfg_block *block, uint32_t successor,
                              const fact_vec *facts)
{
    const struct unit *unit = flow->function.unit;
    struct terms *terms = &flow->function.terms;
    const struct gim_node *choice = &unit->nodes[block->terminator];
    if (block->end != END_IF && block->end != END_SWITCH)
        return 0;
    term_id tested = term_of_value(terms, facts, node_operand(unit, choice, 0));
    if (block->end == END_IF)
        return successor == 0 ? tested : term_operator(terms, OP_EQUAL, tested, terms->zero);
    const struct gim_node *target = node_operand(unit, choice, successor + 1);
    if (successor == 0 || node_operand_id(unit, target, 1))
        return 0;
    return term_operator(terms, OP_EQUAL, tested, term_of_value(terms, facts, node_operand(unit, target, 0)));
}

/* The compiler's own variables serve one statement of the source, so nothing later asks about them. */
static bool is_spent(const struct guard_flow *flow, term_id load, uint32_t position)
{
    const struct terms *terms = &flow->function.terms;
    struct term address = term_at(terms, term_at(terms, load).a);
    if (term_at(terms, load).kind != TERM_LOAD || address.kind != TERM_VARIABLE)
        return false;
    const struct gim_decl *decl = &flow->function.unit->decls[address.number];
    return (decl->kind == DECL_TEMPORARY || (decl->kind == DECL_LOCAL && decl->flags & DECL_IS_ARTIFICIAL)) &&
           variable_of(&flow->function, (decl_id)address.number).last_mention < position;
}

static void forget_spent(const struct guard_flow *flow, fact_vec *facts, uint32_t position)
{
    uint32_t kept = 0;
    VEC_EACH (fact, facts) {
        term_id subject = fact->a == flow->function.terms.zero ? fact->b : fact->a;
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
    term_id argument = term_of_key(function, facts, call);
    if (callee.family == FAMILY_VARIANT) {
        term_id held = term_of_state(function, facts, call, 0, TERM_ALTERNATIVE, 0);
        int64_t wanted = callee.alternative;
        if (callee.alternative == NO_ID || !order_holds(terms, facts, terms->zero, wanted, held, source) ||
            !order_holds(terms, facts, held, -wanted, terms->zero, source))
            return NULL;
        return source->is_store ? "a store of that alternative" : "a check of the alternative";
    }
    if (callee.family == FAMILY_MAP) {
        term_id count = term_of_state(function, facts, call, 0, TERM_COUNT, argument);
        if (!order_holds(terms, facts, terms->zero, 1, count, source))
            return NULL;
        return source->is_store ? "an insertion of the key" : "a check for the key";
    }
    if (callee.family == FAMILY_OPTIONAL || callee.family == FAMILY_FUNCTION) {
        term_id engaged = term_of_state(function, facts, call, 0, TERM_ENGAGED, 0);
        if (!order_holds(terms, facts, terms->zero, 1, engaged, source))
            return NULL;
        return source->is_store ? "a store of a value" : "a check that it is not empty";
    }
    if (callee.action != ACTION_AT && argument == terms->zero)
        return "position 0";
    term_id size = term_of_size(function, facts, call);
    return order_holds(terms, facts, argument, callee.action == ACTION_AT, size, source)
               ? "a bound by the size"
               : NULL;
}

static void judge(struct dataflow *dataflow, const void *facts, const struct gim_node *call)
{
    struct guard_flow *flow = dataflow->context;
    const char *exception =
        call->op == OP_CALL ? library_exception(flow->function.library, flow->function.unit, call) : NULL;
    if (!exception)
        return;
    struct fact_source source = {call->location, false};
    const char *check = proof_of(&flow->function, facts, call, &source);
    flow->has_unproved |= !check;
    if (check) {
        struct guard_prover *prover = flow->prover;
        map_set(&prover->guard_ids, map_pair(dataflow->at.block, dataflow->at.index), prover->guards.count);
        vec_push(&prover->guards, (struct guard){exception, check, source.location});
    }
}

/* Past the budget the facts may only shrink, so that the search ends. */
static bool join(struct dataflow *dataflow, void *into, const void *facts, uint32_t revisions)
{
    struct terms *terms = &((struct guard_flow *)dataflow->context)->function.terms;
    bool may_add = revisions < LIMIT_GUARD_REVISIONS;
    bool has_changed = facts_meet(terms, into, facts, may_add);
    terms->is_spent[BUDGET_GUARD_REVISIONS] |= has_changed && !may_add;
    return has_changed;
}

static bool step(struct dataflow *dataflow, void *facts, const struct gim_node *statement)
{
    struct guard_flow *flow = dataflow->context;
    if (statement->op == OP_ASSIGN)
        step_assignment(&flow->function, facts, statement);
    if (statement->op != OP_CALL)
        return true;
    fact_vec results = {0};
    step_call(&flow->function, facts, statement, &results);
    if (!(statement->flags & NODE_IS_NOTHROW))
        dataflow_raise(dataflow, facts);
    forget_spent(flow, facts, dataflow->cfg->blocks.items[dataflow->at.block].first + dataflow->at.index);
    VEC_EACH (fact, &results)
        facts_add(&flow->function.terms, facts, *fact);
    vec_free(&results);
    return true;
}

static bool branch(struct dataflow *dataflow, void *facts, const struct cfg_block *block, uint32_t successor)
{
    struct guard_flow *flow = dataflow->context;
    struct fact_source source = {flow->function.unit->nodes[block->terminator].location, false};
    facts_assume(&flow->function.terms, facts, edge_condition(flow, block, successor, facts), true, source);
    if (block->count)
        forget_spent(flow, facts, block->first + block->count);
    return true;
}

static void detach(void *facts)
{
    *(fact_vec *)facts = facts_copy(facts);
}

static void free_facts(void *facts)
{
    vec_free((fact_vec *)facts);
}

static void print(const struct dataflow *dataflow, const void *facts, FILE *stream)
{
    facts_print(&((const struct guard_flow *)dataflow->context)->function.terms, facts, stream);
}

static const struct domain domain = {.size = sizeof(fact_vec),
                                     .join = join,
                                     .step = step,
                                     .branch = branch,
                                     .detach = detach,
                                     .free = free_facts,
                                     .print = print};

/* Prints the facts if there is a stream. */
static void solve(struct guard_prover *prover, FILE *stream)
{
    const struct cfg *cfg = prover->cfg;
    struct guard_flow flow = {{cfg->unit, &prover->effects, .library = prover->effects.library},
                              .prover = prover};
    terms_init(&flow.function.terms, cfg->unit);
    if (variables_survey(&flow.function, cfg->statements)) {
        struct dataflow dataflow;
        dataflow_solve(&dataflow, &domain, &flow, cfg, &(fact_vec){0});
        dataflow_visit(&dataflow, judge);
        if (stream)
            dataflow_print(&dataflow, stream);
        dataflow_free(&dataflow);
    }
    /* A budget cost nothing if every call is proved all the same. */
    for (enum budget budget = 0; flow.has_unproved && budget < BUDGET_COUNT; budget++)
        if (flow.function.terms.is_spent[budget])
            budget_spent(prover->effects.monitor, budget, prover->definition);
    terms_free(&flow.function.terms);
    map_free(&flow.function.variable_ids);
    vec_free(&flow.function.variables);
    VEC_EACH (regions, &flow.function.regions)
        vec_free(regions);
    vec_free(&flow.function.regions);
    prover->is_solved = true;
}

struct guard_prover *guard_prover_new(const struct program *program, struct library *library,
                                      struct monitor *monitor)
{
    struct guard_prover *prover = g_new0(struct guard_prover, 1);
    effects_init(&prover->effects, program, library, monitor);
    return prover;
}

void guard_prover_free(struct guard_prover *prover)
{
    effects_free(&prover->effects);
    map_free(&prover->guard_ids);
    vec_free(&prover->guards);
    g_free(prover);
}

void guard_prover_enter(struct guard_prover *prover, definition_id definition, const struct cfg *cfg)
{
    prover->definition = definition;
    prover->cfg = cfg;
    prover->is_solved = false;
    prover->guards.count = 0;
    map_free(&prover->guard_ids);
    struct monitor *monitor = prover->effects.monitor;
    FILE *stream = monitor_dump(monitor, "effects", definition);
    if (stream)
        effects_print(&prover->effects, definition_symbol(monitor->linkage, definition), stream);
    stream = monitor_dump(monitor, "guards", definition);
    if (stream)
        solve(prover, stream);
}

struct guard guard_of_call(struct guard_prover *prover, block_id block, uint32_t index)
{
    const struct cfg *cfg = prover->cfg;
    const struct gim_node *call = cfg_statement(cfg, &cfg->blocks.items[block], index);
    if (call->op != OP_CALL || !library_exception(prover->effects.library, cfg->unit, call))
        return (struct guard){0};
    if (!prover->is_solved)
        solve(prover, NULL);
    uint32_t id = map_get(&prover->guard_ids, map_pair(block, index));
    return id == NO_ID ? (struct guard){0} : prover->guards.items[id];
}
