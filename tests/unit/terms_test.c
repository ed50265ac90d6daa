/* Folding and proofs about terms, against the machine's own arithmetic. */
#include "analysis/symbolic/memory.h"
#include "analysis/terms/integers.h"
#include "fixtures.h"

enum { BYTE = 1, SIGNED_BYTE, SHORT, WORD, SIGNED_WORD, TYPE_COUNT };

static const struct gim_type types[TYPE_COUNT] = {
    [BYTE] = {.kind = TYPE_INTEGER, .flags = TYPE_IS_UNSIGNED, .precision = 8},
    [SIGNED_BYTE] = {.kind = TYPE_INTEGER, .precision = 8},
    [SHORT] = {.kind = TYPE_INTEGER, .precision = 16},
    [WORD] = {.kind = TYPE_INTEGER, .flags = TYPE_IS_UNSIGNED, .precision = 64},
    [SIGNED_WORD] = {.kind = TYPE_INTEGER, .precision = 64},
};

enum { UNSETTLED = 12345 };

static int64_t folded(enum gim_op op, type_id type, const int64_t *a, const int64_t *b)
{
    const struct gim_node nodes[] = {
        {0}, {.type = type}, {.op = (uint16_t)op, .type = type, .operand_count = 2}};
    const struct unit unit = {.types = types, .nodes = nodes, .operands = (const uint32_t[]){1, 1}};
    int64_t result;
    return integer_fold(&unit, &nodes[2], a, b, &result) ? result : UNSETTLED;
}

#define KNOWN(value) (&(int64_t){value})

TEST(folding_follows_the_type)
{
    assert_int_equal(folded(OP_ADD, BYTE, KNOWN(255), KNOWN(2)), 1);
    assert_int_equal(folded(OP_NEGATE, BYTE, KNOWN(1), NULL), 255);
    assert_int_equal(folded(OP_LESS, WORD, KNOWN(-1), KNOWN(1)), 0);
    assert_int_equal(folded(OP_LESS, SIGNED_WORD, KNOWN(-1), KNOWN(1)), 1);
    assert_int_equal(folded(OP_DIVIDE, WORD, KNOWN(-1), KNOWN(2)), INT64_MAX);
    assert_int_equal(folded(OP_REMAINDER, SHORT, KNOWN(-7), KNOWN(2)), -1);
    assert_int_equal(folded(OP_MULTIPLY, WORD, KNOWN(-1), KNOWN(-1)), 1);
    assert_int_equal(folded(OP_SHIFT_RIGHT, WORD, KNOWN(-1), KNOWN(63)), 1);
    assert_int_equal(folded(OP_SHIFT_RIGHT, SIGNED_WORD, KNOWN(-1), KNOWN(63)), -1);
    assert_int_equal(folded(OP_BIT_AND, WORD, NULL, KNOWN(0)), 0);
    assert_int_equal(folded(OP_BIT_OR, WORD, NULL, KNOWN(1)), UNSETTLED);
    assert_int_equal(folded(OP_DIVIDE, WORD, KNOWN(1), KNOWN(0)), UNSETTLED);
    assert_int_equal(folded(OP_SHIFT_LEFT, BYTE, KNOWN(1), KNOWN(8)), UNSETTLED);
}

/* Random programs run on terms and, side by side, on the machine's integers in many worlds, each with its own
 * inputs. Nothing that the terms claim may be false in a world that takes their path. */
enum {
    PROGRAMS = 400,
    WORLDS = 32,
    VARIABLES = 5,
    STATEMENTS = 4,
    NESTING = 2,
    BLOCKS = 3,
    BLOCK_BYTES = 32
};

struct value {
    term_id term;
    struct scalar scalar;
    wide in[WORLDS];
};

struct symbolic_state {
    path_id path;
    history_id memory;
    term_id variables[VARIABLES];
};

struct trial {
    GRand *random;
    uint32_t seed;
    bool uses_memory;
    struct terms terms;
    struct facts facts;
    struct memory memory;
    struct symbolic_state now;
    struct value inputs[VARIABLES], variables[VARIABLES];
    /* The last address is an unknown pointer: to the first block in odd worlds, else to one of its own. */
    term_id addresses[BLOCKS];
    uint8_t bytes[WORLDS][BLOCKS][BLOCK_BYTES];
    unsigned asked, settled;
};

