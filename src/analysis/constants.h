/* Propagates constant arguments through one function, and takes out the branches that they decide. */
#ifndef GIMLET_ANALYSIS_CONSTANTS_H
#define GIMLET_ANALYSIS_CONSTANTS_H

#include "base/map.h"
#include "graph/cfg.h"

enum constant_kind { CONSTANT_UNKNOWN, CONSTANT_INTEGER, CONSTANT_ADDRESS /* not null */ };

struct constant {
    enum constant_kind kind;
    int64_t value;
};

enum { MOST_CONSTANT_ARGUMENTS = 12 };

/* Zeroed, it knows nothing. */
struct arguments {
    struct constant values[MOST_CONSTANT_ARGUMENTS];
};

/* A variable is constant if every assignment to it that can run gives the same value. */
struct constants {
    const struct unit *unit;
    struct map ids; /* decls to `values` */
    VEC(struct constant) values;
    bool *is_reached; /* for each block */
};

/* A block whose choice is decided ends in END_GOTO afterwards. */
void constants_propagate(struct constants *constants, struct cfg *cfg, uint32_t function,
                         const struct arguments *arguments);
struct constant constant_of(const struct constants *constants, const struct gim_node *node);
void constants_free(struct constants *constants);

#endif
