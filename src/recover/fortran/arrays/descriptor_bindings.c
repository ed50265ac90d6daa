#include "recover/fortran/arrays/descriptor.h"

#include <string.h>

bool fortran_is_temporary(const struct variable *variable, const char *stem)
{
    size_t length = strlen(stem);
    return variable && variable->is_temporary && strncmp(variable->name, stem, length) == 0 &&
           variable->name[length] == '.';
}

struct variable *fortran_record_of(const struct expr *storage)
{
    if (storage->op != OP_FIELD)
        return NULL;
    while (storage->op == OP_FIELD || storage->op == OP_INDEX)
        storage = storage->operands[0];
    bool is_record =
        storage->op == OP_DECL && storage->variable->is_temporary &&
        storage->variable->storage == STORAGE_LOCAL &&
        (strstr(storage->variable->name, "parm.") || fortran_is_temporary(storage->variable, "atmp"));
    return is_record ? storage->variable : NULL;
}

const char *fortran_field_name(const struct fortran *f, const struct expr *field)
{
    const struct unit *unit = f->routine.unit;
    return unit_string(unit, unit->members[field->integer].name);
}

struct expr *fortran_bare_address(struct expr *address)
{
    while (address->op == OP_CONVERT && address->operands[0]->type.kind == VALUE_POINTER)
        address = address->operands[0];
    return address;
}

struct variable *fortran_addressed_temporary(struct expr *address)
{
    address = fortran_bare_address(address);
    if (address->op != OP_ADDRESS || address->operands[0]->op != OP_DECL)
        return NULL;
    struct variable *variable = address->operands[0]->variable;
    return variable->is_temporary ? variable : NULL;
}

static int64_t field_dimension(const struct expr *field)
{
    const struct expr *record = field->operands[0];
    return record->op == OP_INDEX ? record->operands[1]->integer : 0;
}

static struct binding *find(struct bindings *bindings, const struct variable *variable, const char *field,
                            int64_t dimension)
{
    MULTIMAP_EACH (at, &bindings->by_variable, variable->id) {
        struct binding *binding = &bindings->all.items[multimap_value(&bindings->by_variable, at)];
        if (binding->dimension == dimension && strcmp(binding->field, field) == 0)
            return binding;
    }
    return NULL;
}

static void bind(struct bindings *bindings, struct binding binding)
{
    binding.epoch = bindings->epoch;
    struct binding *old = find(bindings, binding.variable, binding.field, binding.dimension);
    if (old) {
        *old = binding;
        return;
    }
    multimap_add(&bindings->by_variable, binding.variable->id, bindings->all.count);
    vec_push(&bindings->all, binding);
}

void bindings_set(struct bindings *bindings, struct variable *scalar, struct expr *value)
{
    bind(bindings, (struct binding){.variable = scalar, .field = "", .value = value});
}

void bindings_set_field(struct bindings *bindings, struct variable *record, const char *field,
                        int64_t dimension, struct expr *value)
{
    bind(bindings,
         (struct binding){.variable = record, .field = field, .dimension = dimension, .value = value});
}

bool bindings_accept(const struct statement *statement)
{
    if (statement->kind != STATEMENT_ASSIGN)
        return false;
    const struct expr *target = statement->target;
    if (target->op != OP_DECL)
        return fortran_record_of(target) != NULL;
    return target->variable->is_temporary && !target->variable->is_kept &&
           target->variable->storage == STORAGE_LOCAL && target->type.kind != VALUE_OTHER;
}

void bindings_store(struct bindings *bindings, const struct statement *statement)
{
    struct expr *target = statement->target, *value = statement->value;
    if (target->op == OP_DECL) {
        bindings_set(bindings, target->variable, bindings_apply(bindings, value));
        return;
    }
    /* The library may store through such an address, so it stands for the place and not for its value. */
    if (!fortran_addressed_temporary(value))
        value = bindings_apply(bindings, value);
    bind(bindings, (struct binding){.variable = fortran_record_of(target),
                                    .field = fortran_field_name(bindings->f, target),
                                    .dimension = field_dimension(target),
                                    .value = value});
}

struct expr *bindings_get(struct bindings *bindings, const struct variable *variable, const char *field,
                          int64_t dimension)
{
    struct binding *binding = find(bindings, variable, field, dimension);
    if (!binding)
        return NULL;
    binding->is_read = true;
    return binding->value;
}

static struct expr *stored_value(struct bindings *bindings, const struct expr *storage)
{
    struct binding *binding = NULL;
    if (storage->op == OP_DECL)
        binding = find(bindings, storage->variable, "", 0);
    else if (fortran_record_of(storage))
        binding = find(bindings, fortran_record_of(storage), fortran_field_name(bindings->f, storage),
                       field_dimension(storage));
    if (!binding)
        return NULL;
    binding->is_read = true;
    if (binding->epoch != bindings->epoch && binding->value->op != OP_INTEGER)
        bindings->used_stale = true;
    return binding->value;
}

static struct expr *substitute(struct bindings *bindings, struct expr *expr, uint32_t visit)
{
    if (!expr)
        return NULL;
    if (expr->visit == visit)
        return expr->memo;
    struct routine *routine = &bindings->f->routine;
    struct expr *result = stored_value(bindings, expr->op == OP_ADDRESS ? expr->operands[0] : expr);
    /* A string is bound to its storage, and anything else to its value. */
    if (result && expr->op == OP_ADDRESS)
        result = result->op == OP_MEMORY && result->type.kind == VALUE_OTHER
                     ? result->operands[0]
                     : EXPR(routine, EXPR_BOXED, expr->type, result);
    if (!result) {
        struct expr **operands = arena_new(&routine->arena, struct expr *, expr->count);
        bool is_changed = false;
        for (uint32_t i = 0; i < expr->count; i++) {
            operands[i] = substitute(bindings, expr->operands[i], visit);
            is_changed |= operands[i] != expr->operands[i];
        }
        result = is_changed ? expr_rebuild(routine, expr, operands) : expr;
    }
    expr->visit = visit;
    expr->memo = result;
    return result;
}

struct expr *bindings_apply(struct bindings *bindings, struct expr *expr)
{
    return substitute(bindings, expr, routine_new_visit(&bindings->f->routine));
}

void bindings_free(struct bindings *bindings)
{
    vec_free(&bindings->all);
    multimap_free(&bindings->by_variable);
}
