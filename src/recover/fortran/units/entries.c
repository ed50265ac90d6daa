/* ENTRY statements, from a master function and its wrappers. */
#include "recover/fortran/units/heading.h"

/* After its call, a wrapper only picks its result and returns it. */
enum { MOST_WRAPPER_ENDING = 6 };

bool entries_is_master(const struct unit *unit, uint32_t function)
{
    return g_str_has_prefix(unit_string(unit, unit->decls[function].name), "master.");
}

const struct gim_node *entries_master_call(const struct unit *unit, uint32_t function)
{
    const struct gim_node *statements = function_part(unit, function, FUNCTION_STATEMENTS);
    uint32_t count = statements->operand_count;
    for (uint32_t i = count - MIN(count, MOST_WRAPPER_ENDING); i < count; i++) {
        const struct gim_node *call = node_operand(unit, statements, i);
        if (call->op == OP_CALL && entries_is_master(unit, call_direct_callee(unit, call)))
            return call;
    }
    return NULL;
}

/* Selectors count from 0 in the order of the source. */
static int compare_entries(const void *left, const void *right)
{
    int64_t a = ((const struct entry *)left)->selector, b = ((const struct entry *)right)->selector;
    return (a > b) - (a < b);
}

void entries_find(struct fortran *f)
{
    const struct unit *unit = f->routine.unit;
    for (decl_id decl = 1; decl < unit_count(unit, TABLE_DECLS); decl++) {
        const struct gim_node *call =
            unit->decls[decl].kind == DECL_FUNCTION ? entries_master_call(unit, decl) : NULL;
        if (call && call_direct_callee(unit, call) == f->routine.decl)
            vec_push(&f->heading->entries,
                     (struct entry){.function = decl,
                                    .selector = node_integer(unit, call_argument(unit, call, 0))});
    }
    vec_sort(&f->heading->entries, compare_entries);
}

static struct block *find_dispatch(const struct routine *routine)
{
    VEC_EACH (block, &routine->blocks)
        if ((*block)->exit == EXIT_SWITCH && (*block)->condition->op == OP_DECL &&
            (*block)->condition->variable == routine->parameters.items[0])
            return *block;
    return NULL;
}

static struct block *selected_block(const struct block *dispatch, int64_t selector)
{
    for (uint32_t i = 1; i < dispatch->successors.count; i++)
        if (dispatch->cases[i - 1].low <= selector && selector <= dispatch->cases[i - 1].high)
            return dispatch->successors.items[i];
    return dispatch->successors.items[0];
}

/* The prologue works out an array's bounds only if this entry has the array. Declaring it says the same. */
static void assume_arguments_present(struct routine *routine, const struct block *dispatch)
{
    for (uint32_t i = 0; i < dispatch->id; i++) {
        struct block *block = routine->blocks.items[i];
        const struct expr *test = block->exit == EXIT_IF ? block->condition : NULL;
        if (test && test->op == OP_NOT_EQUAL && test->operands[0]->type.kind == VALUE_POINTER &&
            expr_is_integer(test->operands[1], 0))
            block_goto(block, block->successors.items[0]);
    }
}

static struct expr *to_constant(void *context, struct expr *expr)
{
    const struct variable *variable = expr->op == OP_DECL ? expr->variable : NULL;
    return variable && map_get(context, variable->id) != NO_ID ? variable->definition->value : expr;
}

/* Only the first entry keeps the prologue, so the code must not depend on what that sets. Constants, such as
 * the length of the result, are put in now; later passes have to get rid of the rest. */
static void detach_prologue(struct fortran *f, const struct block *dispatch)
{
    struct routine *routine = &f->routine;
    struct map constants = {0};
    for (uint32_t i = 0; i <= dispatch->id; i++)
        VEC_EACH (at, &routine->blocks.items[i]->statements) {
            struct statement *statement = *at;
            if (statement->kind != STATEMENT_ASSIGN || statement->target->op != OP_DECL)
                continue;
            struct variable *variable = statement->target->variable;
            if (!variable->is_temporary)
                continue;
            vec_push(&f->heading->prologue, variable);
            if (!variable->is_kept && variable->definitions == 1 && statement->value->op == OP_INTEGER) {
                map_add(&constants, variable->id);
                statement->kind = STATEMENT_NONE;
            }
        }
    routine_map(routine, to_constant, &constants);
    map_free(&constants);
}

