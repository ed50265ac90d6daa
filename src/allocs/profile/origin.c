#include "allocs/profile/origin.h"

#include "graph/link/identity.h"

/* How many frames outside a site a pool may be, whose helper the site is in. */
enum { POOL_REACH = 2 };

/* The same for each unit's copy of a function in a header, of which only one is judged. */
static uint64_t call_key(const struct origin_search *search, const struct allocs_call *call)
{
    const struct code *code = &search->analysis->code;
    uint64_t ordinal = (uint64_t)(call - code->calls.items) - call->caller->first_call;
    return identity_mix(identity_mix_location(0, linkage_location(code->linkage, call->caller->unit_index,
                                                                  call->node->location)),
                        ordinal);
}

static const struct placed_frame *frame_at(const struct origin_search *search, uint32_t stack)
{
    return &search->frames[search->recording->stacks.items[stack].frame];
}

static uint32_t caller_of(const struct origin_search *search, uint32_t stack)
{
    const struct function *function = frame_at(search, stack)->function;
    do
        stack = search->recording->stacks.items[stack].caller;
    while (stack != NO_ID && frame_at(search, stack)->is_seam &&
           frame_at(search, stack)->function == function);
    return stack;
}

static const char *name_at(const struct origin_search *search, uint32_t stack)
{
    return search->recording->frames.items[search->recording->stacks.items[stack].frame].function;
}

void origin_search_init(struct origin_search *search, struct allocs_analysis *analysis,
                        const struct recording *recording, const struct placed_frame *frames)
{
    *search = (struct origin_search){analysis, recording, frames,
                                     .entries = ids_new_unset(recording->stacks.count)};
    for (uint32_t i = 0; i < analysis->claims.count; i++)
        map_set(&search->claims, call_key(search, analysis->claims.items[i].call), i);
    for (uint32_t i = 0; i < analysis->wrappers.count; i++)
        if (g_str_equal(analysis->wrappers.items[i].wraps, WRAPS_A_POOL))
            map_set(&search->pools, identity_mix_location(0, analysis->wrappers.items[i].location), i);
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++) {
        uint32_t caller = caller_of(search, stack);
        if (caller != NO_ID && !frame_at(search, stack)->function)
            search->entries[stack] = frame_at(search, caller)->function ? stack : search->entries[caller];
    }
}

void origin_search_free(struct origin_search *search)
{
    g_free(search->entries);
    map_free(&search->claims);
    map_free(&search->pads);
    map_free(&search->pools);
    vec_free(&search->calls);
    vec_free(&search->candidates);
}

static const struct wrapper *pool_near(const struct origin_search *search, uint32_t stack)
{
    const struct allocs_analysis *analysis = search->analysis;
    for (int i = 0; i <= POOL_REACH && stack != NO_ID; i++, stack = caller_of(search, stack)) {
        const struct function *function = frame_at(search, stack)->function;
        if (!function)
            break;
        uint32_t id = map_get(
            &search->pools,
            identity_mix_location(0, definition_location(analysis->code.linkage, function->definition)));
        if (id != NO_ID)
            return &analysis->wrappers.items[id];
    }
    return NULL;
}

/* A library has other names for its functions, such as "__GI___strdup". */
static bool may_call(const struct origin_search *search, const struct allocs_call *call, uint32_t inner)
{
    const struct code *code = &search->analysis->code;
    const char *name;
    if (inner == NO_ID) {
        const struct allocator *allocator = call_allocator(search->analysis, call, &name);
        return allocator && !allocator->is_string && !call_body(code, call);
    }
    const struct function *function = frame_at(search, inner)->function;
    for (uint32_t i = 0; i < call->callee_count; i++) {
        name = symbol_name(code->linkage, code->callees.items[call->first_callee + i].symbol);
        if (function ? g_str_equal(name, symbol_name(code->linkage,
                                                     definition_symbol(code->linkage, function->definition)))
                     : strstr(name_at(search, inner), name) != NULL)
            return true;
    }
    return false;
}

/* The calls on a frame's line that lead to the frame inside it. If none does, a tail call has taken a frame
 * away, and it may be any of them. */
static bool choose_calls(struct origin_search *search, uint32_t stack, uint32_t inner)
{
    const id_vec *calls = &frame_at(search, stack)->calls;
    search->calls.count = 0;
    VEC_EACH (id, calls)
        if (may_call(search, &search->analysis->code.calls.items[*id], inner))
            vec_push(&search->calls, *id);
    if (search->calls.count)
        return true;
    VEC_EACH (id, calls)
        vec_push(&search->calls, *id);
    return false;
}

/* A function that ends with its allocation leaves no frame. Neither do those that end by calling it.
 * `library` is the frame of the library that was called last, or NO_ID. */
