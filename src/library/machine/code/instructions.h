/* x86-64 instructions, reduced to what is needed to follow addresses through registers and the stack. */
#ifndef GIMLET_LIBRARY_MACHINE_CODE_INSTRUCTIONS_H
#define GIMLET_LIBRARY_MACHINE_CODE_INSTRUCTIONS_H

#include "library/machine/code/code.h"

/* In the order of their encoding. */
enum x86_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    REGISTER_COUNT = 16,
    NO_REGISTER
};

enum x86_operation {
    X86_OTHER,
    X86_MOVE,
    X86_MOVE_IF,
    X86_ADDRESS,
    X86_ADD,
    X86_SUBTRACT,
    X86_CLEAR,
    X86_COMPARE,
    X86_TEST,
    X86_PUSH,
    X86_POP,
    X86_LEAVE,
    /* These end a run. */
    X86_CALL,
    X86_JUMP,
    X86_JUMP_IF,
    X86_RETURN,
    X86_TRAP,
    X86_INVALID,
};

/* Each is followed by its opposite. */
enum x86_condition {
    IF_EQUAL,
    IF_UNEQUAL,
    IF_ABOVE,
    IF_NOT_ABOVE,
    IF_BELOW,
    IF_NOT_BELOW,
    IF_GREATER,
    IF_NOT_GREATER,
    IF_LESS,
    IF_NOT_LESS,
    IF_OTHER,
    IF_NOT_OTHER,
};

enum x86_operand_kind { X86_NOTHING, X86_REGISTER, X86_MEMORY, X86_NUMBER };

struct x86_operand {
    int64_t number; /* or the displacement, which is absolute if it was relative to the instruction */
    uint8_t kind, bytes, base, index, scale;
    bool is_address; /* surely, since it was relative */
};

struct x86_instruction {
    machine_address address;
    struct x86_operand first, second;
    uint16_t written; /* a bit for each register */
    uint8_t operation, condition, length;
    bool writes_first, sets_flags, is_atomic;
};

struct x86_instruction x86_decode(const struct image *image, machine_address address);

/* What a call of this address runs: a linker's stub only jumps on. */
machine_address callee_behind(struct code_reader *reader, machine_address address);
bool callee_may_return(struct code_reader *reader, machine_address function);

#endif
