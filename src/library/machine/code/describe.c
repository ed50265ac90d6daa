/* Says what each call of a function runs and is given, and which addresses the function takes. */
#include "library/machine/code/walk.h"

#include "base/wrapping.h"
#include "library/library.h"

/* A control block has a vtable pointer, a count of uses and one of weak references. */
enum { USE_COUNT = 8, WEAK_COUNT = 12, CHANGES_USES = 1, CLEARS_BOTH = 2, CHANGES_WEAK = 4 };
enum { FIRST_BASE_OFFSET = -24, LAST_SLOT = 4096, DISPOSE_SLOT = 2, DESTROY_SLOT = 3 };

static void note_count(struct code_walk *walk, word_id address, const struct x86_instruction *instruction)
{
    struct machine_word field = word_at(&walk->words, address);
    bool clears = instruction->operation == X86_MOVE && instruction->first.bytes == POINTER_BYTES &&
                  instruction->second.kind == X86_NUMBER && !instruction->second.number;
    uint32_t marks = field.number == USE_COUNT
                         ? (instruction->is_atomic ? CHANGES_USES : clears * CLEARS_BOTH)
                     : field.number == WEAK_COUNT ? instruction->is_atomic * CHANGES_WEAK
                                                  : 0;
    uint32_t known = map_get(&walk->counted, field.base);
    if (field.kind == WORD_SUM && marks)
        map_set(&walk->counted, field.base, marks | (known == NO_ID ? 0 : known));
}

static void note_guess(struct code_walk *walk, word_id slot, word_id function)
{
    struct machine_word word = word_at(&walk->words, function);
    if (word.kind == WORD_ADDRESS && word_is_slot(&walk->words, slot)) {
        map_set(&walk->guesses, slot, function);
        map_add(&walk->guessed, (uint64_t)word.number);
    }
}

static void note_taken(struct code_walk *walk, word_id id)
{
    struct machine_word word = word_at(&walk->words, id);
    machine_address address = (machine_address)word.number;
    const struct image_section *section =
        word.kind == WORD_ADDRESS ? image_section_at(walk->image, address) : NULL;
    if (word.kind == WORD_ADDRESS && !(section && section->is_links && !section->is_code))
        vec_push(&walk->found.taken,
                 section && section->is_links ? callee_behind(walk->reader, address) : address);
}

static void note_read(struct code_walk *walk, const struct register_state *state, uint8_t name)
{
    struct machine_word word = word_at(&walk->words, name == NO_REGISTER ? 0 : state->registers[name]);
    if (word.kind == WORD_ARGUMENT)
        walk->arity = MAX(walk->arity, (uint32_t)word.number + 1);
}

/* A store proves nothing: a variadic function saves all registers, and a push may only align the stack. */
static void note_arguments(struct code_walk *walk, const struct register_state *state,
                           const struct x86_instruction *instruction)
{
    const struct x86_operand *operands[] = {&instruction->first, &instruction->second};
    bool compares = instruction->operation == X86_COMPARE || instruction->operation == X86_TEST;
    bool copies = instruction->operation == X86_MOVE && instruction->first.kind == X86_REGISTER;
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        if (operands[i]->kind == X86_MEMORY ||
            (operands[i]->kind == X86_REGISTER && (compares || (copies && i))))
            note_read(walk, state, operands[i]->base);
}

/* Code of the large model adds a distance to its own address, and computes all its callees from that. */
static bool finds_large_table(const struct code_walk *walk, const struct register_state *state,
                              const struct x86_instruction *instruction)
{
    if (instruction->operation != X86_ADD || instruction->first.kind != X86_REGISTER ||
        instruction->second.kind != X86_REGISTER)
        return false;
    struct machine_word a = word_at(&walk->words, state->registers[instruction->first.base]);
    struct machine_word b = word_at(&walk->words, state->registers[instruction->second.base]);
    struct machine_word own = a.kind == WORD_NUMBER ? b : a;
    return (a.kind == WORD_NUMBER || b.kind == WORD_NUMBER) && own.kind == WORD_ADDRESS &&
           image_is_code(walk->image, (machine_address)own.number);
}

