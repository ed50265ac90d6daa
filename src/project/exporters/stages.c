#include "project/exporters/stages.h"

#include "base/diag.h"

#include <string.h>

/* The fewest insertions, deletions and replacements. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    g_autofree size_t *row = g_new0(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* The instances of a pass are equally near, and so is a name that begins the other. */
static size_t pass_distance(const char *wanted, const char *pass)
{
    g_autofree char *stem = g_strndup(pass, strcspn(pass, "0123456789"));
    g_autofree char *wanted_stem = g_strndup(wanted, strcspn(wanted, "0123456789"));
    size_t distance = edit_distance(wanted_stem, stem);
    return g_str_has_prefix(stem, wanted_stem) || g_str_has_prefix(wanted_stem, stem) ? MIN(distance, 1)
                                                                                      : distance;
}

static void suggest(const char *name, const char *wanted, char **passes)
{
    enum { MOST_SUGGESTIONS = 8 };
    size_t least = SIZE_MAX;
    for (char **pass = passes; *pass; pass++)
        least = MIN(least, pass_distance(wanted, *pass));
    g_autoptr(GString) nearest = g_string_new(NULL);
    for (unsigned count = 0; *passes && count < MOST_SUGGESTIONS; passes++)
        if (pass_distance(wanted, *passes) == least)
            g_string_append_printf(nearest, "%s%s", count++ ? ", " : "", *passes);
    diag_error("%s: GCC has no GIMPLE pass '%s'; the nearest names: %s. `gimlet recover --passes` lists the "
               "passes that change this file",
               name, wanted, nearest->str);
}

/* The rest of the line that has `start`, or NULL. */
static char *text_after(const char *messages, const char *start)
{
    const char *found = strstr(messages, start);
    return found ? g_strndup(found + strlen(start), strcspn(found + strlen(start), "\n")) : NULL;
}

bool stages_explain(const char *name, const char *after, const string_vec *flags, const char *messages)
{
    g_autofree char *known = text_after(messages, "gimlet plugin: the passes are: ");
    g_autofree char *off = text_after(messages, "gimlet plugin: this pass is off: ");
    if (known) {
        g_auto(GStrv) passes = g_strsplit(known, " ", -1);
        g_auto(GStrv) wanted = g_strsplit(after, ",", -1);
        for (char **pass = wanted; *pass; pass++)
            if (!g_strv_contains((const char *const *)passes, *pass))
                suggest(name, *pass, passes);
    } else if (off) {
        const char *level = "-O0";
        VEC_EACH (flag, flags)
            if (g_str_has_prefix(*flag, "-O"))
                level = *flag;
        diag_error("%s: the pass '%s' did not run at %s; give the level or the flag that turns it on after "
                   "`--`, as in `-- -O3`",
                   name, off, level);
    }
    return known || off;
}

bool stages_select(struct unit_set *set, uint32_t first, const char *name, const char *after)
{
    bool wants_all = g_str_equal(after, ALL_STAGES);
    g_auto(GStrv) wanted = g_strsplit(wants_all ? GIM_FIRST_STAGE ",optimized" : after, ",", -1);
    g_autoptr(GPtrArray) held = g_ptr_array_new();
    uint32_t kept = first;
    for (uint32_t i = first; i < set->units.count; i++) {
        const char *stage = unit_stage(&set->units.items[i]);
        if (!g_ptr_array_find_with_equal_func(held, stage, g_str_equal, NULL))
            g_ptr_array_add(held, (char *)stage);
        if (wants_all || g_strv_contains((const char *const *)wanted, stage))
            set->units.items[kept++] = set->units.items[i];
    }
    g_ptr_array_add(held, NULL);
    set->units.count = kept;
    for (char **pass = wanted; *pass; pass++) {
        if (g_strv_contains((const char *const *)held->pdata, *pass))
            continue;
        set->units.count = first;
        g_autofree char *stages = g_strjoinv(", ", (char **)held->pdata);
        return diag_error("%s: holds the code after %s, not after '%s'; give the source, or extract it again "
                          "with `--after %s`",
                          name, stages, wants_all ? "every pass" : *pass, after);
    }
    return true;
}
