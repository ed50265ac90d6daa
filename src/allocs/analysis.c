/* Finds the wrappers, then judges each site. */
#include "allocs/analysis.h"

#include "graph/link/identity.h"

#include <stdlib.h>

/* A block that is only ever held as the allocator's own return type has that type. */
static void assume_returned_type(struct allocs_analysis *analysis, struct evidence *evidence,
                                 const struct allocation_site *site)
{
    const struct unit *unit = evidence->call->caller->unit;
    type_id result = type_resolved(unit, evidence->call->node->type)->target;
    if (evidence->uses.types.count || !type_pointee(unit, result) ||
        unit->types[type_pointee(unit, result)].kind == TYPE_VOID)
        return;
    type_id type = type_resolved(unit, result)->target;
    vec_push(&evidence->uses.types,
             (struct use){c_type_of(&analysis->code.types, unit, type),
                          c_type_spelling(&analysis->code.types, unit, type), site->location, NO_ID, true});
}

static void judge_site(struct allocs_analysis *analysis, struct evidence *evidence,
                       struct allocation_site *site)
{
    struct c_types *types = &analysis->code.types;
    budget_set by_allocator = allocator_spent(&analysis->code, evidence->call, evidence->allocator);
    types->spent = 0;
    evidence->is_in_doubt = by_allocator || size_is_in_doubt(types, &evidence->size);
    judge_shape(analysis, evidence, site);
    assert((site->shape == SHAPE_UNKNOWN) == !site->type);
    uint32_t earlier = analysis->findings.count;
    if (!evidence->is_in_doubt)
        judge_size(analysis, evidence, site);
    judge_surroundings(analysis, evidence, site, !by_allocator && analysis->findings.count == earlier);
    budget_set_report(by_allocator | evidence->size.spent | evidence->uses.spent | types->spent,
                      analysis->monitor, evidence->call->caller->definition);
    claim_site(analysis, evidence, site);
    dump_site(analysis, evidence, site);
    vec_push(&analysis->sites, *site);
}

static void judge_call(struct allocs_analysis *analysis, const struct allocs_call *call,
                       struct allocation_site site, const struct allocator *allocator)
{
    struct size_frame frame = frame_of(call->caller);
    struct evidence evidence = {.call = call, .allocator = allocator};
    bool is_inside_allocator = is_allocator(analysis, call->caller);
    uses_follow(&evidence.uses, &analysis->code, &frame, call, allocator, !is_inside_allocator);
    if (!is_callers_block(analysis, call, allocator, &evidence.uses)) {
        assume_returned_type(analysis, &evidence, &site);
        evaluate_begin(&analysis->evaluator);
        evidence.size = evaluate_request(&analysis->evaluator, &frame, call, allocator);
        /* Resizing a block to nothing frees it. */
        if (!((allocator->old != NO_ID || allocator->regrows) && size_is_constant(&evidence.size) &&
              evidence.size.value == 0)) {
            judge_site(analysis, &evidence, &site);
        }
    }
    uses_free(&evidence.uses);
}

/* A function in a header is in many units, and is judged once. */
static void judge_function(struct allocs_analysis *analysis, const struct function *function,
                           struct map *seen)
{
    const struct gim_decl *decl = &function->unit->decls[function->decl];
    for (uint32_t i = 0, ordinal = 0; i < function->call_count && !decl_is_system(function->unit, decl);
         i++) {
        const struct allocs_call *call = &analysis->code.calls.items[function->first_call + i];
        struct allocation_site site = {.function = unit_string(function->unit, decl->name)};
        const struct allocator *allocator = call_allocator(analysis, call, &site.allocator);
        if (!allocator)
            continue;
        site.location = linkage_location(analysis->code.linkage, function->unit_index, call->node->location);
        site.ordinal = ordinal++;
        uint64_t key = identity_mix(identity_mix((uintptr_t)site.location.file, site.ordinal),
                                    map_pair(site.location.line, site.location.column));
        if (map_add(seen, identity_mix(key, class_identity_of_name(site.function))))
            judge_call(analysis, call, site, allocator);
    }
}

static int compare_sites(const void *left, const void *right)
{
    const struct allocation_site *a = left;
    const struct allocation_site *b = right;
    int order = location_compare(&a->location, &b->location);
    order = order ? order : strcmp(a->function, b->function);
    return order ? order : (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static int compare_wrappers(const void *left, const void *right)
{
    const struct wrapper *a = left;
    const struct wrapper *b = right;
    int order = location_compare(&a->location, &b->location);
    return order ? order : strcmp(a->function, b->function);
}

void allocs_analyse(struct allocs_analysis *analysis, struct monitor *monitor,
                    const struct program_set *programs, struct library *library)
{
    *analysis = (struct allocs_analysis){.monitor = monitor, .evaluator.code = &analysis->code};
    code_init(&analysis->code, monitor->linkage, programs, library);
    find_wrappers(analysis);
    struct map seen = {0};
    VEC_EACH (function, &analysis->code.functions)
        judge_function(analysis, *function, &seen);
    map_free(&seen);
    find_suspects(analysis);

    findings_sort(&analysis->findings);
    vec_sort(&analysis->sites, compare_sites);
    vec_sort(&analysis->wrappers, compare_wrappers);
    uint32_t kept = 0;
    VEC_EACH (wrapper, &analysis->wrappers)
        if (kept == 0 || compare_wrappers(wrapper, &analysis->wrappers.items[kept - 1]) != 0)
            analysis->wrappers.items[kept++] = *wrapper;
    analysis->wrappers.count = kept;
}

void allocs_analysis_free(struct allocs_analysis *analysis)
{
    findings_free(&analysis->findings);
    vec_free(&analysis->sites);
    vec_free(&analysis->wrappers);
    vec_free(&analysis->suspects);
    vec_free(&analysis->bases);
    vec_free(&analysis->claims);
    map_free(&analysis->declared);
    map_free(&analysis->handover_ids);
    vec_free(&analysis->handovers);
    evaluator_free(&analysis->evaluator);
    code_free(&analysis->code);
}
