/* A routine between stages, for --dump. */
#include "recover/ir/ir.h"

static void print_expr(const struct routine *routine, const struct expr *expr, FILE *stream)
{
    static const char *const own_names[] = {
        "and",   "or",         "boxed", "text", "concat", "power", "intrinsic", "element", "substring",
        "range", "implied-do", "named", "word", "format", "label", "assign",    "postfix", "comma"};
    _Static_assert(G_N_ELEMENTS(own_names) == EXPR_OP_COUNT - GIM_OP_COUNT, "each operation has a name");
    if (!expr) {
        fputs("-", stream);
    } else if (expr->op == OP_DECL) {
        fprintf(stream, *expr->variable->name && !expr->variable->is_temporary ? "%s" : "%s#%u",
                expr->variable->name, expr->variable->id);
    } else if (expr->op == OP_INTEGER) {
        fprintf(stream, "%" G_GINT64_FORMAT, expr->integer);
    } else {
        fprintf(stream, "(%s",
                expr->op < GIM_OP_COUNT ? op_table[expr->op].spelling : own_names[expr->op - GIM_OP_COUNT]);
        if (expr->op == OP_CONVERT)
            fprintf(stream, ":%c%u", "vliurctpo"[expr->type.kind], expr -> type.bytes);
        if (expr->op == OP_FIELD)
            fprintf(stream, " .%s", unit_string(routine->unit, routine->unit->members[expr->integer].name));
        if (expr->text)
            fprintf(stream, " \"%s\"", expr->text);
        for (uint32_t i = 0; i < expr->count; i++) {
            fputc(' ', stream);
            print_expr(routine, expr->operands[i], stream);
        }
        fputc(')', stream);
    }
}

static void print_statement(const struct routine *routine, const struct statement *statement, FILE *stream)
{
    if (statement->kind == STATEMENT_NONE)
        return;
    fprintf(stream, "%6u  %s", statement->line, statement->kind == STATEMENT_COUNT ? "count " : "");
    if (statement->kind == STATEMENT_KEYWORD)
        fprintf(stream, "%s ", keyword_table[statement->keyword].spelling);
    if (statement->target) {
        print_expr(routine, statement->target, stream);
        fputs(" = ", stream);
    }
    print_expr(routine, statement->value, stream);
    fputc('\n', stream);
}

void routine_print(const struct routine *routine, FILE *stream)
{
    static const char *const exits[] = {"goto", "if", "switch", "jump", "return", "stop", "count", "labels"};
    fprintf(stream, "routine %s\n", unit_string(routine->unit, routine->unit->decls[routine->decl].name));
    VEC_EACH (entry, &routine->blocks) {
        const struct block *block = *entry;
        fprintf(stream, block->label ? "B%u (label %u):\n" : "B%u:\n", block->id, block->label);
        VEC_EACH (statement, &block->statements)
            print_statement(routine, *statement, stream);
        if (block->exit == EXIT_LABELS)
            print_statement(routine, block->statement, stream);
        fprintf(stream, "%6u  %s ", block->line, exits[block->exit]);
        if (block->condition)
            print_expr(routine, block->condition, stream);
        VEC_EACH (successor, &block->successors)
            fprintf(stream, " B%u", (*successor)->id);
        fputc('\n', stream);
    }
}
