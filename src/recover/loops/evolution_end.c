/* Puts the loops' variables into the code, and makes the counted loops. */
#include "recover/loops/evolution.h"
#include "recover/passes/ssa.h"

static struct statement *assignment(struct routine *routine, struct variable *variable, struct expr *value,
                                    uint32_t line)
{
    return statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, variable), value, line);
}

/* Makes `variable` a PHI at the head of the block, and returns its carrier. */
static struct variable *new_phi(struct routine *routine, struct block *block, struct variable *variable)
{
    struct variable *carrier = routine_new_temporary(routine, variable->type);
    carrier->is_carrier = true;
    carrier->origin = variable->origin;
    block_prepend(block, assignment(routine, variable, expr_variable(routine, carrier), block->line));
    return carrier;
}

static struct expr *required(struct evolution *evolution, poly value, struct value_type type, uint32_t node)
{
    struct expr *expr = evolution_expr(evolution, value, type, node);
    return expr ? expr : routine_refuse(evolution->routine, "an induction variable that is too complex");
}

static void add_rest(struct evolution *evolution, const struct phi *phi)
{
    struct arena *arena = evolution->arena;
    struct variable *carrier =
        new_phi(evolution->routine, evolution->graph.nodes[phi->node].block, phi->rest);
    VEC_EACH (incoming, &phi->incoming) {
        poly own =
            poly_add(arena, evolution_of(evolution, incoming->value, incoming->node).poly, phi->common, -1);
        struct block *block = evolution->graph.nodes[incoming->node].block;
        struct expr *units = required(evolution, poly_quotient(arena, own, poly_term(arena, phi->factor)),
                                      carrier->type, incoming->node);
        vec_push(&block->statements, assignment(evolution->routine, carrier, units, block->line));
    }
}

/* The optimiser's own induction variables are computed from the loop's, if anything still needs them. */
static void replace_induction(struct evolution *evolution, const struct phi *phi)
{
    const struct evolving_loop *loop = &evolution->loops[phi->node];
    struct variable *variable = phi->statement->target->variable;
    struct evolved value = evolution->values[variable->id];
    struct expr *replacement = NULL;
    if (loop->form == LOOP_OPEN || !poly_mentions(value.poly, loop->counter))
        return;
    if (phi == loop->own)
        replacement = expr_variable(evolution->routine, loop->variable);
    else if (variable_users_origin(variable))
        return;
    else if (!evolution_has_base(evolution, value.poly) && variable->type.kind != VALUE_POINTER)
        replacement = evolution_expr(evolution, value.poly, variable->type, phi->node);
    if (replacement)
        phi->statement->value = replacement;
}

static void count_openly(struct evolution *evolution, const struct evolving_loop *loop, struct expr *first)
{
    struct routine *routine = evolution->routine;
    struct block *header = evolution->graph.nodes[loop->header].block;
    struct variable *carrier = new_phi(routine, header, loop->variable);
    struct expr *next = EXPR(routine, OP_ADD, carrier->type, expr_variable(routine, loop->variable),
                             expr_integer(routine, carrier->type, loop->step));
    vec_push(&loop->preheader->statements, assignment(routine, carrier, first, header->line));
    VEC_EACH (latch, &loop->latches)
        vec_push(&(*latch)->statements, assignment(routine, carrier, next, (*latch)->line));
}

/* The start of a counted loop, or NULL. */
static struct statement *start_loop(struct evolution *evolution, const struct evolving_loop *loop)
{
    struct routine *routine = evolution->routine;
    struct value_type type = loop->variable->type;
    uint32_t before = evolution->graph.node_of[loop->preheader->id];
    struct expr *first = required(evolution, loop->first, type, before);
    if (loop->form == LOOP_OPEN) {
        if (!loop->own)
            count_openly(evolution, loop, first);
        return NULL;
    }
    struct expr *last =
        required(evolution, poly_add(evolution->arena, loop->first, loop->span, loop->step / loop->stride),
                 type, before);
    if (loop->needs_clamp)
        last = EXPR(routine, loop->step > 0 ? OP_MAX : OP_MIN, type, first, last);
    struct statement *count =
        statement_new(routine, STATEMENT_COUNT, expr_variable(routine, loop->variable),
                      EXPR(routine, OP_LIST, type, first, last, expr_integer(routine, type, loop->step)),
                      loop->tests.items[0]->line);
    count->always_runs = loop->form != LOOP_TOP;
    return count;
}

struct escapes {
    const struct evolution *evolution;
    uint32_t node;
    struct map *escaping; /* variables that are used outside the loop that defines them */
};

