/* The prover against enumeration: it may never prove what some integers refute. */
#include "analysis/terms/prover.h"
#include "fixtures.h"

enum { UNKNOWNS = 3, REACH = 4, PREMISES = 4, TRIALS = 4000 };

struct sample {
    struct addend addends[UNKNOWNS];
    int constant;
};

static struct inequality stated(const struct sample *sample)
{
    return (struct inequality){sample->addends, UNKNOWNS, sample->constant};
}

static struct sample random_sample(GRand *random)
{
    struct sample sample = {.constant = g_rand_int_range(random, -3, 8)};
    for (uint32_t i = 0; i < UNKNOWNS; i++)
        sample.addends[i] = (struct addend){i, g_rand_int_range(random, -2, 3)};
    return sample;
}

static bool holds_at(const struct sample *sample, int point)
{
    int64_t sum = sample->constant;
    for (int i = 0; i < UNKNOWNS; i++, point /= 2 * REACH + 1)
        sum += sample->addends[i].coefficient * (point % (2 * REACH + 1) - REACH);
    return sum >= 0;
}

static bool follows(const struct sample *premises, const id_vec *used, const struct sample *goal)
{
    for (int point = 0; point < (2 * REACH + 1) * (2 * REACH + 1) * (2 * REACH + 1); point++) {
        bool is_possible = true;
        VEC_EACH (id, used)
            is_possible &= holds_at(&premises[*id], point);
        if (is_possible && !holds_at(goal, point))
            return false;
    }
    return true;
}

static struct interval small_range(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint32_t unknown)
{
    return (struct interval){-REACH, REACH};
}

TEST(proofs_are_true_and_few_are_missed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct prover prover = {.range = small_range};
    id_vec all = {(uint32_t[]){0, 1, 2, 3}, PREMISES, PREMISES};
    int true_count = 0, proved_count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct sample premises[PREMISES], goal = random_sample(random);
        prover_retract(&prover, 0);
        for (uint32_t i = 0; i < PREMISES; i++) {
            premises[i] = random_sample(random);
            prover_assume(&prover, stated(&premises[i]), i);
        }
        true_count += follows(premises, &all, &goal);
        if (prover_shows(&prover, stated(&goal))) {
            proved_count++;
            assert_true(follows(premises, &prover.support, &goal));
        }
    }
    assert_true(true_count > TRIALS / 10);
    assert_true(proved_count * 10 > true_count * 9);
    prover_free(&prover);
}

static struct interval unsigned_range(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint32_t unknown)
{
    return (struct interval){0, UINT64_MAX};
}

TEST(a_chain_names_only_its_links)
{
    struct prover prover = {.range = unsigned_range};
    for (uint32_t i = 0; i < 8; i++)
        prover_assume(&prover, (struct inequality){(struct addend[]){{i + 1, 1}, {i, -1}}, 2, -1}, 100 + i);
    const struct addend difference[] = {{5, 1}, {2, -1}};
    assert_false(prover_shows(&prover, (struct inequality){difference, 2, -4}));
    assert_true(prover_shows(&prover, (struct inequality){difference, 2, -3}));
    assert_int_equal(prover.support.count, 3);
    assert_int_equal(prover.support.items[0], 102);
    /* Below another, it has room for one more. */
    assert_true(prover_shows(&prover, (struct inequality){&(struct addend){7, -1}, 1, UINT64_MAX - 1}));
    assert_false(prover_shows(&prover, (struct inequality){&(struct addend){8, -1}, 1, UINT64_MAX - 1}));
    prover_free(&prover);
}

TEST(a_proof_too_large_is_given_up)
{
    struct prover prover = {0};
    for (uint32_t i = 0; i < 500; i++)
        prover_assume(&prover, (struct inequality){(struct addend[]){{i + 1, 1}, {i, -1}}, 2, 0}, i);
    assert_false(prover_shows(&prover, (struct inequality){(struct addend[]){{500, 1}, {0, -1}}, 2, 0}));
    assert_true(prover.ran_out);
    prover_free(&prover);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proofs_are_true_and_few_are_missed),
        cmocka_unit_test(a_chain_names_only_its_links),
        cmocka_unit_test(a_proof_too_large_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
