/* AFL++'s interface for custom mutators. An input's turn is one run that logs its comparisons, then the
 * substitutions that those suggest, then random edits. */
#include "../runtime.h"
#include "mutator.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { SUBSTITUTIONS = 96, EDITS = 64, MOST_ATTEMPTS = 8 };

/* gimlet spells every byte as \xNN. */
static void read_dictionary(struct mutator *mutator, FILE *file)
{
    char line[LONGEST_WORD * 4 + 4];
    while (mutator->word_count < MOST_WORDS && fgets(line, sizeof line, file)) {
        uint8_t *bytes = mutator->word_bytes[mutator->word_count];
        size_t size = 0;
        for (char *at = line + 1; size < LONGEST_WORD && strncmp(at, "\\x", 2) == 0;)
            bytes[size++] = (uint8_t)strtoul(at + 2, &at, 16);
        mutator->words[mutator->word_count++] = (struct span){bytes, size};
    }
}

EXPORTED void *afl_custom_init(void *engine, unsigned seed)
{
    (void)engine;
    static struct mutator mutator;
    mutator.random = seed;
    mutator.log =
        mmap(NULL, COMPARISON_LOG_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, COMPARISON_DESCRIPTOR, 0);
    const char *path = getenv(DICTIONARY_VARIABLE);
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file || mutator.log == MAP_FAILED) {
        perror("gimlet's mutator");
        exit(EXIT_FAILURE);
    }
    read_dictionary(&mutator, file);
    fclose(file);
    return &mutator;
}

EXPORTED unsigned afl_custom_fuzz_count(struct mutator *mutator, const uint8_t *bytes, size_t size)
{
    (void)bytes, (void)size;
    mutator->step = mutator->substitution_count = mutator->next_substitution = 0;
    return 1 + SUBSTITUTIONS + EDITS;
}

/* Small edits of short inputs often come to the same. A later input may take the slot. */
static bool is_untried(struct mutator *mutator, size_t size)
{
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = mix(hash, mutator->output[i]);
    uint16_t *slot = &mutator->tried[hash % TRIED_SLOTS], tag = (uint16_t)(hash >> 48);
    bool is_new = *slot != tag;
    *slot = tag;
    return is_new;
}

static size_t substitute(struct mutator *mutator, struct span input)
{
    const struct substitution *next = &mutator->substitutions[mutator->next_substitution++];
    return edit_replace(mutator, input, next->at, next->removed, (struct span){next->bytes, next->size}, 1);
}

EXPORTED size_t afl_custom_fuzz(struct mutator *mutator, const uint8_t *bytes, size_t size, uint8_t **output,
                                const uint8_t *other_bytes, size_t other_size, size_t most)
{
    const struct span input = {bytes, size},
                      other = other_bytes ? (struct span){other_bytes, other_size} : input;
    *output = mutator->output;
    uint32_t step = mutator->step++;
    if (step == 0) {
        mutator->log->text_count = mutator->log->number_count = 0;
        mutator->log->is_wanted = true;
        return edit_replace(mutator, input, 0, 0, input, 0);
    }
    if (step == 1)
        find_substitutions(mutator, input);
    for (uint32_t edits = 0; edits < MOST_ATTEMPTS;) {
        bool substitutes = step <= SUBSTITUTIONS && mutator->next_substitution < mutator->substitution_count;
        size_t made = substitutes ? substitute(mutator, input) : edit_at_random(mutator, input, other);
        if (made && made <= most && is_untried(mutator, made))
            return made;
        edits += !substitutes;
    }
    return 0;
}

EXPORTED void afl_custom_deinit(struct mutator *mutator)
{
    munmap(mutator->log, COMPARISON_LOG_SIZE);
}
