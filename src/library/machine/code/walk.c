/* Follows a function's control flow to a fixed point, through jump tables and landing pads. */
#include "library/machine/code/walk.h"

#include "graph/abi.h"
#include "graph/link/identity.h"

#include <string.h>

/* Past these, the function is unknown. */
enum { DEEPEST_CONTEXT = 24, MOST_BLOCKS = 400000, MOST_PASSES = 200, MOST_ENTRIES = 1 << 16 };

static uint32_t context_below(struct code_walk *walk, uint32_t parent, bool is_flight, int64_t subject)
{
    uint32_t id =
        map_intern(&walk->context_ids, identity_mix(map_pair(parent, is_flight), (uint64_t)subject)) + 1;
    struct code_context outer = walk->contexts.items[parent];
    if (id == walk->contexts.count)
        vec_push(&walk->contexts, (struct code_context){parent, outer.depth + 1, outer.flights + is_flight,
                                                        is_flight ? outer.handler : walk->handler_count++,
                                                        is_flight, subject});
    return id;
}

/* GCC lets a range of its table span calls that cannot throw, even those of the range's own handler. That
 * handler then seems to begin within itself. */
static uint32_t context_of_handler(struct code_walk *walk, uint32_t parent, machine_address start)
{
    for (uint32_t id = parent; id; id = walk->contexts.items[id].parent)
        if (!walk->contexts.items[id].is_flight && walk->contexts.items[id].subject == (int64_t)start)
            return id;
    return context_below(walk, parent, false, (int64_t)start);
}

/* An exception that leaves a handler ends it on the way. */
static uint32_t context_without_handler(struct code_walk *walk, uint32_t id)
{
    struct code_context context = walk->contexts.items[id];
    if (context.handler == NO_ID)
        return id;
    return context.is_flight
               ? context_below(walk, context_without_handler(walk, context.parent), true, context.subject)
               : context.parent;
}

static const struct handler_table *table_of(struct code_walk *walk, const struct image_frame *frame)
{
    uint32_t id = map_intern(&walk->table_ids, frame->start);
    if (id == walk->tables.count) {
        vec_push(&walk->tables, (struct handler_table){0});
        walk->is_lost |= !handler_table_read(&vec_last(&walk->tables), walk->image, frame);
        VEC_EACH (range, &vec_last(&walk->tables).ranges)
            map_add(&walk->pads, range->pad);
    }
    return &walk->tables.items[id];
}

static uint32_t run_at(struct code_walk *walk, machine_address start)
{
    uint32_t id = map_intern(&walk->run_ids, start);
    if (id < walk->runs.count)
        return id;
    const struct image_frame *frame = image_frame_at(walk->image, start);
    map_add(&walk->frames, frame ? frame->start : 0);
    struct code_run run = {start, walk->instructions.count, 0};
    for (machine_address at = start; !run.count || vec_last(&walk->instructions).operation < X86_CALL;
         run.count++) {
        struct x86_instruction instruction = {.address = at, .operation = X86_JUMP};
        /* A compiler lets code that cannot be reached run off the function's end. */
        if (frame && at >= frame->end)
            instruction.operation = X86_TRAP;
        else if (at != start && map_get(&walk->run_ids, at) != NO_ID)
            instruction.first = (struct x86_operand){(int64_t)at, X86_NUMBER, .is_address = true};
        else
            instruction = x86_decode(walk->image, at);
        vec_push(&walk->instructions, instruction);
        at += instruction.length;
    }
    walk->is_lost |= walk->instructions.count > 16 * MOST_BLOCKS;
    vec_push(&walk->runs, run);
    return id;
}

/* Returns the block. `source` tells the ways into it apart. */
static uint32_t reach_block(struct code_walk *walk, machine_address address, uint32_t context,
                            const struct register_state *state, uint32_t source)
{
    uint32_t run = run_at(walk, address);
    uint32_t id = map_intern(&walk->block_ids, map_pair(context, run));
    walk->is_lost |= id > MOST_BLOCKS || walk->contexts.items[context].depth > DEEPEST_CONTEXT;
    if (id == walk->blocks.count) {
        vec_push(&walk->blocks, (struct code_block){run, context, *state, source, true, .call = NO_ID});
        return id;
    }
    struct code_block *block = &walk->blocks.items[id];
    if (walk->is_recording)
        return id;
    /* A block with one way in takes its state as it is, so that words keep their identity. */
    if (block->source == source && source != NO_ID) {
        block->is_pending |= memcmp(&block->state, state, sizeof *state) != 0;
        block->state = *state;
    } else {
        block->source = NO_ID;
        block->is_pending |= state_absorb(&walk->words, &block->state, state, address);
    }
    return id;
}

