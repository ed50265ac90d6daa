/* Folding and proofs about terms, against the machine's own arithmetic. */
#include "analysis/terms/integers.h"
#include "fixtures.h"

enum { BYTE = 1, SIGNED_BYTE, SHORT, WORD, SIGNED_WORD, TYPE_COUNT };

static const struct gim_type types[TYPE_COUNT] = {
    [BYTE] = {.kind = TYPE_INTEGER, .flags = TYPE_IS_UNSIGNED, .precision = 8},
    [SIGNED_BYTE] = {.kind = TYPE_INTEGER, .precision = 8},
    [SHORT] = {.kind = TYPE_INTEGER, .precision = 16},
    [WORD] = {.kind = TYPE_INTEGER, .flags = TYPE_IS_UNSIGNED, .precision = 64},
    [SIGNED_WORD] = {.kind = TYPE_INTEGER, .precision = 64},
};

enum { UNSETTLED = 12345 };

static int64_t folded(enum gim_op op, type_id type, const int64_t *a, const int64_t *b)
{
    const struct gim_node nodes[] = {
        {0}, {.type = type}, {.op = (uint16_t)op, .type = type, .operand_count = 2}};
    const struct unit unit = {.types = types, .nodes = nodes, .operands = (const uint32_t[]){1, 1}};
    int64_t result;
    return integer_fold(&unit, &nodes[2], a, b, &result) ? result : UNSETTLED;
}

#define KNOWN(value) (&(int64_t){value})

TEST(folding_follows_the_type)
{
    assert_int_equal(folded(OP_ADD, BYTE, KNOWN(255), KNOWN(2)), 1);
    assert_int_equal(folded(OP_NEGATE, BYTE, KNOWN(1), NULL), 255);
    assert_int_equal(folded(OP_LESS, WORD, KNOWN(-1), KNOWN(1)), 0);
    assert_int_equal(folded(OP_LESS, SIGNED_WORD, KNOWN(-1), KNOWN(1)), 1);
    assert_int_equal(folded(OP_DIVIDE, WORD, KNOWN(-1), KNOWN(2)), INT64_MAX);
    assert_int_equal(folded(OP_REMAINDER, SHORT, KNOWN(-7), KNOWN(2)), -1);
    assert_int_equal(folded(OP_MULTIPLY, WORD, KNOWN(-1), KNOWN(-1)), 1);
    assert_int_equal(folded(OP_SHIFT_RIGHT, WORD, KNOWN(-1), KNOWN(63)), 1);
    assert_int_equal(folded(OP_SHIFT_RIGHT, SIGNED_WORD, KNOWN(-1), KNOWN(63)), -1);
    assert_int_equal(folded(OP_BIT_AND, WORD, NULL, KNOWN(0)), 0);
    assert_int_equal(folded(OP_BIT_OR, WORD, NULL, KNOWN(1)), UNSETTLED);
    assert_int_equal(folded(OP_DIVIDE, WORD, KNOWN(1), KNOWN(0)), UNSETTLED);
    assert_int_equal(folded(OP_SHIFT_LEFT, BYTE, KNOWN(1), KNOWN(8)), UNSETTLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_follows_the_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
