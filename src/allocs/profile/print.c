#include "allocs/profile/profile.h"

#include <inttypes.h>
#include <math.h>

enum { SHOWN_STACKS = 10 };

/* Rounded down, so that 100% means all. */
static double percent(uint64_t part, uint64_t whole)
{
    return whole ? floor((double)part * 1000 / (double)whole) / 10 : 0;
}

static void print_heading(const char *title, const char *last_column, FILE *stream)
{
    fprintf(stream, "\n%s\n%14s%8s%14s%13s  %s\n", title, "peak bytes", "share", "leaked bytes",
            "allocations", last_column);
}

static void print_row(const struct heap_profile *profile, const struct heap_cost *cost, const char *text,
                      FILE *stream)
{
    fprintf(stream, "%14" PRIu64 "%7.1f%%%14" PRIu64 "%13" PRIu64 "  ", cost->peak_bytes,
            percent(cost->peak_bytes, profile->total.peak_bytes), cost->leaked_bytes, cost->allocations);
    text_print(text, stream);
    fputc('\n', stream);
}

static void print_frame(const struct recorded_frame *frame, FILE *stream)
{
    const char *function = *frame->function ? frame->function : "?";
    g_autofree char *text = *frame->file ? g_strdup_printf("%s at %s:%u", function, frame->file, frame->line)
                                         : g_strdup_printf("%s in %s", function, frame->module);
    fprintf(stream, "%18s", "");
    text_print(text, stream);
    fputc('\n', stream);
}

static void print_untyped(const struct heap_profile *profile, FILE *stream)
{
    if (profile->untyped.count)
        print_heading("Untyped stacks", "reason", stream);
    for (uint32_t i = 0; i < MIN(profile->untyped.count, SHOWN_STACKS); i++) {
        const struct untyped_stack *stack = &profile->untyped.items[i];
        print_row(profile, &stack->cost, stack->reason, stream);
        for (uint32_t k = 0; k < stack->frame_count; k++)
            print_frame(stack->frames[k], stream);
    }
    if (profile->untyped.count > SHOWN_STACKS)
        fprintf(stream, "  and %u more, which --format json lists\n", profile->untyped.count - SHOWN_STACKS);
}

static char *summarise(const struct heap_profile *profile)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.1f%% of the peak of %" PRIu64 " bytes has a type or a pool",
                    percent(profile->typed.peak_bytes, profile->total.peak_bytes), profile->total.peak_bytes);
    if (profile->outside.peak_bytes)
        g_string_append_printf(text, ", and %.1f%% was allocated outside these sources",
                               percent(profile->outside.peak_bytes, profile->total.peak_bytes));
    g_string_append_printf(text, "; %" PRIu64 " bytes leaked; %u site%s contradicted",
                           profile->total.leaked_bytes, profile->contradictions.count,
                           profile->contradictions.count == 1 ? "" : "s");
    return g_string_free(text, false);
}

void heap_profile_print_text(const struct heap_profile *profile, FILE *stream)
{
    print_heading("Heap by type", "type", stream);
    VEC_EACH (row, &profile->rows)
        print_row(profile, &row->cost, row->type ? row->type : "(no type)", stream);
    print_untyped(profile, stream);
    fputs(profile->contradictions.count ? "\nRecorded sizes that contradict their sites\n" : "", stream);
    VEC_EACH (contradiction, &profile->contradictions) {
        fputs("  ", stream);
        location_print(&contradiction->claim->location, stream);
        fputs(": ", stream);
        text_print(contradiction->message, stream);
        fputc('\n', stream);
    }
    g_autofree char *summary = summarise(profile);
    fprintf(stream, "\n%s\n", summary);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *with_cost(json_t *object, const struct heap_cost *cost)
{
    set_count(object, "peak_bytes", cost->peak_bytes);
    set_count(object, "leaked_bytes", cost->leaked_bytes);
    set_count(object, "allocations", cost->allocations);
    return object;
}

static json_t *row_to_json(const struct profile_row *row)
{
    return with_cost(json_pack("{sosb}", "type", json_text(row->type), "pool", row->is_pool), &row->cost);
}

static json_t *text_or_null(const char *text)
{
    return json_text(*text ? text : NULL);
}

static json_t *untyped_to_json(const struct untyped_stack *stack)
{
    json_t *frames = json_array();
    for (uint32_t i = 0; i < stack->frame_count; i++) {
        const struct recorded_frame *frame = stack->frames[i];
        json_array_append_new(frames,
                              json_pack("{sososIso}", "function", text_or_null(frame->function), "file",
                                        text_or_null(frame->file), "line", (json_int_t)frame->line, "module",
                                        text_or_null(frame->module)));
    }
    return with_cost(json_pack("{ssso}", "reason", stack->reason, "frames", frames), &stack->cost);
}

void heap_profile_print_json(const struct heap_profile *profile, struct json_report *report)
{
    json_report_array(report, "profile");
    VEC_EACH (row, &profile->rows) {
        json_t *object = row_to_json(row);
        json_t *sites = json_array();
        VEC_EACH (site, &row->sites)
            json_array_append_new(sites, location_to_json(site));
        json_object_set_new(object, "sites", sites);
        json_report_add(report, object);
    }
    json_report_array(report, "untyped_stacks");
    VEC_EACH (stack, &profile->untyped)
        json_report_add(report, untyped_to_json(stack));
    json_report_array(report, "contradictions");
    VEC_EACH (contradiction, &profile->contradictions) {
        json_t *object = location_to_json(&contradiction->claim->location);
        json_object_set_new(object, "type", json_text(contradiction->claim->type));
        json_object_set_new(object, "shape", json_text(shape_names[contradiction->claim->shape]));
        set_count(object, "size", contradiction->size);
        set_count(object, "allocations", contradiction->allocations);
        json_object_set_new(object, "message", json_text(contradiction->message));
        json_report_add(report, object);
    }
}

void heap_profile_add_html(const struct heap_profile *profile, struct html_report *report)
{
    json_t *rows = html_report_table(report, "heap");
    VEC_EACH (row, &profile->rows) {
        json_t *object = row_to_json(row);
        json_t *sites = json_array();
        VEC_EACH (site, &row->sites)
            html_report_row(report, sites, site, (const char *[]){NULL});
        json_object_set_new(object, "sites", sites);
        json_array_append_new(rows, object);
    }
    json_t *contradictions = html_report_table(report, "contradictions");
    VEC_EACH (contradiction, &profile->contradictions)
        html_report_row(report, contradictions, &contradiction->claim->location,
                        (const char *[]){"message", contradiction->message, NULL});
    g_autofree char *summary = summarise(profile);
    json_object_set_new(report->data, "heapSummary", json_text(summary));
}
