/* Finds the sizes that disagree with their use. A site gets one finding at most, for its likeliest cause. */
#include "allocs/analysis.h"
#include "base/wrapping.h"

struct check {
    struct allocs_analysis *analysis;
    struct c_types *types;
    const struct evidence *evidence;
    const struct allocation_site *site;
    c_type_id used; /* the type that it is certainly used as, if that is complete and no byte; else 0 */
    const struct block_access *overrun;
    struct size needed; /* by the overrun */
    bool is_spanned;    /* an access or an end pointer takes the size's unknown for bytes */
};

#define TEXT(check, ...) arena_printf(&(check)->analysis->code.arena, __VA_ARGS__)

static int64_t bytes_of(const struct check *check, c_type_id type)
{
    return c_type(check->types, type)->bytes;
}

/* "24 bytes", or "8*n + 4 bytes" with a letter for each value that is not known. */
static const char *amount(const struct check *check, const struct size *size)
{
    if (size->has_value)
        return TEXT(check, "%" G_GINT64_FORMAT " byte%s", size->value, size->value == 1 ? "" : "s");
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t constant = 0;
    for (uint32_t i = 0; i < size->count; i++) {
        const struct size_term *term = &size->terms[i];
        int64_t bytes = term_bytes(check->types, term);
        uint32_t letter = 0;
        for (uint32_t k = 0;
             k < check->evidence->size.count && check->evidence->size.terms[k].atom != term->atom; k++)
            letter += check->evidence->size.terms[k].atom != 0;
        if (!term->atom)
            constant += bytes;
        else
            g_string_append_printf(text, bytes == 1 ? "%s%c" : "%s%c*%" G_GINT64_FORMAT,
                                   text->len ? " + " : "", atom_letter(letter), bytes);
    }
    if (constant)
        g_string_append_printf(text, " %c %" G_GINT64_FORMAT, constant < 0 ? '-' : '+',
                               constant < 0 ? -constant : constant);
    return TEXT(check, "%s bytes", text->str);
}

static const char *right_size(const struct check *check)
{
    const struct evidence *evidence = check->evidence;
    return evidence->uses.holder ? TEXT(check, "sizeof *%s", evidence->uses.holder)
                                 : TEXT(check, "sizeof(%s)", evidence->use->spelling);
}

static const char *usage(const struct check *check)
{
    return TEXT(check, "is used as '%s' (%" G_GINT64_FORMAT " bytes)",
                c_type(check->types, check->used)->name, bytes_of(check, check->used));
}

static void report(const struct check *check, const char *rule, const char *message)
{
    const struct evidence *evidence = check->evidence;
    /* Members that were not searched might have made the types agree. */
    if (check->types->spent)
        return;
    struct finding finding = {.location = check->site->location,
                              .rule = rule,
                              .message = message,
                              .function = check->site->function};
    vec_push(&finding.path,
             (struct step){finding.location, TEXT(check, "'%s' allocates %s", check->site->allocator,
                                                  amount(check, &evidence->size))});
    if (check->used) {
        id_vec hops = {0};
        for (hop_id hop = evidence->use->hop; hop != NO_ID; hop = evidence->uses.hops.items[hop].previous)
            vec_push(&hops, hop);
        while (hops.count) {
            const struct use_hop *hop = &evidence->uses.hops.items[vec_pop(&hops)];
            vec_push(&finding.path,
                     (struct step){hop->location, TEXT(check, "'%s' holds the block", hop->name)});
        }
        vec_free(&hops);
        vec_push(&finding.path, (struct step){evidence->use->location, TEXT(check, "it %s", usage(check))});
    }
    if (check->overrun) {
        const struct function *function = check->overrun->frame->function;
        struct location location =
            linkage_location(check->analysis->code.linkage, function->unit_index,
                             function_statement(function, check->overrun->position)->location);
        vec_push(&finding.path,
                 (struct step){location, TEXT(check, "this needs %s", amount(check, &check->needed))});
    }
    vec_push(&check->analysis->findings, finding);
}

static bool follows_at_once(const struct block_access *first, const struct block_access *second)
{
    return first && first->string && first->frame == second->frame &&
           first->frame->function->blocks[first->position] ==
               first->frame->function->blocks[second->position];
}

