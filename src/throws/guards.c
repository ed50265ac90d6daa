#include "throws/guards.h"

struct guard_prover {
    const struct program *program;
    uint32_t definition;
    const struct cfg *cfg;
};

struct guard_prover *guard_prover_new(const struct program *program)
{
    return g_memdup2(&(struct guard_prover){.program = program}, sizeof(struct guard_prover));
}

void guard_prover_free(struct guard_prover *prover)
{
    g_free(prover);
}

void guard_prover_enter(struct guard_prover *prover, uint32_t definition, const struct cfg *cfg)
{
    prover->definition = definition;
    prover->cfg = cfg;
}

struct guard guard_of_call(struct guard_prover *prover, uint32_t block, uint32_t index)
{
    return (struct guard){.place =
                              cfg_statement(prover->cfg, &prover->cfg->blocks.items[block], index)->place};
}
