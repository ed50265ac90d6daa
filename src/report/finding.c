#include "report/finding.h"

#include <stdlib.h>

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = location_compare(&a->location, &b->location);
    if (order == 0)
        order = strcmp(a->rule, b->rule);
    return order ? order : strcmp(a->message, b->message);
}

const char *trigger_name(enum trigger trigger)
{
    static const char *const names[] = {[TRIGGER_INPUT] = "input", [TRIGGER_INTERNAL] = "internal"};
    return names[trigger];
}

void finding_confirm(struct finding *finding, const char *reproducer)
{
    finding->reproducer = reproducer;
    if (finding->trigger == TRIGGER_INTERNAL)
        VEC_EACH (exit, &finding->exits)
            exit->trigger = TRIGGER_INPUT;
    finding->trigger = TRIGGER_INPUT;
}

uint32_t findings_count(const finding_vec *findings, enum trigger trigger)
{
    uint32_t count = 0;
    VEC_EACH (finding, findings)
        count += finding->trigger == trigger;
    return count;
}

uint32_t findings_count_confirmed(const finding_vec *findings)
{
    uint32_t count = 0;
    VEC_EACH (finding, findings)
        count += finding->reproducer != NULL;
    return count;
}

void findings_sort(finding_vec *findings)
{
    vec_sort(findings, compare_findings);
}

void picture_free(struct picture *picture)
{
    g_clear_pointer(&picture->dot, free);
    vec_free(&picture->trail);
    vec_free(&picture->stops);
}

void findings_free(finding_vec *findings)
{
    VEC_EACH (finding, findings) {
        vec_free(&finding->path);
        vec_free(&finding->exits);
    }
    vec_free(findings);
}

uint32_t suppressed_count(const struct omissions *omissions, enum suppression kind)
{
    uint32_t count = 0;
    VEC_EACH (finding, &omissions->suppressed)
        count += finding->suppression == kind;
    return count;
}
