/* Rewrites of single statements and exits, before and after folding. */
#include "recover/c/c.h"
#include "recover/ssa.h"

#include <string.h>

static bool is_volatile(const struct c_function *f, const struct expr *expr)
{
    if (expr->op != OP_DECL)
        return expr->op != OP_CALL && (expr->flags & NODE_IS_VOLATILE);
    return expr->variable->storage != STORAGE_FUNCTION && !expr->variable->is_intermediate &&
           (c_qualifiers(f->types, f->c->unit->decls[expr->variable->decl].type) & TYPE_IS_VOLATILE);
}

static struct expr *mark_effect(void *context, struct expr *expr)
{
    struct c_function *f = context;
    const char *builtin = c_builtin_name(&f->routine, expr);
    f->calls_setjmp |= strstr(expr_callee(expr), "setjmp") || strstr(expr_callee(expr), "getcontext");
    if (g_str_has_prefix(builtin, "expect") && expr->count > 1)
        return expr->operands[1];
    if (expr->op == OP_ADDRESS) {
        /* Taking an address is no access, and GIMPLE has no effects inside one. */
        expr->has_call = false;
    } else if (is_volatile(f, expr) || strcmp(builtin, "VA_ARG") == 0 || strstr(builtin, "STORE") ||
               g_str_has_prefix(builtin, "ATOMIC")) {
        expr = expr_rebuild(&f->routine, expr, expr->operands);
        expr->has_call = expr->has_effect = true;
    }
    return expr;
}

void c_mark_effects(struct c_function *f)
{
    /* Hints, and checks that the compiler has already made. */
    static const char *const inert[] = {"FALLTHROUGH", "ABNORMAL_DISPATCHER", "ANNOTATE", "expect", NULL};
    VEC_EACH (block, &f->routine.blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const char *builtin = c_builtin_name(&f->routine, (*statement)->value);
            if ((*statement)->kind == STATEMENT_CALL && g_strv_contains(inert, builtin))
                (*statement)->kind = STATEMENT_NONE;
            /* The value of a va_arg that is skipped has only its type left. */
            if ((*statement)->kind == STATEMENT_CALL && strcmp(builtin, "VA_ARG") == 0 &&
                (*statement)->value->count > 2)
                (*statement)->value->type = lift_type(
                    f->c->unit, type_pointee(f->c->unit, (*statement)->value->operands[2]->type.id));
            if (strcmp(builtin, "stack_save") == 0 && (*statement)->target)
                (*statement)->value = expr_integer(&f->routine, (*statement)->target->type, 0);
            else if (strcmp(builtin, "stack_save") == 0)
                (*statement)->kind = STATEMENT_NONE;
            else if (strcmp(builtin, "stack_restore") == 0)
                **statement =
                    (struct statement){.kind = f->c->is_optimised ? STATEMENT_KEYWORD : STATEMENT_NONE,
                                       .text = "",
                                       .line = (*statement)->line};
        }
    routine_map(&f->routine, mark_effect, f);
    routine_simplify(&f->routine);
}

static struct expr *as_size(struct c_function *f, struct expr *value)
{
    return EXPR(&f->routine, OP_CONVERT, value_type_of(VALUE_UNSIGNED, 8), value);
}

static struct expr *times_size(struct c_function *f, struct expr *count, uint32_t type)
{
    struct routine *routine = &f->routine;
    struct value_type size = value_type_of(VALUE_UNSIGNED, 8);
    if (!c_is_variable_array(f->types, type))
        return EXPR(routine, OP_MULTIPLY, size, count, expr_integer(routine, size, c_size(f->types, type)));
    const struct gim_type *array = c_resolved(f->types, type);
    struct expr *high = lift_node(routine, &f->c->unit->nodes[array->high]);
    if (!high)
        return routine_refuse(routine, "an array whose elements have no known size");
    struct expr *last = expr_peek_bare(high);
    struct expr *length = last->op == OP_ADD && expr_is_integer(last->operands[1], -1)
                              ? as_size(f, last->operands[0])
                              : EXPR(routine, OP_ADD, size, high, expr_integer(routine, size, 1));
    return times_size(f, EXPR(routine, OP_MULTIPLY, size, count, length), array->target);
}

static struct expr *flatten(void *context, struct expr *expr)
{
    struct c_function *f = context;
    struct routine *routine = &f->routine;
    if (expr->op != OP_INDEX || !c_is_variable_array(f->types, expr->type.id))
        return expr;
    struct value_type pointer = value_type_of(VALUE_POINTER, 8);
    struct expr *row =
        EXPR(routine, OP_POINTER_ADD, pointer, EXPR(routine, OP_ADDRESS, pointer, expr->operands[0]),
             times_size(f, as_size(f, expr->operands[1]), expr->type.id));
    return EXPR(routine, OP_MEMORY, expr->type, row,
                expr_integer(routine, value_type_of(VALUE_INTEGER, 8), 0));
}

