/* Which variables of a function may still be read, along its exception edges too. Any mention but a whole
 * assignment counts as a read; reads through a pointer do not. */
#ifndef GIMLET_ANALYSIS_LIVENESS_H
#define GIMLET_ANALYSIS_LIVENESS_H

#include "analysis/dataflow.h"

struct live_variables {
    const struct cfg *cfg;
    struct map variable_ids; /* by decl */
    id_vec last_mentions;    /* by variable: a position in the statements */
    uint32_t words;          /* in each vertex's set of variables */
    uint64_t *live_in, *live_out;
};

/* `edges` are those of cfg_edges. */
void liveness_find(struct live_variables *liveness, const struct cfg *cfg, const struct adjacency *edges);
void liveness_free(struct live_variables *liveness);
/* Before the statement at that point. Inside a block it may be true of a dead variable. */
bool liveness_is_live(const struct live_variables *liveness, decl_id decl, struct code_point point);

/* Appends the locals, parameters and temporaries that a node mentions, once for each mention. */
void node_find_variables(const struct unit *unit, const struct gim_node *node, id_vec *decls);

#endif
