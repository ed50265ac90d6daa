/* The verifier of recover's IR passes a sound routine, and names each way of breaking it. */
#include "fixtures.h"
#include "recover/ir/verify.h"

enum { START, HEAD, BODY, AFTER, BLOCKS };

#define INTEGER value_type_of(VALUE_INTEGER, 4)

static struct block *block_at(struct routine *routine, uint32_t id)
{
    return routine->blocks.items[id];
}

static struct statement *assignment_of(struct routine *routine)
{
    return block_at(routine, BODY)->statements.items[0];
}

/* DO I = 1, 1: T = I + 1 */
static void make_loop(struct routine *routine)
{
    *routine = (struct routine){0};
    struct block *blocks[BLOCKS];
    for (uint32_t id = 0; id < BLOCKS; id++)
        blocks[id] = routine_new_block(routine, id);
    struct expr *one = expr_integer(routine, INTEGER, 1);
    struct expr *counter = expr_variable(routine, routine_new_temporary(routine, INTEGER));
    struct expr *sum = expr_variable(routine, routine_new_temporary(routine, INTEGER));
    sum->variable->is_intermediate = true;
    blocks[HEAD]->exit = EXIT_COUNT;
    blocks[HEAD]->statement =
        statement_new(routine, STATEMENT_COUNT, counter, EXPR(routine, OP_LIST, INTEGER, one, one, one), 1);
    vec_push(&blocks[HEAD]->successors, blocks[BODY]);
    vec_push(&blocks[HEAD]->successors, blocks[AFTER]);
    vec_push(&blocks[START]->statements, blocks[HEAD]->statement);
    block_goto(blocks[START], blocks[HEAD]);
    vec_push(&blocks[BODY]->statements,
             statement_new(routine, STATEMENT_ASSIGN, sum, EXPR(routine, OP_ADD, INTEGER, counter, one), 2));
    block_goto(blocks[BODY], blocks[HEAD]);
    blocks[AFTER]->exit = EXIT_RETURN;
    vec_push(&routine->entries, blocks[START]);
    routine_simplify(routine);
    routine_count(routine);
}

/* Then starts again from a sound routine. */
static void expect_fault(struct routine *routine, unsigned properties, const char *expected)
{
    const char *fault = routine_verify(routine, properties);
    assert_non_null(fault);
    assert_string_equal(fault, expected);
    routine_free(routine);
    make_loop(routine);
    assert_null(routine_verify(routine, IS_COUNTED | IS_SSA));
}

TEST(broken_edges_are_named)
{
    struct routine routine;
    make_loop(&routine);
    block_at(&routine, BODY)->id = AFTER;
    expect_fault(&routine, 0, "a block's id is not its index");
    block_goto(block_at(&routine, BODY), block_at(&routine, AFTER));
    expect_fault(&routine, 0, "B3: an edge into it is not among its predecessors");
    vec_push(&block_at(&routine, START)->predecessors, block_at(&routine, AFTER));
    expect_fault(&routine, 0, "B0: a predecessor has no edge into it");
    block_at(&routine, BODY)->exit = EXIT_IF;
    expect_fault(&routine, 0, "B2: its exit lacks its parts, or has others");
    routine_new_block(&routine, BLOCKS)->exit = EXIT_STOP;
    expect_fault(&routine, 0, "B4: nothing reaches it");
    block_at(&routine, START)->statements.count = 0;
    expect_fault(&routine, 0, "B1: a counted loop is entered without its start");
    routine_free(&routine);
}

TEST(broken_statements_are_named)
{
    struct routine routine;
    make_loop(&routine);
    assignment_of(&routine)->value->count = 1;
    expect_fault(&routine, 0, "B2: a node has the wrong number of operands");
    assignment_of(&routine)->value->operands[1] = NULL;
    expect_fault(&routine, 0, "B2: an operand is missing");
    assignment_of(&routine)->value->op = EXPR_CONCAT;
    expect_fault(&routine, 0, "B2: a node has the wrong type");
    assignment_of(&routine)->kind = STATEMENT_NONE;
    expect_fault(&routine, 0, "B2: a removed statement is still listed");
    block_prepend(
        block_at(&routine, AFTER),
        statement_new_keyword(&routine, KEYWORD_WRITE, expr_new(&routine, OP_LIST, INTEGER, 0, NULL), 3));
    expect_fault(&routine, 0, "B3: a statement lacks its parts, or has others");
    routine_free(&routine);
}

TEST(properties_are_checked_only_where_they_are_claimed)
{
    struct routine routine;
    make_loop(&routine);
    expect_fault(&routine, IS_RAISED, "B0: a tree is not raised");
    const unsigned properties[] = {IS_COUNTED, IS_SSA};
    const char *const faults[] = {"a variable's definitions or uses are out of date",
                                  "a register is assigned twice"};
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        const struct statement *first = assignment_of(&routine);
        block_prepend(block_at(&routine, AFTER),
                      statement_new(&routine, STATEMENT_ASSIGN, first->target, first->value, 3));
        assert_null(routine_verify(&routine, 0));
        expect_fault(&routine, properties[i], faults[i]);
    }
    routine_free(&routine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_edges_are_named),
        cmocka_unit_test(broken_statements_are_named),
        cmocka_unit_test(properties_are_checked_only_where_they_are_claimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