/* A block for one object, with no count at all, that a loop goes through element by element. */
static bool counts_past_one(const struct check *check, const struct block_access *access)
{
    const struct evidence *evidence = check->evidence;
    return check->used && evidence->head && evidence->size.has_value && !evidence->size.is_inexact &&
           evidence->size.value == bytes_of(check, check->used) && access->frame->depth == 0 &&
           access->length == evidence->size.value && !check->needed.has_value && !check->needed.is_unset &&
           is_in_counting_loop(&check->analysis->evaluator, access);
}

static bool shares_byte_count(const struct check *check, const struct size *extent)
{
    const struct size *size = &check->evidence->size;
    for (uint32_t i = 0; i < size->count && !extent->divisor; i++) {
        const struct size_term *term = &size->terms[i];
        int64_t bytes = 0;
        for (uint32_t k = 0; k < extent->count; k++)
            if (extent->terms[k].atom == term->atom)
                bytes = wrapping_sum(bytes, term_bytes(check->types, &extent->terms[k]));
        if (term->atom && !term->unit && term->coefficient == bytes)
            return true;
    }
    return false;
}

static void find_overrun(struct check *check)
{
    const struct evidence *evidence = check->evidence;
    if (evidence->allocator->slack < 0)
        return;
    struct size slack = size_constant(evidence->allocator->slack);
    struct size room = size_binary(check->types, OP_ADD, &evidence->size, &slack);
    const struct block_access *previous = NULL;
    VEC_EACH (access, &evidence->uses.accesses) {
        evaluate_begin(&check->analysis->evaluator);
        struct size extent = access_extent(&check->analysis->evaluator, access);
        if (access->is_appended && follows_at_once(previous, access)) {
            struct size terminator = size_constant(1);
            extent = size_binary(check->types, OP_SUBTRACT, &extent, &terminator);
            extent = size_binary(check->types, OP_ADD, &check->needed, &extent);
        }
        check->needed = extent;
        previous = access;
        budget_set_report(extent.spent, check->analysis->monitor, evidence->call->caller->definition);
        check->is_spanned |= shares_byte_count(check, &extent);
        if (!extent.spent &&
            (size_exceeds(check->types, &check->needed, &room) || counts_past_one(check, access)) &&
            !(room.has_value && access_is_guarded(&check->analysis->evaluator, &evidence->uses, access))) {
            check->overrun = access;
            return;
        }
    }
}

/* Whether each term is a whole number of the used type, as `3 * n * sizeof(float)` is of a vector. */
static bool is_multiple(const struct check *check)
{
    const struct size *size = &check->evidence->size;
    for (uint32_t i = 0; i < size->count; i++)
        if (term_bytes(check->types, &size->terms[i]) % bytes_of(check, check->used) && size->terms[i].atom)
            return false;
    return !size->has_value || size->value % bytes_of(check, check->used) == 0;
}

/* A copy of an object, which is handed on under another pointer type that nothing looks through. */
static bool is_opaque_copy(const struct check *check)
{
    const struct evidence *evidence = check->evidence;
    const struct unit *unit = evidence->call->caller->unit;
    if (!evidence->head || evidence->uses.is_dereferenced || evidence->uses.holder || evidence->uses.spent ||
        !c_type_is_record(check->types, evidence->head->type))
        return false;
    for (uint32_t i = CALL_FIRST_ARGUMENT; i < evidence->call->node->operand_count; i++) {
        const struct gim_node *source =
            without_conversions(unit, node_operand(unit, evidence->call->node, i));
        if (i - CALL_FIRST_ARGUMENT != evidence->allocator->old &&
            c_type_of(check->types, unit, type_pointee(unit, source->type)) == evidence->head->type)
            return true;
    }
    return false;
}

static bool check_named_type(const struct check *check)
{
    const struct evidence *evidence = check->evidence;
    struct c_types *types = check->types;
    const struct site_part *head = evidence->head;
    if (!head || c_type_is_byte(types, c_type_innermost(types, head->type)) ||
        types_agree(types, head->type, check->used))
        return false;
    /* A type that starts with the sized one, where more was added or a whole number of them fits. */
    bool has_more = evidence->part_count > 1 || evidence->bytes.varies ||
                    (evidence->size.has_value && evidence->size.value >= bytes_of(check, check->used));
    bool is_pointer = c_type_kind(types, head->type) == TYPE_POINTER;
    bool is_own_pointer =
        is_pointer && c_type_starts_with(types, c_type_target(types, head->type), check->used);
    bool is_beginning =
        c_type_starts_with(types, check->used, head->type) || c_type_extends(types, check->used, head->type);
    if (is_beginning && !is_own_pointer && (has_more || is_multiple(check)))
        return false;
    report(check, is_pointer ? "alloc-pointer-size" : "alloc-wrong-type",
           TEXT(check, "the block is sized for %s'%s' (%" G_GINT64_FORMAT " bytes) but %s; write %s",
                is_pointer ? "the pointer " : "", c_type(types, head->type)->name,
                bytes_of(check, head->type), usage(check), right_size(check)));
    return true;
}

