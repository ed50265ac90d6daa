/* Turns the collected answers into findings, and sorts the tables. */
#include "throws/answers.h"

#include <stdlib.h>

static const char *abort_message(struct throws_answers *answers, const struct abort_answer *abort)
{
    const struct throw_answer *throw = &answers->throws.items[abort->throw];
    if (!abort->ending)
        return abort->claim;
    text_vec names = {0};
    VEC_EACH (id, &abort->types)
        vec_push(&names, answers->throws.items[*id].type);
    texts_sort(&names);
    g_autoptr(GString) types = g_string_new(NULL);
    for (uint32_t i = 0; i < names.count; i++)
        if (i == 0 || names.items[i] != names.items[i - 1])
            g_string_append_printf(types, "%s'%s'", i ? " or " : "", names.items[i]);
    vec_free(&names);
    if (!throw->callee)
        return answers_text(answers, "%s is thrown here and %s", types->str, abort->ending);
    if (!*throw->callee)
        return answers_text(answers, "this call may throw %s and %s", types->str, abort->ending);
    return answers_text(answers, "'%s' may throw %s and %s", throw->callee, types->str, abort->ending);
}

/* Handlers at one location are a template's instances or a macro's parts: all are dead, or none is reported.
 */
static void find_dead_handlers(struct throws_answers *answers)
{
    const struct catch_answer *catches = answers->catches.items;
    for (uint32_t first = 0, end = 0; first < answers->catches.count; first = end) {
        bool is_reachable = false;
        bool is_alive = false;
        for (; end < answers->catches.count &&
               location_compare(&catches[end].location, &catches[first].location) == 0;
             end++) {
            is_reachable |= catches[end].is_reachable;
            is_alive |= catches[end].is_entered || strcmp(catches[end].type, "...") == 0;
        }
        if (is_alive || !is_reachable || !catches[first].is_users)
            continue;
        struct finding finding = {
            .location = catches[first].location, .rule = "dead-catch", .trigger = TRIGGER_INTERNAL};
        finding.message =
            answers_text(answers, "no exception reaches this handler for '%s'", catches[first].type);
        vec_push(&finding.path,
                 (struct step){finding.location,
                               answers_text(answers, "the handler is in '%s'", catches[first].function)});
        vec_push(&answers->findings, finding);
    }
}

static int compare_named(const struct location *a, const char *a_name, const struct location *b,
                         const char *b_name)
{
    int order = location_compare(a, b);
    return order ? order : strcmp(a_name, b_name);
}

#define DEFINE_ORDER(function, tag, name)                                                                    \
    static int function(const void *left, const void *right)                                                 \
    {                                                                                                        \
        const struct tag *a = left;                                                                          \
        const struct tag *b = right;                                                                         \
        return compare_named(&a->location, a->name, &b->location, b->name);                                  \
    }

DEFINE_ORDER(compare_catches, catch_answer, type)
DEFINE_ORDER(compare_terminations, termination, rule)
DEFINE_ORDER(compare_gaps, gap, what)

static int compare_throws(const void *left, const void *right)
{
    const struct throw_answer *a = left;
    const struct throw_answer *b = right;
    int order = compare_named(&a->location, a->type, &b->location, b->type);
    return order || a->location.line ? order : strcmp(a->function, b->function);
}

static int compare_exports(const void *left, const void *right)
{
    const struct export_answer *a = left;
    const struct export_answer *b = right;
    int order = compare_named(&a->location, a->function, &b->location, b->function);
    return order ? order : g_strcmp0(a->symbol, b->symbol);
}

static int compare_guards(const void *left, const void *right)
{
    const struct guard_answer *a = left;
    const struct guard_answer *b = right;
    int order = location_compare(&a->location, &b->location);
    return order ? order : location_compare(&a->check_location, &b->check_location);
}

static void renumber(id_vec *ids, const uint32_t *positions)
{
    VEC_EACH (id, ids)
        *id = positions[*id];
    ids_sort_unique(ids);
}

static void sort_tables(struct throws_answers *answers)
{
    g_autofree uint32_t *throw_positions = ids_new_unset(answers->throws.count);
    g_autofree uint32_t *catch_positions = ids_new_unset(answers->catches.count);
    vec_sort(&answers->throws, compare_throws);
    vec_sort(&answers->catches, compare_catches);
    for (uint32_t i = 0; i < answers->catches.count; i++)
        catch_positions[answers->catches.items[i].found_as] = i;
    for (uint32_t i = 0; i < answers->throws.count; i++) {
        struct throw_answer *throw = &answers->throws.items[i];
        throw_positions[throw->found_as] = i;
        renumber(&throw->handlers, catch_positions);
        vec_sort(&throw->terminations, compare_terminations);
        VEC_EACH (handler, &throw->handlers)
            vec_push(&answers->catches.items[*handler].throws, i);
    }
    VEC_EACH (export, &answers->exports) {
        renumber(&export->throws, throw_positions);
        renumber(&export->direct, throw_positions);
    }
    vec_sort(&answers->exports, compare_exports);
    vec_sort(&answers->guards, compare_guards);
    vec_sort(&answers->unknown, compare_gaps);
    vec_sort(&answers->opaque, compare_gaps);
}

