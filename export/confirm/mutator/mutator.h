/* gimlet's stage in AFL++. Each of its mutations makes one change, where the engine's own make many. */
#ifndef GIMLET_EXPORT_CONFIRM_MUTATOR_MUTATOR_H
#define GIMLET_EXPORT_CONFIRM_MUTATOR_MUTATOR_H

#include "../comparison_log.h"

enum { MOST_WORDS = 1024, LONGEST_WORD = 128, MOST_SUBSTITUTIONS = 4096, TRIED_SLOTS = 1 << 20 };

struct span {
    const uint8_t *bytes;
    size_t size;
};

/* Bytes of the input give way to others. */
struct substitution {
    uint32_t at, removed, size;
    uint8_t bytes[LONGEST_OPERAND];
};

struct mutator {
    uint64_t random;
    struct comparison_log *log;
    struct span words[MOST_WORDS];
    uint8_t word_bytes[MOST_WORDS][LONGEST_WORD];
    uint32_t word_count;

    /* Of the input whose turn it is. */
    uint32_t step, substitution_count, next_substitution;
    struct substitution substitutions[MOST_SUBSTITUTIONS];

    uint16_t tried[TRIED_SLOTS]; /* by an input's hash */
    uint8_t output[LONGEST_INPUT];
};

/* Less than `limit`, or 0. */
static inline size_t pick(struct mutator *mutator, size_t limit)
{
    mutator->random = mutator->random * 6364136223846793005U + 1442695040888963407U;
    return limit ? (mutator->random >> 33) % limit : 0;
}

/* Where the field that has this position ends. */
static inline size_t field_end(struct span input, size_t at)
{
    while (at < input.size && !starts_field(input.bytes + at, input.bytes + input.size))
        at++;
    return at;
}

/* substitutions.c: where one operand of a logged comparison stands in the input, the other could. */
void find_substitutions(struct mutator *mutator, struct span input);

/* edits.c: each writes to `output`, and returns the size, or 0 if it has made nothing. */
size_t edit_replace(struct mutator *mutator, struct span input, size_t at, size_t removed, struct span added,
                    size_t copies);
size_t edit_at_random(struct mutator *mutator, struct span input, struct span other);

#endif
