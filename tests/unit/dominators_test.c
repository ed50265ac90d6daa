/* Dominators against their definition: without a dominator, the root no longer reaches the vertex. */
#include "base/dominators.h"
#include "fixtures.h"

enum { MOST_VERTICES = 14, TRIALS = 3000, LONG_CHAIN = 200000 };

static bool reaches(const struct adjacency *graph, uint32_t root, uint32_t vertex, uint32_t avoided)
{
    bool is_seen[MOST_VERTICES] = {false};
    id_vec reached = {0};
    if (avoided != NO_ID)
        is_seen[avoided] = true;
    adjacency_postorder(graph, root, is_seen, &reached);
    bool is_reached = ids_contain(&reached, vertex);
    vec_free(&reached);
    return is_reached;
}

static void check_graph(const struct adjacency *graph, uint32_t count, uint32_t root)
{
    struct dominators found;
    dominators_find(&found, graph, count, root);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        bool is_reached = reaches(graph, root, vertex, NO_ID);
        uint32_t immediate = found.immediate[vertex], dominated = 0;
        assert_int_equal(immediate != NO_ID, is_reached && vertex != root);
        for (uint32_t other = 0; other < count; other++) {
            bool expected = is_reached && !reaches(graph, root, vertex, other);
            assert_int_equal(dominates(&found, other, vertex), expected);
            if (immediate != NO_ID)
                assert_int_equal(!reaches(graph, root, immediate, other), expected && other != vertex);
            dominated += dominates(&found, vertex, other);
        }
        assert_int_equal(found.spans[vertex].count, dominated);
    }
    dominators_free(&found);
}

TEST(random_graphs_agree_with_the_definition)
{
    GRand *random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        int count = g_rand_int_range(random, 1, MOST_VERTICES + 1);
        struct adjacency graph = {0};
        for (int edges = g_rand_int_range(random, 0, 3 * count); edges > 0; edges--) {
            uint32_t source = (uint32_t)g_rand_int_range(random, 0, count);
            adjacency_add(&graph, source, (uint32_t)g_rand_int_range(random, 0, count));
        }
        adjacency_index(&graph, (uint32_t)count);
        check_graph(&graph, (uint32_t)count, (uint32_t)g_rand_int_range(random, 0, count));
        adjacency_free(&graph);
    }
    g_rand_free(random);
}

TEST(a_long_chain_needs_no_stack)
{
    struct adjacency graph = {0};
    for (uint32_t vertex = 1; vertex < LONG_CHAIN; vertex++) {
        adjacency_add(&graph, vertex - 1, vertex);
        adjacency_add(&graph, LONG_CHAIN - 1, vertex);
    }
    adjacency_index(&graph, LONG_CHAIN);
    struct dominators found;
    dominators_find(&found, &graph, LONG_CHAIN, 0);
    for (uint32_t vertex = 1; vertex < LONG_CHAIN; vertex++)
        assert_int_equal(found.immediate[vertex], vertex - 1);
    dominators_free(&found);
    adjacency_free(&graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree_with_the_definition),
        cmocka_unit_test(a_long_chain_needs_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
