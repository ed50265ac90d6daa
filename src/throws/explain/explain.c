#include "throws/explain/explain.h"

#include "base/diag.h"

#include <stdlib.h>

bool explained_line_parse(struct explained_line *line, const char *option, char *text)
{
    char *colon = strrchr(text, ':');
    guint64 number;
    if (!colon || colon == text || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &number, NULL))
        return diag_error("%s takes FILE:LINE, not '%s'", option, text);
    *colon = '\0';
    *line = (struct explained_line){text, (uint32_t)number};
    return true;
}

bool is_explained(const struct explained_line *line, const struct location *location)
{
    if (!line->file || location->line != line->line)
        return false;
    g_autofree char *wanted = g_canonicalize_filename(line->file, NULL);
    g_autofree char *found = g_canonicalize_filename(location->file, NULL);
    g_autofree char *ending = g_strconcat("/", line->file, NULL);
    return strcmp(wanted, found) == 0 || g_str_has_suffix(found, ending);
}

bool is_explained_function(const struct explained_line *line, struct linkage *linkage,
                           definition_id definition)
{
    struct definition where = linkage->definitions.items[definition];
    const struct unit *unit = &linkage->units[where.unit];
    const struct gim_node *statements = function_part(unit, where.decl, FUNCTION_STATEMENTS);
    for (uint32_t i = 0; i <= statements->operand_count; i++) {
        uint32_t id = i ? node_operand(unit, statements, i - 1)->location : unit->decls[where.decl].location;
        if (unit->locations[id].line != line->line)
            continue;
        struct location location = linkage_location(linkage, where.unit, id);
        if (is_explained(line, &location))
            return true;
    }
    return false;
}

static int compare_explanations(const void *left, const void *right)
{
    const struct explanation *a = left;
    const struct explanation *b = right;
    int order =
        a->kind != b->kind ? (int)a->kind - (int)b->kind : location_compare(&a->location, &b->location);
    return order ? order : strcmp(a->message, b->message);
}

static void explanation_free(struct explanation *explanation)
{
    vec_free(&explanation->path);
    vec_free(&explanation->unproved);
}

void explanations_add(explanation_vec *explanations, struct explanation explanation)
{
    VEC_EACH (known, explanations) {
        if (compare_explanations(known, &explanation) != 0)
            continue;
        bool is_shorter = explanation.path.count < known->path.count;
        explanation_free(is_shorter ? known : &explanation);
        if (is_shorter)
            *known = explanation;
        return;
    }
    vec_push(explanations, explanation);
}

void explanations_finish(explanation_vec *explanations)
{
    vec_sort(explanations, compare_explanations);
    while (explanations->count && vec_last(explanations).kind == EXPLAINS_FUNCTION &&
           explanations->items[0].kind != EXPLAINS_FUNCTION) {
        explanation_free(&vec_last(explanations));
        explanations->count--;
    }
}

void explanations_free(explanation_vec *explanations)
{
    VEC_EACH (explanation, explanations)
        explanation_free(explanation);
    vec_free(explanations);
}

static void print_line(const char *indent, const struct location *location, const char *message, FILE *stream)
{
    fputs(indent, stream);
    location_print(location, stream);
    fputs(": ", stream);
    text_print(message, stream);
    fputc('\n', stream);
}

void explanations_print(const explanation_vec *explanations, FILE *stream)
{
    VEC_EACH (explanation, explanations) {
        print_line("", &explanation->location, explanation->message, stream);
        VEC_EACH (step, &explanation->unproved)
            print_line("    ", &step->location, step->message, stream);
        VEC_EACH (step, &explanation->path)
            print_line("    ", &step->location, step->message, stream);
        fputc('\n', stream);
    }
}

void explanations_add_json(const explanation_vec *explanations, struct json_report *report)
{
    json_report_array(report, "explanations");
    VEC_EACH (explanation, explanations) {
        json_t *object = location_to_json(&explanation->location);
        json_object_set_new(object, "message", json_text(explanation->message));
        json_object_set_new(object, "path", path_to_json(&explanation->path));
        json_object_set_new(object, "unproved", path_to_json(&explanation->unproved));
        json_report_add(report, object);
    }
}
