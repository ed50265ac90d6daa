/* The optimiser loads a scalar dummy into a temporary. The dummy's name reads better, wherever it has that
 * value. */
#include "recover/fortran/values/addressing.h"
#include "recover/passes/ssa.h"

enum { MOST_ROUNDS = 8 };

static bool is_scalar_dummy(struct fortran *f, struct variable *variable)
{
    if (variable->storage != STORAGE_PARAMETER)
        return false;
    const struct fortran_symbol *symbol = fortran_symbol(f, variable);
    return symbol->is_indirect && !symbol->rank && !symbol->is_procedure && symbol->element.kind < VALUE_TEXT;
}

static struct variable *loaded_dummy(const struct expr *expr)
{
    bool is_load = expr->op == OP_MEMORY && expr->count == 2 && expr->operands[0]->op == OP_DECL &&
                   expr_is_integer(expr->operands[1], 0);
    return is_load && expr->operands[0]->variable->storage == STORAGE_PARAMETER ? expr->operands[0]->variable
                                                                                : NULL;
}

/* Any mention but a load may change it. */
static void note_changes(struct multimap *changes, const struct expr *expr, const struct block *block,
                         bool is_read)
{
    if (!expr || (is_read && expr->op == OP_MEMORY && expr->operands[0]->op == OP_DECL))
        return;
    if (expr->op == OP_DECL && expr->variable->storage == STORAGE_PARAMETER)
        multimap_add(changes, expr->variable->id, block->id);
    for (uint32_t i = 0; i < expr->count; i++)
        note_changes(changes, expr->operands[i], block, is_read && expr->op != OP_ADDRESS);
}

static bool bounds_mention(const struct routine *routine, const struct variable *dummy)
{
    VEC_EACH (variable, &routine->variables) {
        const struct fortran_symbol *array = (*variable)->symbol;
        for (uint32_t k = 0; array && k < array->rank; k++)
            if (expr_mentions(array->dimensions[k].declared_low, dummy) ||
                expr_mentions(array->dimensions[k].declared_high, dummy))
                return true;
    }
    return false;
}

/* Loads that no change can precede all give the value that the bounds were computed from. */
static void share_entry_value(struct addressing *addressing, struct variable *dummy,
                              const struct multimap *changes)
{
    struct routine *routine = &addressing->f->routine;
    g_autofree bool *is_after = g_new0(bool, routine->blocks.count);
    block_vec pending = {0};
    MULTIMAP_EACH (at, changes, dummy->id)
        vec_push(&pending, routine->blocks.items[multimap_value(changes, at)]);
    while (pending.count) {
        const struct block *block = vec_pop(&pending);
        VEC_EACH (successor, &block->successors)
            if (!is_after[(*successor)->id]) {
                is_after[(*successor)->id] = true;
                vec_push(&pending, *successor);
            }
    }
    vec_free(&pending);
    struct statement *first = NULL;
    struct variable *held = routine_new_temporary(routine, fortran_symbol(addressing->f, dummy)->element);
    held->is_intermediate = true;
    VEC_EACH (block, &routine->blocks)
        for (uint32_t i = 0; !is_after[(*block)->id] && i < (*block)->statements.count; i++) {
            struct statement *statement = (*block)->statements.items[i];
            if (statement->value && loaded_dummy(statement->value) == dummy &&
                statement->value->type.bytes == held->type.bytes) {
                first = first ? first
                              : statement_new(routine, STATEMENT_ASSIGN, expr_variable(routine, held),
                                              statement->value, statement->line);
                statement->value = statement->value->type.kind == held->type.kind
                                       ? first->target
                                       : EXPR(routine, OP_CONVERT, statement->value->type, first->target);
            } else if (expr_mentions(statement->value, dummy) || expr_mentions(statement->target, dummy)) {
                break;
            }
        }
    if (!first)
        return;
    block_prepend(routine->entries.items[0], first);
    map_set(&addressing->entry_values, dummy->id, held->id);
}

static struct expr *to_dummy(void *context, struct expr *expr)
{
    (void)context;
    const struct variable *variable = expr->op == OP_DECL ? expr->variable : NULL;
    bool is_copy = variable && variable->is_intermediate && variable->definitions == 1 &&
                   variable->definition->kind == STATEMENT_NONE;
    return is_copy ? variable->definition->value : expr;
}

/* The optimiser may load a dummy on each way into a block, and merge the loads. */
static void drop_merged_loads(struct routine *routine)
{
    g_autofree struct expr **loads = g_new0(struct expr *, routine->variables.count + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, routine->variables.count + 1);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *carrier = statement_defines(*statement);
            struct expr *value = (*statement)->value;
            if (carrier && carrier->is_carrier && expr_is_read_only(value) &&
                (!loads[carrier->id] || loaded_dummy(loads[carrier->id]) == loaded_dummy(value))) {
                loads[carrier->id] = value;
                counts[carrier->id]++;
            }
        }
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *source = (*statement)->value ? (*statement)->value->variable : NULL;
            if (source && loads[source->id] && counts[source->id] == source->definitions)
                (*statement)->value = loads[source->id];
        }
}

/* False if no temporary is left that is just a dummy. */
static bool replace_copies(struct fortran *f)
{
    bool has_copies = false;
    VEC_EACH (variable, &f->routine.variables) {
        struct statement *definition = (*variable)->definition;
        if ((*variable)->is_intermediate && (*variable)->definitions == 1 &&
            expr_is_read_only(definition->value) &&
            fortran_symbol(f, loaded_dummy(definition->value))->element.kind == (*variable)->type.kind) {
            definition->kind = STATEMENT_NONE;
            has_copies = true;
        }
    }
    routine_map(&f->routine, to_dummy, NULL);
    routine_count(&f->routine);
    return has_copies;
}

void addressing_share_dummies(struct addressing *addressing)
{
    struct routine *routine = &addressing->f->routine;
    struct multimap changes = {0};
    routine_sweep(routine);
    VEC_EACH (block, &routine->blocks) {
        for (uint32_t i = 0; i <= (*block)->statements.count; i++) {
            const struct statement *statement =
                i < (*block)->statements.count ? (*block)->statements.items[i] : (*block)->statement;
            note_changes(&changes, statement ? statement->target : NULL, *block, false);
            note_changes(&changes, statement ? statement->value : NULL, *block,
                         statement && statement->kind != STATEMENT_KEYWORD);
        }
    }
    VEC_EACH (dummy, &routine->parameters) {
        if (!is_scalar_dummy(addressing->f, *dummy))
            continue;
        (*dummy)->has_fixed_target = multimap_first(&changes, (*dummy)->id) == NO_ID;
        if (!(*dummy)->has_fixed_target && routine->entries.count == 1 && bounds_mention(routine, *dummy))
            share_entry_value(addressing, *dummy, &changes);
    }
    multimap_free(&changes);
    for (unsigned round = 0; round < MOST_ROUNDS && replace_copies(addressing->f); round++)
        drop_merged_loads(routine);
}
