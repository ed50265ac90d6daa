#include "report/ignore.h"

#define MARKER "gimlet:"

/* One rule that a comment names. */
struct ignore {
    struct location location;
    const char *rule; /* empty if the comment has no list */
    const char *key;  /* of the findings that it suppresses */
};

struct comment_search {
    struct arena *arena;
    GRegex *directive;
    VEC(struct ignore) ignores;
    struct names named, used; /* keys */
};

static const char *key_of(struct arena *arena, const char *file, uint32_t line, const char *rule)
{
    return arena_printf(arena, "%u %s]%s", line, rule, file);
}

/* The comment's own line if that has code, else the line below it and any comments that follow at once. */
static uint32_t governed_line(const struct source *source, const struct comment *comment)
{
    if (*source->code[comment->line - 1])
        return comment->line;
    uint32_t line = comment->last_line;
    for (; line <= source->line_count && !*source->code[line - 1]; line++) {
        const char *text = source->lines[line - 1];
        if (!text[strspn(text, " \t")])
            break;
    }
    return line;
}

static void read_comment(struct comment_search *search, const char *file, const struct source *source,
                         const struct comment *comment)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(search->directive, comment->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *list = g_match_info_fetch(match, 1);
        g_auto(GStrv) rules = g_strsplit(list && *list ? list : " ", ",", -1);
        uint32_t line = governed_line(source, comment);
        for (char **name = rules; *name; name++) {
            const char *rule = arena_string(search->arena, g_strstrip(*name));
            const char *key = key_of(search->arena, file, line, rule);
            names_intern(&search->named, key);
            vec_push(&search->ignores, (struct ignore){{file, comment->line, comment->column}, rule, key});
            /* This lets a comment answer for its own unused names. */
            if (g_str_equal(rule, RULE_UNUSED_IGNORE))
                names_intern(&search->named, key_of(search->arena, file, comment->line, rule));
        }
    }
}

static void read_file(struct comment_search *search, const char *file, struct sources *sources)
{
    /* Few files have such a comment, and the others need not be kept. */
    g_autofree char *text = sources_text(sources, file);
    if (!text || !strstr(text, MARKER))
        return;
    const struct source *source = sources_get(sources, file);
    VEC_EACH (comment, &source->comments)
        read_comment(search, file, source, comment);
}

static void mark(struct comment_search *search, struct finding *finding)
{
    const char *key = key_of(search->arena, finding->location.file, finding->location.line, finding->rule);
    if (names_find(&search->named, key) != NO_ID) {
        finding->suppression = SUPPRESSED_BY_COMMENT;
        names_intern(&search->used, key);
    }
}

/* NULL if nothing is wrong with it. */
static const char *complaint(struct comment_search *search, const struct ignore *ignore,
                             const struct ignore_scope *scope)
{
    if (names_find(&search->used, ignore->key) != NO_ID)
        return NULL;
    if (!*ignore->rule)
        return "this comment lacks a rule's name; write 'gimlet: ignore[RULE]'";
    if (names_find(scope->checked, ignore->rule) != NO_ID)
        return arena_printf(search->arena, "this comment ignores '%s', but there is no such finding here",
                            ignore->rule);
    if (rules_find(scope->rules, ignore->rule) ||
        (scope->open_prefix && g_str_has_prefix(ignore->rule, scope->open_prefix)))
        return NULL;
    return arena_printf(search->arena, "this comment ignores '%s', which is not a rule", ignore->rule);
}

void ignores_apply(finding_vec *findings, const struct ignore_scope *scope, struct sources *sources,
                   struct arena *arena)
{
    g_autoptr(GRegex) directive =
        g_regex_new("\\b" MARKER "\\s*ignore\\b(?:\\s*\\[([^]]*)\\])?", G_REGEX_RAW, 0, NULL);
    struct comment_search search = {.arena = arena, .directive = directive};
    VEC_EACH (file, &scope->files->texts)
        read_file(&search, *file, sources);
    VEC_EACH (finding, findings)
        mark(&search, finding);
    uint32_t analysed = findings->count;
    VEC_EACH (ignore, &search.ignores) {
        struct finding finding = {.location = ignore->location,
                                  .rule = RULE_UNUSED_IGNORE,
                                  .message = complaint(&search, ignore, scope)};
        if (finding.message) {
            mark(&search, &finding);
            vec_push(findings, finding);
        }
    }
    if (findings->count > analysed)
        findings_sort(findings);
    vec_free(&search.ignores);
    names_free(&search.named);
    names_free(&search.used);
}
