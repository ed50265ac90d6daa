/* The executable statements of a routine, and the FORMATs that they name. */
#include "recover/fortran/control/modern.h"

#include <assert.h>
#include <string.h>

enum { LABEL_STEP = 10, FIRST_FORMAT_LABEL = 9000, LAST_LABEL = 99999 };

/* A construct whose body is being printed. Trees can nest as deeply as a routine is long, hence a stack. */
struct construct {
    const struct tree *tree;
    const struct tree *otherwise; /* of an IF: the arms that are still to come */
    uint32_t loop;                /* the index of the innermost loop, which may be this one; else NO_ID */
    uint32_t repeat_label, leave_label; /* of a loop in standard Fortran 77 */
    bool is_select;
};

struct format {
    const char *text;
    uint32_t label;
};

struct statement_printer {
    struct fortran *f;
    struct fortran_writer *writer;
    GString *text; /* the statement being built */
    VEC(struct construct) open;
    uint32_t waiting_label; /* for the next statement */
    uint32_t noted_line;
    struct construct_names names;

    uint32_t *labels; /* by block id; 0 until it is needed */
    struct map taken_labels;
    uint32_t last_label, last_format_label, last_spare_label;
    const struct block *naming; /* the block whose successors EXPR_LABELs count */
    VEC(struct format) formats;
    GHashTable *format_labels; /* by text */
};

/* Round numbers while there are any, and then whatever is left. */
static uint32_t new_label(struct statement_printer *p, uint32_t *last)
{
    while (*last + LABEL_STEP <= LAST_LABEL)
        if (map_add(&p->taken_labels, *last += LABEL_STEP))
            return *last;
    while (p->last_spare_label < LAST_LABEL)
        if (map_add(&p->taken_labels, ++p->last_spare_label))
            return p->last_spare_label;
    routine_refuse(&p->f->routine, "more than %d labels", LAST_LABEL);
    return LAST_LABEL;
}

static uint32_t label_in(struct statement_printer *p, uint32_t *slot)
{
    if (!*slot)
        *slot = new_label(p, &p->last_label);
    return *slot;
}

static uint32_t block_label(struct statement_printer *p, const struct block *block)
{
    return label_in(p, &p->labels[block->id]);
}

static uint32_t format_label(struct statement_printer *p, const struct expr *format)
{
    char *text = arena_printf(&p->f->routine.arena, "%.*s", (int)format->integer, format->text);
    uint32_t label = GPOINTER_TO_UINT(g_hash_table_lookup(p->format_labels, text));
    if (!label) {
        label = new_label(p, &p->last_format_label);
        g_hash_table_insert(p->format_labels, text, GUINT_TO_POINTER(label));
        vec_push(&p->formats, (struct format){text, label});
    }
    return label;
}

static struct expr *spell_label(void *context, struct expr *expr)
{
    struct statement_printer *p = context;
    struct routine *routine = &p->f->routine;
    const char *word = NULL;
    if (expr->op == EXPR_FORMAT) {
        word = arena_printf(&routine->arena, "%u", format_label(p, expr));
    } else if (expr->op == EXPR_LABEL) {
        const struct block *block = expr->block ? expr->block : p->naming->successors.items[expr->integer];
        word = arena_printf(&routine->arena, "%s%u", expr->text ? expr->text : "", block_label(p, block));
    }
    return word ? expr_text(routine, EXPR_WORD, word, NULL) : expr;
}

static void append_expr(struct statement_printer *p, struct expr *expr)
{
    if (expr->op != OP_LIST) {
        fortran_print_expr(p->f, expr_map(&p->f->routine, expr, spell_label, p), p->text);
        return;
    }
    for (uint32_t i = 0; i < expr->count; i++) {
        g_string_append(p->text, i ? ", " : "");
        append_expr(p, expr->operands[i]);
    }
}

