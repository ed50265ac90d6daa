/* Writes a function's heading, declarations and statements. */
#include "recover/c/offsets.h"

#include <string.h>

enum { LINE_WIDTH = 100, MOST_INDENTED = 40 };

struct c_printer {
    struct c_function *f;
    GString *out;
    unsigned depth;
    uint32_t noted_line;
};

/* The last space before the margin that follows a comma or an operator outside literals, shallow ones first.
 */
static size_t break_point(const char *text, size_t length, size_t room)
{
    size_t best = 0;
    int depth = 0, best_cost = INT32_MAX;
    int quote = 0;
    for (size_t i = 0; i < length && (i < room || !best); i++) {
        if (quote) {
            quote = text[i] == quote ? 0 : quote;
            i += text[i] == '\\';
            continue;
        }
        quote = text[i] == '"' ? '"' : text[i] == '\'' ? '\'' : 0;
        depth += (text[i] == '(' || text[i] == '[') - (text[i] == ')' || text[i] == ']');
        bool is_logical = i > 2 && text[i - 1] == text[i - 2] && strchr("&|", text[i - 1]);
        int cost = 2 * depth + !(is_logical || (i && text[i - 1] == ','));
        if (text[i] == ' ' && i > room / 3 && strchr(",&|+-?:=", text[i - 1]) && cost <= best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

static void write_line(struct c_printer *p, const char *text)
{
    int indent = 4 * (int)MIN(p->depth, MOST_INDENTED), extra = 0;
    while (*text) {
        size_t length = strcspn(text, "\n"), room = (size_t)MAX(LINE_WIDTH - indent - extra, LINE_WIDTH / 2);
        size_t cut = length > room + 4 ? break_point(text, length, room) : 0;
        g_string_append_printf(p->out, "%*s%.*s\n", indent + extra, "", (int)(cut ? cut : length), text);
        extra = cut ? 8 : 0;
        text += cut ? cut + 1 : length + (text[length] != 0);
    }
}

static void line(struct c_printer *p, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void line(struct c_printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (p->f->note)
        write_line(p, c_printf(p->f, "/* %s */", p->f->note));
    p->f->note = NULL;
    write_line(p, text);
}

static const char *variable_array(struct c_function *f, const struct statement *statement)
{
    struct c_local *local = statement->target->variable->symbol;
    uint32_t element = c_fixed_element(f->types, c_resolved(f->types, local->type)->target);
    struct c_offset bytes = {0};
    c_offset_add(f, &bytes, c_variable_array_size(statement), 1);
    int64_t size = c_size(f->types, element);
    const char *alignment = "";
    if (!size || !c_offset_is_multiple(&bytes, size) || bytes.constant % size) {
        element = f->types->char_type;
        size = 1;
        alignment =
            c_printf(f, " __attribute__((aligned(%d)))", (int)(statement->value->operands[2]->integer / 8));
    }
    local->type = c_pointer_to(f->types, element);
    const char *length = c_offset_index(f, &bytes, size, bytes.constant / size).text;
    return c_printf(f, "%s%s",
                    c_object_declaration(f->c, element, c_printf(f, "%s[%s]", local->name, length)),
                    alignment);
}

static const char *statement_text(struct c_function *f, const struct c_node *node)
{
    const struct statement *statement = node->statement;
    if (node->is_array)
        return variable_array(f, statement);
    if (c_variable_array_size(statement))
        f->note = "a variable-length array, here kept until the function returns";
    if (node->declares) {
        const struct c_local *local = statement->target->variable->symbol;
        const char *value = c_initialiser(f, statement->value, local->type);
        return c_printf(f, "%s = %s", c_object_declaration(f->c, local->type, local->name), value);
    }
    if (statement->keyword == KEYWORD_GOTO_ADDRESS)
        return c_printf(f, "goto *%s", c_operand(f, c_pointer(f, statement->value, 0), C_UNARY));
    struct c_value value = statement->target ? c_assignment(f, statement->target, statement->value)
                                             : c_loose(f, statement->value);
    return value.as_statement ? value.as_statement : value.text;
}

static const char *clause(struct c_function *f, const struct c_node *list)
{
    const char *text = "";
    for (; list; list = list->next)
        text = c_printf(f, "%s%s%s", text, *text ? ", " : "", statement_text(f, list));
    return text;
}

static const char *test_text(struct c_function *f, const struct expr *condition)
{
    return c_operand(f, c_condition(f, condition), condition->op == EXPR_COMMA ? C_SEQUENCE : C_CONDITIONAL);
}

static const char *label_name(struct c_function *f, struct c_label *label)
{
    if (!label->name)
        label->name = c_label_name(f, label->block ? label->block->label_decl : 0,
                                   label->is_next_iteration ? "next"
                                   : label->block           ? "label"
                                                            : "done");
    return label->name;
}

static void print_list(struct c_printer *p, const struct c_node *list, const struct c_node *end);

static void print_nested(struct c_printer *p, const struct c_node *list, const struct c_node *end)
{
    p->depth++;
    print_list(p, list, end);
    p->depth--;
}

/* Where the compiler frees variable-length arrays. */
static bool is_silent(const struct c_node *node)
{
    return node->kind == C_STATEMENT && node->statement->keyword == KEYWORD_RELEASE_STACK;
}

static bool is_bare(const struct c_node *list)
{
    return list && !list->next && !list->declares && !is_silent(list) &&
           (list->kind == C_STATEMENT || !c_falls_through(list));
}

static void print_if(struct c_printer *p, const struct c_node *node)
{
    bool has_braces = false;
    const struct c_node *last = node;
    for (;; last = last->otherwise) {
        has_braces |= !is_bare(last->body);
        if (!last->otherwise || last->otherwise->kind != C_IF || last->otherwise->next)
            break;
    }
    has_braces |= last->otherwise && !is_bare(last->otherwise);
    const char *opening = has_braces ? " {" : "", *closing = has_braces ? "} " : "";
    for (const struct c_node *arm = node; arm != last->otherwise; arm = arm->otherwise) {
        p->f->routine.line = arm->line;
        line(p, "%s%sif (%s)%s", arm == node ? "" : closing, arm == node ? "" : "else ",
             test_text(p->f, arm->condition), opening);
        print_nested(p, arm->body, NULL);
    }
    if (last->otherwise) {
        line(p, "%selse%s", closing, opening);
        print_nested(p, last->otherwise, NULL);
    }
    if (has_braces)
        line(p, "}");
}

static void print_loop(struct c_printer *p, const struct c_node *node)
{
    struct c_function *f = p->f;
    const char *start = clause(f, node->start), *steps = clause(f, node->steps);
    const char *test = node->condition ? test_text(f, node->condition) : "",
               *opening = is_bare(node->body) ? "" : " {";
    if (node->condition && !node->steps)
        line(p, "while (%s)%s", test, opening);
    else
        line(p, "for (%s;%s%s;%s%s)%s", start, *test ? " " : "", test, *steps ? " " : "", steps, opening);
    print_nested(p, node->body, NULL);
    if (*opening)
        line(p, "}");
}

static const char *case_value(struct c_function *f, const struct expr *tested, uint32_t type, int64_t value)
{
    const struct expr *constant = expr_integer(&f->routine, tested->type, value);
    struct c_value named = c_named_number(f, constant, type);
    return named.text ? named.text : c_constant(f, constant).text;
}

static void print_switch(struct c_printer *p, const struct c_node *choice)
{
    struct c_function *f = p->f;
    struct c_value tested = c_exact(f, choice->condition);
    uint32_t type = c_type_id(f->types, choice->condition->type);
    /* Each case is converted to the promoted type, where two might become the same. */
    if (c_precision(f->types, type) > 32 || c_is_unsigned(f->types, c_promoted(f->types, tested.type)))
        tested = c_alike(f->types, c_promoted(f->types, tested.type), c_promoted(f->types, type))
                     ? tested
                     : c_typed(f, choice->condition);
    line(p, "switch (%s) {", tested.text);
    for (const struct c_node *node = choice->body, *end; node; node = end) {
        bool declares = false;
        for (end = node->next; end && end->kind != C_CASE; end = end->next)
            declares |= end->declares;
        const struct switch_case *range = node->range;
        const char *opening = declares ? " {" : "";
        if (node->kind != C_CASE) {
            print_nested(p, node, end);
            continue;
        }
        if (!range)
            line(p, "default:%s", opening);
        else if (range->low == range->high)
            line(p, "case %s:%s", case_value(f, choice->condition, tested.type, range->low), opening);
        else
            line(p, "case %s ... %s:%s", case_value(f, choice->condition, tested.type, range->low),
                 case_value(f, choice->condition, tested.type, range->high), opening);
        size_t length = p->out->len;
        print_nested(p, node->next, end);
        if (!end && p->out->len == length)
            line(p, "    break;");
        if (declares)
            line(p, "}");
    }
    line(p, "}");
}

static void print_return(struct c_printer *p, const struct expr *value)
{
    struct c_function *f = p->f;
    uint32_t type = c_resolved(f->types, f->c->unit->decls[f->routine.decl].type)->target;
    bool has_result = c_resolved(f->types, type)->kind != TYPE_VOID;
    if (value && has_result)
        line(p, "return %s;", c_operand(f, c_converted(f, value, type), C_ASSIGNMENT));
    else if (has_result)
        line(p, "return (%s){0}; /* the source returns no value here */", c_declaration(f->c, type, ""));
    else if (value && value->has_call)
        line(p, "return (void)%s;", c_operand(f, c_loose(f, value), C_UNARY));
    else
        line(p, "return;");
}

static void print_node(struct c_printer *p, const struct c_node *node)
{
    struct c_function *f = p->f;
    switch (node->kind) {
    case C_STATEMENT: line(p, "%s;", statement_text(f, node)); break;
    case C_IF: print_if(p, node); break;
    case C_LOOP: print_loop(p, node); break;
    case C_DO:
        line(p, "do {");
        print_nested(p, node->body, NULL);
        line(p, "} while (%s);", test_text(f, node->condition));
        break;
    case C_SWITCH: print_switch(p, node); break;
    case C_LABEL:
        p->depth--;
        line(p, "%s:%s", label_name(f, node->label),
             !node->next || node->next->kind == C_CASE || node->next->declares || is_silent(node->next) ? ";"
                                                                                                        : "");
        p->depth++;
        break;
    case C_GOTO: line(p, "goto %s;", label_name(f, node->label)); break;
    case C_BREAK: line(p, "break;"); break;
    case C_CONTINUE: line(p, "continue;"); break;
    case C_RETURN: print_return(p, node->condition); break;
    case C_CASE:
    case C_NOTHING: break;
    }
}

static void print_list(struct c_printer *p, const struct c_node *list, const struct c_node *end)
{
    for (const struct c_node *node = list; node != end; node = node->next) {
        if (is_silent(node))
            continue;
        if (node->line)
            p->f->routine.line = node->line;
        if (p->f->c->options->with_lines && node->line && node->line != p->noted_line)
            line(p, "/* line %u */", p->noted_line = node->line);
        print_node(p, node);
    }
}

static const char *heading(struct c_function *f)
{
    const struct gim_type *signature = c_resolved(f->types, f->c->unit->decls[f->routine.decl].type);
    g_autoptr(GString) list = g_string_new(NULL);
    VEC_EACH (parameter, &f->routine.parameters) {
        const struct c_local *local = (*parameter)->symbol;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                               c_object_declaration(f->c, local->type, local->name));
    }
    bool is_prototyped = signature->member_count || !(signature->flags & TYPE_IS_VARIADIC);
    if (is_prototyped && (signature->flags & TYPE_IS_VARIADIC))
        g_string_append(list, ", ...");
    const char *name = f->c->symbols[f->routine.decl].name;
    return c_printf(
        f, "%s%s", c_specifiers(f->c, f->routine.decl),
        c_object_declaration(f->c, signature->target,
                             c_printf(f, "%s(%s)", name, list->len || !is_prototyped ? list->str : "void")));
}

void c_print_function(struct c_function *f, const struct c_node *body, const id_vec *statics, GString *out)
{
    struct c_printer p = {.f = f, .out = out};
    line(&p, "%s\n{", heading(f));
    p.depth++;
    VEC_EACH (decl, statics)
        line(&p, "%s", c_variable_definition(f, *decl));
    VEC_EACH (variable, &f->routine.variables) {
        const struct c_local *local = (*variable)->symbol;
        if (local && !local->declared_at && (*variable)->storage != STORAGE_PARAMETER)
            line(&p, "%s;", c_object_declaration(f->c, local->type, local->name));
    }
    print_list(&p, body, NULL);
    g_string_append(out, "}\n");
}
