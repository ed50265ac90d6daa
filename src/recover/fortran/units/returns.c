/* Function results and alternate returns in optimised code, where both are just returned values. */
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"
#include "recover/fortran/values/optimised_lvalues.h"

#include <string.h>

enum { MOST_THREADED_TESTS = 256 };

/* How many labels the source passed to the procedure that is called. */
static uint32_t labels_passed(struct fortran *f, struct map *known, const struct expr *call)
{
    const struct variable *callee = call->op == OP_CALL ? expr_root(call->operands[0]) : NULL;
    if (!callee || !callee->decl || call->type.kind != VALUE_INTEGER)
        return 0;
    if (map_get(known, callee->id) == NO_ID)
        map_set(known, callee->id, switches_labels_passed(f->routine.unit, callee->decl));
    return map_get(known, callee->id);
}

static void complete_function(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct entry *entry = &f->heading->entries.items[0];
    /* An ENTRY with alternate returns only passes on what its master returns. */
    if (!f->heading->results.count && entry->type.kind == VALUE_INTEGER &&
        (entry->star_count = switches_labels_passed(routine->unit, entry->function))) {
        f->kind = UNIT_SUBROUTINE;
        entry->result_name = NULL;
        return;
    }
    if (!f->heading->results.count) {
        struct variable *result = routine_new_temporary(routine, entry->type);
        result->is_temporary = false;
        result->name = "__result";
        vec_push(&f->heading->results, result);
    }
    if (f->heading->is_recursive && entry->result_name == entry->name)
        VEC_EACH (variable, &routine->variables)
            if (heading_defines(f, *variable) && entry->result_name == entry->name)
                entry->result_name = fortran_unused_name(f, "RES");
    fortran_symbol(f, f->heading->results.items[0])->name = entry->result_name;
}

void fortran_prepare_returns(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct map known = {0};
    if (f->kind == UNIT_FUNCTION)
        complete_function(f);
    VEC_EACH (block, &routine->blocks) {
        if (f->kind == UNIT_PROGRAM && (*block)->exit == EXIT_RETURN)
            (*block)->condition = NULL;
        VEC_EACH (at, &(*block)->statements) {
            struct statement *statement = *at;
            const char *callee = expr_callee(statement->value);
            if (strcmp(callee, "_gfortran_set_args") == 0 || strcmp(callee, "_gfortran_set_options") == 0)
                statement->kind = STATEMENT_NONE;
            else if (statement->kind == STATEMENT_ASSIGN && statement->target->op == OP_DECL &&
                     labels_passed(f, &known, statement->value))
                statement->target->variable->is_kept = true;
        }
    }
    map_free(&known);
    routine_simplify(routine);
}

struct block *fortran_begin_outcomes(struct fortran *f, struct block *block, uint32_t index)
{
    struct block *next = block_split(&f->routine, block, index + 1);
    block->statement = vec_pop(&block->statements);
    block->line = block->statement->line;
    block->exit = EXIT_LABELS;
    block->successors.count = 0;
    return next;
}

struct expr *fortran_add_outcome(struct fortran *f, struct block *block, struct block *next,
                                 struct expr *outcome, int64_t value, const char *prefix)
{
    struct routine *routine = &f->routine;
    struct block *way = routine_new_block(routine, block->position);
    if (outcome)
        vec_push(&way->statements, statement_new(routine, STATEMENT_ASSIGN, outcome,
                                                 expr_integer(routine, outcome->type, value), block->line));
    block_goto(way, next);
    struct expr *label = expr_text(routine, EXPR_LABEL, prefix, NULL);
    label->integer = block->successors.count;
    vec_push(&block->successors, way);
    return fortran_raised(label);
}

/* The value of a tree that depends on nothing but the constant that `setting` assigns. */
static bool evaluate(const struct expr *expr, const struct statement *setting, int64_t *value)
{
    int64_t sides[2] = {0};
    if (expr->op == OP_INTEGER || (expr->op == OP_DECL && expr->variable == setting->target->variable)) {
        *value = expr->op == OP_INTEGER ? expr->integer : setting->value->integer;
        return true;
    }
    if (expr->count == 0 || expr->count > 2 || expr->type.kind > VALUE_UNSIGNED)
        return false;
    for (uint32_t i = 0; i < expr->count; i++)
        if (!expr->operands[i] || !evaluate(expr->operands[i], setting, &sides[i]) ||
            sides[i] != (int32_t)sides[i] || (sides[i] < 0 && expr->operands[i]->type.kind == VALUE_UNSIGNED))
            return false;
    switch (expr->op) {
    case OP_CONVERT:
        *value = sides[0];
        return (uint64_t)sides[0] <= (expr->type.kind == VALUE_LOGICAL ? 1 : 127);
    case OP_NOT: *value = !sides[0]; return true;
    case EXPR_AND:
    case OP_BIT_AND: *value = sides[0] & sides[1]; return true;
    case EXPR_OR:
    case OP_BIT_OR: *value = sides[0] | sides[1]; return true;
    case OP_EQUAL: *value = sides[0] == sides[1]; return true;
    case OP_NOT_EQUAL: *value = sides[0] != sides[1]; return true;
    case OP_LESS: *value = sides[0] < sides[1]; return true;
    case OP_LESS_EQUAL: *value = sides[0] <= sides[1]; return true;
    case OP_GREATER: *value = sides[0] > sides[1]; return true;
    case OP_GREATER_EQUAL: *value = sides[0] >= sides[1]; return true;
    default: return false;
    }
}

