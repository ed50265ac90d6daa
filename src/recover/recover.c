#include "recover/recover.h"

#include "recover/ir/verify.h"

#include <stdlib.h>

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

void recover_end_stage(const struct recover_options *options, struct routine *routine, const char *stage,
                       unsigned properties)
{
    if (g_strcmp0(options->dump, stage) == 0)
        routine_print(routine, stderr);
    /* A stage that refuses may stop halfway. */
    const char *fault = GIMLET_VERIFY_IR && !routine->refusal ? routine_verify(routine, properties) : NULL;
    if (!fault)
        return;
    fprintf(stderr, "gimlet: internal error: the stage `%s` broke %s: %s\n", stage,
            unit_string(routine->unit, routine->unit->decls[routine->decl].name), fault);
    abort();
}
