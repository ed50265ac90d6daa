/* Which optimised functions become program units, and the static variables that inlining has spread over
 * several of them. */
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"

#include <string.h>

static bool links_as(const struct unit *unit, decl_id decl, const char *name)
{
    return unit->decls[decl].kind == DECL_FUNCTION &&
           strcmp(unit_string(unit, unit->decls[decl].link_name), name) == 0;
}

uint32_t fortran_named_function(const struct unit *unit, uint32_t function)
{
    for (uint32_t id = 1; links_as(unit, function, "main") && id < unit_count(unit, TABLE_DECLS); id++)
        if (links_as(unit, id, "MAIN__") && !unit->decls[id].value)
            return id;
    return function;
}

bool fortran_is_optimised_unit(const struct unit *unit, uint32_t function)
{
    return !links_as(unit, fortran_named_function(unit, function), "main");
}

struct storage_sharing {
    const struct unit *unit;
    uint32_t function;
    uint32_t *users;
    bool *is_shared;
};

static void note_statics(struct storage_sharing *sharing, const struct gim_node *node)
{
    const struct unit *unit = sharing->unit;
    for (uint32_t i = 0; i < node->operand_count; i++)
        note_statics(sharing, node_operand(unit, node, i));
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if (decl->kind != DECL_GLOBAL || (decl->flags & (DECL_IS_PUBLIC | DECL_IS_READONLY)))
        return;
    uint32_t *user = &sharing->users[node->ref];
    sharing->is_shared[node->ref] |= *user && *user != sharing->function;
    *user = sharing->function;
}

bool *fortran_find_shared(const struct unit *unit, const id_vec *functions)
{
    g_autofree uint32_t *users = g_new0(uint32_t, unit_count(unit, TABLE_DECLS));
    struct storage_sharing sharing = {unit, 0, users, g_new0(bool, unit_count(unit, TABLE_DECLS))};
    VEC_EACH (function, functions) {
        sharing.function = *function;
        if (unit->nodes[unit->decls[*function].value].flags & NODE_IS_SSA)
            note_statics(&sharing, function_part(unit, *function, FUNCTION_STATEMENTS));
    }
    return sharing.is_shared;
}

const char *fortran_shared_name(struct fortran *f, decl_id decl)
{
    const struct unit *unit = f->routine.unit;
    const struct gim_decl *variable = &unit->decls[decl];
    const char *owner = unit_string(unit, unit->decls[variable->owner].name);
    if (entries_is_master(unit, variable->owner))
        owner = strrchr(owner, '.') + 1;
    return fortran_legal_name(
        f, arena_printf(&f->routine.arena, "%s_%s", owner, unit_string(unit, variable->name)));
}
