/* The table of variants. Equal ones have one id, so callers that know the same share a net. */
#include "graph/link/identity.h"
#include "throws/values/state.h"

static const struct verdict nothing_known;

static const struct verdict *find_verdict(const struct values *values, variant_id id, uint64_t key)
{
    const struct variant *variant = &values->variants.items[id];
    for (uint32_t low = variant->first_verdict, high = low + variant->verdict_count; low < high;) {
        const struct verdict *middle = &values->verdicts.items[low + (high - low) / 2];
        if (middle->key == key)
            return middle;
        *(middle->key < key ? &low : &high) = low + (high - low) / 2 + (middle->key < key);
    }
    return &nothing_known;
}

const struct verdict *verdict_of_call(const struct values *values, variant_id variant, block_id block,
                                      uint32_t index)
{
    return find_verdict(values, variant, key_of_call(block, index));
}

const struct verdict *verdict_of_try(const struct values *values, variant_id variant, scope_id scope)
{
    return find_verdict(values, variant, key_of_try(scope));
}

const struct variant_target *verdict_targets(const struct values *values, const struct verdict *verdict)
{
    return verdict->target_count ? &values->targets.items[verdict->first_target] : NULL;
}

struct reason verdict_reason(const struct values *values, definition_id function,
                             const struct verdict *verdict)
{
    uint32_t id = map_get(&values->reason_ids, identity_mix(verdict->key, function));
    return id == NO_ID ? (struct reason){NO_ID, 0, false} : values->reasons.items[id];
}

type_mask variant_live(struct values *values, struct variant_target target)
{
    variant_id variant = target.variant ? target.variant : general_so_far(values, target.definition).variant;
    return variant
               ? values->variants.items[variant].live
               : hazards_of_symbol(values, definition_symbol(values->linkage, target.definition)).ordinary;
}

variant_id variant_intern(struct values *values, definition_id function, const verdict_vec *verdicts,
                          const variant_target_vec *targets)
{
    uint64_t identity = function;
    VEC_EACH (verdict, verdicts) {
        uint64_t words[] = {identity,
                            verdict->key,
                            verdict->is_certain * 4U + verdict->is_dead * 2U + verdict->is_partial,
                            verdict->cleared,
                            verdict->promoted,
                            verdict->target_count
                                ? XXH3_64bits(&targets->items[verdict->first_target],
                                              verdict->target_count * sizeof *targets->items)
                                : 0};
        identity = XXH3_64bits(words, sizeof words);
    }
    variant_id id = map_intern(&values->variant_ids, identity) + 1;
    if (id < values->variants.count)
        return id;
    struct variant variant = {values->verdicts.count, verdicts->count, 0};
    VEC_EACH (verdict, verdicts) {
        variant.live |= verdict->live;
        vec_push(&values->verdicts, *verdict);
        vec_last(&values->verdicts).first_target = values->targets.count;
        for (uint32_t i = 0; i < verdict->target_count; i++)
            vec_push(&values->targets, targets->items[verdict->first_target + i]);
    }
    vec_push(&values->variants, variant);
    return id;
}

/* NULL if the verdict does not list it. */
static const struct variant_target *listed(const struct values *values, const struct verdict *verdict,
                                           definition_id definition)
{
    for (uint32_t i = 0; i < verdict->target_count; i++)
        if (values->targets.items[verdict->first_target + i].definition == definition)
            return &values->targets.items[verdict->first_target + i];
    return NULL;
}

variant_id verdict_variant_of(const struct values *values, const struct verdict *verdict,
                              definition_id target)
{
    return listed(values, verdict, target) ? listed(values, verdict, target)->variant : NO_VARIANT;
}

static bool is_exclusive(const struct verdict *verdict)
{
    return verdict->target_count && !verdict->is_partial;
}

