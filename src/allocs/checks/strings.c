/* Text that does not fit its block: a terminator or separator left out, or the length of another string. */
#include "allocs/checks/site_check.h"

/* Where the block's string ends at the least, in the blocks that this one dominates. */
struct string_end {
    block_id block;
    struct exact_sum offset;
};

struct string_check {
    struct site_check *site;
    struct exact_reader *reader;
    struct exact_sum room;
    VEC(struct string_end) ends;
};

struct text_write {
    position_id position;
    struct exact_sum needed;
    bool is_limit; /* it is told that it has this much room, and may use less */
};

/* The bytes that the site gets, and in `text` how it asks for them. */
static struct exact_sum requested(struct site_check *site, GString *text)
{
    struct exact_sum sum = {.constant = site->allocator->slack, .is_lost = site->allocator->slack < 0};
    for (uint32_t p = 0; p < site->allocator->part_count; p++) {
        const struct size_part *part = &site->allocator->parts[p];
        struct exact_sum product = {.constant = part->coefficient, .is_lost = part->is_repeated};
        for (uint32_t i = 0; i < MOST_PARAMETERS; i++) {
            if (!(part->arguments >> i & 1))
                continue;
            const struct gim_node *argument = call_argument(site->reader.unit, site->call->node, i);
            struct exact_sum factor = exact_value(&site->reader, argument, site->call->position);
            struct exact_sum next = {.is_lost = product.is_lost || factor.is_lost ||
                                                (product.count && factor.count)};
            exact_add(&next, factor.count ? &factor : &product,
                      factor.count ? product.constant : factor.constant);
            product = next;
            bool is_alone = part->arguments == 1U << i;
            if (!text || (!is_alone && !factor.count && factor.constant == 1))
                continue;
            const char *words = expression_text(&site->reader, argument, site->call->position);
            if (text->len)
                g_string_append(text, part->arguments & ((1U << i) - 1) ? " * " : " + ");
            g_string_append_printf(text, !is_alone && strchr(words, ' ') ? "(%s)" : "%s", words);
        }
        exact_add(&sum, &product, 1);
    }
    return sum;
}

static bool has_role(const struct string_check *check, const struct gim_node *call, enum library_role role)
{
    return call_has_role(check->reader->code, check->reader->unit, call, role);
}

/* The one statement that assigns to a parameter, if it adds `amount` to it; else NO_ID. */
static position_id only_step(struct exact_reader *reader, const struct gim_node *parameter, int64_t amount)
{
    const struct function *function = reader->function;
    uint64_t fingerprint = node_fingerprint(reader->unit, parameter);
    position_id found = NO_ID;
    for (position_id at = 0; at < function->cfg.statements->operand_count; at++) {
        if (function->targets[at] != fingerprint)
            continue;
        if (found != NO_ID || function_statement(function, at)->op != OP_ASSIGN)
            return NO_ID;
        struct exact_sum value =
            exact_value(reader, node_operand(reader->unit, function_statement(function, at), 1), at);
        if (value.is_lost || value.count != 1 || value.constant != amount ||
            value.terms[0].coefficient != 1 ||
            node_fingerprint(reader->unit, value.terms[0].node) != fingerprint)
            return NO_ID;
        found = at;
    }
    return found;
}

/* Of a function like strlcpy, which moves its first parameter on while it counts another down to 0, and then
 * stores a terminator there: that other one. Else NO_ID. */
static uint32_t room_parameter(struct code *code, const struct function *callee)
{
    if (!callee || callee->cfg.statements->operand_count > LIMIT_CALLEE_LENGTH)
        return NO_ID;
    const struct unit *unit = callee->unit;
    const struct gim_node *parameters = function_part(unit, callee->decl, FUNCTION_PARAMETERS);
    const struct gim_node *cursor = node_operand(unit, parameters, 0);
    struct exact_reader reader = exact_reader_of(code, callee);
    position_id step = only_step(&reader, cursor, 1);
    bool terminates = false;
    for (position_id at = step + 1; step != NO_ID && at < callee->cfg.statements->operand_count; at++) {
        const struct gim_node *target = node_operand(unit, function_statement(callee, at), 0);
        const struct gim_node *value =
            without_conversions(unit, node_operand(unit, function_statement(callee, at), 1));
        terminates |= target->op == OP_MEMORY && value->op == OP_INTEGER && !node_integer(unit, value) &&
                      parameter_index(callee, node_operand(unit, target, 0)) == 0 &&
                      callee->blocks[at] != callee->blocks[step];
    }
    uint32_t found = NO_ID;
    VEC_EACH (block, &callee->cfg.blocks) {
        const struct gim_node *test = node_operand(unit, &unit->nodes[block->terminator], 0);
        const struct gim_node *counter = without_conversions(unit, node_operand(unit, test, 0));
        const struct gim_node *limit = without_conversions(unit, node_operand(unit, test, 1));
        if (terminates && block->end == END_IF && (test->op == OP_NOT_EQUAL || test->op == OP_GREATER) &&
            limit->op == OP_INTEGER && !node_integer(unit, limit) &&
            parameter_index(callee, counter) != NO_ID && only_step(&reader, counter, -1) != NO_ID &&
            block_dominates(&reader, cfg_successor(&callee->cfg, block, 0), callee->blocks[step]))
            found = parameter_index(callee, counter);
    }
    exact_reader_free(&reader);
    return found;
}

