/* Prints a path for `--dump leaks`. */
#include "throws/checks/leaks/paths.h"

static void print_object(const struct body *body, leak_object_id object, FILE *stream)
{
    assert((object & DEPTH_MASK) == 0);
    decl_id decl = object >> OBJECT_DECL_SHIFT;
    const char *name = decl ? unit_string(body->unit, body->unit->decls[decl].name) : "the result";
    if (object & OBJECT_IS_OUTSIDE)
        fputc('*', stream);
    if (*name)
        fputs(name, stream);
    else
        fputs("a temporary", stream);
}

void path_print(const struct leak_walk *walk, const struct leak_path *path, FILE *stream)
{
    static const char *const escape_states[ESCAPE_STATE_COUNT] = {"", ", lent", ", offered"};
    const struct body *body = walk->frame.body;
    assert(path->memory.phase <= PHASE_HELD);
    fputs(path->memory.phase == PHASE_HELD ? "held" : "not acquired", stream);
    const char *separator = " by ";
    for (uint32_t i = 0; i < path->memory.count; i++) {
        const struct leak_fact *fact = &path->memory.facts[i];
        if (!is_resource(fact->value))
            continue;
        fputs(separator, stream);
        print_object(body, fact->object, stream);
        if (fact->offset)
            fprintf(stream, "+%d", fact->offset);
        separator = " and ";
    }
    fputs(escape_states[path->memory.escape_state], stream);
    const struct first_exception *first = &path->first_exception;
    if (first->statement)
        fprintf(stream, ", after an exception at line %u",
                definition_unit(walk->frame.linkage, first->definition)
                    ->locations[first->statement->location]
                    .line);
    if (path->in_flight != NO_ID)
        fputs(", unwinding", stream);
}
