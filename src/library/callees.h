/* What a call does to an object of the library, by the models' `family` and `action` lines. */
#ifndef GIMLET_LIBRARY_CALLEES_H
#define GIMLET_LIBRARY_CALLEES_H

#include "graph/calls/reach.h"
#include "library/vocabulary.h"

struct library;

struct library_callee {
    enum family family; /* of the class that it is a member of, or that it is made for */
    enum action action;
    uint32_t alternative; /* the one of a variant that it names, or NO_ID */
    bool is_standard;     /* part of the C or C++ library */
    bool is_leaf;         /* runs none of the user's code, and changes only what its arguments point to */
};

struct library_callee library_callee(struct library *library, const struct unit *unit,
                                     const struct gim_node *call);
enum family library_family(struct library *library, const struct unit *unit, type_id type);
/* The class that a call throws if its check fails; NULL if it makes no check that a guard can prove. */
const char *library_exception(struct library *library, const struct unit *unit, const struct gim_node *call);

/* Whether the argument is a pointer or reference to something that is not const. */
bool call_may_write_through(const struct unit *unit, const struct gim_node *call, uint32_t index);
/* The type of what an argument points to; 0 if it is no pointer. */
uint32_t call_argument_pointee(const struct unit *unit, const struct gim_node *call, uint32_t index);

static inline uint32_t call_argument_count(const struct gim_node *call)
{
    return call->operand_count - CALL_FIRST_ARGUMENT;
}

static inline bool callee_only_looks(struct library_callee callee)
{
    return callee.action < ACTION_UNKNOWN;
}

/* An object of such a class is one unit of state, whose fields are the library's business. */
static inline bool family_is_opaque(enum family family)
{
    return family != FAMILY_NONE && family != FAMILY_ARRAY;
}

#endif
