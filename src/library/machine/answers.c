/* What the summaries tell their users. */
#include "library/machine/solver.h"

summary_id machine_start(struct machine_summaries *summaries)
{
    return summaries->start;
}

bool machine_knows_class(const struct machine_summaries *summaries, const char *class)
{
    return names_find(&summaries->mangled, class) != NO_ID;
}

bool machine_has_targets(const struct machine_summaries *summaries, summary_id summary)
{
    return summaries->functions.items[summary].has_targets;
}

uint32_t machine_escape_count(const struct machine_summaries *summaries, summary_id summary)
{
    return summaries->functions.items[summary].escapes.count;
}

struct escape machine_escape(const struct machine_summaries *summaries, summary_id summary, uint32_t index)
{
    struct escape escape =
        summaries->escapes.items[summaries->functions.items[summary].escapes.items[index].escape];
    if (escape.source == ESCAPE_THROWN && map_get(&summaries->masking_files, escape.file) != NO_ID)
        escape.needs_mask = false;
    return escape;
}

bool machine_handled_escape(const struct machine_summaries *summaries, const struct escape *callback,
                            struct escape *handled)
{
    if (handles_escape(callback))
        *handled = summaries->escapes.items[callback->handled - FIRST_HANDLED_ESCAPE];
    return handles_escape(callback);
}

void machine_exceptions(const struct machine_summaries *summaries, const struct escape *escape, id_vec *types)
{
    for (uint32_t list = escape->except; list; list = summaries->lists.items[list].rest)
        vec_push(types, summaries->lists.items[list].type);
}

const struct model_clause *machine_clause(const struct machine_summaries *summaries,
                                          const struct escape *escape)
{
    return summaries->clauses.items[escape->subject];
}

const id_vec *machine_named(const struct machine_summaries *summaries)
{
    return &summaries->named;
}

void machine_trail(const struct machine_summaries *summaries, summary_id summary, uint32_t index,
                   machine_step_vec *steps)
{
    while (summary != NO_ID) {
        const struct summarised *function = &summaries->functions.items[summary];
        const struct prebuilt_part *part = function->place.part;
        if (part || function->symbol)
            vec_push(steps, (struct machine_step){function->symbol,
                                                  part ? file_of_part(summaries, part)->name : NULL,
                                                  function->place.address});
        summary = function->escapes.items[index].callee;
        index = function->escapes.items[index].index;
    }
}

void machine_summaries_free(struct machine_summaries *summaries)
{
    if (!summaries)
        return;
    VEC_EACH (function, &summaries->functions) {
        g_free(function->is_live);
        vec_free(&function->escapes);
        vec_free(&function->callers);
    }
    VEC_EACH (handler, &summaries->handlers) {
        vec_free(&handler->caught);
        vec_free(&handler->waiting);
    }
    struct map *maps[] = {&summaries->function_ids,     &summaries->links,         &summaries->held,
                          &summaries->handler_ids,      &summaries->caught,        &summaries->escape_ids,
                          &summaries->wanted_callbacks, &summaries->list_ids,      &summaries->clause_ids,
                          &summaries->junction_ids,     &summaries->taken,         &summaries->used_parts,
                          &summaries->whole_parts,      &summaries->masking_files, &summaries->type_ids,
                          &summaries->mangled_types,    &summaries->callee_ids,    &summaries->searched_parts,
                          &summaries->quiet_files,      &summaries->linked_parts,  &summaries->handed};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
    vec_free(&summaries->functions);
    vec_free(&summaries->handlers);
    vec_free(&summaries->unread);
    vec_free(&summaries->unsent);
    vec_free(&summaries->escapes);
    vec_free(&summaries->lists);
    vec_free(&summaries->clauses);
    vec_free(&summaries->junctions);
    vec_free(&summaries->targets);
    vec_free(&summaries->awaiting);
    vec_free(&summaries->caught_classes);
    vec_free(&summaries->callees);
    vec_free(&summaries->named);
    names_free(&summaries->mangled);
    g_free(summaries);
}
