/* The values that registers hold, each stored once, and their joins. */
#include "base/wrapping.h"
#include "graph/link/identity.h"
#include "library/machine/code/registers.h"

#include <string.h>

enum { JOINED_DEPTH = 3 };

word_id word_make(struct machine_words *words, enum word_kind kind, word_id base, int64_t number)
{
    uint32_t id = map_intern(&words->ids, identity_mix(map_pair(kind, base), (uint64_t)number));
    if (id == words->all.count)
        vec_push(&words->all, (struct machine_word){kind, base, number});
    return id + 1;
}

void machine_words_free(struct machine_words *words)
{
    vec_free(&words->all);
    map_free(&words->ids);
}

word_id word_plus(struct machine_words *words, word_id id, int64_t offset)
{
    struct machine_word word = word_at(words, id);
    int64_t sum = wrapping_sum(word.number, offset);
    switch (offset ? word.kind : WORD_NOTHING) {
    case WORD_NOTHING: return id;
    case WORD_NUMBER:
    case WORD_ADDRESS:
    case WORD_SELECTOR:
    case WORD_STACK: return word_make(words, word.kind, 0, sum);
    case WORD_SUM: return sum ? word_make(words, WORD_SUM, word.base, sum) : word.base;
    default: return word_make(words, WORD_SUM, id, offset);
    }
}

uint32_t word_choices(const struct machine_words *words, word_id id, word_id *choices, uint32_t count)
{
    for (struct machine_word word; count < MOST_CHOICES; id = word.base) {
        word = word_at(words, id);
        choices[count++] = word.kind == WORD_CHOICE ? (word_id)word.number : id;
        if (word.kind != WORD_CHOICE)
            break;
    }
    return count;
}

bool word_is_slot(const struct machine_words *words, word_id id)
{
    struct machine_word word = word_at(words, id), table = word_at(words, word.base);
    return word.kind == WORD_METHOD ||
           (word.kind == WORD_LOADED && table.kind == WORD_LOADED && !table.number);
}

/* Only what may be a function or a type is worth listing, which also ends a loop that steps through data. */
static bool is_listed(const struct machine_words *words, word_id id)
{
    struct machine_word word = word_at(words, id);
    machine_address address = (machine_address)word.number;
    if (word.kind != WORD_ADDRESS)
        return word.kind == WORD_CHOICE;
    const struct image_section *section = image_section_at(words->image, address);
    return section ? section->is_code || image_pointer(words->image, address) : address_is_import(address);
}

/* 0 if there would be too many. */
static word_id choice_of(struct machine_words *words, word_id a, word_id b)
{
    word_id known[MOST_CHOICES], added[MOST_CHOICES];
    uint32_t count = word_choices(words, a, known, 0);
    for (uint32_t i = word_choices(words, b, added, 0); i-- > 0;) {
        uint32_t at = 0;
        while (at < count && known[at] != added[i])
            at++;
        if (at == MOST_CHOICES)
            return 0;
        if (at == count) {
            known[count++] = added[i];
            a = word_make(words, WORD_CHOICE, a, added[i]);
        }
    }
    return a;
}

static word_id join_to_depth(struct machine_words *words, word_id a, word_id b, uint64_t place,
                             unsigned depth)
{
    /* A register that one way leaves unset is read only if that way is none, as after a call that never
     * returns. */
    if (a == b || !a || !b)
        return a ? a : b;
    word_id choice = is_listed(words, a) && is_listed(words, b) ? choice_of(words, a, b) : 0;
    if (choice)
        return choice;
    struct machine_word first = word_at(words, a), second = word_at(words, b);
    if (depth < JOINED_DEPTH && first.kind == WORD_LOADED && second.kind == WORD_LOADED &&
        first.number == second.number && first.base && second.base)
        return word_make(words, WORD_LOADED,
                         join_to_depth(words, first.base, second.base, identity_mix(place, depth), depth + 1),
                         first.number);
    return word_make(words, word_is_slot(words, a) || word_is_slot(words, b) ? WORD_METHOD : WORD_UNKNOWN, 0,
                     (int64_t)place);
}

word_id word_join(struct machine_words *words, word_id a, word_id b, uint64_t place)
{
    return join_to_depth(words, a, b, place, 0);
}

static word_id stack_word_at(const struct register_state *state, int32_t offset)
{
    for (uint32_t i = 0; i < state->stack_count; i++)
        if (state->stack[i].offset == offset)
            return state->stack[i].word;
    return 0;
}

bool state_absorb(struct machine_words *words, struct register_state *state,
                  const struct register_state *other, machine_address place)
{
    struct register_state before = *state;
    for (uint32_t i = 0; i < REGISTER_COUNT; i++) {
        word_id known = before.registers[i], added = other->registers[i];
        if (known == added)
            continue;
        /* Registers that are equal on both ways stay so. */
        uint32_t twin = 0;
        while (before.registers[twin] != known || other->registers[twin] != added)
            twin++;
        state->registers[i] =
            twin < i ? state->registers[twin] : word_join(words, known, added, identity_mix(place, i));
    }
    memset(state->stack, 0, sizeof state->stack);
    state->stack_count = 0;
    for (uint32_t i = 0; i < before.stack_count; i++) {
        struct stack_word kept = before.stack[i];
        word_id added = stack_word_at(other, kept.offset);
        kept.word = word_join(words, kept.word, added, identity_mix(~place, (uint32_t)kept.offset));
        if (added && word_at(words, kept.word).kind != WORD_UNKNOWN)
            state->stack[state->stack_count++] = kept;
    }
    state->exposed = MIN(state->exposed, other->exposed);
    if (state->left != other->left || state->right != other->right)
        state->left = state->right = 0;
    if (state->bounded != other->bounded || state->bound != other->bound)
        state->bounded = state->bound = 0;
    return memcmp(&before, state, sizeof before) != 0;
}