void note_instruction(struct code_walk *walk, const struct register_state *before,
                      const struct register_state *after, const struct x86_instruction *instruction)
{
    const struct x86_operand *first = &instruction->first, *second = &instruction->second;
    walk->is_lost |= finds_large_table(walk, before, instruction);
    note_arguments(walk, before, instruction);
    if (instruction->written & 1U << RAX)
        walk->has_number = first->kind == X86_REGISTER && first->base == RAX && first->bytes < POINTER_BYTES;
    walk->finds_virtual_base |= second->kind == X86_MEMORY && second->number == FIRST_BASE_OFFSET &&
                                second->base != NO_REGISTER &&
                                word_at(&walk->words, before->registers[second->base]).kind == WORD_LOADED;
    if (instruction->operation == X86_COMPARE) {
        note_guess(walk, after->left, after->right);
        note_guess(walk, after->right, after->left);
    } else if (first->kind == X86_REGISTER && instruction->writes_first) {
        note_taken(walk, after->registers[first->base]);
    } else if (second->kind == X86_NUMBER || (second->kind == X86_MEMORY && second->is_address)) {
        /* A vector register may be loaded with an address too. */
        struct x86_operand pointer = *second;
        pointer.bytes = POINTER_BYTES;
        note_taken(walk, state_read(&walk->words, before, instruction, &pointer));
    } else if (instruction->operation == X86_PUSH) {
        note_taken(walk, state_read(&walk->words, before, instruction, first));
    }
    if (first->kind != X86_MEMORY || !instruction->writes_first)
        return;
    word_id address = state_address(&walk->words, before, first);
    note_count(walk, address, instruction);
    if (first->bytes == 4 && instruction->operation == X86_MOVE &&
        (second->kind != X86_NUMBER || second->number))
        walk->stored = address;
}

static void add_fact(struct code_walk *walk, uint64_t kind, machine_address address)
{
    vec_push(&walk->found.facts, (struct call_fact){address, kind});
    vec_last(&walk->found.calls).facts.count++;
}

/* False unless the word is one of a few addresses. */
static bool add_addresses(struct code_walk *walk, uint64_t kind, word_id id)
{
    word_id choices[MOST_CHOICES];
    uint32_t count = word_choices(&walk->words, id, choices, 0);
    for (uint32_t i = 0; i < count; i++) {
        struct machine_word word = word_at(&walk->words, choices[i]);
        machine_address address = (machine_address)word.number;
        if (word.kind != WORD_ADDRESS)
            return false;
        /* Of an argument, only a function or a type_info can matter. */
        if (kind == FACT_CALLEE || address_is_import(address) || image_is_code(walk->image, address) ||
            image_pointer(walk->image, address))
            add_fact(walk, kind, callee_behind(walk->reader, address));
    }
    return true;
}

static uint8_t passed_as(const struct code_walk *walk, word_id id)
{
    struct machine_word word = word_at(&walk->words, id);
    switch (word.kind) {
    case WORD_NOTHING: return PASSED_NOTHING;
    case WORD_ARGUMENT: return (uint8_t)word.number;
    case WORD_NUMBER: return word.number ? PASSED_OTHER : PASSED_ZERO;
    case WORD_CHOICE:
    case WORD_ADDRESS:
    case WORD_STACK: return PASSED_OWN;
    default: return PASSED_OTHER;
    }
}

/* What `word` was loaded through, or is an offset from. */
static word_id holder_of(const struct code_walk *walk, word_id id)
{
    struct machine_word word = word_at(&walk->words, id);
    return word.kind == WORD_SUM || word.kind == WORD_LOADED ? word.base : id;
}

/* The object is passed to its invoker, and its manager, which lies before that, has been tested. */
static bool is_wrapped(struct code_walk *walk, const struct register_state *state, struct machine_word field)
{
    int64_t invoker = POINTER_BYTES * (int64_t)map_get(&walk->reader->library->offsets, OFFSET_INVOKER);
    word_id object = word_plus(&walk->words, field.base, wrapping_sum(field.number, -invoker));
    if (object != state->registers[RDI] && object != state->registers[RSI])
        return false;
    uint32_t known = walk->words.all.count;
    struct machine_word start =
        word_at(&walk->words, word_plus(&walk->words, object, invoker - POINTER_BYTES));
    word_id manager = start.kind == WORD_SUM
                          ? word_make(&walk->words, WORD_LOADED, start.base, start.number)
                          : word_make(&walk->words, WORD_LOADED,
                                      word_plus(&walk->words, object, invoker - POINTER_BYTES), 0);
    return manager <= known;
}

/* The callee was loaded from `table`, which is a vtable or a struct with a function pointer. */
static void describe_loaded(struct code_walk *walk, const struct register_state *state, word_id callee)
{
    struct code_call *call = &vec_last(&walk->found.calls);
    struct machine_word slot = word_at(&walk->words, callee), table = word_at(&walk->words, slot.base);
    call->shapes = is_wrapped(walk, state, slot) ? CALLS_POINTER | CALLS_WRAPPED : CALLS_POINTER;
    bool may_be_table = !(call->shapes & CALLS_WRAPPED);
    may_be_table &= table.kind == WORD_LOADED || table.kind == WORD_UNKNOWN || table.kind == WORD_METHOD;
    if (!may_be_table || slot.number < 0 || slot.number % POINTER_BYTES ||
        slot.number / POINTER_BYTES >= LAST_SLOT)
        return;
    /* An object comes second where a result is returned in memory. */
    word_id first = state->registers[RDI], second = state->registers[RSI];
    word_id object = table.kind == WORD_LOADED ? word_plus(&walk->words, table.base, table.number) : 0;
    bool is_passed = object && (object == first || object == second);
    if (!is_passed && (first == slot.base || holder_of(walk, first) == slot.base))
        return;
    /* A table in a global variable is in no object that the call is given. */
    if (!is_passed && word_at(&walk->words, object).kind == WORD_ADDRESS)
        return;
    call->shapes = is_passed ? CALLS_SLOT : CALLS_SLOT | CALLS_POINTER;
    call->slot = (uint16_t)(slot.number / POINTER_BYTES);
    call->source = is_passed ? passed_as(walk, object) : PASSED_OTHER;
    struct machine_word origin = word_at(&walk->words, object);
    if (origin.kind == WORD_LOADED && origin.number > 0 && origin.number <= UINT16_MAX)
        call->receiver_field = (uint16_t)origin.number;
    walk->receivers.items[walk->receivers.count - 2] = is_passed ? object : first;
    vec_last(&walk->receivers) = callee;
}

