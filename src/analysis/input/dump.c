/* `--dump input`: the chain of questions by which outside data decides one. */
#include "analysis/input/network.h"
#include "graph/print/parts.h"

static uint32_t line_at(const struct data_body *body, uint32_t position)
{
    return body->unit->locations[body_statement(body, position)->location].line;
}

static void print_cell(const struct data_body *body, struct question question, FILE *stream)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (question.a / 2 == RESULT_VARIABLE)
        g_string_append(name, "the result");
    else
        decl_print(body->unit, body->variables.items[question.a / 2].decl, name);
    if (question.b != NO_ID)
        fprintf(stream, "field %s behind ", names_text(&body->bodies->fields.names, question.b));
    fprintf(stream, "%s at depth %u, ", name->str, question.depth);
    if (question.c == body->first_stores[question.a])
        fputs("on entry", stream);
    else
        fprintf(stream, "after line %u", line_at(body, body->stores.items[question.c - 1].position));
}

static void print_question(struct input_analysis *analysis, struct question question, FILE *stream)
{
    const struct linkage *linkage = analysis->bodies.linkage;
    bool is_global = question.kind == ASK_ANYWHERE;
    g_autofree char *name =
        is_global && question.a == NO_ID
            ? g_strconcat("field ", names_text(&analysis->bodies.fields.names, question.b), NULL)
            : symbol_display_name(linkage,
                                  is_global ? question.a : definition_symbol(linkage, question.function));
    const struct data_body *body =
        question.kind < ASK_CALLERS ? data_body_get(&analysis->bodies, question.function) : NULL;
    fprintf(stream, "  %s: ", name);
    switch ((enum question_kind)question.kind) {
    case ASK_CELL: print_cell(body, question, stream); break;
    case ASK_GUARDS: fputs("whether a store runs", stream); break;
    case ASK_CONDITION:
        fprintf(stream, "the branch on line %u", line_at(body, control_end(&body->control, question.a)));
        break;
    case ASK_GIVEN: fprintf(stream, "what a library is given on line %u", line_at(body, question.a)); break;
    case ASK_OPERAND: fprintf(stream, "an operand on line %u", line_at(body, question.a)); break;
    case ASK_THROW: fprintf(stream, "the throw on line %u", line_at(body, question.a)); break;
    case ASK_RAISES: fputs("whether an exception is thrown", stream); break;
    case ASK_AT_CALL: fprintf(stream, "the call on line %u", line_at(body, question.a)); break;
    case ASK_CALLERS:
    case ASK_CLOSED: fputs("any caller", stream); break;
    case ASK_ANYWHERE: fprintf(stream, "any store at depth %u", question.depth); break;
    }
    fputc('\n', stream);
}

/* Of a run of stores to one cell, only the one that decides is shown. */
void network_dump(struct input_analysis *analysis, input_question id)
{
    FILE *stream = monitor_dump(analysis->monitor, "input", analysis->answers.items[id].question.function);
    if (!stream)
        return;
    struct input_origin origin = analysis->origins.items[analysis->answers.items[id].evidence.origin];
    for (; id != NO_ID; id = analysis->answers.items[id].reason) {
        struct answer answer = analysis->answers.items[id];
        struct question next = answer.reason == NO_ID ? (struct question){.kind = ASK_CLOSED}
                                                      : analysis->answers.items[answer.reason].question;
        if (next.kind != answer.question.kind || next.function != answer.question.function ||
            (next.kind != ASK_GUARDS && (next.a != answer.question.a || next.b != answer.question.b)))
            print_question(analysis, answer.question, stream);
    }
    struct linkage *linkage = analysis->bodies.linkage;
    struct location location =
        linkage_location(linkage, linkage->definitions.items[origin.function].unit, origin.location);
    fprintf(stream, "  %s at %s:%u\n", origin.kind == ORIGIN_UNKNOWN ? "not followed further" : "a source",
            location.file, location.line);
}
