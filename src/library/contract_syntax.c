/* Reads `contract` lines. */
#include "library/lines.h"

enum { DEEPEST_FORMULA = 64 };

struct contract_reader {
    struct library *library;
    const struct data_line *line;
    const char *at;
    uint32_t bound; /* a bit for each letter that has a value */
    unsigned depth;
    bool has_failed;
};

#define X(name, word, count, is_typed) {word, count, is_typed},
static const struct {
    const char *word;
    uint32_t count;
    bool is_typed;
} functions[] = {CONTRACT_FUNCTIONS(X)};
#undef X

/* Longer spellings come before their prefixes. */
static const struct {
    const char *spelling;
    enum gim_op op;
    int level;
} operators[] = {{"||", OP_BIT_OR, 1},    {"&&", OP_BIT_AND, 2},    {"==", OP_EQUAL, 3},
                 {"!=", OP_NOT_EQUAL, 3}, {"<=", OP_LESS_EQUAL, 3}, {">=", OP_GREATER_EQUAL, 3},
                 {"<", OP_LESS, 3},       {">", OP_GREATER, 3},     {"+", OP_ADD, 4},
                 {"-", OP_SUBTRACT, 4},   {"*", OP_MULTIPLY, 5},    {"/", OP_DIVIDE, 5}};

static uint32_t refuse(struct contract_reader *reader, const char *wanted)
{
    if (!reader->has_failed && *reader->at)
        datafile_error(reader->line, "the contract needs %s at '%.20s'", wanted, reader->at);
    else if (!reader->has_failed)
        datafile_error(reader->line, "the contract needs %s at its end", wanted);
    reader->has_failed = true;
    reader->at = "";
    return 0;
}

static bool is_in_word(char letter)
{
    return g_ascii_isalpha(letter) || letter == '-';
}

static bool takes(struct contract_reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " \t");
    size_t length = strlen(token);
    if (strncmp(reader->at, token, length) != 0 ||
        (g_ascii_isalpha(*token) && is_in_word(reader->at[length])))
        return false;
    reader->at += length;
    reader->at += strspn(reader->at, " \t");
    return true;
}

static void expect(struct contract_reader *reader, const char *token)
{
    g_autofree char *quoted = g_strdup_printf("`%s`", token);
    if (!takes(reader, token))
        refuse(reader, quoted);
}

static uint32_t add_formula(struct contract_reader *reader, struct formula formula)
{
    vec_push(&reader->library->contracts.formulas, formula);
    return reader->library->contracts.formulas.count - 1;
}

static const struct formula *formula_at(const struct contract_reader *reader, uint32_t id)
{
    static const struct formula none;
    return reader->has_failed ? &none : &reader->library->contracts.formulas.items[id];
}

static uint32_t read_formula(struct contract_reader *reader);

static uint32_t read_call(struct contract_reader *reader, enum contract_function function)
{
    struct formula call = {FORMULA_CALL, function, functions[function].count, {0}};
    for (uint32_t i = 0; i < call.count; i++) {
        expect(reader, i ? "," : "(");
        call.parts[i] = read_formula(reader);
    }
    if (functions[function].is_typed && formula_at(reader, call.parts[0])->kind != FORMULA_ARGUMENT)
        return refuse(reader, "an argument such as $1");
    if (call.count)
        expect(reader, ")");
    return add_formula(reader, call);
}

static uint32_t read_operand(struct contract_reader *reader)
{
    if (takes(reader, "(")) {
        uint32_t inner = read_formula(reader);
        expect(reader, ")");
        return inner;
    }
    bool is_negated = takes(reader, "!"), is_argument = !is_negated && takes(reader, "$");
    if (is_negated && ++reader->depth < DEEPEST_FORMULA) {
        uint32_t operand = read_operand(reader);
        return add_formula(reader, (struct formula){FORMULA_OPERATION, OP_NOT, 1, {operand}});
    }
    if (g_ascii_isdigit(reader->at[!is_argument && *reader->at == '-'])) {
        char *end;
        int64_t number = g_ascii_strtoll(reader->at, &end, 10);
        reader->at = end;
        return add_formula(reader,
                           (struct formula){is_argument ? FORMULA_ARGUMENT : FORMULA_NUMBER, number, 0, {0}});
    }
    for (uint32_t i = 0; i < CONTRACT_FUNCTION_COUNT && !is_argument; i++)
        if (takes(reader, functions[i].word))
            return read_call(reader, i);
    if (is_argument || !g_ascii_islower(*reader->at) || g_ascii_isalpha(reader->at[1]) ||
        !(reader->bound >> (*reader->at - 'a') & 1))
        return refuse(reader, "a number, an argument, a function or a letter that has a value");
    return add_formula(reader, (struct formula){FORMULA_NAME, *reader->at++ - 'a', 0, {0}});
}

