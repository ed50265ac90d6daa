/* For a language that has pointers. Nothing here knows which. */
#ifndef GIMLET_RECOVER_LOOPS_INDUCTION_H
#define GIMLET_RECOVER_LOOPS_INDUCTION_H

#include "recover/ir/ir.h"

/* In SSA form: makes counted loops, and turns an access through one of the optimiser's induction variables
 * into MEMORY(POINTER_ADD(base, index * size), offset). A loop's bounds hold on entry and use no memory. */
void routine_raise_induction(struct routine *routine);

#endif
