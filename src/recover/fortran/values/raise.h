/* What the files that raise expressions share: values.c, arithmetic.c, conditions.c, idioms.c, calls.c,
 * designators.c and subscripts.c. Unless it says otherwise, each function takes trees that are not raised. */
#ifndef GIMLET_RECOVER_FORTRAN_VALUES_RAISE_H
#define GIMLET_RECOVER_FORTRAN_VALUES_RAISE_H

#include "recover/fortran/fortran.h"
#include "recover/passes/linear.h"

#define DEFAULT_INTEGER value_type_of(VALUE_INTEGER, 4)
#define DEFAULT_LOGICAL value_type_of(VALUE_LOGICAL, 4)
#define TEXT_TYPE value_type_of(VALUE_TEXT, 0)

/* From raised operands. */
#define RAISED(f, op, type, ...) fortran_raised(EXPR(&(f)->routine, op, type, __VA_ARGS__))
#define INTRINSIC(f, name, type, ...)                                                                        \
    fortran_intrinsic(f, name, type, sizeof((struct expr *[]){__VA_ARGS__}) / sizeof(struct expr *),         \
                      (struct expr *[]){__VA_ARGS__})

/* values.c */
struct expr *raised_integer(struct fortran *f, struct value_type type, int64_t value);
/* A raised value as another type. */
struct expr *raised_conversion(struct fortran *f, struct expr *value, struct value_type type);
/* A raised value without a conversion at its top that an assignment would make anyway. */
struct expr *without_conversion(struct fortran *f, struct expr *value);
/* The same, but only for one that mixed-mode arithmetic would make. */
struct expr *without_promotion(struct fortran *f, struct expr *value);
/* Drops the promotion of one of two raised operands, if the other brings it about. */
void mix_modes(struct fortran *f, struct expr **left, struct expr **right);
struct value_type signed_type(struct value_type type);
/* Whether a type is that of one character. */
bool is_character_type(const struct unit *unit, type_id type);
static inline bool is_character(const struct fortran *f, const struct expr *expr)
{
    return is_character_type(f->routine.unit, expr->type.id);
}

/* arithmetic.c, conditions.c */
struct expr *raise_arithmetic(struct fortran *f, struct expr *expr);
struct expr *raise_comparison(struct fortran *f, struct expr *expr);
struct expr *raise_logic(struct fortran *f, struct expr *expr);
/* Whether a call gives the sign of a difference of strings. */
bool fortran_compares_strings(const struct expr *call);
unsigned mirrored_comparison(unsigned op);
/* Whether a call in one of two raised operands could change the other. */
bool must_keep_order(const struct expr *left, const struct expr *right);
/* A variable that is used directly is read last. */
bool was_evaluated_later(const struct expr *a, const struct expr *b);

/* print/expressions.c: the intrinsic for a raised OP_CONVERT. */
struct expr *fortran_spell_conversion(struct fortran *f, const struct expr *conversion);

/* idioms.c: the intrinsics that gfortran expands in line. NULL if the tree is none of them. */
struct expr *raise_idiom(struct fortran *f, struct expr *expr);

/* calls.c */
struct expr *raise_call(struct fortran *f, struct expr *call);
bool fortran_calls_character_function(struct fortran *f, const struct expr *call);

/* designators.c */
struct expr *raise_variable(struct fortran *f, struct variable *variable);
struct expr *raise_storage(struct fortran *f, struct expr *storage);
/* With `may_be_longer`, the result may have more characters than `length`, as the source of an assignment
 * can. */
struct expr *raise_text(struct fortran *f, struct expr *address, struct expr *length, bool may_be_longer);
/* The same for an address that needs no byte arithmetic, other than within one string. */
struct expr *raise_plain_text(struct fortran *f, struct expr *address, struct expr *length,
                              bool may_be_longer);
/* Part of a raised string; `start` counts from 1. */
struct expr *raise_substring(struct fortran *f, struct expr *string, struct expr *own_length,
                             const struct linear *start, struct expr *length, bool may_be_longer);
struct expr *raised_string(struct fortran *f, const char *bytes, int64_t length);
bool is_text_address(struct fortran *f, struct expr *address);
bool is_designator(const struct expr *raised);

/* subscripts.c: a subscript, bound or length, which is taken to fit a default integer. */
struct expr *raise_index(struct fortran *f, struct expr *index);
struct expr *raise_sum(struct fortran *f, const struct linear *sum);
/* The tree with its 64-bit arithmetic on narrower values done in 32 bits; not raised. */
struct expr *narrowed(struct fortran *f, struct expr *index);

/* symbols.c */
void symbol_read_type(struct fortran *f, struct fortran_symbol *symbol, type_id type);
/* Frees an intrinsic's name for use, and returns the name to call it by. */
const char *symbols_make_way(struct fortran *f, const char *intrinsic, struct value_type argument);

static inline struct expr *text_at(struct fortran *f, struct expr *address, struct expr *length)
{
    return EXPR(&f->routine, EXPR_TEXT, TEXT_TYPE, address, length);
}

#endif
