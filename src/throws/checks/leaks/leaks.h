/* leak-on-throw: a resource that the normal path releases or hands over, and an exception's path loses. */
#ifndef GIMLET_THROWS_CHECKS_LEAKS_LEAKS_H
#define GIMLET_THROWS_CHECKS_LEAKS_LEAKS_H

#include "throws/answers.h"
#include "throws/solve/solve.h"

/* Adds one solved program's leaks to `answers->findings`, but none that is there already. */
void leaks_find(struct throws_answers *answers, const struct program *program, struct exception_net *net,
                const struct solution *solution);

#endif
