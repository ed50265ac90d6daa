#include "allocs/profile/claim.h"

static uint64_t bytes_of_type(const struct c_types *types, c_type_id type, const struct allocation_site *site)
{
    const struct c_type *entry = c_type(types, type);
    return type && g_strcmp0(entry->name, site->type) == 0 ? (uint64_t)MAX(entry->bytes, 0) : 0;
}

void claim_site(struct allocs_analysis *analysis, const struct evidence *evidence,
                const struct allocation_site *site)
{
    struct c_types *types = &analysis->code.types;
    const struct size *size = &evidence->size;
    const struct site_part *head = evidence->head;
    c_type_id type = head ? head->type : evidence->use ? evidence->use->type : 0;
    uint64_t each = bytes_of_type(types, type, site);
    struct site_claim claim = {evidence->call, site->location, site->type, site->shape,
                               .is_returned = evidence->uses.is_returned};
    bool is_sure = !size->is_ambiguous && !evidence->is_in_doubt;
    bool is_exact = is_sure && !size->is_inexact && evidence->allocator->slack == 0;
    bool has_whole_head =
        site->shape == SHAPE_OBJECT || (site->shape == SHAPE_TRAILING && each && !c_type_tail(types, type));
    if (is_sure && has_whole_head && !(head && head->is_offset))
        claim.least = each;
    if (is_exact && site->shape == SHAPE_OBJECT && size->has_value && size->value > 0)
        claim.exact = (uint64_t)size->value;
    if (is_exact && site->shape == SHAPE_ARRAY &&
        !(head && (evidence->bytes.varies || evidence->bytes.count)))
        claim.step = each;
    vec_push(&analysis->claims, claim);
}

bool claim_allows(const struct site_claim *claim, uint64_t size, bool is_padded)
{
    if (size < claim->least)
        return false;
    /* Many allocators ask for one byte in place of none. */
    return is_padded || ((!claim->exact || size == claim->exact) &&
                         (!claim->step || size == 1 || size % claim->step == 0));
}

bool wrapper_call_pads(struct allocs_analysis *analysis, const struct allocs_call *call)
{
    const char *name;
    const struct allocator *inner = call_allocator(analysis, call, &name);
    struct size_frame frame = frame_of(call->caller);
    struct block_uses uses;
    uses_follow(&uses, &analysis->code, &frame, call, inner, false);
    bool has_header = uses.has_hidden_header;
    uses_free(&uses);
    evaluate_begin(&analysis->evaluator);
    analysis->evaluator.symbolic = &frame;
    struct size size = evaluate_request(&analysis->evaluator, &frame, call, inner);
    analysis->evaluator.symbolic = NULL;
    return has_header || size.is_inexact || size.is_ambiguous || size.count != 1 || !size.terms[0].parameters;
}
