/* Turns what a run saw into variants: one for the function, and one for each chain of calls below it. */
#include "graph/link/identity.h"
#include "throws/values/run.h"

struct observation *observation_new(struct run *run, struct plan *plan)
{
    struct observation *observation = arena_new(&run->arena, struct observation, 1);
    observation->plan = plan;
    observation->sightings = arena_new(&run->arena, struct sighting, plan->sites.count);
    observation->is_entered = arena_new(&run->arena, bool, plan->cfg.scopes.count);
    return observation;
}

static struct reason reason_of(struct run *run, const struct sighting *sighting, unsigned depth)
{
    uint32_t origin = sighting->obstacle.path
                          ? facts_origin(&run->facts, sighting->obstacle.path, sighting->obstacle.condition)
                          : 0;
    struct reason reason = origin ? run->origins.items[origin - 1] : (struct reason){NO_ID, 0, false};
    for (const struct observation *callee = sighting->callees; callee && depth; callee = callee->next)
        for (uint32_t i = 0; i < callee->plan->sites.count && !reason.is_check; i++)
            reason = reason_of(run, &callee->sightings[i], depth - 1);
    return reason;
}

/* The first reason that is found for a site is kept. */
static void keep_reason(struct run *run, const struct plan *plan, const struct sighting *sighting,
                        uint64_t key, struct reason caller)
{
    struct values *values = run->values;
    if (map_intern(&values->reason_ids, identity_mix(key, plan->definition)) < values->reasons.count)
        return;
    struct reason reason = reason_of(run, sighting, SUSPECT_REACH);
    vec_push(&values->reasons, reason.is_check ? reason : caller);
}

static struct general conclude(struct run *run, const struct observation *observation, struct reason caller);

struct conclusion {
    verdict_vec verdicts;
    variant_target_vec targets;
    uint8_t suspect_reach;
};

static void conclude_callees(struct run *run, const struct sighting *sighting, struct reason call,
                             bool is_direct, struct verdict *verdict, struct conclusion *conclusion)
{
    verdict->is_partial = sighting->probes;
    verdict->live = verdict->others = sighting->unprobed;
    for (const struct observation *callee = sighting->callees; callee; callee = callee->next) {
        if (callee->probes != sighting->probes) {
            verdict->live |= verdict->others |=
                variant_live(run->values, (struct variant_target){callee->plan->definition, NO_VARIANT});
            continue;
        }
        struct general seen = conclude(run, callee, call);
        struct variant_target target = {callee->plan->definition,
                                        variant_refined(run->values, callee->plan->definition, seen.variant)};
        verdict->live |= variant_live(run->values, target);
        if (target.variant)
            note_waste(run->values, target.definition, true, 0);
        conclusion->suspect_reach = (uint8_t)MAX(conclusion->suspect_reach, seen.suspect_reach - 1);
        if (target.variant || !is_direct) {
            verdict->target_count++;
            vec_push(&conclusion->targets, target);
        }
    }
}

static void conclude_site(struct run *run, const struct plan *plan, const struct site *site,
                          const struct sighting *sighting, struct reason caller,
                          struct conclusion *conclusion)
{
    const struct unit *unit = plan->cfg.unit;
    const struct gim_node *call =
        cfg_statement(&plan->cfg, &plan->cfg.blocks.items[site->block], site->index);
    decl_id callee = call_direct_callee(unit, call);
    bool is_library = callee && !symbol_is_users(run->values->linkage,
                                                 linkage_symbol(run->values->linkage, plan->unit, callee));
    struct verdict verdict = {.key = key_of_call(site->block, site->index),
                              .is_dead = !sighting->is_reached,
                              .is_certain = sighting->is_certain,
                              .first_target = conclusion->targets.count,
                              .cleared = sighting->cleared,
                              .promoted = sighting->promoted};
    if (sighting->is_opaque) {
        type_mask users = hazards_of_statement(run->values, plan->unit, call).users;
        verdict.live = (site->live & ~(sighting->cleared & ~users)) | sighting->promoted;
    } else {
        conclude_callees(run, sighting,
                         plan->is_users && !caller.location
                             ? (struct reason){plan->definition, call->location, false}
                             : caller,
                         callee, &verdict, conclusion);
    }
    conclusion->suspect_reach = MAX(conclusion->suspect_reach, sighting->suspect_reach);
    if (plan->is_users && is_library && (sighting->is_reached || call_is_throw(unit, call)))
        verdict.spared = site->live & ~verdict.live;
    if (verdict.spared)
        keep_reason(run, plan, sighting, verdict.key, caller);
    if (site->live || verdict.live)
        vec_push(&conclusion->verdicts, verdict);
}

/* Most functions of a large program end up so, and then need no variant. */
static bool says_nothing(struct run *run, const struct plan *plan, const verdict_vec *verdicts)
{
    type_mask live = 0;
    VEC_EACH (verdict, verdicts) {
        if (verdict->is_dead || verdict->is_certain || verdict->target_count || verdict->cleared ||
            verdict->promoted)
            return false;
        live |= verdict->live;
    }
    return live == hazards_of_symbol(run->values, definition_symbol(run->values->linkage, plan->definition))
                       .ordinary &&
           !run->minds_callers && !run->is_starved;
}

static struct general conclude(struct run *run, const struct observation *observation, struct reason caller)
{
    bool is_root = observation == run->outermost;
    const struct plan *plan = observation->plan;
    struct conclusion conclusion = {0};
    for (uint32_t i = 0; i < plan->sites.count; i++)
        conclude_site(run, plan, &plan->sites.items[i], &observation->sightings[i], caller, &conclusion);
    for (scope_id scope = 0; scope < plan->cfg.scopes.count && plan->is_users; scope++)
        if (plan->cfg.scopes.items[scope].kind == SCOPE_TRY)
            vec_push(&conclusion.verdicts,
                     (struct verdict){.key = key_of_try(scope), .is_dead = !observation->is_entered[scope]});
    struct general general = {.variant = is_root && says_nothing(run, plan, &conclusion.verdicts)
                                             ? NO_VARIANT
                                             : variant_intern(run->values, plan->definition,
                                                              &conclusion.verdicts, &conclusion.targets),
                              .suspect_reach = conclusion.suspect_reach};
    vec_free(&conclusion.verdicts);
    vec_free(&conclusion.targets);
    return general;
}

struct general observation_conclude(struct run *run, const struct observation *observation)
{
    return conclude(run, observation, (struct reason){NO_ID, 0, false});
}
