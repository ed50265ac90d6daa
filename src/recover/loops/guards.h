/* Nothing here knows a language. */
#ifndef GIMLET_RECOVER_LOOPS_GUARDS_H
#define GIMLET_RECOVER_LOOPS_GUARDS_H

#include "recover/ir/ir.h"

/* After folding, with every temporary kept: an assignment that both arms of a branch start with moves before
 * it, and a test goes if it only skips a counted loop that would not run anyway. */
void routine_drop_loop_guards(struct routine *routine);

#endif
