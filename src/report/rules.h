/* The rules, as share/rules/ describes them. */
#ifndef GIMLET_REPORT_RULES_H
#define GIMLET_REPORT_RULES_H

#include "base/vec.h"

#define RULE_UNUSED_IGNORE "unused-ignore"

struct rule {
    char *name;
    char *summary; /* the page's first paragraph */
    char *page;    /* Markdown */
};

typedef VEC(struct rule) rule_vec;

/* In the order of their names. */
bool rules_load(rule_vec *rules);
/* NULL if it has no page, as a rule of the user's own templates has not. */
const struct rule *rules_find(const rule_vec *rules, const char *name);
void rules_free(rule_vec *rules);

#endif
