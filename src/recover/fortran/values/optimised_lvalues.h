/* Memory in optimised code. An access names some bytes of a variable, under any type. */
#ifndef GIMLET_RECOVER_FORTRAN_VALUES_OPTIMISED_LVALUES_H
#define GIMLET_RECOVER_FORTRAN_VALUES_OPTIMISED_LVALUES_H

#include "recover/fortran/values/raise.h"

#define OFFSET_TYPE value_type_of(VALUE_INTEGER, 8)
#define ADDRESS_TYPE value_type_of(VALUE_POINTER, 8)
#define VOID_TYPE value_type_of(VALUE_VOID, 0)

struct lvalue {
    struct variable *variable; /* NULL in a constant or a copy */
    struct expr *base;         /* the address of the variable, of one of its elements, or of that value */
    struct linear offset;      /* in bytes */
};

/* optimised_lvalues.c. The first two are false for an address that leads to no one variable. */
bool lvalue_at(struct fortran *f, struct expr *address, struct lvalue *lvalue);
bool lvalue_of(struct fortran *f, struct expr *storage, struct lvalue *lvalue);
/* Moves an lvalue in a COMMON block or an EQUIVALENCE area to the member that holds it. */
void lvalue_settle(struct fortran *f, struct lvalue *lvalue, struct value_type wanted);
/* The type of the scalars there. */
struct value_type lvalue_type(struct fortran *f, const struct lvalue *lvalue);
/* The string constant that it lies in; else NULL. */
const struct expr *lvalue_literal(const struct lvalue *lvalue);
struct expr *lvalue_address(struct fortran *f, const struct lvalue *lvalue);
struct expr *lvalue_access(struct fortran *f, const struct lvalue *lvalue, struct value_type type);
/* The constant of that type with these bytes; not raised. */
struct expr *fortran_constant_from(struct fortran *f, const char *bytes, struct value_type type);
/* These raise, as their namesakes in designators.c do for code that is not optimised. */
struct expr *raise_lvalue(struct fortran *f, struct expr *storage);
struct expr *raise_lvalue_text(struct fortran *f, struct expr *address, struct expr *length,
                               bool may_be_longer);
struct expr *raise_lvalue_referent(struct fortran *f, struct expr *address, struct expr *length);
/* The same bits as another type; both are raised. */
struct expr *raised_transfer(struct fortran *f, struct expr *value, struct value_type type);

/* buffers.c */
/* In SSA form: each block from malloc or alloca becomes a variable. */
void fortran_find_buffers(struct fortran *f);
/* Without a constant length, it is allocatable. */
struct variable *fortran_new_text(struct fortran *f, struct expr *length);
/* Without a constant size, it is allocatable. */
struct variable *fortran_new_vector(struct fortran *f, struct value_type element, struct expr *size);
/* Inserts the statements that give an allocatable vector a raised size, and returns how many they are. */
uint32_t fortran_allocate(struct fortran *f, struct block *block, uint32_t index, struct variable *vector,
                          struct expr *size);
void fortran_insert(struct block *block, uint32_t index, struct statement *statement);
/* A STATEMENT_KEYWORD at the current line. */
struct statement *fortran_keyword(struct fortran *f, enum keyword keyword, struct expr *list);

/* optimised_moves.c, after folding: memset, memcpy, and stores under another type than the variable's. */
void fortran_raise_moves(struct fortran *f);
/* optimised_strings.c, after that: concatenation, CHARACTER functions and padding. */
void fortran_raise_texts(struct fortran *f);
/* Whether the condition, or with `is_negated` its opposite, says exactly that small < large + margin. */
bool fortran_says_less(const struct expr *condition, bool is_negated, struct expr *small, struct expr *large,
                       int64_t margin);

/* overruns.c, on raised code. */
void fortran_hide_overruns(struct fortran *f);

/* builtins.c. NULL if the tree is none of the optimiser's own operations. */
struct expr *raise_builtin(struct fortran *f, struct expr *expr);

#endif