static bool check_one_fits(const struct check *check)
{
    const struct evidence *evidence = check->evidence;
    const struct size *size = &evidence->size;
    /* A header may be allocated without its tail, and a union with one member's size. */
    bool may_be_short = (evidence->head && evidence->head->is_offset) ||
                        c_type_tail(check->types, check->used) ||
                        (c_type_kind(check->types, check->used) == TYPE_UNION && evidence->head);
    if (!size->has_value || size->value <= 0 ||
        size->value + MAX(evidence->allocator->slack, 0) >= bytes_of(check, check->used) ||
        (may_be_short && evidence->head))
        return false;
    report(check, "alloc-too-small",
           TEXT(check, "the block has %s but %s; write %s", amount(check, size), usage(check),
                right_size(check)));
    return true;
}

static bool is_divided(const struct unit *unit, const struct gim_node *node, uint64_t fingerprint)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (is_divided(unit, node_operand(unit, node, i), fingerprint))
            return true;
    return (node->op == OP_DIVIDE || node->op == OP_REMAINDER) &&
           without_conversions(unit, node_operand(unit, node, 1))->op == OP_SIZEOF &&
           node_fingerprint(unit, node_operand(unit, node, 0)) == fingerprint;
}

static bool is_byte_count_of(const struct code *code, const struct unit *unit, const struct gim_node *call,
                             uint64_t fingerprint)
{
    if (call_has_role(code, unit, call, ROLE_COUNTS_BYTES))
        return node_fingerprint(unit, call_argument(unit, call, 2)) == fingerprint;
    for (uint32_t i = 1; i <= 2 && call_has_role(code, unit, call, ROLE_COUNTS_ITEMS); i++)
        if (node_fingerprint(unit, call_argument(unit, call, i)) == fingerprint &&
            node_integer(unit, without_conversions(unit, call_argument(unit, call, 3 - i))) == 1)
            return true;
    return false;
}

static bool is_scaled_by(const struct unit *unit, const struct gim_node *node, uint64_t fingerprint,
                         int64_t bytes)
{
    for (uint32_t i = 0; i < node->operand_count; i++) {
        const struct gim_node *factor = without_conversions(unit, node_operand(unit, node, i));
        if (is_scaled_by(unit, factor, fingerprint, bytes) ||
            (node->op == OP_MULTIPLY && factor->op == OP_SIZEOF &&
             node_operand(unit, factor, 0)->op == OP_INTEGER &&
             node_integer(unit, node_operand(unit, factor, 0)) == bytes &&
             node_fingerprint(unit, node_operand(unit, node, 1 - i)) == fingerprint))
            return true;
    }
    return false;
}

/* Whether the function multiplies the whole size by that of `type` elsewhere, whatever its name suggests. */
static bool is_count_elsewhere(const struct check *check, c_type_id type)
{
    const struct evidence *evidence = check->evidence;
    const struct function *function = evidence->call->caller;
    for (uint32_t i = 0;
         i < MOST_PARAMETERS && evidence->size.tag == TAG_NONE && !evidence->size.has_sized_source; i++) {
        if (evidence->allocator->parts[0].arguments != 1U << i)
            continue;
        uint64_t fingerprint =
            node_fingerprint(function->unit, call_argument(function->unit, evidence->call->node, i));
        for (position_id at = 0; at < function->cfg.statements->operand_count; at++)
            if (is_scaled_by(function->unit, function_statement(function, at), fingerprint,
                             bytes_of(check, type)))
                return true;
    }
    return false;
}

/* Whether the function treats one of the allocator's arguments as a number of bytes elsewhere. */
static bool is_bytes_elsewhere(const struct code *code, const struct evidence *evidence)
{
    const struct function *function = evidence->call->caller;
    for (uint32_t i = 0; i < MOST_PARAMETERS; i++) {
        const struct gim_node *argument =
            without_conversions(function->unit, call_argument(function->unit, evidence->call->node, i));
        if (!(evidence->allocator->parts[0].arguments >> i & 1) || argument->op == OP_INTEGER)
            continue;
        uint64_t fingerprint = node_fingerprint(function->unit, argument);
        for (position_id at = 0; at < function->cfg.statements->operand_count; at++)
            if (is_divided(function->unit, function_statement(function, at), fingerprint) ||
                is_byte_count_of(code, function->unit, function_statement(function, at), fingerprint))
                return true;
    }
    return false;
}

