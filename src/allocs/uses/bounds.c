/* How far an access reaches. Inside a counting loop, that is at the counter's highest value. */
#include "allocs/uses/uses.h"

#include "allocs/sizes/definitions.h"
#include "analysis/dataflow.h"

/* The last test of a counter on the way to a block. Where ways disagree it is the earliest in the text, which
 * some way has passed without meeting the others. */
struct counter_test {
    const struct cfg_block *block; /* NULL if some way has none */
    bool holds;                    /* on each way from it */
    bool is_conditional;           /* other tests lie between */
};

static const struct gim_node *first_local(const struct unit *unit, const struct gim_node *node)
{
    if (node->op == OP_DECL)
        return unit->decls[node->ref].kind == DECL_LOCAL || unit->decls[node->ref].kind == DECL_PARAMETER
                   ? node
                   : NULL;
    const struct gim_node *found = NULL;
    for (uint32_t i = 0; i < node->operand_count && !found && op_table[node->op].role != ROLE_STORAGE; i++)
        found = first_local(unit, node_operand(unit, node, i));
    return found;
}

/* 1 for `i = i + 1`, -1 for `i = i - 1`, else 0. */
static int step_of(const struct function *function, position_id position, const struct gim_node *counter)
{
    const struct unit *unit = function->unit;
    const struct gim_node *statement =
        position == NO_ID ? unit->nodes : function_statement(function, position);
    const struct gim_node *sum = without_conversions(unit, node_operand(unit, statement, 1));
    if (statement->op != OP_ASSIGN || (sum->op != OP_ADD && sum->op != OP_SUBTRACT) ||
        node_fingerprint(unit, node_operand(unit, sum, 0)) != node_fingerprint(unit, counter) ||
        node_integer(unit, without_conversions(unit, node_operand(unit, sum, 1))) != 1)
        return 0;
    return sum->op == OP_ADD ? 1 : -1;
}

static bool keep_test(struct dataflow *flow, void *state, const struct gim_node *statement)
{
    (void)flow;
    (void)state;
    (void)statement;
    return true;
}

static bool pass_test(struct dataflow *flow, void *state, const struct cfg_block *block, uint32_t successor)
{
    const struct unit *unit = flow->cfg->unit;
    const decl_id *counter = flow->context;
    struct counter_test *test = state;
    if (block->successor_count < 2)
        return true;
    if (node_mentions(unit, &unit->nodes[block->terminator], *counter))
        *test = (struct counter_test){block, .holds = block->end == END_IF && successor == 0};
    else
        test->is_conditional = true;
    return true;
}

static bool join_tests(struct dataflow *flow, void *into, const void *state, uint32_t revisions)
{
    (void)flow;
    (void)revisions;
    struct counter_test *test = into;
    const struct counter_test *other = state;
    if (test->block != other->block) {
        bool is_earlier = test->block && (!other->block || other->block->first < test->block->first);
        if (is_earlier)
            *test = *other;
        return is_earlier;
    }
    bool has_changed = test->holds > other->holds || test->is_conditional < other->is_conditional;
    test->holds &= other->holds;
    test->is_conditional |= other->is_conditional;
    return has_changed;
}

/* By block. */
static const struct counter_test *counter_tests(struct code *code, const struct function *function,
                                                decl_id counter)
{
    static const struct domain domain = {
        .size = sizeof(struct counter_test), .join = join_tests, .step = keep_test, .branch = pass_test};
    uint32_t id = map_intern(&code->counter_ids, map_pair(function->id, counter));
    if (id < code->counter_tests.count)
        return code->counter_tests.items[id];
    struct counter_test *tests = arena_new(&code->arena, struct counter_test, function->cfg.blocks.count);
    struct dataflow flow;
    dataflow_solve(&flow, &domain, &counter, &function->cfg, &(struct counter_test){0});
    for (block_id block = 0; block < function->cfg.blocks.count; block++)
        if (dataflow_state(&flow, block))
            tests[block] = *(const struct counter_test *)dataflow_state(&flow, block);
    dataflow_free(&flow);
    vec_push(&code->counter_tests, tests);
    return tests;
}

