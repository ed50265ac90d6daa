#include "allocs/uses/uses.h"

#include "allocs/wrappers/containers.h"
#include "base/wrapping.h"
#include "graph/link/identity.h"

/* How a value relates to the block. */
struct view {
    bool is_block;
    bool is_inside; /* it points past the start */
    bool is_typed;  /* a use has been recorded on the way */
    bool is_recast; /* cast on to another struct, which a test of the block's kind usually guards */
    bool is_remote; /* in a callee, which may serve other kinds of block as well */
    bool is_shared; /* it has been in a `void *` field or global that holds other blocks too */
    bool is_tested; /* a test of some number lies on the way */
    bool is_stale;  /* a callee may have put another block in the holder */
    hop_id hop;
    uint32_t use;   /* in `uses.types`, if it is typed */
    int64_t header; /* the bytes that it points past, if it is inside and they are known; else 0 */
};

/* Storage that holds the block from a position on. */
struct holder {
    const struct size_frame *frame;
    const struct gim_node *storage;
    uint64_t fingerprint;
    block_id block;
    position_id position;
    struct view view;
};

struct use_follower {
    struct block_uses *uses;
    struct code *code;
    const struct size_frame *top;
    position_id start; /* the allocation's position */
    bool into_callers;
    unsigned steps;
    VEC(struct holder) pending;
    struct map visited;

    struct holder now;
    const struct unit *unit;
};

static struct location location_now(const struct use_follower *follower)
{
    const struct function *function = follower->now.frame->function;
    return linkage_location(follower->code->linkage, function->unit_index,
                            function_statement(function, follower->now.position)->location);
}

static void hold(struct use_follower *follower, struct holder holder)
{
    assert(holder.block < holder.frame->function->cfg.blocks.count);
    holder.fingerprint = node_fingerprint(holder.frame->function->unit, holder.storage);
    uint64_t key = identity_mix(identity_mix(holder.fingerprint, (uintptr_t)holder.frame),
                                map_pair(holder.block, holder.position));
    if (map_add(&follower->visited, identity_mix(key, 2U * holder.view.is_inside + holder.view.is_typed)))
        vec_push(&follower->pending, holder);
}

static void hold_after(struct use_follower *follower, const struct size_frame *frame, position_id position,
                       const struct gim_node *storage, struct view view)
{
    if (storage->op != OP_NONE)
        hold(follower,
             (struct holder){frame, storage, 0, frame->function->blocks[position], position + 1, view});
}

static void add_use(struct use_follower *follower, const struct unit *unit, type_id type, struct use use)
{
    use.type = c_type_of(&follower->code->types, unit, type);
    use.spelling = c_type_spelling(&follower->code->types, unit, type);
    vec_push(&follower->uses->types, use);
}

/* A cast down to a derived struct that no test guards says what the block is meant to be. */
static bool is_plain_downcast(struct use_follower *follower, struct view view, type_id type)
{
    if (!view.is_typed || view.is_inside || view.is_recast || view.is_tested ||
        follower->now.frame != follower->top)
        return false;
    struct c_types *types = &follower->code->types;
    c_type_id base = follower->uses->types.items[view.use].type;
    c_type_id derived = c_type_of(types, follower->unit, type);
    return c_type_kind(types, base) == TYPE_STRUCT && c_type_kind(types, derived) == TYPE_STRUCT &&
           c_type(types, derived)->bytes > c_type(types, base)->bytes &&
           (c_type_starts_with(types, derived, base) || c_type_extends(types, derived, base));
}

/* A struct that the allocating function casts a block on to may be the one that it was sized for, as where a
 * free list's link lends its pointer. A smaller one would only be a part of what the first use needs. */
static void note_recast(struct use_follower *follower, struct view view, type_id type)
{
    struct c_types *types = &follower->code->types;
    c_type_id first = follower->uses->types.items[view.use].type;
    c_type_id second = c_type_of(types, follower->unit, type);
    if (follower->now.frame == follower->top && !view.is_inside && first != second &&
        c_type_kind(types, first) == TYPE_STRUCT &&
        c_type(types, second)->bytes >= c_type(types, first)->bytes)
        add_use(follower, follower->unit, type,
                (struct use){.location = location_now(follower), .hop = view.hop});
}

