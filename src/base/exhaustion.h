/* The end of a run that has no memory left. */
#ifndef GIMLET_BASE_EXHAUSTION_H
#define GIMLET_BASE_EXHAUSTION_H

#include <stdbool.h>

enum { EXIT_EXHAUSTED = 2 };

/* Sets memory aside for the cleaning up, and notices a stack that cannot grow. */
void exhaustion_prepare(void);
/* Says so, and exits with status 2. Whatever must not be left behind is removed by a handler of
 * at_quick_exit, which may allocate a little. */
_Noreturn void exhaustion_exit(void);
/* Whether `ulimit -v` or `ulimit -d` binds this process and its children. */
bool memory_is_limited(void);

#endif
