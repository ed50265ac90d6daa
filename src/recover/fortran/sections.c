/* Array sections and whole arrays, in assignments and as arguments. */
#include "recover/fortran/sections.h"

#include <string.h>

static struct variable *stored_descriptor(const struct statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN ? fortran_record_of(statement->target) : NULL;
}

/* Removes the allocation of the memory that a descriptor is given, if there is one. */
static void remove_allocation(struct expr *address)
{
    if (strcmp(expr_callee(expr_peek_bare(address)), "malloc") != 0)
        return;
    for (address = fortran_bare_address(address); address->op == OP_DECL && address->variable->uses == 1;) {
        struct statement *definition = address->variable->definition;
        definition->kind = STATEMENT_NONE;
        address = fortran_bare_address(definition->value);
    }
}

/* A descriptor that is still read stays, and the routine is refused for it. */
static void remove_unread_descriptors(struct routine *routine)
{
    routine_simplify(routine);
    routine_sweep(routine);
    uint32_t *stores = g_new0(uint32_t, routine->variables.count);
    VEC_EACH (block, &routine->blocks)
        VEC_EACH (statement, &(*block)->statements)
            if (stored_descriptor(*statement))
                stores[stored_descriptor(*statement)->id]++;
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (statement, &(*block)->statements) {
            const struct variable *descriptor = stored_descriptor(*statement);
            if (!descriptor || descriptor->uses != stores[descriptor->id])
                continue;
            struct expr *value = (*statement)->value;
            if (value->has_call && strcmp(expr_callee(fortran_bare_address(value)), "malloc") != 0)
                continue;
            remove_allocation(value);
            (*statement)->kind = STATEMENT_NONE;
        }
    }
    g_free(stores);
}

void fortran_raise_sections(struct fortran *f)
{
    struct routine *routine = &f->routine;
    bool has_loops = false, has_descriptors = false;
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (statement, &(*block)->statements) {
            routine->line = (*statement)->line;
            sections_raise_whole_array(f, *statement);
            has_descriptors = has_descriptors || stored_descriptor(*statement);
            has_loops = has_loops || ((*statement)->kind == STATEMENT_COUNT &&
                                      fortran_is_temporary(expr_root((*statement)->target), "S"));
        }
    }
    if (!has_loops && !has_descriptors)
        return;

    struct array_temporaries temporaries = {0};
    routine_count(routine);
    sections_skip_packing(f);
    sections_raise_assignments(f, &temporaries);
    routine_simplify(routine);
    routine_count(routine);
    sections_raise_arguments(f, &temporaries);
    remove_unread_descriptors(routine);
    routine_simplify(routine);
    routine_sweep(routine);
    map_free(&temporaries.by_descriptor);
    vec_free(&temporaries.values);
}
