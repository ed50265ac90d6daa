/* The correspondence of input to state: an operand is often a copy of some of the input, or a number in it.
 */
#include "mutator.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_OCCURRENCES = 8, NUMBER_DIGITS = 24 };

static void add(struct mutator *mutator, size_t at, size_t removed, struct span wanted)
{
    struct substitution substitution = {(uint32_t)at, (uint32_t)removed, (uint32_t)wanted.size, {0}};
    memcpy(substitution.bytes, wanted.bytes, wanted.size);
    if (mutator->substitution_count < MOST_SUBSTITUTIONS)
        mutator->substitutions[mutator->substitution_count++] = substitution;
}

static void add_at_ends(struct mutator *mutator, struct span input, struct span wanted)
{
    for (size_t at = 0, count = 0; at <= input.size && count < MOST_OCCURRENCES; at++, count++) {
        at = field_end(input, at);
        add(mutator, at, 0, wanted);
    }
}

/* From a random place on, so that each turn of a long input tries others. */
static void add_at_occurrences(struct mutator *mutator, struct span input, struct span had,
                               struct span wanted)
{
    size_t start = pick(mutator, input.size);
    for (size_t i = 0, count = 0; i < input.size && count < MOST_OCCURRENCES; i++) {
        size_t at = (start + i) % input.size;
        if (input.bytes[at] == *had.bytes && had.size <= input.size - at &&
            memcmp(input.bytes + at, had.bytes, had.size) == 0) {
            add(mutator, at, had.size, wanted);
            count++;
        }
    }
}

static struct span operand(const struct compared_texts *texts, int side)
{
    return (struct span){texts->bytes[side],
                         texts->sizes[side] < LONGEST_OPERAND ? texts->sizes[side] : LONGEST_OPERAND};
}

static void add_for_texts(struct mutator *mutator, struct span input, struct span had, struct span wanted)
{
    if (had.size)
        add_at_occurrences(mutator, input, had, wanted);
    else
        add_at_ends(mutator, input, wanted);
}

static int64_t as_signed(uint64_t value, size_t width)
{
    return (int64_t)(value << (64 - 8 * width)) >> (64 - 8 * width);
}

static struct span in_decimal(char *digits, int64_t value)
{
    return (struct span){(uint8_t *)digits, (size_t)snprintf(digits, NUMBER_DIGITS, "%" PRId64, value)};
}

static bool is_character(int64_t value)
{
    return value >= INT8_MIN && value <= UINT8_MAX;
}

static void add_for_numbers(struct mutator *mutator, struct span input, uint64_t had, uint64_t wanted,
                            size_t width)
{
    int64_t from = as_signed(had, width), to = as_signed(wanted, width);
    size_t size = is_character(from) && is_character(to) ? 1 : width;
    const struct span little = {(uint8_t *)&wanted, size};
    add_at_occurrences(mutator, input, (struct span){(uint8_t *)&had, size}, little);
    /* The program has met the end of a string or a file. */
    if (size == 1 && (from == 0 || from == -1) && to >= ' ')
        add_at_ends(mutator, input, little);
    if (width == 1)
        return;
    if (size > 1) {
        uint64_t big_had = __builtin_bswap64(had << (64 - 8 * size));
        uint64_t big_wanted = __builtin_bswap64(wanted << (64 - 8 * size));
        add_at_occurrences(mutator, input, (struct span){(uint8_t *)&big_had, size},
                           (struct span){(uint8_t *)&big_wanted, size});
    }
    /* The comparison may be one of order. */
    char had_digits[NUMBER_DIGITS], digits[NUMBER_DIGITS];
    struct span had_text = in_decimal(had_digits, from);
    add_at_occurrences(mutator, input, had_text, in_decimal(digits, to));
    add_at_occurrences(mutator, input, had_text,
                       in_decimal(digits, (int64_t)((uint64_t)to + (to > from ? 1 : UINT64_MAX))));
}

static void shuffle_from(struct mutator *mutator, uint32_t first)
{
    struct substitution *all = mutator->substitutions;
    for (uint32_t i = first; i < mutator->substitution_count; i++) {
        struct substitution *chosen = &all[i + pick(mutator, mutator->substitution_count - i)],
                            kept = *chosen;
        *chosen = all[i];
        all[i] = kept;
    }
}

/* The program can write anything to the log. Texts come first, since chance would never find them. */
void find_substitutions(struct mutator *mutator, struct span input)
{
    const struct comparison_log *log = mutator->log;
    for (uint32_t i = 0; i < log->text_count && i < MOST_TEXTS; i++) {
        const struct compared_texts texts = log->texts[i];
        for (int side = 0; side < 2; side++)
            add_for_texts(mutator, input, operand(&texts, side), operand(&texts, !side));
    }
    shuffle_from(mutator, 0);
    uint32_t for_texts = mutator->substitution_count;
    size_t count = log->number_count < MOST_NUMBERS ? log->number_count : MOST_NUMBERS,
           start = pick(mutator, count);
    for (size_t i = 0; i < count && mutator->substitution_count < MOST_SUBSTITUTIONS; i++) {
        const struct compared_numbers numbers = log->numbers[(start + i) % count];
        for (int side = 0; side < 2 && numbers.width - 1 < sizeof(uint64_t); side++)
            add_for_numbers(mutator, input, numbers.values[side], numbers.values[!side], numbers.width);
    }
    shuffle_from(mutator, for_texts);
}
