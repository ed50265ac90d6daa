#include "report/rules.h"
#include "throws/answers.h"

G_GNUC_PRINTF(4, 5)
static void line(FILE *stream, const char *before, const struct location *location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fputs(before, stream);
    location_print(location, stream);
    fputs(": ", stream);
    text_print(text, stream);
    fputc('\n', stream);
}

/* An internal boundary lists that many exits, unless all is asked for. */
enum { EXITS_OF_INTERNAL = 3 };

static void print_boundary(const struct boundary *boundary, bool in_full, FILE *stream)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    g_string_printf(counts, "%u %sfinding%s", boundary->findings.count,
                    boundary->trigger == TRIGGER_INTERNAL ? "internal " : "",
                    boundary->findings.count == 1 ? "" : "s");
    if (boundary->confirmed)
        g_string_append_printf(counts, ", %u confirmed", boundary->confirmed);
    line(stream, "  ", &boundary->location, "'%s', %s (%s)", boundary->function, boundary->rule, counts->str);
    bool is_cut =
        !in_full && boundary->trigger == TRIGGER_INTERNAL && boundary->exits.count > EXITS_OF_INTERNAL + 1;
    uint32_t shown = 0;
    VEC_EACH (exit, &boundary->exits) {
        if (is_cut && shown >= EXITS_OF_INTERNAL && !exit->is_new)
            continue;
        g_autofree char *what =
            exit->callee ? g_strdup_printf("the call to '%s'", exit->callee) : g_strdup("this statement");
        g_autofree char *share = exit->finding_count < boundary->findings.count
                                     ? g_strdup_printf(" (%u of them)", exit->finding_count)
                                     : g_strdup("");
        line(stream, "      ", &exit->location, "left through %s%s%s", what, share,
             exit->is_new ? ", which is new" : "");
        shown++;
    }
    if (shown < boundary->exits.count)
        fprintf(stream, "      and through %u more that --verbose shows\n", boundary->exits.count - shown);
    fputs("      remedy: ", stream);
    text_print(boundary->remedy, stream);
    fputc('\n', stream);
}

static void print_boundaries(const struct throws_answers *answers, bool in_full, FILE *stream)
{
    if (answers->boundaries.count == 0)
        return;
    fputs("Where exceptions abort, worst first\n", stream);
    VEC_EACH (boundary, &answers->boundaries)
        print_boundary(boundary, in_full, stream);
    fputc('\n', stream);
}

static bool is_shown(const struct throws_answers *answers, const struct throw_answer *throw)
{
    return answers->options.reports[throw->cause];
}

static void print_sources(const struct throws_answers *answers, const id_vec *throws, FILE *stream)
{
    uint32_t hidden = 0;
    VEC_EACH (id, throws) {
        const struct throw_answer *throw = &answers->throws.items[*id];
        if (is_shown(answers, throw) && !throw->location.line)
            line(stream, "      from ", &throw->location, "%s in '%s'", throw->type, throw->function);
        else if (is_shown(answers, throw))
            line(stream, "      from ", &throw->location, "%s", throw->type);
        else
            hidden++;
    }
    if (hidden)
        fprintf(stream, "      and %u more that --out-of-memory or --preconditions shows\n", hidden);
}

static void print_throw_table(const struct throws_answers *answers, FILE *stream)
{
    fputs("Throws\n", stream);
    VEC_EACH (throw, &answers->throws) {
        if (!is_shown(answers, throw))
            continue;
        line(stream, "  ", &throw->location, "%s in '%s'%s", throw->type, throw->function,
             throw->is_reachable ? "" : " (never runs)");
        VEC_EACH (id, &throw->handlers)
            line(stream, "      caught at ", &answers->catches.items[*id].location, "catch (%s)",
                 answers->catches.items[*id].type);
        VEC_EACH (termination, &throw->terminations)
            line(stream, "      aborts at ", &termination->location, "%s", termination->rule);
    }
    fputc('\n', stream);
}

static void print_catch_table(const struct throws_answers *answers, FILE *stream)
{
    fputs("Catches\n", stream);
    VEC_EACH (handler, &answers->catches) {
        line(stream, "  ", &handler->location, "catch (%s) in '%s'%s", handler->type, handler->function,
             handler->is_reachable ? "" : " (never runs)");
        print_sources(answers, &handler->throws, stream);
        if (handler->is_reachable && handler->throws.count == 0)
            fputs(handler->is_entered ? "      only from unknown functions\n" : "      receives nothing\n",
                  stream);
    }
    fputc('\n', stream);
}

static void print_gaps(const char *title, const gap_vec *gaps, FILE *stream)
{
    if (gaps->count == 0)
        return;
    fprintf(stream, "%s\n", title);
    VEC_EACH (gap, gaps)
        line(stream, "  ", &gap->location, "%s", gap->what);
    fputc('\n', stream);
}

static void print_guards(const struct throws_answers *answers, FILE *stream)
{
    if (answers->guards.count == 0)
        return;
    fputs("Ruled out\n", stream);
    VEC_EACH (guard, &answers->guards) {
        g_autofree char *claim = guard_claim(guard);
        g_autofree char *reason = guard_reason(guard);
        line(stream, "  ", &guard->location, "%s", claim);
        line(stream, "      ", &guard->check_location, "%s", reason);
    }
    fputc('\n', stream);
}

