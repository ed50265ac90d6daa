#include "net/export/coloured_terms.h"

#include "net/export/xml.h"

#include <string.h>

#define SORT(name) "<usersort declaration=\"" name "\"/>"

static const struct {
    const char *name, *text, *structure;
} sorts[] = {
    {"Number", "integer", "<integer/>"},
    {"Exception", "integer", "<integer/>"},
    {"Frame", "Number * Exception * Exception",
     "<productsort>" SORT("Number") SORT("Exception") SORT("Exception") "</productsort>"},
    {"Stack", "list of Frame", "<list>" SORT("Frame") "</list>"},
    {"Running", "Stack * Exception * Exception",
     "<productsort>" SORT("Stack") SORT("Exception") SORT("Exception") "</productsort>"},
    {"Waiting", "Stack * Stack * Exception * Exception",
     "<productsort>" SORT("Stack") SORT("Stack") SORT("Exception") SORT("Exception") "</productsort>"},
};

/* Parameters take their sorts from here too. */
static const struct {
    const char *name, *sort;
} variables[] = {{"t", "Running"},   {"cs", "Stack"},    {"sp", "Stack"},    {"rp", "Stack"},
                 {"e", "Exception"}, {"h", "Exception"}, {"x", "Exception"}, {"y", "Exception"},
                 {"k", "Number"},    {"n", "Number"}};

/* The standard has no projection and no conditional, so an exception is a number and choice is arithmetic. */
static const struct {
    const char *name, *parameters, *term;
} operators[] = {
    {"None", "", "0"},
    {"token", "t", "numberof(1, t)"},
    {"running", "cs e h", "numberof(1, tuple(cs, e, h))"},
    {"waiting", "sp rp e h", "numberof(1, tuple(sp, rp, e, h))"},
    {"push", "cs n e h", "listappend(cs, tuple(n, e, h))"},
    {"ifzero", "n x y", "addition(y, mult(subtraction(x, y), div(1, addition(n, 1))))"},
    {"exception", "k n", "mult(2, addition(k, mult(Kinds, n)))"},
    {"kind", "x", "mod(div(x, 2), Kinds)"},
    {"site", "x", "div(div(x, 2), Kinds)"},
    {"catchable", "x", "equality(mod(x, 2), 0)"},
    {"doom", "x", "ifzero(x, None, addition(exception(kind(x), site(x)), 1))"},
    {"either", "x y", "ifzero(x, y, x)"},
    {"surface", "x n", "ifzero(x, None, ifzero(site(x), addition(x, exception(0, n)), x))"},
};

static const char *const built_in[] = {"numberof", "tuple", "listappend", "addition", "subtraction",
                                       "mult",     "div",   "mod",        "equality", "inequality",
                                       "gt",       "and",   "or"};

static const char *built_in_element(const char *name, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (*name == *built_in[i] && strncmp(name, built_in[i], length) == 0 && !built_in[i][length])
            return built_in[i];
    return NULL;
}

static void put_joined(FILE *stream, const char *before, const char *name, size_t length, const char *after)
{
    fputs_unlocked(before, stream);
    fwrite_unlocked(name, 1, length, stream);
    fputs_unlocked(after, stream);
}

/* Returns the text after the term. It recurses on nesting, which the input's size does not affect. */
static const char *write_structure(FILE *stream, const char *term, const char *scope, bool is_count)
{
    size_t length = 0;
    while (g_ascii_isalnum(term[length]))
        length++;
    const char *rest = term + length;
    if (*rest == '(') {
        const char *element = built_in_element(term, length);
        put_joined(stream, element ? "<" : "<useroperator declaration=\"", term, length,
                   element ? ">" : "\">");
        for (bool counts = element == built_in[0]; *rest != ')'; counts = false) {
            fputs_unlocked("<subterm>", stream);
            rest = write_structure(stream, rest + (*rest == '(' ? 1 : strlen(", ")), scope, counts);
            fputs_unlocked("</subterm>", stream);
        }
        element = element ? element : "useroperator";
        put_joined(stream, "</", element, strlen(element), ">");
        return rest + 1;
    }
    if (g_ascii_isdigit(*term)) {
        put_joined(stream, "<numberconstant value=\"", term, length,
                   is_count ? "\"><positive/></numberconstant>" : "\"><integer/></numberconstant>");
    } else if (g_ascii_isupper(*term)) {
        put_joined(stream, "<useroperator declaration=\"", term, length, "\"/>");
    } else {
        fputs_unlocked("<variable refvariable=\"", stream);
        put_joined(stream, scope, term, length, "\"/>");
    }
    return rest;
}

