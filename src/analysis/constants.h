/* Propagates constant arguments through one function, and takes out the branches that they decide. */
#ifndef GIMLET_ANALYSIS_CONSTANTS_H
#define GIMLET_ANALYSIS_CONSTANTS_H

#include "analysis/budgets.h"
#include "base/map.h"
#include "graph/cfg.h"

#include <stdio.h>

enum constant_kind { CONSTANT_UNKNOWN, CONSTANT_INTEGER, CONSTANT_ADDRESS /* not null */ };

struct constant {
    enum constant_kind kind;
    int64_t value;
};

/* Zeroed, it knows nothing. */
struct arguments {
    struct constant values[LIMIT_CONSTANT_ARGUMENTS];
};

struct constant_variable {
    decl_id decl;
    struct constant value;
};

/* A variable is constant if every assignment to it that can run gives the same value. */
struct constants {
    const struct unit *unit;
    struct map ids; /* decls to `variables` */
    VEC(struct constant_variable) variables;
    bool *is_reached; /* for each block */
};

/* A block whose choice is decided ends in END_GOTO afterwards. */
void constants_propagate(struct constants *constants, struct cfg *cfg, decl_id function,
                         const struct arguments *arguments);
struct constant constant_of(const struct constants *constants, const struct gim_node *node);
/* A line for each constant variable, and for each block that cannot run. */
void constants_print(const struct constants *constants, const struct cfg *cfg, FILE *stream);
void constants_free(struct constants *constants);

#endif
