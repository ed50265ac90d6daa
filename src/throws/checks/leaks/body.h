/* A function prepared for following a resource: its graph, and which variables still matter where. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_BODY_H
#define GIMLET_THROWS_CHECKS_LEAKS_BODY_H

#include "analysis/liveness.h"
#include "graph/link/link.h"

struct body {
    definition_id definition;
    unit_id unit_index;
    decl_id decl;
    const struct unit *unit;
    struct cfg cfg;
    struct live_variables liveness;
    struct adjacency predecessors;
    struct map tests_by_decl, tests_by_identity; /* counts of branches */
};

/* A comparison of a variable with a literal. */
struct literal_test {
    decl_id variable;  /* 0 if the condition is of another form */
    uint64_t identity; /* shared with its negation */
    bool is_negated;
};

struct body *body_new(const struct linkage *linkage, definition_id definition);
void body_free(struct body *body);

struct literal_test literal_test_of(const struct unit *unit, const struct gim_node *condition);
/* How many branches hang on the variable. */
uint32_t body_test_count(const struct body *body, decl_id decl);
bool body_repeats_test(const struct body *body, struct literal_test test);
/* A new array that says for each vertex whether a path leads from it to the statement. */
bool *body_vertices_before(const struct body *body, const struct gim_node *statement);

#endif
