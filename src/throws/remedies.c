#include "throws/remedies.h"

/* Past that many, one `catch (...)` serves better, and a list of functions is only counted. */
enum { MOST_HANDLERS = 4, MOST_FUNCTIONS = 3 };

static uint32_t text_id(struct throws_answers *answers, const char *text)
{
    return names_intern(&answers->texts, text);
}

/* The type and its bases, nearest first. */
static void list_ancestors(const struct exception_types *types, uint32_t type, id_vec *ancestors)
{
    vec_push(ancestors, type);
    for (uint32_t i = 0; i < ancestors->count; i++)
        VEC_EACH (base, &types->types.items[ancestors->items[i]].bases)
            ids_add(ancestors, base->type);
}

/* A class that is local to a function, or unnamed, has no name that a handler elsewhere could use. */
static bool can_be_named(const char *name)
{
    return !strchr(name, '{') && !g_str_has_prefix(name, "main::") &&
           !g_regex_match_simple("(?<!\\(anonymous namespace)\\)[ a-z&]*::", name, G_REGEX_RAW, 0);
}

/* The type itself, or the class that it only wraps, or else its nearest base with a name. */
static uint32_t first_nameable(struct throws_answers *answers, struct exception_types *types, uint32_t thrown)
{
    id_vec ancestors = {0};
    list_ancestors(types, thrown, &ancestors);
    g_autofree char *wanted =
        plain_text(&answers->plain_names, types->types.items[thrown].name, WRAPPERS_DROPPED);
    uint32_t unwrapped = thrown, found = ANY_TYPE;
    VEC_EACH (ancestor, &ancestors) {
        g_autofree char *name =
            plain_text(&answers->plain_names, types->types.items[*ancestor].name, WRAPPERS_KEPT);
        unwrapped = g_str_equal(name, wanted) ? *ancestor : unwrapped;
    }
    ancestors.count = 0;
    list_ancestors(types, unwrapped, &ancestors);
    VEC_EACH (ancestor, &ancestors)
        if (found == ANY_TYPE && can_be_named(types->types.items[*ancestor].name) &&
            exception_match(types, *ancestor, thrown) == MATCH_ALWAYS)
            found = *ancestor;
    vec_free(&ancestors);
    return found;
}

const char *handler_for(struct throws_answers *answers, struct exception_types *types, uint32_t thrown)
{
    uint32_t caught = thrown == ANY_TYPE ? ANY_TYPE : first_nameable(answers, types, thrown);
    uint32_t name = text_id(answers, caught == ANY_TYPE ? "..." : types->types.items[caught].name);
    id_vec family = {0}, ancestors = {0};
    if (caught != ANY_TYPE && multimap_first(&answers->handler_types, name) == NO_ID)
        list_ancestors(types, caught, &family);
    VEC_EACH (type, &family) {
        uint32_t id = text_id(answers, types->types.items[*type].name);
        ancestors.count = 0;
        if (multimap_first(&answers->handler_types, id) == NO_ID)
            list_ancestors(types, *type, &ancestors);
        VEC_EACH (ancestor, &ancestors)
            if (exception_match(types, *ancestor, *type) == MATCH_ALWAYS &&
                can_be_named(types->types.items[*ancestor].name))
                multimap_add(&answers->handler_types, id,
                             text_id(answers, types->types.items[*ancestor].name));
    }
    vec_free(&family);
    vec_free(&ancestors);
    return names_text(&answers->texts, name);
}

/* NULL if only `catch (...)` takes both. */
static const char *common_base(struct throws_answers *answers, const char *first, const char *second)
{
    const struct multimap *types = &answers->handler_types;
    if (first == second)
        return first;
    MULTIMAP_EACH (mine, types, text_id(answers, first))
        MULTIMAP_EACH (theirs, types, text_id(answers, second))
            if (multimap_value(types, mine) == multimap_value(types, theirs))
                return names_text(&answers->texts, multimap_value(types, mine));
    return NULL;
}

const char *handler_for_both(struct throws_answers *answers, const char *first, const char *second)
{
    const char *common = common_base(answers, first, second);
    return common ? common : answers_text(answers, "...");
}

static void add_text(text_vec *texts, const char *text)
{
    VEC_EACH (known, texts)
        if (g_str_equal(*known, text))
            return;
    vec_push(texts, text);
}

void abort_add_prevention(struct abort_answer *abort, const struct exception_net *net, symbol_id callee,
                          const char *type)
{
    const struct library *library = &net->semantics->library;
    const char *check = condition_words(library, net->linkage, callee, type);
    const char *alternative = alternative_words(library, net->linkage, callee, type);
    if (check)
        add_text(&abort->checks, check);
    else
        abort->is_unchecked = true;
    abort->alternative = alternative ? alternative : abort->alternative;
}

