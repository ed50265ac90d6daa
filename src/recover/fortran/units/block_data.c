/* BLOCK DATA units. All that is left of one is a dummy global with its name, and the initial values of its
 * COMMON blocks. A block that an ordinary routine initialises gets a unit too, as the standard requires. */
#include "base/diag.h"
#include "recover/fortran/print/specification.h"
#include "recover/fortran/units/heading.h"
#include "recover/fortran/units/linkage.h"

#include <string.h>

struct block_data {
    decl_id decl; /* the dummy global; 0 for a unit that is made up */
    id_vec commons;
    struct map names; /* the string ids of their members' names */
};

typedef VEC(struct block_data) block_data_vec;

static bool is_unnamed(const struct unit *unit, decl_id decl)
{
    return strcmp(unit_string(unit, unit->decls[decl].link_name), "__BLOCK_DATA__") == 0;
}

static bool is_block_data(const struct unit *unit, uint32_t id)
{
    const struct gim_decl *decl = &unit->decls[id];
    const char *link = unit_string(unit, decl->link_name);
    return decl->kind == DECL_GLOBAL && (decl->flags & DECL_IS_PUBLIC) && (decl->flags & DECL_IS_DEFINED) &&
           type_resolved(unit, decl->type)->kind == TYPE_INTEGER && g_str_has_suffix(link, "_") &&
           !strstr(link, "_MOD_");
}

/* Each unit has its own layout of a block, and this is that of the one that initialises it. */
static const struct gim_type *initialised_layout(const struct unit *unit, uint32_t common)
{
    return type_resolved(unit, unit->nodes[unit->decls[common].value].type);
}

static bool has_room_for(const struct unit *unit, const struct block_data *home, uint32_t common)
{
    const char *link = unit_string(unit, unit->decls[home->decl].link_name);
    const struct gim_type *layout = initialised_layout(unit, common);
    for (uint32_t i = 0; i < layout->member_count; i++) {
        uint32_t name = unit->members[layout->first_member + i].name;
        const char *spelling = unit_string(unit, name);
        bool names_unit = g_str_has_prefix(link, spelling) && strcmp(link + strlen(spelling), "_") == 0;
        if (name && (names_unit || map_get(&home->names, name) != NO_ID))
            return false;
    }
    return true;
}

/* The named unit that starts last before the block's declaration; else the unnamed one; else NULL.
 * The program means the same whichever it is, as long as no names clash. */
static struct block_data *likely_home(const struct unit *unit, const block_data_vec *units, uint32_t common)
{
    uint32_t line = unit->locations[unit->decls[common].location].line, latest = 0;
    struct block_data *named = NULL, *unnamed = NULL;
    VEC_EACH (candidate, units) {
        uint32_t start = unit->locations[unit->decls[candidate->decl].location].line;
        if (!candidate->decl)
            break;
        if (is_unnamed(unit, candidate->decl)) {
            unnamed = candidate;
        } else if (latest <= start && start <= line) {
            named = candidate;
            latest = start;
        }
    }
    if (named && has_room_for(unit, named, common))
        return named;
    return unnamed && has_room_for(unit, unnamed, common) ? unnamed : NULL;
}

static void add_common(const struct unit *unit, block_data_vec *units, uint32_t common)
{
    struct block_data *home = likely_home(unit, units, common);
    if (!home) {
        vec_push(units, (struct block_data){0});
        home = &vec_last(units);
    }
    vec_push(&home->commons, common);
    const struct gim_type *layout = initialised_layout(unit, common);
    for (uint32_t i = 0; i < layout->member_count; i++)
        map_add(&home->names, unit->members[layout->first_member + i].name);
}

