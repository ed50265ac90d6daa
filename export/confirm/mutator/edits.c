/* Edits that respect an input's fields, lines and words. They aim at what parsers refuse: input that ends
 * early, says something twice, or nests too deeply. */
#include "mutator.h"

#include <ctype.h>

enum { LONGEST_REPEATED = 4, MOST_DOUBLINGS = 13 };

size_t edit_replace(struct mutator *mutator, struct span input, size_t at, size_t removed, struct span added,
                    size_t copies)
{
    if (at + removed > input.size || input.size - removed + added.size * copies > sizeof mutator->output)
        return 0;
    uint8_t *end = mempcpy(mutator->output, input.bytes, at);
    while (added.size && copies--)
        end = mempcpy(end, added.bytes, added.size);
    end = mempcpy(end, input.bytes + at + removed, input.size - at - removed);
    return (size_t)(end - mutator->output);
}

static bool follows_mark(struct span input, size_t at)
{
    return at >= 2 && starts_field(input.bytes + at - 2, input.bytes + input.size);
}

static int is_in_line(int byte)
{
    return byte != '\n';
}

/* The bytes around `at` that belong together, within their field. */
static struct span run_around(struct span input, size_t at, int (*belongs)(int))
{
    size_t start = at, end = at, limit = field_end(input, at);
    while (start && !follows_mark(input, start) && belongs(input.bytes[start - 1]))
        start--;
    while (end < limit && belongs(input.bytes[end]))
        end++;
    return (struct span){input.bytes + start, end - start};
}

/* Puts a piece, and a separator, before or after another. */
static size_t add_beside(struct mutator *mutator, struct span input, struct span beside, struct span piece,
                         uint8_t separator)
{
    uint8_t joined[2 * LONGEST_WORD];
    if (piece.size >= sizeof joined)
        return 0;
    bool is_after = pick(mutator, 2);
    memcpy(joined + is_after, piece.bytes, piece.size);
    joined[is_after ? 0 : piece.size] = separator;
    return edit_replace(mutator, input, (size_t)(beside.bytes - input.bytes) + (is_after ? beside.size : 0),
                        0, (struct span){joined, piece.size + 1}, 1);
}

/* The first words are the likeliest. */
static struct span pick_word(struct mutator *mutator)
{
    return mutator->words[pick(mutator, pick(mutator, mutator->word_count) + 1)];
}

enum edit_kind {
    EDIT_CUT,
    EDIT_REPEAT_LINE,
    EDIT_BORROW_LINE,
    EDIT_REPEAT_BYTES,
    EDIT_INSERT_WORD,
    EDIT_APPEND_WORD,
    EDIT_WORD_BESIDE,
    EDIT_WORD_AS_LINE,
    EDIT_REPLACE_WORD,
    EDIT_SET_BYTE,
    EDIT_INSERT_BYTE,
    EDIT_REMOVE_BYTES,
    EDIT_BORROW_END,
    EDIT_COUNT,
};

size_t edit_at_random(struct mutator *mutator, struct span input, struct span other)
{
    size_t at = pick(mutator, input.size + 1), end = field_end(input, at),
           other_at = pick(mutator, other.size);
    struct span word = pick_word(mutator), line = run_around(input, at, is_in_line);
    const uint8_t byte =
        (uint8_t)(pick(mutator, 2) ? pick(mutator, UINT8_MAX + 1) : ' ' + pick(mutator, '~' - ' '));
    switch (pick(mutator, EDIT_COUNT)) {
    case EDIT_SET_BYTE: return edit_replace(mutator, input, at, 1, (struct span){&byte, 1}, 1);
    case EDIT_INSERT_BYTE: return edit_replace(mutator, input, at, 0, (struct span){&byte, 1}, 1);
    case EDIT_REMOVE_BYTES:
        return edit_replace(mutator, input, at, 1 + pick(mutator, pick(mutator, input.size - at + 1)), word,
                            0);
    case EDIT_CUT: return edit_replace(mutator, input, at, end - at, word, 0);
    case EDIT_REPEAT_LINE: return add_beside(mutator, input, line, line, '\n');
    case EDIT_BORROW_LINE:
        return add_beside(mutator, input, line, run_around(other, other_at, is_in_line), '\n');
    case EDIT_REPEAT_BYTES: {
        size_t size = 1 + pick(mutator, LONGEST_REPEATED);
        /* Long inputs slow the search down, so most repeats are short. */
        size_t copies = (size_t)1 << (pick(mutator, 8) ? pick(mutator, 4) : pick(mutator, MOST_DOUBLINGS));
        return edit_replace(mutator, input, at, 0,
                            (struct span){input.bytes + at, size < end - at ? size : end - at}, copies);
    }
    case EDIT_INSERT_WORD: return edit_replace(mutator, input, at, 0, word, 1);
    case EDIT_APPEND_WORD: return edit_replace(mutator, input, end, 0, word, 1);
    case EDIT_WORD_BESIDE: return add_beside(mutator, input, run_around(input, at, isgraph), word, ' ');
    case EDIT_WORD_AS_LINE: return add_beside(mutator, input, line, word, '\n');
    case EDIT_REPLACE_WORD: {
        struct span old = run_around(input, at, isalnum);
        return edit_replace(mutator, input, (size_t)(old.bytes - input.bytes), old.size, word, 1);
    }
    default:
        return edit_replace(mutator, input, at, end - at,
                            (struct span){other.bytes + other_at, field_end(other, other_at) - other_at}, 1);
    }
}
