/* Whether outside data can set an exception off, on any of the paths from its throw to one outcome. What the
 * throw's conditions ask of a function's callers is answered by the call that the exception leaves. */
#ifndef GIMLET_THROWS_EXPLAIN_TRIGGER_H
#define GIMLET_THROWS_EXPLAIN_TRIGGER_H

#include "report/finding.h"
#include "throws/explain/inside.h"
#include "throws/explain/positions.h"
#include "throws/solve/solve.h"

/* The paths to one node. They are found when they are first needed. */
struct paths_to {
    uint32_t end;
    uint32_t last_edge; /* by which they all arrive; NO_ID for any */
    bool skips_setup;   /* only those count on which outside data has entered the program */
    bool are_found, has_skipped;
    struct multimap onwards; /* edges, by the node that they leave; the first is on a shortest way */
    id_vec births;
    struct map fruitless; /* the leads that have come to nothing */
};

/* Set `net` and `solution`, also in `exits`, and zero the rest. */
struct triggers {
    struct exception_net *net;
    const struct solution *solution;
    struct library_exits exits;
    struct paths_to paths, later_paths;
    struct call_positions positions;
    /* These are made when they are first needed. */
    struct multimap raising_edges; /* by function and location */
    VEC(struct library_exit *) pursued_exits;
    struct map pursued_exit_ids; /* by node */
};

static inline struct triggers triggers_of(struct exception_net *net, const struct solution *solution)
{
    return (struct triggers){.net = net, .solution = solution, .exits = {.net = net, .solution = solution}};
}

struct trigger_verdict {
    enum trigger trigger;
    struct input_origin origin; /* if the trigger is the input */
    id_vec edges;               /* after the birth, as far as the path matters to that */
};

/* `birth` is an edge, and `end` a node that its exception reaches. Ask about one end after another. */
struct trigger_verdict trigger_of_birth(struct triggers *triggers, uint32_t birth, uint32_t end);
/* Of all exceptions of a type that come out of a statement. It has no edges. */
struct trigger_verdict trigger_of_statement(struct triggers *triggers, definition_id function,
                                            location_id location, uint32_t type);
/* Of a `throw;` that can run while no exception is handled. It has no edges. */
struct trigger_verdict trigger_of_empty_rethrow(struct triggers *triggers, const struct event *event);
void triggers_free(struct triggers *triggers);

#endif