/* A byte view leaves the way open for a real type. */
static struct view use_as(struct use_follower *follower, struct view view, type_id type)
{
    const struct gim_type *entry = type_resolved(follower->unit, type);
    if (is_plain_downcast(follower, view, type)) {
        struct use *use = &follower->uses->types.items[view.use];
        use->type = c_type_of(&follower->code->types, follower->unit, type);
        use->spelling = c_type_spelling(&follower->code->types, follower->unit, type);
        use->location = location_now(follower);
        follower->uses->holder = NULL;
        return view;
    }
    if (view.is_typed && entry->kind == TYPE_STRUCT) {
        note_recast(follower, view, type);
        view.is_recast = true;
    }
    if (view.is_typed || view.is_inside || entry->kind == TYPE_VOID || entry->kind == TYPE_FUNCTION)
        return view;
    add_use(follower, follower->unit, type,
            (struct use){.location = location_now(follower), .hop = view.hop, .is_certain = !view.is_remote});
    view.is_typed = !c_type_is_byte(&follower->code->types, vec_last(&follower->uses->types).type);
    view.use = follower->uses->types.count - 1;
    return view;
}

static void add_access(struct use_follower *follower, struct block_access access)
{
    /* What a loop does before the allocation, it does to an earlier block. */
    if (follower->now.frame == follower->top && follower->now.position < follower->start)
        return;
    access.frame = follower->now.frame;
    access.position = follower->now.position;
    access.is_stale = follower->now.view.is_stale;
    vec_push(&follower->uses->accesses, access);
}

static struct view visit(struct use_follower *follower, const struct gim_node *node);

static int64_t bytes_of(const struct unit *unit, type_id type)
{
    uint64_t bits = type_resolved(unit, type)->bits;
    return bits == GIM_UNKNOWN_SIZE ? 0 : (int64_t)(bits / 8);
}

/* The value of an offset that is written as a constant; else 0. */
static int64_t written_offset(const struct unit *unit, const struct gim_node *node)
{
    node = without_conversions(unit, node);
    if (node->op == OP_MULTIPLY)
        return wrapping_product(written_offset(unit, node_operand(unit, node, 0)),
                                written_offset(unit, node_operand(unit, node, 1)));
    if (node->op == OP_SIZEOF || node->op == OP_OFFSETOF)
        node = node_operand(unit, node, 0);
    return node->op == OP_INTEGER && node_integer(unit, node) <= INT32_MAX ? node_integer(unit, node) : 0;
}

/* The view of a pointer sum, given that of its pointer. `header + 1` finds a payload and is no subscript. */
static struct view step_inside(struct use_follower *follower, struct view view, const struct gim_node *sum,
                               bool is_accessed)
{
    const struct unit *unit = follower->unit;
    type_id element = type_pointee(unit, sum->type);
    int64_t each = bytes_of(unit, element);
    view.header = view.is_inside ? 0 : written_offset(unit, node_operand(unit, sum, 1));
    if (view.is_block && !view.is_inside) {
        bool is_payload = !is_accessed && view.header == each && unit->types[element].kind == TYPE_STRUCT;
        follower->uses->is_subscripted |= each > 1 && !is_payload;
        follower->uses->has_byte_steps |= each == 1;
    }
    view.is_inside = true;
    return view;
}

/* The view of a storage's address. */
static struct view visit_storage(struct use_follower *follower, const struct gim_node *storage,
                                 bool is_accessed)
{
    const struct unit *unit = follower->unit;
    const struct gim_node *base = node_operand(unit, storage, 0);
    if (storage->op == OP_MEMORY) {
        struct view view = visit(follower, base->op == OP_POINTER_ADD ? node_operand(unit, base, 0) : base);
        follower->uses->is_dereferenced |= view.is_block && view.is_typed;
        if (view.is_block)
            vec_push(
                &follower->uses->reads,
                (struct holder_event){follower->now.frame, follower->now.position, follower->now.storage});
        if (base->op != OP_POINTER_ADD)
            return view;
        visit(follower, node_operand(unit, base, 1));
        if (view.is_block && !view.is_inside && !view.is_recast && is_accessed)
            add_access(follower, (struct block_access){.length = bytes_of(unit, storage->type),
                                                       .offset = node_operand(unit, base, 1),
                                                       .scale = 1});
        return step_inside(follower, view, base, is_accessed);
    }
    if (storage->op != OP_FIELD && storage->op != OP_INDEX)
        return (struct view){0};
    if (storage->op == OP_INDEX && base->op == OP_FIELD && node_operand(unit, base, 0)->op == OP_MEMORY &&
        is_accessed) {
        struct view view = visit_storage(follower, node_operand(unit, base, 0), true);
        int64_t element = bytes_of(unit, storage->type);
        if (view.is_block && !view.is_inside && !view.is_recast)
            add_access(follower, (struct block_access){.start = unit->members[base->ref].offset / 8,
                                                       .length = element,
                                                       .offset = node_operand(unit, storage, 1),
                                                       .scale = element});
        view.is_inside = true;
        return view;
    }
    uint32_t known = follower->uses->accesses.count;
    struct view view = visit_storage(follower, base, is_accessed);
    if (storage->op == OP_FIELD && !view.is_inside)
        view.header = unit->members[storage->ref].offset / 8;
    /* The last element may be a sentinel, with room for its first members only. */
    if (storage->op == OP_FIELD && base->op == OP_MEMORY && view.is_block &&
        follower->uses->accesses.count > known) {
        struct block_access *access = &vec_last(&follower->uses->accesses);
        int64_t end = unit->members[storage->ref].offset / 8 + bytes_of(unit, storage->type);
        if (access->offset == node_operand(unit, node_operand(unit, base, 0), 1))
            access->spared = MAX(access->length - end, 0);
    }
    view.is_inside |= storage->op == OP_INDEX || unit->members[storage->ref].offset != 0;
    return view;
}

