/* What one instruction does to the registers and the stack. */
#include "base/wrapping.h"
#include "library/machine/code/registers.h"

#include <string.h>

enum { LARGEST_TABLE = 1 << 16 };

const uint8_t argument_registers[ARGUMENT_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};

struct register_state state_at_entry(struct machine_words *words)
{
    struct register_state state = {.exposed = INT32_MAX};
    for (uint32_t i = 0; i < ARGUMENT_REGISTERS; i++)
        state.registers[argument_registers[i]] = word_make(words, WORD_ARGUMENT, 0, i);
    state.registers[RSP] = word_make(words, WORD_STACK, 0, 0);
    return state;
}

static word_id unknown_at(struct machine_words *words, machine_address address, uint32_t part)
{
    return word_make(words, WORD_UNKNOWN, 0, (int64_t)(address * 32 + part));
}

static word_id constant_of(struct machine_words *words, const struct x86_operand *operand)
{
    machine_address address = (machine_address)operand->number;
    machine_address behind = image_behind_stub(words->image, address);
    bool is_address = operand->is_address || behind != address ||
                      (words->image->stubs && image_section_at(words->image, address));
    return word_make(words, is_address ? WORD_ADDRESS : WORD_NUMBER, 0, (int64_t)behind);
}

word_id state_address(struct machine_words *words, const struct register_state *state,
                      const struct x86_operand *operand)
{
    if (operand->index != NO_REGISTER)
        return 0;
    return operand->base == NO_REGISTER ? constant_of(words, operand)
                                        : word_plus(words, state->registers[operand->base], operand->number);
}

static word_id indexes_of(struct machine_words *words, const struct register_state *state, word_id index)
{
    struct machine_word word = word_at(words, index);
    if (word.kind == WORD_SELECTOR && word.number >= 0 && word.number < LARGEST_TABLE)
        return word_make(words, WORD_INDEXES, (word_id)word.number, word.number);
    return index && index == state->bounded ? word_make(words, WORD_INDEXES, 0, state->bound) : 0;
}

/* 0 unless it is from a table at a known address. */
static word_id load_indexed(struct machine_words *words, const struct register_state *state,
                            const struct x86_operand *operand)
{
    word_id index = state->registers[operand->index];
    word_id table = operand->base == NO_REGISTER
                        ? constant_of(words, operand)
                        : word_plus(words, state->registers[operand->base], operand->number);
    if (operand->scale == 1 && operand->base != NO_REGISTER && word_at(words, index).kind == WORD_ADDRESS) {
        table = word_plus(words, index, operand->number);
        index = state->registers[operand->base];
    }
    if (word_at(words, table).kind != WORD_ADDRESS || operand->bytes < 4)
        return 0;
    return word_make(words, operand->bytes == 4 ? WORD_DISTANCE : WORD_ELEMENT,
                     indexes_of(words, state, index), word_at(words, table).number);
}

static word_id load(struct machine_words *words, const struct register_state *state,
                    const struct x86_instruction *instruction, const struct x86_operand *operand)
{
    word_id id = state_address(words, state, operand);
    /* A pointer to a virtual member function is one more than its slot's offset. */
    if (operand->bytes == POINTER_BYTES && operand->number == -1)
        return word_make(words, WORD_METHOD, 0, (int64_t)instruction->address);
    if (!id) {
        word_id element = operand->index == NO_REGISTER ? 0 : load_indexed(words, state, operand);
        return element ? element
                       : word_make(words, WORD_LOADED,
                                   unknown_at(words, instruction->address, REGISTER_COUNT), operand->number);
    }
    struct machine_word address = word_at(words, id);
    for (uint32_t i = 0; address.kind == WORD_STACK && i < state->stack_count; i++)
        if (state->stack[i].offset == address.number)
            return state->stack[i].word;
    if (address.kind == WORD_ADDRESS && operand->bytes == POINTER_BYTES) {
        const struct image_section *section = image_section_at(words->image, (machine_address)address.number);
        machine_address pointer = section && section->is_constant
                                      ? image_pointer(words->image, (machine_address)address.number)
                                      : 0;
        if (pointer)
            return word_make(words, WORD_ADDRESS, 0, (int64_t)pointer);
    }
    return address.kind == WORD_SUM ? word_make(words, WORD_LOADED, address.base, address.number)
                                    : word_make(words, WORD_LOADED, id, 0);
}

word_id state_read(struct machine_words *words, const struct register_state *state,
                   const struct x86_instruction *instruction, const struct x86_operand *operand)
{
    word_id word = 0;
    if (operand->kind == X86_REGISTER)
        word = state->registers[operand->base];
    else if (operand->kind == X86_NUMBER)
        word = constant_of(words, operand);
    else if (operand->kind == X86_MEMORY)
        word = load(words, state, instruction, operand);
    return word ? word : unknown_at(words, instruction->address, REGISTER_COUNT + 1);
}

