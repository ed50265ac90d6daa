/* ASSIGN, the assigned GO TO, and assigned formats. gfortran leaves the integer variable alone, and keeps
 * what was assigned in two shadows: `name.N`, a format's length or -1, and `name.N+1`, an address. */
#include "recover/fortran/fortran.h"

#include <stdlib.h>
#include <string.h>

struct assigned {
    struct variable *variable, *length, *address;
    block_vec targets;
};

struct assigns {
    struct fortran *f;
    VEC(struct assigned) variables;
    struct map by_shadow; /* variable id -> index in `variables` */
};

static bool is_declared(const struct routine *routine, const struct variable *variable)
{
    return variable->decl && routine->unit->decls[variable->decl].kind != DECL_TEMPORARY;
}

static void add_if_address_shadow(struct assigns *assigns, struct variable *address, GHashTable *by_name)
{
    struct routine *routine = &assigns->f->routine;
    const char *dot = strchr(address->name, '.');
    if (!dot || address->type.kind != VALUE_POINTER || !is_declared(routine, address) ||
        routine->unit->types[type_pointee(routine->unit, address->type.id)].kind != TYPE_VOID)
        return;
    const char *name = arena_printf(&routine->arena, "%.*s", (int)(dot - address->name), address->name);
    const char *length_name = arena_printf(&routine->arena, "%s.%lu", name, strtoul(dot + 1, NULL, 10) - 1);
    struct assigned found = {.variable = g_hash_table_lookup(by_name, name),
                             .length = g_hash_table_lookup(by_name, length_name),
                             .address = address};
    if (!found.variable || !found.length || found.length->type.kind != VALUE_INTEGER)
        return;
    map_set(&assigns->by_shadow, found.length->id, assigns->variables.count);
    map_set(&assigns->by_shadow, address->id, assigns->variables.count);
    vec_push(&assigns->variables, found);
}

static void find_shadows(struct assigns *assigns)
{
    struct routine *routine = &assigns->f->routine;
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (variable, &routine->variables)
        if ((*variable)->name[0] && is_declared(routine, *variable))
            g_hash_table_insert(by_name, (char *)(*variable)->name, *variable);
    VEC_EACH (variable, &routine->variables)
        add_if_address_shadow(assigns, *variable, by_name);
    g_hash_table_destroy(by_name);
}

/* While they are not temporaries, expr_peek stops at the shadows. */
static void set_shadows_temporary(struct assigns *assigns, bool is_temporary)
{
    VEC_EACH (assigned, &assigns->variables)
        assigned->length->is_temporary = assigned->address->is_temporary = is_temporary;
}

static struct assigned *shadowed(const struct assigns *assigns, const struct expr *expr)
{
    uint32_t index = expr->op == OP_DECL ? map_get(&assigns->by_shadow, expr->variable->id) : NO_ID;
    return index == NO_ID ? NULL : &assigns->variables.items[index];
}

static struct expr *raised_variable(struct fortran *f, struct variable *variable)
{
    struct expr *name = expr_variable(&f->routine, variable);
    return fortran_symbol(f, variable)->is_indirect ? fortran_referent(f, name, NULL)
                                                    : fortran_value(f, name);
}

static void raise_assign(struct assigns *assigns, struct assigned *assigned, struct statement *statement)
{
    struct routine *routine = &assigns->f->routine;
    struct expr *source = expr_peek_bare(statement->value), *label = NULL;
    while (source->op == OP_ADDRESS || source->op == OP_INDEX)
        source = source->operands[0];
    if (source->op == EXPR_LABEL) {
        label = expr_text(routine, EXPR_LABEL, "", NULL);
        label->block = source->block;
        label->block->is_pinned = true;
        vec_push(&assigned->targets, label->block);
    } else if (source->op == OP_STRING) {
        label = expr_text(routine, EXPR_FORMAT, source->text, NULL);
        label->integer = source->integer;
    } else {
        routine_refuse(routine, "an ASSIGN of something other than a label");
        return;
    }
    struct expr *operands[] = {fortran_raised(label), raised_variable(assigns->f, assigned->variable)};
    *statement = (struct statement){.kind = STATEMENT_KEYWORD,
                                    .keyword = KEYWORD_ASSIGN,
                                    .value = raised_list(routine, 2, operands),
                                    .line = statement->line};
}

