/* How far an access reaches. Inside a counting loop, that is at the counter's highest value. */
#include "allocs/uses/uses.h"

#include "allocs/sizes/definitions.h"

/* The nearest test of a counter that an access depends on. */
struct counter_test {
    const struct cfg_block *block; /* NULL unless the access is reached when it holds */
    bool is_conditional;           /* other tests lie between */
    bool is_too_far;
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

static struct counter_test governing_test(const struct function *function, position_id position,
                                          decl_id counter)
{
    struct counter_test found = {0};
    block_id block = function->blocks[position];
    for (unsigned hops = 0; hops < LIMIT_BOUND_DISTANCE; hops++) {
        /* The first predecessor in the text is on every way here, in the shapes that loops' bodies take. */
        block_id earlier = NO_ID;
        ADJACENCY_EACH (predecessor, &function->predecessors, block)
            if (earlier == NO_ID ||
                function->cfg.blocks.items[*predecessor].first < function->cfg.blocks.items[earlier].first)
                earlier = *predecessor;
        if (earlier == NO_ID)
            return found;
        const struct cfg_block *test = &function->cfg.blocks.items[earlier];
        if (test->successor_count > 1 &&
            node_mentions(function->unit, &function->unit->nodes[test->terminator], counter)) {
            found.block =
                test->end == END_IF && cfg_successor(&function->cfg, test, 0) == block ? test : NULL;
            return found;
        }
        found.is_conditional |= test->successor_count > 1;
        block = earlier;
    }
    found.is_too_far = true;
    return found;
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

/* If there is none, `highest` holds only the budget that was in the way, if any. */
static bool highest_value(struct evaluator *evaluator, const struct block_access *access,
                          const struct gim_node *counter, struct size *highest)
{
    const struct function *function = access->frame->function;
    struct reaching definitions = find_definitions(evaluator->code, function, counter, access->position);
    position_id first = definitions.positions[0];
    int step = definitions.count == 2 ? step_of(function, definitions.positions[1], counter) : 0;
    struct counter_test test =
        step ? governing_test(function, access->position, counter->ref) : (struct counter_test){0};
    *highest = (struct size){.spent = test.is_too_far ? budget_set_of(BUDGET_BOUND_DISTANCE) : 0};
    if (!test.block || step_of(function, first, counter) ||
        function_statement(function, first)->op != OP_ASSIGN)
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
            return size_constant((int64_t)strlen(unit_string(unit, literal->ref)) + 1);
        extent = string_length(evaluator, access->frame, access->string, access->position);
    } else {
        const struct gim_node *counter = first_local(unit, access->offset);
        struct size highest = {0};
        if (counter && highest_value(evaluator, access, counter, &highest)) {
            evaluator->fixed_decl = counter->ref;
            evaluator->fixed_value = highest;
        }
        struct size offset = evaluate(evaluator, access->frame, access->offset, access->position);
        struct size scale = size_constant(access->scale);
        evaluator->fixed_decl = 0;
        extent = size_binary(types, OP_MULTIPLY, &offset, &scale);
        extent.spent |= highest.spent;
    }
    struct size rest = size_constant(access->string ? 1 : access->start + access->length);
    return size_binary(types, OP_ADD, &extent, &rest);
}
