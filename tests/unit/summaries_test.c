/* Components and summaries on random call graphs, against the transitive closure. */
#include "analysis/summaries.h"
#include "base/components.h"
#include "fixtures.h"

enum { FUNCTIONS = 40, GRAPHS = 200 };

struct call_graph {
    uint64_t calls[FUNCTIONS], reached[FUNCTIONS];
    int surveys[FUNCTIONS];
};

static struct call_graph random_graph(GRand *random)
{
    struct call_graph graph = {0};
    for (int edges = g_rand_int_range(random, 0, 2 * FUNCTIONS); edges > 0; edges--) {
        int caller = g_rand_int_range(random, 0, FUNCTIONS);
        graph.calls[caller] |= UINT64_C(1) << g_rand_int_range(random, 0, FUNCTIONS);
    }
    for (int i = 0; i < FUNCTIONS; i++)
        graph.reached[i] = graph.calls[i] | UINT64_C(1) << i;
    for (int via = 0; via < FUNCTIONS; via++)
        for (int i = 0; i < FUNCTIONS; i++)
            graph.reached[i] |= graph.reached[i] >> via & 1 ? graph.reached[via] : 0;
    return graph;
}

static void survey(struct summaries *table, uint32_t function, void *summary, id_vec *callees)
{
    struct call_graph *graph = table->context;
    graph->surveys[function]++;
    *(uint64_t *)summary = UINT64_C(1) << function;
    for (uint32_t callee = 0; callee < FUNCTIONS; callee++)
        if (graph->calls[function] >> callee & 1)
            vec_push(callees, callee);
}

static bool revise(struct summaries *table, G_GNUC_UNUSED uint32_t function, void *summary,
                   const id_vec *callees)
{
    uint64_t *reached = summary, before = *reached;
    VEC_EACH (callee, callees)
        *reached |= *(const uint64_t *)summaries_get(table, *callee);
    return *reached != before;
}

TEST(summaries_settle_on_the_closure)
{
    static const struct summary_rules rules = {sizeof(uint64_t), survey, revise, NULL};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < GRAPHS; trial++) {
        struct call_graph graph = random_graph(random);
        struct summaries table = {.rules = &rules, .context = &graph};
        uint64_t needed = 0;
        for (int question = 0; question < 5; question++) {
            uint32_t function = (uint32_t)g_rand_int_range(random, 0, FUNCTIONS);
            assert_int_equal(*(const uint64_t *)summaries_get(&table, function), graph.reached[function]);
            needed |= graph.reached[function];
        }
        for (int i = 0; i < FUNCTIONS; i++)
            assert_int_equal(graph.surveys[i], needed >> i & 1);
        summaries_free(&table);
    }
}

TEST(components_are_the_cycles_in_order)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < GRAPHS; trial++) {
        struct call_graph graph = random_graph(random);
        struct adjacency calls = {0};
        for (uint32_t i = 0; i < FUNCTIONS * FUNCTIONS; i++)
            if (graph.calls[i / FUNCTIONS] >> i % FUNCTIONS & 1)
                adjacency_add(&calls, i / FUNCTIONS, i % FUNCTIONS);
        adjacency_index(&calls, FUNCTIONS);
        struct components found;
        components_find(&found, &calls, FUNCTIONS, &(id_vec){(uint32_t[]){0, 1}, 2, 2});
        for (uint32_t i = 0; i < FUNCTIONS; i++)
            assert_int_equal(found.first[i] != NO_ID, (graph.reached[0] | graph.reached[1]) >> i & 1);
        VEC_EACH (a, &found.members)
            VEC_EACH (b, &found.members)
                if (graph.reached[*a] >> *b & 1)
                    assert_true(graph.reached[*b] >> *a & 1 ? found.first[*a] == found.first[*b]
                                                            : found.first[*a] < found.first[*b]);
        components_free(&found);
        adjacency_free(&calls);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_settle_on_the_closure),
        cmocka_unit_test(components_are_the_cycles_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