static uint32_t read_operations(struct contract_reader *reader, int lowest)
{
    uint32_t left = read_operand(reader);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (operators[i].level < lowest || !takes(reader, operators[i].spelling))
            continue;
        if (++reader->depth > DEEPEST_FORMULA)
            return refuse(reader, "a shorter formula");
        uint32_t right = read_operations(reader, operators[i].level + 1);
        left = add_formula(reader, (struct formula){FORMULA_OPERATION, operators[i].op, 2, {left, right}});
        i = SIZE_MAX;
    }
    return left;
}

static uint32_t read_formula(struct contract_reader *reader)
{
    unsigned depth = reader->depth++;
    uint32_t value =
        depth < DEEPEST_FORMULA ? read_operations(reader, 0) : refuse(reader, "a shorter formula");
    if (takes(reader, "?")) {
        uint32_t then = read_formula(reader);
        expect(reader, ":");
        uint32_t otherwise = read_formula(reader);
        value =
            add_formula(reader, (struct formula){FORMULA_OPERATION, OP_SELECT, 3, {value, then, otherwise}});
    }
    reader->depth = depth;
    return value;
}

static const char *read_name(struct contract_reader *reader)
{
    g_autofree char *name = g_strndup(reader->at, strcspn(reader->at, " \t;"));
    reader->at += strlen(name);
    if (!*name)
        refuse(reader, "a name");
    return arena_string(&reader->library->names.arena, name);
}

static void read_formulas(struct contract_reader *reader, struct contract_step *step, uint32_t fewest,
                          uint32_t most)
{
    do
        step->formulas[step->count++] = read_formula(reader);
    while (step->count < most && takes(reader, ","));
    if (step->count < fewest)
        refuse(reader, "`,`");
}

static struct contract_step read_assignment(struct contract_reader *reader)
{
    struct contract_step step = {STEP_LET, .letter = (uint32_t)(*reader->at - 'a')};
    if (g_ascii_islower(*reader->at) && !g_ascii_isalpha(reader->at[1])) {
        reader->at++;
    } else {
        step = (struct contract_step){STEP_SET, .count = 1, .formulas = {read_operand(reader)}};
        const struct formula *target = formula_at(reader, step.formulas[0]);
        if (target->kind != FORMULA_CALL ||
            (target->number > CONTRACT_KEYS && target->number != CONTRACT_WORD &&
             target->number != CONTRACT_POINTER))
            refuse(reader, "a statement");
    }
    expect(reader, "=");
    read_formulas(reader, &step, 1, step.count + 1);
    reader->bound |= step.kind == STEP_LET ? 1U << step.letter : 0;
    return step;
}

static struct contract_step read_step(struct contract_reader *reader)
{
    static const struct {
        const char *word, *before_class;
        enum step_kind kind;
        uint32_t fewest, most;
    } words[] = {{"needs", "or", STEP_NEEDS, 1, 1},
                 {"spares", "from", STEP_SPARES, 1, 1},
                 {"expects", "or", STEP_EXPECTS, 1, 1},
                 {"assume", NULL, STEP_ASSUME, 1, 1},
                 {"effects unless", NULL, STEP_EFFECTS, 1, 1},
                 {"effects", NULL, STEP_EFFECTS, 0, 0},
                 {"run", NULL, STEP_RUN, 0, 0},
                 {"return", NULL, STEP_RETURN, 1, 1},
                 {"string", NULL, STEP_STRING, 1, 1 + MOST_FORMULA_PARTS},
                 {"copy", NULL, STEP_COPY, 3, 3},
                 {"through", NULL, STEP_THROUGH, 1, MOST_FORMULA_PARTS},
                 {"fill", NULL, STEP_FILL, 3, 3},
                 {"put", NULL, STEP_PUT, 3, 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (!takes(reader, words[i].word))
            continue;
        struct contract_step step = {.kind = words[i].kind};
        if (step.kind == STEP_THROUGH)
            step.name = read_name(reader);
        if (words[i].most)
            read_formulas(reader, &step, words[i].fewest, words[i].most);
        if (words[i].before_class) {
            expect(reader, words[i].before_class);
            step.class = read_name(reader);
        }
        if (step.kind == STEP_STRING &&
            (step.count % 2 == 0 || formula_at(reader, step.formulas[0])->kind != FORMULA_ARGUMENT))
            refuse(reader, "an argument, and a start and a length for each piece");
        return step;
    }
    return read_assignment(reader);
}

bool read_contract_line(struct library *library, const struct data_line *line)
{
    struct contracts *contracts = &library->contracts;
    struct contract_reader reader = {library, line, line->words[1], 0, 0, false};
    struct contract contract = {.first_step = contracts->steps.count};
    do {
        if (takes(&reader, "takes"))
            contract.takes = read_name(&reader);
        else if (!takes(&reader, "nothing"))
            vec_push(&contracts->steps, read_step(&reader));
    } while (takes(&reader, ";"));
    if (*reader.at)
        refuse(&reader, "`;`");
    contract.step_count = contracts->steps.count - contract.first_step;
    library->contract_names.skips_builtin = true;
    for (uint32_t i = 2; i < line->count; i++) {
        pattern_index_add(&library->contract_names, &library->names, line->words[i]);
        vec_push(&contracts->all, contract);
    }
    return !reader.has_failed;
}
