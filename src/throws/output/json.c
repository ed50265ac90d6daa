#include "throws/answers.h"

static json_t *with_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
    return object;
}

static json_t *throw_references(const struct throws_answers *answers, const id_vec *ids)
{
    json_t *array = json_array();
    VEC_EACH (id, ids) {
        const struct throw_answer *throw = &answers->throws.items[*id];
        json_array_append_new(array, with_text(location_to_json(&throw->location), "type", throw->type));
    }
    return array;
}

static json_t *site_to_json(const struct location *location, uint32_t end_line, const char *function,
                            const char *type, bool is_reachable)
{
    json_t *object = location_to_json(location);
    json_object_set_new(object, "end_line", json_integer(end_line));
    with_text(with_text(object, "function", function), "type", type);
    json_object_set_new(object, "reachable", json_boolean(is_reachable));
    return object;
}

static json_t *throw_to_json(const struct throws_answers *answers, const struct throw_answer *throw)
{
    static const char *const causes[CAUSE_COUNT] = {"ordinary", "out-of-memory", "precondition"};
    json_t *object =
        site_to_json(&throw->location, throw->end_line, throw->function, throw->type, throw->is_reachable);
    with_text(with_text(object, "callee", throw->callee), "cause", causes[throw->cause]);
    json_t *handlers = json_array();
    const struct location *previous = NULL;
    VEC_EACH (id, &throw->handlers) {
        const struct location *location = &answers->catches.items[*id].location;
        if (!previous || location_compare(previous, location) != 0)
            json_array_append_new(handlers, location_to_json(location));
        previous = location;
    }
    json_object_set_new(object, "handlers", handlers);
    json_t *terminates = json_array();
    VEC_EACH (termination, &throw->terminations)
        json_array_append_new(terminates,
                              with_text(location_to_json(&termination->location), "rule", termination->rule));
    json_object_set_new(object, "terminates", terminates);
    return object;
}

static void add_programs(struct json_report *report, struct linkage *linkage,
                         const struct program_set *programs)
{
    json_report_array(report, "programs");
    VEC_EACH (program, &programs->programs) {
        json_t *units = json_array();
        for (unit_id unit = 0; unit < linkage->unit_count; unit++)
            if (program->members[unit])
                json_array_append_new(
                    units, json_text(linkage_path(linkage, unit, linkage->units[unit].header->source)));
        struct location main =
            program->main == NO_ID ? (struct location){0} : definition_location(linkage, program->main);
        json_report_add(report, json_pack("{s:o?, s:o}", "main", main.file ? location_to_json(&main) : NULL,
                                          "units", units));
    }
    json_report_array(report, "clashes");
    VEC_EACH (clash, &programs->clashes) {
        struct location location = definition_location(linkage, clash->other);
        g_autofree char *message = clash_describe(linkage, clash);
        json_report_add(report, with_text(location_to_json(&location), "message", message));
    }
}

json_t *libraries_to_json(const struct throws_answers *answers)
{
    json_t *array = json_array();
    VEC_EACH (library, &answers->libraries)
        json_array_append_new(array,
                              json_pack("{s:o, s:I, s:o}", "file", json_text(library->path), "functions",
                                        (json_int_t)library->functions, "fault", json_text(library->fault)));
    return array;
}

static json_t *export_to_json(const struct throws_answers *answers, const struct export_answer *export)
{
    json_t *object = with_text(location_to_json(&export->location), "function", export->function);
    json_object_set_new(object, "throws", throw_references(answers, &export->throws));
    json_object_set_new(object, "may_throw_unknown", json_boolean(export->may_throw_unknown));
    with_text(object, "symbol", export->symbol);
    if (export->location.line)
        return object;
    for (uint32_t i = 0; i < export->throws.count; i++) {
        json_t *throw = json_array_get(json_object_get(object, "throws"), i);
        with_text(throw, "function", answers->throws.items[export->throws.items[i]].function);
        json_object_set_new(throw, "indirect",
                            json_boolean(!ids_contain(&export->direct, export->throws.items[i])));
    }
    json_t *modelled = export->has_model ? json_array() : json_null();
    VEC_EACH (type, &export->modelled)
        json_array_append_new(modelled, json_text(*type));
    json_object_set_new(object, "model", modelled);
    return object;
}

static json_t *boundary_to_json(const struct throws_answers *answers, const struct boundary *boundary)
{
    json_t *object = with_text(location_to_json(&boundary->location), "function", boundary->function);
    with_text(with_text(object, "rule", boundary->rule), "trigger", trigger_name(boundary->trigger));
    json_t *exits = json_array(), *findings = json_array();
    VEC_EACH (exit, &boundary->exits) {
        json_t *place = with_text(location_to_json(&exit->location), "callee", exit->callee);
        json_object_set_new(place, "new", json_boolean(exit->is_new));
        json_array_append_new(exits, place);
    }
    VEC_EACH (id, &boundary->findings)
        json_array_append_new(findings, json_text(answers->findings.items[*id].fingerprint));
    json_object_set_new(object, "exits", exits);
    json_object_set_new(object, "findings", findings);
    return with_text(object, "remedy", boundary->remedy);
}

void throws_print_json(const struct throws_answers *answers, const struct program_set *programs,
                       const struct omissions *omissions, FILE *stream)
{
    struct json_report report;
    json_report_begin(&report, stream, &answers->findings, omissions);
    json_report_array(&report, "boundaries");
    VEC_EACH (boundary, &answers->boundaries)
        json_report_add(&report, boundary_to_json(answers, boundary));
    json_report_array(&report, "throws");
    VEC_EACH (throw, &answers->throws)
        json_report_add(&report, throw_to_json(answers, throw));
    json_report_array(&report, "catches");
    VEC_EACH (handler, &answers->catches) {
        json_t *object = site_to_json(&handler->location, handler->end_line, handler->function, handler->type,
                                      handler->is_reachable);
        json_object_set_new(object, "throws", throw_references(answers, &handler->throws));
        json_report_add(&report, object);
    }
    json_report_array(&report, "exports");
    VEC_EACH (export, &answers->exports)
        json_report_add(&report, export_to_json(answers, export));
    json_report_array(&report, "libraries");
    json_t *libraries = libraries_to_json(answers);
    for (size_t i = 0; i < json_array_size(libraries); i++)
        json_report_add(&report, json_incref(json_array_get(libraries, i)));
    json_decref(libraries);
    json_report_array(&report, "guards");
    VEC_EACH (guard, &answers->guards) {
        json_t *object = with_text(location_to_json(&guard->location), "type", guard->type);
        json_object_set_new(object, "guard",
                            with_text(location_to_json(&guard->check_location), "check", guard->check));
        json_report_add(&report, object);
    }
    json_report_array(&report, "unknown");
    VEC_EACH (gap, &answers->unknown)
        json_report_add(&report, with_text(location_to_json(&gap->location), "function", gap->what));
    json_report_array(&report, "opaque");
    VEC_EACH (gap, &answers->opaque)
        json_report_add(&report, with_text(location_to_json(&gap->location), "reason", gap->what));
    if (answers->options.explained.file)
        explanations_add_json(&answers->explanations, &report);
    add_programs(&report, answers->linkage, programs);
    json_report_end(&report);
}
