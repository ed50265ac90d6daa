/* No value is followed, so outside data may decide each. */
#include "analysis/input/input.h"

struct input_analysis {
    struct reach *reach, kept_reach;
};

struct input_analysis *input_analysis_new(struct reach *reach, G_GNUC_UNUSED struct library *library,
                                          G_GNUC_UNUSED struct monitor *monitor)
{
    struct input_analysis *analysis = g_new0(struct input_analysis, 1);
    analysis->reach = reach;
    return analysis;
}

void input_analysis_keep_reach(struct input_analysis *analysis)
{
    analysis->kept_reach = *analysis->reach;
    analysis->reach = &analysis->kept_reach;
}

void input_analysis_free(struct input_analysis *analysis)
{
    if (analysis)
        reach_free(&analysis->kept_reach);
    g_free(analysis);
}

bool input_decides_operand(struct input_analysis *analysis, definition_id function, uint32_t position,
                           const struct gim_node *operand)
{
    return operand->op != OP_INTEGER && input_decides_call(analysis, function, position);
}

bool input_decides_argument(struct input_analysis *analysis, definition_id function, uint32_t position,
                            G_GNUC_UNUSED uint32_t index)
{
    return input_decides_call(analysis, function, position);
}

bool input_decides_call(G_GNUC_UNUSED struct input_analysis *analysis, G_GNUC_UNUSED definition_id function,
                        G_GNUC_UNUSED uint32_t position)
{
    return true;
}
