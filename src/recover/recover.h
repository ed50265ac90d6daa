/* Source code from semantic units. */
#ifndef GIMLET_RECOVER_RECOVER_H
#define GIMLET_RECOVER_RECOVER_H

#include "graph/unit.h"

struct recover_options {
    bool is_strict;    /* standard Fortran 77: labelled loops and jumps */
    bool with_lines;   /* note each statement's original line */
    const char *dump;  /* the stage after which each routine is printed on standard error, or NULL */
    bool is_free_form; /* Fortran 90 and later */
    /* If set, gets each routine: its text, or else why it was refused, which is then not reported. */
    void (*take_routine)(void *context, uint32_t function, const char *text, const char *refusal);
    void *context;
};

/* Calls take_routine; false if there is none. */
struct routine;
bool recover_hand_over(const struct recover_options *options, const struct routine *routine,
                       uint32_t function, const char *text);

/* Dumps the routine if that was asked for, and in a build with GIMLET_VERIFY_IR, aborts if it is broken.
 * `properties` are those of ir/verify.h that the stage leaves true. */
void recover_end_stage(const struct recover_options *options, struct routine *routine, const char *stage,
                       unsigned properties);

/* Each appends its pipeline's stages, in order. */
void recover_list_fortran_stages(GPtrArray *names);
void recover_list_optimised_fortran_stages(GPtrArray *names);
void recover_list_c_stages(GPtrArray *names);

/* Appends the unit as Fortran. Each routine that cannot be recovered is reported and left out,
 * and the result is then false. */
bool recover_fortran(const struct unit *unit, const struct recover_options *options, GString *source);
/* The same as C. */
bool recover_c(const struct unit *unit, const struct recover_options *options, GString *source);

#endif