/* `&((union u *)p)->member` is a cast to the member's type. Returns p, or NULL. */
static const struct gim_node *union_cast(const struct unit *unit, const struct gim_node *storage)
{
    const struct gim_node *whole = storage;
    while (whole->op == OP_FIELD &&
           type_resolved(unit, node_operand(unit, whole, 0)->type)->kind == TYPE_UNION)
        whole = node_operand(unit, whole, 0);
    bool is_cast =
        whole != storage && whole->op == OP_MEMORY && node_operand(unit, whole, 0)->op == OP_CONVERT;
    return is_cast ? without_conversions(unit, node_operand(unit, whole, 0)) : NULL;
}

static struct view visit(struct use_follower *follower, const struct gim_node *node)
{
    const struct unit *unit = follower->unit;
    if (node->op == follower->now.storage->op && node->ref == follower->now.storage->ref &&
        node_fingerprint(unit, node) == follower->now.fingerprint)
        return follower->now.view;
    const struct gim_node *first = node_operand(unit, node, 0);
    if (op_table[node->op].role == ROLE_STORAGE) {
        visit_storage(follower, node, true);
        return (struct view){0};
    }
    if (node->op == OP_ADDRESS && !union_cast(unit, first))
        return visit_storage(follower, first, false);
    struct view view = node->operand_count
                           ? visit(follower, node->op == OP_ADDRESS ? union_cast(unit, first) : first)
                           : (struct view){0};
    for (uint32_t i = 1; i < node->operand_count; i++)
        visit(follower, node_operand(unit, node, i));
    if (!view.is_block)
        return view;
    if (node->op == OP_ADDRESS)
        return use_as(follower, view, first->type);
    if (node->op == OP_CONVERT)
        return type_pointee(unit, node->type)
                   ? use_as(follower, view, type_resolved(unit, node->type)->target)
                   : view;
    /* Even a pointer that is only compared may go no further than the block's end. */
    if (node->op == OP_POINTER_ADD && !view.is_inside && !view.is_recast)
        add_access(follower, (struct block_access){.offset = node_operand(unit, node, 1), .scale = 1});
    if (node->op == OP_POINTER_ADD)
        return step_inside(follower, view, node, false);
    view.is_block = node->op == OP_ADD || node->op == OP_BIT_AND;
    view.header = 0;
    view.is_inside = true;
    return view;
}

/* The stores to a field or global of anything but a constant. */
static unsigned count_stores(const struct code *code, uint64_t key)
{
    unsigned stores = 0;
    MULTIMAP_EACH (at, &code->stores_by_key, key) {
        const struct store *store = &code->stores.items[multimap_value(&code->stores_by_key, at)];
        stores +=
            without_conversions(&code->linkage->units[store->unit_index], store->value)->op != OP_INTEGER;
    }
    return stores;
}

/* A `void *` field has the types that the program reads it as. */
static void read_elsewhere(struct use_follower *follower, uint64_t key, struct view view)
{
    const struct code *code = follower->code;
    unsigned stores = count_stores(code, key);
    MULTIMAP_EACH (at, &code->readings_by_key, key) {
        const struct code_reading *reading =
            &code->readings.items[multimap_value(&code->readings_by_key, at)];
        add_use(
            follower, &code->linkage->units[reading->unit_index], reading->type,
            (struct use){.location = linkage_location(code->linkage, reading->unit_index, reading->location),
                         .hop = view.hop,
                         .is_certain = stores == 1 && !view.is_remote});
    }
}

