/* What the guards know of the standard library's classes and functions, by their names. */
#ifndef GIMLET_THROWS_CHECKS_GUARDS_LIBRARY_H
#define GIMLET_THROWS_CHECKS_GUARDS_LIBRARY_H

#include "graph/calls/reach.h"
#include "graph/link/link.h"

enum family {
    FAMILY_NONE, /* not the library's, or a plain aggregate such as a pair */
    FAMILY_OTHER,
    FAMILY_OPTIONAL,
    FAMILY_VARIANT,
    FAMILY_FUNCTION,
    FAMILY_MAP,
    FAMILY_SEQUENCE,
    FAMILY_ARRAY,
    FAMILY_STRING,
    FAMILY_POINTER, /* smart pointers and iterators */
    FAMILY_STREAM,
};

enum action {
    /* These change nothing. */
    ACTION_LOOK,
    ACTION_IDENTITY,
    ACTION_IS_ENGAGED,
    ACTION_VALUE,
    ACTION_DEREFERENCE,
    ACTION_INDEX,
    ACTION_HOLDS,
    ACTION_GET,
    ACTION_GET_IF,
    ACTION_SIZE,
    ACTION_EMPTY,
    ACTION_AT,
    ACTION_SUBSCRIPT,
    ACTION_COUNT,
    ACTION_FIND,
    ACTION_END,
    ACTION_SEARCH,     /* for a substring */
    ACTION_SEARCH_SET, /* for one of some characters */
    ACTION_EQUAL,
    ACTION_NOT_EQUAL,
    ACTION_READ_FROM, /* a position in a string */
    /* These may. */
    ACTION_UNKNOWN,
    ACTION_EDIT_FROM,
    ACTION_INVOKE,
    ACTION_CONSTRUCT,
    ACTION_ASSIGN,
    ACTION_EMPLACE,
    ACTION_APPEND,
    ACTION_ADD_KEY,
    ACTION_MAKE_OPTIONAL,
    ACTION_MAKE_PAIR, /* its result, or the object that it constructs */
};

struct library_callee {
    enum family family; /* of the class that it is a member of, or that it is made for */
    enum action action;
    uint32_t alternative; /* the one of a variant that it names, or NO_ID */
    bool is_standard;     /* part of the C or C++ library */
    bool is_leaf;         /* runs none of the user's code, and changes only what its arguments point to */
};

struct library {
    const struct linkage *linkage;
    struct map callee_ids; /* by symbol */
    VEC(struct library_callee) callees;
    struct map families; /* by unit and type */
};

void library_free(struct library *library);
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
