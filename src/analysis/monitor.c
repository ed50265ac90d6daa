#include "analysis/monitor.h"

#include "base/diag.h"

#include <assert.h>
#include <string.h>

static const struct {
    const char *name, *counted;
    uint32_t limit;
} budgets[BUDGET_COUNT] = {
#define X(name, spelling, limit, counted) {spelling, counted, limit},
    BUDGETS(X)
#undef X
};

void budget_spent(struct monitor *monitor, enum budget budget, definition_id function)
{
    assert(function < monitor->linkage->definitions.count);
    if (map_add(&monitor->seen, map_pair(budget, function)))
        vec_push(&monitor->spent, map_pair(budget, function));
}

bool budget_allows(struct monitor *monitor, enum budget budget, uint32_t used, definition_id function)
{
    if (used >= budgets[budget].limit)
        budget_spent(monitor, budget, function);
    return used < budgets[budget].limit;
}

FILE *monitor_dump(struct monitor *monitor, const char *analysis, definition_id function)
{
    struct linkage *linkage = monitor->linkage;
    if (g_strcmp0(monitor->dumped, analysis) != 0 ||
        decl_is_system(definition_unit(linkage, function), definition_decl(linkage, function)))
        return NULL;
    g_autofree char *name = symbol_display_name(linkage, definition_symbol(linkage, function));
    struct location location = definition_location(linkage, function);
    fprintf(stderr, "%s of %s, %s:%u\n", analysis, name, location.file ? location.file : "", location.line);
    return stderr;
}

bool monitor_check_dumped(const char *name, const char *const *known)
{
    if (!name || g_strv_contains(known, name))
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)known);
    return diag_error("--dump: there is no analysis '%s'; choose from %s", name, choices);
}

static int compare_spent(const void *a, const void *b)
{
    const struct spent_budget *left = a, *right = b;
    int order = location_compare(&left->location, &right->location);
    order = order ? order : strcmp(left->function, right->function);
    return order ? order : strcmp(left->budget, right->budget);
}

const spent_budget_vec *monitor_report(struct monitor *monitor)
{
    struct linkage *linkage = monitor->linkage;
    spent_budget_vec *report = &monitor->report;
    report->count = 0;
    VEC_EACH (key, &monitor->spent) {
        definition_id function = (definition_id)*key;
        uint32_t budget = (uint32_t)(*key >> 32);
        g_autofree char *name = symbol_display_name(linkage, definition_symbol(linkage, function));
        uint32_t text = names_intern(&monitor->texts, name);
        vec_push(report, (struct spent_budget){definition_location(linkage, function),
                                               names_text(&monitor->texts, text), budgets[budget].name,
                                               budgets[budget].counted, budgets[budget].limit});
    }
    vec_sort(report, compare_spent);
    uint32_t kept = 0;
    VEC_EACH (spent, report)
        if (kept == 0 || compare_spent(&report->items[kept - 1], spent) != 0)
            report->items[kept++] = *spent;
    report->count = kept;
    return report;
}

void monitor_free(struct monitor *monitor)
{
    map_free(&monitor->seen);
    vec_free(&monitor->spent);
    vec_free(&monitor->report);
    names_free(&monitor->texts);
}