/* A row's size is in variables that only its type mentions, so they would be swept. */
void c_flatten_arrays(struct c_function *f)
{
    routine_count(&f->routine);
    routine_map(&f->routine, flatten, f);
}

static struct expr *take_part(void *context, struct expr *expr)
{
    (void)context;
    if (expr->op != OP_REAL_PART && expr->op != OP_IMAG_PART)
        return expr;
    const struct expr *pair = expr_peek(expr->operands[0]);
    return pair->op == OP_COMPLEX && value_is_integral(expr->type) ? pair->operands[expr->op == OP_IMAG_PART]
                                                                   : expr;
}

static struct expr *new_variable(struct routine *routine, struct value_type type)
{
    return expr_variable(routine, routine_new_temporary(routine, type));
}

/* Arithmetic with a check for overflow gives GIMPLE a pair: the result and a flag. */
static bool split_overflow(struct c_function *f, struct statement *statement, struct block *into)
{
    struct routine *routine = &f->routine;
    struct expr *call = statement->value;
    if (!g_str_has_suffix(c_builtin_name(routine, call), "_OVERFLOW") || call->type.kind != VALUE_COMPLEX ||
        call->count != 3)
        return false;
    struct value_type part = lift_type(f->c->unit, c_resolved(f->types, call->type.id)->target);
    struct expr *result = new_variable(routine, part), *slot = new_variable(routine, part);
    struct expr *flag = new_variable(routine, value_type_of(VALUE_LOGICAL, 1));
    slot->variable->is_addressed = true;
    struct expr *check =
        EXPR(routine, OP_CALL, flag->type, call->operands[0], call->operands[1], call->operands[2],
             EXPR(routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), slot));
    check->has_call = check->has_effect = true;
    vec_push(&into->statements, statement_new(routine, STATEMENT_ASSIGN, flag, check, statement->line));
    vec_push(&into->statements, statement_new(routine, STATEMENT_ASSIGN, result, slot, statement->line));
    statement->value = EXPR(routine, OP_COMPLEX, call->type, result, EXPR(routine, OP_CONVERT, part, flag));
    return true;
}

void c_split_overflows(struct c_function *f)
{
    bool has_split = false;
    VEC_EACH (block, &f->routine.blocks) {
        struct block old = **block;
        memset(&(*block)->statements, 0, sizeof old.statements);
        VEC_EACH (statement, &old.statements) {
            has_split |= (*statement)->kind == STATEMENT_ASSIGN && split_overflow(f, *statement, *block);
            vec_push(&(*block)->statements, *statement);
        }
        vec_free(&old.statements);
    }
    if (has_split) {
        routine_count(&f->routine);
        routine_map(&f->routine, take_part, NULL);
    }
}

static bool is_returned_temporary(const struct expr *value)
{
    return value && value->op == OP_DECL && value->variable->is_temporary && !value->variable->is_addressed;
}

/* Every return assigns the same temporary, which keeps its value from being folded. */
void c_split_returns(struct c_function *f)
{
    struct routine *routine = &f->routine;
    VEC_EACH (variable, &routine->variables)
        (*variable)->is_temporary |=
            f->c->unit->decls[(*variable)->decl].kind == DECL_RETURNED && !(*variable)->is_addressed;
    VEC_EACH (entry, &routine->blocks) {
        struct block *block = *entry;
        const struct block *end = block->exit == EXIT_GOTO ? block->successors.items[0] : block;
        struct statement *last = block->statements.count ? vec_last(&block->statements) : NULL;
        if (end->exit != EXIT_RETURN || (end != block && end->statements.count) || !last ||
            !is_returned_temporary(end->condition) || statement_defines(last) != end->condition->variable)
            continue;
        block->condition = last->target = new_variable(routine, last->target->type);
        block->exit = EXIT_RETURN;
        block->successors.count = 0;
    }
    routine_simplify(routine);
}

void c_expose_jumps(struct c_function *f)
{
    struct routine *routine = &f->routine;
    VEC_EACH (entry, &routine->blocks) {
        struct block *block = *entry;
        if (block->exit == EXIT_SWITCH) {
            block->exit = EXIT_LABELS;
            block->always_jumps = true;
            block->statement = statement_new(routine, STATEMENT_KEYWORD, NULL, block->condition, block->line);
            block->condition = NULL;
        } else if (block->exit == EXIT_JUMP) {
            vec_push(&block->statements,
                     statement_new(routine, STATEMENT_KEYWORD, NULL, block->condition, block->line));
            vec_last(&block->statements)->text = "goto *";
            block->exit = EXIT_STOP;
            block->condition = NULL;
            block->successors.count = 0;
        }
        if (block->is_pinned && block != routine->entries.items[0])
            vec_push(&routine->entries, block);
    }
    routine_simplify(routine);
}