static void store_in(struct use_follower *follower, const struct gim_node *target, struct view view)
{
    const struct unit *unit = follower->unit;
    const struct size_frame *frame = follower->now.frame;
    struct block_uses *uses = follower->uses;
    const char *name = storage_name(unit, target);
    if (*name && !view.is_typed) {
        vec_push(&uses->hops, (struct use_hop){location_now(follower), name, view.hop});
        view.hop = uses->hops.count - 1;
    }
    if (!uses->holder && view.is_typed && !view.is_inside && frame == follower->top &&
        target->op == OP_DECL && *name)
        uses->holder = name;
    const struct gim_node *pointer = without_conversions(unit, node_operand(unit, target, 0));
    if (frame == follower->top && target->op == OP_MEMORY &&
        parameter_index(frame->function, pointer) != NO_ID) {
        uses->out = parameter_index(frame->function, pointer);
        uses->has_hidden_header |= view.is_inside;
    }
    /* What follows a header has another type; under the same one it is the next element. */
    uses->is_subscripted |= view.is_typed && view.header > 0 &&
                            c_type_of(&follower->code->types, unit, type_pointee(unit, target->type)) ==
                                uses->types.items[view.use].type;
    if (frame == follower->top && !view.is_inside && owning_parameter(frame->function, target) != NO_ID)
        uses->field = target;
    uint64_t key = view.is_inside ? 0 : storage_key(follower->code, frame->unit_index, target, false);
    uses->is_subscripted |= key && map_get(&follower->code->subscripted, key) != NO_ID;
    if (key && unit->types[type_pointee(unit, target->type)].kind == TYPE_VOID) {
        view.is_shared = count_stores(follower->code, key) > 1;
        if (!view.is_typed)
            read_elsewhere(follower, key, view);
    } else {
        view.is_shared &= unit->types[type_pointee(unit, target->type)].kind == TYPE_VOID;
    }
    hold_after(follower, frame, follower->now.position, target, view);
}

/* The C library's functions that fill their first argument and return it. */
static bool pass_to_library(struct use_follower *follower, const struct gim_node *call, uint32_t index,
                            struct view view)
{
    const struct code *code = follower->code;
    const struct unit *unit = follower->unit;
    if (index != 0)
        return false;
    bool has_length = call_has_role(code, unit, call, ROLE_FILLS_BYTES);
    bool is_appended = call_has_role(code, unit, call, ROLE_APPENDS_STRING);
    bool has_string = is_appended || call_has_role(code, unit, call, ROLE_COPIES_STRING);
    if (!has_length && !has_string && !call_has_role(code, unit, call, ROLE_APPENDS_PART))
        return false;
    bool is_placed = !view.is_inside || (view.header > 0 && !view.is_recast && !is_appended);
    if (is_placed && has_length)
        add_access(follower, (struct block_access){
                                 .start = view.header, .offset = call_argument(unit, call, 2), .scale = 1});
    else if (is_placed && has_string)
        add_access(follower, (struct block_access){.start = view.header,
                                                   .string = call_argument(unit, call, 1),
                                                   .is_appended = is_appended});
    hold_after(follower, follower->now.frame, follower->now.position, node_operand(unit, call, CALL_RESULT),
               view);
    return true;
}

static void give_up(struct block_uses *uses, enum budget budget, struct view view)
{
    uses->spent |= budget_set_of(budget);
    uses->may_lack_types |= !view.is_typed && !view.is_inside;
}

