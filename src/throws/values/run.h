/* One symbolic run of a function. Paths fork at branches and are joined again where they meet, so each
 * statement is run once for each call and each pass of a loop. */
#ifndef GIMLET_THROWS_VALUES_RUN_H
#define GIMLET_THROWS_VALUES_RUN_H

#include "analysis/symbolic/memory.h"
#include "throws/values/plan.h"

/* With NO_PATH it is not reached. */
struct path_state {
    path_id path;
    history_id memory;
    term_id value;      /* what is returned, or on the way to a handler the mask of what is thrown */
    term_id *registers; /* its own copy; NO_TERM where one has no value */
    bool is_forced;     /* it cannot return, and the test that led here had only one outcome */
};

struct arrival {
    struct path_state state;
    const struct arrival *earlier;
};

/* The condition that kept a path from going somewhere. */
struct obstacle {
    path_id path;
    term_id condition;
};

/* What happened at a site, over all the times that one chain of calls led there. */
struct sighting {
    bool is_reached, is_opaque; /* the latter if some callee was not run */
    bool is_certain;
    uint8_t suspect_reach;
    uint32_t probes;    /* how often its target was unknown, so that each that it may have was run */
    type_mask unprobed; /* what the others may throw */
    type_mask cleared, promoted;
    struct obstacle obstacle;
    struct observation *callees;
};

struct observation {
    struct plan *plan;
    struct observation *next; /* of the same site */
    struct sighting *sightings;
    bool *is_entered; /* by scope */
    uint32_t probes;
};

/* The first test in a pass that could have left the loop. */
struct loop_pass {
    uint32_t first, end; /* positions */
    bool is_tested;
    term_id undecided; /* its condition, unless that was known */
    struct interval spread;
};

struct activation {
    struct run *run;
    struct plan *plan;
    const struct activation *caller;
    struct observation *observation; /* NULL if nothing in it is worth a verdict */
    uint8_t wanted;                  /* what must follow a vertex for it to be run */
    uint32_t depth;
    uint64_t last_step;      /* after which only tiny callees are run */
    struct reason user_call; /* the nearest in the user's code, for a function of the library */
    term_id result;          /* where an aggregate is returned to, or NO_TERM */
    term_id *temporaries, *objects;
    term_id *thrown;                 /* by scope: what its cleanup or handler is dealing with */
    const struct arrival **arrivals; /* by vertex, and then those at a return */
    struct obstacle *obstacles;      /* by vertex */
    struct loop_pass *pass;
};

struct run {
    struct values *values;
    struct terms terms;
    struct facts facts;
    struct memory memory;
    struct arena arena;
    uint64_t steps, last_step;
    uint64_t blamed;   /* the steps that some helper has been charged with */
    uint64_t refunded; /* the steps of calls that were shown not to throw; such work may go on for longer */
    uint32_t failures; /* sites in focus that may throw */
    const struct observation *outermost;
    bool is_starved, minds_callers;
    FILE *dump;            /* or NULL */
    unsigned rehearsals;   /* passes of loops around this point that only look for invariants */
    id_vec tests, sizes;   /* the conditions and the sizes that those passes met */
    uint32_t environment;  /* counts the calls that may have changed it */
    struct map text_sizes; /* by the start of a string's characters */
    term_id argc, argv;    /* in a run of `main` */
    history_id at_main;
    bool is_argc_shared; /* its address is taken, so a test of it may tell nothing */
    VEC(struct reason) origins;
    struct map region_ids; /* by unit and node; it outlasts the run */
    VEC(struct region) regions;
    definition_id root;
    term_id self;            /* the root's `this`, or NO_TERM */
    struct watch *watch;     /* or NULL */
    struct map named_leaves; /* numbers the values of fields and globals that were read */
    VEC(struct memory_place) named_places;
    id_vec failed_paths; /* that led to a throw */
    struct build *build; /* of tables, if that is what it is for */
};

/* A call that is being run. Its arguments are values, but an aggregate's is its address. */
struct running_call {
    struct activation *frame;
    struct path_state *state;
    const struct unit *unit;
    const struct gim_node *node;
    block_id block;
    uint32_t index, position;
    struct planned_call planned;
    struct sighting *sighting; /* NULL if it is no site */
    bool is_needed;            /* what follows it is wanted */
    bool is_probe;             /* of one target among several */
    bool is_delegated;         /* the arguments are made for the body, and are not those of `node` */
    uint32_t count;
    term_id *arguments;
    type_id result_type;
    term_id result; /* the address, if it is an aggregate */
};

static inline uint64_t run_steps(const struct run *run)
{
    return run->steps + run->facts.work / 4 + run->memory.work / 16;
}

static inline bool is_recording(const struct activation *frame)
{
    return frame->observation && !frame->run->rehearsals;
}

