/* What would prevent an abort: the narrowest handlers, and the checks and overloads that models name. */
#ifndef GIMLET_THROWS_REMEDIES_H
#define GIMLET_THROWS_REMEDIES_H

#include "throws/answers.h"

/* How the function of a static variable's boundary starts. */
#define INITIALISER_OF "(initialiser of "

/* A handler is a type's name, interned by the answers, or "...". This notes the type's bases too. */
const char *handler_for(struct throws_answers *answers, struct exception_types *types, uint32_t thrown);
/* The narrowest that takes what both do. */
const char *handler_for_both(struct throws_answers *answers, const char *first, const char *second);

/* Notes what the models say would keep `callee` from throwing that type. */
void abort_add_prevention(struct abort_answer *abort, const struct exception_net *net, symbol_id callee,
                          const char *type);
/* Sets the finding's `prevention` and `remedy`. It must have its exits. */
void finding_set_remedy(struct throws_answers *answers, const struct abort_answer *abort,
                        struct finding *finding);
const char *boundary_remedy(struct throws_answers *answers, const struct boundary *boundary);

#endif