static void drop_stack_word(struct register_state *state, uint32_t index)
{
    state->stack_count--;
    memmove(&state->stack[index], &state->stack[index + 1],
            (state->stack_count - index) * sizeof *state->stack);
    state->stack[state->stack_count] = (struct stack_word){0};
}

/* No program has the address of a selector, and a virtual function that was spilled must stay one. */
static void forget_exposed(struct machine_words *words, struct register_state *state, machine_address at)
{
    for (uint32_t i = state->stack_count; i-- > 0;) {
        struct stack_word *kept = &state->stack[i];
        enum word_kind kind = word_at(words, kept->word).kind;
        if (kept->offset < state->exposed || kind == WORD_SELECTOR || kind == WORD_METHOD)
            continue;
        if (word_is_slot(words, kept->word))
            kept->word = word_make(words, WORD_METHOD, kept->word, (int64_t)at);
        else
            drop_stack_word(state, i);
    }
}

static void store(struct machine_words *words, struct register_state *state, word_id id, unsigned bytes,
                  word_id word, machine_address at)
{
    struct machine_word address = word_at(words, id);
    if (address.kind != WORD_STACK || address.number != (int32_t)address.number) {
        if (address.kind != WORD_ADDRESS)
            forget_exposed(words, state, at);
        return;
    }
    for (uint32_t i = state->stack_count; i-- > 0;) {
        int64_t distance = state->stack[i].offset - address.number;
        bool is_narrow = word_at(words, state->stack[i].word).kind == WORD_SELECTOR;
        if (distance > (is_narrow ? -4 : -POINTER_BYTES) && distance < bytes)
            drop_stack_word(state, i);
    }
    enum word_kind kind = word_at(words, word).kind;
    if (kind != WORD_SELECTOR && (bytes != POINTER_BYTES || kind <= WORD_UNKNOWN || kind == WORD_NUMBER))
        return;
    /* Arguments are stored first, and the newest words are the likeliest to be read. */
    if (state->stack_count == STACK_WORDS)
        drop_stack_word(state, ARGUMENT_REGISTERS);
    state->stack[state->stack_count++] = (struct stack_word){(int32_t)address.number, word};
}

static void write_first(struct machine_words *words, struct register_state *state,
                        const struct x86_instruction *instruction, word_id id)
{
    const struct x86_operand *target = &instruction->first;
    struct machine_word word = word_at(words, id);
    if (word.kind == WORD_STACK &&
        (target->kind != X86_REGISTER || (target->base != RSP && instruction->second.base != NO_REGISTER &&
                                          (target->base != RBP || word.number != -POINTER_BYTES))))
        state->exposed = (int32_t)MAX(MIN(state->exposed, word.number), INT32_MIN);
    if (target->kind == X86_MEMORY)
        store(words, state, state_address(words, state, target), target->bytes, id, instruction->address);
    else if (target->kind == X86_REGISTER)
        state->registers[target->base] = id && (target->bytes >= 4 || instruction->operation == X86_MOVE) &&
                                                 (target->bytes >= 4 || word.kind != WORD_NUMBER)
                                             ? id
                                             : unknown_at(words, instruction->address, target->base);
}

static word_id sum_of(struct machine_words *words, word_id a, word_id b)
{
    struct machine_word first = word_at(words, a), second = word_at(words, b);
    if (second.kind == WORD_NUMBER)
        return word_plus(words, a, second.number);
    if (first.kind == WORD_ADDRESS && second.kind == WORD_DISTANCE)
        return word_make(words, WORD_LABEL, b, first.number);
    return first.kind == WORD_DISTANCE && second.kind == WORD_ADDRESS ? sum_of(words, b, a) : 0;
}

static word_id computed_address(struct machine_words *words, const struct register_state *state,
                                const struct x86_operand *operand)
{
    if (operand->kind != X86_MEMORY || operand->index == NO_REGISTER)
        return operand->kind == X86_MEMORY ? state_address(words, state, operand) : 0;
    word_id index = state->registers[operand->index];
    if (operand->base != NO_REGISTER)
        return operand->number || operand->scale != 1 ? 0
                                                      : sum_of(words, state->registers[operand->base], index);
    /* Unoptimised code scales a table's index apart, and nothing else is done with such a word. */
    bool is_index = index == state->bounded || word_at(words, index).kind == WORD_SELECTOR;
    return is_index && !operand->number ? index : 0;
}