/* What stands before a statement's first operand, and after each. ENTRY has append_entry. */
static const struct keyword_syntax {
    const char *spelling, *opening, *after[3];
} SYNTAX[KEYWORD_FIRST_OF_C] = {
    [KEYWORD_ASSIGN] = {"ASSIGN", " ", {" TO ", ""}},
    [KEYWORD_ASSIGNED_GOTO] = {"GO TO", " ", {", (", ")"}},
    [KEYWORD_COMPUTED_GOTO] = {"GO TO", " (", {"), ", ""}},
    [KEYWORD_LABELLED_CALL] = {"CALL", " ", {"(", ")"}},
    [KEYWORD_INTRINSIC_CALL] = {"CALL", " ", {""}},
    [KEYWORD_STOP] = {"STOP", " ", {""}},
    [KEYWORD_ERROR_STOP] = {"ERROR STOP", " ", {""}},
    [KEYWORD_PAUSE] = {"PAUSE", " ", {""}},
    [KEYWORD_ALLOCATE] = {"ALLOCATE", " (", {"(", "))"}},
    [KEYWORD_DEALLOCATE_IF] = {"IF", " (", {") DEALLOCATE (", ")"}},
    [KEYWORD_APPEND] = {"", "", {" = [", ", ", "]"}},
    [KEYWORD_READ] = {"READ", " (", {") ", ""}},
    [KEYWORD_WRITE] = {"WRITE", " (", {") ", ""}},
    [KEYWORD_INQUIRE] = {"INQUIRE", " (", {") ", ""}},
    [KEYWORD_OPEN] = {"OPEN", " (", {")"}},
    [KEYWORD_CLOSE] = {"CLOSE", " (", {")"}},
    [KEYWORD_REWIND] = {"REWIND", " (", {")"}},
    [KEYWORD_BACKSPACE] = {"BACKSPACE", " (", {")"}},
    [KEYWORD_ENDFILE] = {"ENDFILE", " (", {")"}},
    [KEYWORD_FLUSH] = {"FLUSH", " (", {")"}},
};

const char *fortran_keyword_spelling(enum keyword keyword)
{
    assert(keyword < KEYWORD_FIRST_OF_C && SYNTAX[keyword].spelling);
    return SYNTAX[keyword].spelling;
}

static void append_keyword(struct statement_printer *p, const struct statement *statement)
{
    g_string_append(p->text, fortran_keyword_spelling(statement->keyword));
    const struct keyword_syntax *syntax = &SYNTAX[statement->keyword];
    assert(statement->value->count <= keyword_table[statement->keyword].most);
    g_string_append(p->text, syntax->opening);
    for (uint32_t i = 0; i < statement->value->count; i++) {
        append_expr(p, statement->value->operands[i]);
        g_string_append(p->text, syntax->after[i]);
    }
    while (p->text->len && strchr(", ", p->text->str[p->text->len - 1]))
        g_string_truncate(p->text, p->text->len - 1);
}

static void append_entry(struct statement_printer *p, const struct expr *parts)
{
    g_string_append_printf(p->text, "ENTRY %s", parts->operands[0]->text);
    if (parts->operands[1]->count || p->f->kind == UNIT_FUNCTION) {
        g_string_append_c(p->text, '(');
        append_expr(p, parts->operands[1]);
        g_string_append_c(p->text, ')');
    }
    if (parts->count > 2)
        g_string_append_printf(p->text, " RESULT(%s)", parts->operands[2]->text);
}

static void append_statement(struct statement_printer *p, const struct statement *statement)
{
    if (statement->kind == STATEMENT_KEYWORD && statement->keyword == KEYWORD_ENTRY) {
        append_entry(p, statement->value);
    } else if (statement->kind == STATEMENT_KEYWORD) {
        append_keyword(p, statement);
    } else if (statement->kind == STATEMENT_CALL) {
        g_string_append(p->text, "CALL ");
        append_expr(p, statement->value->count == 1 ? statement->value->operands[0] : statement->value);
    } else {
        append_expr(p, statement->target);
        g_string_append(p->text, " = ");
        append_expr(p, statement->value);
    }
}

static void append_condition(struct statement_printer *p, const char *before, struct expr *condition,
                             const char *after)
{
    g_string_append_printf(p->text, "%s (", before);
    append_expr(p, condition);
    g_string_append_printf(p->text, ")%s", after);
}

static void append_goto(struct statement_printer *p, uint32_t label)
{
    g_string_append_printf(p->text, "GO TO %u", label);
}

static void append_name(struct statement_printer *p, const char *before, const struct tree *construct,
                        const char *after)
{
    const char *name = g_hash_table_lookup(p->names.names, construct);
    if (name)
        g_string_append_printf(p->text, "%s%s%s", before, name, after);
}

static void append_loop_jump(struct statement_printer *p, const struct tree *jump)
{
    bool leaves = jump->kind == TREE_BREAK;
    if (!p->f->options->is_strict) {
        g_string_append(p->text, leaves ? "EXIT" : "CYCLE");
        append_name(p, " ", g_hash_table_lookup(p->names.targets, jump), "");
        return;
    }
    struct construct *loop = &p->open.items[vec_last(&p->open).loop];
    append_goto(p, label_in(p, leaves ? &loop->leave_label : &loop->repeat_label));
}