static void note_escapes(void *context, struct expr **expr)
{
    const struct escapes *escapes = context;
    const struct evolution *evolution = escapes->evolution;
    if (!*expr)
        return;
    for (uint32_t i = 0; i < (*expr)->count; i++)
        note_escapes(context, &(*expr)->operands[i]);
    const struct variable *variable = (*expr)->op == OP_DECL ? (*expr)->variable : NULL;
    if (variable && variable->id < evolution->variable_count && evolution->nodes[variable->id] != ROOT_NODE &&
        (escapes->node == NO_ID ||
         !block_graph_in_loop(&evolution->graph, evolution->graph.nodes[evolution->nodes[variable->id]].loop,
                              escapes->node)))
        map_add(escapes->escaping, variable->id);
}

struct copying {
    struct routine *routine;
    struct map copies;
};

static struct expr *to_copy(void *context, struct expr *expr)
{
    const struct copying *copying = context;
    uint32_t copy = expr->op == OP_DECL ? map_get(&copying->copies, expr->variable->id) : NO_ID;
    return copy == NO_ID ? expr : expr_variable(copying->routine, copying->routine->variables.items[copy]);
}

/* A header that tests also runs after the last iteration, for whatever is used after the loop. */
static struct block *last_header_run(struct evolution *evolution, const struct evolving_loop *loop,
                                     const struct map *escaping)
{
    struct routine *routine = evolution->routine;
    const struct block *header = evolution->graph.nodes[loop->header].block;
    struct block *last = routine_new_block(routine, loop->after->position);
    struct copying copying = {.routine = routine};
    VEC_EACH (statement, &header->statements) {
        struct variable *variable = statement_defines(*statement);
        struct variable *copy = routine_new_temporary(routine, variable->type);
        copy->is_intermediate = true;
        copy->origin = variable->origin;
        vec_push(&last->statements,
                 assignment(routine, copy, expr_map(routine, (*statement)->value, to_copy, &copying),
                            (*statement)->line));
        map_set(&copying.copies, variable->id, copy->id);
        if (variable->id >= evolution->variable_count || map_get(escaping, variable->id) != NO_ID)
            vec_push(&last->statements,
                     assignment(routine, variable, expr_variable(routine, copy), (*statement)->line));
    }
    map_free(&copying.copies);
    block_goto(last, loop->after);
    return last;
}

static void make_counted(struct evolution *evolution, const struct evolving_loop *loop,
                         struct statement *count, const struct map *escaping)
{
    struct routine *routine = evolution->routine;
    struct block *header = evolution->graph.nodes[loop->header].block;
    struct block *head = routine_new_block(routine, loop->preheader->position);
    head->exit = EXIT_COUNT;
    head->statement = count;
    head->line = count->line;
    vec_push(&head->successors, header);
    vec_push(&head->successors,
             loop->form == LOOP_TOP ? last_header_run(evolution, loop, escaping) : loop->after);
    vec_push(&loop->preheader->statements, count);
    block_goto(loop->preheader, head);
    VEC_EACH (test, &loop->needless_tests)
        block_goto(*test, (*test)->successors.items[(*test)->successors.items[0] == loop->after]);
    VEC_EACH (latch, &loop->latches)
        block_goto(*latch, head);
}

void evolution_end(struct evolution *evolution)
{
    struct routine *routine = evolution->routine;
    const struct block_graph *graph = &evolution->graph;
    VEC_EACH (phi, &evolution->phis)
        if (phi->common)
            add_rest(evolution, phi);
        else if (phi->step)
            replace_induction(evolution, phi);
    g_autofree struct statement **counts = g_new0(struct statement *, graph->count);
    for (uint32_t node = 1; node < graph->count; node++)
        counts[node] = evolution->loops[node].header ? start_loop(evolution, &evolution->loops[node]) : NULL;

    struct map escaping = {0};
    VEC_EACH (block, &routine->blocks)
        block_each_expr(routine, *block, note_escapes,
                        &(struct escapes){evolution, graph->node_of[(*block)->id], &escaping});
    for (uint32_t node = 1; node < graph->count; node++) {
        const struct evolving_loop *loop = &evolution->loops[node];
        if (counts[node])
            note_escapes(&(struct escapes){evolution, graph->node_of[loop->preheader->id], &escaping},
                         &counts[node]->value);
        if (!loop->kept)
            continue;
        /* In an open loop, the variable is itself set at the head of the header. */
        struct block *header = graph->nodes[node].block;
        struct statement *copy =
            assignment(routine, loop->kept, expr_variable(routine, loop->variable), header->line);
        if (counts[node])
            block_prepend(header, copy);
        else
            vec_push(&header->statements, copy);
    }
    for (uint32_t node = 1; node < graph->count; node++)
        if (counts[node])
            make_counted(evolution, &evolution->loops[node], counts[node], &escaping);
    map_free(&escaping);
    evolution_free(evolution);
    routine_sweep(routine);
}