/* Whether a value that is no number of bytes stands where elements of `type` should be counted. */
static bool has_bare_count(const struct check *check, c_type_id type)
{
    const struct size *size = &check->evidence->size;
    /* An allocator's own factor may be the width of an element. */
    if (check->is_spanned || check->evidence->allocator->parts[0].is_repeated ||
        is_bytes_elsewhere(&check->analysis->code, check->evidence))
        return false;
    bool is_count = is_count_elsewhere(check, type);
    for (uint32_t i = 0; i < size->count; i++) {
        const struct size_term *term = &size->terms[i];
        if (term->atom && (!term->unit || c_type_is_byte(check->types, term->unit)) &&
            (!term->is_bytes || term->unit || is_count) && term->coefficient % bytes_of(check, type))
            return true;
    }
    return false;
}

/* An offsetof says exactly where the flexible array starts, so what is added to it counts that array. */
static bool check_tail(const struct check *check)
{
    const struct evidence *evidence = check->evidence;
    c_type_id element = c_type_tail(check->types, check->used);
    if (!evidence->head || !evidence->head->is_offset || evidence->part_count > 1 ||
        bytes_of(check, element) <= 1 || !has_bare_count(check, element))
        return false;
    const char *name = c_type(check->types, element)->name;
    report(check, "alloc-unscaled",
           TEXT(check,
                "the count is never scaled: the block has %s but ends in an array of '%s' (%" G_GINT64_FORMAT
                " bytes each); write count * sizeof(%s)",
                amount(check, &evidence->size), name, bytes_of(check, element), name));
    return true;
}

static bool check_scale(const struct check *check)
{
    const struct evidence *evidence = check->evidence;
    const struct size *size = &evidence->size;
    bool is_scaled =
        evidence->head && !c_type_is_byte(check->types, c_type_innermost(check->types, evidence->head->type));
    bool is_array = !c_type_tail(check->types, check->used) &&
                    (evidence->uses.is_subscripted || !c_type_is_record(check->types, check->used));
    if (is_scaled) {
        bool has_bytes = evidence->bytes.varies || evidence->bytes.count > 0;
        bool is_slip = check->overrun
                           ? has_bytes && !c_type_tail(check->types, check->used)
                           : is_array && size->has_bare_factor && has_bare_count(check, check->used);
        if (is_slip)
            report(check, "alloc-partly-scaled",
                   TEXT(check,
                        "only part of the count is scaled: the block has %s but %s; write (count) * %s",
                        amount(check, size), usage(check), right_size(check)));
        return is_slip;
    }
    if (!check->overrun && is_viewed_as_words(check->types, evidence))
        return false;
    bool is_odd = size->has_value && !is_multiple(check);
    if (!(is_array && (check->overrun ? !is_multiple(check) || size->has_value
                                      : is_odd || has_bare_count(check, check->used))))
        return false;
    report(check, "alloc-unscaled",
           TEXT(check, "the count is never scaled: the block has %s but %s; write count * %s",
                amount(check, size), usage(check), right_size(check)));
    return true;
}

void judge_size(struct allocs_analysis *analysis, const struct evidence *evidence,
                const struct allocation_site *site)
{
    struct check check = {
        .analysis = analysis, .types = &analysis->code.types, .evidence = evidence, .site = site};
    const struct use *use = evidence->use;
    if (evidence->size.is_ambiguous || evidence->allocator->is_string)
        return;
    /* A use that was not reached might be the one that the size names. */
    bool is_settled = !evidence->uses.may_lack_types ||
                      (use && evidence->head && types_agree(check.types, evidence->head->type, use->type));
    if (use && use->is_certain && is_settled && bytes_of(&check, use->type) > 1)
        check.used = use->type;
    if (is_opaque_copy(&check))
        check.used = 0;
    find_overrun(&check);
    if (check.used &&
        (check_named_type(&check) || check_one_fits(&check) || check_tail(&check) || check_scale(&check)))
        return;
    if (check.overrun)
        report(&check, "alloc-too-small",
               TEXT(&check, "the block has %s but an access needs %s; allocate that much",
                    amount(&check, &evidence->size), amount(&check, &check.needed)));
}
