#include "spelling.h"

#include <string.h>

struct scanner {
    const char *at, *end;
    int depth; /* of the brackets that are open */
};

static struct scanner scanner_at(CXCursor cursor)
{
    CXFile file;
    unsigned offset;
    clang_getSpellingLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
    size_t size = 0;
    const char *text =
        file ? clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), file, &size) : NULL;
    return text && offset < size ? (struct scanner){text + offset, text + size, 0} : (struct scanner){0};
}

static bool scanner_sees(const struct scanner *scanner, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(scanner->end - scanner->at) >= length && memcmp(scanner->at, text, length) == 0;
}

static void skip_past(struct scanner *scanner, const char *closer, bool has_escapes)
{
    while (scanner->at < scanner->end && !scanner_sees(scanner, closer))
        scanner->at += has_escapes && *scanner->at == '\\' && scanner->at + 1 < scanner->end ? 2 : 1;
    if (scanner->at < scanner->end)
        scanner->at += strlen(closer);
}

/* The next character that is neither space nor comment; a literal counts as its quote. NUL at the end. */
static char scan(struct scanner *scanner)
{
    while (scanner->at < scanner->end) {
        char next = *scanner->at++;
        if (next == '/' && scanner_sees(scanner, "*")) {
            scanner->at++;
            skip_past(scanner, "*/", false);
        } else if (next == '/' && scanner_sees(scanner, "/")) {
            skip_past(scanner, "\n", true);
        } else if (!g_ascii_isspace(next) && next != '\\') {
            if (next == '"' || next == '\'')
                skip_past(scanner, (char[]){next, '\0'}, true);
            scanner->depth +=
                (next == '(' || next == '[' || next == '{') - (next == ')' || next == ']' || next == '}');
            return next;
        }
    }
    return '\0';
}

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static char scan_past_words(struct scanner *scanner)
{
    char next = scan(scanner);
    while (is_word_character(next))
        next = scan(scanner);
    return next;
}

bool spelling_for_clauses(CXCursor loop, bool is_present[FOR_CLAUSE_COUNT])
{
    struct scanner scanner = scanner_at(loop);
    if (scan_past_words(&scanner) != '(')
        return false;
    memset(is_present, 0, FOR_CLAUSE_COUNT * sizeof *is_present);
    enum for_clause clause = FOR_START;
    for (char next = scan(&scanner); next && scanner.depth > 0; next = scan(&scanner)) {
        if (next != ';' || scanner.depth > 1)
            is_present[clause] = true;
        else if (++clause == FOR_CLAUSE_COUNT)
            return false;
    }
    return clause == FOR_STEP;
}

bool spelling_is_range(CXCursor designation, uint32_t bracket)
{
    struct scanner scanner = scanner_at(designation);
    uint32_t closed = 0;
    for (char next = scan(&scanner); next && closed <= bracket; next = scan(&scanner)) {
        if (next == '.' && closed == bracket && scanner.depth == 1 && scanner_sees(&scanner, ".."))
            return true;
        closed += next == ']' && scanner.depth == 0;
    }
    return false;
}

int spelling_sizeof_stars(CXCursor size)
{
    struct scanner scanner = scanner_at(size);
    if (scan_past_words(&scanner) != '(')
        return -1;
    int stars = 0;
    char next = scan_past_words(&scanner);
    for (; next == '*'; next = scan_past_words(&scanner))
        stars++;
    return next == ')' ? stars : -1;
}
