/* Follows the scanner and the compiler of libstdc++, which differ from [re.grammar] in both directions. */
#include "library/regex_syntax.h"

#include "library/lines.h"

/* The library's default limit on the states of an automaton. */
enum { MOST_STATES = 100000 };

/* At most this many states are added by each construct, its operands aside. */
enum { ATOM_STATES = 1, QUANTIFIER_STATES = 2, GROUP_STATES = 4, ALTERNATIVE_STATES = 3 };

/* An escape or an item in brackets is a byte's value, or one of these. */
enum {
    ITEM_INVALID = -1,
    ITEM_NONE = -2,
    ITEM_CLASS = -3,
    ITEM_DASH = -4,
    ITEM_END = -5,
    ITEM_SYMBOL = -6, /* one character, whose value is not to be relied on */
};

static const struct regex_dialect {
    const char *word, *special;
    bool is_basic; /* groups and intervals start with a backslash, and there are back-references */
} dialects[REGEX_UNKNOWN] = {
    [REGEX_ECMASCRIPT] = {"ecmascript", ".[\\()*+?{|^$", false},
    [REGEX_BASIC] = {"basic", ".[\\*^$", true},
    [REGEX_EXTENDED] = {"extended", ".[\\()*+?{|^$", false},
    [REGEX_AWK] = {"awk", ".[\\()*+?{|^$", false},
    [REGEX_GREP] = {"grep", ".[\\*^$\n", true},
    [REGEX_EGREP] = {"egrep", ".[\\()*+?{|^$\n", false},
};

struct regex_group {
    uint32_t number; /* 0 if it captures nothing */
    bool is_assertion;
    uint64_t states_before;
};

struct regex_reader {
    const char *at; /* the text ends with its only NUL */
    enum regex_grammar grammar;
    bool has_captures;
    VEC(struct regex_group) open;
    VEC(bool) is_closed;     /* for each group that captures */
    uint64_t states;         /* an upper bound */
    uint64_t operand_states; /* of what a quantifier would repeat; 0 if none may follow */
};

static bool take(struct regex_reader *reader, const char *text)
{
    bool is_next = strncmp(reader->at, text, strlen(text)) == 0;
    reader->at += is_next ? strlen(text) : 0;
    return is_next;
}

static bool is_next_among(const struct regex_reader *reader, const char *characters)
{
    return *reader->at && strchr(characters, *reader->at);
}

/* A decimal number; anything above the limit on states counts as just above it. */
static bool take_number(struct regex_reader *reader, uint64_t *number)
{
    const char *start = reader->at;
    for (*number = 0; g_ascii_isdigit(*reader->at); reader->at++)
        *number = MIN(*number * 10 + (uint64_t)(*reader->at - '0'), MOST_STATES + 1);
    return reader->at != start;
}

/* The library keeps only the lowest byte. */
static int take_code(struct regex_reader *reader, int radix, int fewest, int most)
{
    int value = 0;
    int count = 0;
    for (; count < most && g_ascii_isxdigit(*reader->at) && g_ascii_xdigit_value(*reader->at) < radix;
         count++)
        value = value * radix + g_ascii_xdigit_value(*reader->at++);
    return count < fewest ? ITEM_INVALID : value & 0xff;
}

static int take_control(struct regex_reader *reader)
{
    static const char letters[] = "abfnrtv";
    return "\a\b\f\n\r\t\v"[strchr(letters, *reader->at++) - letters];
}

static int take_ecmascript_escape(struct regex_reader *reader)
{
    if (is_next_among(reader, "bfnrtv"))
        return take_control(reader);
    if (!*reader->at || is_next_among(reader, "B123456789"))
        return ITEM_INVALID;
    unsigned char letter = (unsigned char)*reader->at++;
    switch (letter) {
    case '0': return 0;
    case 'x': return take_code(reader, 16, 2, 2);
    case 'u': return take_code(reader, 16, 4, 4);
    case 'c': return g_ascii_isalpha(*reader->at) ? (reader->at++, ITEM_SYMBOL) : ITEM_INVALID;
    default: return strchr("dDsSwW", letter) ? ITEM_CLASS : letter;
    }
}

