/* A function's control-flow graph, with only the code that can be reached.
 * A `finally` section is copied for each way out of its body, so no two paths merge in it. */
#ifndef GIMLET_GRAPH_CFG_H
#define GIMLET_GRAPH_CFG_H

#include "graph/unit.h"

typedef uint32_t block_id, scope_id, handler_id, vertex_id;

enum block_end {
    END_GOTO,
    END_IF,     /* successors: then, else */
    END_SWITCH, /* successors: the default, then one for each case */
    END_JUMP,   /* an indirect or opaque jump, to any of the successors */
    END_RETURN,
    END_STOP,   /* its last statement does not return */
    END_RESUME, /* a cleanup is done, and the exception travels on */
};

struct cfg_block {
    uint32_t first, count; /* positions in the function's statements: assignments, calls and opaque ones */
    uint32_t terminator;   /* the node that ends it, or 0 */
    enum block_end end;
    uint32_t first_successor, successor_count;
    uint32_t label;     /* the decl that names it, or 0 */
    scope_id scope;     /* what its exceptions meet first; NO_ID if they leave the function */
    handler_id handler; /* the innermost one that it is in, or NO_ID */
};

enum scope_kind {
    SCOPE_TRY,
    SCOPE_CLEANUP,
    SCOPE_UNWINDING, /* the code of a cleanup; the parent is that cleanup's scope */
    SCOPE_ALLOW,
};

struct cfg_scope {
    enum scope_kind kind;
    uint32_t parent;
    handler_id handler; /* the innermost one that the whole region is in */
    node_id node;       /* the marker after its body */
    uint32_t entry;     /* of a cleanup: its first block */
    uint32_t first_handler, handler_count;
};

struct cfg_handler {
    node_id node; /* the CATCH */
    scope_id scope;
    uint32_t entry;
};

/* Block 0 is the entry. A scope or handler comes after those that enclose it. */
struct cfg {
    const struct unit *unit;
    const struct gim_node *statements;
    VEC(struct cfg_block) blocks;
    VEC(struct cfg_scope) scopes;
    VEC(struct cfg_handler) handlers;
    id_vec successors;
};

void cfg_build(struct cfg *cfg, const struct unit *unit, uint32_t function);
void cfg_free(struct cfg *cfg);

static inline const struct gim_node *cfg_statement(const struct cfg *cfg, const struct cfg_block *block,
                                                   uint32_t index)
{
    return node_operand(cfg->unit, cfg->statements, block->first + index);
}

static inline uint32_t cfg_successor(const struct cfg *cfg, const struct cfg_block *block, uint32_t index)
{
    return cfg->successors.items[block->first_successor + index];
}

#endif