/* "a, b and c", sorted. */
static void append_list(GString *text, text_vec *items, const char *quote)
{
    texts_sort(items);
    for (uint32_t i = 0; i < items->count; i++)
        g_string_append_printf(text, "%s%s%s%s",
                               !i                     ? ""
                               : i + 1 < items->count ? ", "
                                                      : " and ",
                               quote, items->items[i], quote);
}

/* What the exits of some findings need. */
struct needs {
    text_vec handlers, functions;
    bool takes_all, has_uncatchable;
};

static void need(struct throws_answers *answers, struct needs *needs, const struct finding_exit *exit)
{
    if (needs->functions.count <= MOST_FUNCTIONS)
        add_text(&needs->functions, exit->function);
    needs->has_uncatchable |= !exit->handler;
    if (!exit->handler || needs->takes_all)
        return;
    VEC_EACH (known, &needs->handlers) {
        const char *common = common_base(answers, *known, exit->handler);
        if (common) {
            *known = common;
            return;
        }
    }
    vec_push(&needs->handlers, exit->handler);
    needs->takes_all = needs->handlers.count > MOST_HANDLERS || g_str_equal(exit->handler, "...");
}

static void append_handlers(GString *text, struct needs *needs)
{
    if (needs->takes_all)
        g_string_append(text, "everything");
    else
        append_list(text, &needs->handlers, "'");
}

/* Frees the needs. `where` places the handlers. NULL if nothing is known to help. */
static const char *word_remedy(struct throws_answers *answers, const char *rule, struct needs *needs,
                               const char *where, const char *prevention)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_str_equal(rule, "terminate-joinable")) {
        g_string_append(text, "join the thread on every way out, or use one that joins itself");
    } else if (g_str_equal(rule, "terminate-rethrow")) {
        g_string_append(text, "run the 'throw;' only while an exception is being handled");
    } else if (needs->handlers.count) {
        bool is_initialiser = g_str_has_prefix(needs->functions.items[0], INITIALISER_OF);
        g_string_append(text, is_initialiser ? "make the value in a function that catches " : "catch ");
        append_handlers(text, needs);
        g_string_append(text, is_initialiser ? "" : where);
        if (g_str_equal(rule, "abort-in-handler"))
            g_string_append(text, ", ahead of the handler that aborts");
    }
    if (prevention)
        g_string_append_printf(text, "%s%s", text->len ? "; or " : "", prevention);
    else if (text->len && needs->handlers.count && needs->has_uncatchable)
        g_string_append(text, "; some of the exceptions cannot be caught, and must be prevented");
    vec_free(&needs->handlers);
    vec_free(&needs->functions);
    return text->len ? answers_text(answers, "%s", text->str) : NULL;
}

static const char *prevention_of(struct throws_answers *answers, const struct abort_answer *abort)
{
    g_autoptr(GString) text = g_string_new(NULL);
    text_vec checks = abort->checks;
    if (checks.count && !abort->is_unchecked) {
        g_string_append(text, "check first that ");
        append_list(text, &checks, "");
    }
    if (abort->alternative)
        g_string_append_printf(text, "%s%s", text->len ? "; or " : "", abort->alternative);
    return text->len ? answers_text(answers, "%s", text->str) : NULL;
}

void finding_set_remedy(struct throws_answers *answers, const struct abort_answer *abort,
                        struct finding *finding)
{
    struct needs needs = {0};
    VEC_EACH (exit, &finding->exits)
        need(answers, &needs, exit);
    g_autoptr(GString) where = g_string_new(" in ");
    if (needs.functions.count > MOST_FUNCTIONS)
        g_string_append(where, "each function where it aborts");
    else
        append_list(where, &needs.functions, "'");
    finding->prevention = prevention_of(answers, abort);
    finding->remedy = word_remedy(answers, finding->rule, &needs, where->str, finding->prevention);
}

const char *boundary_remedy(struct throws_answers *answers, const struct boundary *boundary)
{
    struct needs needs = {0};
    const struct finding *first = &answers->findings.items[boundary->findings.items[0]];
    const char *prevention = first->prevention;
    VEC_EACH (id, &boundary->findings) {
        const struct finding *finding = &answers->findings.items[*id];
        prevention = finding->prevention == prevention ? prevention : NULL;
        VEC_EACH (exit, &finding->exits)
            if (location_compare(&exit->boundary, &boundary->location) == 0)
                need(answers, &needs, exit);
    }
    if (prevention)
        prevention = boundary->findings.count > 1
                         ? answers_text(answers, "at each of its findings, %s", prevention)
                     : location_compare(&first->location, &boundary->exits.items[0].location) == 0
                         ? prevention
                         : answers_text(answers, "in '%s', %s", first->thrower, prevention);
    const char *where = boundary->exits.count == 1
                            ? " around that statement"
                            : answers_text(answers, " around %s statements",
                                           boundary->exits.count == 2 ? "both" : "all of those");
    const char *remedy = word_remedy(answers, boundary->rule, &needs, where, prevention);
    return remedy ? remedy : "no handler can take it there, so the throw must be prevented";
}
