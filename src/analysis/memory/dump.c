#include "analysis/memory/dump.h"

#include "analysis/memory/origins.h"

static void print_set(const struct regions *regions, const char *label, region_set set, FILE *stream)
{
    if (set == REGIONS_NONE)
        return;
    /* The stream is not buffered. */
    g_autofree char *text = NULL;
    size_t length = 0;
    FILE *line = open_memstream(&text, &length);
    region_set_print(regions, set, line);
    fclose(line);
    fprintf(stream, "  %s: %s\n", label, text);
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

static void dump_writes(struct effect_table *table)
{
    const id_vec *reached = callees_reached(&table->callees);
    VEC_EACH (function, reached) {
        FILE *stream = definition_decl(table->linkage, *function)->kind == DECL_FUNCTION
                           ? monitor_dump(table->monitor, "writes", *function)
                           : NULL;
        if (stream)
            print_writes(table, *function, stream);
    }
}

void memory_dump(struct reach *reach, const struct points_to *points_to, struct library *library,
                 const struct monitor *monitor)
{
    if (g_strcmp0(monitor->dumped, "writes") != 0)
        return;
    struct monitor own = {.linkage = monitor->linkage, .dumped = monitor->dumped};
    struct regions *regions = regions_new(monitor->linkage, library);
    struct effect_table *table = effect_table_new(reach, points_to, regions, library, &own);
    dump_writes(table);
    effect_table_free(table);
    regions_free(regions);
    monitor_free(&own);
}
