/* Runs the analysis for each program, and collects what it reaches. */
#include "throws/answers.h"

#include "graph/link/identity.h"
#include "throws/checks/leaks/leaks.h"
#include "throws/interface.h"

static const char *keep(struct throws_answers *answers, const char *text)
{
    uint32_t id = names_intern(&answers->texts, text);
    return names_text(&answers->texts, id);
}

const char *answers_text(struct throws_answers *answers, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(answers, text);
}

const char *answers_symbol(struct throws_answers *answers, symbol_id symbol)
{
    if (map_get(&answers->symbol_names, symbol) == NO_ID) {
        g_autofree char *name = symbol_display_name(answers->linkage, symbol);
        map_set(&answers->symbol_names, symbol, names_intern(&answers->texts, name));
    }
    return names_text(&answers->texts, map_get(&answers->symbol_names, symbol));
}

const char *answers_function(struct throws_answers *answers, definition_id definition)
{
    return answers_symbol(answers, definition_symbol(answers->linkage, definition));
}

/* Files and texts are interned, so their addresses identify them. */
static uint64_t key_of(struct location location, const char *text, uint32_t extra)
{
    return identity_mix(identity_mix_location(extra, location), (uintptr_t)text);
}

static bool is_new(struct map *ids, struct location location, const char *text, uint32_t extra, uint32_t *id)
{
    uint64_t key = key_of(location, text, extra);
    *id = map_get(ids, key);
    if (*id != NO_ID)
        return false;
    *id = ids->count;
    map_set(ids, key, *id);
    return true;
}

static uint32_t debug_line(const struct throws_answers *answers, const struct event *event)
{
    return definition_unit(answers->linkage, event->function)->locations[event->location].debug_line;
}

uint32_t answers_throw_at(struct throws_answers *answers, const struct exception_net *net,
                          const struct event *event, const char *type, enum exception_cause cause)
{
    struct throw_answer answer = {
        .location = event_location(net, event), .type = keep(answers, type), .cause = cause};
    uint32_t id;
    if (is_new(&answers->throw_ids, answer.location, answer.type, cause, &id)) {
        answer.found_as = id;
        answer.end_line = debug_line(answers, event);
        answer.function = answers_function(answers, event->function);
        if (event->kind != EVENT_THROW && event->kind != EVENT_RETHROW)
            answer.callee = event->callee == NO_ID ? "" : answers_symbol(answers, event->callee);
        vec_push(&answers->throws, answer);
    }
    return id;
}

uint32_t answers_prebuilt_throw(struct throws_answers *answers, struct location library, const char *function,
                                const char *type, enum exception_cause cause)
{
    struct throw_answer answer = {.location = library,
                                  .function = function,
                                  .type = keep(answers, type),
                                  .cause = cause,
                                  .is_reachable = true};
    if (is_new(&answers->throw_ids, library, answers_text(answers, "%s %s", type, function), cause,
               &answer.found_as))
        vec_push(&answers->throws, answer);
    return answer.found_as;
}

/* The line of the call that starts a handler, which is where a debugger shows it being entered. */
static uint32_t handler_debug_line(const struct throws_answers *answers, const struct event *event)
{
    const struct unit *unit = definition_unit(answers->linkage, event->function);
    const struct gim_node *statements =
        function_part(unit, answers->linkage->definitions.items[event->function].decl, FUNCTION_STATEMENTS);
    bool is_inside = false;
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        if (is_inside && statement->op == OP_CALL)
            return unit->locations[statement->location].debug_line;
        is_inside |= statement->op == OP_CATCH && statement->location == event->location;
    }
    return debug_line(answers, event);
}

uint32_t answers_catch_at(struct throws_answers *answers, const struct exception_net *net,
                          const struct event *event)
{
    struct catch_answer answer = {.location = event_location(net, event), .is_users = event->is_users};
    answer.type = keep(answers, net->types.types.items[event->value].name);
    uint32_t id;
    if (is_new(&answers->catch_ids, answer.location, answer.type, 0, &id)) {
        answer.found_as = id;
        answer.end_line = handler_debug_line(answers, event);
        answer.function = answers_function(answers, event->function);
        vec_push(&answers->catches, answer);
    }
    return id;
}

