/* Rewrites of single statements and exits, before and after folding. */
#include "recover/c/c.h"
#include "recover/passes/ssa.h"

#include <string.h>

static bool is_volatile(const struct c_function *f, const struct expr *expr)
{
    if (expr->op != OP_DECL)
        return expr->op != OP_CALL && (expr->flags & NODE_IS_VOLATILE);
    return expr->variable->storage != STORAGE_FUNCTION && !expr->variable->is_intermediate &&
           (c_qualifiers(f->types, f->c->unit->decls[expr->variable->decl].type) & TYPE_IS_VOLATILE);
}

static struct expr *converted(struct c_function *f, struct expr *value, struct value_type type)
{
    return EXPR(&f->routine, OP_CONVERT, type, value);
}

static struct expr *mark_effect(void *context, struct expr *expr)
{
    struct c_function *f = context;
    const char *builtin = c_builtin_name(&f->routine, expr);
    f->calls_setjmp |= strstr(expr_callee(expr), "setjmp") || strstr(expr_callee(expr), "getcontext");
    if (g_str_has_prefix(builtin, "expect") && expr->count > 1)
        return expr->operands[1];
    if (expr->op == OP_OPAQUE && strcmp(expr->text, "widen_mult_expr") == 0 && expr->count == 2)
        return EXPR(&f->routine, OP_MULTIPLY, expr->type, converted(f, expr->operands[0], expr->type),
                    converted(f, expr->operands[1], expr->type));
    if (expr->op == OP_ADDRESS) {
        /* Taking an address is no access, and GIMPLE has no effects inside one. */
        expr->has_call = false;
        /* GCC does not count an address that only a memory access uses. */
        const struct expr *storage = expr->operands[0];
        while (storage->op != OP_MEMORY && storage->count)
            storage = storage->operands[0];
        if (storage->op == OP_DECL)
            storage->variable->is_addressed = true;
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
                                       .keyword = KEYWORD_RELEASE_STACK,
                                       .line = (*statement)->line};
        }
    routine_map(&f->routine, mark_effect, f);
    routine_simplify(&f->routine);
}

static struct expr *as_size(struct c_function *f, struct expr *value)
{
    return converted(f, value, value_type_of(VALUE_UNSIGNED, 8));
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

static struct expr *assign_new(struct c_function *f, struct block *block, struct expr *value, uint32_t line)
{
    struct expr *target = new_variable(&f->routine, value->type);
    target->variable->is_intermediate = true;
    vec_push(&block->statements, statement_new(&f->routine, STATEMENT_ASSIGN, target, value, line));
    return target;
}

/* Some operations give GIMPLE a pair: a quotient and a remainder, or a flag and what C's builtin stores. */
static bool split_pair(struct c_function *f, struct statement *statement, struct block *into)
{
    struct routine *routine = &f->routine;
    struct expr *call = statement->value, *first, *second;
    const char *name = c_builtin_name(routine, call);
    bool is_exchange = strcmp(name, "ATOMIC_COMPARE_EXCHANGE") == 0;
    if (!*name || (call->type.kind != VALUE_COMPLEX && !is_exchange) || call->count < 3)
        return false;
    struct value_type part = is_exchange ? call->operands[2]->type
                                         : lift_type(f->c->unit, c_resolved(f->types, call->type.id)->target);
    if (strcmp(name, "DIVMOD") == 0) {
        first =
            assign_new(f, into, expr_new(routine, OP_DIVIDE, part, 2, call->operands + 1), statement->line);
        second = assign_new(f, into, expr_new(routine, OP_REMAINDER, part, 2, call->operands + 1),
                            statement->line);
    } else if (is_exchange || g_str_has_suffix(name, "_OVERFLOW")) {
        struct expr *slot = is_exchange ? assign_new(f, into, call->operands[2], statement->line)
                                        : new_variable(routine, part);
        slot->variable->is_addressed = true;
        slot->variable->is_intermediate = false;
        struct expr *address = EXPR(routine, OP_ADDRESS, value_type_of(VALUE_POINTER, 8), slot);
        struct expr *check = is_exchange ? expr_rebuild(routine, call, call->operands)
                                         : EXPR(routine, OP_CALL, part, call->operands[0], call->operands[1],
                                                call->operands[2], address);
        check->operands[is_exchange ? 2 : 3] = address;
        check->type = value_type_of(VALUE_LOGICAL, 1);
        check->has_call = check->has_effect = true;
        second = converted(f, assign_new(f, into, check, statement->line), part);
        first = assign_new(f, into, slot, statement->line);
    } else {
        return false;
    }
    statement->value = EXPR(routine, OP_COMPLEX, call->type, first, second);
    statement->kind = statement->target ? STATEMENT_ASSIGN : STATEMENT_NONE;
    return true;
}

void c_split_pairs(struct c_function *f)
{
    bool has_split = false;
    VEC_EACH (block, &f->routine.blocks) {
        struct block old = **block;
        memset(&(*block)->statements, 0, sizeof old.statements);
        VEC_EACH (statement, &old.statements) {
            has_split |= split_pair(f, *statement, *block);
            if ((*statement)->kind != STATEMENT_NONE)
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
            block->statement = statement_new_keyword(routine, KEYWORD_SWITCH, block->condition, block->line);
            block->condition = NULL;
        } else if (block->exit == EXIT_JUMP) {
            vec_push(&block->statements,
                     statement_new_keyword(routine, KEYWORD_GOTO_ADDRESS, block->condition, block->line));
            block->exit = EXIT_STOP;
            block->condition = NULL;
            block->successors.count = 0;
        }
        if (block->is_pinned && block != routine->entries.items[0])
            vec_push(&routine->entries, block);
    }
    routine_simplify(routine);
}
