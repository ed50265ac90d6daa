/* A function prepared for the leak walk: its graph, and which variables still matter where. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_BODY_H
#define GIMLET_THROWS_CHECKS_LEAKS_BODY_H

#include "base/map.h"
#include "graph/cfg.h"
#include "graph/link/link.h"

struct body_variable {
    uint32_t last_mention; /* a position in the statements */
    uint32_t tests;        /* how many branches hang on it */
};

struct body {
    uint32_t definition, unit_index, decl;
    const struct unit *unit;
    struct cfg cfg;
    VEC(struct body_variable) variables;
    struct map variable_ids; /* by decl */
    uint32_t words;          /* in each block's set of variables */
    uint64_t *live_in, *live_out;
    struct multimap predecessors; /* of each block, exceptions included */
};

struct body *body_new(const struct linkage *linkage, definition_id definition);
void body_free(struct body *body);

/* Whether a variable may be read from statement `index` of a block on, exceptions included. */
bool body_is_live(const struct body *body, decl_id decl, block_id block, uint32_t index);
uint32_t body_test_count(const struct body *body, decl_id decl);
/* A new array that says for each block whether a path leads from it to the statement. */
bool *body_blocks_before(const struct body *body, const struct gim_node *statement);

/* The scope that an exception meets next when a cleanup's block ends in END_RESUME. */
static inline uint32_t scope_after_cleanup(const struct cfg *cfg, const struct cfg_block *block)
{
    return cfg->scopes.items[cfg->scopes.items[block->scope].parent].parent;
}

#endif