static void step_stack(struct machine_words *words, struct register_state *state,
                       const struct x86_instruction *instruction)
{
    word_id *top = &state->registers[RSP];
    if (instruction->operation == X86_PUSH) {
        word_id word = instruction->first.kind == X86_REGISTER
                           ? state->registers[instruction->first.base]
                           : state_read(words, state, instruction, &instruction->first);
        *top = word_plus(words, *top, -POINTER_BYTES);
        store(words, state, *top, POINTER_BYTES, word, instruction->address);
        return;
    }
    if (instruction->operation == X86_LEAVE) {
        *top = state->registers[RBP];
        state->registers[RBP] = 0;
    } else {
        struct x86_operand slot = {
            .kind = X86_MEMORY, .bytes = POINTER_BYTES, .base = RSP, .index = NO_REGISTER};
        write_first(words, state, instruction, load(words, state, instruction, &slot));
    }
    *top = word_plus(words, *top, POINTER_BYTES);
}

static void step_arithmetic(struct machine_words *words, struct register_state *state,
                            const struct x86_instruction *instruction)
{
    word_id left = state_read(words, state, instruction, &instruction->first);
    word_id right = state_read(words, state, instruction, &instruction->second);
    struct machine_word given = word_at(words, right);
    word_id result = 0, zero = word_make(words, WORD_NUMBER, 0, 0);
    state->left = left;
    state->right = right;
    switch (instruction->operation) {
    case X86_COMPARE: return;
    case X86_TEST: state->right = left == right ? zero : 0; return;
    case X86_SUBTRACT:
        result = given.kind == WORD_NUMBER ? word_plus(words, left, wrapping_product(given.number, -1)) : 0;
        break;
    case X86_ADD: result = sum_of(words, left, right); break;
    default:
        result = instruction->second.kind == X86_REGISTER && instruction->first.kind == X86_REGISTER &&
                         instruction->first.base == instruction->second.base
                     ? zero
                     : 0;
    }
    if (instruction->operation != X86_SUBTRACT)
        state->left = state->right = 0;
    write_first(words, state, instruction, result);
}

void state_step(struct machine_words *words, struct register_state *state,
                const struct x86_instruction *instruction)
{
    word_id given;
    switch (instruction->operation) {
    case X86_MOVE:
        write_first(words, state, instruction, state_read(words, state, instruction, &instruction->second));
        return;
    case X86_MOVE_IF:
        given = state_read(words, state, instruction, &instruction->second);
        write_first(words, state, instruction,
                    word_join(words, state_read(words, state, instruction, &instruction->first), given,
                              instruction->address));
        return;
    case X86_ADDRESS:
        write_first(words, state, instruction, computed_address(words, state, &instruction->second));
        return;
    case X86_PUSH:
    case X86_POP:
    case X86_LEAVE: step_stack(words, state, instruction); return;
    case X86_OTHER: break;
    default: step_arithmetic(words, state, instruction); return;
    }
    if (instruction->writes_first && instruction->first.kind == X86_MEMORY)
        write_first(words, state, instruction, 0);
    for (uint32_t written = instruction->written; written; written &= written - 1)
        state->registers[__builtin_ctz(written)] =
            unknown_at(words, instruction->address, (uint32_t)__builtin_ctz(written));
    if (instruction->sets_flags)
        state->left = state->right = 0;
}

void state_after_call(struct machine_words *words, struct register_state *state, machine_address at,
                      machine_address callee, bool keeps_registers)
{
    static const uint8_t scratch[] = {RCX, RSI, RDI, R8, R9, R10, R11};
    for (size_t i = 0; i < G_N_ELEMENTS(scratch) && !keeps_registers; i++)
        state->registers[scratch[i]] = 0;
    state->registers[RAX] = word_make(words, WORD_RESULT, unknown_at(words, at, RAX), (int64_t)callee);
    state->registers[RDX] = unknown_at(words, at, RDX);
    state->left = state->right = state->bounded = state->bound = 0;
    forget_exposed(words, state, at);
}

static bool condition_holds(enum x86_condition condition, int32_t left, int32_t right)
{
    bool holds[] = {left == right, (uint32_t)left > (uint32_t)right,
                    (uint32_t)left<(uint32_t)right, left> right, left < right};
    return condition >= IF_OTHER || holds[condition / 2] != condition % 2;
}

bool state_assume_flags(const struct machine_words *words, struct register_state *state,
                        enum x86_condition condition)
{
    struct machine_word left = word_at(words, state->left), right = word_at(words, state->right);
    if (left.kind == WORD_NUMBER && right.kind == WORD_SELECTOR)
        return condition_holds(condition, (int32_t)left.number, (int32_t)right.number);
    if (right.kind != WORD_NUMBER)
        return true;
    if (left.kind == WORD_SELECTOR)
        return condition_holds(condition, (int32_t)left.number, (int32_t)right.number);
    int64_t bound = right.number - (condition == IF_BELOW && right.number > 0);
    if ((condition == IF_NOT_ABOVE || condition == IF_BELOW) && bound >= 0 && bound < LARGEST_TABLE) {
        state->bounded = state->left;
        state->bound = (uint32_t)bound;
    }
    return true;
}