static void raise_statement(struct assigns *assigns, struct statement *statement)
{
    struct routine *routine = &assigns->f->routine;
    if (statement->kind != STATEMENT_ASSIGN)
        return;
    routine->line = statement->line;
    struct assigned *written = shadowed(assigns, statement->target);
    if (written && statement->target->variable == written->address) {
        raise_assign(assigns, written, statement);
        return;
    }
    /* A store of a shadow is to the parameter block of an I/O statement. */
    struct expr *value = expr_peek_bare(statement->value);
    struct assigned *stored = statement->target->op == OP_FIELD ? shadowed(assigns, value) : NULL;
    if (stored && value->variable == stored->address)
        statement->value = fortran_raised(
            expr_text(routine, EXPR_NAMED, "FMT", raised_variable(assigns->f, stored->variable)));
    else if (stored || written)
        statement->kind = STATEMENT_NONE;
}

/* The run-time check that the right kind of label was assigned. */
static void remove_check(const struct assigns *assigns, struct block *block)
{
    struct expr *test = block->exit == EXIT_IF ? expr_peek(block->condition) : NULL;
    if (test && test->count == 2 && shadowed(assigns, expr_peek_bare(test->operands[0])))
        block_goto(block, block->successors.items[block->successors.items[0]->exit == EXIT_STOP]);
}

static int compare_blocks(const void *left, const void *right)
{
    uint32_t a = (*(struct block *const *)left)->id, b = (*(struct block *const *)right)->id;
    return (a > b) - (a < b);
}

/* The statement's own list is lost, so it gets every label that is assigned to its variable. */
static void raise_jump(struct assigns *assigns, struct block *block)
{
    struct routine *routine = &assigns->f->routine;
    struct assigned *assigned = shadowed(assigns, expr_peek_bare(block->condition));
    routine->line = block->line;
    if (!assigned || !assigned->targets.count) {
        routine_refuse(routine, "an assigned GO TO whose variable is never assigned a label");
        return;
    }
    expr_vec labels = {0};
    block->successors.count = 0;
    VEC_EACH (target, &assigned->targets) {
        if (labels.count && vec_last(&block->successors) == *target)
            continue;
        struct expr *label = expr_text(routine, EXPR_LABEL, "", NULL);
        label->integer = labels.count;
        vec_push(&labels, fortran_raised(label));
        vec_push(&block->successors, *target);
    }
    struct expr *operands[] = {raised_variable(assigns->f, assigned->variable),
                               raised_list(routine, labels.count, labels.items)};
    block->statement =
        statement_new_keyword(routine, KEYWORD_ASSIGNED_GOTO, raised_list(routine, 2, operands), block->line);
    block->exit = EXIT_LABELS;
    block->always_jumps = true;
    block->condition = NULL;
    vec_free(&labels);
}

static void raise_all(struct assigns *assigns)
{
    struct routine *routine = &assigns->f->routine;
    routine_count(routine);
    set_shadows_temporary(assigns, false);
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (statement, &(*block)->statements)
            raise_statement(assigns, *statement);
        remove_check(assigns, *block);
    }
    VEC_EACH (assigned, &assigns->variables)
        vec_sort(&assigned->targets, compare_blocks);
    VEC_EACH (block, &routine->blocks)
        if ((*block)->exit == EXIT_JUMP)
            raise_jump(assigns, *block);
    set_shadows_temporary(assigns, true);
    routine_simplify(routine);
    routine_sweep(routine);
    routine_simplify(routine);
}

void fortran_raise_assigns(struct fortran *f)
{
    struct assigns assigns = {.f = f};
    find_shadows(&assigns);
    if (assigns.variables.count)
        raise_all(&assigns);
    VEC_EACH (assigned, &assigns.variables)
        vec_free(&assigned->targets);
    vec_free(&assigns.variables);
    map_free(&assigns.by_shadow);
}
