/* Makes the names in the answers plain. It comes last, since fingerprints and the tables go by exact names.
 */
#include "throws/answers.h"

static void respell(struct throws_answers *answers, const char **text, enum wrappers wrappers)
{
    if (!*text)
        return;
    /* Paths repeat their steps, which are interned. */
    uint64_t key = map_pair(names_intern(&answers->texts, *text), wrappers);
    if (map_get(&answers->plain_texts, key) == NO_ID) {
        g_autofree char *plain = plain_text(&answers->plain_names, *text, wrappers);
        map_set(&answers->plain_texts, key, names_intern(&answers->texts, plain));
    }
    *text = names_text(&answers->texts, map_get(&answers->plain_texts, key));
}

static void make_plain(struct throws_answers *answers, const char **text)
{
    respell(answers, text, WRAPPERS_DROPPED);
}

/* A class and its wrapper now read the same in "'A' or 'B' or 'A'". */
static const char *without_repeated_types(struct throws_answers *answers, const char *message)
{
    static const char separator[] = "' or '";
    const char *start = strstr(message, separator);
    if (!start)
        return message;
    start = g_strrstr_len(message, start - message, "'");
    const char *end = strchr(g_strrstr(message, separator) + strlen(separator), '\'');
    if (!start++ || !end)
        return message;
    g_autofree char *list = g_strndup(start, (size_t)(end - start));
    g_auto(GStrv) types = g_strsplit(list, separator, 0);
    g_autoptr(GString) shorter = g_string_new_len(message, start - message);
    struct names seen = {0};
    for (char **type = types; *type; type++)
        if (names_find(&seen, *type) == NO_ID)
            g_string_append(g_string_append(shorter, names_intern(&seen, *type) ? separator : ""), *type);
    names_free(&seen);
    return answers_text(answers, "%s%s", shorter->str, end);
}

static void make_steps_plain(struct throws_answers *answers, step_vec *steps)
{
    VEC_EACH (step, steps)
        make_plain(answers, &step->message);
}

static void make_findings_plain(struct throws_answers *answers, finding_vec *findings)
{
    VEC_EACH (finding, findings) {
        respell(answers, &finding->message,
                g_str_equal(finding->rule, "dead-catch") ? WRAPPERS_KEPT : WRAPPERS_DROPPED);
        finding->message = without_repeated_types(answers, finding->message);
        make_plain(answers, &finding->remedy);
        make_plain(answers, &finding->prevention);
        make_steps_plain(answers, &finding->path);
        VEC_EACH (exit, &finding->exits) {
            make_plain(answers, &exit->function);
            make_plain(answers, &exit->callee);
        }
    }
}

static void make_tables_plain(struct throws_answers *answers, spent_budget_vec *budgets)
{
    VEC_EACH (throw, &answers->throws) {
        make_plain(answers, &throw->function);
        make_plain(answers, &throw->type);
        make_plain(answers, &throw->callee);
    }
    VEC_EACH (handler, &answers->catches) {
        make_plain(answers, &handler->function);
        respell(answers, &handler->type, WRAPPERS_KEPT);
    }
    VEC_EACH (export, &answers->exports)
        make_plain(answers, &export->function);
    VEC_EACH (guard, &answers->guards)
        make_plain(answers, &guard->type);
    VEC_EACH (gap, &answers->unknown)
        make_plain(answers, &gap->what);
    VEC_EACH (budget, budgets)
        make_plain(answers, &budget->function);
}

static void distinguish_types(struct throws_answers *answers)
{
    struct names types = {0};
    VEC_EACH (throw, &answers->throws)
        names_intern(&types, throw->type);
    VEC_EACH (handler, &answers->catches)
        names_intern(&types, handler->type);
    plain_names_distinguish(&answers->plain_names, &types);
    names_free(&types);
}

void answers_make_plain(struct throws_answers *answers, finding_vec *suppressed, bool with_tables)
{
    distinguish_types(answers);
    make_findings_plain(answers, &answers->findings);
    make_findings_plain(answers, suppressed);
    VEC_EACH (boundary, &answers->boundaries) {
        make_plain(answers, &boundary->function);
        make_plain(answers, &boundary->remedy);
        VEC_EACH (exit, &boundary->exits)
            make_plain(answers, &exit->callee);
    }
    VEC_EACH (explanation, &answers->explanations) {
        make_plain(answers, &explanation->message);
        make_steps_plain(answers, &explanation->path);
        make_steps_plain(answers, &explanation->unproved);
    }
    VEC_EACH (guard, &answers->guards)
        make_plain(answers, &guard->check);
    VEC_EACH (gap, &answers->opaque)
        make_plain(answers, &gap->what);
    if (with_tables)
        make_tables_plain(answers, &answers->monitor->report);
}
