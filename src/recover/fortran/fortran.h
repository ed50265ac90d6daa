/* What the passes that raise gfortran's GIMPLE back to Fortran share. pipeline.c runs them in order. */
#ifndef GIMLET_RECOVER_FORTRAN_FORTRAN_H
#define GIMLET_RECOVER_FORTRAN_FORTRAN_H

#include "recover/recover.h"
#include "recover/structure/structure.h"

enum { MOST_DIMENSIONS = 15 };

struct dimension {
    /* As the code has them: constants, or the kept temporaries that the prologue sets. `high` is NULL for
     * `*`. */
    struct expr *low, *high, *stride;
    /* In terms of the dummy arguments, for declaring; not raised. */
    struct expr *declared_low, *declared_high;
};

/* A variable as Fortran sees it. A dummy argument's variable holds its address. */
struct fortran_symbol {
    struct variable *variable;
    const char *name;          /* upper case; temporaries get theirs from fortran_name_temporaries */
    struct value_type element; /* the scalar type, or a function's result: VALUE_VOID for a subroutine */
    struct expr *length;       /* of VALUE_TEXT: a constant, or the hidden length's variable */
    uint32_t rank;
    struct dimension *dimensions;
    bool is_indirect;                 /* the variable holds its address */
    bool is_procedure;                /* external, or a dummy one */
    struct fortran_symbol *length_of; /* this is the hidden length of that dummy, and reads as LEN() */
    bool is_allocatable;              /* a buffer of optimised code whose size varies */
    bool is_used;                     /* a raised statement mentions it */
};

enum program_unit { UNIT_PROGRAM, UNIT_SUBROUTINE, UNIT_FUNCTION, UNIT_BLOCK_DATA };

/* A NAMELIST group that some I/O statement names. */
struct namelist {
    const char *name;
    struct fortran_symbol **members;
    uint32_t count;
    struct namelist *next;
};

struct fortran {
    struct routine routine;
    const struct recover_options *options;
    enum program_unit kind;
    const char *name;
    bool is_in_cycle;          /* of calls among the unit's procedures */
    bool has_fused_operations; /* which are now rounded twice */
    const bool *is_shared;     /* by decl: see linkage.h */
    struct namelist *namelists;
    struct map do_variables;      /* the original's, by line */
    struct heading *heading;      /* heading.c's */
    struct areas *areas;          /* optimised_areas.c's */
    GHashTable *names;            /* symbols.c's */
    struct expr *target;          /* of the assignment being raised */
    VEC(const char *) intrinsics; /* the names of those that raised code calls */
};

void fortran_free(struct fortran *f);

/* symbols.c. Made from the variable's type on first use. */
struct fortran_symbol *fortran_symbol(struct fortran *f, struct variable *variable);
bool fortran_is_users_name(const char *name);
/* Names every used temporary, so that it clashes with nothing. */
void fortran_name_temporaries(struct fortran *f);

/* The passes, in order. Each leaves the routine simplified. */
void fortran_keep_bounds(struct fortran *f);      /* bounds.c: marks the prologue's variables */
void fortran_raise_heading(struct fortran *f);    /* heading.c: kind, name, results, ENTRY, RETURN n */
void fortran_raise_assigns(struct fortran *f);    /* assigned.c: ASSIGN and the assigned GO TO */
void fortran_expose_exponents(struct fortran *f); /* idioms.c */
void fortran_raise_bounds(struct fortran *f);     /* bounds.c: the prologue of adjustable arrays */
void fortran_raise_strings(struct fortran *f);    /* strings.c: assignment, //, CHARACTER functions */
void fortran_raise_loops(struct fortran *f);      /* loops.c: DO */
void fortran_skip_packing(struct fortran *f); /* sections_arguments.c: the copies of sections for a call */
/* Temporaries are folded here. */
void fortran_raise_reductions(struct fortran *f); /* sections_reductions.c: MAXLOC, SUM and the like */
void fortran_raise_io(struct fortran *f);         /* io.c: I/O statements, STOP and PAUSE */
void fortran_name_buffers(struct fortran *f);     /* strings.c: variables for the strings that did not fold */
void fortran_raise_sections(struct fortran *f); /* sections.c: the loops and descriptors of array sections */
void fortran_raise_switches(struct fortran *f); /* switches.c: computed GO TO, alternate returns */
void fortran_raise_code(struct fortran *f);     /* statements.c: every tree that is not raised yet */

/* Each takes a folded tree, and gives one that is raised or refuses. A raised tree comes back as it is. */
struct expr *fortran_value(struct fortran *f, struct expr *value);
/* What an address that is passed by reference stands for: a variable, an element, a whole array, a procedure
 * or a value. `length` is that of a string there, else NULL. */
struct expr *fortran_referent(struct fortran *f, struct expr *address, struct expr *length);
/* The subscripts of an array's element at a flat index, as a raised EXPR_ELEMENT. */
struct expr *fortran_element(struct fortran *f, struct fortran_symbol *array, struct expr *index);
/* A raised node whose operands are raised already. */
struct expr *fortran_raised(struct expr *expr);

static inline struct expr *raised_list(struct routine *routine, uint32_t count, struct expr *const *items)
{
    return fortran_raised(expr_new(routine, OP_LIST, value_type_of(VALUE_VOID, 0), count, items));
}

struct expr *fortran_intrinsic(struct fortran *f, const char *name, struct value_type type, uint32_t count,
                               struct expr *const *arguments);

/* Whether a function is one that Fortran 77 can name, not the library's or a module's. */
bool fortran_is_external_procedure(const struct fortran *f, const struct variable *function);
/* The kind parameter of a type: its size, or that of a complex number's parts. */
uint32_t fortran_kind(const struct fortran *f, struct value_type type);

/* Printing. A statement is built as one line, and fortran_write lays it out in columns 7 to 72. */
struct fortran_writer {
    GString *source;
    unsigned depth;
    bool is_free_form; /* the statement is then respelled in lower case, with `<` for .LT. */
};

/* `label` may be 0. */
void fortran_write(struct fortran_writer *writer, uint32_t label, const char *statement);
void fortran_write_format(struct fortran_writer *writer, uint32_t label, const char *specification);
/* "ERROR STOP" */
const char *fortran_keyword_spelling(enum keyword keyword);
/* Appends a raised tree that has no labels. */
void fortran_print_expr(struct fortran *f, const struct expr *expr, GString *text);
/* "DOUBLE PRECISION", "COMPLEX*16"; "CHARACTER" without a length. Refuses a type that Fortran lacks. */
const char *fortran_type_name(struct fortran *f, struct value_type type);

/* declarations.c: the first statement, and all that comes before the executable ones. */
void fortran_print_declarations(struct fortran *f, struct fortran_writer *writer);
void fortran_print_end(struct fortran *f, struct fortran_writer *writer);
/* print.c: the executable statements and FORMATs. */
void fortran_print_body(struct fortran *f, struct tree *body, struct fortran_writer *writer);
/* heading.c: the function that has the code of the program unit that `function` begins. That is another one
 * if the unit has ENTRY statements, and 0 for those entries and for the functions that gfortran makes up. */
uint32_t fortran_code_of(const struct unit *unit, uint32_t function);
void fortran_heading_free(struct fortran *f);
/* recursion.c: by decl, whether a function can call itself through those of the unit. Free it with g_free. */
bool *fortran_find_recursion(const struct unit *unit);
/* block_data.c: a BLOCK DATA for the initial values of the unit's COMMON blocks, if there are any. */
bool fortran_print_block_data(const struct unit *unit, const struct recover_options *options,
                              const bool *is_shared, GString *source);

#endif