static void append_return(struct statement_printer *p, struct expr *alternate)
{
    g_string_append(p->text, p->f->kind == UNIT_PROGRAM ? "STOP" : "RETURN");
    if (alternate && p->f->kind == UNIT_SUBROUTINE) {
        g_string_append_c(p->text, ' ');
        append_expr(p, alternate);
    }
}

/* Whether a logical IF can hold it. */
static bool is_simple(const struct tree *tree)
{
    return tree->kind != TREE_IF && tree->kind != TREE_WHILE && tree->kind != TREE_COUNT &&
           tree->kind != TREE_LABEL && !tree_is_entry(tree);
}

static void append_simple(struct statement_printer *p, const struct tree *tree)
{
    switch (tree->kind) {
    case TREE_BREAK:
    case TREE_CONTINUE: append_loop_jump(p, tree); break;
    case TREE_RETURN: append_return(p, tree->condition); break;
    case TREE_GOTO: append_goto(p, block_label(p, tree->block)); break;
    case TREE_LABELS:
        p->naming = tree->block;
        append_statement(p, tree->block->statement);
        break;
    default: append_statement(p, tree->statement); break;
    }
}

static void finish_statement(struct statement_printer *p)
{
    fortran_write(p->writer, p->waiting_label, p->text->str);
    p->waiting_label = 0;
    g_string_truncate(p->text, 0);
}

/* Comes before each statement that may not be jumped to. */
static void settle_label(struct statement_printer *p)
{
    if (p->waiting_label)
        fortran_write(p->writer, p->waiting_label, "CONTINUE");
    p->waiting_label = 0;
}

static void set_label(struct statement_printer *p, uint32_t label)
{
    settle_label(p);
    p->waiting_label = label;
}

static void note_line(struct statement_printer *p, uint32_t line)
{
    if (!line)
        return;
    if (p->f->options->with_lines && line != p->noted_line)
        g_string_append_printf(p->writer->source, "%s line %u\n", p->writer->is_free_form ? "!" : "C    ",
                               line);
    p->noted_line = p->f->routine.line = line;
}

static struct construct *open_construct(struct statement_printer *p, const struct tree *tree)
{
    uint32_t around = p->open.count ? vec_last(&p->open).loop : NO_ID;
    vec_push(&p->open, (struct construct){tree, tree->otherwise,
                                          tree->kind == TREE_IF ? around : p->open.count, 0, 0, false});
    return &vec_last(&p->open);
}

static void append_do(struct statement_printer *p, const struct tree *tree)
{
    struct construct *loop = open_construct(p, tree);
    g_string_append(p->text, "DO ");
    if (p->f->options->is_strict)
        g_string_append_printf(p->text, "%u ", label_in(p, &loop->repeat_label));
    append_expr(p, tree->statement->target);
    const struct expr *control = tree->statement->value;
    for (uint32_t i = 0; i < control->count; i++) {
        if (i == 2 && (!control->operands[i] || expr_is_integer(control->operands[i], 1)))
            break;
        g_string_append(p->text, i ? ", " : " = ");
        append_expr(p, control->operands[i]);
    }
}

static void append_while(struct statement_printer *p, const struct tree *tree)
{
    struct construct *loop = open_construct(p, tree);
    bool is_strict = p->f->options->is_strict;
    if (is_strict)
        loop->repeat_label = label_in(p, &p->waiting_label);
    if (tree->condition)
        append_condition(p, is_strict ? "IF" : "DO WHILE", tree->condition, is_strict ? " THEN" : "");
    else
        g_string_append(p->text, is_strict                 ? "CONTINUE"
                                 : p->writer->is_free_form ? "DO"
                                                           : "DO WHILE (.TRUE.)");
}

static bool is_logical_if(const struct tree *tree)
{
    return !tree->otherwise && (!tree->body || (!tree->body->next && is_simple(tree->body)));
}

static void append_case(struct statement_printer *p, const struct tree *arm)
{
    g_string_append(p->text, "CASE (");
    modern_append_cases(p->f, arm->condition, p->text);
    g_string_append_c(p->text, ')');
}