/* After a backslash. In POSIX, one before an ordinary character is an error unless -std is a GNU one. */
static int take_escape(struct regex_reader *reader)
{
    if (reader->grammar == REGEX_ECMASCRIPT)
        return take_ecmascript_escape(reader);
    if (is_next_among(reader, dialects[reader->grammar].special))
        return *reader->at++;
    if (reader->grammar != REGEX_AWK)
        return ITEM_INVALID;
    if (is_next_among(reader, "\"/"))
        return *reader->at++;
    return is_next_among(reader, "abfnrtv") ? take_control(reader) : take_code(reader, 8, 1, 3);
}

static int take_class_name(struct regex_reader *reader)
{
    static const char *const names[] = {"d:]",     "s:]",     "w:]",     "alnum:]", "alpha:]",
                                        "blank:]", "cntrl:]", "digit:]", "graph:]", "lower:]",
                                        "print:]", "punct:]", "space:]", "upper:]", "xdigit:]"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (take(reader, names[i]))
            return ITEM_CLASS;
    return ITEM_INVALID;
}

static int take_bracket_item(struct regex_reader *reader, bool is_first)
{
    bool is_ecmascript = reader->grammar == REGEX_ECMASCRIPT;
    /* An equivalence class depends on the locale. */
    if (!*reader->at || take(reader, "[="))
        return ITEM_INVALID;
    if (take(reader, "[:"))
        return take_class_name(reader);
    if (take(reader, "[."))
        return g_ascii_isalpha(*reader->at) && (reader->at++, take(reader, ".]")) ? ITEM_SYMBOL
                                                                                  : ITEM_INVALID;
    if ((is_ecmascript || !is_first) && take(reader, "]"))
        return ITEM_END;
    if (!is_first && take(reader, "-"))
        return ITEM_DASH;
    if ((is_ecmascript || reader->grammar == REGEX_AWK) && take(reader, "\\"))
        return take_escape(reader);
    return (unsigned char)*reader->at++;
}

static bool is_range(int first, int last)
{
    return first >= 0 && first <= last && (first < 0x80) == (last < 0x80);
}

/* After `[`. */
static bool take_brackets(struct regex_reader *reader)
{
    take(reader, "^");
    int item = take_bracket_item(reader, true);
    while (item != ITEM_END && item != ITEM_INVALID) {
        int previous = item;
        item = take_bracket_item(reader, false);
        if (item != ITEM_DASH || *reader->at == ']')
            continue;
        if (previous == ITEM_NONE) {
            item = reader->grammar == REGEX_ECMASCRIPT ? '-' : ITEM_INVALID;
        } else {
            int last = take_bracket_item(reader, false);
            item = is_range(previous, last == ITEM_DASH ? '-' : last) ? ITEM_NONE : ITEM_INVALID;
        }
    }
    return item == ITEM_END;
}

static bool add_term(struct regex_reader *reader, uint64_t states, bool may_repeat)
{
    reader->states += states;
    reader->operand_states = may_repeat ? states : 0;
    return true;
}

/* The `?` that makes a quantifier lazy counts as another one, which the library allows too. */
static bool add_quantifier(struct regex_reader *reader, uint64_t states)
{
    bool has_operand = reader->operand_states != 0;
    reader->states += states;
    reader->operand_states += states;
    return has_operand;
}

/* After `{`. The library copies the operand, and may copy a state once for each of its two successors. */
static bool take_interval(struct regex_reader *reader)
{
    uint64_t fewest;
    if (!take_number(reader, &fewest))
        return false;
    uint64_t most = fewest;
    if (take(reader, ",") && !take_number(reader, &most))
        most = fewest + 1;
    if (most < fewest || !take(reader, dialects[reader->grammar].is_basic ? "\\}" : "}"))
        return false;
    uint64_t copies = most * reader->operand_states;
    reader->states += copies;
    return add_quantifier(reader, copies + (most - fewest) + QUANTIFIER_STATES);
}

static bool open_group(struct regex_reader *reader)
{
    struct regex_group group = {.states_before = reader->states};
    bool is_ecmascript = reader->grammar == REGEX_ECMASCRIPT;
    group.is_assertion = is_ecmascript && (take(reader, "?=") || take(reader, "?!"));
    if (!group.is_assertion && !(is_ecmascript && take(reader, "?:")) && reader->has_captures) {
        vec_push(&reader->is_closed, false);
        group.number = reader->is_closed.count;
    }
    vec_push(&reader->open, group);
    return add_term(reader, GROUP_STATES, false);
}

static bool close_group(struct regex_reader *reader)
{
    if (!reader->open.count)
        return false;
    struct regex_group group = vec_pop(&reader->open);
    if (group.number)
        reader->is_closed.items[group.number - 1] = true;
    reader->operand_states = group.is_assertion ? 0 : reader->states - group.states_before;
    return true;
}

static bool take_back_reference(struct regex_reader *reader)
{
    uint64_t number = 0;
    if (reader->grammar == REGEX_ECMASCRIPT)
        take_number(reader, &number);
    else if (dialects[reader->grammar].is_basic)
        number = (uint64_t)(*reader->at++ - '0');
    return number && number <= reader->is_closed.count && reader->is_closed.items[number - 1];
}

static bool take_escaped_term(struct regex_reader *reader)
{
    if (reader->grammar == REGEX_ECMASCRIPT && (take(reader, "b") || take(reader, "B")))
        return add_term(reader, ATOM_STATES, false);
    bool is_reference = reader->grammar != REGEX_AWK && is_next_among(reader, "123456789");
    return (is_reference ? take_back_reference(reader) : take_escape(reader) != ITEM_INVALID) &&
           add_term(reader, ATOM_STATES, true);
}

static bool take_token(struct regex_reader *reader)
{
    const struct regex_dialect *dialect = &dialects[reader->grammar];
    bool is_special = is_next_among(reader, dialect->special);
    char token = *reader->at++;
    if (!is_special)
        return add_term(reader, ATOM_STATES, true);
    if (token == '\\' && dialect->is_basic && is_next_among(reader, "(){"))
        token = *reader->at++;
    switch (token) {
    case '\\': return take_escaped_term(reader);
    case '(': return open_group(reader);
    case ')': return close_group(reader);
    case '[': return take_brackets(reader) && add_term(reader, ATOM_STATES, true);
    case '{': return take_interval(reader);
    case '*':
    case '+':
    case '?': return add_quantifier(reader, QUANTIFIER_STATES);
    case '|':
    case '\n': return add_term(reader, ALTERNATIVE_STATES, false);
    default: return add_term(reader, ATOM_STATES, token == '.');
    }
}

bool regex_is_surely_valid(const char *pattern, size_t length, enum regex_grammar grammar)
{
    struct regex_reader reader = {.grammar = grammar & ~(unsigned)REGEX_NO_CAPTURES,
                                  .has_captures = !(grammar & REGEX_NO_CAPTURES),
                                  .states = GROUP_STATES};
    /* Releases of the library differ on a NUL. */
    if (reader.grammar >= REGEX_UNKNOWN || memchr(pattern, '\0', length))
        return false;
    g_autofree char *text = g_strndup(pattern, length);
    bool is_valid = true;
    for (reader.at = text; is_valid && *reader.at;)
        is_valid = take_token(&reader) && reader.states <= MOST_STATES;
    is_valid = is_valid && !reader.open.count;
    vec_free(&reader.open);
    vec_free(&reader.is_closed);
    return is_valid;
}

enum regex_grammar regex_grammar_of(const struct library *library, uint64_t flags)
{
    const struct regex_flags *known = &library->regex_flags;
    uint64_t chosen = flags & ~(uint64_t)(known->neutral | known->no_captures);
    enum regex_grammar grammar = REGEX_ECMASCRIPT;
    while (chosen && grammar < REGEX_UNKNOWN && known->grammars[grammar] != chosen)
        grammar++;
    return grammar != REGEX_UNKNOWN && flags & known->no_captures ? grammar | REGEX_NO_CAPTURES : grammar;
}

bool read_regex_flags_line(struct library *library, const struct data_line *line)
{
    struct regex_flags *known = &library->regex_flags;
    const char *words[REGEX_UNKNOWN + 3] = {"no-captures", "neutral"};
    uint32_t *fields[REGEX_UNKNOWN + 2] = {&known->no_captures, &known->neutral};
    for (size_t i = 0; i < REGEX_UNKNOWN; i++) {
        words[i + 2] = dialects[i].word;
        fields[i + 2] = &known->grammars[i];
    }
    uint32_t meaning;
    if (!read_word(line, line->words[1], "meaning of a flag", words, &meaning))
        return false;
    *fields[meaning] = 0;
    for (uint32_t i = 2; i < line->count; i++) {
        guint64 bits;
        if (!g_ascii_string_to_unsigned(line->words[i], 10, 1, UINT32_MAX, &bits, NULL))
            return datafile_error(line, "a flag is a positive decimal number, not '%s'", line->words[i]);
        *fields[meaning] |= (uint32_t)bits;
    }
    return true;
}
