#include "throws/checks/leaks/body.h"

#include "graph/link/identity.h"

static enum gim_op positive_form(enum gim_op op)
{
    switch (op) {
    case OP_NOT_EQUAL: return OP_EQUAL;
    case OP_LESS_EQUAL: return OP_GREATER;
    case OP_GREATER_EQUAL: return OP_LESS;
    default: return op;
    }
}

struct literal_test literal_test_of(const struct unit *unit, const struct gim_node *condition)
{
    const struct gim_node *variable = node_operand(unit, condition, 0);
    const struct gim_node *bound = node_operand(unit, condition, 1);
    if (variable->op != OP_DECL || bound->op != OP_INTEGER)
        return (struct literal_test){0};
    enum gim_op op = positive_form(condition->op);
    uint64_t identity =
        identity_mix(identity_mix(0, map_pair(variable->ref, op)), (uint64_t)node_integer(unit, bound));
    return (struct literal_test){variable->ref, identity, op != condition->op};
}

static uint32_t count_of(const struct map *counts, uint64_t key)
{
    uint32_t count = map_get(counts, key);
    return count == NO_ID ? 0 : count;
}

static void count_tests(struct body *body)
{
    id_vec decls = {0};
    for (uint32_t i = 0; i < body->cfg.statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(body->unit, body->cfg.statements, i);
        if (statement->op != OP_IF && statement->op != OP_SWITCH)
            continue;
        node_find_variables(body->unit, statement, &decls);
        struct literal_test test = literal_test_of(body->unit, node_operand(body->unit, statement, 0));
        map_set(&body->tests_by_identity, test.identity,
                count_of(&body->tests_by_identity, test.identity) + 1);
    }
    VEC_EACH (decl, &decls)
        map_set(&body->tests_by_decl, *decl, body_test_count(body, *decl) + 1);
    vec_free(&decls);
}

struct body *body_new(const struct linkage *linkage, definition_id definition)
{
    struct definition where = linkage->definitions.items[definition];
    struct body *body = g_new(struct body, 1);
    *body = (struct body){.definition = definition,
                          .unit_index = where.unit,
                          .decl = where.decl,
                          .unit = &linkage->units[where.unit]};
    cfg_build(&body->cfg, body->unit, where.decl);
    count_tests(body);
    struct adjacency edges = {0};
    cfg_edges(&body->cfg, &edges);
    liveness_find(&body->liveness, &body->cfg, &edges);
    for (vertex_id vertex = 0; vertex < cfg_vertex_count(&body->cfg); vertex++)
        ADJACENCY_EACH (next, &edges, vertex)
            adjacency_add(&body->predecessors, *next, vertex);
    adjacency_index(&body->predecessors, cfg_vertex_count(&body->cfg));
    adjacency_free(&edges);
    return body;
}

void body_free(struct body *body)
{
    cfg_free(&body->cfg);
    liveness_free(&body->liveness);
    adjacency_free(&body->predecessors);
    map_free(&body->tests_by_decl);
    map_free(&body->tests_by_identity);
    g_free(body);
}

uint32_t body_test_count(const struct body *body, decl_id decl)
{
    return count_of(&body->tests_by_decl, decl);
}

bool body_repeats_test(const struct body *body, struct literal_test test)
{
    return count_of(&body->tests_by_identity, test.identity) > 1;
}

bool *body_vertices_before(const struct body *body, const struct gim_node *statement)
{
    const struct cfg *cfg = &body->cfg;
    bool *is_before = g_new0(bool, cfg_vertex_count(cfg));
    id_vec found = {0};
    for (block_id block = 0; block < cfg->blocks.count; block++)
        for (uint32_t i = 0; i < cfg->blocks.items[block].count; i++)
            if (!is_before[block] && cfg_statement(cfg, &cfg->blocks.items[block], i) == statement)
                adjacency_postorder(&body->predecessors, block, is_before, &found);
    vec_free(&found);
    return is_before;
}
