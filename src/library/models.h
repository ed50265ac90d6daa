/* Library models: what functions that have no body, or whose body is not to be trusted, throw and call.
 * docs/models.md gives the file format. */
#ifndef GIMLET_LIBRARY_MODELS_H
#define GIMLET_LIBRARY_MODELS_H

#include "graph/link/link.h"
#include "library/patterns.h"

struct library;

/* Exceptions that nearly every program could meet are tracked, but are findings only on request. */
enum exception_cause { CAUSE_ORDINARY, CAUSE_MEMORY, CAUSE_PRECONDITION, CAUSE_COUNT };

enum model_action {
    ACTION_THROW,
    ACTION_THROW_IF_MASKED,   /* if a stream argument may have an exception mask */
    ACTION_THROW_IF_PAST_END, /* unless an argument is the constant 0 */
    ACTION_THROW_IF_NAMED,    /* unless an argument is the name of the classic locale */
    ACTION_SET_MASK,
    ACTION_CALL,          /* calls an argument before it returns */
    ACTION_THREAD,        /* runs an argument in a new thread */
    ACTION_THREAD_OBJECT, /* runs a virtual function of an object that its caller has just made */
    ACTION_AT_EXIT,
    ACTION_THROW_IF_EMPTY,     /* if the calling std::function may have no target */
    ACTION_THROW_IF_VALUELESS, /* a precondition, unless the program may leave a variant without a value */
    ACTION_CALL_OBJECT,        /* calls an argument's operator() */
    ACTION_RESUME,             /* runs the coroutine whose frame is an argument */
    ACTION_CAPTURE,            /* returns the exception that is being handled */
    ACTION_CAPTURE_NESTED,
    ACTION_MAKE,
    ACTION_RETHROW,
    ACTION_RETHROW_NESTED,
    ACTION_THROW_IF_READS_FILE, /* a precondition, unless a buffer among the arguments may be a file's */
    ACTION_THROW_IF_CONVERTS,   /* likewise, a wide file's */
    ACTION_OPEN_INPUT,          /* makes its object a file that may be read and written */
    ACTION_OPEN_OUTPUT,
    ACTION_OPEN_STANDARD, /* makes the standard streams files, unless its argument is true */
    ACTION_SET_BUFFER,
    ACTION_CALL_KEPT,         /* calls the functions that were handed to others, which `names` lists */
    ACTION_CALL_KEPT_OBJECTS, /* and the virtual functions of such objects */
    ACTION_CALL_BUFFER,    /* calls the user's overrides, by their `names`, of a stream buffer's functions */
    ACTION_CALL_FACETS,    /* likewise of any facet's */
    ACTION_CALL_OVERRIDES, /* likewise of its own class's */
    ACTION_CALL_ANY_OVERRIDE,   /* likewise of any class's that the library calls */
    ACTION_SIGNAL,              /* installs an argument as a signal's handler */
    ACTION_TAKE_MASK,           /* its stream gets the mask of an argument */
    ACTION_GIVE_MASK,           /* the other way round */
    ACTION_TIE,                 /* its stream flushes an argument first */
    ACTION_UNBUFFER,            /* an argument may set `unitbuf` */
    ACTION_ABORT_IF_UNBUFFERED, /* that calls these functions of its buffer in a destructor */
};

struct model_clause {
    enum model_action action;
    const char *type;  /* thrown */
    const char *names; /* patterns, separated by `|` */
    bool needs_mask;   /* a stream keeps what a callback throws to itself, unless it has one */
    enum exception_cause cause;
    uint32_t number; /* an argument from 0, or a vtable slot */
};

struct model {
    VEC(struct model_clause) clauses;
};

/* Clauses that an `also` or `after` line adds to whichever model wins. */
struct model_addition {
    const char *symbols; /* of which the program must name one, separated by `|`; NULL if it always holds */
    struct model model;
    /* It is only for functions with this role, or with this clause. */
    uint32_t role, verb;
    bool has_names, is_decided, holds;
};

struct model_class {
    const char *name;
    VEC(const char *) bases;
};

static inline bool clause_calls_buffer(const struct model_clause *clause)
{
    return clause->action == ACTION_CALL_BUFFER || clause->action == ACTION_ABORT_IF_UNBUFFERED;
}

/* Whether what the replaced body refers to is still part of the program. */
bool model_uses_body(const struct model *model);
/* NULL if the symbol has no model, or if the user's own code defines it. One linkage per library. */
const struct model *model_find(struct library *library, const struct linkage *linkage, symbol_id symbol);
/* For a function that machine code calls. `linkage` may be NULL. */
const struct model *model_find_named(struct library *library, const struct linkage *linkage,
                                     const char *symbol);

#endif
