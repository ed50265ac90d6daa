#include "report/rules.h"

#include "base/datafile.h"
#include "base/diag.h"
#include "base/install.h"
#include "report/source.h"

#include <string.h>

#define PAGE_SUFFIX ".md"

static bool add_rule(rule_vec *rules, const char *path)
{
    g_autofree char *page = source_read(path);
    g_auto(GStrv) paragraphs = g_strsplit(page ? page : "", "\n\n", 3);
    if (g_strv_length(paragraphs) < 3)
        return diag_error("%s: cannot be read as a rule's page; install gimlet again", path);
    char *name = g_path_get_basename(path);
    name[strlen(name) - strlen(PAGE_SUFFIX)] = '\0';
    vec_push(rules,
             (struct rule){name, g_strdelimit(g_strdup(paragraphs[1]), "\n", ' '), g_steal_pointer(&page)});
    return true;
}

bool rules_load(rule_vec *rules)
{
    g_autofree char *folder = install_path("share/gimlet/rules");
    string_vec paths = {0};
    bool ok = datafile_list(folder, PAGE_SUFFIX, &paths);
    VEC_EACH (path, &paths)
        ok = ok && add_rule(rules, *path);
    strings_free(&paths);
    return ok;
}

const struct rule *rules_find(const rule_vec *rules, const char *name)
{
    VEC_EACH (rule, rules)
        if (g_str_equal(rule->name, name))
            return rule;
    return NULL;
}

void rules_free(rule_vec *rules)
{
    VEC_EACH (rule, rules) {
        g_free(rule->name);
        g_free(rule->summary);
        g_free(rule->page);
    }
    vec_free(rules);
}