uint32_t answers_export_at(struct throws_answers *answers, const struct exception_net *net,
                           const struct event *event)
{
    struct export_answer answer = {
        .location = event_location(net, event),
        .function = answers_function(answers, event->function),
        .definition = event->function,
        .symbol = keep(answers,
                       symbol_name(answers->linkage, definition_symbol(answers->linkage, event->function)))};
    uint32_t id;
    if (is_new(&answers->export_ids, answer.location, answer.function, 0, &id))
        vec_push(&answers->exports, answer);
    return id;
}

struct abort_answer *answers_abort_at(struct throws_answers *answers, uint32_t throw, const char *rule)
{
    /* A macro can put several throws and calls at one location. */
    const struct throw_answer *site = &answers->throws.items[throw];
    uint32_t id;
    if (is_new(&answers->abort_ids, site->location, site->callee, names_intern(&answers->texts, rule), &id))
        vec_push(&answers->aborts, (struct abort_answer){.throw = throw, .rule = rule});
    return &answers->aborts.items[id];
}

/* One location for each gap: the first in the user's code, if there is any. */
static void add_gap(struct throws_answers *answers, gap_vec *gaps, const struct exception_net *net,
                    const struct event *event, const char *what)
{
    struct gap gap = {event_location(net, event), what, event->is_users};
    uint32_t id = map_get(&answers->gap_ids, (uintptr_t)what);
    if (id == NO_ID) {
        map_set(&answers->gap_ids, (uintptr_t)what, gaps->count);
        vec_push(gaps, gap);
        return;
    }
    struct gap *known = &gaps->items[id];
    if (gap.is_users != known->is_users ? gap.is_users
                                        : location_compare(&gap.location, &known->location) < 0)
        *known = gap;
}

static void note_fired(struct throws_answers *answers, const struct exception_net *net,
                       const struct event *event)
{
    if (event->function != NO_ID && event->kind != EVENT_CODE && event->kind != EVENT_CALL)
        linkage_visit(answers->linkage, event->function);
    if (event->kind == EVENT_THROW && event->is_users) {
        const char *type = net->types.types.items[colour_unpack(event->value).type].name;
        uint32_t id = answers_throw_at(answers, net, event, type, CAUSE_ORDINARY);
        answers->throws.items[id].is_reachable = true;
    } else if (event->kind == EVENT_EXPORT) {
        answers_export_at(answers, net, event);
    } else if (event->kind == EVENT_UNKNOWN_CALL && event->callee != NO_ID) {
        add_gap(answers, &answers->unknown, net, event, answers_symbol(answers, event->callee));
    } else if (event->kind == EVENT_UNKNOWN_CALL && event->is_users) {
        add_gap(answers, &answers->unknown, net, event,
                answers_text(answers, "(indirect call in %s)", answers_function(answers, event->function)));
    } else if (event->kind == EVENT_OPAQUE && event->is_users) {
        add_gap(answers, &answers->opaque, net, event,
                answers_text(answers, "%s in %s", opaque_reason(net, event),
                             answers_function(answers, event->function)));
    }
}

static void note_proof(struct throws_answers *answers, const struct exception_net *net,
                       const struct proof *proof)
{
    const struct event *event = &net->events.items[proof->event];
    struct guard_answer answer = {
        event_location(net, event),
        event_location(net, &(struct event){.function = proof->function, .location = proof->location}),
        keep(answers, net->types.types.items[colour_unpack(event->value).type].name), proof->check, false};
    uint32_t id;
    if (is_new(&answers->guard_ids, answer.location, answer.check_location.file, answer.check_location.line,
               &id))
        vec_push(&answers->guards, answer);
}