/* One block being read. */
struct block_visit {
    struct code_walk *walk;
    uint32_t block, context;
    struct register_state state;
    struct x86_instruction last;
};

static void go_on(const struct block_visit *visit, machine_address address, uint32_t context,
                  const struct register_state *state, bool is_alternative)
{
    struct code_walk *walk = visit->walk;
    uint32_t next = reach_block(walk, address, context, state, 2 * visit->block + is_alternative);
    if (walk->is_recording)
        vec_push(&walk->edges, next);
}

static void add_way(struct code_walk *walk, enum way_kind kind, machine_address type, uint32_t block)
{
    if (walk->is_recording) {
        vec_push(&walk->found.ways, (struct code_way){.type = type, .part = block, .kind = kind});
        vec_last(&walk->found.calls).ways.count++;
    }
}

static void land(const struct block_visit *visit, const struct register_state *after)
{
    struct code_walk *walk = visit->walk;
    machine_address at = visit->last.address + visit->last.length - 1;
    const struct image_frame *frame = image_frame_at(walk->image, at);
    if (frame && !frame->handlers)
        return;
    const struct handler_table *table = frame ? table_of(walk, frame) : NULL;
    const struct call_range *range = table ? handler_table_range(table, at) : NULL;
    if (!range && !(frame && frame->is_c))
        add_way(walk, WAY_TAKES, 0, NO_ID);
    if (!range || !range->pad)
        return;
    unwind_clause_vec clauses = {0};
    walk->is_lost |= !handler_table_clauses(table, range, &clauses);
    struct register_state landed = *after;
    VEC_EACH (clause, &clauses) {
        landed.registers[RDX] = word_make(&walk->words, WORD_SELECTOR, 0, clause->selector);
        if (clause->kind == CLAUSE_ALLOW)
            add_way(walk, WAY_ALLOWS, clause->type, NO_ID);
        else
            add_way(walk, WAY_TAKES, clause->type,
                    reach_block(walk, range->pad, context_below(walk, visit->context, true, clause->selector),
                                &landed, NO_ID));
    }
    vec_free(&clauses);
}

/* A call that is last in its frame, or that a landing pad follows, cannot return. */
static bool has_code_after(struct code_walk *walk, const struct x86_instruction *call)
{
    const struct image_frame *frame = image_frame_at(walk->image, call->address);
    machine_address next = call->address + call->length;
    return !frame || (next < frame->end && map_get(&walk->pads, next) == NO_ID);
}

/* Returns the context after a call that begins or ends a handler, or ends a cleanup; else NO_ID. */
static uint32_t run_runtime(struct block_visit *visit, const char *name)
{
    struct code_walk *walk = visit->walk;
    struct code_context context = walk->contexts.items[visit->context];
    if (abi_is(name, ABI_END_CATCH))
        return context_without_handler(walk, visit->context);
    if (!abi_is(name, ABI_BEGIN_CATCH) && !abi_is(name, ABI_RESUME))
        return NO_ID;
    if (!context.is_flight)
        return visit->context;
    walk->blocks.items[visit->block].ending = abi_is(name, ABI_RESUME) ? ENDS_RESUMING : ENDS_CATCHING;
    return abi_is(name, ABI_RESUME) ? context.parent
                                    : context_of_handler(walk, context.parent, visit->last.address);
}

static void run_call(struct block_visit *visit, word_id target, bool is_tail)
{
    struct code_walk *walk = visit->walk;
    struct machine_word word = word_at(&walk->words, target);
    machine_address callee =
        word.kind == WORD_ADDRESS ? callee_behind(walk->reader, (machine_address)word.number) : 0;
    const char *name = callee ? image_name(walk->image, callee) : NULL;
    uint32_t context = name ? run_runtime(visit, name) : NO_ID;
    struct register_state after = visit->state;
    state_after_call(&walk->words, &after, visit->last.address, callee,
                     visit->last.first.kind == X86_NUMBER && !address_is_import(callee) &&
                         callee == (machine_address)word.number);
    if (walk->is_recording && context == NO_ID) {
        walk->blocks.items[visit->block].call = walk->found.calls.count;
        note_call(walk, &visit->state, target, visit->context);
    }
    uint32_t handler = walk->contexts.items[visit->context].handler;
    if (walk->is_recording && handler != NO_ID && name &&
        (abi_is(name, ABI_THROW) || abi_is(name, ABI_RETHROW) ||
         (abi_is(name, ABI_END_CATCH) && !walk->contexts.items[visit->context].is_flight)))
        walk->found.handler_exits.items[handler] = true;
    if (is_tail)
        return;
    if (context == NO_ID)
        land(visit, &after);
    if (has_code_after(walk, &visit->last) && (!callee || callee_may_return(walk->reader, callee)))
        go_on(visit, visit->last.address + visit->last.length, context == NO_ID ? visit->context : context,
              &after, false);
}

