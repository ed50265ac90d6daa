#include "recover/history/history.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct stage {
    struct history *history;
    const struct unit *unit;
    GHashTable *own_names;
};

/* A clone's name is printed with underscores for its dots. */
static void add_own_name(GHashTable *names, const char *name, bool is_function)
{
    char *lower = g_ascii_strdown(name, -1);
    g_hash_table_add(names, is_function ? g_strdelimit(lower, ".", '_') : lower);
}

static GHashTable *own_names_of(const struct unit *unit)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t id = 1; id < unit_count(unit, TABLE_DECLS); id++)
        if (unit->decls[id].name)
            add_own_name(names, unit_string(unit, unit->decls[id].name),
                         unit->decls[id].kind == DECL_FUNCTION);
    for (uint32_t id = 1; id < unit_count(unit, TABLE_MEMBERS); id++)
        add_own_name(names, unit_string(unit, unit->members[id].name), false);
    for (uint32_t id = 1; id < unit_count(unit, TABLE_TYPES); id++)
        add_own_name(names, unit_string(unit, unit->types[id].name), false);
    return names;
}

/* Tells whether code that cannot be recovered has changed. Most ids differ between units, and are left out.
 */
static uint64_t shape_of(const struct unit *unit, const struct gim_node *node, GHashTable *known)
{
    uint64_t shape = GPOINTER_TO_SIZE(g_hash_table_lookup(known, node));
    if (shape)
        return shape;
    int64_t number = node_integer(unit, node);
    shape = XXH3_64bits_withSeed(&number, sizeof number, node->op);
    for (uint32_t i = 0; i < node->operand_count; i++)
        shape =
            XXH3_64bits_withSeed(&shape, sizeof shape, shape_of(unit, node_operand(unit, node, i), known));
    g_hash_table_insert(known, (gpointer)node, GSIZE_TO_POINTER(shape));
    return shape;
}

/* The number in a comment of --lines; 0 for any other line. */
static uint32_t noted_line(const char *line)
{
    static const char *const starts[] = {"C     line ", "! line ", "/* line "};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        const char *text = i ? line + strspn(line, " ") : line;
        if (g_str_has_prefix(text, starts[i]))
            return (uint32_t)strtoul(text + strlen(starts[i]), NULL, 10);
    }
    return 0;
}

static char *without_line_notes(const char *text, id_vec *lines)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(text + strspn(text, "\n")));
    g_auto(GStrv) parts = g_strsplit(trimmed, "\n", -1);
    GString *result = g_string_new(NULL);
    uint32_t current = 0;
    for (char **part = parts; *part; part++) {
        if (noted_line(*part)) {
            current = noted_line(*part);
            continue;
        }
        g_string_append_printf(result, "%s\n", *part);
        vec_push(lines, current);
    }
    return g_string_free(result, FALSE);
}

static void set_text(const struct stage *stage, struct routine_history *routine, struct history_step *step,
                     const char *text)
{
    struct history *history = stage->history;
    g_autofree char *printed = without_line_notes(text, &step->lines);
    const char *old = routine->last_text;
    step->text = old;
    if (g_strcmp0(printed, routine->last_printed) == 0)
        return;
    routine->last_printed = arena_string(&history->arena, printed);
    g_autofree char *stable = text_with_stable_names(old, printed, stage->own_names);
    if (stable && g_str_equal(stable, old))
        return;
    g_autofree char *edits = stable && *old ? text_edits(old, stable) : NULL;
    history->has_failed |= !stable || (*old && !edits);
    step->text = routine->last_text = arena_string(&history->arena, stable ? stable : printed);
    step->edits = edits ? arena_string(&history->arena, edits) : NULL;
    step->has_changed = true;
}

static void take_routine(void *context, uint32_t function, const char *text, const char *refusal)
{
    const struct stage *stage = context;
    struct history *history = stage->history;
    const struct unit *unit = stage->unit;
    const struct gim_decl *decl = &unit->decls[function];
    if (history->has_failed)
        return;
    uint32_t index = names_intern(&history->symbols, unit_string(unit, decl->link_name));
    if (index == history->routines.count)
        vec_push(&history->routines, (struct routine_history){.name = unit_string(unit, decl->name),
                                                              .line = unit->locations[decl->location].line,
                                                              .last_text = ""});
    struct routine_history *routine = &history->routines.items[index];
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    uint64_t shape = shape_of(unit, &unit->nodes[decl->value], known);
    struct history_step step = {.pass = unit_stage(unit)};
    if (text)
        set_text(stage, routine, &step, text);
    else
        step.refusal = arena_string(&history->arena, refusal);
    const struct history_step *last = routine->steps.count ? &vec_last(&routine->steps) : NULL;
    step.has_changed |= !last || (text ? !last->text : !last->refusal || shape != routine->last_shape);
    routine->last_shape = shape;
    routine->last_stage = history->stages;
    vec_push(&routine->steps, step);
}

static void add_remarks(struct history *history, const struct unit *unit)
{
    for (uint32_t id = 1; id < unit_count(unit, TABLE_NODES); id++) {
        const struct gim_node *node = &unit->nodes[id], *symbol = node_operand(unit, node, 0);
        if (node->op != OP_REMARK || symbol->op != OP_OPAQUE)
            continue;
        uint32_t index = names_find(&history->symbols, unit_string(unit, symbol->ref));
        if (index != NO_ID && history->routines.items[index].last_stage == history->stages)
            vec_push(&vec_last(&history->routines.items[index].steps).remarks, unit_string(unit, node->ref));
    }
}

void history_add(struct history *history, const struct unit *unit, struct recover_options options,
                 bool (*recover)(const struct unit *, const struct recover_options *, GString *))
{
    g_autoptr(GHashTable) own_names = own_names_of(unit);
    g_autoptr(GString) whole = g_string_new(NULL);
    options.with_lines = true;
    options.take_routine = take_routine;
    options.context = &(struct stage){history, unit, own_names};
    history->stages++;
    recover(unit, &options, whole);
    add_remarks(history, unit);
    VEC_EACH (routine, &history->routines) {
        struct history_step *last = &vec_last(&routine->steps);
        if (routine->last_stage + 1 == history->stages) {
            vec_push(&routine->steps, (struct history_step){.pass = unit_stage(unit), .has_changed = true});
        } else if (!last->has_changed && !last->remarks.count) {
            vec_free(&last->lines);
            routine->steps.count--;
        }
    }
}

void history_free(struct history *history)
{
    VEC_EACH (routine, &history->routines) {
        VEC_EACH (step, &routine->steps) {
            vec_free(&step->lines);
            vec_free(&step->remarks);
        }
        vec_free(&routine->steps);
    }
    vec_free(&history->routines);
    names_free(&history->symbols);
    arena_free(&history->arena);
}