static struct block *chosen_successor(const struct block *block, int64_t value)
{
    if (block->exit == EXIT_IF)
        return block->successors.items[!value];
    for (uint32_t i = 1; i < block->successors.count; i++)
        if (block->cases[i - 1].low <= value && value <= block->cases[i - 1].high)
            return block->successors.items[i];
    return block->successors.items[0];
}

/* A test of the outcome is often of a copy: T = IAND(OUTCOME, 3). The block takes over such assignments. */
static void thread(struct routine *routine, struct block *way)
{
    for (unsigned steps = 0; steps < MOST_THREADED_TESTS && way->exit == EXIT_GOTO; steps++) {
        const struct block *test = way->successors.items[0];
        const struct statement *setting = way->statements.count ? vec_last(&way->statements) : NULL;
        int64_t value = 0;
        if (!setting || setting->kind != STATEMENT_ASSIGN || setting->target->op != OP_DECL ||
            setting->value->op != OP_INTEGER || (test->exit != EXIT_IF && test->exit != EXIT_SWITCH) ||
            test->statements.count > 1)
            return;
        struct statement *copy = NULL;
        if (test->statements.count) {
            const struct statement *own = test->statements.items[0];
            if (own->kind != STATEMENT_ASSIGN || own->target->op != OP_DECL ||
                !evaluate(own->value, setting, &value))
                return;
            setting = copy = statement_new(routine, STATEMENT_ASSIGN, own->target,
                                           expr_integer(routine, own->target->type, value), own->line);
        }
        if (!evaluate(test->condition, setting, &value))
            return;
        if (copy)
            vec_push(&way->statements, copy);
        block_goto(way, chosen_successor(test, value));
    }
}

void fortran_thread_outcomes(struct fortran *f)
{
    routine_sweep(&f->routine);
    VEC_EACH (block, &f->routine.blocks)
        if ((*block)->exit == EXIT_LABELS)
            VEC_EACH (way, &(*block)->successors)
                thread(&f->routine, *way);
    routine_sweep(&f->routine);
}

static void raise_alternate_call(struct fortran *f, struct block *block, uint32_t index, uint32_t labels)
{
    struct routine *routine = &f->routine;
    struct statement *statement = block->statements.items[index];
    struct expr *outcome = statement->target, *call = statement->value;
    routine->line = statement->line;
    call = fortran_value(f, expr_new(routine, OP_CALL, VOID_TYPE, call->count, call->operands));
    if (routine->refusal)
        return;
    expr_vec arguments = {0};
    for (uint32_t i = 1; i < call->count; i++)
        vec_push(&arguments, call->operands[i]);
    struct block *next = fortran_begin_outcomes(f, block, index);
    fortran_add_outcome(f, block, next, outcome, 0, "");
    for (uint32_t i = 1; i <= labels; i++)
        vec_push(&arguments, fortran_add_outcome(f, block, next, outcome, i, "*"));
    struct expr *list = raised_list(routine, arguments.count, arguments.items);
    *statement =
        *fortran_keyword(f, KEYWORD_LABELLED_CALL, RAISED(f, OP_LIST, VOID_TYPE, call->operands[0], list));
    vec_free(&arguments);
}

static void raise_return(struct fortran *f, struct block *block)
{
    struct routine *routine = &f->routine;
    struct expr *value = block->condition;
    if (f->kind != UNIT_FUNCTION) {
        block->condition = expr_is_integer(value, 0) ? NULL : value;
        return;
    }
    struct variable *result = f->heading->results.items[0];
    block->condition = NULL;
    if (value->op != OP_DECL || value->variable != result)
        vec_push(&block->statements, statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, result),
                                                   value, block->line));
}

void fortran_raise_returns(struct fortran *f)
{
    struct routine *routine = &f->routine;
    struct map known = {0};
    for (uint32_t id = 0; id < routine->blocks.count; id++) {
        struct block *block = routine->blocks.items[id];
        if (block->exit == EXIT_RETURN && block->condition)
            raise_return(f, block);
    }
    for (uint32_t id = 0; id < routine->blocks.count; id++) {
        struct block *block = routine->blocks.items[id];
        for (uint32_t i = 0; i < block->statements.count; i++) {
            const struct statement *statement = block->statements.items[i];
            uint32_t labels = statement->value ? labels_passed(f, &known, statement->value) : 0;
            if (labels)
                raise_alternate_call(f, block, i, labels);
        }
    }
    map_free(&known);
    fortran_thread_outcomes(f);
}
