#include "allocs/analysis.h"
#include "allocs/profile/profile.h"

#include <stdlib.h>

const char *const tag_names[] = {"none", "T", "T[]", "invalid"};
const char *const shape_names[SHAPE_COUNT] = {"unknown", "object", "array", "trailing", "composite"};

static json_t *site_to_json(const struct allocation_site *site)
{
    json_t *object = location_to_json(&site->location);
    const char *const fields[][2] = {{"function", site->function},  {"allocator", site->allocator},
                                     {"tag", tag_names[site->tag]}, {"shape", shape_names[site->shape]},
                                     {"type", site->type},          {"spelling", site->spelling},
                                     {"evidence", site->evidence}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i][0], json_text(fields[i][1]));
    json_t *parts = json_array();
    for (uint32_t i = 0; i < site->part_count; i++)
        json_array_append_new(parts, json_text(site->parts[i]));
    json_object_set_new(object, "parts", parts);
    return object;
}

void allocs_print_json(const struct allocs_analysis *analysis, const struct omissions *omissions,
                       FILE *stream)
{
    struct json_report report;
    json_report_begin(&report, stream, &analysis->findings, omissions);
    json_report_array(&report, "sites");
    VEC_EACH (site, &analysis->sites)
        json_report_add(&report, site_to_json(site));
    json_report_array(&report, "wrappers");
    VEC_EACH (wrapper, &analysis->wrappers) {
        json_t *object = location_to_json(&wrapper->location);
        json_object_set_new(object, "function", json_text(wrapper->function));
        json_object_set_new(object, "size", json_text(wrapper->size));
        json_object_set_new(object, "wraps", json_text(wrapper->wraps));
        json_report_add(&report, object);
    }
    json_report_array(&report, "suspects");
    VEC_EACH (suspect, &analysis->suspects) {
        json_t *object = location_to_json(&suspect->location);
        json_object_set_new(object, "function", json_text(suspect->function));
        json_object_set_new(object, "calls", json_integer(suspect->calls));
        json_object_set_new(object, "reason", json_text(suspect->reason));
        json_object_set_new(object, "declaration", json_text(suspect->declaration));
        json_report_add(&report, object);
    }
    if (analysis->profile)
        heap_profile_print_json(analysis->profile, &report);
    json_report_end(&report);
}

static void print_entry(const struct location *location, char *text, FILE *stream)
{
    fputs("  ", stream);
    location_print(location, stream);
    fputs(": ", stream);
    text_print(text, stream);
    fputc('\n', stream);
    g_free(text);
}

static void print_sites(const struct allocs_analysis *analysis, FILE *stream)
{
    fputs("Sites\n", stream);
    VEC_EACH (site, &analysis->sites) {
        g_autoptr(GString) type = g_string_new(site->part_count || !site->type ? "" : site->type);
        for (uint32_t i = 0; i < site->part_count; i++)
            g_string_append_printf(type, "%s%s", i ? ", " : "", site->parts[i]);
        print_entry(&site->location,
                    g_strdup_printf("%s%s%s, from %s in '%s'; evidence: %s", shape_names[site->shape],
                                    type->len ? " " : "", type->str, site->allocator, site->function,
                                    site->evidence),
                    stream);
    }
    fputc('\n', stream);
}

static void print_suspects(const struct allocs_analysis *analysis, FILE *stream)
{
    fputs("Suspects (if one allocates, put its line in a file for --allocators)\n", stream);
    VEC_EACH (suspect, &analysis->suspects) {
        print_entry(&suspect->location,
                    g_strdup_printf("'%s' takes a sizeof in %u call%s, but %s", suspect->function,
                                    suspect->calls, suspect->calls == 1 ? "" : "s", suspect->reason),
                    stream);
        fputs("    ", stream);
        text_print(suspect->declaration, stream);
        fputc('\n', stream);
    }
    fputc('\n', stream);
}

struct row {
    const char *type;
    uint32_t total, counts[SHAPE_COUNT];
};

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    return a->total != b->total ? a->total > b->total ? -1 : 1 : strcmp(a->type, b->type);
}

/* Returns how many sites have a type. */
static uint32_t print_table(const struct allocs_analysis *analysis, FILE *stream)
{
    struct names types = {0};
    VEC(struct row) rows = {0};
    uint32_t typed = 0;
    VEC_EACH (site, &analysis->sites) {
        if (!site->type)
            continue;
        uint32_t id = names_intern(&types, site->type);
        if (id == rows.count)
            vec_push(&rows, (struct row){.type = site->type});
        rows.items[id].total++;
        rows.items[id].counts[site->shape]++;
        typed++;
    }
    vec_sort(&rows, compare_rows);
    if (rows.count)
        fputs("Types\n   sites  object   array  trailing  composite  type\n", stream);
    VEC_EACH (row, &rows) {
        fprintf(stream, "%8u%8u%8u%10u%11u  ", row->total, row->counts[SHAPE_OBJECT],
                row->counts[SHAPE_ARRAY], row->counts[SHAPE_TRAILING], row->counts[SHAPE_COMPOSITE]);
        text_print(row->type, stream);
        fputs(row == &vec_last(&rows) ? "\n\n" : "\n", stream);
    }
    vec_free(&rows);
    names_free(&types);
    return typed;
}

/* `char` says little of what a block holds, so those are counted apart. */
static void print_counts(const struct allocs_analysis *analysis, uint32_t typed, FILE *stream)
{
    static const char *const character_types[] = {"char", "signed char", "unsigned char", NULL};
    uint32_t sites = analysis->sites.count, suspects = analysis->suspects.count, characters = 0;
    VEC_EACH (site, &analysis->sites)
        characters += site->type && g_strv_contains(character_types, site->type);
    if (sites)
        fprintf(stream, "; %u of %u site%s typed (%u%%)", typed, sites, sites == 1 ? "" : "s",
                (uint32_t)((uint64_t)typed * 100 / sites));
    else
        fputs("; no allocation sites", stream);
    if (characters)
        fprintf(stream, ": %u as char, %u as other types", characters, typed - characters);
    if (suspects)
        fprintf(stream, "; %u suspect%s not counted", suspects, suspects == 1 ? "" : "s");
}

void allocs_print_text(const struct allocs_analysis *analysis, bool with_sites,
                       const struct omissions *omissions, FILE *stream)
{
    findings_print(&analysis->findings, omissions->sources, true, stream);
    fputs(analysis->wrappers.count ? "Wrappers\n" : "", stream);
    VEC_EACH (wrapper, &analysis->wrappers)
        print_entry(&wrapper->location,
                    g_strdup_printf("'%s' allocates %s, through '%s'", wrapper->function, wrapper->size,
                                    wrapper->wraps),
                    stream);
    fputs(analysis->wrappers.count ? "\n" : "", stream);
    if (analysis->suspects.count)
        print_suspects(analysis, stream);
    if (with_sites)
        print_sites(analysis, stream);
    uint32_t typed = print_table(analysis, stream);
    fprintf(stream, "%u finding%s", analysis->findings.count, analysis->findings.count == 1 ? "" : "s");
    suppressed_print(omissions, stream);
    print_counts(analysis, typed, stream);
    fputs(omissions->failed->count ? "; incomplete, since some inputs failed\n" : "\n", stream);
}
