/* Fixed source form (Fortran 77, 3.2 to 3.4): a label in columns 1 to 5, a continuation mark in column 6, and
 * the statement in columns 7 to 72. Free form breaks its lines at the same kinds of places. */
#include "recover/fortran/fortran.h"

#include <string.h>

enum {
    FIELD_WIDTH = 66,
    FREE_WIDTH = 100, /* without the closing ampersand */
    FREE_INDENT_STEP = 2,
    INDENT_STEP = 3,
    MOST_INDENT = 30,
    CONTINUATION_INDENT = 3,
    MOST_LINES = 256, /* an initial line and the continuations that Fortran 2003 allows */
};

/* What it costs to break before a character, in columns that are worth leaving empty to avoid it. */
enum {
    BREAK_AT_OR = 1,
    BREAK_AT_AND = 4,
    BREAK_AT_COMMA = 4,
    BREAK_AT_SUM = 10,
    BREAK_AT_BLANK = 16,
    BREAK_AT_PRODUCT = 20,
    BREAK_AT_COMPARISON = 26,
    BREAK_AFTER_PARENTHESIS = 30,
    BREAK_BEFORE_PARENTHESIS = 60,
    BREAK_PER_DEPTH = 18,
};

/* Neither is a break. A line that must end in a literal is filled to column 72. */
enum { IN_TOKEN = -1, IN_LITERAL = -2 };

struct statement_text {
    const char *text;
    size_t length;
    int *costs; /* of a break before each character */
};

/* The end of the character constant or Hollerith text that starts at `at`; `at` if none does. */
static size_t literal_end(const struct statement_text *s, size_t at, bool is_format)
{
    const char *text = s->text;
    if (text[at] == '\'' || text[at] == '"') {
        size_t end = at;
        while (text[end] == text[at]) {
            const char *close = strchr(text + end + 1, text[at]);
            end = close ? (size_t)(close - text) + 1 : s->length;
        }
        return end;
    }
    if (!is_format || !g_ascii_isdigit(text[at]) || g_ascii_isdigit(text[at - 1]))
        return at;
    char *mark = NULL;
    uint64_t count = g_ascii_strtoull(text + at, &mark, 10);
    size_t start = (size_t)(mark - text) + 1;
    return g_ascii_toupper(*mark) == 'H' ? start + MIN(count, s->length - start) : at;
}

static bool is_exponent_sign(const char *text, size_t at)
{
    if (at < 2 || !strchr("EDQ", text[at - 1]))
        return false;
    size_t start = at - 1;
    while (start && (g_ascii_isdigit(text[start - 1]) || text[start - 1] == '.'))
        start--;
    return start < at - 1 && (!start || !(g_ascii_isalpha(text[start - 1]) || text[start - 1] == '_'));
}

static int break_cost(const char *text, size_t at)
{
    char c = text[at], before = text[at - 1];
    char token_before = text[before == ' ' && at > 1 ? at - 2 : at - 1];
    if (c == ' ' || c == ',')
        return IN_TOKEN;
    if (token_before == ',')
        return before == ' ' ? BREAK_AT_COMMA : BREAK_AT_PRODUCT;
    if (token_before == ')' && before == ' ' && g_ascii_isalpha(c))
        return strcmp(text + at, "THEN") == 0 ? BREAK_BEFORE_PARENTHESIS : BREAK_AT_OR;
    if (c == '.' && before == ' ' && token_before != '.' && g_ascii_isalpha(text[at + 1])) {
        return g_str_has_prefix(text + at, ".OR.")    ? BREAK_AT_OR
               : g_str_has_prefix(text + at, ".AND.") ? BREAK_AT_AND
                                                      : BREAK_AT_COMPARISON;
    }
    if (before == '(')
        return BREAK_AFTER_PARENTHESIS;
    if (c == '+' || c == '-')
        return is_exponent_sign(text, at) ? IN_TOKEN : before == ' ' ? BREAK_AT_SUM : BREAK_AT_PRODUCT;
    if ((c == '*' || c == '/') && before != c)
        return before == ' ' ? BREAK_AT_SUM : BREAK_AT_PRODUCT;
    if (before == ' ')
        return c == '=' || c == '(' || strchr("+-*/.", token_before) ? BREAK_BEFORE_PARENTHESIS
                                                                     : BREAK_AT_BLANK;
    return c == '(' || c == ')' ? BREAK_BEFORE_PARENTHESIS : IN_TOKEN;
}

static void find_breaks(struct statement_text *s, bool is_format)
{
    int depth = 0;
    for (size_t at = 0; at < s->length;) {
        int cost = at ? break_cost(s->text, at) : IN_TOKEN;
        size_t end = literal_end(s, at, is_format);
        s->costs[at] = cost == IN_TOKEN ? cost : cost + MAX(depth, 0) * BREAK_PER_DEPTH;
        depth += (s->text[at] == '(') - (s->text[at] == ')');
        for (at++; at < end; at++)
            s->costs[at] = IN_LITERAL;
    }
}

/* Where the line that starts at `start` best ends; `start` if nowhere. */
static size_t best_break(const struct statement_text *s, size_t start, size_t room, bool is_dense)
{
    if (s->length - start <= room)
        return s->length;
    size_t best = start, least = SIZE_MAX;
    for (size_t at = start + room; at > start; at--) {
        if (s->costs[at] < 0)
            continue;
        size_t cost = (is_dense ? 0 : (size_t)s->costs[at]) + (start + room - at);
        if (cost < least) {
            least = cost;
            best = at;
        }
    }
    return best;
}

