/* What the registers and the stack hold at a point in machine code, as far as it decides what is called,
 * what is thrown and which handler is entered. */
#ifndef GIMLET_LIBRARY_MACHINE_CODE_REGISTERS_H
#define GIMLET_LIBRARY_MACHINE_CODE_REGISTERS_H

#include "library/machine/code/instructions.h"

/* Equal ids are equal values. 0 is what a register holds that a call has overwritten. */
typedef uint32_t word_id;

enum word_kind {
    WORD_NOTHING,
    WORD_UNKNOWN,  /* number: where it was made */
    WORD_RESULT,   /* number: the function that returned it; base: an unknown, for that call */
    WORD_NUMBER,   /* number */
    WORD_ADDRESS,  /* number */
    WORD_SELECTOR, /* number: what a landing pad is told. Only this decides branches */
    WORD_ARGUMENT, /* number: which */
    WORD_STACK,    /* number: the distance from the stack pointer at the entry */
    WORD_SUM,      /* base + number */
    WORD_LOADED,   /* from base + number */
    WORD_CHOICE,   /* base or number */
    WORD_METHOD,   /* an unknown that may be any virtual function */
    WORD_INDEXES,  /* from base to number */
    WORD_DISTANCE, /* 32 bits from the table at number; base: the indexes, or 0 */
    WORD_LABEL,    /* number plus the distance that is base */
    WORD_ELEMENT,  /* an address from the table at number; base: the indexes, or 0 */
};

struct machine_word {
    enum word_kind kind;
    word_id base;
    int64_t number;
};

/* Set `image`, and zero the rest. */
struct machine_words {
    const struct image *image;
    VEC(struct machine_word) all;
    struct map ids;
};

enum { STACK_WORDS = 14, MOST_CHOICES = 16 };

struct register_state {
    word_id registers[REGISTER_COUNT];
    struct stack_word {
        int32_t offset;
        word_id word;
    } stack[STACK_WORDS]; /* oldest first */
    uint32_t stack_count;
    int32_t exposed;     /* others may have the address of the stack from here up */
    word_id left, right; /* that the flags compare */
    word_id bounded;     /* a word that was last tested not to exceed `bound` */
    uint32_t bound;
};

word_id word_make(struct machine_words *words, enum word_kind kind, word_id base, int64_t number);
void machine_words_free(struct machine_words *words);

static inline struct machine_word word_at(const struct machine_words *words, word_id id)
{
    return id ? words->all.items[id - 1] : (struct machine_word){0};
}

word_id word_plus(struct machine_words *words, word_id id, int64_t offset);
/* Appends the word, or the alternatives of a choice; there is room for MOST_CHOICES. Returns the new count.
 */
uint32_t word_choices(const struct machine_words *words, word_id id, word_id *choices, uint32_t count);
/* A word that stands for both. `place` names it if nothing else is known. */
word_id word_join(struct machine_words *words, word_id a, word_id b, uint64_t place);
/* Whether it was loaded through the first word of an object. */
bool word_is_slot(const struct machine_words *words, word_id id);
/* Makes `state` stand for `other` too, and returns whether that changed it. */
bool state_absorb(struct machine_words *words, struct register_state *state,
                  const struct register_state *other, machine_address place);

/* step.c */
extern const uint8_t argument_registers[ARGUMENT_REGISTERS];
struct register_state state_at_entry(struct machine_words *words);
word_id state_read(struct machine_words *words, const struct register_state *state,
                   const struct x86_instruction *instruction, const struct x86_operand *operand);
/* 0 if it has an index. */
word_id state_address(struct machine_words *words, const struct register_state *state,
                      const struct x86_operand *operand);
/* Any instruction that does not end a run. */
void state_step(struct machine_words *words, struct register_state *state,
                const struct x86_instruction *instruction);
/* A compiler may keep values in any register across the call of a function that it has compiled itself. */
void state_after_call(struct machine_words *words, struct register_state *state, machine_address at,
                      machine_address callee, bool keeps_registers);
/* False if the condition cannot hold. */
bool state_assume_flags(const struct machine_words *words, struct register_state *state,
                        enum x86_condition condition);

#endif
