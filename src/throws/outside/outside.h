/* One program's view of the code that has no source: which prebuilt function each of its calls runs, and
 * which of its own functions such code may call back. */
#ifndef GIMLET_THROWS_OUTSIDE_OUTSIDE_H
#define GIMLET_THROWS_OUTSIDE_OUTSIDE_H

#include "graph/calls/reach.h"
#include "library/exposure.h"
#include "library/machine/summaries.h"

/* The same for all programs of a run. */
struct surroundings {
    struct prebuilt_files files;
    /* The words of the units that the user left out, or that failed. Their functions are among these. */
    const struct names *excluded_words;
    double cpu_seconds; /* that binding programs to their libraries has taken, for --stats */
};

struct outside {
    struct surroundings *surroundings;
    struct reach *reach; /* only while the net is built */
    const struct program *program;
    struct library *library;
    struct machine_summaries *summaries;
    struct map by_symbol;    /* a summary, or IN_C_LIBRARY */
    struct map files;        /* by symbol */
    struct multimap by_set;  /* the summaries of an indirect call's targets in libraries */
    struct map accounted;    /* by set: true if it has no other target out of view */
    struct map exposure_ids; /* by file, or by a clause's patterns */
    VEC(struct exposure *) exposures;
    id_vec named;     /* the program's functions that libraries call by name */
    id_vec overrides; /* of the standard library's virtual functions, once they are asked for */
    bool has_overrides;
    bool has_unknown_code; /* which could supply a function of a type that none in view has */
    id_vec signal_handlers, unexpected_handlers; /* those that may throw */
};

enum { IN_C_LIBRARY = NO_ID - 1 /* it throws nothing, and calls only what it is given */ };

/* Extends the reach by what libraries call back, and opens the sets of targets that they add to. */
struct outside *outside_new(struct surroundings *surroundings, struct reach *reach,
                            struct exception_types *types);
void outside_free(struct outside *outside);

/* NO_ID unless a library defines it. */
static inline summary_id outside_summary(const struct outside *outside, symbol_id symbol)
{
    return map_get(&outside->by_symbol, symbol);
}

/* Whether a unit that was left out may define a function, or the class of a virtual call. */
bool outside_is_excluded(const struct outside *outside, const struct unit *unit, decl_id function,
                         type_id class);
/* Whether only models say when this function's library calls back what it has kept. */
bool outside_trusts_models(const struct outside *outside, symbol_id symbol, const struct escape *escape);

/* callbacks.c: each of these fills an empty list with the program's functions that may throw. */
struct exposure *exposure_of_file(struct outside *outside, uint32_t file);
void callbacks_of_escape(const struct exposure *exposure, const struct escape *escape, id_vec *symbols);
/* `class` is that of the modelled function, which only ACTION_CALL_OVERRIDES needs. */
void callbacks_of_clause(struct outside *outside, const struct model_clause *clause, unit_id unit,
                         type_id class, id_vec *symbols);
/* Those that were handed to the functions with a role. */
void callbacks_of_role(struct outside *outside, enum library_role role, id_vec *symbols);
void forget_exposures(struct outside *outside);

#endif
