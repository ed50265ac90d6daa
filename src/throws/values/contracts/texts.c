/* The functions of contracts that need the very characters of a text. */
#include "throws/values/contracts/formulas.h"

#include <errno.h>
#include <float.h>

/* In the order of their numbers in the models. */
enum search { FIND, FIND_LAST, FIRST_OF, LAST_OF, FIRST_NOT_OF, LAST_NOT_OF, SEARCH_COUNT };

enum { CASE_DEPTH = 6, MOST_CASES = 24, LONGEST_TEXT = 2048 };

struct text_reading {
    struct formula_scope *scope;
    struct run *run;
    term_id doubt; /* a condition that would have made more known */
    unsigned cases;
};

static bool read_number(struct text_reading *reading, term_id term, wide *number)
{
    struct terms *terms = &reading->run->terms;
    struct interval range = facts_range(&reading->run->facts, term);
    *number = range.low;
    struct linear_form form;
    term_spread(terms, facts_simplified(&reading->run->facts, term), &form);
    for (uint32_t i = 0; i < form.count && !interval_is_point(range) && !reading->doubt; i++) {
        term_id id = form.addends[i].unknown;
        struct term atom = *term_at(terms, id);
        struct interval values = facts_range(&reading->run->facts, id);
        if (atom.kind == TERM_CHOICE && !interval_is_point(facts_range(&reading->run->facts, atom.a)))
            reading->doubt = atom.a;
        else if (values.high > values.low && values.high - values.low < MOST_CASES / 4)
            reading->doubt = term_at_most(terms, id, term_constant(terms, values.low));
    }
    return interval_is_point(range);
}

static bool read_text(struct text_reading *reading, term_id start, term_id length, GString *text)
{
    struct run *run = reading->run;
    wide count, letter;
    if (!read_number(reading, length, &count) || count > LONGEST_TEXT)
        return false;
    start = facts_simplified(&run->facts, start);
    for (wide at = 0; at < count; at++) {
        struct memory_place place =
            place_of_text(&run->memory, term_offset(&run->terms, start, at), NO_TERM, FACET_SCALAR);
        if (!read_number(reading, memory_load(&run->memory, reading->scope->memory, place), &letter))
            return false;
        g_string_append_c(text, (char)letter);
    }
    return true;
}

static term_id whole_text(struct text_reading *reading, const term_id *arguments)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return read_text(reading, arguments[0], arguments[1], text) ? memory_text_of(&reading->run->memory, text)
                                                                : NO_TERM;
}

static bool matches_at(enum search search, const GString *text, size_t at, const GString *sought)
{
    if (search <= FIND_LAST)
        return sought->len <= text->len - at && memcmp(text->str + at, sought->str, sought->len) == 0;
    return at < text->len && !memchr(sought->str, text->str[at], sought->len) == (search >= FIRST_NOT_OF);
}

static term_id search_text(struct text_reading *reading, const term_id *arguments)
{
    struct run *run = reading->run;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) sought = g_string_new(NULL);
    struct interval search = facts_range(&run->facts, arguments[0]),
                    from = facts_range(&run->facts, arguments[5]);
    if (!interval_is_point(search) || !interval_holds((struct interval){0, SEARCH_COUNT - 1}, search.low) ||
        !interval_is_point(from) || !read_text(reading, arguments[1], arguments[2], text) ||
        !read_text(reading, arguments[3], arguments[4], sought))
        return NO_TERM;
    int step = search.low % 2 ? -1 : 1;
    for (wide at = step < 0 ? MIN(from.low, text->len) : from.low; at >= 0 && at <= text->len; at += step)
        if (matches_at((enum search)search.low, text, (size_t)at, sought))
            return term_constant(&run->terms, at);
    return term_constant(&run->terms, ((wide)1 << 8 * unit_pointer_bytes(reading->scope->call->unit)) - 1);
}