/* A write of a whole string from `start` on. What an append adds to is the last end that it must come after.
 */
static struct exact_sum write_string(struct string_check *check, position_id position, struct exact_sum start,
                                     const struct exact_sum *length, bool is_appended)
{
    block_id block = check->reader->function->blocks[position];
    if (!is_appended)
        check->ends.count = 0;
    for (uint32_t i = check->ends.count; i-- > 0 && !start.count && !start.constant;)
        if (block_dominates(check->reader, check->ends.items[i].block, block)) {
            start = check->ends.items[i].offset;
            break;
        }
    exact_add(&start, length, 1);
    vec_push(&check->ends, (struct string_end){block, start});
    exact_add(&start, &(struct exact_sum){.constant = 1}, 1);
    return start;
}

/* False if the statement writes no text to the block. */
static bool read_write(struct string_check *check, struct text_write *write)
{
    struct exact_reader *reader = check->reader;
    const struct unit *unit = reader->unit;
    position_id at = write->position;
    const struct gim_node *statement = function_statement(reader->function, at);
    const struct gim_node *target = node_operand(unit, statement, 0);
    bool is_call = statement->op == OP_CALL;
    if (has_role(check, statement, ROLE_STRING_LENGTH))
        return false;
    struct exact_sum start = is_call ? exact_value(reader, call_argument(unit, statement, 0), at)
                                     : exact_address(reader, target, at);
    bool is_ours = exact_rebase(&start, check->site->call->node), is_exact;
    bool is_appended = has_role(check, statement, ROLE_APPENDS_STRING);
    bool is_printed = has_role(check, statement, ROLE_PRINTS_STRING);
    if (is_ours && (is_appended || is_printed || has_role(check, statement, ROLE_COPIES_STRING))) {
        struct exact_sum length = is_printed ? exact_printed(reader, at, &is_exact)
                                             : exact_length(reader, call_argument(unit, statement, 1), at);
        write->needed = write_string(check, at, start, &length, is_appended);
        return true;
    }
    check->ends.count = 0;
    if (!is_ours || (!is_call && type_resolved(unit, target->type)->bits != 8))
        return false;
    struct exact_sum length = {.constant = 1};
    if (is_call) {
        write->is_limit = !has_role(check, statement, ROLE_FILLS_BYTES);
        uint32_t index =
            !write->is_limit || has_role(check, statement, ROLE_COPIES_BOUNDED) ? 2
            : has_role(check, statement, ROLE_PRINTS_BOUNDED)
                ? 1
                : room_parameter(reader->code, call_body(reader->code, code_call(reader->code, statement)));
        if (index == NO_ID)
            return false;
        length = exact_value(reader, call_argument(unit, statement, index), at);
    }
    exact_add(&start, &length, 1);
    write->needed = start;
    return true;
}

/* Whether a branch before the write looks at a length, or at what a call says of that string. */
static bool is_examined(struct string_check *check, const struct exact_term *length, position_id write)
{
    struct exact_reader *reader = check->reader;
    VEC_EACH (block, &reader->function->cfg.blocks) {
        const struct gim_node *test = node_operand(reader->unit, &reader->unit->nodes[block->terminator], 0);
        position_id at = block->first + block->count;
        for (uint32_t side = 0; side < 2 && block->end == END_IF && at < write; side++) {
            struct exact_sum value = exact_value(reader, node_operand(reader->unit, test, side), at);
            if (exact_coefficient(&value, length->atom))
                return true;
            for (uint32_t i = 0; i < value.count; i++) {
                const struct exact_term *term = &value.terms[i];
                for (uint32_t k = 0; term->node->op == OP_CALL && k < call_argument_count(term->node); k++)
                    if (node_fingerprint(reader->unit, call_argument(reader->unit, term->node, k)) ==
                        node_fingerprint(reader->unit, length->node))
                        return true;
            }
        }
    }
    return false;
}

/* A string that the function was given, and so did not cut out of another. */
static bool is_given(struct string_check *check, const struct exact_term *length)
{
    const struct gim_node *root = length->node;
    while (root->op != OP_DECL && root->operand_count)
        root = node_operand(check->reader->unit, root, 0);
    return length->node->op != OP_CALL && parameter_index(check->reader->function, root) != NO_ID &&
           is_entry_value(check->reader, length->node, length->position);
}