static void note_reached(struct throws_answers *answers, const struct exception_net *net,
                         const struct solution *solution)
{
    const struct composition *all = &net->all;
    for (uint32_t instance = 0; instance < all->instances.count; instance++)
        if (solution->has_fired[instance])
            note_fired(answers, net, instance_event(net, instance));
    g_autofree bool *is_entered = g_new0(bool, all->nets.count);
    VEC_EACH (context, &solution->contexts)
        if (context->net != NO_ID)
            is_entered[context->net] = true;
    VEC_EACH (proof, &net->proofs)
        if (is_entered[proof->net])
            note_proof(answers, net, proof);
    VEC_EACH (handler, &all->nets) {
        const struct event *event = &net->events.items[handler->subject];
        if (handler->kind == NET_CATCH && event->is_users && is_entered[handler->parent]) {
            linkage_visit(answers->linkage, event->function);
            uint32_t id = answers_catch_at(answers, net, event);
            answers->catches.items[id].is_reachable = true;
        }
    }
}

/* The tables list the user's throws and handlers even where no program runs them. */
static void note_written(struct throws_answers *answers, struct exception_net *net, definition_id definition)
{
    struct definition where = answers->linkage->definitions.items[definition];
    const struct unit *unit = &answers->linkage->units[where.unit];
    if (unit->decls[where.decl].kind != DECL_FUNCTION || decl_is_system(unit, &unit->decls[where.decl]))
        return;
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i < statements->operand_count; i++) {
        const struct gim_node *statement = node_operand(unit, statements, i);
        struct event event = {EVENT_THROW, definition, statement->location, NO_ID, 0, true, BOUNDARY_PLAIN};
        if (statement->op == OP_CATCH) {
            event.value = exception_type_of(&net->types, unit, where.unit, statement->ref);
            answers_catch_at(answers, net, &event);
        } else if (call_is_throw(unit, statement) && throw_type_info(unit, statement) != NO_ID) {
            uint32_t type =
                exception_type_of(&net->types, unit, where.unit, throw_type_info(unit, statement));
            answers_throw_at(answers, net, &event, net->types.types.items[type].name, CAUSE_ORDINARY);
        }
    }
}

static void note_all_written(struct throws_answers *answers, const struct program_set *programs,
                             struct semantics *semantics)
{
    struct linkage *linkage = answers->linkage;
    struct exception_net net;
    exception_net_init(&net, answers->monitor, semantics);
    for (unit_id unit = 0, definition = 0; unit < linkage->unit_count; unit++) {
        bool is_linked = false;
        VEC_EACH (program, &programs->programs)
            is_linked |= program->members[unit] != MEMBER_OF_NONE;
        for (; definition < linkage->definitions.count && linkage->definitions.items[definition].unit == unit;
             definition++)
            if (is_linked)
                note_written(answers, &net, definition);
        unit_release_pages(&linkage->units[unit]);
    }
    exception_net_free(&net);
}

static void keep_interface(struct throws_answers *answers, struct library *library)
{
    struct linkage *linkage = answers->linkage;
    entry_point_vec entries = {0};
    VEC_EACH (export, &answers->exports) {
        const struct gim_decl *decl = definition_decl(linkage, export->definition);
        unit_id unit = linkage->definitions.items[export->definition].unit;
        const char *main_file = linkage_path(linkage, unit, linkage->units[unit].header->source);
        vec_push(&entries, (struct entry_point){.symbol = export->symbol,
                                                .file = export->location.file,
                                                .is_shared = decl->flags & DECL_IS_SHARED,
                                                .is_method = decl->subject,
                                                .is_artificial = decl->flags & DECL_IS_ARTIFICIAL,
                                                .is_in_main_file = export->location.file == main_file});
    }
    interface_find(library, &entries);
    answers->exports.count = 0;
    for (uint32_t i = 0; i < entries.count; i++) {
        if (entries.items[i].is_interface)
            answers->exports.items[answers->exports.count++] = answers->exports.items[i];
        else
            vec_free(&answers->exports.items[i].throws);
    }
    answers->unlisted_exports += entries.count - answers->exports.count;
    vec_free(&entries);
}

