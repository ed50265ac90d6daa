/* Decides which vector statements become loops, and which registers become arrays. */
#include "recover/lanes_work.h"

void lanes_plan(struct lowering *lowering)
{
    struct routine *routine = lowering->routine;
    routine_sweep(routine);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (entry, &(*block)->statements) {
            struct statement *statement = *entry;
            struct vector *kept = lanes_register(lowering, statement->target);
            if (kept && routine->is_ssa && statement->target->variable->is_intermediate &&
                statement->value->op == OP_AGGREGATE)
                kept->constructor = statement->value;
            vec_push(&lowering->steps,
                     (struct step){.statement = statement, .block = (*block)->id, .width = 1});
        }
}