void coloured_write_term(FILE *stream, const char *term)
{
    put_joined(stream, "<text>", term, strlen(term), "</text><structure>");
    write_structure(stream, term, "", false);
    fputs_unlocked("</structure>", stream);
}

/* The declaration's two forms are written side by side, and then one after the other. */
struct declaring {
    FILE *stream;
    GString *text;
};

static void declare_variable(FILE *stream, const char *scope, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (strcmp(variables[i].name, name) == 0)
            fprintf(stream, "<variabledecl id=\"%s%s\" name=\"%s\">" SORT("%s") "</variabledecl>", scope,
                    name, name, variables[i].sort);
}

static void declare_operator(struct declaring *to, const char *id, const char *name, const char *parameters,
                             const char *term)
{
    g_autofree char *scope = g_strconcat(id, ".", NULL);
    g_auto(GStrv) names = g_strsplit(parameters, " ", 0);
    g_autofree char *listed = g_strjoinv(", ", names);
    g_string_append_printf(to->text, *listed ? "%s(%s) = %s\n" : "%s%s = %s\n", id, listed, term);
    fprintf(to->stream, "<namedoperator id=\"%s\" name=\"", id);
    xml_write_text(to->stream, name);
    fputs("\"><parameter>", to->stream);
    for (char **parameter = names; *parameter; parameter++)
        declare_variable(to->stream, scope, *parameter);
    fputs("</parameter><def>", to->stream);
    write_structure(to->stream, term, scope, false);
    fputs("</def></namedoperator>\n", to->stream);
}

static void declare_number(struct declaring *to, const char *id, const char *name, uint32_t value)
{
    g_autofree char *term = g_strdup_printf("%u", value);
    declare_operator(to, id, name, "", term);
}

/* `reported(x)` and `listed(x)`, as in colours_report_abort and colours_report_catch. */
static void declare_filter(struct declaring *to, const struct net_colours *colours, bool with_listed)
{
    g_autoptr(GString) term = g_string_new(NULL);
    g_string_printf(term, "and(gt(site(x), %d), inequality(x, None)", FIRST_SITE - 1);
    for (uint32_t id = 1; id < colours->kinds.count; id++)
        if (!colours->kinds.items[id].is_reported && !(with_listed && colours->kinds.items[id].is_listed))
            g_string_append_printf(term, ", inequality(kind(x), Kind%u)", id);
    g_string_append_c(term, ')');
    const char *name = with_listed ? "listed" : "reported";
    declare_operator(to, name, name, "x", term->str);
}

void coloured_write_declarations(FILE *stream, const struct net_colours *colours)
{
    g_autoptr(GString) text = g_string_new("\n");
    struct declaring to = {stream, text};
    fputs("<declaration><structure><declarations>\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(sorts); i++) {
        fprintf(stream, "<namedsort id=\"%s\" name=\"%s\">%s</namedsort>\n", sorts[i].name, sorts[i].name,
                sorts[i].structure);
        g_string_append_printf(text, "sort %s = %s\n", sorts[i].name, sorts[i].text);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        declare_variable(stream, "", variables[i].name);
        g_string_append_printf(text, "var %s : %s\n", variables[i].name, variables[i].sort);
    }
    fputs("\n<namedoperator id=\"Empty\" name=\"Empty\"><parameter/><def>"
          "<emptylist>" SORT("Frame") "</emptylist></def></namedoperator>\n",
          stream);
    g_string_append(text, "Empty = emptylist\n");
    declare_number(&to, "Kinds", "Kinds", MAX(colours->kinds.count, 1));
    for (uint32_t kind = 0; kind < MAX(colours->kinds.count, 1); kind++) {
        g_autofree char *id = g_strdup_printf("Kind%u", kind);
        declare_number(&to, id, kind ? colours->kinds.items[kind].name : "no exception", kind);
    }
    for (uint32_t site = 0; site < colours->sites.texts.count; site++) {
        g_autofree char *id = g_strdup_printf("Site%u", site);
        declare_number(&to, id, names_text(&colours->sites, site), site);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        declare_operator(&to, operators[i].name, operators[i].name, operators[i].parameters,
                         operators[i].term);
    declare_filter(&to, colours, false);
    declare_filter(&to, colours, true);
    fprintf(stream, "</declarations></structure><text>%s</text></declaration>\n", text->str);
}
