#include "recover/recover.h"

#include "recover/ir/ir.h"

bool recover_hand_over(const struct recover_options *options, const struct routine *routine,
                       uint32_t function, const char *text)
{
    if (!options->take_routine)
        return false;
    g_autofree char *refusal =
        routine->refusal ? g_strdup_printf("line %u has %s", routine->refusal_line, routine->refusal) : NULL;
    options->take_routine(options->context, function, refusal ? NULL : text, refusal);
    return true;
}
