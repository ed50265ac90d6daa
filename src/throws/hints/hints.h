/* Tells a search for inputs what the program's code says about them. A wrong hint costs only time. */
#ifndef GIMLET_THROWS_HINTS_HINTS_H
#define GIMLET_THROWS_HINTS_HINTS_H

#include "report/search_hints.h"
#include "throws/answers.h"

/* Adds to zeroed hints. The words on the paths of the findings that are left in `answers` come first. */
void search_hints_find(struct search_hints *hints, struct throws_answers *answers,
                       const struct program *program);
/* For `--dump hints`: those of each program that has a `main`. */
void search_hints_dump(struct throws_answers *answers, const struct program_set *programs);

#endif
