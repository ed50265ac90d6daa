/* Findings as text. */
#include "report/finding.h"
#include "report/source.h"

#include <unistd.h>

/* The lines of the file that was quoted last; findings come sorted by file. */
struct quoter {
    const struct sources *sources;
    const char *file;
    char **lines;
    uint32_t count;
};

static bool is_escaped(gunichar character)
{
    return g_unichar_iscntrl(character) && character != '\t';
}

void text_print(const char *bytes, FILE *stream)
{
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (is_escaped(character))
            fprintf(stream, "\\x%02x", character);
        else
            fwrite(at, 1, (size_t)(g_utf8_next_char(at) - at), stream);
    }
}

void location_print(const struct location *location, FILE *stream)
{
    text_print(location->file, stream);
    if (location->line)
        fprintf(stream, ":%u:%u", location->line, location->column);
}

static const char *source_line(struct quoter *quoter, const struct location *location)
{
    if (g_strcmp0(quoter->file, location->file) != 0) {
        g_autofree char *text = sources_text(quoter->sources, location->file);
        g_strfreev(quoter->lines);
        quoter->lines = g_strsplit(text ? text : "", "\n", -1);
        quoter->count = g_strv_length(quoter->lines);
        quoter->file = location->file;
    }
    return location->line >= 1 && location->line <= quoter->count ? quoter->lines[location->line - 1] : NULL;
}

static void quote(struct quoter *quoter, const struct location *location, FILE *stream)
{
    const char *line = source_line(quoter, location);
    if (!line)
        return;
    fprintf(stream, "%5u | ", location->line);
    text_print(line, stream);
    fputs("\n      | ", stream);
    /* Columns count bytes; the caret goes by what text_print shows. */
    g_autofree char *bytes = g_strndup(line, MAX(location->column, 1) - 1);
    g_autofree char *before = g_utf8_make_valid(bytes, -1);
    for (const char *at = before; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\t')
            fputc('\t', stream);
        else if (is_escaped(character))
            fputs("    ", stream);
        else if (!g_unichar_iszerowidth(character))
            fputs(g_unichar_iswide(character) ? "  " : " ", stream);
    }
    fputs("^\n", stream);
}

static void note_print(const struct location *location, const char *start, const char *message,
                       bool is_coloured, FILE *stream)
{
    location_print(location, stream);
    fputs(is_coloured ? ": \033[1;36mnote:\033[0m " : ": note: ", stream);
    fputs(start, stream);
    text_print(message, stream);
    fputc('\n', stream);
}

static void finding_print(const struct finding *finding, struct quoter *quoter, bool in_full, FILE *stream)
{
    const char *refusal = g_getenv("NO_COLOR");
    bool is_coloured = isatty(fileno(stream)) && !(refusal && *refusal);
    location_print(&finding->location, stream);
    fputs(is_coloured ? ": \033[1;35mwarning:\033[0m " : ": warning: ", stream);
    text_print(finding->message, stream);
    fprintf(stream, " [%s]\n", finding->rule);
    if (finding->reproducer) {
        location_print(&finding->location, stream);
        fputs(is_coloured ? ": \033[1;36mnote:\033[0m confirmed by " : ": note: confirmed by ", stream);
        text_print(finding->reproducer, stream);
        fputc('\n', stream);
    }
    if (!in_full)
        return;
    quote(quoter, &finding->location, stream);
    VEC_EACH (step, &finding->path)
        note_print(&step->location, "", step->message, is_coloured, stream);
    if (finding->prevention)
        note_print(&finding->location, "to prevent it, ", finding->prevention, is_coloured, stream);
    const struct location *novelty = &finding->location;
    VEC_EACH (exit, &finding->exits)
        novelty = exit->is_new && novelty == &finding->location ? &exit->location : novelty;
    if (finding->news)
        note_print(novelty, "", finding->news, is_coloured, stream);
    fputc('\n', stream);
}

void findings_print(const finding_vec *findings, const struct sources *sources, bool in_full, FILE *stream)
{
    struct quoter quoter = {.sources = sources};
    VEC_EACH (finding, findings)
        if (finding->trigger != TRIGGER_INTERNAL)
            finding_print(finding, &quoter, true, stream);
    if (findings_count(findings, TRIGGER_INTERNAL)) {
        fprintf(stream, "Internal findings, which no outside data decides%s\n",
                in_full ? "" : "; --verbose shows their paths");
        VEC_EACH (finding, findings)
            if (finding->trigger == TRIGGER_INTERNAL)
                finding_print(finding, &quoter, in_full, stream);
        fputs(in_full ? "" : "\n", stream);
    }
    g_strfreev(quoter.lines);
}

void suppressed_print(const struct omissions *omissions, FILE *stream)
{
    uint32_t ignored = suppressed_count(omissions, SUPPRESSED_BY_COMMENT);
    uint32_t accepted = suppressed_count(omissions, SUPPRESSED_BY_BASELINE);
    if (ignored)
        fprintf(stream, "; %u suppressed by comments", ignored);
    if (accepted)
        fprintf(stream, "; %u suppressed by the baseline", accepted);
    if (gaps_make_incomplete(&omissions->gaps))
        fputs("; incomplete, as the warnings say", stream);
    if (omissions->search)
        fprintf(stream, "; %s", omissions->search);
}

void budgets_print(const spent_budget_vec *budgets, FILE *stream)
{
    if (budgets->count == 0)
        return;
    fputs("Budgets that ran out\n", stream);
    VEC_EACH (spent, budgets) {
        fputs("  ", stream);
        location_print(&spent->location, stream);
        fputs(": ", stream);
        text_print(spent->function, stream);
        fprintf(stream, ": more than %u %s [%s]\n", spent->limit, spent->counted, spent->budget);
    }
    fputc('\n', stream);
}
