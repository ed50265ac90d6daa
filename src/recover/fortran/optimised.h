/* The passes for code in SSA form, in order. They run on a routine whose symbols, bounds and heading were
 * read from the function as it was first lowered, which the unit keeps beside the optimised one. */
#ifndef GIMLET_RECOVER_FORTRAN_OPTIMISED_H
#define GIMLET_RECOVER_FORTRAN_OPTIMISED_H

#include "recover/fortran/fortran.h"

/* original.c: the decl of the function as it was first lowered; 0 for a clone, or without optimisation. */
uint32_t fortran_original_of(const struct unit *unit, uint32_t function);
bool fortran_is_original(const struct unit *unit, uint32_t decl);
/* Notes the DO variables, and replaces the original's code with that of `function`. */
void fortran_take_optimised(struct fortran *f, uint32_t function);

#endif
