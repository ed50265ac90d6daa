/* What the functions of prebuilt libraries throw and call back, with all that they call in turn. */
#ifndef GIMLET_LIBRARY_MACHINE_SUMMARIES_H
#define GIMLET_LIBRARY_MACHINE_SUMMARIES_H

#include "graph/calls/targets.h"
#include "graph/exceptions/types.h"
#include "library/machine/files.h"
#include "library/models.h"

enum escape_source {
    ESCAPE_THROWN,  /* subject: its type */
    ESCAPE_UNKNOWN, /* from code that cannot be read */
    /* The type of the others is known only to the program. */
    ESCAPE_CURRENT,  /* `throw;` raises what the caller is handling */
    ESCAPE_CAPTURED, /* current_exception takes that, if there is any */
    ESCAPE_STORED,   /* rethrow_exception */
    ESCAPE_POINTER,  /* from a function that the program handed over */
    ESCAPE_SLOT,     /* from a virtual function of such an object; subject: the slot, or ANY_SLOT */
    ESCAPE_NAMED,    /* subject: the symbol of the program's function that is called */
    ESCAPE_CLAUSE,   /* subject: see machine_clause */
};

enum escape_fate { FATE_LEAVES, FATE_CAUGHT, FATE_TERMINATES, FATE_THREAD, FATE_STATIC, FATE_STORED };

/* Why an exception may be none that can really come out. */
enum { DOUBT_CHECK = 1 /* of the standard library */, DOUBT_INDIRECT = 2 /* it has left such a call */ };

#define ANY_SLOT NO_ID
enum { ANY_ARGUMENT = ARGUMENT_REGISTERS };

/* An exception that can arise below a function, and what has become of it when that function ends. */
struct escape {
    uint32_t subject;
    uint32_t file;   /* that makes a callback, or uses a stream */
    uint32_t only;   /* the type of a handler that passed it on, or ANY_TYPE */
    uint32_t except; /* see machine_exceptions */
    uint32_t
        handled; /* of a callback: the type that is being handled, NO_ID, or see machine_handled_escape */
    uint8_t source, fate, cause;
    uint8_t argument; /* the register that has the pointer or the object; ANY_ARGUMENT if it was kept */
    uint8_t arity;    /* how many registers the callback is given, at most */
    bool needs_mask;  /* on a stream */
    uint8_t doubts;
    bool is_trusted; /* an installed library aborts by it, perhaps never */
};

/* The program that calls the libraries. With no `targets` there is none, and any callback is unknown. */
struct machine_client {
    const struct call_targets *targets;
    bool may_rethrow; /* some function has a `throw;` outside its own handlers */
    void *context;
    /* Whether the program has something that may throw for an ESCAPE_POINTER or ESCAPE_SLOT. */
    bool (*has_callback)(void *context, const struct escape *escape);
    /* Likewise for a model's clause that calls what the program has registered or overridden. */
    bool (*has_clause)(void *context, const struct model_clause *clause);
};

typedef uint32_t summary_id;

struct machine_summaries *machine_summaries_new(struct prebuilt_files *files, struct exception_types *types,
                                                struct machine_client client);
void machine_summaries_free(struct machine_summaries *summaries);

/* Each of these names a summary, which is complete after the next machine_solve. */
summary_id machine_function(struct machine_summaries *summaries, struct prebuilt_place place);
/* A virtual call on an object of the libraries. The class is mangled. */
summary_id machine_slot(struct machine_summaries *summaries, const char *class, uint32_t slot);
/* A call of any function whose address that library takes. */
summary_id machine_pointer(struct machine_summaries *summaries, uint32_t file);
/* What the libraries that are used run at start-up. */
summary_id machine_start(struct machine_summaries *summaries);
/* Takes all of a part's classes as made, and all of its functions as they are, models aside. */
void machine_use_whole(struct machine_summaries *summaries, struct prebuilt_part *part);
/* Lets machine_slot see a library's classes, although none of its functions is called. */
void machine_use_part(struct machine_summaries *summaries, struct prebuilt_part *part);
/* It is in the program, so it runs at start-up, as do the parts that it needs. Installed ones are left out.
 */
void machine_link_part(struct machine_summaries *summaries, struct prebuilt_part *first);
/* The program gives that file the address of a library's function. */
void machine_hand_over(struct machine_summaries *summaries, uint32_t file, summary_id function);
void machine_solve(struct machine_summaries *summaries);

/* Whether a class, which is mangled, has RTTI in the libraries that are used. */
bool machine_knows_class(const struct machine_summaries *summaries, const char *class);
/* Whether an indirect call has any target. */
bool machine_has_targets(const struct machine_summaries *summaries, summary_id summary);
uint32_t machine_escape_count(const struct machine_summaries *summaries, summary_id summary);
/* `needs_mask` is false if the library sets a mask itself. */
struct escape machine_escape(const struct machine_summaries *summaries, summary_id summary, uint32_t index);
/* False unless the library handles, during the callback, an exception whose type only the program knows. */
bool machine_handled_escape(const struct machine_summaries *summaries, const struct escape *callback,
                            struct escape *handled);
/* Appends the types of the handlers that an escape has passed without being taken. */
void machine_exceptions(const struct machine_summaries *summaries, const struct escape *escape,
                        id_vec *types);
const struct model_clause *machine_clause(const struct machine_summaries *summaries,
                                          const struct escape *escape);
/* The program's functions that the libraries call by name. */
const id_vec *machine_named(const struct machine_summaries *summaries);

/* A function on the way of an escape. */
struct machine_step {
    const char *symbol;  /* NULL if it is stripped */
    const char *library; /* NULL if none defines it */
    machine_address address;
};

typedef VEC(struct machine_step) machine_step_vec;

/* Appends the functions from the summary's own down to where the escape arises. */
void machine_trail(const struct machine_summaries *summaries, summary_id summary, uint32_t index,
                   machine_step_vec *steps);

#endif