static void pass_on(struct use_follower *follower, const struct gim_node *node, uint32_t index,
                    struct view view)
{
    const struct size_frame *frame = follower->now.frame;
    const struct allocs_call *call = code_call(follower->code, node);
    struct function *callee = call_body(follower->code, call);
    type_id passed = type_pointee(follower->unit, call_argument(follower->unit, node, index)->type);
    follower->uses->is_text |= !callee && !view.is_inside && bytes_of(follower->unit, passed) == 1 &&
                               follower->unit->types[passed].kind == TYPE_INTEGER;
    if (pass_to_library(follower, node, index, view) || !callee || callee->wrapper)
        return;
    const struct gim_node *parameter =
        node_operand(callee->unit, function_part(callee->unit, callee->decl, FUNCTION_PARAMETERS), index);
    if (parameter->op == OP_NONE ||
        !map_add(&follower->visited, identity_mix((uintptr_t)node, identity_mix((uintptr_t)frame, index))))
        return;
    bool is_too_deep = frame->depth >= LIMIT_USE_CALL_DEPTH;
    if (is_too_deep || callee->cfg.statements->operand_count > LIMIT_CALLEE_LENGTH) {
        /* A pointer past the start gives neither a type nor an access, and matters only if it comes back. */
        if (!view.is_inside ||
            type_pointee(follower->unit, node_operand(follower->unit, node, CALL_RESULT)->type))
            give_up(follower->uses, is_too_deep ? BUDGET_USE_CALL_DEPTH : BUDGET_CALLEE_LENGTH, view);
        return;
    }
    struct size_frame *inner = arena_new(&follower->uses->frames, struct size_frame, 1);
    *inner = (struct size_frame){callee, callee->unit_index, call, frame, frame->depth + 1};
    view.is_remote |= callee->callers.count > 1;
    hold(follower, (struct holder){inner, parameter, 0, 0, callee->cfg.blocks.items[0].first, view});
}

static void hand_back(struct use_follower *follower, struct view view)
{
    const struct size_frame *frame = follower->now.frame;
    if (frame->call) {
        view.is_remote = false;
        hold_after(follower, frame->caller, frame->call->position,
                   node_operand(frame->call->caller->unit, frame->call->node, CALL_RESULT), view);
        return;
    }
    if (frame == follower->top) {
        follower->uses->is_returned = true;
        follower->uses->has_hidden_header |= view.is_inside;
    }
    if (!follower->into_callers || view.is_typed || view.is_inside)
        return;
    VEC_EACH (id, &frame->function->callers) {
        const struct allocs_call *call = &follower->code->calls.items[*id];
        if (!map_add(&follower->visited, (uintptr_t)call))
            continue;
        struct size_frame *outer = arena_new(&follower->uses->frames, struct size_frame, 1);
        *outer = frame_of(call->caller);
        struct view there = view;
        there.is_remote |= call->callee_count > 1;
        hold_after(follower, outer, call->position, node_operand(call->caller->unit, call->node, CALL_RESULT),
                   there);
    }
}

/* Whether a call can reach the field or global that holds the block, which another function assigns. */
static bool may_replace(const struct use_follower *follower, const struct gim_node *call)
{
    const struct code *code = follower->code;
    const struct unit *unit = follower->unit;
    const struct holder *now = &follower->now;
    uint64_t key = storage_key(code, now->frame->unit_index, now->storage, false);
    if (!key || !call_body(code, code_call(code, call)))
        return false;
    bool is_reached = now->storage->op == OP_DECL;
    for (uint32_t i = CALL_FIRST_ARGUMENT; i < call->operand_count; i++) {
        const struct gim_node *root = without_conversions(unit, node_operand(unit, call, i));
        if (root->op == OP_ADDRESS)
            for (; root->operand_count; root = node_operand(unit, root, 0))
                continue;
        is_reached |= root->op == OP_DECL && node_mentions(unit, now->storage, root->ref);
    }
    if (!is_reached)
        return false;
    MULTIMAP_EACH (at, &code->stores_by_key, key) {
        const struct store *store = &code->stores.items[multimap_value(&code->stores_by_key, at)];
        if (store->function && store->function != now->frame->function &&
            without_conversions(store->function->unit, store->value)->op != OP_INTEGER)
            return true;
    }
    return false;
}

/* Returns false once the holder is given another value. */
static bool step(struct use_follower *follower, const struct gim_node *statement)
{
    const struct unit *unit = follower->unit;
    const struct gim_node *first = node_operand(unit, statement, 0);
    if (statement->op != OP_ASSIGN && statement->op != OP_CALL) {
        struct view view = statement->operand_count ? visit(follower, first) : (struct view){0};
        if (statement->op == OP_RETURN && view.is_block)
            hand_back(follower, view);
        return true;
    }
    bool is_overwritten =
        follower->now.frame->function->targets[follower->now.position] == follower->now.fingerprint ||
        (first->op == OP_DECL && node_mentions(unit, follower->now.storage, first->ref));
    for (uint32_t i = 1; i < statement->operand_count; i++) {
        const struct gim_node *operand = node_operand(unit, statement, i);
        struct view view = visit(follower, operand);
        if (view.is_block && statement->op == OP_ASSIGN)
            store_in(follower, first, view);
        else if (view.is_block && i >= CALL_FIRST_ARGUMENT)
            pass_on(follower, statement, i - CALL_FIRST_ARGUMENT, view);
        operand = without_conversions(unit, operand);
        is_overwritten |= operand->op == OP_ADDRESS &&
                          node_fingerprint(unit, node_operand(unit, operand, 0)) == follower->now.fingerprint;
    }
    visit_storage(follower, first, true);
    struct holder *now = &follower->now;
    now->view.is_stale = now->view.is_stale || (statement->op == OP_CALL && may_replace(follower, statement));
    if (is_overwritten && without_conversions(unit, node_operand(unit, statement, 1))->op != OP_INTEGER)
        vec_push(&follower->uses->replacements,
                 (struct holder_event){now->frame, now->position, now->storage});
    return !is_overwritten;
}