static struct verdict meet_verdicts(struct values *values, struct verdict special, struct verdict general,
                                    variant_target_vec *targets)
{
    if (special.is_dead || general.is_dead)
        return special.is_dead ? special : general;
    bool lists_special = is_exclusive(&special) || (special.target_count && !is_exclusive(&general));
    const struct verdict *first = lists_special ? &special : &general,
                         *second = lists_special ? &general : &special;
    struct verdict both = {.key = special.key,
                           .is_certain = special.is_certain || general.is_certain,
                           .is_partial = first->is_partial,
                           .first_target = targets->count,
                           .others = first->others & (second->is_partial ? second->live : UINT64_MAX),
                           .cleared = special.cleared | general.cleared,
                           .promoted = special.promoted,
                           .spared = special.spared | general.spared};
    both.live = first->target_count ? both.others : special.live & ~general.cleared;
    for (const struct verdict *side = first; side; side = side == first && first->is_partial ? second : NULL)
        for (uint32_t i = 0; i < side->target_count; i++) {
            struct variant_target target = values->targets.items[side->first_target + i];
            if (side == second && listed(values, first, target.definition))
                continue;
            target.variant = variant_meet(values, target.definition,
                                          verdict_variant_of(values, &special, target.definition),
                                          verdict_variant_of(values, &general, target.definition));
            both.live |= variant_live(values, target);
            both.target_count++;
            vec_push(targets, target);
        }
    return both;
}

variant_id variant_meet(struct values *values, definition_id function, variant_id special, variant_id general)
{
    if (!special || !general || special == general)
        return special ? special : general;
    variant_id both = map_get(&values->meets, map_pair(special, general));
    if (both != NO_ID)
        return both;
    verdict_vec verdicts = {0};
    variant_target_vec targets = {0};
    struct variant variant = values->variants.items[special];
    for (uint32_t i = 0; i < variant.verdict_count; i++) {
        struct verdict verdict = values->verdicts.items[variant.first_verdict + i];
        vec_push(&verdicts,
                 meet_verdicts(values, verdict, *find_verdict(values, general, verdict.key), &targets));
    }
    both = variant_intern(values, function, &verdicts, &targets);
    map_set(&values->meets, map_pair(special, general), both);
    vec_free(&verdicts);
    vec_free(&targets);
    return both;
}

variant_id variant_refined(struct values *values, definition_id function, variant_id variant)
{
    variant_id general = general_so_far(values, function).variant;
    variant = variant_meet(values, function, variant, general);
    return variant == general ? NO_VARIANT : variant;
}

static void print_mask(const struct values *values, const char *label, type_mask mask, FILE *stream)
{
    for (uint32_t type; (type = mask_take_type(values, &mask)) != NO_ID;)
        fprintf(stream, ", %s %s", label, values->net->types.types.items[type].name);
}

static void print_at(struct values *values, struct variant_target shown, int indent, FILE *stream)
{
    const struct unit *unit = definition_unit(values->linkage, shown.definition);
    struct variant variant = values->variants.items[shown.variant];
    struct cfg cfg;
    cfg_build(&cfg, unit, values->linkage->definitions.items[shown.definition].decl);
    for (uint32_t i = 0;
         i < variant.verdict_count && values->verdicts.items[variant.first_verdict + i].key < key_of_try(0);
         i++) {
        const struct verdict *verdict = &values->verdicts.items[variant.first_verdict + i];
        const struct gim_node *call =
            cfg_statement(&cfg, &cfg.blocks.items[verdict->key >> 32], (uint32_t)verdict->key);
        decl_id callee = call_direct_callee(unit, call);
        fprintf(stream, "%*sline %u: %s %s", indent, "", unit->locations[call->location].line,
                callee ? unit_string(unit, unit->decls[callee].name) : "a call",
                verdict->is_dead ? "never runs" : "may run");
        print_mask(values, "cannot throw", verdict->cleared, stream);
        print_mask(values, "may throw", verdict->live, stream);
        fputc('\n', stream);
        for (uint32_t j = 0; j < verdict->target_count; j++)
            print_at(values, values->targets.items[verdict->first_target + j], indent + 2, stream);
    }
    cfg_free(&cfg);
}

void variant_print(struct values *values, definition_id function, variant_id variant, FILE *stream)
{
    print_at(values, (struct variant_target){function, variant}, 2, stream);
}