static uint32_t count_findings(const struct throws_answers *answers, const char *rule)
{
    uint32_t count = 0;
    VEC_EACH (finding, &answers->findings)
        count += strcmp(finding->rule, rule) == 0;
    return count;
}

static void print_exports(const struct throws_answers *answers, bool with_sources, FILE *stream)
{
    bool has_title = false;
    VEC_EACH (export, &answers->exports) {
        /* A constructor has several symbols. */
        if (export->throws.count == 0 || (!export->location.line && export > answers->exports.items &&
                                          export[-1].function == export->function))
            continue;
        fputs(has_title ? "" : "What can leave the exported functions\n", stream);
        has_title = true;
        g_autoptr(GPtrArray) types = g_ptr_array_new();
        VEC_EACH (id, &export->throws)
            if (!g_ptr_array_find(types, answers->throws.items[*id].type, NULL))
                g_ptr_array_add(types, (char *)answers->throws.items[*id].type);
        g_ptr_array_add(types, NULL);
        g_autofree char *list = g_strjoinv(", ", (char **)types->pdata);
        line(stream, "  ", &export->location, "'%s' may throw %s", export->function, list);
        if (with_sources)
            print_sources(answers, &export->throws, stream);
    }
    fputs(has_title ? "\n" : "", stream);
}

/* The compiler's own libraries are read for nearly every program, so they are named only on request. */
static void print_libraries(const struct throws_answers *answers, bool with_runtime, FILE *stream)
{
    bool has_title = false;
    VEC_EACH (library, &answers->libraries)
        if (library->functions && (with_runtime || !library->is_runtime)) {
            fputs(has_title ? ", " : "Read as machine code: ", stream);
            text_print(library->path, stream);
            has_title = true;
        }
    fputs(has_title ? "\n" : "", stream);
}

static void print_count(FILE *stream, const char *before, uint32_t count, const char *noun)
{
    fprintf(stream, "%s%u %s%s", before, count, noun, count == 1 ? "" : "s");
}

static void print_summary(const struct throws_answers *answers, const struct omissions *omissions,
                          FILE *stream)
{
    uint32_t throws = 0;
    VEC_EACH (throw, &answers->throws)
        throws += is_shown(answers, throw);
    uint32_t dead = count_findings(answers, "dead-catch");
    uint32_t leaks = count_findings(answers, "leak-on-throw");
    uint32_t unused = count_findings(answers, RULE_UNUSED_IGNORE);
    uint32_t unknown = count_findings(answers, RULE_UNKNOWN_CALL);
    print_count(stream, "", answers->findings.count - dead - leaks - unused - unknown, "possible abort");
    if (answers->boundaries.count)
        fprintf(stream, " at %u %s", answers->boundaries.count,
                answers->boundaries.count == 1 ? "boundary" : "boundaries");
    if (unknown)
        print_count(stream, ", ", unknown, "unknown call");
    print_count(stream, ", ", dead, "dead handler");
    if (leaks)
        print_count(stream, ", ", leaks, "leak");
    if (unused)
        print_count(stream, ", ", unused, "unused ignore");
    suppressed_print(omissions, stream);
    print_count(stream, "; ", throws, "throw");
    print_count(stream, " and ", answers->catches.count, "handler");
    if (answers->program_count)
        print_count(stream, " in ", answers->program_count, "program");
    if (answers->exports.count)
        print_count(stream, answers->program_count ? " and a library of " : " in a library of ",
                    answers->exports.count, "exported function");
    if (answers->unlisted_exports)
        fprintf(stream, " (--all-exports lists %u more)", answers->unlisted_exports);
    if (answers->unknown.count)
        print_count(stream, "; ", answers->unknown.count, "unknown function");
    if (answers->opaque.count)
        print_count(stream, "; ", answers->opaque.count, "opaque statement");
    if (omissions->failed->count)
        print_count(stream, "; incomplete, without ", omissions->failed->count, "failed input");
    fputc('\n', stream);
}

void throws_print_text(const struct throws_answers *answers, unsigned details,
                       const struct omissions *omissions, FILE *stream)
{
    if (answers->options.explained.file) {
        explanations_print(&answers->explanations, stream);
        print_summary(answers, omissions, stream);
        return;
    }
    print_boundaries(answers, details & WITH_GUARDS, stream);
    findings_print(&answers->findings, omissions->sources, details & WITH_GUARDS, stream);
    if (details & WITH_GUARDS) {
        print_guards(answers, stream);
        budgets_print(omissions->budgets, stream);
    }
    if (details & WITH_MAP) {
        print_throw_table(answers, stream);
        print_catch_table(answers, stream);
        print_gaps("Unknown functions, with neither body nor model", &answers->unknown, stream);
        print_gaps("Opaque statements", &answers->opaque, stream);
    }
    print_exports(answers, details & WITH_MAP, stream);
    print_libraries(answers, details, stream);
    print_summary(answers, omissions, stream);
}
