/* What optimised code takes from the function as it was first lowered. */
#include "recover/fortran/optimised.h"
#include "recover/fortran/values/raise.h"

bool fortran_is_original(const struct unit *unit, decl_id decl)
{
    const struct gim_decl *entry = &unit->decls[decl];
    return entry->kind == DECL_FUNCTION && entry->value && entry->owner && !entry->link_name;
}

uint32_t fortran_original_of(const struct unit *unit, uint32_t function)
{
    for (uint32_t id = function + 1; unit->header->stage && id < unit_count(unit, TABLE_DECLS); id++)
        if (unit->decls[id].owner == function && fortran_is_original(unit, id))
            return id;
    return 0;
}

struct gim_decl *fortran_restore_originals(const struct unit *unit)
{
    struct gim_decl *decls = g_memdup2(unit->decls, unit_count(unit, TABLE_DECLS) * sizeof *decls);
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++) {
        struct gim_decl *function = &decls[decls[id].owner];
        if (fortran_is_original(unit, id) && function->value &&
            !(unit->nodes[function->value].flags & NODE_IS_SSA)) {
            function->value = decls[id].value;
            decls[id].value = 0;
        }
    }
    return decls;
}

/* The optimiser takes pointers and descriptors apart, and what is left could pass for the compiler's own
 * buffers, of which only one is alive at a time. */
static void refuse_pointers(struct fortran *f)
{
    const struct unit *unit = f->routine.unit;
    routine_count(&f->routine);
    for (uint32_t id = 0; id < f->routine.variables.count; id++) {
        struct variable *variable = f->routine.variables.items[id];
        bool is_local = variable->storage == STORAGE_LOCAL || variable->storage == STORAGE_STATIC;
        if (is_local && variable->uses && fortran_is_users_name(variable->name) && !variable->is_temporary &&
            (variable->type.kind == VALUE_POINTER ? !fortran_symbol(f, variable)->is_indirect
                                                  : unit->types[variable->type.id].kind == TYPE_STRUCT))
            raise_variable(f, variable);
    }
}

void fortran_take_optimised(struct fortran *f, uint32_t function)
{
    refuse_pointers(f);
    VEC_EACH (block, &f->routine.blocks)
        if ((*block)->exit == EXIT_COUNT && (*block)->statement->target->op == OP_DECL)
            map_set(&f->do_variables, (*block)->statement->line, (*block)->statement->target->variable->id);
    /* The optimiser may have moved a variable from memory to a register. */
    const struct unit *unit = f->routine.unit;
    routine_lift_code(&f->routine, function);
    VEC_EACH (variable, &f->routine.variables) {
        (*variable)->is_kept = (*variable)->is_needed = false;
        if ((*variable)->origin && unit->decls[(*variable)->decl].kind == DECL_TEMPORARY)
            (*variable)->origin->is_addressed = false;
    }
}