typedef uint32_t world_set;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `world`
#define EACH_WORLD(world, set)                                                                               \
    for (unsigned world = 0; world < WORLDS; world++)                                                        \
        if ((set) >> world & 1)
// NOLINTEND(bugprone-macro-parentheses)
#define REQUIRE(trial, claim)                                                                                \
    do {                                                                                                     \
        if (!(claim))                                                                                        \
            fail_msg("seed %u: %s", (trial)->seed, #claim);                                                  \
    } while (0)

static const struct scalar truth = {SCALAR_BOOLEAN, .width = {1, false}},
                           word = {SCALAR_INTEGER, .width = {64, false}};

static unsigned pick(struct trial *trial, size_t count)
{
    return (unsigned)g_rand_int_range(trial->random, 0, (gint32)count);
}

static wide as_held(wide value, struct scalar scalar)
{
    unsigned spare = 64U - scalar.width.bits;
    uint64_t top = (uint64_t)value << spare;
    return scalar.width.is_signed ? (wide)((int64_t)top >> spare) : (wide)(top >> spare);
}

/* Mostly near 0 or near an end of some width. */
static wide random_number(struct trial *trial, struct scalar scalar)
{
    static const unsigned edges[] = {7, 8, 15, 16, 31, 32, 63};
    wide near = pick(trial, 3) ? 0 : (wide)1 << edges[pick(trial, G_N_ELEMENTS(edges))];
    return as_held(near + pick(trial, 9) - 3, scalar);
}

static struct value constant(struct trial *trial, wide number, struct scalar scalar)
{
    struct value value = {term_constant(&trial->terms, number), scalar, {0}};
    EACH_WORLD (world, UINT32_MAX)
        value.in[world] = number;
    return value;
}

/* False if C leaves it undefined. */
static bool on_machine(enum gim_op op, struct scalar scalar, wide a, wide b, wide *result)
{
    bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    bool is_division = op == OP_DIVIDE || op == OP_REMAINDER;
    if ((is_shift && (b < 0 || b >= scalar.width.bits)) ||
        (is_division && (!b || as_held(a / b, scalar) != a / b)))
        return false;
    wide exact;
    switch (op) {
    case OP_ADD: exact = a + b; break;
    case OP_SUBTRACT: exact = a - b; break;
    case OP_MULTIPLY: exact = scalar.width.is_signed ? a * b : (wide)((uint64_t)a * (uint64_t)b); break;
    case OP_NEGATE: exact = -a; break;
    case OP_ABS: exact = a < 0 ? -a : a; break;
    case OP_DIVIDE: exact = a / b; break;
    case OP_REMAINDER: exact = a % b; break;
    case OP_MIN: exact = MIN(a, b); break;
    case OP_MAX: exact = MAX(a, b); break;
    case OP_SHIFT_LEFT: exact = as_held(a * ((wide)1 << b), scalar); break;
    case OP_SHIFT_RIGHT: exact = a >> b; break;
    case OP_BIT_AND: exact = a & b; break;
    case OP_BIT_OR: exact = a | b; break;
    case OP_BIT_XOR: exact = a ^ b; break;
    case OP_BIT_NOT: exact = ~a; break;
    case OP_LESS: exact = a < b; break;
    case OP_GREATER_EQUAL: exact = a >= b; break;
    case OP_EQUAL: exact = a == b; break;
    case OP_NOT_EQUAL: exact = a != b; break;
    default: exact = as_held(a, scalar);
    }
    *result = as_held(exact, scalar);
    return *result == exact || !scalar.width.is_signed || scalar.width.bits < 32;
}

/* `b` is NULL for a unary operation. Gives `a` if the result is undefined in some world. */
static struct value apply(struct trial *trial, world_set worlds, enum gim_op op, struct scalar scalar,
                          struct value a, const struct value *b)
{
    struct value result = {.scalar = scalar};
    EACH_WORLD (world, worlds)
        if (!on_machine(op, scalar, a.in[world], b ? b->in[world] : 0, &result.in[world]))
            return a;
    result.term = arithmetic_apply(&trial->facts, op, scalar, a.scalar, a.term, b ? b->term : NO_TERM);
    result.term =
        result.term ? facts_simplified(&trial->facts, result.term) : scalar_unknown(&trial->terms, scalar);
    return result;
}

static struct value random_variable(struct trial *trial)
{
    unsigned index = pick(trial, VARIABLES);
    struct value value = trial->variables[index];
    value.term = trial->now.variables[index];
    return value;
}

static struct value random_operand(struct trial *trial, world_set worlds, struct scalar scalar)
{
    return pick(trial, 3) ? apply(trial, worlds, OP_CONVERT, scalar, random_variable(trial), NULL)
                          : constant(trial, random_number(trial, scalar), scalar);
}

static struct value random_expression(struct trial *trial, world_set worlds, struct scalar scalar)
{
    static const enum gim_op unary[] = {OP_NEGATE, OP_ABS, OP_BIT_NOT};
    static const enum gim_op binary[] = {OP_ADD,        OP_ADD,         OP_SUBTRACT, OP_SUBTRACT, OP_MULTIPLY,
                                         OP_DIVIDE,     OP_REMAINDER,   OP_MIN,      OP_MAX,      OP_BIT_AND,
                                         OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_BIT_OR,   OP_BIT_XOR};
    struct value a = random_operand(trial, worlds, scalar);
    if (!pick(trial, 6))
        return apply(trial, worlds, unary[pick(trial, G_N_ELEMENTS(unary))], scalar, a, NULL);
    struct value b = random_operand(trial, worlds, scalar);
    return apply(trial, worlds, binary[pick(trial, G_N_ELEMENTS(binary))], scalar, a, &b);
}

static struct value random_condition(struct trial *trial, world_set worlds)
{
    static const enum gim_op comparisons[] = {OP_LESS, OP_GREATER_EQUAL, OP_EQUAL, OP_NOT_EQUAL};
    struct value a = random_variable(trial);
    struct value b = random_operand(trial, worlds, a.scalar);
    return apply(trial, worlds, comparisons[pick(trial, G_N_ELEMENTS(comparisons))], truth, a, &b);
}

static world_set worlds_where(const struct value *condition, world_set worlds)
{
    world_set found = 0;
    EACH_WORLD (world, worlds)
        found |= (world_set)(condition->in[world] != 0) << world;
    return found;
}

static term_id is_as_in(struct trial *trial, const struct value *value, unsigned world)
{
    return term_equal(&trial->terms, value->term, term_constant(&trial->terms, value->in[world]));
}

/* Its range must hold in all worlds. With the inputs of one world given, its value there must be possible. */
static void check_value(struct trial *trial, world_set worlds, const struct value *value)
{
    struct facts *facts = &trial->facts;
    struct interval range = facts_range(facts, value->term);
    EACH_WORLD (world, worlds)
        REQUIRE(trial, interval_holds(range, value->in[world]));
    EACH_WORLD (world, worlds & -worlds) {
        for (unsigned i = 0; i < VARIABLES; i++)
            REQUIRE(trial, facts_assume(facts, is_as_in(trial, &trial->inputs[i], world), 0));
        trial->asked++;
        trial->settled += facts_imply(facts, is_as_in(trial, value, world));
        REQUIRE(trial, facts_assume(facts, is_as_in(trial, value, world), 0));
        REQUIRE(trial, facts_are_possible(facts));
    }
    facts_focus(facts, trial->now.path);
}

struct address {
    term_id term;
    uint8_t *in[WORLDS];
};

static uint8_t *block_in(struct trial *trial, unsigned world, unsigned block)
{
    return trial->bytes[world][block == BLOCKS - 1 && world % 2 ? 0 : block];
}

/* In one of two blocks, at a fixed offset or at an index. Eight bytes fit there. */
static struct address random_address(struct trial *trial, world_set worlds, unsigned stride)
{
    unsigned first = pick(trial, BLOCKS), second = pick(trial, 4) ? first : pick(trial, BLOCKS);
    struct value is_first = random_condition(trial, worlds), offset = constant(trial, pick(trial, 9), word);
    if (!pick(trial, 3)) {
        struct value mask = constant(trial, 3, word), scale = constant(trial, stride, word);
        offset = apply(trial, worlds, OP_BIT_AND, word, random_operand(trial, worlds, word), &mask);
        offset = apply(trial, worlds, OP_MULTIPLY, word, offset, &scale);
    }
    term_id base =
        term_choice(&trial->terms, is_first.term, trial->addresses[first], trial->addresses[second]);
    struct address address = {term_add(&trial->terms, base, offset.term), {0}};
    EACH_WORLD (world, worlds)
        address.in[world] = block_in(trial, world, is_first.in[world] ? first : second) + offset.in[world];
    return address;
}

static struct memory_place place_of(term_id address, struct scalar scalar)
{
    return (struct memory_place){address, .bits = scalar.width.bits, .scalar = scalar, .is_raw = true};
}

static struct value random_load(struct trial *trial, world_set worlds, struct scalar scalar)
{
    struct address from = random_address(trial, worlds, scalar.width.bits / 8U);
    struct value value = {
        memory_load(&trial->memory, trial->now.memory, place_of(from.term, scalar)), scalar, {0}};
    EACH_WORLD (world, worlds) {
        uint64_t bits;
        memcpy(&bits, from.in[world], sizeof bits);
        value.in[world] = as_held(GUINT64_FROM_LE(bits), scalar);
    }
    return value;
}

static void random_write(struct trial *trial, world_set worlds)
{
    struct memory *memory = &trial->memory;
    history_id *state = &trial->now.memory;
    struct value value = random_variable(trial);
    unsigned size = value.scalar.width.bits / 8U, length = 1 + pick(trial, 8), kind = pick(trial, 8);
    struct address to = random_address(trial, worlds, size), from = random_address(trial, worlds, size);
    term_id length_term = term_constant(&trial->terms, length);
    if (kind == 0) {
        *state = memory_fill(memory, *state, to.term, value.term, length_term, REGIONS_ALL);
        EACH_WORLD (world, worlds)
            memset(to.in[world], (uint8_t)value.in[world], length);
    } else if (kind == 1) {
        *state = memory_copy(memory, *state, to.term, from.term, *state, length_term, REGIONS_ALL, false);
        EACH_WORLD (world, worlds)
            memmove(to.in[world], from.in[world], length);
    } else if (kind == 2) {
        *state = memory_havoc(memory, *state, REGIONS_ALL);
        EACH_WORLD (world, worlds)
            for (unsigned i = 0; i < BLOCK_BYTES; i++)
                block_in(trial, world, 0)[i]++;
    } else {
        *state = memory_store(memory, *state, place_of(to.term, value.scalar), value.term);
        EACH_WORLD (world, worlds)
            memcpy(to.in[world], &(uint64_t){GUINT64_TO_LE((uint64_t)value.in[world])}, size);
    }
}

static void random_assignment(struct trial *trial, world_set worlds)
{
    unsigned index = pick(trial, VARIABLES);
    struct value value = (trial->uses_memory && pick(trial, 4) ? random_load : random_expression)(
        trial, worlds, trial->variables[index].scalar);
    check_value(trial, worlds, &value);
    trial->now.variables[index] = value.term;
    EACH_WORLD (world, worlds)
        trial->variables[index].in[world] = value.in[world];
}

static void random_block(struct trial *trial, world_set worlds, unsigned nesting);

static struct symbolic_state random_side(struct trial *trial, struct symbolic_state start, term_id condition,
                                         world_set worlds, unsigned nesting)
{
    trial->now = start;
    facts_focus(&trial->facts, start.path);
    REQUIRE(trial, !worlds || !facts_imply(&trial->facts, term_not(&trial->terms, condition)));
    trial->now.path = facts_assume(&trial->facts, condition, 0);
    REQUIRE(trial, !worlds || (trial->now.path && facts_are_possible(&trial->facts)));
    if (worlds)
        random_block(trial, worlds, nesting);
    return trial->now;
}

static void random_branch(struct trial *trial, world_set worlds, unsigned nesting)
{
    struct value condition = random_condition(trial, worlds);
    world_set taken = worlds_where(&condition, worlds);
    struct symbolic_state start = trial->now;
    struct symbolic_state then = random_side(trial, start, condition.term, taken, nesting);
    struct symbolic_state otherwise =
        random_side(trial, start, term_not(&trial->terms, condition.term), worlds & ~taken, nesting);
    trial->now = then.path ? then : otherwise;
    if (then.path && otherwise.path) {
        term_id is_first;
        trial->now.path = facts_join(&trial->facts, then.path, otherwise.path, &is_first);
        trial->now.memory = memory_join(&trial->memory, is_first, then.memory, otherwise.memory);
        for (unsigned i = 0; i < VARIABLES; i++)
            trial->now.variables[i] =
                term_choice(&trial->terms, is_first, then.variables[i], otherwise.variables[i]);
    }
    facts_focus(&trial->facts, trial->now.path);
    struct value joined = random_variable(trial);
    check_value(trial, worlds, &joined);
}

static void random_block(struct trial *trial, world_set worlds, unsigned nesting)
{
    for (unsigned i = 0; i < STATEMENTS; i++)
        if (nesting && !pick(trial, 3))
            random_branch(trial, worlds, nesting - 1);
        else if (trial->uses_memory && pick(trial, 2))
            random_write(trial, worlds);
        else
            random_assignment(trial, worlds);
}

/* The first two blocks start as zeroes, and unknown code can reach the first. */
static void begin_memory(struct trial *trial)
{
    memory_clear(&trial->memory);
    memset(trial->bytes, 0, sizeof trial->bytes);
    for (unsigned block = 0; block < BLOCKS - 1; block++) {
        trial->addresses[block] = memory_new_object(&trial->memory, OBJECT_VARIABLE);
        trial->now.memory = memory_fill(&trial->memory, trial->now.memory, trial->addresses[block], TERM_ZERO,
                                        term_constant(&trial->terms, BLOCK_BYTES), REGIONS_ALL);
    }
    memory_escape(&trial->memory, trial->addresses[0]);
    trial->addresses[BLOCKS - 1] =
        scalar_unknown(&trial->terms, (struct scalar){SCALAR_POINTER, .width = word.width});
    EACH_WORLD (world, UINT32_MAX)
        for (unsigned i = 0; i < BLOCK_BYTES; i++)
            trial->bytes[world][BLOCKS - 1][i] = (uint8_t)pick(trial, 256);
}

static void begin_program(struct trial *trial)
{
    g_rand_set_seed(trial->random, trial->seed);
    terms_clear(&trial->terms);
    facts_clear(&trial->facts);
    trial->now = (struct symbolic_state){EMPTY_PATH, FIRST_HISTORY, {0}};
    begin_memory(trial);
    for (unsigned i = 0; i < VARIABLES; i++) {
        struct value *input = &trial->inputs[i];
        input->scalar = (struct scalar){SCALAR_INTEGER, .width = {(uint8_t)(8 << pick(trial, 4)), false}};
        input->scalar.width.is_signed = pick(trial, 2);
        input->term = trial->now.variables[i] = scalar_unknown(&trial->terms, input->scalar);
        EACH_WORLD (world, UINT32_MAX)
            input->in[world] = random_number(trial, input->scalar);
        trial->variables[i] = *input;
    }
}

/* Returns the percentage of values that their inputs settled. Claiming nothing would be sound too. */
static unsigned run_programs(bool uses_memory)
{
    struct trial trial = {.random = g_rand_new(), .uses_memory = uses_memory};
    trial.facts.terms = &trial.terms;
    trial.memory = (struct memory){.terms = &trial.terms, .facts = &trial.facts};
    for (; trial.seed < PROGRAMS; trial.seed++) {
        begin_program(&trial);
        random_block(&trial, UINT32_MAX, NESTING);
    }
    memory_free(&trial.memory);
    facts_free(&trial.facts);
    terms_free(&trial.terms);
    g_rand_free(trial.random);
    return 100 * trial.settled / trial.asked;
}

TEST(arithmetic_and_facts_agree_with_the_machine)
{
    assert_in_range(run_programs(false), 90, 100);
}

TEST(loads_agree_with_the_machine)
{
    assert_in_range(run_programs(true), 40, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_follows_the_type),
        cmocka_unit_test(arithmetic_and_facts_agree_with_the_machine),
        cmocka_unit_test(loads_agree_with_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
