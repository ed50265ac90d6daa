/* What one function of a prebuilt library does that matters to exceptions: its calls, and where an exception
 * from each of them lands. It depends on nothing but the library's own bytes, so it can be cached. */
#ifndef GIMLET_LIBRARY_MACHINE_CODE_CODE_H
#define GIMLET_LIBRARY_MACHINE_CODE_CODE_H

#include "library/machine/elf/image.h"

struct library;

enum { ARGUMENT_REGISTERS = 6 };

/* What a call is given in a register. Below these are the numbers of the caller's own arguments. */
enum passed {
    PASSED_OTHER = ARGUMENT_REGISTERS,
    PASSED_ZERO,
    PASSED_OWN,     /* a constant, or the address of a local variable */
    PASSED_NOTHING, /* no value has been put there */
};

/* What a call may run, besides the constants among its facts. */
enum callee_shape {
    CALLS_POINTER = 1 << 0,
    CALLS_SLOT = 1 << 1,
    CALLS_ANY_SLOT = 1 << 2,
    CALLS_UNDECODED = 1 << 3, /* no call, but a place where the code cannot be followed */
    CALLS_WRAPPED = 1 << 4,   /* the pointer is the invoker of a std::function, by the look of it */
};

enum call_fact_kind {
    /* Below these, an address that is passed in that argument. */
    FACT_CALLEE = ARGUMENT_REGISTERS,
    FACT_GUESS,  /* the function that the compiler compared a virtual call's target with */
    FACT_SOURCE, /* the function that returned the pointer which is called */
};

struct call_fact {
    machine_address address;
    uint64_t kind;
};

/* A range of one of the arrays below. */
struct code_span {
    uint32_t first, count;
};

struct code_call {
    struct code_span facts, ways; /* with no way, an exception leaves the function */
    uint32_t handler;             /* the innermost one that it is in, or NO_ID */
    uint16_t slot;
    uint16_t
        receiver_field;    /* the offset in a virtual base from which the call's object may be loaded, or 0 */
    uint16_t stored_field; /* the offset in its first argument that was set just before, or 0 */
    uint8_t shapes;
    uint8_t passed[ARGUMENT_REGISTERS];
    uint8_t source;  /* enum passed: the pointer that is called, or the object of a virtual call */
    bool is_counted; /* its object has two reference counts, as the control block of a shared_ptr does */
};

enum way_kind { WAY_TAKES, WAY_ALLOWS };

/* The runtime tries a call's ways in order. One that `allows` a type goes on after the next that `takes`. */
struct code_way {
    machine_address type;  /* a type_info, or 0 for any */
    struct code_span ends; /* where the exception may get to from its landing pad; none if it aborts */
    uint32_t part;         /* that the pad is in, or NO_ID */
    uint32_t kind;
};

/* An end is a handler's number, or this. */
#define END_LEAVES NO_ID

/* Part 0 is all that runs without an exception. */
struct code_part {
    struct code_span calls, next;
    /* Of part 0 only. */
    uint16_t arity;          /* how many argument registers the function surely needs */
    uint16_t returns_number; /* so its first register is no place for a result */
};

struct machine_code {
    VEC(struct code_part) parts;
    VEC(struct code_call) calls;
    VEC(struct call_fact) facts;
    VEC(struct code_way) ways;
    id_vec numbers;       /* ends, and the parts that come next */
    id_vec handler_exits; /* for each handler: whether it can be left, even if only by a throw */
    address_vec taken;    /* the addresses that it computes */
};

#define MACHINE_CODE_ARRAYS(X) X(parts) X(calls) X(facts) X(ways) X(numbers) X(handler_exits) X(taken)

/* Set the first two, and zero the rest. */
struct code_reader {
    const struct image *image;
    struct library *library;
    struct map returning; /* by function: 1 if it may return */
    struct map stubs;     /* a callee to its index in `targets` */
    address_vec targets;
};

void code_decode(struct code_reader *reader, machine_address function, struct machine_code *code);
void code_reader_free(struct code_reader *reader);
void machine_code_free(struct machine_code *code);

#endif
