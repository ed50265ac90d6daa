/* What a call runs, as far as the flow of data goes. The user's functions and those of header libraries are
 * followed into their bodies. The others, among them all of the C++ library, are taken whole, as their roles
 * describe them; in this folder only those are a library's. */
#ifndef GIMLET_ANALYSIS_INPUT_CALLEES_H
#define GIMLET_ANALYSIS_INPUT_CALLEES_H

#include "graph/calls/reach.h"
#include "library/library.h"

enum data_flow {
    FLOW_NONE,     /* no function of a library is among the targets */
    FLOW_MIXES,    /* its result, and each argument that it can change, depend on all that it is given */
    FLOW_READS,    /* its result does, and it changes nothing */
    FLOW_PASSES,   /* its result is its first argument, or a part of that */
    FLOW_MEASURES, /* its result depends on its object's size and keys, and not on the elements */
    FLOW_ACCESSES, /* so does where its result points, which is at an element */
    FLOW_ADDS,     /* its other arguments become an element of its object */
    FLOW_MAKES,    /* its result points to new memory, in which a callback may construct an object */
};

struct data_callee {
    id_vec bodies;    /* the followed definitions that the call runs itself */
    id_vec callbacks; /* those that it runs through a library, destructors aside */
    enum data_flow flow;
    symbol_id source; /* the function by which it reads outside data, or NO_ID */
    symbol_id clock;  /* the same for the time */
    bool is_open;     /* it may run code that is not in view */
    bool may_fail;    /* a library may throw, and not just for lack of memory */
    bool is_constructor, is_method;
    bool is_standard, has_body;
    bool fills_arguments; /* a standard method that changes more than its object; any variadic function */
    bool inserts_key;
    bool writes_later, stands_for_arguments;
    bool keeps_arguments;
};

struct data_callees {
    struct reach *reach;
    struct library *library;
    VEC(struct data_callee *) all;
    struct map ids;           /* by symbol, or by target set */
    struct multimap calls;    /* what the body of a library's symbol refers to */
    struct map scanned_calls; /* the symbols for which that is known */
    bool sets_mask;           /* one of the symbols before this gives a stream an exception mask: */
    symbol_id unsearched_symbol;
};

/* The result lasts as long as the table. */
const struct data_callee *data_callee_of(struct data_callees *table, unit_id unit,
                                         const struct gim_node *call);
void data_callees_free(struct data_callees *table);

bool is_followed(const struct data_callees *table, definition_id definition);

#endif
