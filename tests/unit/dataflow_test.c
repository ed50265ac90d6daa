/* Exception edges and the dataflow driver, on a function built by hand. */
#include "analysis/dataflow.h"
#include "fixtures.h"

/*  try {
 *      try {
 *          Guard guard;           CLEANING, inside noexcept
 *          do BODY while (...);
 *      } catch (T) { TYPED }
 *  } catch (...) { ANY }
 *  EXIT                                                     */
enum { ENTRY, BODY, CLEANING, SHIELDED, TYPED, ANY, EXIT, DEAD, BLOCK_COUNT };
enum { OUTER, INNER, CLEANUP, UNWINDING, NOEXCEPT, SCOPE_COUNT };
enum { STATEMENTS = 1, CATCH_TYPED, CATCH_ANY, ALLOW_NONE, THROWING, QUIET, NODE_COUNT };

#define VERTEX(scope) (BLOCK_COUNT + (scope))
#define ESCAPE VERTEX(SCOPE_COUNT)
#define BIT(block) (1U << (block))
#define ALL_OF(array)                                                                                        \
    {                                                                                                        \
        array, G_N_ELEMENTS(array), G_N_ELEMENTS(array)                                                      \
    }

static const struct gim_node nodes[NODE_COUNT] = {
    [STATEMENTS] = {.op = OP_LIST, .operand_count = 2},
    [CATCH_TYPED] = {.op = OP_CATCH, .ref = 1},
    [CATCH_ANY] = {.op = OP_CATCH},
    [ALLOW_NONE] = {.op = OP_ALLOW},
    [THROWING] = {.op = OP_CALL},
    [QUIET] = {.op = OP_ASSIGN},
};
static const uint32_t operands[] = {THROWING, QUIET};
static const struct gim_location locations[1];
static const struct unit unit = {.nodes = nodes, .operands = operands, .locations = locations};

static uint32_t successors[] = {BODY, EXIT, SHIELDED};
static struct cfg_block blocks[BLOCK_COUNT] = {
    [ENTRY] = {1, 1, .end = END_GOTO, 0, 1, .scope = NO_ID},
    [BODY] = {0, 1, .end = END_IF, 0, 2, .scope = CLEANUP},
    [CLEANING] = {1, 1, .end = END_GOTO, 2, 1, .scope = NOEXCEPT},
    [SHIELDED] = {1, 1, .end = END_RESUME, .scope = UNWINDING},
    [TYPED] = {1, 1, .end = END_GOTO, 1, 1, .scope = OUTER},
    [ANY] = {1, 1, .end = END_GOTO, 1, 1, .scope = NO_ID},
    [EXIT] = {1, 1, .end = END_RETURN, .scope = NO_ID},
    [DEAD] = {0, 1, .end = END_GOTO, 1, 1, .scope = NO_ID},
};
static struct cfg_scope scopes[SCOPE_COUNT] = {
    [OUTER] = {SCOPE_TRY, NO_ID, .first_handler = 0, .handler_count = 1},
    [INNER] = {SCOPE_TRY, OUTER, .first_handler = 1, .handler_count = 1},
    [CLEANUP] = {SCOPE_CLEANUP, INNER, .entry = CLEANING},
    [UNWINDING] = {SCOPE_UNWINDING, .parent = CLEANUP},
    [NOEXCEPT] = {SCOPE_ALLOW, UNWINDING, .node = ALLOW_NONE},
};
static struct cfg_handler handlers[] = {{CATCH_ANY, OUTER, ANY}, {CATCH_TYPED, INNER, TYPED}};
static const struct cfg cfg = {&unit,          &nodes[STATEMENTS], ALL_OF(blocks),
                               ALL_OF(scopes), ALL_OF(handlers),   ALL_OF(successors)};

TEST(each_scope_has_its_ways_on)
{
    assert_int_equal(cfg_unwinding_count(&cfg, INNER), 2);
    assert_int_equal(cfg_unwinding(&cfg, INNER, 0).target, TYPED);
    assert_int_equal(cfg_unwinding(&cfg, INNER, 0).handler, 1);
    assert_int_equal(cfg_unwinding(&cfg, INNER, 1).target, VERTEX(OUTER));
    assert_int_equal(cfg_unwinding(&cfg, INNER, 1).handler, NO_ID);
    assert_int_equal(cfg_unwinding_count(&cfg, OUTER), 1);
    assert_int_equal(cfg_unwinding_count(&cfg, NOEXCEPT), 0);
    assert_int_equal(cfg_unwinding(&cfg, CLEANUP, 0).target, CLEANING);
    assert_int_equal(cfg_unwinding(&cfg, UNWINDING, 0).target, VERTEX(INNER));
    assert_int_equal(cfg_scope_vertex(&cfg, cfg_scope_beyond(&cfg, OUTER)), ESCAPE);
    for (block_id id = 0; id < BLOCK_COUNT; id++)
        assert_int_equal(cfg_running_cleanup(&cfg, &blocks[id]),
                         id == CLEANING || id == SHIELDED ? CLEANUP : NO_ID);
}

