/* The data that findings.js shows for any analysis: findings, their rules, pictures and sources. */
#ifndef GIMLET_REPORT_HTML_FINDINGS_H
#define GIMLET_REPORT_HTML_FINDINGS_H

#include "base/names.h"
#include "report/finding.h"

struct html_report {
    json_t *data;
    struct names files;
    const struct sources *sources;
    const finding_vec *findings;
};

void html_report_begin(struct html_report *report, const finding_vec *findings,
                       const struct omissions *omissions);
/* Adds an empty array to the data, and lends it. */
json_t *html_report_table(struct html_report *report, const char *key);
/* Appends an object with the location and the texts, which are pairs of key and value up to a NULL key, and
 * lends it. The location's file will be embedded. */
json_t *html_report_row(struct html_report *report, json_t *table, const struct location *location,
                        const char *const *texts);
/* The page, as from html_page, with `script` run after findings.js. */
char *html_report_end(struct html_report *report, const char *script);

json_t *ids_to_json(const id_vec *ids);
/* Null unless `path`, which may be NULL, is a file that can be read. */
json_t *html_source_text(const char *path);

#endif