static void add_members(struct specification *specification, uint32_t common)
{
    struct routine *routine = &specification->f->routine;
    const struct unit *unit = routine->unit;
    const struct gim_type *layout = initialised_layout(unit, common);
    if (layout->kind != TYPE_STRUCT && layout->kind != TYPE_UNION) {
        raise_variable(specification->f, lift_variable(routine, common));
        return;
    }
    for (uint32_t field = layout->first_member; field < layout->first_member + layout->member_count;
         field++) {
        if (!unit->members[field].name)
            continue;
        struct variable *variable =
            routine_new_temporary(routine, lift_type(unit, unit->members[field].type));
        variable->name = unit_string(unit, unit->members[field].name);
        variable->is_temporary = false;
        storage_add_member(specification, common, variable, field);
    }
}

/* A made-up unit is named after its block, which no other file can initialise too. NULL for no name. */
static const char *unit_name(struct fortran *f, const struct block_data *data)
{
    const struct unit *unit = f->routine.unit;
    if (data->decl && is_unnamed(unit, data->decl))
        return NULL;
    if (!data->decl && fortran_is_shared(f, data->commons.items[0]))
        return arena_printf(&f->routine.arena, "BD%s", fortran_shared_name(f, data->commons.items[0]));
    const char *link =
        unit_string(unit, unit->decls[data->decl ? data->decl : data->commons.items[0]].link_name);
    const char *name =
        fortran_upper_case(f, arena_printf(&f->routine.arena, "%.*s", (int)strlen(link) - 1, link));
    return data->decl ? name : fortran_unused_name(f, arena_printf(&f->routine.arena, "BD%s", name));
}

static bool print_unit(const struct unit *unit, const struct recover_options *options, const bool *is_shared,
                       const struct block_data *data, GString *source)
{
    struct fortran f = {
        .routine = {.unit = unit}, .options = options, .kind = UNIT_BLOCK_DATA, .is_shared = is_shared};
    struct specification specification = {.f = &f};
    struct fortran_writer writer = {.source = source, .is_free_form = options->is_free_form};
    size_t start = source->len;
    VEC_EACH (common, &data->commons)
        add_members(&specification, *common);
    f.name = unit_name(&f, data);
    if (start)
        g_string_append_c(source, '\n');
    fortran_write(&writer, 0,
                  f.name ? arena_printf(&f.routine.arena, "BLOCK DATA %s", f.name) : "BLOCK DATA");
    specification_print(&specification, &writer);
    fortran_print_end(&f, &writer);

    bool is_recovered = !f.routine.refusal;
    if (!is_recovered) {
        const struct gim_location *location = &unit->locations[unit->decls[data->commons.items[0]].location];
        diag_error("%s:%u: cannot recover BLOCK DATA%s%s as Fortran 77: it has %s",
                   unit_string(unit, location->file), location->line, f.name ? " " : "", f.name ? f.name : "",
                   f.routine.refusal);
        g_string_truncate(source, start);
    }
    fortran_free(&f);
    return is_recovered;
}

bool fortran_print_block_data(const struct unit *unit, const struct recover_options *options,
                              const bool *is_shared, GString *source)
{
    block_data_vec units = {0};
    for (decl_id decl = 1; decl < unit_count(unit, TABLE_DECLS); decl++)
        if (is_block_data(unit, decl))
            vec_push(&units, (struct block_data){.decl = decl});
    for (decl_id decl = 1; decl < unit_count(unit, TABLE_DECLS); decl++)
        if (storage_is_common(unit, decl) && unit->decls[decl].value)
            add_common(unit, &units, decl);
    for (decl_id decl = 1; decl < unit_count(unit, TABLE_DECLS); decl++)
        if (is_shared[decl] && unit->decls[decl].value) {
            vec_push(&units, (struct block_data){0});
            vec_push(&vec_last(&units).commons, decl);
        }
    bool is_recovered = true;
    VEC_EACH (data, &units) {
        /* A named unit stays even if it is empty, since an EXTERNAL statement elsewhere may name it. */
        if (data->commons.count || !is_unnamed(unit, data->decl))
            is_recovered &= print_unit(unit, options, is_shared, data, source);
        vec_free(&data->commons);
        map_free(&data->names);
    }
    vec_free(&units);
    return is_recovered;
}