/* Prints a statement, or the first line of a construct, and returns what comes next. */
static const struct tree *print_tree(struct statement_printer *p, const struct tree *tree)
{
    if (tree->kind == TREE_LABEL) {
        set_label(p, block_label(p, tree->block));
        return tree->next;
    }
    if (tree_is_entry(tree))
        settle_label(p);
    note_line(p, tree->line);
    uint32_t depth = p->open.count;
    struct expr *selector = tree->kind == TREE_IF && p->writer->is_free_form ? modern_selector(tree) : NULL;
    append_name(p, "", tree, ": ");
    if (tree->kind == TREE_COUNT) {
        append_do(p, tree);
    } else if (tree->kind == TREE_WHILE) {
        append_while(p, tree);
    } else if (tree->kind != TREE_IF) {
        append_simple(p, tree);
    } else if (!tree->condition) {
        g_string_append(p->text, "BLOCK");
        open_construct(p, tree);
    } else if (selector) {
        append_condition(p, "SELECT CASE", selector, "");
        finish_statement(p);
        append_case(p, tree);
        open_construct(p, tree)->is_select = true;
    } else if (is_logical_if(tree)) {
        append_condition(p, "IF", tree->condition, tree->body ? " " : " CONTINUE");
        if (tree->body)
            append_simple(p, tree->body);
    } else {
        append_condition(p, "IF", tree->condition, " THEN");
        open_construct(p, tree);
    }
    finish_statement(p);
    if (p->open.count == depth)
        return tree->next;
    p->writer->depth++;
    return tree->body;
}

static const struct tree *print_else(struct statement_printer *p, struct construct *construct)
{
    const struct tree *arm = construct->otherwise;
    bool is_else_if = arm->kind == TREE_IF && arm->condition && !arm->next;
    if (is_else_if && construct->is_select) {
        append_case(p, arm);
    } else if (is_else_if) {
        note_line(p, arm->line);
        append_condition(p, "ELSE IF", arm->condition, " THEN");
    } else {
        g_string_append(p->text, construct->is_select ? "CASE DEFAULT" : "ELSE");
    }
    p->writer->depth--;
    finish_statement(p);
    p->writer->depth++;
    construct->otherwise = is_else_if ? arm->otherwise : NULL;
    return is_else_if ? arm->body : arm;
}

/* At the end of a body: prints what ends it, and returns what comes next. */
static const struct tree *close_body(struct statement_printer *p)
{
    struct construct construct = vec_last(&p->open);
    const struct tree *tree = construct.tree;
    bool is_strict = p->f->options->is_strict;
    if (is_strict && tree->kind == TREE_WHILE) {
        append_goto(p, construct.repeat_label);
        finish_statement(p);
    }
    settle_label(p);
    if (construct.otherwise)
        return print_else(p, &vec_last(&p->open));

    p->open.count--;
    p->writer->depth--;
    if (construct.is_select) {
        g_string_append(p->text, "END SELECT");
    } else if (tree->kind == TREE_IF || (is_strict && tree->condition)) {
        g_string_append(p->text, tree->condition ? "END IF" : "END BLOCK");
    } else if (!is_strict) {
        g_string_append(p->text, "END DO");
    } else if (tree->kind == TREE_COUNT) {
        set_label(p, construct.repeat_label);
        settle_label(p);
    }
    append_name(p, " ", tree, "");
    if (p->text->len)
        finish_statement(p);
    set_label(p, construct.leave_label);
    return tree->next;
}

void fortran_print_body(struct fortran *f, struct tree *body, struct fortran_writer *writer)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL), targets = g_hash_table_new(NULL, NULL);
    struct statement_printer p = {.f = f,
                                  .writer = writer,
                                  .names = {names, targets},
                                  .text = g_string_new(NULL),
                                  .labels = g_new0(uint32_t, f->routine.blocks.count),
                                  .last_format_label = FIRST_FORMAT_LABEL - LABEL_STEP,
                                  .format_labels = g_hash_table_new(g_str_hash, g_str_equal)};
    VEC_EACH (block, &f->routine.blocks)
        if ((*block)->label && map_add(&p.taken_labels, (*block)->label))
            p.labels[(*block)->id] = (*block)->label;

    if (writer->is_free_form)
        body = modern_replace_jumps(f, body, &p.names);
    for (const struct tree *tree = body; tree || p.open.count;)
        tree = tree ? print_tree(&p, tree) : close_body(&p);
    settle_label(&p);
    VEC_EACH (format, &p.formats)
        fortran_write_format(writer, format->label, format->text);

    g_string_free(p.text, TRUE);
    g_free(p.labels);
    g_hash_table_destroy(p.format_labels);
    map_free(&p.taken_labels);
    vec_free(&p.open);
    vec_free(&p.formats);
}