static bool has_left_frame(const struct block_visit *visit)
{
    struct machine_word top = word_at(&visit->walk->words, visit->state.registers[RSP]);
    return top.kind == WORD_STACK && top.number == 0;
}

/* A jump to a cold part is followed like any other, since that shares the function's frame. */
static bool is_tail_call(const struct block_visit *visit, machine_address target)
{
    const struct image *image = visit->walk->image;
    const struct image_frame *frame = image_frame_at(image, target);
    if (callee_behind(visit->walk->reader, target) != target)
        return true;
    return visit->last.length && frame && frame->start == target &&
           frame != image_frame_at(image, visit->last.address) && has_left_frame(visit);
}

static void jump_to(struct block_visit *visit, machine_address target, bool is_alternative)
{
    struct code_walk *walk = visit->walk;
    /* A branch to code without a name is far likelier to enter a cold part. Following it is right either way.
     */
    bool is_cold =
        is_alternative && !image_name(walk->image, target) && callee_behind(walk->reader, target) == target;
    if (!is_cold && is_tail_call(visit, target))
        run_call(visit, word_make(&walk->words, WORD_ADDRESS, 0, (int64_t)target), true);
    else
        go_on(visit, target, visit->context, &visit->state, is_alternative);
}

/* Compilers put no data among x86-64 code, so a frame can be read straight through. */
static bool starts_instruction(struct code_walk *walk, const struct image_frame *frame,
                               machine_address address)
{
    for (machine_address at = frame->start; at < frame->end && map_add(&walk->starts, at);) {
        uint8_t length = x86_decode(walk->image, at).length;
        at += MAX(length, 1);
    }
    return map_get(&walk->starts, address) != NO_ID;
}

/* Without a bound, a table goes on while it leads to the function's own code. False if it leads nowhere. */
static bool jump_through(const struct block_visit *visit, struct machine_word label)
{
    struct code_walk *walk = visit->walk;
    struct machine_word table = label.kind == WORD_LABEL ? word_at(&walk->words, label.base) : label;
    struct machine_word indexes = word_at(&walk->words, table.base);
    uint64_t last = table.base ? (uint64_t)indexes.number : MOST_ENTRIES;
    struct map seen = {0};
    for (uint64_t i = indexes.base; i <= last; i++) {
        machine_address start = (machine_address)table.number;
        machine_address target =
            label.kind == WORD_LABEL
                ? (machine_address)label.number + (uint64_t)image_integer(walk->image, start + 4 * i, 4)
                : image_pointer(walk->image, start + POINTER_BYTES * i);
        const struct image_frame *frame = image_frame_at(walk->image, target);
        bool is_own = frame && map_get(&walk->frames, frame->start) != NO_ID;
        bool is_function = frame && frame->start == target && has_left_frame(visit);
        if (label.kind == WORD_ELEMENT && (is_function || address_is_import(target))) {
            map_free(&seen);
            return false;
        }
        /* A case that cannot happen leads to the end of a frame, and one that is cold to another. */
        const struct image_frame *before = image_frame_at(walk->image, target - 1);
        bool is_past =
            !is_own && before && before->end == target && map_get(&walk->frames, before->start) != NO_ID;
        if (!table.base && !is_own && !is_past && !(frame && frame->start == target))
            break;
        if (!table.base && is_own && !starts_instruction(walk, frame, target))
            break;
        if (!is_past && image_is_code(walk->image, target) && map_add(&seen, target))
            go_on(visit, target, visit->context, &visit->state, false);
    }
    bool has_target = seen.count || table.base;
    map_free(&seen);
    return has_target;
}

static void give_up_on(const struct block_visit *visit)
{
    if (visit->walk->is_recording) {
        visit->walk->blocks.items[visit->block].call = visit->walk->found.calls.count;
        note_undecoded(visit->walk, visit->context);
    }
}

static void run_jump(struct block_visit *visit)
{
    struct code_walk *walk = visit->walk;
    if (visit->last.first.kind == X86_NUMBER) {
        jump_to(visit, (machine_address)visit->last.first.number, false);
        return;
    }
    word_id target = state_read(&walk->words, &visit->state, &visit->last, &visit->last.first);
    /* One jump has one table, even if a join has since hidden it. */
    word_id *table = &walk->blocks.items[visit->block].table;
    enum word_kind kind = word_at(&walk->words, target).kind;
    if (kind == WORD_LABEL || kind == WORD_ELEMENT)
        *table = target;
    if (*table && jump_through(visit, word_at(&walk->words, *table)))
        return;
    if (has_left_frame(visit) && kind != WORD_LABEL)
        run_call(visit, target, true);
    else
        give_up_on(visit);
}

