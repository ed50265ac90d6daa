#include "recover/passes/interference.h"

#include "recover/passes/ssa.h"

struct liveness {
    const struct routine *routine;
    const bool *is_candidate;
    struct adjacency *conflicts;
    struct adjacency predecessors, exposed_in, defined_in, live_out;
    /* The variables that are live at the point being scanned, and each one's position among them. */
    id_vec live;
    uint32_t *positions;
    bool records;
};

static void make_live(struct liveness *liveness, uint32_t variable)
{
    if (liveness->is_candidate[variable] && liveness->positions[variable] == NO_ID) {
        liveness->positions[variable] = liveness->live.count;
        vec_push(&liveness->live, variable);
    }
}

static void make_dead(struct liveness *liveness, uint32_t variable)
{
    uint32_t position = liveness->positions[variable];
    if (position == NO_ID)
        return;
    uint32_t moved = vec_pop(&liveness->live);
    liveness->live.items[position] = moved;
    liveness->positions[moved] = position;
    liveness->positions[variable] = NO_ID;
}

static void use(struct liveness *liveness, const struct expr *expr)
{
    if (!expr)
        return;
    if (expr->op == OP_DECL)
        make_live(liveness, expr->variable->id);
    for (uint32_t i = 0; i < expr->count; i++)
        use(liveness, expr->operands[i]);
}

/* A copy does not conflict with its source. */
static void define(struct liveness *liveness, const struct block *block, const struct variable *variable,
                   const struct variable *source)
{
    if (!liveness->is_candidate[variable->id])
        return;
    make_dead(liveness, variable->id);
    if (!liveness->records) {
        adjacency_add(&liveness->defined_in, variable->id, block->id);
        return;
    }
    VEC_EACH (other, &liveness->live)
        if (!source || *other != source->id) {
            adjacency_add(liveness->conflicts, variable->id, *other);
            adjacency_add(liveness->conflicts, *other, variable->id);
        }
}

static void scan(struct liveness *liveness, const struct block *block)
{
    use(liveness, block->condition);
    if (block->exit == EXIT_COUNT)
        define(liveness, block, expr_root(block->statement->target), NULL);
    /* The bounds of a counted loop stay live, since some languages evaluate them again. */
    if (block->exit == EXIT_COUNT || block->exit == EXIT_LABELS) {
        use(liveness, block->statement->target);
        for (uint32_t i = block->exit == EXIT_COUNT; i < block->statement->value->count; i++)
            use(liveness, block->statement->value->operands[i]);
    }
    for (uint32_t i = block->statements.count; i-- > 0;) {
        const struct statement *statement = block->statements.items[i];
        const struct variable *defined = statement_defines(statement);
        if (defined)
            define(liveness, block, defined,
                   statement->value->op == OP_DECL ? statement->value->variable : NULL);
        else
            use(liveness, statement->target);
        use(liveness, statement->value);
    }
}

static void clear(struct liveness *liveness)
{
    while (liveness->live.count)
        make_dead(liveness, vec_last(&liveness->live));
}

/* A loop that surely runs is entered at its body, so what the body sets need not be live before it. */
static const struct block *entered(const struct block *from, const struct block *to)
{
    bool starts_loop =
        to->exit == EXIT_COUNT && from->statements.count && vec_last(&from->statements) == to->statement;
    return starts_loop && to->statement->always_runs ? to->successors.items[0] : to;
}

/* Walks back from each use of a variable to its definitions. */
static void spread(struct liveness *liveness)
{
    uint32_t count = liveness->routine->blocks.count;
    g_autofree uint32_t *defines = ids_new_unset(count);
    g_autofree uint32_t *is_out = ids_new_unset(count);
    id_vec pending = {0};
    for (uint32_t variable = 0; variable < liveness->routine->variables.count; variable++) {
        ADJACENCY_EACH (block, &liveness->defined_in, variable)
            defines[*block] = variable;
        ADJACENCY_EACH (block, &liveness->exposed_in, variable)
            vec_push(&pending, *block);
        while (pending.count) {
            uint32_t block = vec_pop(&pending);
            ADJACENCY_EACH (before, &liveness->predecessors, block) {
                if (is_out[*before] == variable)
                    continue;
                is_out[*before] = variable;
                adjacency_add(&liveness->live_out, *before, variable);
                if (defines[*before] != variable)
                    vec_push(&pending, *before);
            }
        }
    }
    vec_free(&pending);
}

void interference_find(struct adjacency *conflicts, const struct routine *routine, const bool *is_candidate)
{
    struct liveness liveness = {routine, is_candidate, conflicts,
                                .positions = ids_new_unset(routine->variables.count)};
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (successor, &(*block)->successors)
            adjacency_add(&liveness.predecessors, entered(*block, *successor)->id, (*block)->id);
        scan(&liveness, *block);
        VEC_EACH (variable, &liveness.live)
            adjacency_add(&liveness.exposed_in, *variable, (*block)->id);
        clear(&liveness);
    }
    adjacency_index(&liveness.predecessors, routine->blocks.count);
    adjacency_index(&liveness.exposed_in, routine->variables.count);
    adjacency_index(&liveness.defined_in, routine->variables.count);
    spread(&liveness);
    adjacency_index(&liveness.live_out, routine->blocks.count);

    liveness.records = true;
    VEC_EACH (block, &routine->blocks) {
        ADJACENCY_EACH (variable, &liveness.live_out, (*block)->id)
            make_live(&liveness, *variable);
        scan(&liveness, *block);
        if (*block == routine->entries.items[0])
            VEC_EACH (parameter, &routine->parameters)
                define(&liveness, *block, *parameter, NULL);
        clear(&liveness);
    }
    adjacency_index(conflicts, routine->variables.count);
    adjacency_free(&liveness.predecessors);
    adjacency_free(&liveness.exposed_in);
    adjacency_free(&liveness.defined_in);
    adjacency_free(&liveness.live_out);
    vec_free(&liveness.live);
    g_free(liveness.positions);
}
