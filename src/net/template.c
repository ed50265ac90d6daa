/* Reads template files. */
#include "net/template.h"

#include "base/datafile.h"
#include "base/diag.h"
#include "net/export/words.h"

#include <string.h>

#define SUFFIX ".net"
#define RULE_PREFIX "terminate-"

struct parser {
    struct template *template;
    struct arena *arena;
    const struct data_line *line;
    char *const *word; /* the next one; NULL at the end of the line */
};

static bool take(struct parser *parser, const char *word)
{
    bool is_next = g_strcmp0(*parser->word, word) == 0;
    parser->word += is_next;
    return is_next;
}

static bool starts_clause(const char *word)
{
    static const char *const keywords[] = {"when", "do", "abort", "join", "accept", NULL};
    return g_strv_contains(keywords, word);
}

/* Names appear in every export, so they hold nothing that needs escaping. */
static bool check_name(const struct parser *parser, const char *name)
{
    return (g_ascii_isalpha(*name) && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")]) ||
           datafile_error(parser->line, "`%s` is not a name; use a letter, then letters, digits, - and _",
                          name);
}

static uint8_t find_place(const struct template *template, const char *name)
{
    for (uint32_t i = 0; i < template->places.count; i++)
        if (strcmp(template->places.items[i].name, name) == 0)
            return (uint8_t)i;
    return TEMPLATE_NO_PLACE;
}

static bool parse_places(struct parser *parser, struct template_place place)
{
    if (!*parser->word)
        return datafile_error(parser->line, "`%s` needs the name of a place", parser->line->words[0]);
    for (const char *name; (name = *parser->word); parser->word++) {
        if (!check_name(parser, name))
            return false;
        if (starts_clause(name))
            return datafile_error(parser->line, "`%s` is a keyword; give the place another name", name);
        if (find_place(parser->template, name) != TEMPLATE_NO_PLACE)
            return datafile_error(parser->line, "place `%s` is declared twice", name);
        if (parser->template->places.count == TEMPLATE_MAX_PLACES)
            return datafile_error(parser->line, "a template has at most %d places", TEMPLATE_MAX_PLACES);
        place.name = arena_string(parser->arena, name);
        vec_push(&parser->template->places, place);
    }
    return true;
}

static bool parse_arc(struct parser *parser, uint8_t *place)
{
    const char *name = *parser->word++;
    *place = find_place(parser->template, name);
    return *place != TEMPLATE_NO_PLACE ||
           datafile_error(parser->line, "`%s` is not a place; declare it first with access, place or marked",
                          name);
}

static bool parse_arcs(struct parser *parser, struct template_transition *transition)
{
    if (*parser->word && strcmp(*parser->word, "->") != 0 && !parse_arc(parser, &transition->input))
        return false;
    if (!take(parser, "->"))
        return datafile_error(parser->line, "expected `->`; a transition has one input place");
    while (*parser->word && !starts_clause(*parser->word)) {
        if (transition->output_count == TEMPLATE_MAX_OUTPUTS)
            return datafile_error(parser->line, "a transition has at most %d outputs", TEMPLATE_MAX_OUTPUTS);
        if (!parse_arc(parser, &transition->outputs[transition->output_count++]))
            return false;
    }
    return true;
}

/* The next word's position among the choices; NO_ID, with the error reported, if it is none of them. */
static uint32_t parse_choice(struct parser *parser, const char *const *choices, uint32_t count)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (!choices[i])
            continue;
        if (take(parser, choices[i]))
            return i;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", choices[i]);
    }
    datafile_error(parser->line, "`%s` takes one of: %s", parser->word[-1], known->str);
    return NO_ID;
}

static bool parse_rule(struct parser *parser, struct template_transition *transition)
{
    const char *rule = *parser->word;
    if (!rule || !g_str_has_prefix(rule, RULE_PREFIX) || strcmp(rule, RULE_PREFIX) == 0)
        return datafile_error(parser->line, "`abort` takes a rule whose name starts with `" RULE_PREFIX "`");
    parser->word++;
    transition->effect = EFFECT_ABORT;
    transition->rule = arena_string(parser->arena, rule);
    return check_name(parser, rule);
}

static bool parse_clause(struct parser *parser, struct template_transition *transition)
{
    uint32_t choice;
    if (!transition->guard && take(parser, "when")) {
        transition->guard = choice = parse_choice(parser, net_guard_words, G_N_ELEMENTS(net_guard_words));
    } else if (!transition->effect && take(parser, "do")) {
        transition->effect = choice = parse_choice(parser, net_effect_words, EFFECT_ABORT);
    } else if (!transition->effect && take(parser, "abort")) {
        return parse_rule(parser, transition);
    } else if (!transition->role && (take(parser, "join") || take(parser, "accept"))) {
        transition->role = strcmp(parser->word[-1], "join") == 0 ? SYNC_JOIN : SYNC_ACCEPT;
        transition->label = choice = parse_choice(parser, net_label_words, G_N_ELEMENTS(net_label_words));
    } else {
        return datafile_error(
            parser->line,
            "unexpected `%s`; a transition has at most one `when`, one `do` or `abort`, and one "
            "`join` or `accept`",
            *parser->word);
    }
    return choice != NO_ID;
}

