/* The passes for code in SSA form, in order. They run on a routine whose symbols, bounds and heading were
 * read from the function as it was first lowered, which the unit keeps beside the optimised one. */
#ifndef GIMLET_RECOVER_FORTRAN_OPTIMISED_H
#define GIMLET_RECOVER_FORTRAN_OPTIMISED_H

#include "recover/fortran/fortran.h"

/* original.c: the decl of the function as it was first lowered; 0 for a clone, or without optimisation. */
uint32_t fortran_original_of(const struct unit *unit, uint32_t function);
bool fortran_is_original(const struct unit *unit, decl_id decl);
/* The passes before "ssa" only change GIMPLE's own form, and drop the names of COMMON members on the way.
 * This is a copy of the unit's decls in which such functions have their original bodies. Free it with g_free.
 */
struct gim_decl *fortran_restore_originals(const struct unit *unit);
/* Notes the DO variables, and replaces the original's code with that of `function`. */
void fortran_take_optimised(struct fortran *f, uint32_t function);

/* optimised_addresses.c: DO loops, subscripts and signed arithmetic. */
void fortran_raise_addresses(struct fortran *f);
/* internals.c */
void fortran_separate_internals(struct fortran *f);
/* complex.c */
void fortran_join_complex(struct fortran *f);

/* optimised_areas.c: COMMON blocks and EQUIVALENCE areas. After the pass, each field of one is a variable. */
void fortran_find_members(struct fortran *f);
bool fortran_is_area(const struct fortran *f, const struct variable *variable);
/* The member of an area that holds a byte, of the wanted type if there is a choice; else NULL. */
struct variable *fortran_member_at(struct fortran *f, struct variable *block, int64_t likely_offset,
                                   struct value_type wanted, int64_t *member_offset);
/* The area that a variable is a member of, and its offset there; else NULL. */
struct variable *fortran_area_of(const struct fortran *f, const struct variable *member, int64_t *offset);
/* The scalar that fills a union; 0 if there is none, and for other types. */
uint32_t fortran_widest_field(const struct unit *unit, struct value_type type);
void fortran_areas_free(struct fortran *f);

#endif
