/* Answers who writes a field or a global, and whether it stays as it was made. */
#include "analysis/memory/invariant_table.h"

static int compare_writers(const void *left, const void *right)
{
    const struct region_writer *a = left, *b = right;
    uint64_t first = map_pair(a->definition, a->position), second = map_pair(b->definition, b->position);
    return first != second ? (first > second) - (first < second) : (int)a->kind - (int)b->kind;
}

/* Appends indices of sites. */
static void find_sites(struct invariants *invariants, struct region region, id_vec *sites)
{
    const struct write_index *index = invariants_index(invariants);
    MULTIMAP_EACH (at, &index->by_owner, region.owner)
        vec_push(sites, multimap_value(&index->by_owner, at));
    VEC_EACH (record, &index->records)
        if (region_set_overlaps(invariants->regions, *record, region))
            MULTIMAP_EACH (at, &index->by_record, *record)
                vec_push(sites, multimap_value(&index->by_record, at));
}

static struct region_writers find_writers(struct invariants *invariants, struct region region)
{
    const struct write_index *index = invariants_index(invariants);
    id_vec sites = {0};
    find_sites(invariants, region, &sites);
    struct region_writer *items = arena_new(&invariants->arena, struct region_writer, sites.count);
    struct region_writers writers = {region_set_overlaps(invariants->regions, index->opaque, region),
                                     region_set_overlaps(invariants->regions, index->zeroed, region), 0,
                                     items};
    VEC_EACH (site, &sites) {
        writers.is_exposed |= index->sites.items[*site].is_exposed;
        items[writers.count++] = index->sites.items[*site].writer;
    }
    qsort(items, writers.count, sizeof *items, compare_writers);
    writers.count = 0;
    for (uint32_t i = 0; i < sites.count; i++)
        if (!writers.count || compare_writers(&items[writers.count - 1], &items[i]) != 0)
            items[writers.count++] = items[i];
        else
            items[writers.count - 1].is_constructing &= items[i].is_constructing;
    vec_free(&sites);
    return writers;
}

struct region_writers writers_of(struct invariants *invariants, struct region region)
{
    if (region.owner < FIRST_NAMED_OWNER || region.kind == KIND_NONE)
        return (struct region_writers){.is_exposed = true, .may_be_zeroed = true};
    uint32_t id = map_intern(&invariants->writer_ids, map_pair(region.kind, region.owner));
    if (id == invariants->writers.count)
        vec_push(&invariants->writers,
                 find_writers(invariants, (struct region){region.kind, region.owner, 0}));
    return invariants->writers.items[id];
}

bool callers_of(struct invariants *invariants, definition_id function, id_vec *calls)
{
    const struct write_index *index = invariants_index(invariants);
    MULTIMAP_EACH (at, &index->by_callee, function) {
        vec_push(calls, index->calls.items[multimap_value(&index->by_callee, at)].function);
        vec_push(calls, index->calls.items[multimap_value(&index->by_callee, at)].position);
    }
    /* The index has no calls without arguments. */
    return index->is_complete && site_parameters(invariants->linkage, function)->operand_count &&
           map_get(&index->open_functions, function) == NO_ID &&
           multimap_first(&index->sets_of_callee, function) == NO_ID;
}

static bool has_fate(struct invariants *invariants, struct region region, enum address_fate fate)
{
    return region_set_overlaps(invariants->regions,
                               addresses_with_fate(&invariants->effects->addresses, fate), region);
}

bool invariant_is_set_by_constructors(struct invariants *invariants, struct region field)
{
    struct region_writers writers = writers_of(invariants, field);
    for (uint32_t i = 0; i < writers.count; i++)
        if (!writers.items[i].is_constructing)
            return false;
    return !writers.is_exposed && !has_fate(invariants, field, ADDRESS_CLEARED);
}

struct leaf_question {
    struct invariants *invariants;
    bool is_const, is_addressed;
};

/* Whether a leaf of a global may be changed by a write that does not name the global. */
static bool changes_unnamed(const void *context, struct region leaf)
{
    const struct leaf_question *question = context;
    struct invariants *invariants = question->invariants;
    const struct write_index *index = &invariants->index;
    if (leaf.kind == KIND_NONE ||
        (question->is_const && !region_set_overlaps(invariants->regions, index->mutables, leaf)))
        return false;
    if (has_fate(invariants, leaf, ADDRESS_ESCAPED))
        return true;
    if (!question->is_addressed)
        return false;
    bool changes = region_set_overlaps(invariants->regions, index->opaque, leaf) ||
                   has_fate(invariants, leaf, ADDRESS_CLEARED) || has_fate(invariants, leaf, ADDRESS_REUSED);
    id_vec sites = {0};
    find_sites(invariants, leaf, &sites);
    VEC_EACH (id, &sites) {
        const struct write_site *site = &index->sites.items[*id];
        changes |=
            site->global == NO_ID && !site->is_local && (!site->writer.is_constructing || site->is_exposed);
    }
    vec_free(&sites);
    return changes;
}