/* True whenever the character is one of the text's. */
static term_id is_among(struct text_reading *reading, const term_id *arguments)
{
    struct terms *terms = &reading->run->terms;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(reading, arguments[1], arguments[2], text))
        return NO_TERM;
    struct interval range = {1, 0};
    for (size_t i = 0; i < text->len; i++)
        range = interval_hull(range, interval_point((signed char)text->str[i]));
    return term_and(terms, term_at_most(terms, term_constant(terms, range.low), arguments[0]),
                    term_at_most(terms, arguments[0], term_constant(terms, range.high)));
}

static term_id is_valid_regex(struct text_reading *reading, const term_id *arguments)
{
    struct run *run = reading->run;
    g_autoptr(GString) text = g_string_new(NULL);
    struct interval flags = facts_range(&run->facts, arguments[2]);
    if (!interval_is_point(flags) || !read_text(reading, arguments[0], arguments[1], text))
        return NO_TERM;
    return regex_is_surely_valid(text->str, text->len,
                                 regex_grammar_of(run->values->library, (uint64_t)flags.low))
               ? TERM_ONE
               : TERM_ZERO;
}

/* Only text that starts with a digit, or a sign and a digit, is read: the rest may depend on the locale. */
static bool starts_as_number(const GString *text, wide base)
{
    char first = text->str[text->str[0] == '-' || text->str[0] == '+'];
    return g_ascii_isxdigit(first) && g_ascii_xdigit_value(first) < (base ? base : 10);
}

static term_id number_in(struct text_reading *reading, const term_id *arguments)
{
    g_autoptr(GString) text = g_string_new(NULL);
    wide base;
    if (!read_number(reading, arguments[2], &base) || base < 0 || base == 1 || base > 16 ||
        !read_text(reading, arguments[0], arguments[1], text) || !starts_as_number(text, base))
        return NO_TERM;
    errno = 0;
    int64_t number = g_ascii_strtoll(text->str, NULL, (guint)base);
    /* Newer C libraries read a binary prefix too. */
    return errno || strpbrk(text->str, base == 16 ? "" : "bB") ? NO_TERM
                                                               : term_constant(&reading->run->terms, number);
}

static term_id is_real(struct text_reading *reading, const term_id *arguments)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(reading, arguments[0], arguments[1], text) || !starts_as_number(text, 10) ||
        strchr(text->str, ','))
        return NO_TERM;
    errno = 0;
    double number = g_ascii_strtod(text->str, NULL), size = ABS(number);
    return !errno && (size == 0 || (size >= FLT_MIN && size <= FLT_MAX)) ? TERM_ONE : NO_TERM;
}

typedef term_id text_function(struct text_reading *reading, const term_id *arguments);

/* Text that is one of a few literals is known in each case. */
static term_id by_cases(struct text_reading *reading, text_function *function, const term_id *arguments,
                        unsigned depth)
{
    struct facts *facts = &reading->run->facts;
    reading->doubt = NO_TERM;
    term_id value = function(reading, arguments), doubt = reading->doubt, sides[2] = {0};
    if (value || !doubt || !depth-- || ++reading->cases > MOST_CASES)
        return value;
    path_id fork = facts_path(facts);
    for (int side = 0; side < 2; side++) {
        bool is_taken = facts_assume(facts, side ? term_not(facts->terms, doubt) : doubt, 0);
        sides[side] = is_taken ? by_cases(reading, function, arguments, depth) : TERM_ZERO;
        facts_focus(facts, fork);
        if (!sides[side])
            return NO_TERM;
    }
    return term_choice(facts->terms, doubt, sides[0], sides[1]);
}

term_id formula_on_text(struct formula_scope *scope, enum contract_function function,
                        const term_id *arguments)
{
    struct text_reading reading = {scope, scope->call->frame->run, NO_TERM, 0};
    static text_function *const functions[CONTRACT_FUNCTION_COUNT] = {
        [CONTRACT_PART] = whole_text,      [CONTRACT_SEARCH] = search_text, [CONTRACT_AMONG] = is_among,
        [CONTRACT_REGEX] = is_valid_regex, [CONTRACT_NUMBER] = number_in,   [CONTRACT_REAL] = is_real};
    term_id value = by_cases(&reading, functions[function], arguments, CASE_DEPTH);
    return value || function != CONTRACT_AMONG ? value : TERM_ONE;
}