TEST(only_a_loop_goes_against_the_order)
{
    id_vec order = {0};
    struct adjacency edges = {0};
    cfg_order(&cfg, &order);
    cfg_edges(&cfg, &edges);
    assert_int_equal(order.count, cfg_vertex_count(&cfg) - 1);
    assert_false(ids_contain(&order, DEAD));
    for (uint32_t i = 0; i < order.count; i++)
        ADJACENCY_EACH (target, &edges, order.items[i])
            assert_int_equal(ids_contain(&(id_vec){order.items, i + 1, i + 1}, *target),
                             order.items[i] == BODY && *target == BODY);
    vec_free(&order);
    adjacency_free(&edges);
}

/* The state owns the set of blocks that may have run. */
static int live_states;

struct script {
    block_id barred; /* no edge into it can be taken */
    bool makes_stale;
    unsigned runs[BLOCK_COUNT], visited;
};

static unsigned *passed(const void *state)
{
    return *(unsigned *const *)state;
}

static bool join(G_GNUC_UNUSED struct dataflow *flow, void *into, const void *state,
                 G_GNUC_UNUSED uint32_t revisions)
{
    bool is_new = *passed(state) & ~*passed(into);
    *passed(into) |= *passed(state);
    return is_new;
}

static bool step(struct dataflow *flow, void *state, const struct gim_node *statement)
{
    struct script *script = flow->context;
    if (statement->op == OP_CALL)
        dataflow_raise(flow, state);
    *passed(state) |= BIT(flow->at.block);
    if (script->runs[flow->at.block]++ == 0 && flow->at.block == EXIT)
        flow->is_stale = script->makes_stale;
    return true;
}

static bool branch(struct dataflow *flow, G_GNUC_UNUSED void *state, const struct cfg_block *block,
                   uint32_t successor)
{
    return cfg_successor(flow->cfg, block, successor) != ((struct script *)flow->context)->barred;
}

static bool unwind(struct dataflow *flow, G_GNUC_UNUSED void *state, G_GNUC_UNUSED scope_id scope,
                   struct unwinding way)
{
    return way.target != ((struct script *)flow->context)->barred;
}

static void detach(void *state)
{
    *(unsigned **)state = g_memdup2(passed(state), sizeof(unsigned));
    live_states++;
}

static void release(void *state)
{
    g_free(passed(state));
    live_states--;
}

static const struct domain domain = {.size = sizeof(unsigned *),
                                     .join = join,
                                     .step = step,
                                     .branch = branch,
                                     .unwind = unwind,
                                     .detach = detach,
                                     .free = release};

static void solve(struct dataflow *flow, const struct domain *chosen, struct script *script)
{
    dataflow_solve(flow, chosen, script, &cfg, &(unsigned *){&(unsigned){0}});
}

static void finish(struct dataflow *flow)
{
    dataflow_free(flow);
    assert_int_equal(live_states, 0);
}

static void visit(struct dataflow *flow, const void *state, G_GNUC_UNUSED const struct gim_node *statement)
{
    assert_int_equal(*passed(state), *passed(dataflow_state(flow, flow->at.block)));
    ((struct script *)flow->context)->visited |= BIT(flow->at.block);
}

TEST(states_go_round_loops_and_through_cleanups_to_handlers)
{
    struct dataflow flow;
    struct script script = {.barred = NO_ID};
    solve(&flow, &domain, &script);
    unsigned unwound = BIT(ENTRY) | BIT(BODY) | BIT(CLEANING) | BIT(SHIELDED);
    assert_int_equal(*passed(dataflow_state(&flow, CLEANING)), BIT(ENTRY) | BIT(BODY));
    assert_int_equal(*passed(dataflow_state(&flow, TYPED)), unwound);
    assert_int_equal(*passed(dataflow_state(&flow, ANY)), unwound);
    assert_int_equal(*passed(dataflow_state(&flow, EXIT)), unwound | BIT(TYPED) | BIT(ANY));
    assert_null(dataflow_state(&flow, DEAD));
    assert_null(dataflow_state(&flow, ESCAPE));
    assert_int_equal(script.runs[ENTRY], 1);
    dataflow_visit(&flow, visit);
    assert_int_equal(script.visited, BIT(DEAD) - 1);
    finish(&flow);
}

TEST(a_domain_can_bar_a_branch_or_a_handler)
{
    struct dataflow flow;
    solve(&flow, &domain, &(struct script){.barred = SHIELDED});
    assert_non_null(dataflow_state(&flow, CLEANING));
    assert_null(dataflow_state(&flow, VERTEX(INNER)));
    finish(&flow);
    solve(&flow, &domain, &(struct script){.barred = TYPED});
    assert_null(dataflow_state(&flow, TYPED));
    assert_non_null(dataflow_state(&flow, ANY));
    finish(&flow);
}

TEST(a_domain_can_raise_everywhere_and_run_everything_again)
{
    struct dataflow flow;
    struct domain raising = domain;
    raising.always_raises = true;
    struct script script = {.barred = NO_ID, .makes_stale = true};
    solve(&flow, &raising, &script);
    assert_non_null(dataflow_state(&flow, ESCAPE));
    assert_int_equal(script.runs[ENTRY], 2);
    assert_int_equal(script.runs[DEAD], 0);
    finish(&flow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scope_has_its_ways_on),
        cmocka_unit_test(only_a_loop_goes_against_the_order),
        cmocka_unit_test(states_go_round_loops_and_through_cleanups_to_handlers),
        cmocka_unit_test(a_domain_can_bar_a_branch_or_a_handler),
        cmocka_unit_test(a_domain_can_raise_everywhere_and_run_everything_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
