/* What the parts of the net builder share: program.c, function.c, call.c and the rest of this folder. */
#ifndef GIMLET_THROWS_BUILD_BUILD_H
#define GIMLET_THROWS_BUILD_BUILD_H

#include "analysis/pointers/pointers.h"
#include "graph/calls/reach.h"
#include "graph/cfg.h"
#include "throws/build/exception_net.h"
#include "throws/checks/formats/formats.h"
#include "throws/checks/thread_uses.h"
#include "throws/values/values.h"

/* The functions that a call may reach. */
struct callees {
    uint32_t join;   /* of those with bodies; NO_ID if there are none */
    id_vec bodiless; /* symbols */
    bool is_open;    /* there may be others, out of view */
    bool cannot_throw;
};

/* A net that is declared, and the points-to frame and the variant that it is for. */
struct unbuilt_net {
    definition_id definition;
    uint32_t net, frame;
    variant_id variant;
    unsigned format_facts;
};

struct program_builder {
    struct exception_net *out;
    const struct program *program;
    struct reach reach;
    struct values *values;
    struct points_to *points_to;
    const struct callees *coroutines;
    struct format_checker *formats;
    unsigned format_facts; /* that hold in the nets being built and declared, which are copies for them */
    bool may_be_valueless, starts_threads;
    struct thread_uses thread_uses;
    uint32_t net; /* the one being built */
    struct map function_nets, callees_by_symbol, callees_by_set, callees_by_class, callees_by_targets;
    VEC(struct callees *) callees;
    VEC(struct unbuilt_net) unbuilt;
    struct map net_counts; /* by definition */
    id_vec exit_joins;     /* of the handlers registered with atexit */
};

/* Where a statement's instances go. Its `raise` place is made only if something can arrive there. */
struct call_site {
    struct program_builder *builder;
    const struct cfg *cfg;
    unit_id unit;
    const struct gim_node *call;
    struct event event;
    uint32_t in, out;
    uint32_t (*raise)(void *context);
    void *context;
    struct verdict verdict;
    uint32_t guarded; /* a type that the library does not throw here, or NO_ID */
    struct frame_point point;
    bool is_filtered; /* `raise` leads through a prebuilt function's own handlers first */
};

/* Stored exceptions wait in pools. Besides these two, each place that stores has one for each frame. */
enum { POOL_ESCAPED, POOL_NESTED, FIRST_OWN_POOL };

/* Whatever remembers nets keeps the copies for each `format_facts` apart. */
uint64_t net_key(const struct program_builder *builder, uint64_t key);
uint32_t build_event(struct program_builder *builder, struct event event);
uint32_t build_place(struct program_builder *builder);
struct net_instance *build_instance(struct program_builder *builder, enum template_role role,
                                    const uint32_t *access, uint32_t event);
#define BUILD(builder, role, event, ...) build_instance(builder, role, (const uint32_t[]){__VA_ARGS__}, event)

const struct callees *callees_of_symbols(struct program_builder *builder, const uint32_t *symbols,
                                         uint32_t count);
/* Takes the list, which is sorted. */
const struct callees *callees_of_list(struct program_builder *builder, id_vec *symbols);
const struct callees *callees_of_symbol(struct program_builder *builder, symbol_id symbol);
const struct callees *callees_of_set(struct program_builder *builder, uint32_t set);
const struct callees *callees_of_class(struct program_builder *builder, uint64_t class);

const struct callees *callees_of_targets(struct program_builder *builder, const call_target_vec *targets);

/* Each in the variant that the site's verdict names. `frames` may be NULL. */
const struct callees *callees_of_verdict(const struct call_site *site, const call_target_vec *frames);
bool cannot_throw(const struct linkage *linkage, definition_id definition);

void build_function(struct program_builder *builder, const struct unbuilt_net *unbuilt);

/* Solves the net that is built so far, and tells the value analysis where to try harder. */
void focus_on_aborts(struct program_builder *builder, uint32_t loader);

/* False for a call that is plain code to the net: it cannot throw, call back or be unknown. */
bool call_matters(struct program_builder *builder, unit_id unit, const struct gim_node *call);
/* A throw has no use for the site's `out`. */
void build_call(const struct call_site *site);

/* Tells the user of the exceptions that values rule out here. */
void note_spared(const struct call_site *site);

/* For call.c, model.c and prebuilt.c. */
uint32_t site_event(const struct call_site *site, enum event_kind kind, symbol_id callee, uint32_t value);
uint32_t boundary_event(const struct call_site *site, enum boundary_kind kind, symbol_id callee);
uint32_t closed_place(const struct call_site *site);
/* Whether the compiler takes it so, and drops its handlers. */
bool site_cannot_throw(const struct call_site *site);
/* Where the exceptions of a function go that the callee calls back. */
uint32_t callback_raise_place(const struct call_site *site, symbol_id symbol);
/* Returns the event; NO_ID if the exception is ruled out. */
uint32_t add_raise(const struct call_site *site, enum event_kind kind, symbol_id callee,
                   struct colour colour);
const struct callees *argument_callees(const struct call_site *site, uint32_t index);
void add_callback(const struct call_site *site, symbol_id symbol, const struct callees *callees);
void add_kept_callbacks(const struct call_site *site, symbol_id symbol, const struct model_clause *clause);
void build_summary(const struct call_site *site, symbol_id symbol, summary_id summary);
/* Runs those of the callees that are prebuilt, which `symbol` was given. What leaves them meets that fate. */
void build_handed_summaries(const struct call_site *site, symbol_id symbol, const struct callees *callees,
                            enum escape_fate fate);
void build_clause(const struct call_site *site, symbol_id symbol, const struct model_clause *clause);

/* The function that a handler always aborts by, or NO_ID. */
uint32_t handler_aborter(const struct program_builder *builder, unit_id unit, const struct cfg *cfg,
                         uint32_t handler);

/* Whether GCC made this function to run a unit's static initialisers. */
bool is_static_initialiser(const struct unit *unit, uint32_t function);
bool is_thread_initialiser(const struct unit *unit, uint32_t function);
/* Lists the variables that it initialises, as pairs of a statement's position and a decl. */
void static_variables_find(const struct unit *unit, uint32_t function, id_vec *uses);
/* The variable whose initialiser a statement belongs to; 0 if there is none. */
uint32_t static_variable_at(const struct unit *unit, uint32_t function, const id_vec *uses,
                            uint32_t position);

#endif
