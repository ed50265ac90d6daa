/* What one run compared. The runtime writes it and the mutator reads it, in memory that they share. */
#ifndef GIMLET_EXPORT_CONFIRM_COMPARISON_LOG_H
#define GIMLET_EXPORT_CONFIRM_COMPARISON_LOG_H

#include "confirm/protocol.h"

enum { LONGEST_OPERAND = 32, MOST_TEXTS = 512, MOST_NUMBERS = 2048 };

struct compared_texts {
    uint8_t sizes[2], bytes[2][LONGEST_OPERAND];
};

struct compared_numbers {
    uint64_t values[2], width; /* in bytes */
};

/* Each has unequal operands, and is listed once. The counts may exceed the arrays, which then wrap around. */
struct comparison_log {
    uint32_t is_wanted; /* of the next run */
    uint32_t text_count, number_count;
    struct compared_texts texts[MOST_TEXTS];
    struct compared_numbers numbers[MOST_NUMBERS];
};

_Static_assert(sizeof(struct comparison_log) <= COMPARISON_LOG_SIZE, "gimlet makes room for it");

#endif