static void run_branch(struct block_visit *visit)
{
    struct register_state other = visit->state;
    if (state_assume_flags(&visit->walk->words, &other, visit->last.condition ^ 1U))
        go_on(visit, visit->last.address + visit->last.length, visit->context, &other, false);
    if (state_assume_flags(&visit->walk->words, &visit->state, visit->last.condition))
        jump_to(visit, (machine_address)visit->last.first.number, true);
}

static void read_block(struct code_walk *walk, uint32_t id)
{
    struct code_block *block = &walk->blocks.items[id];
    struct code_run run = walk->runs.items[block->run];
    struct block_visit visit = {walk, id, block->context, block->state,
                                walk->instructions.items[run.first + run.count - 1]};
    block->is_pending = false;
    block->next.first = walk->edges.count;
    walk->stored = 0;
    walk->has_number = false;
    for (uint32_t i = run.first; i + 1 < run.first + run.count; i++) {
        if (!walk->is_recording) {
            state_step(&walk->words, &visit.state, &walk->instructions.items[i]);
            continue;
        }
        struct register_state before = visit.state;
        state_step(&walk->words, &visit.state, &walk->instructions.items[i]);
        note_instruction(walk, &before, &visit.state, &walk->instructions.items[i]);
    }
    switch (visit.last.operation) {
    case X86_CALL:
        run_call(&visit, state_read(&walk->words, &visit.state, &visit.last, &visit.last.first), false);
        break;
    case X86_JUMP: run_jump(&visit); break;
    case X86_JUMP_IF: run_branch(&visit); break;
    case X86_RETURN: walk->returns_number |= walk->has_number; break;
    case X86_INVALID: give_up_on(&visit); break;
    default: break;
    }
    block = &walk->blocks.items[id];
    block->next.count = walk->edges.count - block->next.first;
}

/* After the first pass, blocks are read by address, which mostly puts them after those that lead to them. */
static void settle(struct code_walk *walk)
{
    VEC(struct image_pointer) order = {0};
    bool has_read = true;
    for (unsigned pass = 0; has_read && !walk->is_lost; pass++) {
        walk->is_lost = pass == MOST_PASSES;
        has_read = false;
        bool has_grown = false;
        for (uint32_t i = 0; i < walk->blocks.count && !walk->is_lost; i++) {
            if (i == order.count) {
                vec_push(&order,
                         (struct image_pointer){
                             walk->runs.items[walk->blocks.items[i].run].start << 20 | i % (1 << 20), i});
                has_grown = true;
            }
            if (walk->blocks.items[order.items[i].value].is_pending) {
                read_block(walk, (uint32_t)order.items[i].value);
                has_read = true;
            }
        }
        if (has_grown)
            vec_sort(&order, address_compare);
    }
    vec_free(&order);
}

static void walk_free(struct code_walk *walk)
{
    machine_words_free(&walk->words);
    VEC_EACH (table, &walk->tables)
        handler_table_free(table);
    struct map *maps[] = {&walk->run_ids, &walk->context_ids, &walk->block_ids, &walk->table_ids,
                          &walk->frames,  &walk->pads,        &walk->counted,   &walk->guessed,
                          &walk->guesses, &walk->starts};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    vec_free(&walk->instructions);
    vec_free(&walk->runs);
    vec_free(&walk->contexts);
    vec_free(&walk->blocks);
    vec_free(&walk->tables);
    vec_free(&walk->edges);
    vec_free(&walk->receivers);
    machine_code_free(&walk->found);
}

void code_decode(struct code_reader *reader, machine_address function, struct machine_code *code)
{
    struct code_walk walk = {.reader = reader, .image = reader->image, .words.image = reader->image};
    vec_push(&walk.contexts, (struct code_context){.handler = NO_ID});
    struct register_state entry = state_at_entry(&walk.words);
    reach_block(&walk, function, 0, &entry, NO_ID);
    walk.is_lost |= !image_is_code(walk.image, function);
    settle(&walk);

    /* A table without a bound may now lead further, so there can still be new blocks and handlers. */
    walk.is_recording = true;
    for (uint32_t id = 0; id < walk.blocks.count && !walk.is_lost; id++) {
        while (walk.found.handler_exits.count <= walk.handler_count)
            vec_push(&walk.found.handler_exits, false);
        read_block(&walk, id);
    }
    *code = (struct machine_code){0};
    if (walk.is_lost) {
        vec_push(&code->parts, (struct code_part){.calls.count = 1});
        vec_push(&code->calls, (struct code_call){.handler = NO_ID, .shapes = CALLS_UNDECODED});
    } else {
        finish_notes(&walk);
        condense(&walk, code);
    }
    walk_free(&walk);
}

void machine_code_free(struct machine_code *code)
{
#define X(array) vec_free(&code->array);
    MACHINE_CODE_ARRAYS(X)
#undef X
}