static struct code_call *add_call(struct code_walk *walk, uint32_t context)
{
    vec_push(&walk->found.calls, (struct code_call){.facts.first = walk->found.facts.count,
                                                    .ways.first = walk->found.ways.count,
                                                    .handler = walk->contexts.items[context].handler,
                                                    .source = PASSED_OTHER});
    vec_push(&walk->receivers, 0);
    vec_push(&walk->receivers, 0);
    return &vec_last(&walk->found.calls);
}

void note_undecoded(struct code_walk *walk, uint32_t context)
{
    add_call(walk, context)->shapes = CALLS_UNDECODED;
}

static uint16_t stored_field(const struct code_walk *walk, word_id object)
{
    struct machine_word field = word_at(&walk->words, walk->stored), start = word_at(&walk->words, object);
    bool is_beside = field.kind == start.kind && field.base == start.base &&
                     (field.kind == WORD_SUM || field.kind == WORD_STACK || field.kind == WORD_ADDRESS);
    uint64_t offset = is_beside ? (uint64_t)field.number - (uint64_t)start.number
                      : field.kind == WORD_SUM && field.base == object ? (uint64_t)field.number
                                                                       : 0;
    return offset <= UINT16_MAX ? (uint16_t)offset : 0;
}

void note_call(struct code_walk *walk, const struct register_state *state, word_id callee, uint32_t context)
{
    struct code_call *call = add_call(walk, context);
    call->stored_field = stored_field(walk, state->registers[RDI]);
    for (uint32_t i = 0; i < ARGUMENT_REGISTERS; i++) {
        call->passed[i] = passed_as(walk, state->registers[argument_registers[i]]);
        add_addresses(walk, i, state->registers[argument_registers[i]]);
    }
    struct machine_word word = word_at(&walk->words, callee);
    if (add_addresses(walk, FACT_CALLEE, callee))
        return;
    call->shapes = word.kind == WORD_METHOD ? CALLS_POINTER | CALLS_ANY_SLOT : CALLS_POINTER;
    if (word.kind == WORD_LOADED)
        describe_loaded(walk, state, callee);
    else if (word.kind == WORD_ARGUMENT)
        call->source = (uint8_t)word.number;
    else if (word.kind == WORD_RESULT && word.number)
        add_fact(walk, FACT_SOURCE, (machine_address)word.number);
    /* A guess may be found later, and a call's facts lie together. */
    if (call->shapes & CALLS_SLOT)
        add_fact(walk, FACT_GUESS, 0);
}

void finish_notes(struct code_walk *walk)
{
    struct machine_code *found = &walk->found;
    for (uint32_t id = 0; id < found->calls.count; id++) {
        struct code_call *call = &found->calls.items[id];
        if (!(call->shapes & CALLS_SLOT))
            continue;
        call->receiver_field = walk->finds_virtual_base ? call->receiver_field : 0;
        uint32_t marks = map_get(&walk->counted, walk->receivers.items[2 * id]);
        call->is_counted = marks != NO_ID && marks >= (CHANGES_USES | CLEARS_BOTH) &&
                           (call->slot == DISPOSE_SLOT || call->slot == DESTROY_SLOT);
        word_id guess = map_get(&walk->guesses, walk->receivers.items[2 * id + 1]);
        if (guess == NO_ID)
            call->facts.count--;
        else
            found->facts.items[call->facts.first + call->facts.count - 1].address =
                (machine_address)word_at(&walk->words, guess).number;
    }
    vec_sort(&found->taken, address_compare);
    uint32_t kept = 0;
    VEC_EACH (address, &found->taken) {
        uint32_t next = ADDRESS_SEARCH(&walk->image->pointers, *address + 16 * POINTER_BYTES);
        bool is_near_pointer = next != NO_ID && walk->image->pointers.items[next].at >= *address;
        if ((!kept || found->taken.items[kept - 1] != *address) &&
            map_get(&walk->guessed, *address) == NO_ID &&
            (is_near_pointer || address_is_import(*address) || image_is_code(walk->image, *address)))
            found->taken.items[kept++] = *address;
    }
    found->taken.count = kept;
}
