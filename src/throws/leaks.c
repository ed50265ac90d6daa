#include "throws/leaks.h"

void leaks_find(struct throws_answers *answers, const struct program *program, struct exception_net *net,
                const struct solution *solution)
{
    (void)answers;
    (void)program;
    (void)net;
    (void)solution;
}
