/* What the exports for model checkers need to know of exceptions, which the net itself only names.
 *
 * An exception is a kind, a site and a doomed flag. Only its kind decides its path. The rules are the
 * solver's:
 *  - "raise" makes the instance's `raised`, and "load" any one of its `loaded`. An "abort" with nothing in
 *    flight is charged to `raised`, or without one to the instance's `site`.
 *  - An exception of SITE_IN_LIBRARY takes the instance's `site` when it comes back through a join.
 *  - "unguarded" fails for one of SITE_IN_LIBRARY whose kind has the type of the instance's `raised`.
 *  - "inside" holds only for one of SITE_IN_LIBRARY.
 *  - A doomed exception fails "catchable" and "handle".
 *  - A call starts with nothing in flight; the caller's exception returns unless the callee unwinds. A
 * symmetric join takes it across. Either way h crosses, and is restored on return. */
#ifndef GIMLET_NET_COLOURS_H
#define GIMLET_NET_COLOURS_H

#include "net/net.h"

struct colour_kind {
    const char *name;
    uint32_t type;
    bool is_reported; /* else its aborts are no outcomes, as with exhausted memory by default */
    bool is_listed;   /* else neither are its entries into handlers */
};

enum {
    SITE_IN_LIBRARY, /* born in a library, and not yet out in the user's code */
    SITE_OUTSIDE,    /* assumed to come from a caller that is not in view */
    FIRST_SITE,
};

/* Kind 0 is "no exception". */
struct exception {
    uint32_t kind, site;
};

struct instance_colours {
    struct exception raised;
    uint32_t site;    /* of the instance itself; SITE_IN_LIBRARY outside the user's code */
    uint32_t handler; /* the site of a handler, in a library too; else NO_ID */
    uint32_t first_loaded, loaded_count;
};

enum { MAY_MATCH = 1, MAY_DIFFER = 2 };

struct net_colours {
    VEC(struct colour_kind) kinds;
    struct names sites;                 /* "FILE:LINE" */
    struct instance_colours *instances; /* for each instance */
    VEC(struct exception) loaded;
    void *context;
    /* Which of "matches" and "differs" can hold for a kind other than 0. */
    unsigned (*match)(const struct net_colours *colours, uint32_t instance, uint32_t kind);
};

/* What an "abort" with nothing in flight is charged to. */
static inline struct exception colours_idle_abort(const struct net_colours *colours, uint32_t instance)
{
    const struct instance_colours *own = &colours->instances[instance];
    return own->raised.kind ? own->raised : (struct exception){0, own->site};
}

static inline bool colours_is_guarded(const struct net_colours *colours, uint32_t instance, uint32_t kind)
{
    uint32_t guarded = colours->instances[instance].raised.kind;
    return guarded && colours->kinds.items[guarded].type == colours->kinds.items[kind].type;
}

static inline bool colours_report_abort(const struct net_colours *colours, struct exception exception)
{
    return exception.site >= FIRST_SITE &&
           (!exception.kind || colours->kinds.items[exception.kind].is_reported);
}

static inline bool colours_report_catch(const struct net_colours *colours, uint32_t instance,
                                        struct exception exception)
{
    const struct instance_colours *own = &colours->instances[instance];
    const struct colour_kind *kind = &colours->kinds.items[exception.kind];
    return own->handler != NO_ID && exception.site >= FIRST_SITE &&
           (kind->is_reported || (kind->is_listed && own->site != SITE_IN_LIBRARY));
}

#endif
