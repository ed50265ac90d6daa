/* What holds of a field, a global, a parameter or a result wherever and whenever the program reads it.
 * Nothing is computed until something is asked. In a library, whatever a client can name may be anything. */
#ifndef GIMLET_ANALYSIS_MEMORY_INVARIANTS_H
#define GIMLET_ANALYSIS_MEMORY_INVARIANTS_H

#include "analysis/memory/effects.h"

/* Arenas align to 8 bytes. */
__extension__ typedef __int128 wide_integer __attribute__((aligned(8)));

struct possible_value {
    enum { POSSIBLE_INTEGER /* or the null pointer */, POSSIBLE_FUNCTION, POSSIBLE_LITERAL } kind;
    symbol_id function;
    int64_t integer;  /* as in an OP_INTEGER; of a literal, the bytes that it has */
    const char *text; /* of a literal, whose start the pointer is */
    const struct unit *unit;
    const struct gim_node *literal;
};

/* Of an integer, an enum, a boolean or a pointer. A pointer is a number without sign, so it is never null if
 * `low` is not 0. Signed arithmetic is taken not to overflow. */
struct possible_values {
    bool is_known;          /* else the type says as much, and the rest is not set */
    wide_integer low, high; /* inclusive */
    uint32_t count;         /* of `items`, which are all the values; 0 if they are not listed */
    const struct possible_value *items;
};

/* It borrows the table. Its answers last until it is freed. */
struct invariants *invariants_new(struct effect_table *effects);
void invariants_free(struct invariants *invariants);

/* Of a field in any object of its class, or of a global; for an array, of any item. */
struct possible_values invariant_of_region(struct invariants *invariants, struct region region);
/* On entry, from 0. */
struct possible_values invariant_of_parameter(struct invariants *invariants, definition_id function,
                                              uint32_t index);
struct possible_values invariant_of_result(struct invariants *invariants, definition_id function);

/* Whether a global keeps the value that it is given at first, until its destructor runs. */
struct global_constancy {
    bool is_constant;
    bool has_constant_elements; /* those of the containers in it, which only `const` ensures */
    definition_id global;       /* its decl's `value` is what it starts with; none means zeros */
    /* The function that then initialises it, in these statements; NO_ID if none does. Code that runs before
     * they end can see other values. */
    definition_id initialiser;
    uint32_t first_position, last_position;
};

struct global_constancy invariant_constancy(struct invariants *invariants, const struct unit *unit,
                                            decl_id global);
/* Whether a field is written only by a constructor of an object that it lies in, or by the initialiser of
 * such a global. A new object may still be made in the same place. */
bool invariant_is_set_by_constructors(struct invariants *invariants, struct region field);

struct region_writer {
    enum {
        WRITER_STORES,  /* names it */
        WRITER_WHOLE,   /* assigns a record that it lies in */
        WRITER_ADDRESS, /* takes its address, through which this function or a callee may write */
    } kind;
    definition_id definition; /* a function, or a global whose constant initialiser holds it */
    uint32_t position;
    bool is_constructing; /* on a constructor's own object, or on a global in its initialiser */
};

struct region_writers {
    /* The list is not complete: it may be written through an address that was stored or returned, as raw
     * bytes, through a union, or by code out of view. */
    bool is_exposed;
    bool may_be_zeroed; /* with no writer for it: in static storage, or by `memset`, `calloc` or `{}` */
    uint32_t count;
    const struct region_writer *items; /* by definition and position */
};

/* Of a field or a global that is a leaf. To change a container's elements is not to write it. */
struct region_writers writers_of(struct invariants *invariants, struct region region);
/* Appends the calls of a function, each as its caller and its position. False if there may be others. */
bool callers_of(struct invariants *invariants, definition_id function, id_vec *calls);

#endif
