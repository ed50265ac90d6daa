/* Templates: the small nets, read from data files, that every net is made of. See docs/templates.md. */
#ifndef GIMLET_NET_TEMPLATE_H
#define GIMLET_NET_TEMPLATE_H

#include "base/names.h"

enum { TEMPLATE_MAX_PLACES = 32, TEMPLATE_MAX_OUTPUTS = 4, TEMPLATE_NO_PLACE = 255 };

/* The running token carries the stack `cs`, the exception in flight `e` and the one being handled `h`. */
enum net_guard {
    GUARD_NONE,
    GUARD_MATCHES,   /* "matches": e may be of the instance's type */
    GUARD_DIFFERS,   /* "differs": e may be of another type */
    GUARD_HANDLING,  /* "handling": there is an h */
    GUARD_IDLE,      /* "idle": there is no h */
    GUARD_CATCHABLE, /* "catchable": e is not doomed */
    GUARD_UNGUARDED, /* "unguarded": e is not the library's own exception of the instance's type */
    GUARD_INSIDE,    /* "inside": e was born in a library, and has not yet come out in the user's code */
};

enum net_effect {
    EFFECT_NONE,
    EFFECT_RAISE,   /* "raise": e becomes the instance's exception */
    EFFECT_RETHROW, /* "rethrow": e becomes h */
    EFFECT_HANDLE,  /* "handle": h becomes e, and nothing is in flight */
    EFFECT_DETACH,  /* "detach": a new thread, with neither e nor h */
    EFFECT_DOOM,    /* "doom": e can still abort, but "handle" no longer fires for it */
    EFFECT_STORE,   /* "store": h is added to the pool that the instance's port names */
    EFFECT_LOAD,    /* "load": e becomes any exception of that pool */
    EFFECT_ABORT,   /* "abort RULE": the program terminates */
};

/* Access by transition. A "join" transition fires together with the "accept" transition of the same
 * label in a net that its instance is joined to. */
enum net_role { SYNC_NONE, SYNC_JOIN, SYNC_ACCEPT };

enum net_label {
    LABEL_ENTER,  /* "enter": the joining side's outputs get the waiting token */
    LABEL_LEAVE,  /* "leave": a normal exit; the instances' ports must be equal too */
    LABEL_UNWIND, /* "unwind": an exit by exception */
    LABEL_PASS,   /* "pass": a handler declines */
};

struct template_place {
    const char *name;
    bool is_access; /* glued to a neighbour's place when instantiated */
    bool is_marked; /* holds a token at the start */
};

/* One input place, so the net is a pushdown system; only "accept enter" has none. */
struct template_transition {
    const char *name;
    uint8_t input;
    uint8_t outputs[TEMPLATE_MAX_OUTPUTS];
    uint8_t output_count;
    enum net_guard guard;
    enum net_effect effect;
    const char *rule; /* of EFFECT_ABORT */
    enum net_role role;
    enum net_label label;
};

struct template
{
    const char *name; /* its file's name without ".net" */
    const char *path;
    VEC(struct template_place) places;
    VEC(struct template_transition) transitions;
};

struct template_set {
    VEC(struct template) templates;
    struct arena arena;
};

/* Reads the folder's *.net files. One that is named like a loaded template replaces it. */
bool template_set_load(struct template_set *set, const char *folder);
/* NULL if there is none. */
struct template *template_set_find(struct template_set *set, const char *name);
/* The template, checked to have exactly the access places that the NULL-terminated list names, in any
 * order; they are then its first places, in the list's order. NULL, with the error reported, otherwise. */
const struct template *template_set_require(struct template_set *set, const char *name,
                                            const char *const *access);
void template_set_free(struct template_set *set);

#endif
