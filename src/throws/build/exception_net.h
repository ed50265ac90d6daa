/* A program as a compositional net, and what each of its template instances stands for. */
#ifndef GIMLET_THROWS_BUILD_EXCEPTION_NET_H
#define GIMLET_THROWS_BUILD_EXCEPTION_NET_H

#include "analysis/input/input.h"
#include "analysis/monitor.h"
#include "analysis/pointers/carriers.h"
#include "graph/exceptions/types.h"
#include "graph/link/program.h"
#include "library/library.h"
#include "net/export/export.h"
#include "throws/outside/outside.h"

/* What decides an exception's fate. Where it was thrown does not, so the solver leaves that to trace.c. */
struct colour {
    uint32_t type;
    enum exception_cause cause;
    bool is_in_library; /* born there, and not yet out in the user's code */
};

/* Never 0. */
static inline uint32_t colour_pack(struct colour colour)
{
    return (colour.type * CAUSE_COUNT + colour.cause) * 2 + colour.is_in_library + 1;
}

static inline struct colour colour_unpack(uint32_t packed)
{
    packed--;
    return (struct colour){packed / 2 / CAUSE_COUNT, (enum exception_cause)(packed / 2 % CAUSE_COUNT),
                           packed % 2};
}

enum event_kind {
    EVENT_CODE,
    EVENT_CALL,
    EVENT_THROW,
    EVENT_RETHROW,
    EVENT_STORE,
    EVENT_LIBRARY_THROW,
    EVENT_UNKNOWN_CALL, /* `callee` has neither body nor model; NO_ID for an indirect call */
    EVENT_OPAQUE,       /* `value`: the string that says why */
    EVENT_OPAQUE_THROW, /* what that may throw; it follows the EVENT_OPAQUE among the events */
    EVENT_HANDLER,      /* `callee`: the function that it always aborts by, if any */
    EVENT_BOUNDARY,     /* where an exception aborts; `callee`: the variable being initialised, if any */
    EVENT_EXPORT,       /* `function` is called by a library's user */
};

/* An exception that may or may not exist. It keeps handlers alive, and is never a finding. */
#define UNCLAIMED_COLOUR ((struct colour){.type = ANY_TYPE, .cause = CAUSE_MEMORY})

/* What an abort at an EVENT_BOUNDARY is due to, where its rule does not say. */
enum boundary_kind {
    BOUNDARY_PLAIN,
    BOUNDARY_PREBUILT, /* these five are inside `callee` */
    BOUNDARY_PREBUILT_THREAD,
    BOUNDARY_PREBUILT_STATIC,
    BOUNDARY_PROMISE, /* it is declared not to throw, and calls back */
    BOUNDARY_UNBUFFERED,
    BOUNDARY_PARALLEL,
    BOUNDARY_SIGNAL,
    BOUNDARY_THREAD_REPLACED, /* no exception gets there */
};

/* The subject of a template instance. */
struct event {
    enum event_kind kind;
    definition_id function; /* NO_ID in the loader */
    location_id location;   /* in that function's unit */
    symbol_id callee;       /* or NO_ID */
    uint32_t value;   /* the packed colour that is raised, the type that is matched, or a thread's variable */
    bool is_users;    /* not in a system header */
    uint8_t boundary; /* enum boundary_kind */
};

/* Whether `value` is a colour. */
static inline bool event_raises(const struct event *event)
{
    return event->kind != EVENT_HANDLER && event->kind != EVENT_BOUNDARY && event->kind != EVENT_OPAQUE &&
           event->value;
}

/* An exception that is proved not to be thrown at `event`. */
struct proof {
    uint32_t net, event;
    definition_id function;
    location_id location; /* of a check, or of a call whose values decide it */
    const char *check;
};

enum template_role {
    USE_LOADER,
    USE_BODY,
    USE_CALL,
    USE_CALL_WITH_EXCEPTIONS,
    USE_GUARDED_CALL,
    USE_INDIRECT_CALL,
    USE_OUTSIDE_CALL,
    USE_HANDLING_CALL,
    USE_THREAD_ENTRY,
    USE_ACTION,
    USE_BRANCH,
    USE_LOOP,
    USE_SWITCH,
    USE_DEFAULT,
    USE_CASE_AFTER_BREAK,
    USE_CASE_FALLING_THROUGH,
    USE_STUB,
    USE_THROW,
    USE_LIBRARY_THROW,
    USE_RETHROW,
    USE_STORE,
    USE_STORE_NEW,
    USE_STORE_RAISED,
    USE_LOAD,
    USE_JOINABLE,
    USE_TRY,
    USE_TRY_EXIT,
    USE_CATCH,
    USE_CATCH_EXIT,
    USE_CLEANUP,
    USE_NOEXCEPT,
    USE_EXCEPTION_SPECIFICATION,
    USE_STATIC_INITIALISER,
    TEMPLATE_ROLE_COUNT
};

/* The data files that give the net its meaning. */
struct semantics {
    struct template_set template_set;
    const struct template *templates[TEMPLATE_ROLE_COUNT];
    struct library library;
    struct carriers carriers;
    struct surroundings surroundings;
};

/* The installed files, then the user's: a folder of templates or NULL, and model files or NULL. */
bool semantics_load(struct semantics *semantics, const char *templates, char **models);
void semantics_free(struct semantics *semantics);

/* An escape of a prebuilt function's summary. */
struct prebuilt_throw {
    summary_id summary;
    uint32_t index;
};

/* A net's subject is an event too. */
struct exception_net {
    struct linkage *linkage;
    struct monitor *monitor;
    struct semantics *semantics;
    struct composition all;
    VEC(struct event) events;
    struct exception_types types;
    struct arena captions;
    VEC(struct proof) proofs;
    /* Of the program that was added last. */
    struct input_analysis *input;
    struct outside *outside;
    VEC(struct prebuilt_throw) prebuilt_throws;
    struct map prebuilt_events; /* an event that raises, to one of those */
    /* A set of events: calls and throws that are proved to throw whenever their net's function gets to the
     * nearest test. Their own conditions then do not make a finding `internal`. */
    struct map certain_events;
};

void exception_net_init(struct exception_net *net, struct monitor *monitor, struct semantics *semantics);
/* Adds a loader and the nets that it can reach, and returns the loader. `is_built`, if given, has a flag
 * for each definition: every function that is not yet flagged then gets a net too. */
uint32_t exception_net_add(struct exception_net *net, const struct program *program, bool *is_built);
void exception_net_free(struct exception_net *net);

/* Captions for the exports; the context is the exception net. */
struct net_caption exception_net_describe(void *context, const struct net *described);
struct net_caption exception_net_describe_instance(void *context, const struct net_instance *instance);

/* Whether a statement is `throw x` or `throw;`. */
bool call_is_throw(const struct unit *unit, const struct gim_node *statement);
/* The decl of its type_info; NO_ID for `throw;`. */
uint32_t throw_type_info(const struct unit *unit, const struct gim_node *call);

struct location event_location(const struct exception_net *net, const struct event *event);

/* Of an EVENT_OPAQUE or an EVENT_OPAQUE_THROW, which must be among the net's events. */
static inline const char *opaque_reason(const struct exception_net *net, const struct event *event)
{
    return unit_string(definition_unit(net->linkage, event->function),
                       event[-(event->kind == EVENT_OPAQUE_THROW)].value);
}

static inline const struct event *instance_event(const struct exception_net *net, uint32_t instance)
{
    return &net->events.items[net->all.instances.items[instance].subject];
}

#endif