void entries_check_prologue(struct fortran *f)
{
    VEC_EACH (variable, &f->heading->prologue)
        if ((*variable)->uses)
            routine_refuse(&f->routine, "an ENTRY whose code needs a value that is computed on entry");
}

static bool only_returns(const struct block *block)
{
    return block->exit == EXIT_RETURN && !block->statements.count;
}

/* An empty block before `start`. Earlier code runs on through it, as it may through an ENTRY statement,
 * while a loop that begins at `start` stays clear of it. */
static struct block *block_before(struct routine *routine, struct block *start)
{
    if (only_returns(start) || start->is_pinned) {
        struct block *apart = routine_new_block(routine, start->position);
        block_goto(apart, start);
        return apart;
    }
    struct block *rest = block_split(routine, start, 0);
    rest->label = start->label;
    start->label = 0;
    VEC_EACH (predecessor, &start->predecessors) {
        struct block *from = *predecessor == start ? rest : *predecessor;
        if (from->position >= start->position)
            VEC_EACH (successor, &from->successors)
                if (*successor == start)
                    *successor = rest;
    }
    return start;
}

static struct block *entry_block(struct routine *routine, const struct block *dispatch, int64_t selector)
{
    struct block *start = selected_block(dispatch, selector);
    bool is_taken = false;
    VEC_EACH (entry, &routine->entries)
        is_taken |= *entry == start;
    if (!is_taken)
        return block_before(routine, start);
    /* Adjacent ENTRY statements. The later one takes over the dispatch, so that a third follows it. */
    struct block *next = block_split(routine, start, start->statements.count);
    for (uint32_t i = 0; i < dispatch->successors.count; i++)
        if (dispatch->successors.items[i] == start)
            dispatch->successors.items[i] = next;
    return next;
}

/* The dummies are operands, since one may yet have to give up its name to an intrinsic. */
static struct expr *word(struct routine *routine, const char *text)
{
    return fortran_raised(expr_text(routine, EXPR_WORD, text, NULL));
}

static struct statement *entry_statement(struct fortran *f, const struct entry *entry)
{
    struct routine *routine = &f->routine;
    const struct unit *unit = routine->unit;
    expr_vec dummies = {0};
    for (uint32_t i = 0; i < entry->dummy_count; i++)
        vec_push(&dummies, fortran_raised(expr_variable(routine, entry->dummies[i]->variable)));
    for (uint32_t i = 0; i < entry->star_count; i++)
        vec_push(&dummies, word(routine, "*"));
    bool has_result = entry_has_result_clause(entry);
    struct expr *operands[] = {word(routine, entry->name), raised_list(routine, dummies.count, dummies.items),
                               has_result ? word(routine, entry->result_name) : NULL};
    vec_free(&dummies);
    return statement_new_keyword(routine, KEYWORD_ENTRY, raised_list(routine, has_result ? 3 : 2, operands),
                                 unit->locations[unit->decls[entry->function].location].line);
}

void entries_place(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_sweep(routine);
    routine_simplify(routine);
    struct block *dispatch = find_dispatch(routine);
    if (!dispatch) {
        routine_refuse(routine, "an ENTRY that cannot be located");
        return;
    }
    detach_prologue(f, dispatch);
    struct block *start = selected_block(dispatch, 0);
    for (uint32_t i = 1; i < f->heading->entries.count; i++) {
        const struct entry *entry = &f->heading->entries.items[i];
        struct block *block = entry_block(routine, dispatch, entry->selector);
        vec_push(&block->statements, entry_statement(f, entry));
        vec_push(&routine->entries, block);
    }
    assume_arguments_present(routine, dispatch);
    block_goto(dispatch, start);
}