static void add_tail_sites(struct origin_search *search, const struct function *start, uint32_t library)
{
    const struct code *code = &search->analysis->code;
    id_vec functions = {0};
    vec_push(&functions, start->id);
    for (uint32_t i = 0; i < functions.count; i++) {
        const struct function *function = code->functions.items[functions.items[i]];
        for (uint32_t k = 0; k < function->call_count; k++) {
            const struct allocs_call *call = &code->calls.items[function->first_call + k];
            uint32_t claim = map_get(&search->claims, call_key(search, call));
            const struct function *callee = call_body(code, call);
            block_id block = function->blocks[call->position];
            bool is_last = block != NO_ID && function->cfg.blocks.items[block].end == END_RETURN &&
                           (k + 1 == function->call_count || function->blocks[call[1].position] != block);
            if (claim != NO_ID && library != NO_ID && !may_call(search, call, library))
                continue;
            if (claim != NO_ID && (is_last || search->analysis->claims.items[claim].is_returned))
                ids_add(&search->candidates, claim);
            else if (claim == NO_ID && callee && is_last)
                ids_add(&functions, callee->id);
        }
    }
    vec_free(&functions);
}

static bool pads(struct origin_search *search, uint32_t call)
{
    if (map_get(&search->pads, call) == NO_ID)
        map_set(&search->pads, call,
                wrapper_call_pads(search->analysis, &search->analysis->code.calls.items[call]));
    return map_get(&search->pads, call);
}

/* Of several sites on one line, those count that allow the size. */
static void choose_claim(const struct origin_search *search, uint64_t size, bool is_padded,
                         struct block_origin *origin)
{
    const struct site_claim *claims = search->analysis->claims.items;
    origin->contradicts = true;
    VEC_EACH (id, &search->candidates)
        origin->contradicts &= !claim_allows(&claims[*id], size, is_padded);
    origin->reason = NULL;
    VEC_EACH (id, &search->candidates) {
        if (!origin->contradicts && !claim_allows(&claims[*id], size, is_padded))
            continue;
        if (!origin->claim) {
            origin->claim = &claims[*id];
            origin->reason = origin->claim->type ? NULL : "its site has no type";
        } else if (g_strcmp0(origin->claim->type, claims[*id].type) != 0) {
            origin->reason = "sites of several types fit";
            origin->claim = NULL;
            origin->contradicts = false;
            return;
        }
    }
}

struct stack_walk {
    uint32_t stack, inner;
    bool is_padded;
};

/* Gathers the sites of one frame. Returns whether the frame only passes the block on, as a wrapper's does. */
static bool visit(struct origin_search *search, struct stack_walk *walk)
{
    struct allocs_analysis *analysis = search->analysis;
    bool is_direct = choose_calls(search, walk->stack, walk->inner);
    bool is_from_library = walk->inner != NO_ID && !frame_at(search, walk->inner)->function;
    bool passes_on = false;
    VEC_EACH (id, &search->calls) {
        const struct allocs_call *call = &analysis->code.calls.items[*id];
        const struct function *callee = call_body(&analysis->code, call);
        uint32_t claim = map_get(&search->claims, call_key(search, call));
        const char *name;
        if (claim != NO_ID) {
            ids_add(&search->candidates, claim);
        } else if (call_allocator(analysis, call, &name)) {
            passes_on = is_allocator(analysis, call->caller);
            walk->is_padded |= passes_on && pads(search, *id);
        } else if (callee && !is_direct) {
            add_tail_sites(search, callee, is_from_library ? walk->inner : NO_ID);
        } else if (!callee && is_from_library) {
            /* The block may be this call's. */
            search->candidates.count = 0;
            return false;
        }
    }
    /* A wrapper that left no frame cannot be asked. */
    walk->is_padded |= !is_direct && !is_from_library;
    return passes_on && !search->candidates.count;
}

struct block_origin origin_find(struct origin_search *search, const struct recorded_blocks *blocks)
{
    struct stack_walk walk = {blocks->stack, NO_ID, false};
    bool is_from_library = walk.stack == NO_ID || !frame_at(search, walk.stack)->function;
    if (is_from_library) {
        walk.inner = walk.stack == NO_ID ? NO_ID : search->entries[walk.stack];
        if (walk.inner == NO_ID)
            return (struct block_origin){
                .reason = "no frame is in these sources", .stack = walk.stack, .is_outside = true};
        walk.stack = caller_of(search, walk.inner);
    }
    search->candidates.count = 0;
    struct block_origin origin = {.reason = "the call is not a site",
                                  .stack = is_from_library ? walk.inner : walk.stack};
    for (;;) {
        bool passes_on = visit(search, &walk);
        origin.pool = passes_on || search->candidates.count ? pool_near(search, walk.stack) : NULL;
        if (origin.pool)
            return origin;
        if (!passes_on || caller_of(search, walk.stack) == NO_ID)
            break;
        walk.inner = origin.stack = walk.stack;
        walk.stack = caller_of(search, walk.stack);
    }
    if (search->candidates.count)
        choose_claim(search, blocks->size, walk.is_padded, &origin);
    if (origin.contradicts && is_from_library)
        return (struct block_origin){.reason = "a library asked for another size than its site did",
                                     .stack = origin.stack};
    return origin;
}