static bool check_arcs(const struct parser *parser, const struct template_transition *transition)
{
    bool is_entry = transition->role == SYNC_ACCEPT && transition->label == LABEL_ENTER;
    bool is_exit = transition->role == SYNC_ACCEPT && !is_entry;
    if (is_entry && transition->input != TEMPLATE_NO_PLACE)
        return datafile_error(parser->line,
                              "`accept enter` has no input place; the joining side brings the token");
    if (!is_entry && transition->input == TEMPLATE_NO_PLACE)
        return datafile_error(parser->line,
                              "the transition needs an input place; only `accept enter` has none");
    if (is_exit && transition->output_count)
        return datafile_error(parser->line,
                              "`accept %s` has no output places; the joining side takes the token",
                              net_label_words[transition->label]);
    return true;
}

static bool parse_transition(struct parser *parser)
{
    const char *name = *parser->word++;
    if (!name)
        return datafile_error(parser->line, "expected `transition NAME INPUT -> OUTPUT...`");
    if (!check_name(parser, name))
        return false;
    VEC_EACH (other, &parser->template->transitions)
        if (strcmp(other->name, name) == 0)
            return datafile_error(parser->line, "transition `%s` is declared twice", name);
    struct template_transition transition = {.name = arena_string(parser->arena, name),
                                             .input = TEMPLATE_NO_PLACE};
    if (!parse_arcs(parser, &transition))
        return false;
    while (*parser->word)
        if (!parse_clause(parser, &transition))
            return false;
    vec_push(&parser->template->transitions, transition);
    return check_arcs(parser, &transition);
}

static bool parse_line(void *context, const struct data_line *line)
{
    struct parser *parser = context;
    parser->line = line;
    parser->word = line->words;
    if (take(parser, "access"))
        return parse_places(parser, (struct template_place){.is_access = true});
    if (take(parser, "marked"))
        return parse_places(parser, (struct template_place){.is_marked = true});
    if (take(parser, "place"))
        return parse_places(parser, (struct template_place){0});
    if (take(parser, "transition"))
        return parse_transition(parser);
    return datafile_error(line, "unexpected `%s`; a line starts with access, place, marked or transition",
                          line->words[0]);
}

struct template *template_set_find(struct template_set *set, const char *name)
{
    VEC_EACH (template, &set->templates)
        if (strcmp(template->name, name) == 0)
            return template;
    return NULL;
}

static void template_free(struct template *template)
{
    vec_free(&template->places);
    vec_free(&template->transitions);
}

static bool load_template(struct template_set *set, const char *path, bool is_override)
{
    g_autofree char *name = g_path_get_basename(path);
    name[strlen(name) - strlen(SUFFIX)] = '\0';
    struct template template = {.name = arena_string(&set->arena, name),
                                .path = arena_string(&set->arena, path)};
    if (!datafile_read(path, parse_line, &(struct parser){.template = &template, .arena = &set->arena})) {
        template_free(&template);
        return false;
    }
    struct template *replaced = template_set_find(set, name);
    if (replaced) {
        template_free(replaced);
        *replaced = template;
        return true;
    }
    if (is_override)
        diag_warning("%s: no template is named `%s`, so this file replaces none", path, name);
    vec_push(&set->templates, template);
    return true;
}

bool template_set_load(struct template_set *set, const char *folder)
{
    string_vec paths = {0};
    bool is_override = set->templates.count > 0;
    bool loaded = datafile_list(folder, SUFFIX, &paths);
    if (loaded && paths.count == 0)
        loaded = diag_error("%s: no *" SUFFIX " file here; name a folder of templates", folder);
    for (uint32_t i = 0; loaded && i < paths.count; i++)
        loaded = load_template(set, paths.items[i], is_override);
    strings_free(&paths);
    return loaded;
}

static void swap_in_arc(uint8_t *place, uint8_t one, uint8_t other)
{
    if (*place == one || *place == other)
        *place = *place == one ? other : one;
}

static void swap_places(struct template *template, uint8_t one, uint8_t other)
{
    struct template_place moved = template->places.items[one];
    template->places.items[one] = template->places.items[other];
    template->places.items[other] = moved;
    VEC_EACH (transition, &template->transitions) {
        swap_in_arc(&transition->input, one, other);
        for (uint8_t i = 0; i < transition->output_count; i++)
            swap_in_arc(&transition->outputs[i], one, other);
    }
}

static bool order_access_places(struct template *template, const char *const *access)
{
    uint8_t count = 0;
    for (; access[count]; count++) {
        uint8_t place = find_place(template, access[count]);
        if (place == TEMPLATE_NO_PLACE || !template->places.items[place].is_access)
            return false;
        swap_places(template, count, place);
    }
    for (uint32_t i = count; i < template->places.count; i++)
        if (template->places.items[i].is_access)
            return false;
    return true;
}

const struct template *template_set_require(struct template_set *set, const char *name,
                                            const char *const *access)
{
    struct template *template = template_set_find(set, name);
    if (!template) {
        diag_error("the template %s" SUFFIX " is missing; install gimlet again", name);
        return NULL;
    }
    if (order_access_places(template, access))
        return template;
    g_autofree char *expected = g_strjoinv(" ", (char **)access);
    diag_error("%s: the access places must be exactly: %s", template->path, expected);
    return NULL;
}

void template_set_free(struct template_set *set)
{
    VEC_EACH (template, &set->templates)
        template_free(template);
    vec_free(&set->templates);
    arena_free(&set->arena);
}
