/* The code that a program can run, found together with its call targets (rapid type analysis). */
#ifndef GIMLET_GRAPH_CALLS_REACH_H
#define GIMLET_GRAPH_CALLS_REACH_H

#include "graph/calls/construction.h"
#include "graph/calls/targets.h"

/* A call that hands something to a function out of view, or gets something back. */
struct outside_call {
    symbol_id callee;
    unit_id unit;
    const struct gim_node *node;
};

/* A type of function, a pointer to which is made from a `void *`, as that of `dlsym` is. */
struct made_pointer {
    unit_id unit;
    type_id function;
};

struct reach {
    struct call_targets targets;
    id_vec at_start, at_exit; /* definitions that the loader runs */
    id_vec exported;          /* of a library: the definitions that its users can call */
    id_vec called_back;       /* symbols that only code out of view can call */
    id_vec undefined;         /* the symbols that are reached, and that the program lacks */
    VEC(struct outside_call) outside_calls;
    VEC(struct made_pointer) made_pointers;
    bool has_bare_rethrow; /* a `throw;` of the user's that may be outside its function's handlers */
    struct construction_limit construction;

    /* True for a function whose body the caller does not want followed. */
    bool (*is_replaced)(void *context, symbol_id symbol);
    void *context;

    uint8_t *is_reached; /* for each symbol; not for `main`, unless it is called */
    id_vec pending, addressed;
    struct map exposed_classes;
    VEC(uint64_t) exposed;
};

void reach_compute(struct reach *reach, const struct program *program, unsigned construction_depth,
                   bool (*is_replaced)(void *, uint32_t), void *context);
/* Adds functions that code out of view may call. Returns true if that reaches more. */
bool reach_call_back(struct reach *reach, const id_vec *symbols);
void reach_free(struct reach *reach);

/* The function type that a pointer or reference type leads to; else 0. */
uint32_t reach_function_pointee(const struct unit *unit, type_id type);
/* The declared type of a call's argument, or the argument's own where there is no prototype. */
uint32_t call_parameter_type(const struct unit *unit, const struct gim_node *call, uint32_t index);
/* What an argument points to: by its parameter, unless that is a `void *`. */
uint32_t call_argument_pointee(const struct unit *unit, const struct gim_node *call, uint32_t index);

#endif