/* Whether the literal that crosses `limit` is too long even for a line of its own. */
static bool must_split_literal(const struct statement_text *s, size_t limit)
{
    if (limit >= s->length || s->costs[limit] != IN_LITERAL)
        return false;
    size_t first = limit, end = limit;
    while (s->costs[first] < 0 && first && limit - first <= FIELD_WIDTH)
        first--;
    while (end < s->length && s->costs[end] < 0 && end - first <= FIELD_WIDTH)
        end++;
    return end - first > FIELD_WIDTH;
}

/* Returns the number of lines. Dense lines are as full as they can be. */
static size_t write_lines(GString *source, uint32_t label, const struct statement_text *s,
                          size_t first_indent, bool is_dense)
{
    size_t lines = 0;
    for (size_t start = 0; start < s->length; lines++) {
        size_t indent = !lines ? first_indent : first_indent + CONTINUATION_INDENT;
        if (lines && (is_dense || s->costs[start] < 0))
            indent = 0;
        size_t room = FIELD_WIDTH - indent, end = best_break(s, start, room, is_dense);
        if (must_split_literal(s, start + room))
            end = start + room;
        while (end == start && indent)
            end = best_break(s, start, FIELD_WIDTH - --indent, is_dense);
        if (end == start)
            end = start + FIELD_WIDTH;

        size_t shown = end;
        while (shown > start && s->text[shown - 1] == ' ' && s->costs[shown - 1] != IN_LITERAL)
            shown--;
        if (!lines && label)
            g_string_append_printf(source, "%5u ", label);
        else
            g_string_append(source, lines ? "     $" : "      ");
        g_string_append_printf(source, "%*s%.*s\n", (int)indent, "", (int)(shown - start), s->text + start);
        start = end;
    }
    return lines;
}

/* Lower case and the relational symbols, outside literals. No spelling gets longer, and `text` receives it.
 */
static void respell(struct statement_text *s, char *text)
{
    static const char *const symbols[][2] = {{".LT.", "<"},  {".LE.", "<="}, {".GT.", ">"},
                                             {".GE.", ">="}, {".EQ.", "=="}, {".NE.", "/="}};
    size_t length = 0;
    for (size_t at = 0; at < s->length;) {
        bool is_literal = s->costs[at] == IN_LITERAL;
        const char *symbol = NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(symbols) && !is_literal && s->text[at] == '.'; i++)
            if (strncmp(s->text + at, symbols[i][0], strlen(symbols[i][0])) == 0)
                symbol = symbols[i][1];
        s->costs[length] = s->costs[at];
        text[length++] = (char)(symbol ? symbol[0] : is_literal ? s->text[at] : g_ascii_tolower(s->text[at]));
        if (symbol && symbol[1]) {
            s->costs[length] = IN_TOKEN;
            text[length++] = symbol[1];
        }
        at += symbol ? strlen(symbols[0][0]) : 1;
    }
    *s = (struct statement_text){text, length, s->costs};
}

/* Returns the number of lines. A token that is split has an ampersand on both sides of the break. */
static size_t write_free_lines(GString *source, uint32_t label, const struct statement_text *s, size_t indent,
                               bool is_dense)
{
    size_t lines = 0;
    for (size_t start = 0; start < s->length; lines++) {
        size_t line_start = source->len;
        if (!lines && label)
            g_string_append_printf(source, "%u ", label);
        while (source->len - line_start < indent + (lines ? 2U * FREE_INDENT_STEP : 0))
            g_string_append_c(source, ' ');
        if (lines && s->costs[start] < 0)
            g_string_append_c(source, '&');
        size_t room = FREE_WIDTH - (source->len - line_start), end = best_break(s, start, room, is_dense);
        if (end == start)
            end = start + room;
        g_string_append_len(source, s->text + start, (gssize)(end - start));
        g_string_append(source, end == s->length                               ? "\n"
                                : s->costs[end] < 0 || s->text[end - 1] == ' ' ? "&\n"
                                                                               : " &\n");
        start = end;
    }
    return lines;
}

static void lay_out(struct fortran_writer *writer, uint32_t label, const char *statement, bool is_format)
{
    struct statement_text s = {statement, strlen(statement), NULL};
    s.costs = g_new(int, s.length);
    find_breaks(&s, is_format);
    g_autofree char *respelled = writer->is_free_form ? g_malloc(s.length) : NULL;
    if (respelled)
        respell(&s, respelled);
    size_t step = respelled ? FREE_INDENT_STEP : INDENT_STEP;
    size_t indent = MIN(writer->depth * step, MOST_INDENT), before = writer->source->len;
    if ((respelled ? write_free_lines : write_lines)(writer->source, label, &s, indent, false) > MOST_LINES) {
        g_string_truncate(writer->source, before);
        (respelled ? write_free_lines : write_lines)(writer->source, label, &s, 0, true);
    }
    g_free(s.costs);
}

void fortran_write(struct fortran_writer *writer, uint32_t label, const char *statement)
{
    lay_out(writer, label, statement, false);
}

void fortran_write_format(struct fortran_writer *writer, uint32_t label, const char *specification)
{
    g_autofree char *statement = g_strconcat("FORMAT ", specification, NULL);
    lay_out(writer, label, statement, true);
}