static bool rising_limit(struct evaluator *evaluator, const struct size_frame *frame,
                         const struct cfg_block *test, const struct gim_node *counter, struct size *highest)
{
    const struct unit *unit = frame->function->unit;
    const struct gim_node *condition = node_operand(unit, &unit->nodes[test->terminator], 0);
    uint32_t side = condition->op == OP_GREATER || condition->op == OP_GREATER_EQUAL;
    bool is_inclusive = condition->op == OP_LESS_EQUAL || condition->op == OP_GREATER_EQUAL;
    if ((!side && !is_inclusive && condition->op != OP_LESS && condition->op != OP_NOT_EQUAL) ||
        node_fingerprint(unit, node_operand(unit, condition, side)) != node_fingerprint(unit, counter))
        return false;
    struct size limit =
        evaluate(evaluator, frame, node_operand(unit, condition, 1 - side), test->first + test->count);
    struct size less = size_constant(is_inclusive ? 0 : -1);
    *highest = size_binary(&evaluator->code->types, OP_ADD, &limit, &less);
    return true;
}

static bool highest_value(struct evaluator *evaluator, const struct block_access *access,
                          const struct gim_node *counter, struct size *highest)
{
    const struct function *function = access->frame->function;
    id_vec definitions = find_definitions(evaluator->code, function, counter, access->position);
    position_id first = definitions.count == 2 ? definitions.items[0] : NO_ID;
    int step = definitions.count == 2 ? step_of(function, definitions.items[1], counter) : 0;
    vec_free(&definitions);
    if (!step || step_of(function, first, counter) || function_statement(function, first)->op != OP_ASSIGN)
        return false;
    struct counter_test test =
        counter_tests(evaluator->code, function, counter->ref)[function->blocks[access->position]];
    if (!test.holds)
        return false;
    if (step < 0)
        *highest = evaluate(evaluator, access->frame,
                            node_operand(function->unit, function_statement(function, first), 1), first);
    else if (!rising_limit(evaluator, access->frame, test.block, counter, highest))
        return false;
    /* A loop that can end early may have a constant limit that is only a safeguard. */
    return !(test.is_conditional && highest->has_value);
}

bool is_in_counting_loop(struct evaluator *evaluator, const struct block_access *access)
{
    const struct gim_node *counter =
        access->offset ? first_local(access->frame->function->unit, access->offset) : NULL;
    struct size highest;
    return counter && highest_value(evaluator, access, counter, &highest);
}

struct size access_extent(struct evaluator *evaluator, const struct block_access *access)
{
    struct c_types *types = &evaluator->code->types;
    const struct unit *unit = access->frame->function->unit;
    struct size extent;
    if (access->string) {
        const struct gim_node *literal = node_operand(unit, without_conversions(unit, access->string), 0);
        if (literal->op == OP_STRING)
            return size_constant(access->start + (int64_t)strlen(unit_string(unit, literal->ref)) + 1);
        extent = string_length(evaluator, access->frame, access->string, access->position);
    } else {
        const struct gim_node *counter = first_local(unit, access->offset);
        struct size highest;
        if (counter && highest_value(evaluator, access, counter, &highest)) {
            evaluator->fixed_decl = counter->ref;
            evaluator->fixed_value = highest;
        }
        struct size offset = evaluate(evaluator, access->frame, access->offset, access->position);
        struct size scale = size_constant(access->scale);
        evaluator->fixed_decl = 0;
        extent = size_binary(types, OP_MULTIPLY, &offset, &scale);
    }
    struct size rest = size_constant(access->start + (access->string ? 1 : access->length - access->spared));
    return size_binary(types, OP_ADD, &extent, &rest);
}
