/* The specification part of a program unit, which declarations.c, storage.c and data.c put together. */
#ifndef GIMLET_RECOVER_FORTRAN_PRINT_SPECIFICATION_H
#define GIMLET_RECOVER_FORTRAN_PRINT_SPECIFICATION_H

#include "recover/fortran/fortran.h"

/* A list is continued in another statement once it is this long. However its lines are broken, that keeps it
 * within the 19 continuation lines of the standard (X3.9-1978, 3.3). */
enum { MOST_LIST_CHARACTERS = 600 };

struct member {
    struct fortran_symbol *symbol;
    uint32_t field;       /* in the unit's members */
    int64_t offset, size; /* in bytes */
    bool is_placed;       /* a COMMON or EQUIVALENCE list says where it is */
};

/* A COMMON block as one unit sees it, or local variables that EQUIVALENCE joins. */
struct area {
    decl_id decl;
    VEC(struct member) members;
};

struct specification {
    struct fortran *f;
    VEC(struct area) areas;
    struct map area_by_decl;
    text_vec parameters, commons, data; /* whole statements */
    text_vec equivalences, saved;       /* the items of one list each */
    const char *data_index;             /* the variable of the implied DO loops in `data`, or NULL */
};

/* declarations.c */
/* Prints the specification statements of the unit's variables, and frees `specification`. */
void specification_print(struct specification *specification, struct fortran_writer *writer);
/* Adds statements that start with `head` and list the items. */
void specification_list(struct fortran *f, const char *head, const text_vec *items, text_vec *statements);

/* synonyms.c. Must come after all that marks symbols as used, the bounds of dummy arrays included. */
void synonyms_add_areas(struct specification *specification);
/* optimised_areas.c: the same for optimised code. */
void areas_declare(struct specification *specification);

/* storage.c */
void storage_add_member(struct specification *specification, uint32_t area, struct variable *variable,
                        uint32_t field);
bool storage_is_common(const struct unit *unit, decl_id decl);
/* Works out the COMMON and EQUIVALENCE statements that give each member its offset. */
void storage_lay_out(struct specification *specification, struct area *area);
/* These three are for variables whose size is constant. */
int64_t storage_element_size(const struct fortran_symbol *symbol);
int64_t storage_extent(const struct fortran_symbol *symbol, uint32_t dimension);
/* "A(2,3)" for the element at a flat index; the name of a scalar. `first`, if given, is its first subscript.
 */
const char *storage_element_name(struct fortran *f, const struct fortran_symbol *symbol, int64_t index,
                                 const char *first);

/* data.c. Each adds the DATA statements for an initial value. */
void data_add_variable(struct specification *specification, const struct fortran_symbol *symbol,
                       const struct gim_node *value);
void data_add_area(struct specification *specification, const struct area *area);

#endif
