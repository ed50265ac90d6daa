#include "analysis/memory/dump.h"

#include "analysis/memory/invariant_table.h"

static void print_set(const struct regions *regions, const char *label, region_set set, FILE *stream)
{
    if (set == REGIONS_NONE)
        return;
    fprintf(stream, "  %s: ", label);
    region_set_print(regions, set, stream);
    fputc('\n', stream);
}

static void print_writes(struct effect_table *table, definition_id function, FILE *stream)
{
    const struct unit *unit = definition_unit(table->linkage, function);
    struct call_effects effects = effects_of_function(table, function);
    for (uint32_t i = 0; i < TRACKED_ARGUMENTS; i++) {
        g_autofree char *label = g_strdup_printf("through %u", i + 1);
        print_set(table->regions, label, effects.through[i], stream);
        if (effects.kept & 1U << i &&
            pointee_of(unit, node_operand(unit, site_parameters(table->linkage, function), i)->type))
            fprintf(stream, "  keeps: %u\n", i + 1);
    }
    print_set(table->regions, "elsewhere", effects.elsewhere, stream);
    if (function == table->callees.reach->targets.program->main)
        print_set(table->regions, "meanwhile", effects_of_threads(table), stream);
}

static void print_number(wide_integer number, FILE *stream)
{
    fprintf(stream, "%s%" G_GUINT64_FORMAT, number < 0 ? "-" : "", (uint64_t)(number < 0 ? -number : number));
}

static void print_item(const struct linkage *linkage, struct possible_value value, bool is_signed,
                       FILE *stream)
{
    g_autofree char *text = value.kind == POSSIBLE_FUNCTION  ? symbol_display_name(linkage, value.function)
                            : value.kind == POSSIBLE_LITERAL ? g_strescape(value.text, NULL)
                                                             : NULL;
    if (text)
        fprintf(stream, value.kind == POSSIBLE_LITERAL ? "\"%s\"" : "%s", text);
    else
        print_number(is_signed ? (wide_integer)value.integer : (wide_integer)(uint64_t)value.integer, stream);
}

static void print_values(const struct linkage *linkage, struct possible_values values, FILE *stream)
{
    if (!values.is_known) {
        fputs("anything", stream);
    } else if (!values.count && values.low == 1 && values.high == UINT64_MAX) {
        fputs("not 0", stream);
    } else if (!values.count) {
        print_number(values.low, stream);
        fputs(" to ", stream);
        print_number(values.high, stream);
    }
    for (uint32_t i = 0; i < values.count; i++) {
        fputs(i ? ", " : "", stream);
        print_item(linkage, values.items[i], values.low < 0, stream);
    }
}

static void print_writers(struct invariants *invariants, struct region region, FILE *stream)
{
    struct region_writers writers = writers_of(invariants, region);
    fputs(writers.is_exposed                                     ? "; exposed"
          : invariant_is_set_by_constructors(invariants, region) ? "; only made"
                                                                 : "",
          stream);
    for (uint32_t i = 0; i < writers.count; i++) {
        if (i && writers.items[i].definition == writers.items[i - 1].definition)
            continue;
        g_autofree char *name = symbol_display_name(
            invariants->linkage, definition_symbol(invariants->linkage, writers.items[i].definition));
        fprintf(stream, "%s%s", i ? ", " : "; by ", name);
    }
}

static void print_constancy(struct invariants *invariants, const struct unit *unit, decl_id global,
                            FILE *stream)
{
    struct global_constancy constancy = invariant_constancy(invariants, unit, global);
    if (!constancy.is_constant)
        return;
    g_autofree char *name =
        symbol_display_name(invariants->linkage, definition_symbol(invariants->linkage, constancy.global));
    g_autofree char *initialiser =
        constancy.initialiser == NO_ID
            ? NULL
            : symbol_display_name(invariants->linkage,
                                  definition_symbol(invariants->linkage, constancy.initialiser));
    fprintf(stream, "  constant %s%s%s\n", name, initialiser ? " after " : "",
            initialiser ? initialiser : "");
}

/* The fields and globals that an expression names, once each. */
static void print_mentioned(struct invariants *invariants, const struct unit *unit,
                            const struct gim_node *node, struct map *seen, FILE *stream)
{
    for (uint32_t i = 0; i < node->operand_count; i++)
        print_mentioned(invariants, unit, node_operand(unit, node, i), seen, stream);
    const struct gim_decl *decl = &unit->decls[node->op == OP_DECL ? node->ref : 0];
    if ((node->op != OP_FIELD && decl->kind != DECL_GLOBAL) || decl->flags & DECL_IS_ARTIFICIAL)
        return;
    struct region region = region_of_lvalue(invariants->regions, unit, node);
    if (region.owner < FIRST_NAMED_OWNER || !map_add(seen, region.owner))
        return;
    if (node->op == OP_DECL)
        print_constancy(invariants, unit, node->ref, stream);
    if (region.kind == KIND_NONE)
        return;
    fputs("  ", stream);
    region_owner_print(invariants->regions, region.owner, stream);
    fputs(": ", stream);
    print_values(invariants->linkage, invariant_of_region(invariants, region), stream);
    print_writers(invariants, region, stream);
    fputc('\n', stream);
}

static void print_invariants(struct invariants *invariants, definition_id function, FILE *stream)
{
    const struct linkage *linkage = invariants->linkage;
    uint32_t count = site_parameters(linkage, function)->operand_count;
    for (uint32_t i = 0; i <= count; i++) {
        struct possible_values values = i < count ? invariant_of_parameter(invariants, function, i)
                                                  : invariant_of_result(invariants, function);
        if (!values.is_known)
            continue;
        if (i < count)
            fprintf(stream, "  parameter %u: ", i + 1);
        else
            fputs("  result: ", stream);
        print_values(linkage, values, stream);
        fputc('\n', stream);
    }
    struct map seen = {0};
    print_mentioned(invariants, definition_unit(linkage, function), site_statements(linkage, function), &seen,
                    stream);
    map_free(&seen);
}

static void dump_functions(struct invariants *invariants, bool are_writes)
{
    struct effect_table *table = invariants->effects;
    const id_vec *reached = callees_reached(&table->callees);
    VEC_EACH (function, reached) {
        FILE *stream = definition_decl(table->linkage, *function)->kind == DECL_FUNCTION
                           ? monitor_dump(table->monitor, table->monitor->dumped, *function)
                           : NULL;
        /* That stream is not buffered. */
        g_autofree char *text = NULL;
        size_t length = 0;
        FILE *buffer = stream ? open_memstream(&text, &length) : NULL;
        if (!buffer)
            continue;
        if (are_writes)
            print_writes(table, *function, buffer);
        else
            print_invariants(invariants, *function, buffer);
        fclose(buffer);
        fputs(text, stream);
    }
}

void memory_dump(struct reach *reach, const struct points_to *points_to, struct library *library,
                 const struct monitor *monitor)
{
    bool are_writes = g_strcmp0(monitor->dumped, "writes") == 0;
    if (!are_writes && g_strcmp0(monitor->dumped, "invariants") != 0)
        return;
    struct monitor own = {.linkage = monitor->linkage, .dumped = monitor->dumped};
    struct regions *regions = regions_new(monitor->linkage, library);
    struct effect_table *table = effect_table_new(reach, points_to, regions, library, &own);
    struct invariants *invariants = invariants_new(table);
    dump_functions(invariants, are_writes);
    invariants_free(invariants);
    effect_table_free(table);
    regions_free(regions);
    monitor_free(&own);
}
