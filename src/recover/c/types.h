/* C's types: the unit's own, and those that recovery makes up, under one set of ids. */
#ifndef GIMLET_RECOVER_C_TYPES_H
#define GIMLET_RECOVER_C_TYPES_H

#include "recover/ir/ir.h"

enum { C_INTEGER_SIZES = 5 }; /* 8 to 128 bits */

struct c_type_table {
    struct unit unit; /* a copy, whose table of types grows; pointers into it stay valid */
    struct arena arena;
    struct gim_type *table;
    uint32_t count, capacity;
    struct map made;
    uint32_t integers[C_INTEGER_SIZES][2]; /* signed, unsigned */
    uint32_t void_type, bool_type, char_type, int_type, long_type, size_type;
};

void c_type_table_init(struct c_type_table *types, const struct unit *unit);
void c_type_table_free(struct c_type_table *types);

uint32_t c_pointer_to(struct c_type_table *types, uint32_t target);
uint32_t c_array_of(struct c_type_table *types, uint32_t element, uint32_t length);
uint32_t c_qualified(struct c_type_table *types, uint32_t type, unsigned qualifiers);
/* Without those qualifiers, on an array's elements too. Keeps as many typedefs as it can. */
uint32_t c_unqualified(struct c_type_table *types, uint32_t type, unsigned qualifiers);
/* The type for an access that may be misaligned, and to an object of any type. */
uint32_t c_untyped(struct c_type_table *types, uint32_t type);
bool c_is_untyped(const struct gim_type *type);
/* The narrowest standard type with at least that many bits. */
uint32_t c_integer_type(const struct c_type_table *types, unsigned bits, bool is_unsigned);
uint32_t c_type_id(struct c_type_table *types, struct value_type type);

static inline const struct gim_type *c_resolved(const struct c_type_table *types, uint32_t type)
{
    return type_resolved(&types->unit, type);
}

/* An array has those of its elements. */
unsigned c_qualifiers(const struct c_type_table *types, uint32_t type);
/* In bytes; 0 if it is not a constant. */
int64_t c_size(const struct c_type_table *types, uint32_t type);
/* Of an array or a vector; -1 if it is not a constant. */
int64_t c_length(const struct c_type_table *types, uint32_t type);
bool c_is_integer(const struct c_type_table *types, uint32_t type);
bool c_is_unsigned(const struct c_type_table *types, uint32_t type);
bool c_is_pointer(const struct c_type_table *types, uint32_t type);
bool c_is_array(const struct c_type_table *types, uint32_t type);
bool c_is_record(const struct c_type_table *types, uint32_t type);
bool c_is_variable_array(const struct c_type_table *types, uint32_t type);
/* Variable-length arrays are flat arrays of this: the first element type whose size is constant. */
uint32_t c_fixed_element(const struct c_type_table *types, uint32_t type);
unsigned c_precision(const struct c_type_table *types, uint32_t type);
/* Whether C has an integer type of exactly this precision, to which conversion wraps. */
bool c_is_standard_width(const struct c_type_table *types, uint32_t type);
/* Whether every value of the type `from` is one of `to`. */
bool c_holds(const struct c_type_table *types, uint32_t to, uint32_t from);
/* C17 6.3.1.1 and 6.3.1.8. */
uint32_t c_promoted(const struct c_type_table *types, uint32_t type);
uint32_t c_common_type(struct c_type_table *types, uint32_t left, uint32_t right);
/* Whether two scalar types have the same values and representation, or two others are the same. */
bool c_alike(const struct c_type_table *types, uint32_t left, uint32_t right);
/* C17 6.2.7, apart from the outermost qualifiers. */
bool c_compatible(const struct c_type_table *types, uint32_t left, uint32_t right);
/* The keywords for void, an integer or a real type; NULL if C has none. */
const char *c_basic_name(const struct c_type_table *types, uint32_t type);

#endif
