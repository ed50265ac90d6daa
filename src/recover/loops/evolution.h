/* Each integer and address of a routine in SSA form, as a polynomial in the iteration numbers of its loops.
 * That undoes what the optimiser did to induction variables, whichever ones it chose. Nothing here knows a
 * language.
 *
 * A client calls evolution_begin, may suggest subscripts, calls evolution_choose_variables, rewrites what it
 * wants through evolution_expr, and calls evolution_end, which makes the counted loops. */
#ifndef GIMLET_RECOVER_LOOPS_EVOLUTION_H
#define GIMLET_RECOVER_LOOPS_EVOLUTION_H

#include "analysis/terms/polynomial.h"
#include "recover/structure/block_graph.h"

struct evolution_rules {
    /* The source had no unsigned integers and no pointers. Unsigned arithmetic is then the optimiser's way to
     * write signed arithmetic that does not overflow. */
    bool is_signed_only;
    const struct map *loop_variables; /* the source's counted loops, from line to variable; may be NULL */
};

enum atom_kind { ATOM_VALUE, ATOM_BASE /* an address */, ATOM_COUNTER /* 0 in a loop's first iteration */ };

struct atom {
    enum atom_kind kind;
    struct expr *expr; /* NULL for a counter */
    uint32_t node;     /* where it gets its value; the root if that never changes */
    int64_t low;       /* a bound, or INT64_MIN */
    poly clamped;      /* p, if the atom is MAX(p, 0) */
};

/* The polynomial equals the value modulo its type's range. */
struct evolved {
    poly poly;
    bool is_exact;   /* and as an integer */
    bool is_assumed; /* only if a widened unsigned value had not wrapped: true of addresses and trip counts */
    bool is_from_address; /* though the addresses may have cancelled */
};

/* A statement that assigns a carrier, with its node. */
struct incoming {
    struct expr *value;
    uint32_t node;
};

struct phi {
    struct statement *statement;
    uint32_t node;
    VEC(struct incoming) incoming;
    poly step; /* of an induction variable, over the first pass's atoms */
    struct evolved stepping;
    /* Else it may be `common + factor * rest`, where `rest` is a new PHI that counts in larger units. */
    poly common;
    struct monomial factor;
    struct variable *rest;
    int64_t unit_limit; /* what `factor` must divide; 0 for anything, and negative if there is no such form */
};

enum loop_form {
    LOOP_OPEN,   /* not counted */
    LOOP_TOP,    /* the header tests */
    LOOP_BOTTOM, /* each way back to the header has a test */
};

struct suggestion {
    poly first;
    int64_t step;
    uint32_t votes;
};

struct evolving_loop {
    uint32_t header, counter; /* a node; an atom */
    struct block *preheader;
    block_vec latches, exits, tests; /* the tests are the exits that count */
    block_vec needless_tests; /* nothing that matters follows them in an iteration, so the loop's head does
                                 their work */
    uint32_t exit_count;
    bool has_call;

    enum loop_form form;
    struct block *after;
    poly span; /* it goes on while counter * stride <= span */
    int64_t stride;
    bool needs_clamp; /* it runs once even if span < 0 */
    bool ends_exactly;
    VEC(struct suggestion) suggestions;

    struct variable *variable; /* first + step * counter */
    poly first;
    int64_t step;
    struct phi *own;       /* the PHI that it stands for, or NULL */
    struct variable *kept; /* its copy for uses after the loop, or NULL */
    uint32_t value, iteration,
        kept_value; /* atoms for those, and for the counter computed from the variable */
};

struct evolution {
    struct routine *routine;
    struct arena *arena;
    struct evolution_rules rules;
    struct block_graph graph;
    uint32_t variable_count; /* of those that were there to analyse */
    uint32_t *nodes;         /* by variable: where it is defined */
    struct evolved *values;
    VEC(struct atom) atoms;
    struct map atom_ids, phi_ids;
    VEC(struct phi) phis;
    struct evolving_loop *loops; /* by header */
    bool is_first_pass;
};

/* evolution.c */
void evolution_begin(struct evolution *evolution, struct routine *routine, struct evolution_rules rules);
void evolution_free(struct evolution *evolution);

/* evolution_values.c. `node` is where the expression stands. The polynomial is NULL if it has none. */
struct evolved evolution_of(struct evolution *evolution, struct expr *expr, uint32_t node);
poly evolution_address(struct evolution *evolution, struct expr *storage, uint32_t node);
/* A value of `type` as an operand of `bytes`. */
struct evolved evolution_widen(struct evolution *evolution, struct evolved value, struct value_type type,
                               uint32_t bytes, uint32_t node);
/* A variable that stands for itself. */
struct evolved evolution_opaque(struct evolution *evolution, struct variable *variable, uint32_t node);
void evolution_assign(struct evolution *evolution, struct statement *statement, uint32_t node);
uint32_t evolution_new_atom(struct evolution *evolution, struct atom atom);
/* The one address that a polynomial is an offset from; else 0. */
uint32_t evolution_base(const struct evolution *evolution, poly address);
bool evolution_has_base(const struct evolution *evolution, poly value);
bool evolution_is_invariant(const struct evolution *evolution, poly value, uint32_t header);

/* evolution_facts.c */
/* A condition as a comparison, through the logical temporaries that hold it; else NULL. */
struct expr *evolution_comparison(struct evolution *evolution, struct expr *condition, bool truth);
bool evolution_proves(struct evolution *evolution, poly nonnegative, uint32_t node);
/* Whether an integer's top bit is surely clear. */
bool evolution_is_nonnegative(struct evolution *evolution, struct expr *expr, uint32_t node);

/* evolution_loops.c */
void evolution_find_forms(struct evolution *evolution);
void evolution_suggest(struct evolution *evolution, poly subscript);
void evolution_choose_variables(struct evolution *evolution);

/* evolution_print.c. NULL if the polynomial is. */
struct expr *evolution_expr(struct evolution *evolution, poly value, struct value_type type, uint32_t node);
/* A signed type of at least 4 bytes that holds each atom. */
struct value_type evolution_type(struct evolution *evolution, poly value);
/* `base + offset`; NULL unless there is one base. */
struct expr *evolution_pointer(struct evolution *evolution, poly address, struct value_type type,
                               uint32_t node);

/* evolution_end.c: also frees the evolution, and sweeps. */
void evolution_end(struct evolution *evolution);

static inline bool value_evolves(struct value_type type)
{
    return (value_is_integral(type) || type.kind == VALUE_POINTER) && type.bytes <= 8;
}

#endif
