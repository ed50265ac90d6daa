/* The data of share/report/allocs.js. */
#include "allocs/analysis.h"
#include "allocs/profile/profile.h"
#include "report/html_findings.h"

char *allocs_html(const struct allocs_analysis *analysis, const struct omissions *omissions)
{
    struct html_report report;
    html_report_begin(&report, &analysis->findings, omissions);
    json_t *sites = html_report_table(&report, "sites");
    VEC_EACH (site, &analysis->sites) {
        json_t *row =
            html_report_row(&report, sites, &site->location,
                            (const char *[]){"function", site->function, "allocator", site->allocator,
                                             "shape", shape_names[site->shape], "type", site->type,
                                             "spelling", site->spelling, "evidence", site->evidence, NULL});
        json_t *parts = json_array();
        for (uint32_t i = 0; i < site->part_count; i++)
            json_array_append_new(parts, json_text(site->parts[i]));
        json_object_set_new(row, "parts", parts);
    }
    json_t *wrappers = html_report_table(&report, "wrappers");
    VEC_EACH (wrapper, &analysis->wrappers)
        html_report_row(&report, wrappers, &wrapper->location,
                        (const char *[]){"function", wrapper->function, "size", wrapper->size, "wraps",
                                         wrapper->wraps, NULL});
    if (analysis->profile)
        heap_profile_add_html(analysis->profile, &report);
    return html_report_end(&report, "allocs.js");
}
