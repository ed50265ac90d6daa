#include "base/gap.h"

#include "base/diag.h"

enum { MOST_SHOWN_NAMES = 5 };

void gaps_add(input_gap_vec *gaps, enum gap_kind kind, const char *file, const char *before,
              string_vec *names, const char *after)
{
    if (names->count == 0)
        return;
    GString *message = g_string_new(file);
    g_string_append_printf(message, "%s%s", file ? ": " : "", before);
    for (uint32_t i = 0; i < MIN(names->count, MOST_SHOWN_NAMES); i++)
        g_string_append_printf(message, "%s %s", i ? "," : "", names->items[i]);
    if (names->count > MOST_SHOWN_NAMES)
        g_string_append_printf(message, " and %u more", names->count - MOST_SHOWN_NAMES);
    g_string_append_printf(message, "; %s", after);
    diag_warning("%s", message->str);
    vec_push(gaps, (struct input_gap){kind, g_string_free(message, FALSE), *names});
    *names = (string_vec){0};
}

const char *gap_kind_name(enum gap_kind kind)
{
    static const char *const names[] = {[GAP_UNWRAPPED] = "unwrapped",
                                        [GAP_MISSING_LIBRARY] = "missing-library",
                                        [GAP_CHANGED_SOURCE] = "changed-source",
                                        [GAP_STRIPPED] = "stripped",
                                        [GAP_UNCHECKED_SOURCE] = "unchecked-source"};
    return names[kind];
}

bool gaps_make_incomplete(const input_gap_vec *gaps)
{
    VEC_EACH (gap, gaps)
        if (gap->kind < GAP_STRIPPED)
            return true;
    return false;
}

void gaps_free(input_gap_vec *gaps)
{
    VEC_EACH (gap, gaps) {
        g_free(gap->message);
        strings_free(&gap->names);
    }
    vec_free(gaps);
}