/* A block may be sized for the longest of several strings that it holds in turn. */
static bool is_copied_elsewhere(struct string_check *check, const struct exact_term *length,
                                position_id write)
{
    struct exact_reader *reader = check->reader;
    VEC_EACH (at, &check->site->mentions) {
        const struct gim_node *call = function_statement(reader->function, *at);
        for (uint32_t i = 0; *at != write && call->op == OP_CALL && i < call_argument_count(call); i++) {
            struct exact_sum other = exact_length(reader, call_argument(reader->unit, call, i), *at);
            if (exact_coefficient(&other, length->atom))
                return true;
        }
    }
    return false;
}

/* Whether the write needs more than there is, whatever the strings are, or else as much of one string as was
 * allowed for another. `measured` then gets that other one. */
static bool overruns(struct string_check *check, const struct text_write *write,
                     const struct exact_sum *excess, const struct exact_term **measured)
{
    if (excess->is_lost || excess->constant < 0)
        return false;
    if (!excess->count || write->is_limit)
        return !excess->count && excess->constant > 0;
    for (uint32_t i = 0; i < excess->count; i++) {
        if (!excess->terms[i].is_length)
            return false;
        *measured = excess->terms[i].coefficient < 0 ? &excess->terms[i] : *measured;
    }
    for (uint32_t i = 0; i < excess->count; i++)
        if (is_examined(check, &excess->terms[i], write->position) ||
            (*measured && !is_given(check, &excess->terms[i])))
            return false;
    return !*measured || (excess->count == 2 && !excess->constant && (*measured)->coefficient == -1 &&
                          excess->terms[*measured == excess->terms].coefficient == 1 &&
                          (exact_coefficient(&write->needed, (*measured)->atom) ||
                           !is_copied_elsewhere(check, *measured, write->position)));
}

/* The size with the excess added, into the constant that it ends with if it has one. */
static const char *enlarged(struct site_check *site, const char *size, struct exact_sum excess)
{
    const char *last = g_strrstr(size, " + ");
    gint64 constant;
    if (last && g_ascii_string_to_signed(last + strlen(" + "), 10, 0, INT32_MAX, &constant, NULL))
        exact_add(&excess, &(struct exact_sum){.constant = constant}, 1);
    else
        last = size + strlen(size);
    return CHECK_TEXT(site, "%.*s%s", (int)(last - size), size, addends_text(&site->reader, &excess));
}

static void report(struct string_check *check, const struct text_write *write, const struct exact_sum *excess,
                   const struct exact_term *measured)
{
    struct site_check *site = check->site;
    struct exact_reader *reader = check->reader;
    const struct gim_node *statement = function_statement(reader->function, write->position);
    const char *writer =
        statement->op == OP_CALL
            ? CHECK_TEXT(site, "'%s'",
                         expression_text(reader, node_operand(reader->unit, statement, CALL_CALLEE),
                                         write->position))
            : CHECK_TEXT(site, "the store to %s",
                         expression_text(reader, node_operand(reader->unit, statement, 0), write->position));
    g_autoptr(GString) size = g_string_new(NULL);
    requested(site, size);
    const char *message;
    if (measured) {
        const struct exact_term *copied = &excess->terms[measured == excess->terms];
        const char *right = expression_text(reader, copied->node, copied->position);
        const char *wrong = expression_text(reader, measured->node, measured->position);
        message = CHECK_TEXT(
            site,
            "the block is sized for the string '%s' but %s copies '%s'; write strlen(%s) for strlen(%s)",
            wrong, writer, right, right, wrong);
    } else {
        const char *more = addends_text(reader, excess);
        message = CHECK_TEXT(site, "the block has %s bytes but %s %s %s more; allocate %s", size->str, writer,
                             write->is_limit ? "is allowed" : "needs", more + strlen(" + "),
                             enlarged(site, size->str, *excess));
    }
    report_site(site, "alloc-too-small", message,
                (struct step){site->site->location,
                              CHECK_TEXT(site, "'%s' allocates %s bytes", site->site->allocator, size->str)},
                step_at(reader->code, reader->function, write->position,
                        CHECK_TEXT(site, "%s goes past the end", writer)));
}

bool check_string_room(struct site_check *site)
{
    if (!site->mentions.count || site->allocator->is_string || site->allocator->field ||
        site->allocator->out != NO_ID)
        return false;
    struct string_check check = {.site = site, .reader = &site->reader, .room = requested(site, NULL)};
    bool is_reported = false;
    for (uint32_t i = 0; i < site->mentions.count && check.room.count && !check.room.is_lost && !is_reported;
         i++) {
        struct text_write write = {.position = site->mentions.items[i]};
        if (!read_write(&check, &write))
            continue;
        struct exact_sum excess = write.needed;
        exact_add(&excess, &check.room, -1);
        const struct exact_term *measured = NULL;
        is_reported = overruns(&check, &write, &excess, &measured);
        if (is_reported)
            report(&check, &write, &excess, measured);
    }
    vec_free(&check.ends);
    return is_reported;
}
