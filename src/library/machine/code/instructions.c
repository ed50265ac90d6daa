#include "library/machine/code/instructions.h"

#include "base/wrapping.h"
#include "library/library.h"

#include <Zydis/Zydis.h>

enum { FRAMES_SEARCHED = 4, STUB_INSTRUCTIONS = 2 };

static uint8_t register_of(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_AX && name <= ZYDIS_REGISTER_R15)
        return (uint8_t)((name - ZYDIS_REGISTER_AX) % REGISTER_COUNT);
    if (name < ZYDIS_REGISTER_AL || name > ZYDIS_REGISTER_R15B)
        return NO_REGISTER;
    return (uint8_t)(name - (name < ZYDIS_REGISTER_AH ? ZYDIS_REGISTER_AL : ZYDIS_REGISTER_AH));
}

static struct x86_operand operand_of(const ZydisDecodedOperand *given, machine_address next)
{
    struct x86_operand operand = {
        .bytes = (uint8_t)(given->size / 8), .base = NO_REGISTER, .index = NO_REGISTER};
    if (given->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        operand.base = register_of(given->reg.value);
        operand.kind = operand.base == NO_REGISTER ? X86_NOTHING : X86_REGISTER;
    } else if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        operand.kind = X86_NUMBER;
        operand.number = given->imm.value.s;
        operand.is_address = given->imm.is_relative;
    } else if (given->type == ZYDIS_OPERAND_TYPE_MEMORY && given->mem.segment != ZYDIS_REGISTER_FS &&
               given->mem.segment != ZYDIS_REGISTER_GS) {
        operand.kind = X86_MEMORY;
        operand.number = given->mem.disp.value;
        operand.base = register_of(given->mem.base);
        operand.index = register_of(given->mem.index);
        operand.scale = given->mem.scale;
        operand.is_address = given->mem.base == ZYDIS_REGISTER_RIP;
    }
    operand.number = wrapping_sum(operand.number, operand.is_address ? (int64_t)next : 0);
    return operand;
}

static enum x86_condition condition_of(ZydisMnemonic mnemonic)
{
    static const ZydisMnemonic jumps[] = {
        ZYDIS_MNEMONIC_JZ,  ZYDIS_MNEMONIC_JNZ,  ZYDIS_MNEMONIC_JNBE, ZYDIS_MNEMONIC_JBE, ZYDIS_MNEMONIC_JB,
        ZYDIS_MNEMONIC_JNB, ZYDIS_MNEMONIC_JNLE, ZYDIS_MNEMONIC_JLE,  ZYDIS_MNEMONIC_JL,  ZYDIS_MNEMONIC_JNL};
    enum x86_condition condition = IF_EQUAL;
    while (condition < IF_OTHER && jumps[condition] != mnemonic)
        condition++;
    return condition;
}

static enum x86_operation operation_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_CDQE: return X86_MOVE;
    case ZYDIS_MNEMONIC_LEA: return X86_ADDRESS;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_ADD: return X86_ADD;
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_SUB: return X86_SUBTRACT;
    case ZYDIS_MNEMONIC_XOR: return X86_CLEAR;
    case ZYDIS_MNEMONIC_CMP: return X86_COMPARE;
    case ZYDIS_MNEMONIC_TEST: return X86_TEST;
    case ZYDIS_MNEMONIC_PUSH: return X86_PUSH;
    case ZYDIS_MNEMONIC_POP: return X86_POP;
    case ZYDIS_MNEMONIC_LEAVE: return X86_LEAVE;
    case ZYDIS_MNEMONIC_CALL: return X86_CALL;
    case ZYDIS_MNEMONIC_JMP: return X86_JUMP;
    case ZYDIS_MNEMONIC_RET: return X86_RETURN;
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_HLT: return X86_TRAP;
    case ZYDIS_MNEMONIC_XEND: return X86_OTHER;
    default:
        return decoded->meta.category == ZYDIS_CATEGORY_COND_BR ? X86_JUMP_IF
               : decoded->meta.category == ZYDIS_CATEGORY_CMOV  ? X86_MOVE_IF
                                                                : X86_OTHER;
    }
}

