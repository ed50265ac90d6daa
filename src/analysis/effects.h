/* Which memory a function may change, with all that it calls. Memory is divided into regions by type and by
 * field or global, and a read can see a write only if the two have a region in common. */
#ifndef GIMLET_ANALYSIS_EFFECTS_H
#define GIMLET_ANALYSIS_EFFECTS_H

#include "analysis/monitor.h"
#include "analysis/summaries.h"
#include "graph/link/program.h"
#include "library/library.h"

/* An object of a type. If neither a field nor a variable is named, it is reached through a pointer. */
struct memory_slot {
    type_id type;
    uint32_t field;   /* a member, or 0 */
    decl_id variable; /* or 0 */
};

enum memory_access {
    ACCESS_READ,
    ACCESS_READ_TEXT, /* with the characters of its strings */
    ACCESS_WRITE,
    ACCESS_WRITE_PAYLOAD, /* only the values inside its optionals and variants */
};

struct effects {
    const struct program *program;
    struct library *library;
    struct monitor *monitor;
    struct names regions;
    struct summaries summaries; /* by symbol */
};

/* It must stay where it is. */
void effects_init(struct effects *effects, const struct program *program, struct library *library,
                  struct monitor *monitor);
void effects_free(struct effects *effects);
/* Keeps `regions` ascending. An object past BUDGET_OBJECT_DEPTH is taken to be all of memory. */
void effects_add_regions(struct effects *effects, const struct unit *unit, struct memory_slot slot,
                         enum memory_access access, id_vec *regions);
bool regions_are_all(const id_vec *regions);
bool regions_meet(const id_vec *a, const id_vec *b);
/* Whether the effect on an argument's target is charged to the call, as the callee's body cannot show it. */
bool effects_writes_argument(struct effects *effects, const struct unit *unit, const struct gim_node *call,
                             uint32_t index);
/* Whether a call may write one of the regions, apart from the targets of such arguments. */
bool effects_call_writes(struct effects *effects, const struct unit *unit, const struct gim_node *call,
                         const id_vec *regions);
/* A line for each region that a function may write. */
void effects_print(struct effects *effects, symbol_id function, FILE *stream);

#endif
