/* Logs the operands of a run's comparisons, of integers and through the C library. */
#include "comparison_log.h"
#include "runtime.h"

#include <dlfcn.h>

enum { SEEN_BITS = 16, PAGE = 4096, MOST_CASES = 256 };

EXPORTED struct comparison_log *gimlet_comparisons;
static uint8_t seen[1 << SEEN_BITS];

static bool is_first_sight(uint64_t hash)
{
    uint8_t *mark = &seen[hash >> (64 - SEEN_BITS)];
    bool is_first = !*mark;
    *mark = true;
    return is_first;
}

EXPORTED void gimlet_compare(uint64_t a, uint64_t b, uint32_t width)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    a &= mask;
    b &= mask;
    if (a != b && is_first_sight(mix(mix(width, a), b)))
        gimlet_comparisons->numbers[gimlet_comparisons->number_count++ % MOST_NUMBERS] =
            (struct compared_numbers){{a, b}, width};
}

/* `cases` has their number, their width in bits, and their values. */
EXPORTED void gimlet_switch(uint64_t value, const uint64_t *cases)
{
    uint32_t width = cases[1] >= 8 && cases[1] <= 64 ? (uint32_t)cases[1] / 8 : sizeof value;
    for (uint64_t i = 0; i < cases[0] && i < MOST_CASES; i++)
        gimlet_compare(value, cases[2 + i], width);
}

static void log_texts(const char *a, size_t a_size, const char *b, size_t b_size)
{
    struct compared_texts texts = {0};
    const char *const operands[] = {a, b};
    const size_t sizes[] = {a_size, b_size};
    uint64_t hashes[2] = {0};
    for (int side = 0; side < 2; side++) {
        texts.sizes[side] = (uint8_t)(sizes[side] < LONGEST_OPERAND ? sizes[side] : LONGEST_OPERAND);
        for (size_t i = 0; i < texts.sizes[side]; i++)
            hashes[side] = mix(hashes[side] + 1, texts.bytes[side][i] = (uint8_t)operands[side][i]);
    }
    if (hashes[0] != hashes[1] && is_first_sight(mix(mix(0, hashes[0]), hashes[1])))
        gimlet_comparisons->texts[gimlet_comparisons->text_count++ % MOST_TEXTS] = texts;
}

static void log_strings(const char *a, const char *b, size_t most)
{
    most = most < LONGEST_OPERAND ? most : LONGEST_OPERAND;
    log_texts(a, strnlen(a, most), b, strnlen(b, most));
}

/* It reads past what was compared, but not past the page. */
static size_t length_as_string(const char *bytes)
{
    size_t left = PAGE - (uintptr_t)bytes % PAGE;
    return strnlen(bytes, left < LONGEST_OPERAND ? left : LONGEST_OPERAND);
}

/* std::string compares only as much as the shorter one has, though the rest matters too. */
static void log_memory(const char *a, const char *b, size_t size)
{
    if (!size)
        return;
    log_texts(a, size, b, size);
    log_texts(a, length_as_string(a), b, length_as_string(b));
}

#define STAND_IN(result, name, parameters, arguments, logging)                                               \
    EXPORTED result name parameters                                                                          \
    {                                                                                                        \
        static __typeof__(name) *real;                                                                       \
        if (!real)                                                                                           \
            real = dlsym(RTLD_NEXT, #name);                                                                  \
        if (gimlet_comparisons)                                                                              \
            (logging);                                                                                       \
        return real arguments;                                                                               \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
STAND_IN(int, memcmp, (const void *a, const void *b, size_t size), (a, b, size), log_memory(a, b, size))
STAND_IN(int, strcmp, (const char *a, const char *b), (a, b), log_strings(a, b, SIZE_MAX))
STAND_IN(int, strcasecmp, (const char *a, const char *b), (a, b), log_strings(a, b, SIZE_MAX))
STAND_IN(int, strncmp, (const char *a, const char *b, size_t size), (a, b, size), log_strings(a, b, size))
STAND_IN(int, strncasecmp, (const char *a, const char *b, size_t size), (a, b, size), log_strings(a, b, size))
STAND_IN(char *, strstr, (const char *a, const char *b), (a, b), log_strings(a, b, SIZE_MAX))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

void comparisons_open(void)
{
    /* Each is looked up once, and not in every run. */
    const char *volatile text = "";
    volatile int sum = !memcmp(text, text, 1) + !strcmp(text, text) + !strcasecmp(text, text) +
                       !strncmp(text, text, 1) + !strncasecmp(text, text, 1) + !strstr(text, text);
    (void)sum;
}
