/* Folding and proofs about terms, against the machine's own arithmetic. */
#include "analysis/terms/integers.h"
#include "analysis/terms/order.h"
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

enum { VARIABLES = 3, SAMPLES = 10 };

struct sample {
    term_id id;
    type_id type;
    int64_t value;
};

static int64_t wrapped(type_id type, int64_t value)
{
    return type == BYTE ? (uint8_t)value : type == SIGNED_BYTE ? (int8_t)(uint8_t)value : (int16_t)value;
}

static struct sample random_variable(struct terms *terms, GRand *random, int64_t number)
{
    type_id type = (type_id)g_rand_int_range(random, BYTE, SHORT + 1);
    term_id address = term_make(terms, (struct term){TERM_VARIABLE, .number = number});
    int64_t value = g_rand_int_range(random, -3, 4) + (g_rand_boolean(random) ? 128 : 0);
    return (struct sample){term_make(terms, (struct term){TERM_LOAD, type, .a = address}), type,
                           wrapped(type, value)};
}

/* `a` itself where the operation would be undefined. */
static struct sample random_operation(struct terms *terms, GRand *random, struct sample a, struct sample b)
{
    int choice = g_rand_int_range(random, 0, 4);
    int64_t step = g_rand_int_range(random, -2, 3);
    if (choice == 0 && (a.type == BYTE || wrapped(a.type, a.value + step) == a.value + step))
        return (struct sample){term_make(terms, (struct term){TERM_ADD, a.type, a.id, 0, step}), a.type,
                               wrapped(a.type, a.value + step)};
    if (a.type != b.type)
        return (struct sample){term_make(terms, (struct term){TERM_CONVERT, b.type, a.id, 0, 0}), b.type,
                               wrapped(b.type, a.value)};
    if (choice == 1 && b.value)
        return (struct sample){
            term_make(terms, (struct term){TERM_OPERATOR, a.type, a.id, b.id, OP_REMAINDER}), a.type,
            a.value % b.value};
    if (choice == 2)
        return (struct sample){term_make(terms, (struct term){TERM_OPERATOR, a.type, a.id, b.id, OP_MIN}),
                               a.type, MIN(a.value, b.value)};
    return a;
}

TEST(what_true_facts_prove_is_true)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const struct unit unit = {.types = types};
    unsigned tight = 0;
    for (int round = 0; round < 400; round++) {
        struct terms terms;
        terms_init(&terms, &unit);
        struct sample all[SAMPLES + 1] = {[SAMPLES] = {.id = terms.zero}};
        for (int i = 0; i < SAMPLES; i++) {
            struct sample a = all[g_rand_int_range(random, 0, MAX(i, 1))];
            struct sample b = all[g_rand_int_range(random, 0, MAX(i, 1))];
            all[i] = i < VARIABLES ? random_variable(&terms, random, i + 1)
                                   : random_operation(&terms, random, a, b);
        }
        fact_vec facts = {0};
        for (int i = 0; i < 6; i++) {
            struct sample a = all[g_rand_int_range(random, 0, SAMPLES + 1)];
            struct sample b = all[g_rand_int_range(random, 0, SAMPLES + 1)];
            order_add(&terms, &facts, a.id, b.value - a.value, b.id, (struct fact_source){0});
        }
        for (const struct sample *a = all; a <= all + SAMPLES; a++)
            for (const struct sample *b = all; b <= all + SAMPLES; b++) {
                assert_false(order_holds(&terms, &facts, a->id, b->value - a->value + 1, b->id, NULL));
                tight +=
                    a->id != b->id && order_holds(&terms, &facts, a->id, b->value - a->value, b->id, NULL);
            }
        vec_free(&facts);
        terms_free(&terms);
    }
    assert_true(tight > 400 * 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_follows_the_type),
        cmocka_unit_test(what_true_facts_prove_is_true),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
