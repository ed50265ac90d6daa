/* The prologue of adjustable arrays: gfortran works out each bound, stride and offset once, on entry.
 * Declarations get the bounds back as expressions. The variables stay, so that subscripts can be told
 * apart by their strides, and are swept away afterwards. */
#include "recover/fortran/values/raise.h"

#include <string.h>

static bool has_stem(const struct variable *variable, const char *stem)
{
    return variable->is_temporary && g_str_has_prefix(variable->name, stem);
}

static struct expr *to_parameter(void *context, struct expr *expr)
{
    struct fortran *f = context;
    struct variable *copy = expr->op == OP_DECL ? expr->variable : NULL;
    if (!copy || !copy->is_temporary || !copy->symbol)
        return expr;
    return expr_variable(&f->routine, ((struct fortran_symbol *)copy->symbol)->variable);
}

/* An array of assumed-length strings is used through a local copy of its address, and only the copy's type
 * has the shape. */
static void replace_copies(struct fortran *f)
{
    const struct unit *unit = f->routine.unit;
    bool has_copies = false;
    for (uint32_t id = 0; id < f->routine.variables.count; id++) {
        struct variable *copy = f->routine.variables.items[id];
        if (!copy->is_temporary || !*copy->name || copy->definitions != 1 || copy->is_intermediate ||
            !unit->types[type_pointee(unit, copy->type.id)].shape)
            continue;
        struct expr *value = expr_peek_bare(copy->definition->value);
        if (value->op != OP_DECL || value->variable->storage != STORAGE_PARAMETER)
            continue;
        struct fortran_symbol *symbol = fortran_symbol(f, value->variable);
        symbol_read_type(f, symbol, copy->type.id);
        copy->symbol = symbol;
        copy->definition->kind = STATEMENT_NONE;
        has_copies = true;
    }
    if (has_copies)
        routine_map(&f->routine, to_parameter, f);
    VEC_EACH (variable, &f->routine.variables)
        if ((*variable)->symbol && ((struct fortran_symbol *)(*variable)->symbol)->variable != *variable)
            (*variable)->symbol = NULL;
}

/* An automatic array is a pointer to a block from malloc, which every way out of the routine frees. */
static void claim_automatic(struct fortran *f, struct variable *variable)
{
    const struct unit *unit = f->routine.unit;
    uint32_t array = type_pointee(unit, variable->type.id);
    if (variable->is_temporary || variable->storage != STORAGE_LOCAL || variable->definitions != 1 ||
        !unit->types[array].shape ||
        strcmp(expr_callee(expr_peek_bare(variable->definition->value)), "malloc") != 0)
        return;
    for (const struct variable *holder = variable; holder; holder = expr_root(holder->definition->value))
        holder->definition->kind = STATEMENT_NONE;
    struct fortran_symbol *symbol = fortran_symbol(f, variable);
    symbol_read_type(f, symbol, array);
    symbol->is_indirect = true;
}

static void drop_automatic_frees(struct fortran *f, const struct block *block)
{
    VEC_EACH (statement, &block->statements) {
        const struct expr *call = (*statement)->kind == STATEMENT_CALL ? (*statement)->value : NULL;
        bool is_free = strcmp(expr_callee(call), "free") == 0 && call->count == 2;
        struct variable *freed = is_free ? expr_root(expr_peek_bare(call->operands[1])) : NULL;
        if (freed && freed->storage == STORAGE_LOCAL && !freed->is_temporary &&
            fortran_symbol(f, freed)->is_indirect)
            (*statement)->kind = STATEMENT_NONE;
    }
}

static struct expr *expanded(struct fortran *f, struct expr *expr, unsigned *budget)
{
    if (!expr)
        return NULL;
    expr = expr_peek(expr);
    if (expr->has_call || *budget == 0 || (expr->op == OP_DECL && expr->variable->is_temporary))
        return routine_refuse(&f->routine, "an array bound that is no simple expression of the arguments");
    --*budget;
    g_autofree struct expr **operands = g_new(struct expr *, expr->count + 1);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] = expanded(f, expr->operands[i], budget);
    return expr_rebuild(&f->routine, expr, operands);
}

static struct expr *declared(struct fortran *f, struct expr *bound)
{
    if (!bound || bound->op != OP_DECL)
        return bound;
    unsigned budget = 1000;
    struct expr *value = bound->variable->definitions == 1 ? bound->variable->definition->value : bound;
    return narrowed(f, expanded(f, value, &budget));
}

/* Notes that `stride` is computed from each kept variable in the tree. */
static void note_sources(struct map *next_strides, struct expr *expr, const struct variable *stride)
{
    expr = expr_peek(expr);
    if (expr->op == OP_DECL && expr->variable->is_kept && expr->variable != stride)
        map_set(next_strides, expr->variable->id, stride->id);
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr->operands[i])
            note_sources(next_strides, expr->operands[i], stride);
}

static struct expr *stride_after(struct fortran *f, const struct map *next_strides,
                                 const struct dimension *inner)
{
    const struct expr *sources[] = {inner->high, inner->low, inner->stride};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        uint32_t id =
            sources[i] && sources[i]->op == OP_DECL ? map_get(next_strides, sources[i]->variable->id) : NO_ID;
        if (id != NO_ID)
            return expr_variable(&f->routine, f->routine.variables.items[id]);
    }
    return routine_refuse(&f->routine, "an array whose strides are not computed on entry");
}

static void complete(struct fortran *f, struct fortran_symbol *symbol, const struct map *next_strides)
{
    for (uint32_t k = 0; k < symbol->rank; k++) {
        struct dimension *dimension = &symbol->dimensions[k];
        if (k > 0 && (!dimension->stride || dimension[-1].stride->op != OP_INTEGER))
            dimension->stride = stride_after(f, next_strides, dimension - 1);
        dimension->declared_low = declared(f, dimension->low);
        dimension->declared_high = declared(f, dimension->high);
    }
}

void fortran_keep_bounds(struct fortran *f)
{
    static const char *const stems[] = {"lbound.", "ubound.", "stride.", "offset.", "size."};
    VEC_EACH (variable, &f->routine.variables)
        for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
            if (has_stem(*variable, stems[i]) && !(*variable)->is_intermediate)
                (*variable)->is_kept = (*variable)->is_needed = true;
}

void fortran_raise_bounds(struct fortran *f)
{
    struct routine *routine = &f->routine;
    routine_count(routine);
    replace_copies(f);
    VEC_EACH (variable, &routine->variables)
        (*variable)->is_needed = false;
    struct map next_strides = {0};
    VEC_EACH (variable, &routine->variables)
        if ((*variable)->is_kept && has_stem(*variable, "stride.") && (*variable)->definitions)
            note_sources(&next_strides, (*variable)->definition->value, *variable);
    VEC_EACH (parameter, &routine->parameters)
        complete(f, fortran_symbol(f, *parameter), &next_strides);
    for (uint32_t id = 0; id < routine->variables.count; id++) {
        struct variable *variable = routine->variables.items[id];
        claim_automatic(f, variable);
        if (variable->storage == STORAGE_LOCAL && variable->symbol &&
            fortran_symbol(f, variable)->is_indirect)
            complete(f, variable->symbol, &next_strides);
    }
    VEC_EACH (block, &routine->blocks)
        drop_automatic_frees(f, *block);
    map_free(&next_strides);
    routine_simplify(routine);
}