static inline bool is_wanted(const struct activation *frame, vertex_id vertex)
{
    return frame->plan->leads[vertex] & frame->wanted;
}

/* run.c */
/* Set the members down to `result`. Returns the registers to start with. */
term_id *activation_begin(struct activation *frame);
/* The registers of the two results mean nothing. */
void activation_run(struct activation *frame, struct path_state start, struct path_state *returned,
                    struct path_state *escaped);
/* Runs the vertices from one position up to another. */
void run_stretch(struct activation *frame, uint32_t first, uint32_t end);
void run_vertex(struct activation *frame, vertex_id vertex);
void arrive(struct activation *frame, vertex_id vertex, struct path_state state);
/* Joins all that has arrived, and forgets it. */
struct path_state take_arrivals(struct activation *frame, vertex_id vertex);
struct path_state state_fork(const struct activation *frame, const struct path_state *state);
/* The registers count only at a vertex of the frame; else pass NO_ID. */
void state_join(struct activation *frame, struct path_state *into, const struct path_state *other,
                vertex_id vertex);
/* False if that ends the path. The state's path must be in focus, and is so afterwards. */
bool state_assume(struct activation *frame, struct path_state *state, term_id condition,
                  location_id location);
void note_test(struct run *run, term_id condition);
void note_obstacle(struct activation *frame, block_id id, uint32_t index, struct obstacle obstacle);

/* exceptions.c */
term_id thrown_term(struct run *run, type_mask mask);
void run_scope(struct activation *frame, scope_id scope, struct path_state state);
void run_throw(struct running_call *call);
/* Sends a copy of the state to the call's scope. */
void raise_from(const struct running_call *call, struct path_state state, term_id thrown);

/* operands.c */
term_id operand_value(struct activation *frame, struct path_state *state, const struct gim_node *node);
term_id operand_address(struct activation *frame, struct path_state *state, const struct gim_node *lvalue);
void assign(struct activation *frame, struct path_state *state, const struct gim_node *target, term_id value);
/* From an address. */
void copy_aggregate(struct activation *frame, struct path_state *state, term_id to, term_id from,
                    type_id type, region_owner owner);
void run_assignment(struct activation *frame, struct path_state *state, const struct gim_node *statement);
/* Gives a parameter or the result its value, which for an aggregate is an address to copy from. */
void bind_variable(struct activation *frame, struct path_state *state, decl_id decl, term_id value);
term_id type_bytes(struct run *run, const struct unit *unit, type_id type);
/* A scalar of a type, behind a pointer. */
struct memory_place place_at(struct run *run, const struct unit *unit, term_id address, type_id type);

/* calls.c */
void run_call(struct activation *frame, struct path_state *state, block_id block, uint32_t index,
              const struct planned_call *planned);
/* Applies what the whole program says the call may change. */
void call_apply_effects(struct running_call *call);
/* The same for a container's member. Unless it runs the user's code, it changes no other container's
 * elements. `elements` may be NO_TERM. */
void call_apply_member_effects(struct running_call *call, term_id elements);
void call_leave_result_unknown(struct running_call *call);
/* False if it cannot be reached after all. */
bool call_is_possible(struct running_call *call);
void call_note_opaque(struct running_call *call, type_mask cleared);
void call_set_result(struct running_call *call, term_id value);

/* inlining.c */
/* With 0 steps, it says that a run was of use. */
void note_waste(struct values *values, definition_id body, bool is_observed, uint32_t steps);
/* False, with nothing done, if the body is not run. */
bool call_inline(struct running_call *call, definition_id body, bool is_observed);
/* False if the targets of the indirect call are not tried. */
bool call_probe_targets(struct running_call *call);

/* contracts.c. False, with nothing done, if no contract fits. */
bool call_by_contract(struct running_call *call);

/* suspects.c */
void judge_expectation(struct running_call *call, const struct contract_step *step, term_id condition);

/* loops.c */
void run_loop(struct activation *frame, uint32_t position);

/* observations.c */
struct observation *observation_new(struct run *run, struct plan *plan);
struct general observation_conclude(struct run *run, const struct observation *observation);

/* focus.c */
bool call_is_in_focus(const struct values *values, definition_id function, symbol_id callee);

/* listed.c. The leaf, or a choice between the values that it can have. */
term_id value_as_listed(struct run *run, term_id unknown, struct possible_values possible,
                        struct scalar scalar);

/* values.c */
struct run *begin_run(struct values *values, definition_id root);
void run_free(struct run *run);
void bind_unknown_parameters(struct activation *frame, struct path_state *state);
/* It holds during static initialisation too. */
history_id memory_at_main(struct run *run);
struct general run_on_unknowns(struct values *values, struct plan *plan);
struct interval range_of_possible(struct possible_values possible, struct scalar scalar);
term_id argument_of_main(struct run *run, term_id address, term_id loaded);

#endif