void answers_finish(struct throws_answers *answers)
{
    VEC_EACH (abort, &answers->aborts) {
        vec_push(&answers->findings,
                 (struct finding){.location = answers->throws.items[abort->throw].location,
                                  .rule = abort->rule,
                                  .message = abort_message(answers, abort),
                                  .path = abort->path,
                                  .trigger = abort->trigger,
                                  .lead_in = abort->lead_in,
                                  .thrower = answers->throws.items[abort->throw].function,
                                  .picture = abort->picture.dot ? &abort->picture : NULL});
        abort->path = (step_vec){0};
        finding_take_exits(answers, abort, &vec_last(&answers->findings));
    }
    VEC_EACH (finding, &answers->unknown_calls)
        vec_push(&answers->findings, *finding);
    sort_tables(answers);
    find_dead_handlers(answers);
    findings_sort(&answers->findings);
}

char *guard_claim(const struct guard_answer *guard)
{
    return g_strdup_printf("'%s' cannot be thrown%s", guard->type,
                           guard->is_partial ? " for some callers" : "");
}

char *guard_reason(const struct guard_answer *guard)
{
    return g_strconcat("it is ruled out by ", guard->check, NULL);
}

static void explain_guards(struct throws_answers *answers)
{
    VEC_EACH (guard, &answers->guards) {
        if (!is_explained(&answers->options.explained, &guard->location))
            continue;
        g_autofree char *claim = guard_claim(guard);
        g_autofree char *reason = guard_reason(guard);
        struct explanation explanation = {.kind = EXPLAINS_THROW,
                                          .location = guard->location,
                                          .message = answers_text(answers, "%s", claim)};
        vec_push(&explanation.path,
                 (struct step){guard->check_location, answers_text(answers, "%s", reason)});
        explanations_add(&answers->explanations, explanation);
    }
}

static bool has_explanation(const explanation_vec *explanations, const struct throw_answer *throw)
{
    VEC_EACH (known, explanations)
        if (known->kind == EXPLAINS_THROW && location_compare(&known->location, &throw->location) == 0)
            return true;
    return false;
}

void explain_the_rest(struct throws_answers *answers)
{
    const struct explained_line *line = &answers->options.explained;
    explanation_vec *explanations = &answers->explanations;
    explanations_finish(explanations);
    bool is_met = explanations->count && explanations->items[0].kind != EXPLAINS_FUNCTION;
    explain_guards(answers);
    if (is_met) {
        explanations_finish(explanations);
        return;
    }
    VEC_EACH (throw, &answers->throws)
        if (is_explained(line, &throw->location) && answers->options.reports[throw->cause] &&
            (throw->is_reachable || !has_explanation(explanations, throw)))
            explanations_add(explanations,
                             (struct explanation){EXPLAINS_THROW,
                                                  throw->location,
                                                  answers_text(answers,
                                                               throw->is_reachable
                                                                   ? "'%s' meets no handler that is in view"
                                                                   : "this throw of '%s' never runs",
                                                               throw->type),
                                                  {0},
                                                  {0}});
    VEC_EACH (handler, &answers->catches)
        if (is_explained(line, &handler->location))
            explanations_add(explanations,
                             (struct explanation){
                                 EXPLAINS_CATCH,
                                 handler->location,
                                 !handler->is_reachable ? "this handler's try block never runs"
                                 : handler->is_entered ? "this handler receives only what unknown functions, "
                                                         "exhausted memory or precondition checks throw"
                                                       : "no exception reaches this handler",
                                 {0},
                                 {0}});
    for (uint32_t id = 0; id < answers->linkage->definitions.count && explanations->count == 0; id++)
        if (definition_decl(answers->linkage, id)->kind == DECL_FUNCTION &&
            is_explained_function(line, answers->linkage, id))
            explanations_add(explanations,
                             (struct explanation){EXPLAINS_FUNCTION,
                                                  definition_location(answers->linkage, id),
                                                  answers_text(answers, "no reported exception leaves '%s'",
                                                               answers_function(answers, id)),
                                                  {0},
                                                  {0}});
    explanations_finish(explanations);
}