static void note_libraries(struct throws_answers *answers, const struct prebuilt_files *files)
{
    VEC_EACH (entry, &files->files) {
        const struct prebuilt_file *file = *entry;
        if (file->used.count || file->fault)
            vec_push(&answers->libraries, (struct read_library){keep(answers, file->path), file->fault,
                                                                file->used.count, file->is_runtime});
    }
}

bool throws_analyse(struct throws_answers *answers, const struct program_set *programs,
                    struct monitor *monitor, struct semantics *semantics, struct throws_options options)
{
    struct linkage *linkage = monitor->linkage;
    *answers = (struct throws_answers){.linkage = linkage, .monitor = monitor, .options = options};
    answers->library = &semantics->library;
    plain_names_init(&answers->plain_names, &semantics->library, linkage);
    VEC_EACH (program, &programs->programs) {
        struct exception_net net;
        struct solution solution;
        exception_net_init(&net, answers->monitor, semantics);
        solve(&solution, &net, exception_net_add(&net, program, NULL));
        note_reached(answers, &net, &solution);
        linkage_release_pages(linkage);
        trace_outcomes(answers, &net, &solution);
        linkage_release_pages(linkage);
        leaks_find(answers, program, &net, &solution);
        solution_free(&solution);
        exception_net_free(&net);
        answers->program_count += program->main != NO_ID;
    }
    note_all_written(answers, programs, semantics);
    if (!options.lists_all_exports)
        keep_interface(answers, &semantics->library);
    bool is_read = !options.libraries || list_prebuilt_exports(answers, semantics);
    note_libraries(answers, &semantics->surroundings.files);
    VEC_EACH (guard, &answers->guards) {
        uint32_t id = map_get(&answers->throw_ids, key_of(guard->location, guard->type, CAUSE_ORDINARY));
        guard->is_partial = id != NO_ID && answers->throws.items[id].is_reachable;
    }
    answers_finish(answers);
    if (options.explained.file)
        explain_the_rest(answers);
    return is_read;
}

void throws_answers_free(struct throws_answers *answers)
{
    findings_free(&answers->findings);
    plain_names_free(&answers->plain_names);
    map_free(&answers->plain_texts);
    explanations_free(&answers->explanations);
    VEC_EACH (throw, &answers->throws) {
        vec_free(&throw->handlers);
        vec_free(&throw->terminations);
    }
    VEC_EACH (handler, &answers->catches)
        vec_free(&handler->throws);
    VEC_EACH (export, &answers->exports) {
        vec_free(&export->throws);
        vec_free(&export->direct);
        vec_free(&export->modelled);
    }
    VEC_EACH (abort, &answers->aborts) {
        vec_free(&abort->path);
        vec_free(&abort->types);
        vec_free(&abort->checks);
        picture_free(&abort->picture);
    }
    VEC_EACH (boundary, &answers->boundaries) {
        vec_free(&boundary->exits);
        vec_free(&boundary->findings);
    }
    vec_free(&answers->boundaries);
    multimap_free(&answers->handler_types);
    vec_free(&answers->throws);
    vec_free(&answers->catches);
    vec_free(&answers->exports);
    vec_free(&answers->aborts);
    vec_free(&answers->guards);
    vec_free(&answers->unknown);
    vec_free(&answers->opaque);
    vec_free(&answers->unknown_calls);
    vec_free(&answers->libraries);
    names_free(&answers->texts);
    struct map *maps[] = {&answers->throw_ids,    &answers->catch_ids, &answers->export_ids,
                          &answers->abort_ids,    &answers->gap_ids,   &answers->pairs,
                          &answers->symbol_names, &answers->guard_ids, &answers->unknown_call_ids,
                          &answers->exit_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_free(maps[i]);
}