static void run_block(struct use_follower *follower)
{
    struct holder *now = &follower->now;
    const struct function *function = now->frame->function;
    const struct cfg_block *block = &function->cfg.blocks.items[now->block];
    follower->unit = function->unit;
    for (; now->position < block->first + block->count + (block->terminator != 0);
         now->position++, follower->steps++)
        if (!step(follower, function_statement(function, now->position)))
            return;
    if (tests_a_number(function->unit, block)) {
        now->view.is_tested = true;
        /* It may be the tag that says what a shared `void *` holds. */
        now->view.is_remote |= now->view.is_shared;
        now->view.is_recast |= now->view.is_shared;
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        struct holder next = *now;
        next.block = cfg_successor(&function->cfg, block, i);
        next.position = function->cfg.blocks.items[next.block].first;
        hold(follower, next);
    }
}

/* The types that an allocator's own call gives away: of the block it replaces, and of where it puts the new
 * one. */
static void start(struct use_follower *follower, const struct allocs_call *call,
                  const struct allocator *allocator)
{
    const struct unit *unit = follower->unit;
    struct view view = {.is_block = true, .hop = NO_ID};
    if (allocator->field) {
        id_vec accessors = container_accessors(follower->code, call, allocator);
        VEC_EACH (id, &accessors) {
            const struct allocs_call *accessor = &follower->code->calls.items[*id];
            hold_after(follower, follower->top, accessor->position,
                       node_operand(unit, accessor->node, CALL_RESULT), view);
        }
        vec_free(&accessors);
        return;
    }
    if (allocator->old != NO_ID) {
        const struct gim_node *old =
            without_conversions(unit, call_argument(unit, call->node, allocator->old));
        if (type_pointee(unit, old->type))
            use_as(follower, (struct view){.is_remote = true, .hop = NO_ID},
                   type_resolved(unit, old->type)->target);
    }
    if (allocator->out == NO_ID) {
        hold_after(follower, follower->top, call->position, node_operand(unit, call->node, CALL_RESULT),
                   view);
        return;
    }
    const struct gim_node *address =
        without_conversions(unit, call_argument(unit, call->node, allocator->out));
    type_id pointer = type_pointee(unit, address->type);
    if (type_pointee(unit, pointer))
        view = use_as(follower, view, unit->types[pointer].target);
    if (address->op == OP_ADDRESS)
        store_in(follower, node_operand(unit, address, 0), view);
    else
        follower->uses->out = parameter_index(call->caller, address);
}

void uses_follow(struct block_uses *uses, struct code *code, const struct size_frame *frame,
                 const struct allocs_call *call, const struct allocator *allocator, bool into_callers)
{
    *uses = (struct block_uses){.out = NO_ID};
    struct use_follower follower = {.uses = uses,
                                    .code = code,
                                    .top = frame,
                                    .start = call->position,
                                    .into_callers = into_callers,
                                    .now = {.frame = frame, .position = call->position},
                                    .unit = call->caller->unit};
    start(&follower, call, allocator);
    /* Breadth first, so that the nearest use comes first, by its shortest way. */
    for (uint32_t i = 0; i < follower.pending.count; i++) {
        follower.now = follower.pending.items[i];
        if (follower.steps < LIMIT_USE_STEPS)
            run_block(&follower);
        else
            give_up(uses, BUDGET_USE_STEPS, follower.now.view);
    }
    vec_free(&follower.pending);
    map_free(&follower.visited);
}

void uses_free(struct block_uses *uses)
{
    vec_free(&uses->types);
    vec_free(&uses->accesses);
    vec_free(&uses->hops);
    vec_free(&uses->reads);
    vec_free(&uses->replacements);
    arena_free(&uses->frames);
}
