/* The decoding of one function. walk.c finds its blocks, describe.c says what each call runs, and condense.c
 * keeps what summaries need.
 *
 * A block is a run of instructions in a context: the handlers that are active, and the exceptions in flight
 * with their selectors. So the code after a landing pad is read once for each `catch` that it serves, and
 * each time it leads to that handler alone. */
#ifndef GIMLET_LIBRARY_MACHINE_CODE_WALK_H
#define GIMLET_LIBRARY_MACHINE_CODE_WALK_H

#include "library/machine/code/registers.h"
#include "library/machine/elf/unwind.h"

/* Context 0 is the function's own. */
struct code_context {
    uint32_t parent;
    uint32_t depth, flights; /* how many contexts enclose it, and how many of those are in flight */
    uint32_t handler;        /* the innermost one, or NO_ID */
    bool is_flight;
    int64_t subject; /* the selector, or where the handler begins */
};

/* Instructions up to the first call or jump. */
struct code_run {
    machine_address start;
    uint32_t first, count;
};

enum block_ending { ENDS_PLAINLY, ENDS_RESUMING, ENDS_CATCHING };

struct code_block {
    uint32_t run, context;
    struct register_state state;
    uint32_t source; /* the only block that leads here; NO_ID if there are several */
    bool is_pending;
    word_id table; /* that it last jumped through */
    /* Set by the last pass. */
    struct code_span next; /* in `edges` */
    uint32_t call;         /* in `calls`, or NO_ID */
    enum block_ending ending;
};

struct code_walk {
    struct code_reader *reader;
    const struct image *image;
    struct machine_words words;
    VEC(struct x86_instruction) instructions;
    VEC(struct code_run) runs;
    VEC(struct code_context) contexts;
    VEC(struct code_block) blocks;
    VEC(struct handler_table) tables;
    struct map run_ids, context_ids, block_ids, table_ids;
    struct map frames, pads; /* sets: the starts of the frames that it has code in, and their landing pads */
    struct map starts; /* the set of all instructions, in the frames that have a table without a bound */
    uint32_t handler_count;
    bool is_lost; /* too large or too tangled */

    /* Filled by the last pass. A way's `part` is a block here. */
    bool is_recording;
    struct machine_code found;
    id_vec edges;
    id_vec receivers; /* for each virtual call, the words of its object and of its callee; else two zeros */
    struct map counted, guessed; /* sets: words with a part of a reference count; functions */
    struct map guesses;          /* a slot's word to the word that it is compared with */
    bool finds_virtual_base;     /* it reads such an offset from a vtable, as any use of a stream does */
    uint32_t arity;
    bool has_number, returns_number; /* in the result's register: now; at some return */
    word_id stored;                  /* the address of the block's last store of 32 bits */
};

/* describe.c */
void note_instruction(struct code_walk *walk, const struct register_state *before,
                      const struct register_state *after, const struct x86_instruction *instruction);
/* Appends a call of the word, without its ways. */
void note_call(struct code_walk *walk, const struct register_state *state, word_id callee, uint32_t context);
void note_undecoded(struct code_walk *walk, uint32_t context);
/* Adds what is known only once all instructions are seen. */
void finish_notes(struct code_walk *walk);

/* condense.c: moves `found` to the code. */
void condense(struct code_walk *walk, struct machine_code *code);

#endif
