/* The ways into a program unit, as heading.c and entries.c find them and declarations.c prints them. */
#ifndef GIMLET_RECOVER_FORTRAN_UNITS_HEADING_H
#define GIMLET_RECOVER_FORTRAN_UNITS_HEADING_H

#include "recover/fortran/fortran.h"

enum { ASSUMED_LENGTH = -1 };

/* The unit's first statement, or an ENTRY. */
struct entry {
    uint32_t function; /* the decl that callers name */
    int64_t selector;  /* what its wrapper passes to the master function */
    const char *name;
    struct fortran_symbol **dummies;
    uint32_t dummy_count;
    uint32_t star_count; /* alternate returns; they are listed after the other dummies */

    /* Of a function. */
    struct value_type type;
    int64_t length;          /* of VALUE_TEXT; may be ASSUMED_LENGTH */
    const char *result_name; /* `name` itself, unless the code needs that for a recursive call */
};

struct heading {
    VEC(struct entry) entries; /* in the order of the source */
    VEC(struct variable *) results;
    VEC(struct variable *) prologue; /* the temporaries that a master function sets before it dispatches */
    bool is_recursive;
};

/* heading.c */
/* "NAME(A, B, *)", and a RESULT clause if there is one. */
const char *entry_signature(struct fortran *f, const struct entry *entry);
bool entry_has_result_clause(const struct entry *entry);
/* Whether a procedure is this unit itself, or one of its entries. */
bool heading_defines(const struct fortran *f, const struct variable *procedure);
/* Whether a global links as one of that name in plain Fortran 77 would. */
bool fortran_links_plainly(const struct unit *unit, decl_id decl);
const char *fortran_upper_case(struct fortran *f, const char *name);
/* The same for a name of the compiler's, such as "f.part.0", which becomes F_PART_0. */
const char *fortran_legal_name(struct fortran *f, const char *name);
/* `stem`, with a number if the unit has that name already. */
const char *fortran_unused_name(struct fortran *f, const char *stem);

/* entries.c. gfortran puts the code of a unit with ENTRY statements in a master function, which takes a
 * selector and every dummy. Each name is a wrapper that calls it. */
bool entries_is_master(const struct unit *unit, uint32_t function);
/* The call by which a wrapper enters its master; NULL for any other function. */
const struct gim_node *entries_master_call(const struct unit *unit, uint32_t function);
/* Adds each wrapper of the routine to the heading, with its `function` and `selector`. */
void entries_find(struct fortran *f);
/* Replaces the switch on the selector with ENTRY statements. */
void entries_place(struct fortran *f);
/* Refuses the finished, counted routine if an entry could find one of those temporaries unset. */
void entries_check_prologue(struct fortran *f);

/* switches.c. Tells calls with alternate returns from function calls, before folding makes them look alike.
 */
void switches_mark_calls(struct fortran *f);
/* The raised result of a call that looks a string up for SELECT CASE. */
struct expr *switches_case_number(struct fortran *f, const struct expr *call);
/* The most labels that a call in the unit passes to the function. */
uint32_t switches_labels_passed(const struct unit *unit, uint32_t function);

#endif