struct x86_instruction x86_decode(const struct image *image, machine_address address)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t size;
    const uint8_t *bytes = image_bytes(image, address, &size);
    struct x86_instruction instruction = {.address = address, .operation = X86_INVALID};
    if (!bytes || ZYAN_FAILED(ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)) ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size, &decoded)) ||
        (decoded.operand_count && ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &decoded,
                                                                         operands, decoded.operand_count))))
        return instruction;
    instruction.length = decoded.length;
    instruction.operation = (uint8_t)operation_of(&decoded);
    if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
        return instruction;
    instruction.condition = (uint8_t)condition_of(decoded.mnemonic);
    instruction.is_atomic = decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK;
    instruction.sets_flags = decoded.cpu_flags && (decoded.cpu_flags->modified | decoded.cpu_flags->set_0 |
                                                   decoded.cpu_flags->set_1 | decoded.cpu_flags->undefined);
    for (uint8_t i = 0; i < decoded.operand_count; i++) {
        bool is_written = operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        struct x86_operand operand = operand_of(&operands[i], address + decoded.length);
        if (is_written && operand.kind == X86_REGISTER)
            instruction.written |= (uint16_t)(1U << operand.base);
        instruction.writes_first |= is_written && i == 0;
        if (i < 2)
            *(i ? &instruction.second : &instruction.first) = operand;
    }
    if (decoded.mnemonic == ZYDIS_MNEMONIC_INC || decoded.mnemonic == ZYDIS_MNEMONIC_DEC)
        instruction.second = (struct x86_operand){.number = 1, .kind = X86_NUMBER};
    return instruction;
}

static machine_address stub_target(const struct image *image, machine_address address)
{
    const struct image_section *section = image_section_at(image, address);
    machine_address at = address;
    for (unsigned i = 0; section && section->is_links && i < STUB_INSTRUCTIONS; i++) {
        struct x86_instruction instruction = x86_decode(image, at);
        if (instruction.operation == X86_JUMP && instruction.first.kind == X86_MEMORY)
            return image_pointer(image, (machine_address)instruction.first.number);
        at += instruction.length;
    }
    return image_behind_stub(image, address);
}

machine_address callee_behind(struct code_reader *reader, machine_address address)
{
    uint32_t id = map_intern(&reader->stubs, address);
    if (id == reader->targets.count)
        vec_push(&reader->targets, stub_target(reader->image, address));
    return reader->targets.items[id];
}

static bool is_said_to_return(struct code_reader *reader, machine_address function)
{
    const char *name = image_name(reader->image, function);
    return !name || !mangled_has_role(reader->library, name, ROLE_NEVER_RETURNS);
}

/* Looks for a `ret` in the function, and in the few that it jumps to. */
static bool has_return(struct code_reader *reader, machine_address function)
{
    const struct image_frame *frames[FRAMES_SEARCHED] = {image_frame_at(reader->image, function)};
    for (size_t i = 0, count = 1; i < count; i++)
        for (machine_address at = frames[i] ? frames[i]->start : 0; !frames[i] || at < frames[i]->end;) {
            struct x86_instruction instruction = x86_decode(reader->image, at);
            if (!frames[i] || instruction.operation == X86_RETURN || instruction.operation == X86_INVALID)
                return true;
            at += instruction.length;
            if (instruction.operation != X86_JUMP && instruction.operation != X86_JUMP_IF)
                continue;
            if (instruction.first.kind != X86_NUMBER)
                return true;
            machine_address target = (machine_address)instruction.first.number;
            if (target - frames[i]->start < frames[i]->end - frames[i]->start)
                continue;
            const struct image_frame *frame = image_frame_at(reader->image, callee_behind(reader, target));
            size_t known = 0;
            while (known < count && frames[known] != frame)
                known++;
            if (known == FRAMES_SEARCHED || !frame)
                return true;
            frames[known] = frame;
            count += known == count;
        }
    return false;
}

bool callee_may_return(struct code_reader *reader, machine_address function)
{
    if (map_get(&reader->returning, function) == NO_ID)
        map_set(&reader->returning, function,
                is_said_to_return(reader, function) &&
                    (address_is_import(function) || has_return(reader, function)));
    return map_get(&reader->returning, function);
}

void code_reader_free(struct code_reader *reader)
{
    map_free(&reader->returning);
    map_free(&reader->stubs);
    vec_free(&reader->targets);
}
