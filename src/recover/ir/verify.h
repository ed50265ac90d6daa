/* Checks what ir.h says of a routine. A build with GIMLET_VERIFY_IR does so after every stage. */
#ifndef GIMLET_RECOVER_IR_VERIFY_H
#define GIMLET_RECOVER_IR_VERIFY_H

#include "recover/ir/ir.h"

/* What only some stages leave true. */
enum routine_property {
    IS_COUNTED = 1 << 0, /* routine_count would change nothing */
    IS_SSA = 1 << 1,     /* a register that is no carrier is assigned once */
    IS_RAISED = 1 << 2,  /* every tree is in the target language's terms */
};

/* The first fault and where it is, in the routine's arena; NULL if there is none. Nothing else changes. */
const char *routine_verify(struct routine *routine, unsigned properties);

#endif