/* `std::function` changes a mutable lambda that it holds, although it is const. */
static bool ignores_const(struct library *library, const struct unit *unit, type_id id, unsigned depth)
{
    const struct gim_type *type = &unit->types[pointee_item(unit, id)];
    bool ignores = depth == LIMIT_OBJECT_DEPTH ||
                   class_has_role(library, unit, pointee_item(unit, id), ROLE_IGNORES_CONST);
    for (member_id m = type->first_member; m < type->first_member + type->member_count && !ignores; m++)
        ignores = unit->members[m].kind == MEMBER_FIELD &&
                  ignores_const(library, unit, unit->members[m].type, depth + 1);
    return ignores;
}

static bool is_mutable(const void *context, struct region leaf)
{
    const struct invariants *invariants = context;
    return region_set_overlaps(invariants->regions, invariants->index.mutables, leaf);
}

static struct global_constancy find_constancy(struct invariants *invariants, symbol_id symbol)
{
    const struct linkage *linkage = invariants->linkage;
    id_vec definitions = {0};
    program_resolve(invariants->effects->callees.reach->targets.program, symbol, &definitions);
    struct global_constancy constancy = {.global = definitions.count == 1 ? definitions.items[0] : NO_ID,
                                         .initialiser = NO_ID};
    vec_free(&definitions);
    if (constancy.global == NO_ID)
        return constancy;
    const struct unit *unit = definition_unit(linkage, constancy.global);
    const struct gim_decl *decl = definition_decl(linkage, constancy.global);
    bool is_const = (pointee_is_const(unit, decl->type) &&
                     !ignores_const(invariants->effects->library, unit, decl->type, 0)) ||
                    type_resolved(unit, decl->type)->kind == TYPE_REFERENCE;
    if (decl->flags & DECL_IS_THREAD_LOCAL || type_qualifiers(unit, decl->type) & TYPE_IS_VOLATILE ||
        definition_strength(linkage, constancy.global) == 0)
        return constancy;
    if (decl->flags & DECL_IS_READONLY && decl->value) {
        constancy.is_constant = constancy.has_constant_elements = true;
        return constancy;
    }
    const struct write_index *index = invariants_index(invariants);
    if (!index->is_complete || !callees_reach(&invariants->effects->callees, constancy.global))
        return constancy;
    struct leaf_question question = {invariants, is_const,
                                     map_get(&index->addressed_globals, symbol) != NO_ID};
    region_owner owner =
        region_owner_of_global(invariants->regions, unit, linkage->definitions.items[constancy.global].decl);
    region_set leaves = region_set_of_object(invariants->regions, unit, decl->type, owner);
    constancy.is_constant =
        region_set_filter(invariants->regions, leaves, changes_unnamed, &question) == REGIONS_NONE;
    MULTIMAP_EACH (at, &index->by_global, symbol) {
        const struct write_site *site = &index->sites.items[multimap_value(&index->by_global, at)];
        constancy.is_constant &= (site->writer.is_constructing && !site->is_exposed) ||
                                 (is_const && site->writer.kind == WRITER_ADDRESS &&
                                  !pointee_is_record(invariants->regions, unit, decl->type));
    }
    if (map_get(&index->initialiser_ids, symbol) != NO_ID) {
        const struct initialiser *initialiser =
            &index->initialisers.items[map_get(&index->initialiser_ids, symbol)];
        constancy.is_constant &= !initialiser->has_rival || is_const;
        constancy.initialiser = initialiser->function;
        constancy.first_position = initialiser->statements.first;
        constancy.last_position = initialiser->statements.last;
    } else {
        /* With -fno-threadsafe-statics, no calls mark where it is built. */
        decl_id id = linkage->definitions.items[constancy.global].decl;
        constancy.is_constant &= map_get(&index->guarded_names, guarded_name(unit, id)) == NO_ID;
    }
    constancy.has_constant_elements =
        constancy.is_constant && is_const &&
        region_set_filter(invariants->regions, leaves, is_mutable, invariants) == REGIONS_NONE;
    return constancy;
}

struct global_constancy invariant_constancy(struct invariants *invariants, const struct unit *unit,
                                            decl_id global)
{
    symbol_id symbol =
        unit->decls[global].kind == DECL_GLOBAL
            ? linkage_symbol(invariants->linkage, (unit_id)(unit - invariants->linkage->units), global)
            : NO_ID;
    if (symbol == NO_ID)
        return (struct global_constancy){.global = NO_ID, .initialiser = NO_ID};
    uint32_t id = map_intern(&invariants->constancy_ids, symbol);
    if (id == invariants->constancies.count)
        vec_push(&invariants->constancies, find_constancy(invariants, symbol));
    return invariants->constancies.items[id];
}
